package resolver

import (
	"cmp"
	"context"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

func (query) WorkerPool(ctx context.Context, id string) (*domain.WorkerPool, error) {
	return load.ByName[domain.WorkerPool](ctx, id, domain.IDLength)
}

func (query) WorkerPools(ctx context.Context, filter *domain.WorkerPoolFilter, first *int, after *string) (*graph.Connection[*domain.WorkerPool], error) {
	filter = cmp.Or(filter, &domain.WorkerPoolFilter{})
	return load.Page[domain.WorkerPool](ctx, store.Order{}, load.Root, first, after,
		store.IfAny("State", filter.States),
		store.IfAny("Kind", filter.Kinds),
		store.IfSet(store.Eq, "Region", filter.Region))
}

func (entities) FindWorkerPoolByID(ctx context.Context, id string) (*domain.WorkerPool, error) {
	return load.One[domain.WorkerPool](ctx, id)
}

func (entities) FindSandboxLeaseByID(_ context.Context, id string) (*domain.SandboxLease, error) {
	return &domain.SandboxLease{ID: id}, nil
}

func (sandboxLease) Pool(ctx context.Context, s *domain.SandboxLease) (*domain.WorkerPool, error) {
	return load.One[domain.WorkerPool](ctx, s.PoolID)
}

func (pool) NodeCPU(ctx context.Context, p *domain.WorkerPool) (*decimal.Decimal, error) {
	shape, err := load.One[domain.NodeShape](ctx, p.ID)
	if shape == nil {
		return nil, err
	}
	return &shape.CPU, nil
}

func (pool) NodeMemoryGb(ctx context.Context, p *domain.WorkerPool) (*decimal.Decimal, error) {
	shape, err := load.One[domain.NodeShape](ctx, p.ID)
	if shape == nil {
		return nil, err
	}
	return &shape.MemoryGb, nil
}

func (pool) NodePricePerHourUsd(ctx context.Context, p *domain.WorkerPool) (*decimal.Decimal, error) {
	shape, err := load.One[domain.NodeShape](ctx, p.ID)
	if shape == nil {
		return nil, err
	}
	return shape.PricePerHourUsd, nil
}

func (r pool) DesiredSize(ctx context.Context, p *domain.WorkerPool) (*int, error) {
	if load.Scope(ctx).Reach().Narrow() {
		return nil, nil
	}
	now, err := r.root.present(ctx)
	if err != nil {
		return nil, err
	}
	return once(ctx, "desired size", p.ID, func(ctx context.Context, id string) (*int, error) {
		return repo.DesiredSize(ctx, load.Scope(ctx), now.holdings, id)
	})
}

func (r pool) Load(ctx context.Context, p *domain.WorkerPool) (*domain.WorkerPoolLoad, error) {
	if load.Scope(ctx).Reach().Narrow() {
		return nil, nil
	}
	now, err := r.root.present(ctx)
	if err != nil || now.Sites[p.ID] == nil {
		return nil, err
	}
	return now.Sites[p.ID].Load(), nil
}

func (pool) QueueLength(ctx context.Context, p *domain.WorkerPool) (*int, error) {
	pending := load.From[domain.CapacityLease](ctx).Where(store.Eq("State", domain.Pending))
	length, err := load.Count(ctx, pending, load.By("PoolId", p.ID))
	return &length, err
}

func (pool) Version(ctx context.Context, p *domain.WorkerPool) (*string, error) {
	shape, err := load.One[domain.NodeShape](ctx, p.ID)
	return new(p.VersionWith(shape)), err
}

func (pool) Projects(ctx context.Context, p *domain.WorkerPool) ([]*domain.WorkerPoolProject, error) {
	groups, err := once(ctx, "projects of pools", struct{}{}, func(ctx context.Context, _ struct{}) ([]*store.Total[domain.CapacityLease], error) {
		// With the pool first, SQLite would walk its index instead of the state's.
		return load.From[domain.CapacityLease](ctx).Where(store.In("State", domain.Pending, domain.Granted)).Totals(ctx, []string{"HolderKind", "State", "PoolId", "ProjectId"})
	})
	projects := []*domain.WorkerPoolProject{}
	for _, g := range groups {
		if g.Row.PoolID != p.ID {
			continue
		}
		at, found := slices.BinarySearchFunc(projects, g.Row.ProjectID, func(p *domain.WorkerPoolProject, id string) int { return cmp.Compare(p.Project.ID, id) })
		if !found {
			projects = slices.Insert(projects, at, &domain.WorkerPoolProject{Project: &entity.Project{ID: g.Row.ProjectID}})
		}
		if g.Row.State == domain.Pending {
			projects[at].Waiting += g.Count
		} else {
			projects[at].Leases += g.Count
		}
	}
	return projects, err
}

func (pool) History(ctx context.Context, p *domain.WorkerPool, first *int, after *string) (*graph.Connection[*command.HistoryEntry], error) {
	return command.History(ctx, repo.PoolSubject(p.ID), first, after)
}

func (r pool) AvailableActions(ctx context.Context, p *domain.WorkerPool) ([]*command.Action, error) {
	leased, err := r.Load(ctx, p)
	if leased == nil {
		return nil, err
	}
	return command.Actions(ctx, p.Options(leased.Leases)), nil
}

func poolPayload(p *domain.WorkerPool, err error) (*gql.WorkerPoolPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.WorkerPoolPayload{Pool: p, UserErrors: refusals}, err
}

func (m mutation) WorkerPoolUpsert(ctx context.Context, input domain.WorkerPoolInput, dryRun *bool, expectedVersion *string) (*gql.WorkerPoolPayload, error) {
	if dryRun != nil && *dryRun {
		return poolPayload(nil, input.Check())
	}
	return poolPayload(m.repo.UpsertPool(ctx, &input, expectedVersion))
}

func (m mutation) WorkerPoolResize(ctx context.Context, id string, currentSize int, _ *string) (*gql.WorkerPoolPayload, error) {
	return poolPayload(m.repo.ResizePool(ctx, id, currentSize))
}

func (m mutation) WorkerPoolActivate(ctx context.Context, id string, _ *string) (*gql.WorkerPoolPayload, error) {
	return poolPayload(m.repo.MovePool(ctx, id, domain.Active))
}

func (m mutation) WorkerPoolDrain(ctx context.Context, id string, _ *string) (*gql.WorkerPoolPayload, error) {
	return poolPayload(m.repo.MovePool(ctx, id, domain.Draining))
}

func (m mutation) WorkerPoolTakeOffline(ctx context.Context, id string, _ *string) (*gql.WorkerPoolPayload, error) {
	return poolPayload(m.repo.MovePool(ctx, id, domain.Offline))
}

func (m mutation) WorkerPoolRetire(ctx context.Context, id string, _ *string) (*gql.WorkerPoolPayload, error) {
	return poolPayload(m.repo.MovePool(ctx, id, domain.Retired))
}
