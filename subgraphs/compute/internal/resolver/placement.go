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
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

type placementPage = graph.Connection[*domain.Placement]

func placements(ctx context.Context, parent load.Parent, filter *domain.PlacementFilter, first *int, after *string) (*placementPage, error) {
	filter = cmp.Or(filter, &domain.PlacementFilter{})
	return load.Page[domain.Placement](ctx, store.Order{Newest: "DecidedAt"}, parent, first, after,
		load.Picked(filter.Picks, "PlacementId"), store.IfAny("Outcome", filter.Outcomes),
		store.IfSet(store.Eq, "DeploymentId", filter.DeploymentID),
		load.During("DecidedAt", filter.During))
}

func (query) Placements(ctx context.Context, filter *domain.PlacementFilter, first *int, after *string) (*placementPage, error) {
	return placements(ctx, load.Root, filter, first, after)
}

func (run) Placements(ctx context.Context, r *entity.Run, filter *domain.PlacementFilter, first *int, after *string) (*placementPage, error) {
	return placements(ctx, load.By("RunId", r.ID), filter, first, after)
}

func (pool) Placements(ctx context.Context, p *domain.ComputePool, filter *domain.PlacementFilter, first *int, after *string) (*placementPage, error) {
	return placements(ctx, load.By("ChosenPoolId", p.ID), filter, first, after)
}

func (query) Placement(ctx context.Context, id string) (*domain.Placement, error) {
	return load.ByGUID[domain.Placement](ctx, id)
}

func (entities) FindPlacementByID(ctx context.Context, id string) (*domain.Placement, error) {
	return load.ByGUID[domain.Placement](ctx, id)
}

func (q query) PlacementPreview(ctx context.Context, input domain.PlacementInput) (*domain.PlacementPreview, error) {
	return q.repo.Preview(ctx, load.Scope(ctx), &input)
}

func (placement) ChosenPool(ctx context.Context, p *domain.Placement) (*domain.ComputePool, error) {
	return load.Link[domain.ComputePool](ctx, p.ChosenPoolID)
}

func (placement) History(ctx context.Context, p *domain.Placement, first *int, after *string) (*graph.Connection[*command.HistoryEntry], error) {
	return command.History(ctx, repo.PlacementSubject(p.ID), first, after)
}

func (candidate) Pool(ctx context.Context, c *domain.PlacementCandidate) (*domain.ComputePool, error) {
	return load.One[domain.ComputePool](ctx, c.PoolID)
}

func (m mutation) PlacementDecide(ctx context.Context, input domain.PlacementInput) (*gql.PlacementPayload, error) {
	decided, err := m.repo.Place(ctx, &input)
	refusals, err := command.UserErrors(err)
	return &gql.PlacementPayload{Placement: decided, UserErrors: refusals}, err
}
