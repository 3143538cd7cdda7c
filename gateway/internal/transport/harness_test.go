package transport

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"go.uber.org/goleak"

	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience is how long a test waits for what should happen at once.
const patience = 30 * time.Second

type fixture struct {
	*Server
	url    string
	client *http.Client
}

func testOptions() Options {
	timing := defaultTiming
	timing.initialise, timing.heartbeat = time.Hour, time.Hour
	return Options{
		Role:         "gateway",
		Authenticate: wiretest.Authenticate,
		Limits:       limits.Default(),
		Documents:    Documents{PersistedBytes: 1 << 20},
		Compression:  true,
		Log:          slog.New(slog.DiscardHandler),
		timing:       timing,
	}
}

func serve(t testing.TB, engine wire.Engine, adjust ...func(*Options)) *fixture {
	t.Helper()
	options := testOptions()
	for _, change := range adjust {
		change(&options)
	}
	server, err := New(engine, options)
	if err != nil {
		t.Fatal(err)
	}
	listener := httptest.NewUnstartedServer(server)
	// Left alone, the kernel would hold megabytes for each stalled subscriber.
	listener.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			_ = conn.(*net.TCPConn).SetWriteBuffer(128 << 10)
		}
	}
	listener.Start()
	client := &http.Client{Transport: &http.Transport{DisableCompression: true}}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if err := server.Shutdown(ctx); err != nil {
			t.Errorf("Shutdown: %v", err)
		}
		client.CloseIdleConnections()
		listener.Close()
		if left := len(server.tenants.loads); left > 0 {
			t.Errorf("%d tenants still hold a turn or a subscription", left)
		}
	})
	return &fixture{Server: server, url: listener.URL, client: client}
}

// headers overrides those of a plain POST by tenant acme. An empty value removes one.
type headers map[string]string

func (f *fixture) request(ctx context.Context, method, query string, body io.Reader, overrides headers) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, f.url+"/graphql"+query, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer acme")
	for name, value := range overrides {
		request.Header.Set(name, value)
		if value == "" {
			request.Header.Del(name)
		}
	}
	return f.client.Do(request)
}

type answer struct {
	status int
	header http.Header
	body   string
}

// do may be called from any goroutine.
func (f *fixture) do(t testing.TB, method, query string, body io.Reader, overrides headers) answer {
	t.Helper()
	response, err := f.request(t.Context(), method, query, body, overrides)
	if err != nil {
		t.Error(err)
		return answer{}
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return answer{response.StatusCode, response.Header, string(text)}
}

func (f *fixture) post(t testing.TB, body string, overrides headers) answer {
	t.Helper()
	return f.do(t, http.MethodPost, "", strings.NewReader(body), overrides)
}

func (a answer) expect(t testing.TB, status int, part string) {
	t.Helper()
	if a.status != status || !strings.Contains(a.body, part) {
		t.Errorf("got %d %.300s\nwant %d with %s", a.status, a.body, status, part)
	}
}

func receive[T any](t testing.TB, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		t.Fatal("waited in vain")
		panic("unreachable")
	}
}

// awaitLoad waits until tenant acme's load satisfies reached.
func (f *fixture) awaitLoad(t testing.TB, reached func(*load) bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		f.tenants.mu.Lock()
		current := f.tenants.loads["acme"]
		if current == nil {
			current = &load{}
		}
		done := reached(current)
		f.tenants.mu.Unlock()
		if done {
			return
		}
	}
	t.Fatal("the tenant's load never became what was awaited")
}

// gate is an engine whose mutations wait until open is closed.
type gate struct {
	wiretest.Engine
	entered, open chan struct{}
}

func newGate() *gate {
	g := &gate{entered: make(chan struct{}, 1000), open: make(chan struct{})}
	g.Execute = func(ctx context.Context, request *wire.Request) string {
		if strings.HasPrefix(request.Query, "mutation") {
			g.entered <- struct{}{}
			select {
			case <-g.open:
			case <-ctx.Done():
				return `{"data":{"quick":1},"errors":[{"message":"interrupted"}]}`
			}
		}
		return `{"data":{"done":true}}`
	}
	return g
}

const (
	aQuery        = `{"query":"{a}"}`
	aMutation     = `{"query":"mutation{a}"}`
	aSubscription = `{"query":"subscription{tick}"}`
)

// canned is an engine that costs nothing.
type canned struct{ wire.Operation }

func (canned) Prepare(context.Context, *wire.Request) (wire.Operation, error) { return canned{}, nil }
func (canned) Kind() ast.Operation                                            { return ast.Query }
func (canned) Name() string                                                   { return "Board" }
func (canned) Execute(_ context.Context, dst []byte) []byte                   { return append(dst, `{"data":{}}`...) }

type discardWriter http.Header

func (w discardWriter) Header() http.Header           { return http.Header(w) }
func (discardWriter) Write(body []byte) (int, error)  { return len(body), nil }
func (discardWriter) WriteHeader(int)                 {}
func (discardWriter) SetReadDeadline(time.Time) error { return nil }
