// Package rollouts is the service that ships a release in waves, and stops when it hurts.
package rollouts

import (
	"fmt"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/live"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/prometheus"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/resolver"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/seed"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/work"
)

// New returns the service.
func New() service.Service {
	return service.Service{
		Name: "rollouts",
		SDL:  engine.SDL(gql.NewExecutableSchema(gql.Config{})),
		Rows: []store.Row{domain.Rollout{}, domain.RolloutWave{}},
		Seed: seed.Seed, SeedStage: 1,
		Purge: repo.Purge,
		Open:  open,
	}
}

func open(env service.Env) (*service.Instance, error) {
	var settings struct {
		Prometheus prometheus.Servers `yaml:"prometheus"`
	}
	if err := env.Settings(&settings); err != nil {
		return nil, err
	}
	if err := settings.Prometheus.Check(); err != nil {
		return nil, fmt.Errorf("the rollouts settings: %w", err)
	}
	changes := feed.New(env.DB, feed.Types{"rollout": "Rollout", "product": "RolloutProduct"})
	streams := live.New(env.DB, changes.Waker("Rollout"), env.Limits.QueuedEvents)
	r := repo.New(env, settings.Prometheus.Has, streams.Wake)
	return engine.Open(env, engine.Parts{
		Schema: gql.NewExecutableSchema(gql.Config{Resolvers: resolver.New(r, streams)}),
		Feed:   changes,
		Jobs:   append(work.Worker{Repo: r, Prometheus: settings.Prometheus, Log: env.Log}.Jobs(), r.Following().Jobs(env)...),
		Gauges: []service.Gauge{work.Unfinished(env.DB)},
	})
}
