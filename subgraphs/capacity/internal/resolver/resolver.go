// Package resolver answers the capacity subgraph's fields.
package resolver

import (
	"context"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

// New returns the subgraph's resolvers.
func New(r *repo.Repo) gql.ResolverRoot { return root{r} }

type root struct{ repo *repo.Repo }

type (
	query struct {
		engine.SharedRoots
		root root
	}
	mutation     struct{ repo *repo.Repo }
	subscription struct {
		engine.SharedStreams
		repo *repo.Repo
	}
	entities     struct{ engine.SharedEntities }
	run          struct{}
	attempt      struct{}
	project      struct{ root root }
	pool         struct{ root root }
	quota        struct{ root root }
	lease        struct{}
	wait         struct{ root root }
	sandboxLease struct{}
)

func (r root) Query() gql.QueryResolver               { return query{root: r} }
func (r root) Mutation() gql.MutationResolver         { return mutation(r) }
func (r root) Subscription() gql.SubscriptionResolver { return subscription{repo: r.repo} }
func (root) Entity() gql.EntityResolver               { return entities{} }
func (root) Run() gql.RunResolver                     { return run{} }
func (root) Attempt() gql.AttemptResolver             { return attempt{} }
func (r root) Project() gql.ProjectResolver           { return project{r} }
func (r root) WorkerPool() gql.WorkerPoolResolver     { return pool{r} }
func (r root) Quota() gql.QuotaResolver               { return quota{r} }
func (root) CapacityLease() gql.CapacityLeaseResolver { return lease{} }
func (r root) LeaseWait() gql.LeaseWaitResolver       { return wait{r} }
func (root) SandboxLease() gql.SandboxLeaseResolver   { return sandboxLease{} }

// once reads a value for the first field of a response that asks for the key, and shares it.
func once[K comparable, V any](ctx context.Context, kind string, key K, read func(context.Context, K) (V, error)) (V, error) {
	return load.Batch(ctx, kind, key, func(ctx context.Context, keys []K) (_ []V, err error) {
		values := make([]V, len(keys))
		for i, key := range keys {
			if values[i], err = read(ctx, key); err != nil {
				return nil, err
			}
		}
		return values, nil
	})
}

// present is what decides who may run, as rows and added up. Fields share it, so none may change it.
type present struct {
	holdings *domain.Holdings
	*domain.Snapshot
}

func (r root) present(ctx context.Context) (present, error) {
	return once(ctx, "holdings", struct{}{}, func(ctx context.Context, _ struct{}) (present, error) {
		holdings, err := repo.ReadHoldings(ctx, wholeTenant(ctx), load.Now(ctx), load.Watched(ctx))
		if err != nil {
			return present{}, err
		}
		return present{holdings, holdings.Snapshot(r.repo.Policy)}, nil
	})
}

// wholeTenant is for what decides why the caller's own lease waits, which is all of the tenant's leases, whatever its token's reach.
func wholeTenant(ctx context.Context) store.Scope { return load.Scope(ctx).Within(graph.Reach{}) }
