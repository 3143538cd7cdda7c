package resolver

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
)

type (
	rolloutPage = graph.Connection[*domain.Rollout]
	historyPage = graph.Connection[*command.HistoryEntry]
)

func rollouts(ctx context.Context, parent load.Parent, filter *domain.RolloutFilter, first *int, after *string, where ...store.Cond) (*rolloutPage, error) {
	filter = cmp.Or(filter, &domain.RolloutFilter{})
	order := store.Order{Newest: "StartedAt", Waiting: store.In("State", domain.Unstarted...)}
	return load.Page[domain.Rollout](ctx, order, parent, first, after,
		store.And(where...), madeBy(domain.ToolMaker, filter.MadeWithTool), madeBy(domain.ReleaseMaker, filter.MadeByRelease),
		store.IfAny("State", filter.States),
		store.IfAny("Kind", filter.Kinds),
		store.IfSet(store.Eq, "ProductId", filter.ProductID),
		store.IfSet(store.Eq, "SourceRunId", filter.SourceRunID),
		store.IfSet(store.Eq, "TargetReleaseId", filter.TargetReleaseID),
		store.IfSet(store.Eq, "TargetAssetReleaseId", filter.TargetAssetReleaseID),
		store.IfSet(store.Eq, "ApprovalId", filter.ApprovalID),
		load.Picked(filter.Picks, "RolloutId", "TargetReleaseId"),
		load.DuringOr[domain.Status]("StartedAt", "RolloutId", "PlannedAt", filter.During))
}

func (query) Rollouts(ctx context.Context, filter *domain.RolloutFilter, first *int, after *string) (*rolloutPage, error) {
	return rollouts(ctx, load.Root, filter, first, after)
}

func (assetRelease) Rollouts(ctx context.Context, r *entity.AssetRelease, filter *domain.RolloutFilter, first *int, after *string) (*rolloutPage, error) {
	return rollouts(ctx, load.By("TargetAssetReleaseId", r.ID), filter, first, after)
}

func (query) Rollout(ctx context.Context, id string) (*domain.Rollout, error) {
	return load.ByGUID[domain.Rollout](ctx, id)
}

func (entities) FindRolloutByID(ctx context.Context, id string) (*domain.Rollout, error) {
	return load.ByGUID[domain.Rollout](ctx, id)
}

func (rollout) Waves(ctx context.Context, r *domain.Rollout) ([]*domain.RolloutWave, error) {
	if r.Standing != nil {
		return append([]*domain.RolloutWave{}, r.Standing.Waves...), nil
	}
	return load.All(ctx, load.From[domain.RolloutWave](ctx).OrderBy("Index"), load.By("RolloutId", r.ID))
}

func (rollout) PreviousTarget(ctx context.Context, r *domain.Rollout) (*domain.RolloutTarget, error) {
	return fromStatus(ctx, r, (*domain.Status).PreviousTarget)
}

func (rollout) Halt(ctx context.Context, r *domain.Rollout) (*domain.RolloutHalt, error) {
	return fromStatus(ctx, r, (*domain.Status).Halt)
}

func undoesID(s *domain.Status) *uuid.UUID { return s.UndoesID }

func (rollout) UndoesID(ctx context.Context, r *domain.Rollout) (*string, error) {
	id, err := fromStatus(ctx, r, undoesID)
	if id == nil {
		return nil, err
	}
	return new(id.String()), nil
}

func (rollout) Undoes(ctx context.Context, r *domain.Rollout) (*domain.Rollout, error) {
	id, err := fromStatus(ctx, r, undoesID)
	if err != nil {
		return nil, err
	}
	return load.Link[domain.Rollout](reads(ctx, r.Standing), id)
}

