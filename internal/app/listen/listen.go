// Package listen runs a process's HTTP listeners, from the first probe to the end of draining.
package listen

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// readyTimeout bounds the work of one /readyz request.
	readyTimeout = 2 * time.Second
	// lastCall is how long open connections can still begin a request once new ones are refused.
	lastCall = 250 * time.Millisecond
)

// Config is the `server` section of the config file. Start from DefaultConfig.
type Config struct {
	// DrainDelay is how long requests are still taken after /readyz begins to fail.
	DrainDelay time.Duration `yaml:"drain_delay"`
	// DrainTimeout is how long the requests in flight then get to finish.
	DrainTimeout      time.Duration `yaml:"drain_timeout"`
	ReadHeaderTimeout time.Duration `yaml:"read_header_timeout"`
	ReadTimeout       time.Duration `yaml:"read_timeout"`
	IdleTimeout       time.Duration `yaml:"idle_timeout"`
}

// DefaultConfig returns the settings in force when none is configured.
func DefaultConfig() Config {
	return Config{
		DrainTimeout: 20 * time.Second, ReadHeaderTimeout: 10 * time.Second,
		// Idle connections outlast those of common proxies, so that the proxy is the one to close them.
		ReadTimeout: time.Minute, IdleTimeout: 11 * time.Minute,
	}
}

// Server is one process's listeners and what they serve.
type Server struct {
	Config      Config
	HeaderBytes int
	Logger      *slog.Logger

	Listener net.Listener
	Handler  http.Handler
	// Admin, which may be nil, serves Metrics and pprof.
	Admin   net.Listener
	Metrics http.Handler

	// Ready, if set, reports why the process cannot do its work. Its error is logged, never shown.
	Ready func(context.Context) error
	// CloseStreams, if set, ends WebSockets and event streams, which would never drain by themselves.
	CloseStreams func(context.Context) error

	draining atomic.Bool
}

// Run serves until ctx is cancelled, then drains. It closes the listeners.
func (s *Server) Run(ctx context.Context) error {
	failed := make(chan error, 2)
	start := func(listener net.Listener, handler http.Handler) *http.Server {
		server := s.httpServer(handler)
		go func() { failed <- server.Serve(listener) }()
		return server
	}
	public := start(s.Listener, s.Handler)
	defer func() { _ = public.Close() }()
	if s.Admin != nil {
		admin := start(s.Admin, s.adminRoutes())
		defer func() { _ = admin.Close() }()
	}

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return s.drain(context.WithoutCancel(ctx), public)
	}
}

// httpServer sets no write timeout, since that would end every stream.
func (s *Server) httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           s.withProbes(handler),
		ReadHeaderTimeout: s.Config.ReadHeaderTimeout,
		ReadTimeout:       s.Config.ReadTimeout,
		IdleTimeout:       s.Config.IdleTimeout,
		MaxHeaderBytes:    s.HeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.Logger.Handler(), slog.LevelWarn),
	}
}

func (s *Server) withProbes(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.draining.Load() {
			// Clients move to another replica now, instead of racing the close of an idle connection.
			w.Header().Set("Connection", "close")
		}
		switch r.URL.Path {
		case "/healthz":
			answerProbe(w, http.StatusOK, "ok")
		case "/readyz":
			s.serveReadiness(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if s.draining.Load() {
		answerProbe(w, http.StatusServiceUnavailable, "draining")
		return
	}
	if s.Ready != nil {
		ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
		defer cancel()
		if err := s.Ready(ctx); err != nil {
			s.Logger.WarnContext(ctx, "not ready", "error", err)
			answerProbe(w, http.StatusServiceUnavailable, "not ready; the log has the cause")
			return
		}
	}
	answerProbe(w, http.StatusOK, "ok")
}

func answerProbe(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, text)
}

func (s *Server) adminRoutes() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", s.Metrics)
	// pprof.Cmdline is left out: the command line may hold a database password.
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return routes
}

func (s *Server) drain(ctx context.Context, public *http.Server) error {
	s.draining.Store(true)
	s.Logger.Info("draining", "delay", s.Config.DrainDelay, "timeout", s.Config.DrainTimeout)
	time.Sleep(s.Config.DrainDelay)

	// Shutdown drops a request that is on its way over an open connection, and a proxy cannot send
	// a POST again. A refused connection it can try elsewhere, so new ones are refused first.
	if !refuseNew(s.Listener) {
		if err := s.Listener.Close(); err != nil {
			return err
		}
	}
	time.Sleep(lastCall)

	ctx, cancel := context.WithTimeout(ctx, s.Config.DrainTimeout)
	defer cancel()
	var streams sync.WaitGroup
	var streamsErr error
	if s.CloseStreams != nil {
		streams.Go(func() { streamsErr = s.CloseStreams(ctx) })
	}
	err := public.Shutdown(ctx)
	if errors.Is(err, net.ErrClosed) {
		err = nil
	}
	streams.Wait()
	if err = errors.Join(err, streamsErr); errors.Is(err, context.DeadlineExceeded) {
		s.Logger.Warn("requests were cut off at server.drain_timeout")
		return nil
	}
	return err
}
