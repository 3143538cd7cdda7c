// Package subgraphtest runs a real subgraph on a real database, with a clock that the test moves.
package subgraphtest

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
)

// Epoch is where a Clock starts.
var Epoch = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// Clock stands still until it is moved.
type Clock struct{ elapsed atomic.Int64 }

// Now returns the clock's time.
func (c *Clock) Now() time.Time { return Epoch.Add(time.Duration(c.elapsed.Load())) }

// Advance moves the clock.
func (c *Clock) Advance(d time.Duration) { c.elapsed.Add(int64(d)) }

// Options are what differs from a subgraph that owns a new database.
type Options struct {
	// URL and Clock, taken from a Subgraph, make a replica of it.
	URL   string
	Clock *Clock
	// RealTime uses the machine's clock instead.
	RealTime bool
	Attach   bool
	Codes    store.Codes
	// Settings is the service's section of the config file, in YAML.
	Settings string
	Limits   *limits.Limits
	// Peer answers what the service asks of others.
	Peer wire.Engine
}

// Subgraph is a service under test. Its background work runs only after RunWork.
type Subgraph struct {
	*service.Instance
	Service service.Service
	DB      *store.DB
	URL     string
	Clock   *Clock

	t         testing.TB
	mu        sync.Mutex
	recording bool
	recorded  []string
}

// Start opens the service on a new database of the dialect under test.
func Start(t testing.TB, s service.Service, options Options) *Subgraph {
	t.Helper()
	g := &Subgraph{Service: s, URL: options.URL, Clock: cmp.Or(options.Clock, &Clock{}), t: t}
	if g.URL == "" {
		g.URL = dbtest.URL(t)
	}
	config := store.Config{URL: g.URL, Attach: options.Attach, Codes: options.Codes, Now: g.Clock.Now, Observe: g.observe}
	if options.RealTime {
		config.Now = nil
	}
	g.DB = dbtest.Open(t, s.Name, config)
	var toPeer peers.Transport
	if options.Peer != nil {
		toPeer = peers.InMemory(func() wire.Engine { return options.Peer })
	}
	var err error
	g.Instance, err = s.Open(service.Env{
		Peers:  peers.New(s.Name, toPeer, ""),
		DB:     g.DB,
		Log:    slog.New(slog.NewTextHandler(t.Output(), nil)),
		Limits: *cmp.Or(options.Limits, new(limits.Default())),
		Settings: func(into any) error {
			if options.Settings == "" {
				return nil
			}
			return yaml.UnmarshalWithOptions([]byte(options.Settings), into, yaml.DisallowUnknownField())
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// RunWork runs the background work until the test ends.
func (g *Subgraph) RunWork() {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { g.Work(ctx, g.DB, slog.New(slog.NewTextHandler(g.t.Output(), nil))) })
	g.t.Cleanup(func() {
		stop()
		running.Wait()
	})
}

// RunOnce does the background work that is due now.
func (g *Subgraph) RunOnce() {
	g.t.Helper()
	for _, j := range g.Jobs {
		if err := j.Once(g.t.Context()); err != nil {
			g.t.Fatal(err)
		}
	}
}

// Seed writes a history that ends now, and returns its tenants.
func (g *Subgraph) Seed(runs int) []*story.Tenant {
	g.t.Helper()
	tenants := story.Tenants(runs, g.DB.Now())
	for _, tenant := range tenants {
		if err := g.Service.Seed(g.t.Context(), g.DB, tenant); err != nil {
			g.t.Fatal(err)
		}
	}
	return tenants
}

// Statements returns the SQL that the subgraph sends while f runs.
func (g *Subgraph) Statements(f func()) []string {
	g.mu.Lock()
	g.recording, g.recorded = true, nil
	g.mu.Unlock()
	f()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.recording = false
	return slices.Clone(g.recorded)
}

func (g *Subgraph) observe(statement string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.recording {
		g.recorded = append(g.recorded, statement)
	}
}
