package resolver

import (
	"cmp"
	"context"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

func (query) ComputePool(ctx context.Context, id string) (*domain.ComputePool, error) {
	return load.ByName[domain.ComputePool](ctx, id, domain.PoolIDLength)
}

func (query) ComputePools(ctx context.Context, filter *domain.ComputePoolFilter, first *int, after *string) (*graph.Connection[*domain.ComputePool], error) {
	filter = cmp.Or(filter, &domain.ComputePoolFilter{})
	return load.Page[domain.ComputePool](ctx, store.Order{}, load.Root, first, after,
		store.IfAny("State", filter.States),
		store.IfSet(store.Eq, "Region", filter.Region),
		store.IfSet(store.Eq, "GpuType", filter.GPUType))
}

func (entities) FindComputePoolByID(ctx context.Context, id string) (*domain.ComputePool, error) {
	return load.One[domain.ComputePool](ctx, id)
}

func (pool) CachedModels(ctx context.Context, p *domain.ComputePool) ([]*domain.CachedModel, error) {
	return load.All(ctx, load.From[domain.CachedModel](ctx), load.By("PoolId", p.ID))
}

func (r pool) VramUsedGb(ctx context.Context, p *domain.ComputePool) (*int, error) {
	cache, err := r.CachedModels(ctx, p)
	return new(domain.Cache(cache).UsedGB()), err
}

func (r pool) TelemetryStale(_ context.Context, p *domain.ComputePool) (*bool, error) {
	return new(p.Stale(r.repo.DB.Now(), r.repo.Policy.StaleAfter)), nil
}

func (pool) History(ctx context.Context, p *domain.ComputePool, first *int, after *string) (*graph.Connection[*command.HistoryEntry], error) {
	return command.History(ctx, repo.PoolSubject(p.ID), first, after)
}

func (pool) AvailableActions(ctx context.Context, p *domain.ComputePool) ([]*command.Action, error) {
	return command.Actions(ctx, p.Options()), nil
}

func (model) Pool(ctx context.Context, m *domain.CachedModel) (*domain.ComputePool, error) {
	return load.One[domain.ComputePool](ctx, m.PoolID)
}

func poolPayload(p *domain.ComputePool, err error) (*gql.ComputePoolPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.ComputePoolPayload{Pool: p, UserErrors: refusals}, err
}

func (m mutation) ComputePoolUpsert(ctx context.Context, input domain.ComputePoolInput, expectedVersion *string) (*gql.ComputePoolPayload, error) {
	return poolPayload(m.repo.UpsertPool(ctx, &input, expectedVersion))
}

func (m mutation) ComputePoolDrain(ctx context.Context, id string, _ *string) (*gql.ComputePoolPayload, error) {
	return poolPayload(m.repo.MovePool(ctx, id, domain.Draining))
}

func (m mutation) ComputePoolResume(ctx context.Context, id string, _ *string) (*gql.ComputePoolPayload, error) {
	return poolPayload(m.repo.MovePool(ctx, id, domain.Ready))
}

func (m mutation) ComputePoolSuspend(ctx context.Context, id string, _ *string) (*gql.ComputePoolPayload, error) {
	return poolPayload(m.repo.MovePool(ctx, id, domain.Cold))
}

func (m mutation) ComputePoolTakeOffline(ctx context.Context, id string, _ *string) (*gql.ComputePoolPayload, error) {
	return poolPayload(m.repo.MovePool(ctx, id, domain.Offline))
}

func (m mutation) ComputePoolRetire(ctx context.Context, id string, _ *string) (*gql.ComputePoolPayload, error) {
	return poolPayload(m.repo.MovePool(ctx, id, domain.Retired))
}

func (m mutation) ComputePoolUtilizationReport(ctx context.Context, id string, input domain.UtilizationReportInput) (*gql.ComputePoolPayload, error) {
	return poolPayload(m.repo.Report(ctx, id, &input))
}

func (m mutation) ComputePoolModelWarm(ctx context.Context, id string, input domain.ModelWarmInput) (*gql.ComputePoolPayload, error) {
	return poolPayload(m.repo.WarmModel(ctx, id, &input))
}

func (m mutation) ComputePoolModelEvict(ctx context.Context, id, name string, _ *string) (*gql.ComputePoolPayload, error) {
	return poolPayload(m.repo.EvictModel(ctx, id, name))
}
