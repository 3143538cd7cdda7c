// Package runs is the service that lists runs, adds up their cost, gives each its own token, and stops them.
package runs

import (
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/follow"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/resolver"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/seed"
)

// New returns the service.
func New() service.Service {
	return service.Service{
		Name: "runs",
		SDL:  engine.SDL(gql.NewExecutableSchema(gql.Config{})),
		Seed: seed.Seed, SeedStage: 2,
		Purge: repo.Purge,
		Open:  open,
	}
}

func open(env service.Env) (*service.Instance, error) {
	r, run := repo.New(env.DB), command.On[domain.Record]("run")
	return engine.Open(env, engine.Parts{
		Schema: gql.NewExecutableSchema(gql.Config{Resolvers: resolver.New(r, env.Secret)}),
		Feed:   feed.New(env.DB, feed.Types{"run": "Run"}),
		Jobs:   append(r.Jobs(), follow.Jobs(env)...), EndsRuns: true,
		Guards: command.Guards{
			"runStart": command.Creating.NotForRuns(), "runBudgetSet": run.NotForRuns(), "runHeartbeat": run, "runStop": run,
			"runFinish": run.AlsoAfterTheEnd(), "runUsageReport": run.AlsoAfterTheEnd(),
		},
	})
}
