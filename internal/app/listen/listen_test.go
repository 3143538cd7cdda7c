package listen_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/app/listen"
	"github.com/rungraph/rungraph/internal/testkit/nettest"
)

// running is a server whose /slow requests wait for release, and whose /stream ones for draining.
type running struct {
	public, admin    string
	entered, release chan struct{}
	unwell           atomic.Bool
	stop             context.CancelFunc
	done             chan error
}

func start(t *testing.T, config listen.Config) *running {
	r := &running{entered: make(chan struct{}, 2), release: make(chan struct{}), done: make(chan error, 1)}
	streamsClosed := make(chan struct{})
	waitFor := func(signal chan struct{}) http.HandlerFunc {
		return func(w http.ResponseWriter, request *http.Request) {
			r.entered <- struct{}{}
			select {
			case <-signal:
				_, _ = io.WriteString(w, "finished")
			case <-request.Context().Done():
			}
		}
	}
	routes := http.NewServeMux()
	routes.Handle("/slow", waitFor(r.release))
	routes.Handle("/stream", waitFor(streamsClosed))
	s := &listen.Server{
		Config: config, HeaderBytes: 8 << 10, Logger: slog.New(slog.DiscardHandler),
		Listener: nettest.Listen(t, nettest.AnyPort), Handler: routes, Admin: nettest.Listen(t, nettest.AnyPort),
		Metrics: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "metrics") }),
		Ready: func(context.Context) error {
			if r.unwell.Load() {
				return errors.New("the database at db.internal is down")
			}
			return nil
		},
		CloseStreams: func(context.Context) error { close(streamsClosed); return nil },
	}
	r.public, r.admin = "http://"+s.Listener.Addr().String(), "http://"+s.Admin.Addr().String()
	var ctx context.Context
	ctx, r.stop = context.WithCancel(t.Context())
	go func() { r.done <- s.Run(ctx) }()
	return r
}

// get returns the status and body, or "failed".
func get(url string) string {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(url)
	if err != nil {
		return "failed"
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(body)))
}

func (r *running) begin(path string) <-chan string {
	answer := make(chan string, 1)
	go func() { answer <- get(r.public + path) }()
	<-r.entered
	return answer
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProbesAndAdminRoutes(t *testing.T) {
	r := start(t, listen.DefaultConfig())
	expect(t, get(r.public+"/readyz"), "200 ok")
	r.unwell.Store(true)
	expect(t, get(r.public+"/readyz"), "503 not ready; the log has the cause")
	expect(t, get(r.public+"/healthz"), "200 ok")

	expect(t, get(r.admin+"/metrics"), "200 metrics")
	expect(t, get(r.admin + "/debug/pprof/goroutine?debug=1")[:3], "200")
	expect(t, get(r.admin + "/debug/pprof/cmdline")[:3], "404")
	expect(t, get(r.public + "/metrics")[:3], "404")
	expect(t, get(r.public + "/debug/pprof/")[:3], "404")
	expect(t, get(r.public + "/?" + strings.Repeat("x", 16<<10))[:3], "431")
}

func TestDraining(t *testing.T) {
	config := listen.DefaultConfig()
	config.DrainDelay = 2 * time.Second
	r := start(t, config)
	slow, stream := r.begin("/slow"), r.begin("/stream")

	r.stop()
	readiness := get(r.public + "/readyz")
	for readiness == "200 ok" {
		readiness = get(r.public + "/readyz")
	}
	expect(t, readiness, "503 draining")
	expect(t, <-stream, "200 finished")
	close(r.release)
	expect(t, <-slow, "200 finished")
	if err := <-r.done; err != nil {
		t.Error(err)
	}
}

func TestDrainingHasADeadline(t *testing.T) {
	r := start(t, listen.Config{DrainTimeout: time.Millisecond})
	slow := r.begin("/slow")
	r.stop()
	if err := <-r.done; err != nil {
		t.Error(err)
	}
	expect(t, <-slow, "failed")
}

// closingListener tells when a connection has been accepted, and when it is closed.
type closingListener struct {
	net.Listener
	accepted chan struct{}
	onClose  func()
}

func (l *closingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		close(l.accepted)
	}
	return conn, err
}

func (l *closingListener) Close() error {
	defer l.onClose()
	return l.Listener.Close()
}

func TestARequestThatCrossesTheCloseIsAnswered(t *testing.T) {
	listener := &closingListener{Listener: nettest.Listen(t, nettest.AnyPort), accepted: make(chan struct{})}
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	listener.onClose = sync.OnceFunc(func() { _, _ = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n") })

	ctx, stop := context.WithCancel(t.Context())
	go func() {
		<-listener.accepted
		stop()
	}()
	s := &listen.Server{Config: listen.DefaultConfig(), Logger: slog.New(slog.DiscardHandler), Listener: listener}
	if err := s.Run(ctx); err != nil {
		t.Error(err)
	}
	answer, _ := io.ReadAll(conn)
	if !strings.HasPrefix(string(answer), "HTTP/1.1 200") || !strings.Contains(string(answer), "Connection: close") {
		t.Errorf("answer = %q", answer)
	}
}
