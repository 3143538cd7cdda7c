// Package transport carries GraphQL between clients and a wire.Engine: over HTTP,
// graphql-transport-ws, graphql-sse and Apollo's multipart subscriptions.
package transport

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Options configures a Server.
type Options struct {
	// Role tells gateway from subgraph in metrics.
	Role string
	// Authenticate may be nil, and then no request has an identity.
	Authenticate wire.Authenticator
	// AllowAnonymous lets an HTTP request with no Authorization header reach the engine.
	AllowAnonymous bool
	Limits         limits.Limits
	CORS           CORS
	Documents      Documents
	Compression    bool
	Log            *slog.Logger

	timing timing
}

// timing holds the waits that are not settings. Tests shorten them.
type timing struct {
	// initialise is how long a socket may stay silent before connection_init.
	initialise time.Duration
	heartbeat  time.Duration
	// stall is how long a full outbox may stand still before its subscriptions end.
	stall time.Duration
	// write is how long a client may take nothing before its connection is dropped.
	write time.Duration
	// farewell is how long a client has to take the last messages of a closing connection.
	farewell time.Duration
}

var defaultTiming = timing{
	initialise: 5 * time.Second,
	heartbeat:  12 * time.Second,
	stall:      5 * time.Second,
	write:      time.Minute,
	farewell:   2 * time.Second,
}

// Server is the GraphQL endpoint. It answers on any path.
type Server struct {
	engine    wire.Engine
	options   Options
	documents *documentStore
	tenants   *tenants
	telemetry *telemetry
	// outOfTime is the cause of a request's context when limits.time has passed.
	outOfTime *wire.Refusal

	// stopping ends when Shutdown begins, and aborted when its deadline passes.
	stopping, aborted context.Context
	stop, abort       context.CancelFunc
	entry             sync.RWMutex
	active            sync.WaitGroup
}

// New returns the endpoint of engine.
func New(engine wire.Engine, options Options) (*Server, error) {
	if err := options.CORS.validate(); err != nil {
		return nil, err
	}
	options.timing = cmp.Or(options.timing, defaultTiming)
	options.Log = cmp.Or(options.Log, slog.Default())
	telemetry, err := newTelemetry(options.Role)
	if err != nil {
		return nil, fmt.Errorf("create metrics: %w", err)
	}
	s := &Server{
		engine:    engine,
		options:   options,
		documents: newDocumentStore(options.Documents),
		tenants:   newTenants(options.Limits, telemetry),
		telemetry: telemetry,
		outOfTime: exceeded(http.StatusGatewayTimeout, "the operation's running time", "time", options.Limits.Time),
	}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.aborted, s.abort = context.WithCancel(context.Background())
	return s, nil
}

const allowedMethods = "GET, POST, OPTIONS"

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.enter() {
		defer s.active.Done()
	} else {
		w.Header().Set("Connection", "close")
	}
	refusal := s.screen(w, r)
	switch {
	case refusal != nil:
		s.refuse(w, r, parseAccept(r.Header), refusal)
	case r.Method == http.MethodOptions:
		w.Header().Set("Allow", allowedMethods)
		w.WriteHeader(http.StatusNoContent)
	case strings.EqualFold(first(r.Header, "Upgrade"), "websocket"):
		s.serveSocket(w, r)
	default:
		s.serveRequest(w, r)
	}
}

// screen makes the checks that need neither the caller nor the body.
func (s *Server) screen(w http.ResponseWriter, r *http.Request) *wire.Refusal {
	if refusal := s.options.CORS.apply(w.Header(), r); refusal != nil {
		return refusal
	}
	if r.Method != http.MethodPost && r.Method != http.MethodGet && r.Method != http.MethodOptions {
		w.Header().Set("Allow", allowedMethods)
		return wire.Refuse(http.StatusMethodNotAllowed, wire.CodeBadRequest, "send GraphQL requests with POST or GET")
	}
	size := len(r.URL.RawQuery)
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	if limit := s.options.Limits.HeaderBytes; size > limit {
		return exceeded(http.StatusRequestHeaderFieldsTooLarge, "the size of the URL and headers", "header_bytes", limit)
	}
	return nil
}

// enter counts a request among those that Shutdown waits for, unless Shutdown has begun.
func (s *Server) enter() bool {
	s.entry.RLock()
	defer s.entry.RUnlock()
	if s.stopping.Err() != nil {
		return false
	}
	s.active.Add(1)
	return true
}

// Shutdown ends every stream as retryable, refuses new ones, and waits for the requests in flight.
// When ctx ends first, it cancels them and returns ctx's error. Later queries and mutations are
// still answered, so that none fails while the listener closes.
func (s *Server) Shutdown(ctx context.Context) error {
	s.entry.Lock()
	s.stop()
	s.entry.Unlock()

	drained := make(chan struct{})
	go func() {
		s.active.Wait()
		close(drained)
	}()
	select {
	case <-drained:
		return nil
	case <-ctx.Done():
		s.abort()
		return ctx.Err()
	}
}

// first is Header.Get for a name that is already canonical.
func first(header http.Header, name string) string {
	if values := header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}
