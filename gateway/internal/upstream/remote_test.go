package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/goleak"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const fine = `{"data":{"a":1}}`

func testOptions() Options {
	return Options{
		Name: "tools", Forward: []string{"Authorization", "Idempotency-Key"}, Timeout: 30 * time.Second, Retries: 2,
		ResponseBytes: 100_000, Log: slog.New(slog.DiscardHandler), backoff: time.Millisecond,
	}
}

func remoteAt(t testing.TB, url string, adjust ...func(*Options)) *Remote {
	t.Helper()
	options := testOptions()
	for _, change := range adjust {
		change(&options)
	}
	remote, err := NewRemote(url, "", options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(remote.Close)
	return remote
}

func remoteOf(t testing.TB, handler http.HandlerFunc, adjust ...func(*Options)) *Remote {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return remoteAt(t, server.URL, adjust...)
}

func callBy(tenant string, kind ast.Operation) *execute.Call {
	return &execute.Call{Kind: kind, Query: string(kind) + "{a}", Client: &wire.Request{
		Identity: &wire.Identity{Tenant: tenant},
		Header:   http.Header{"Authorization": {"Bearer " + tenant}, "Idempotency-Key": {"1"}, "Cookie": {"private"}},
	}}
}

// expectRefusal also checks what holds for every refusal: it names the subgraph and no address.
func expectRefusal(t *testing.T, err error, code, part string) (extensions map[string]any) {
	t.Helper()
	refusal, ok := errors.AsType[*wire.Refusal](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	first := refusal.Errors[0]
	if first.Extensions["code"] != code || first.Extensions["service"] != "tools" || !strings.Contains(first.Message, `subgraph "tools"`) ||
		!strings.Contains(first.Message, part) || strings.Contains(first.Message, "127.0.0.1") {
		t.Errorf("got %q with %v\nwant %s with %q", first.Message, first.Extensions, code, part)
	}
	return first.Extensions
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// raw answers with the given bytes and closes the connection.
func raw(response string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, response)
			_ = conn.Close()
		}
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// onEachClient runs a test with the direct client, and with net/http as for https.
func onEachClient(t *testing.T, test func(t *testing.T, choose func(*Remote) *Remote)) {
	t.Run("direct", func(t *testing.T) { test(t, func(r *Remote) *Remote { return r }) })
	t.Run("standard", func(t *testing.T) {
		test(t, func(r *Remote) *Remote {
			r.direct = nil
			return r
		})
	})
}

func TestWhatASubgraphReceives(t *testing.T) {
	onEachClient(t, func(t *testing.T, choose func(*Remote) *Remote) {
		remote := choose(remoteOf(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			_, _ = fmt.Fprintf(w, "{%s|%q|%s|%s|%s}", body, r.Header["Authorization"], r.Header.Get("Cookie"), r.Header.Get("Traceparent"), r.Header.Get("Content-Type"))
		}))
		call := callBy("acme", ast.Query)
		call.OperationName, call.Variables = "Q", []byte(`{"n":1.10}`)
		call.Client.Header.Add("Authorization", "x\r\nCookie: added")
		ctx := trace.ContextWithSpanContext(t.Context(), trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{15: 1}, SpanID: trace.SpanID{7: 2}}))
		got, err := remote.Fetch(ctx, call, []byte("kept"))
		want := `kept{{"query":"query{a}","operationName":"Q","variables":{"n":1.10}}|["Bearer acme"]||00-00000000000000000000000000000001-0000000000000002-00|application/json}`
		if err != nil || string(got) != want {
			t.Errorf("got  %s, %v\nwant %s", got, err, want)
		}
	})
}

