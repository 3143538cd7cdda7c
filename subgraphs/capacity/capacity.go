// Package capacity is the service that decides who may run now: pools, quotas and queued leases.
package capacity

import (
	"fmt"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/resolver"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/seed"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
)

// New returns the service.
func New() service.Service {
	return service.Service{
		Name:  "capacity",
		SDL:   engine.SDL(gql.NewExecutableSchema(gql.Config{})),
		Rows:  []store.Row{domain.WorkerPool{}, domain.Quota{}, domain.CapacityLease{}},
		Seed:  seed.Seed,
		Purge: repo.Purge,
		Open:  open,
	}
}

func open(env service.Env) (*service.Instance, error) {
	policy := domain.DefaultPolicy()
	if err := env.Settings(&policy); err != nil {
		return nil, err
	}
	if err := policy.Check(); err != nil {
		return nil, fmt.Errorf("the capacity settings: %w", err)
	}
	r, lease := repo.New(env.DB, policy), command.On[domain.CapacityLease]("lease")
	return engine.Open(env, engine.Parts{
		Schema: gql.NewExecutableSchema(gql.Config{Resolvers: resolver.New(r)}),
		Feed:   r.Feed, Jobs: r.Jobs(), Gauges: r.Gauges(), OnStop: r.StopRun,
		Guards: command.Guards{
			"leaseRequest": command.Creating, "leaseRenew": lease, "leaseRevoke": lease,
			"leaseRelease": lease.AlsoAfterTheEnd(), "leaseCancel": lease.AlsoAfterTheEnd(),
			"quotaSet": command.Creating, "quotaDelete": command.On[domain.Quota]("quota"),
		},
	})
}
