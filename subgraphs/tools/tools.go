// Package tools is the service that decides whether a call to a tool may run, and records whether it did.
package tools

import (
	"context"
	"time"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/resolver"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/seed"
)

// sweepPause only delays the stored state and its history entry: reads see a timeout at once.
const sweepPause = time.Second

// New returns the service.
func New() service.Service {
	return service.Service{
		Name:  "tools",
		SDL:   engine.SDL(gql.NewExecutableSchema(gql.Config{})),
		Rows:  []store.Row{domain.Tool{}, domain.ToolInvocation{}, domain.SandboxLease{}},
		Seed:  seed.Seed,
		Purge: repo.Purge,
		Open:  open,
	}
}

func open(env service.Env) (*service.Instance, error) {
	// The service has no settings, so any key in its section is a mistake.
	if err := env.Settings(&struct{}{}); err != nil {
		return nil, err
	}
	r := repo.New(env.DB)
	e, err := engine.New(env, gql.NewExecutableSchema(gql.Config{Resolvers: resolver.New(r)}))
	return &service.Instance{Engine: e, Work: func(ctx context.Context) {
		if env.DB.Attached() {
			return // nothing may be written, and the gauges would scan tables that lack our indexes
		}
		for _, gauge := range r.Gauges() {
			defer gauge.Observe(env.Log)()
		}
		service.Every(ctx, env.Log, "time out tool calls", sweepPause, r.TimeOutCalls)
	}}, err
}