func TestResponses(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	large := `{"data":"` + strings.Repeat("x", 100_000) + `"}`
	cases := map[string]struct {
		handler    http.HandlerFunc
		code, want string // a body, when there is no code
		attempts   int64  // of a query
		outcome    string // of a mutation
	}{
		"chunks and trailers": {raw(ok + "Connection: close\r\ntransfer-encoding: chunked\r\n\r\n1\r\n{\r\n1;x=y\r\n}\r\n0\r\nX-Sum: 1\r\n\r\n"), "", "{}", 1, ""},
		"until the close":     {raw("HTTP/1.0 200 OK\r\n\r\n" + fine), "", fine, 1, ""},
		"early hints":         {raw("HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + ok + "Connection: close\r\n\r\n" + fine), "", fine, 1, ""},
		"long header":         {raw(ok + "X: " + strings.Repeat("x", 40_000) + "\r\nConnection: close\r\n\r\n" + fine), "", fine, 1, ""},
		"data with a 500":     {reply(500, fine), "", fine, 1, ""},

		"reset":           {raw(""), wire.CodeUnavailable, "connection was lost", 3, "UNKNOWN"},
		"cut-off body":    {raw(ok + "Content-Length: 99\r\n\r\n" + fine), wire.CodeUnavailable, "connection was lost", 3, "UNKNOWN"},
		"cut-off chunks":  {raw(ok + "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n"), wire.CodeUnavailable, "connection was lost", 3, "UNKNOWN"},
		"two lengths":     {raw(ok + "Content-Length: 2\r\nContent-Length: 3\r\n\r\n{} "), wire.CodeUnavailable, "connection was lost", 3, "UNKNOWN"},
		"endless headers": {raw(ok + strings.Repeat("X: y\r\n", 20_000) + "\r\n" + fine), wire.CodeUnavailable, "connection was lost", 3, "UNKNOWN"},
		"not HTTP":        {raw("SSH-2.0\r\n"), wire.CodeUnavailable, "connection was lost", 3, "UNKNOWN"},
		"cut-off JSON":    {reply(200, `{"data":{"a":`), wire.CodeUnavailable, "not complete JSON", 1, "UNKNOWN"},
		"HTML 200":        {reply(200, "<html>"), wire.CodeUnavailable, "not complete JSON", 1, "UNKNOWN"},
		"no content":      {reply(204, ""), wire.CodeUnavailable, "not complete JSON", 1, "UNKNOWN"},
		"HTML 502":        {reply(502, "<html>127.0.0.1</html>"), wire.CodeUnavailable, "HTTP 502", 3, "UNKNOWN"},
		"redirect":        {http.RedirectHandler("/other", http.StatusTemporaryRedirect).ServeHTTP, wire.CodeUnavailable, "HTTP 307", 1, ""},
		"401":             {reply(401, `{"errors":[{"message":"expired","extensions":{"code":"TOKEN_EXPIRED"}}]}`), "TOKEN_EXPIRED", "expired", 1, ""},
		"bare 401":        {reply(401, "no"), wire.CodeUnauthenticated, "HTTP 401", 1, ""},
		"429":             {reply(429, `{"errors":[null,{"message":"slow down"}]}`), wire.CodeLimitExceeded, "slow down", 1, ""},
		"large":           {raw(ok + "Content-Length: 100001\r\n\r\n"), wire.CodeLimitExceeded, "limits.response_bytes", 1, "UNKNOWN"},
		"large, chunked":  {reply(200, large), wire.CodeLimitExceeded, "limits.response_bytes", 1, "UNKNOWN"},
	}
	onEachClient(t, func(t *testing.T, choose func(*Remote) *Remote) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				var attempts atomic.Int64
				remote := choose(remoteOf(t, func(w http.ResponseWriter, r *http.Request) {
					attempts.Add(1)
					c.handler(w, r)
				}))
				for kind, want := range map[ast.Operation]int64{ast.Query: c.attempts, ast.Mutation: 1} {
					body, err := remote.Fetch(t.Context(), callBy("acme", kind), nil)
					if got := attempts.Swap(0); got != want {
						t.Errorf("the %s was sent %d times, want %d", kind, got, want)
					}
					if c.code == "" {
						if err != nil || string(body) != c.want {
							t.Errorf("got %s, %v", body, err)
						}
						continue
					}
					outcome, _ := expectRefusal(t, err, c.code, c.want)["outcome"].(string)
					if kind == ast.Mutation && outcome != c.outcome {
						t.Errorf("got the outcome %q, want %q", outcome, c.outcome)
					}
				}
			})
		}
	})
}

