package resolver

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/gql"
)

func (rollout) Changes(ctx context.Context, r *domain.Rollout) ([]*domain.RolloutChange, error) {
	changes, err := load.All(ctx, load.From[domain.RolloutChange](ctx), load.By("RolloutId", r.ID))
	changes = slices.Clone(changes) // loaded rows are shared
	slices.SortFunc(changes, func(a, b *domain.RolloutChange) int { return a.Position - b.Position })
	return changes, err
}

func (resolver rollout) Gates(ctx context.Context, r *domain.Rollout) ([]*domain.RolloutGate, error) {
	if scope := load.Scope(ctx); scope.Reach().Narrow() || scope.Attached() {
		return nil, nil
	}
	dossier, err := load.One[domain.Dossier](ctx, r.ID)
	if err != nil || r.State.IsFinal() || r.State == domain.RollingBack {
		return dossier.Gates(), err
	}
	gates, err := load.One[domain.ProductGates](ctx, r.ProductID)
	if len(gates.For(r)) == 0 {
		return []*domain.RolloutGate{}, err
	}
	verdict, err := load.Batch(ctx, "verdict "+r.ID.String(), r.ID, func(ctx context.Context, _ []uuid.UUID) ([]domain.Verdict, error) {
		verdict, err := resolver.repo.Judge(ctx, r)
		return []domain.Verdict{verdict}, err
	})
	return verdict.Gates(dossier.Overrides()), err
}

func (rollout) Evidence(ctx context.Context, r *domain.Rollout) (*domain.RolloutEvidence, error) {
	if load.Scope(ctx).Reach().Narrow() || !r.State.IsFinal() {
		return nil, nil
	}
	stored, err := load.One[domain.Evidence](ctx, r.ID)
	if stored == nil || stored.SignedAt == nil {
		return nil, err
	}
	return &domain.RolloutEvidence{Envelope: *stored.EnvelopeJSON, SignedAt: *stored.SignedAt}, nil
}

func (query) EvidenceKeys(ctx context.Context) ([]*domain.EvidenceKey, error) {
	return load.All(ctx, load.From[domain.EvidenceKey](ctx).OrderBy("CreatedAt"), load.Root)
}

func (query) GatedProducts(ctx context.Context) ([]*domain.RolloutProduct, error) {
	rows, err := load.All(ctx, load.From[domain.ProductGates](ctx).OrderBy("ProductId"), load.Root)
	if rows == nil {
		return nil, err
	}
	products := make([]*domain.RolloutProduct, len(rows))
	for i, row := range rows {
		products[i] = &domain.RolloutProduct{ID: row.ProductID}
	}
	return products, nil
}

func (product) Gates(ctx context.Context, p *domain.RolloutProduct) ([]domain.RolloutGateKind, error) {
	gates, err := load.One[domain.ProductGates](ctx, p.ID)
	return gates.Kinds(), err
}

func (product) GatesVersion(ctx context.Context, p *domain.RolloutProduct) (*string, error) {
	gates, err := load.One[domain.ProductGates](ctx, p.ID)
	return new(gates.Version()), err
}

func (m mutation) ProductGatesSet(ctx context.Context, id string, gates []domain.RolloutGateKind, _ *string, dryRun *bool, expectedVersion *string) (*gql.RolloutProductPayload, error) {
	if dryRun != nil && *dryRun {
		return productPayload(nil, domain.CheckProductID(id))
	}
	return productPayload(m.repo.SetGates(ctx, id, gates, expectedVersion))
}

func (m mutation) RolloutGateOverride(ctx context.Context, id string, gate domain.RolloutGateKind, reason string, digest *string) (*gql.RolloutPayload, error) {
	return payload(m.repo.Override(ctx, id, gate, reason, digest))
}

func (entities) FindChangeProposalByID(_ context.Context, id string) (*domain.ChangeProposal, error) {
	key, err := load.GUID("id", id)
	return &domain.ChangeProposal{ID: key}, err
}

// carriers returns the rollouts with a change whose column has the value.
func carriers(ctx context.Context, column string, value uuid.UUID, where ...store.Cond) (ids []uuid.UUID, _ error) {
	changes, err := load.All(ctx, load.From[domain.RolloutChange](ctx).Where(where...), load.By(column, value))
	for _, change := range changes {
		if !slices.Contains(ids, change.RolloutID) {
			ids = append(ids, change.RolloutID)
		}
	}
	return ids, err
}

// among is the condition for some rollouts, of which there may be more than one list of values holds.
func among(ids []uuid.UUID) store.Cond {
	var lists []store.Cond
	for chunk := range slices.Chunk(ids, store.MaxKeys) {
		lists = append(lists, store.In("RolloutId", chunk...))
	}
	return store.Or(lists...)
}

func (proposal) Rollouts(ctx context.Context, p *domain.ChangeProposal, filter *domain.RolloutFilter, first *int, after *string) (*rolloutPage, error) {
	ids, err := carriers(ctx, "ProposalId", p.ID)
	if err != nil {
		return nil, err
	}
	return rolloutsAmong(ctx, ids, filter, first, after)
}

// rolloutsAmong reads the lists of many parents at once where each has one rollout, as most have.
func rolloutsAmong(ctx context.Context, ids []uuid.UUID, filter *domain.RolloutFilter, first *int, after *string) (*rolloutPage, error) {
	if len(ids) < 2 {
		return rollouts(ctx, load.By("RolloutId", cmp.Or(ids...)), filter, first, after)
	}
	return rollouts(ctx, load.Root, filter, first, after, among(ids))
}

func (run) Rollouts(ctx context.Context, r *entity.Run, filter *domain.RolloutFilter, first *int, after *string) (*rolloutPage, error) {
	ids, err := carriers(ctx, "RunId", r.ID, store.Eq("Listed", true))
	if err != nil {
		return nil, err
	} else if len(ids) == 0 {
		return rollouts(ctx, load.By("SourceRunId", r.ID), filter, first, after)
	}
	sourced, err := load.All(ctx, load.From[domain.Rollout](ctx), load.By("SourceRunId", r.ID))
	if err != nil {
		return nil, err
	}
	for _, other := range sourced {
		if !slices.Contains(ids, other.ID) {
			ids = append(ids, other.ID)
		}
	}
	return rolloutsAmong(ctx, ids, filter, first, after)
}

func madeBy(kind string, name *string) store.Cond {
	if name == nil {
		return store.Cond{}
	}
	return store.Linked[domain.Maker]("RolloutId", "RolloutId", store.Eq("Maker", kind+*name))
}
