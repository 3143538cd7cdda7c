// Package compute is the service that decides which GPU pool serves a model.
package compute

import (
	"fmt"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/resolver"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/seed"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
)

// New returns the service.
func New() service.Service {
	return service.Service{
		Name:  "compute",
		SDL:   engine.SDL(gql.NewExecutableSchema(gql.Config{})),
		Rows:  []store.Row{domain.ComputePool{}, domain.CachedModel{}, domain.Placement{}},
		Seed:  seed.Seed,
		Purge: repo.Purge,
		Open:  open,
	}
}

func open(env service.Env) (*service.Instance, error) {
	r := repo.Repo{DB: env.DB, Policy: domain.DefaultPolicy()}
	if err := env.Settings(&r.Policy); err != nil {
		return nil, err
	}
	if err := r.Policy.Check(); err != nil {
		return nil, fmt.Errorf("the compute settings: %w", err)
	}
	return engine.Open(env, engine.Parts{
		Schema: gql.NewExecutableSchema(gql.Config{Resolvers: resolver.New(r)}),
		Feed:   feed.New(env.DB, feed.Types{"pool": "ComputePool", "placement": "Placement"}),
		Guards: command.Guards{"placementDecide": command.Creating},
	})
}
