package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/app/listen"
	"github.com/rungraph/rungraph/internal/kernel/telemetry"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// flushTimeout is how long a stopping process waits for its last spans to be sent.
const flushTimeout = 5 * time.Second

// endpoint is a gateway or one subgraph's handler.
type endpoint interface {
	http.Handler
	Shutdown(context.Context) error
}

// host is what one server process runs.
type host struct {
	graphql endpoint
	// pages, which may be nil, gets the paths that nothing else has.
	pages http.Handler
	// backend has no services in the gateway alone.
	backend *backend
	// guard, if set, goes in front of every route.
	guard func(http.Handler) http.Handler
	// banner is printed below the address.
	banner string
	// beside runs while the server takes requests at url, and is stopped when draining begins.
	beside []func(ctx context.Context, url string)
}

// runServer starts telemetry, so that what build makes records to it, and serves until ctx ends.
func (p *program) runServer(ctx context.Context, name string, headroom uint64, build func(*host) error) (err error) {
	if err := p.config.CheckAddresses(); err != nil {
		return err
	}
	p.tuneGC(headroom)
	process := telemetry.Process{Name: name, Version: version()}
	stopTraces, err := telemetry.StartTraces(ctx, process, p.log)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := stopTraces(ctx); err != nil {
			p.log.WarnContext(ctx, "the last spans were not sent", "error", err)
		}
	}()
	s := &listen.Server{Config: p.config.Server, HeaderBytes: p.config.Gateway.Limits.HeaderBytes, Logger: p.log}
	if p.config.AdminListen != "" {
		if s.Metrics, err = telemetry.StartMetrics(ctx, process); err != nil {
			return err
		}
	}

	h := &host{backend: &backend{}}
	defer func() { h.backend.closeInto(&err) }()
	if err := build(h); err != nil {
		return err
	}
	for _, d := range h.backend.databases {
		observed, err := telemetry.ObservePool(d.name(), d.Stats)
		if err != nil {
			return err
		}
		defer func() { _ = observed.Unregister() }()
	}
	for _, open := range h.backend.services {
		open.Prepare(ctx, open.db)
	}
	s.Handler, s.Ready, s.CloseStreams = h.routes(), h.backend.ping, h.closeStreams
	if err := p.listen(s, h.banner); err != nil {
		return errors.Join(err, h.graphql.Shutdown(ctx))
	}

	var running sync.WaitGroup
	defer running.Wait()
	serving, stopServing := context.WithCancel(ctx)
	defer stopServing()
	for _, run := range h.beside {
		running.Go(func() { run(serving, urlOf(s.Listener)) })
	}
	// Background work feeds subscriptions and waiting requests, so it outlasts the drain.
	working, stopWorking := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWorking()
	p.startWork(working, h.backend, &running)
	return s.Run(ctx)
}

func (h *host) closeStreams(ctx context.Context) error {
	var closing sync.WaitGroup
	defer closing.Wait()
	for _, s := range h.backend.services {
		if s.CloseStreams != nil {
			closing.Go(func() { s.CloseStreams(ctx) })
		}
	}
	return h.graphql.Shutdown(ctx)
}

func (h *host) routes() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/graphql", h.graphql)
	routes.Handle("/graphql/{$}", h.graphql)
	for _, s := range h.backend.services {
		for pattern, handler := range s.Routes {
			routes.Handle(pattern, handler)
		}
	}
	if h.pages != nil {
		routes.Handle("/", h.pages)
	}
	if h.guard != nil {
		return h.guard(routes)
	}
	return routes
}

// listen opens the server's listeners, and prints their addresses.
func (p *program) listen(s *listen.Server, banner string) (err error) {
	if s.Listener, err = net.Listen("tcp", p.config.Listen); err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	if p.config.AdminListen != "" {
		if s.Admin, err = net.Listen("tcp", p.config.AdminListen); err != nil {
			return errors.Join(fmt.Errorf("%w; choose another address with --admin-listen", err), s.Listener.Close())
		}
		banner = "metrics are at " + urlOf(s.Admin) + "/metrics\n" + banner
	}
	if p.publicURL = strings.TrimRight(p.config.PublicURL, "/"); p.publicURL == "" {
		p.publicURL = urlOf(s.Listener)
	}
	// A closed stdout is no reason not to serve.
	_ = p.printf("rungraph is ready at %s\n%s", urlOf(s.Listener), banner)
	return nil
}

// urlOf returns an address at which this machine reaches the listener.
func urlOf(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

func (p *program) startWork(ctx context.Context, b *backend, running *sync.WaitGroup) {
	for _, s := range b.services {
		log := p.log.With("service", s.Name)
		if every := p.config.Purge.Every; every > 0 {
			s.Jobs = append(s.Jobs, purgeJob(s, every, log))
		}
		running.Go(func() { s.Work(ctx, s.db, log) })
	}
}

func (p *program) gatewayOptions(authenticate wire.Authenticator) gateway.Options {
	return gateway.Options{Authenticate: authenticate, Log: p.log, Config: p.config.Gateway}
}
