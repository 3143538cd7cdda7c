package gateway_test

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

var quiet = slog.New(slog.DiscardHandler)

// supergraphOf has one subgraph, "clock", whose Query has the field `caller` and any more given.
func supergraphOf(t testing.TB, url, moreFields string) string {
	t.Helper()
	supergraph, err := gateway.Compose([]gateway.Subgraph{{
		Name: "clock", URL: url,
		SDL: "type Query { caller: String " + moreFields + " } type Subscription { tick: Int }",
	}})
	if err != nil {
		t.Fatal(err)
	}
	return supergraph
}

// clock answers `caller` with the tenant and a header, and ticks once and then at each signal.
func clock(signals <-chan struct{}) *wiretest.Engine {
	return &wiretest.Engine{
		Check: func(request *gateway.Request) error {
			if request.Identity == nil {
				return wire.Refuse(http.StatusUnauthorized, wire.CodeUnauthenticated, "a token is needed")
			}
			return nil
		},
		Execute: func(_ context.Context, request *gateway.Request) string {
			return `{"data":{"caller":"` + request.Identity.Tenant + request.Header.Get("X-Team") + `"}}`
		},
		Subscribe: func(ctx context.Context, _ *gateway.Request, emit func([]byte) error) error {
			for n := 1; ; n++ {
				if err := emit([]byte(wiretest.Tick(n))); err != nil {
					return err
				}
				select {
				case <-signals:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		},
	}
}

type endpoint interface {
	http.Handler
	Shutdown(ctx context.Context) error
}

func listen(t *testing.T, handler endpoint) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		if err := handler.Shutdown(context.Background()); err != nil {
			t.Error(err)
		}
		server.Close()
	})
	return server.URL
}

func serveSubgraph(t *testing.T, engine gateway.Engine) (*gateway.Handler, string) {
	t.Helper()
	handler, err := gateway.NewSubgraphHandler(engine, gateway.Options{Authenticate: wiretest.Authenticate, Log: quiet})
	if err != nil {
		t.Fatal(err)
	}
	return handler, listen(t, handler)
}

func serveGateway(t *testing.T, supergraph string, options gateway.Options) (*gateway.Gateway, string) {
	t.Helper()
	options.Log = quiet
	g, err := gateway.New(supergraph, options)
	if err != nil {
		t.Fatal(err)
	}
	return g, listen(t, g)
}

// send may be called from any goroutine.
func send(t *testing.T, url, body string, header http.Header) io.ReadCloser {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body)) // the URL is httptest's
	request.Header = header
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return http.NoBody
	}
	return response.Body
}

func as(tenant string) http.Header { return http.Header{"Authorization": {"Bearer " + tenant}} }