func TestAMutationIsNotReplayedOnAReusedConnection(t *testing.T) {
	var calls atomic.Int64
	remote := remoteOf(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 {
			reply(200, fine)(w, r)
		} else {
			raw("")(w, r)
		}
	})
	if _, err := remote.Fetch(t.Context(), callBy("acme", ast.Mutation), nil); err != nil {
		t.Fatal(err)
	}
	_, err := remote.Fetch(t.Context(), callBy("acme", ast.Mutation), nil)
	expectRefusal(t, err, wire.CodeUnavailable, "the outcome of the mutation is unknown")
	if calls.Load() != 2 {
		t.Errorf("two mutations made %d calls", calls.Load())
	}
}

func TestASubgraphThatIsDown(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	onEachClient(t, func(t *testing.T, choose func(*Remote) *Remote) {
		remote := choose(remoteAt(t, server.URL))
		_, err := remote.Fetch(t.Context(), callBy("acme", ast.Query), nil)
		expectRefusal(t, err, wire.CodeUnavailable, "cannot be reached")
		_, err = remote.Fetch(t.Context(), callBy("acme", ast.Mutation), nil)
		expectRefusal(t, err, wire.CodeUnavailable, "the mutation was not sent")
		expectRefusal(t, remote.Subscribe(t.Context(), callBy("acme", ast.Subscription), nil), wire.CodeUnavailable, "no WebSocket")
	})
}

func TestASubgraphThatHangs(t *testing.T) {
	onEachClient(t, func(t *testing.T, choose func(*Remote) *Remote) {
		remote := choose(remoteOf(t, hang, func(o *Options) { o.Timeout = 300 * time.Millisecond }))
		_, err := remote.Fetch(t.Context(), callBy("acme", ast.Query), nil)
		expectRefusal(t, err, wire.CodeUnavailable, "within 300ms")

		ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, wire.Refuse(504, wire.CodeLimitExceeded, "limits.time"))
		defer cancel()
		_, err = choose(remoteOf(t, hang)).Fetch(ctx, callBy("acme", ast.Query), nil)
		expectRefusal(t, err, wire.CodeLimitExceeded, "limits.time")
	})
}

func TestConnectionsAreReusedAndStaleOnesReplaced(t *testing.T) {
	var connections atomic.Int64
	server := httptest.NewUnstartedServer(reply(200, `{"data":"`+strings.Repeat("x", 20_000)+`"}`))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	remote := remoteAt(t, server.URL, func(o *Options) { o.Retries = 0 })
	for round := int64(1); round <= 3; round++ {
		for range 5 {
			if _, err := remote.Fetch(t.Context(), callBy("acme", ast.Query), nil); err != nil {
				t.Fatal(err)
			}
		}
		if got := connections.Load(); got != round {
			t.Fatalf("got %d connections, want %d", got, round)
		}
		server.CloseClientConnections()
	}
	remote.direct.sweep()
	remote.direct.sweep()
	if remote.direct.take() != nil {
		t.Error("a connection outlived two sweeps")
	}
}

func TestARestartFailsNoQuery(t *testing.T) {
	onEachClient(t, func(t *testing.T, choose func(*Remote) *Remote) {
		served := make(chan struct{})
		start := func(address string) (*http.Server, string) {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				t.Fatal(err)
			}
			server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				select {
				case served <- struct{}{}:
				default:
				}
				reply(200, fine)(w, r)
			})}
			go func() { _ = server.Serve(listener) }()
			return server, listener.Addr().String()
		}
		server, address := start("127.0.0.1:0")
		remote := choose(remoteAt(t, "http://"+address, func(o *Options) { o.Retries, o.BreakerFailures = 10, 1 }))

		var done atomic.Bool
		var clients sync.WaitGroup
		for range 4 {
			clients.Go(func() {
				for !done.Load() {
					if _, err := remote.Fetch(t.Context(), callBy("acme", ast.Query), nil); err != nil {
						t.Error(err)
					}
				}
			})
		}
		for range 5 {
			<-served
			_ = server.Close()
			server, _ = start(address)
		}
		done.Store(true)
		clients.Wait()
		_ = server.Close()
	})
}

func TestHTTPS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { reply(200, "{"+r.Proto+"}")(w, r) }))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	remote := remoteAt(t, server.URL)
	remote.standard.Transport.(*http.Transport).TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	if got, err := remote.Fetch(t.Context(), callBy("acme", ast.Query), nil); err != nil || string(got) != "{HTTP/2.0}" {
		t.Errorf("got %s, %v", got, err)
	}
}