func (rollout) UndoneBy(ctx context.Context, r *domain.Rollout) (*domain.Rollout, error) {
	if r.State != domain.Completed {
		return nil, nil
	}
	ctx = reads(ctx, r.Standing)
	live := store.Having[domain.Rollout]("RolloutId", "RolloutId", store.In("State", domain.Undoing...))
	undo, err := load.First(ctx, load.From[domain.Status](ctx).Where(live), load.By("UndoesRolloutId", r.ID))
	if undo == nil {
		return nil, err
	}
	return load.One[domain.Rollout](ctx, undo.RolloutID)
}

func (rollout) ApprovedBy(ctx context.Context, r *domain.Rollout) (*string, error) {
	return fromStatus(ctx, r, func(s *domain.Status) *string { return s.ApprovedBy })
}

func (rollout) ApprovedAt(ctx context.Context, r *domain.Rollout) (*time.Time, error) {
	return fromStatus(ctx, r, func(s *domain.Status) *time.Time { return s.ApprovedAt })
}

func (rollout) PlannedAt(ctx context.Context, r *domain.Rollout) (*time.Time, error) {
	return fromStatus(ctx, r, func(s *domain.Status) *time.Time { return s.PlannedAt })
}

func (rollout) ProgressDeadlineSeconds(ctx context.Context, r *domain.Rollout) (*int, error) {
	return fromStatus(ctx, r, func(s *domain.Status) *int { return &s.ProgressDeadlineSeconds })
}

func (rollout) GuardIntervalSeconds(ctx context.Context, r *domain.Rollout) (*int, error) {
	return fromStatus(ctx, r, func(s *domain.Status) *int { return &s.GuardIntervalSeconds })
}

func (rollout) LastSequence(ctx context.Context, r *domain.Rollout) (*int, error) {
	return fromStatus(ctx, r, func(s *domain.Status) *int { return &s.LastSequence })
}

func (rollout) Events(ctx context.Context, r *domain.Rollout, first *int, after *string) (*graph.Connection[*domain.RolloutEvent], error) {
	return load.Page[domain.RolloutEvent](reads(ctx, r.Standing), store.Order{Descending: true}, load.By("RolloutId", r.ID), first, after)
}

func (rollout) History(ctx context.Context, r *domain.Rollout, first *int, after *string) (*historyPage, error) {
	return command.History(reads(ctx, r.Standing), repo.RolloutSubject(r.ID), first, after)
}

func (rollout) WaitingFor(ctx context.Context, r *domain.Rollout) (*domain.RolloutWait, error) {
	if r.State.IsFinal() {
		return nil, nil
	}
	return fromStanding(ctx, r.ID, r.Standing, func(s *domain.Standing) (*domain.RolloutWait, error) {
		around, err := surroundings(ctx, s)
		if err != nil {
			return nil, err
		}
		return s.Wait(around.Active, load.Scope(ctx).Now()), nil
	})
}

func (rollout) AvailableActions(ctx context.Context, r *domain.Rollout) ([]*command.Action, error) {
	return fromStanding(ctx, r.ID, r.Standing, func(s *domain.Standing) ([]*command.Action, error) {
		around, err := surroundings(ctx, s)
		if err != nil {
			return nil, err
		}
		return command.Actions(ctx, s.Options(command.Caller(ctx).Subject, around)), nil
	})
}

// surroundings loads as much about the product as matters in the rollout's state.
func surroundings(ctx context.Context, s *domain.Standing) (around domain.Surroundings, err error) {
	ctx, r := reads(ctx, s), s.Rollout
	switch r.State {
	case domain.Approved:
		around.Active, err = product{}.ActiveRollout(ctx, r.Product())
	case domain.Completed:
		around.LastCompleted, err = load.First(ctx, repo.LastCompleted(load.Scope(ctx), r), load.By("ProductId", r.ProductID))
		if err == nil {
			around.UndoneBy, err = rollout{}.UndoneBy(ctx, r)
		}
	default:
		return around, nil
	}
	if err == nil {
		around.Retirement, err = product{}.Retirement(ctx, r.Product())
	}
	return around, err
}