func expectAnswer(t *testing.T, url, body string, header http.Header, want string) {
	t.Helper()
	answer := send(t, url, body, header)
	defer func() { _ = answer.Close() }()
	if got, err := io.ReadAll(answer); err != nil || !strings.Contains(string(got), want) {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

type events struct {
	io.Closer
	lines *bufio.Scanner
}

func subscribe(t *testing.T, url string, header http.Header) events {
	header.Set("Accept", "text/event-stream")
	body := send(t, url, `{"query":"subscription{tick}"}`, header)
	return events{body, bufio.NewScanner(body)}
}

// expect checks the data of the next event, which is "end" at the end of the response.
func (e events) expect(t *testing.T, want string) {
	t.Helper()
	got := "end"
	for got == "end" && e.lines.Scan() {
		if strings.HasPrefix(e.lines.Text(), "data:") {
			got = e.lines.Text()
		}
	}
	if !strings.Contains(got, want) {
		t.Fatalf("got %s, want %s", got, want)
	}
}

const askCaller = `{"query":"{caller}"}`

func TestLocalAndRemoteSubgraphsSeeTheSameCaller(t *testing.T) {
	_, remote := serveSubgraph(t, clock(nil))
	forwarding := gateway.DefaultConfig()
	forwarding.ForwardHeaders = append(forwarding.ForwardHeaders, "x-team")
	for name, local := range map[string]map[string]gateway.Engine{"remote": nil, "local": {"clock": clock(nil)}} {
		t.Run(name, func(t *testing.T) {
			for want, config := range map[string]gateway.Config{"acme": {}, "acme/blue": forwarding} {
				_, url := serveGateway(t, supergraphOf(t, remote, ""), gateway.Options{Authenticate: wiretest.Authenticate, Local: local, Config: config})
				header := as("acme")
				header.Set("X-Team", "/blue")
				expectAnswer(t, url, askCaller, header, `{"data":{"caller":"`+want+`"}}`)
			}
		})
	}
}

func TestAuthenticationLeftToTheSubgraphs(t *testing.T) {
	_, remote := serveSubgraph(t, clock(nil))
	config := gateway.DefaultConfig()
	config.Subgraphs = map[string]gateway.SubgraphConfig{"clock": {URL: remote}}
	_, url := serveGateway(t, supergraphOf(t, "", ""), gateway.Options{Config: config})

	var callers sync.WaitGroup
	for _, tenant := range []string{"acme", "ACME", "globex"} {
		callers.Go(func() {
			for range 100 {
				expectAnswer(t, url, askCaller, as(tenant), `"`+tenant+`"`)
			}
		})
	}
	callers.Wait()
	expectAnswer(t, url, askCaller, http.Header{}, wire.CodeUnauthenticated)
	subscribe(t, url, http.Header{}).expect(t, wire.CodeUnauthenticated)
}

func TestReloadDropsNothing(t *testing.T) {
	signals := make(chan struct{}, 1)
	_, remote := serveSubgraph(t, clock(signals))
	g, url := serveGateway(t, supergraphOf(t, remote, ""), gateway.Options{})
	stream := subscribe(t, url, as("acme"))
	stream.expect(t, wiretest.Tick(1))

	var requests sync.WaitGroup
	requests.Go(func() {
		for range 200 {
			expectAnswer(t, url, askCaller, as("acme"), `{"data":{"caller":"acme"}}`)
		}
	})
	_, moved := serveSubgraph(t, clock(nil))
	for range 10 {
		for _, address := range []string{remote, moved} {
			if err := g.Reload(supergraphOf(t, address, "added: Int")); err != nil {
				t.Error(err)
			}
		}
	}
	for _, bad := range []string{"", "type Query {", supergraphOf(t, "clock:4001", "")} {
		if g.Reload(bad) == nil {
			t.Errorf("%.40q was accepted", bad)
		}
	}
	requests.Wait()

	if !strings.Contains(g.ClientSchema(), "added") {
		t.Errorf("the last good supergraph is not served:\n%s", g.ClientSchema())
	}
	signals <- struct{}{}
	stream.expect(t, wiretest.Tick(2))
}

func TestASubgraphRestartsMidStream(t *testing.T) {
	subgraph, remote := serveSubgraph(t, clock(nil))
	_, url := serveGateway(t, supergraphOf(t, remote, ""), gateway.Options{})
	stream := subscribe(t, url, as("acme"))
	stream.expect(t, wiretest.Tick(1))
	if err := subgraph.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	stream.expect(t, `"code":"UNAVAILABLE","service":"clock"`)
	stream.expect(t, "end")
}

func TestAbortedSubscriptionsLeaveNothingOnEitherLeg(t *testing.T) {
	count := 200
	if os.Getenv("RUNGRAPH_SOAK") != "" {
		count = 10_000
	}
	_, remote := serveSubgraph(t, clock(nil))
	_, url := serveGateway(t, supergraphOf(t, remote, ""), gateway.Options{})
	before := goleak.IgnoreCurrent()
	for n := range count {
		stream := subscribe(t, url, as("acme"))
		if n%2 == 0 {
			stream.expect(t, wiretest.Tick(1))
		}
		_ = stream.Close()
	}
	// goleak gives up within a second, which a busy machine may need to catch up.
	var err error
	for range 20 {
		if err = goleak.Find(before); err == nil {
			return
		}
	}
	t.Error(err)
}
