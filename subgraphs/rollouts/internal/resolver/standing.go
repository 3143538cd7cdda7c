package resolver

import (
	"context"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
)

// reads returns the context in which to load more about a rollout. In a subscription, that is one
// which all its subscribers share.
func reads(ctx context.Context, known *domain.Standing) context.Context {
	if known != nil && known.SharedReads != nil {
		return known.SharedReads()
	}
	return ctx
}

// fromStanding resolves a field from a rollout's standing, which it loads unless it is known. The
// field is null if the rollout has gone since it was read.
func fromStanding[T any](ctx context.Context, id uuid.UUID, known *domain.Standing, field func(*domain.Standing) (T, error)) (value T, err error) {
	if known == nil {
		known, err = load.Batch(ctx, "rollout standing", id, func(ctx context.Context, ids []uuid.UUID) ([]*domain.Standing, error) {
			return repo.ReadStandings(ctx, load.Scope(ctx), ids)
		})
	}
	if known == nil {
		return value, err
	}
	return field(known)
}

// fromStatus resolves a field from a rollout's status. It is null if there is none.
func fromStatus[T any](ctx context.Context, r *domain.Rollout, field func(*domain.Status) *T) (_ *T, err error) {
	var status *domain.Status
	if r.Standing != nil {
		status = r.Standing.Status
	} else {
		status, err = load.One[domain.Status](ctx, r.ID)
	}
	if status == nil {
		return nil, err
	}
	return field(status), nil
}
