package resolver

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/concern"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

func (resolver rollout) Trouble(ctx context.Context, r *domain.Rollout) (*string, error) {
	if !slices.Contains(domain.Troubled, r.State) {
		return nil, nil
	}
	halt, err := resolver.Halt(ctx, r)
	var unreverted []*domain.RolloutInstance
	if r.State == domain.RollingBack && err == nil {
		ctx = reads(ctx, r.Standing)
		unreverted, err = load.All(ctx, load.From[domain.RolloutInstance](ctx).Where(store.Eq("Status", domain.InstanceRevertFailed)), load.By("RolloutId", r.ID))
	}
	return domain.Trouble(r.State, halt, unreverted), err
}

// RolloutsAttention reads every rollout that stands still, of which a product has one beside those that are approved.
func (query) RolloutsAttention(ctx context.Context, first *int) ([]*concern.Concern, error) {
	still := store.From[domain.Rollout](load.Scope(ctx).Without("WavesJson", "GuardsJson")).Where(store.In("State", append(domain.Troubled, domain.Approved)...))
	all, err := load.All(ctx, still, load.Root)
	var troubled, idle []*domain.Rollout
	for _, r := range all {
		trouble, failure := rollout{}.Trouble(ctx, r)
		if err = cmp.Or(err, failure); trouble != nil {
			troubled = append(troubled, r)
		} else if r.State != domain.RollingBack {
			idle = append(idle, r)
		}
	}
	if err != nil {
		return nil, err
	}
	item := func(r *domain.Rollout) (concern.Item, error) { return concernOf(ctx, r) }
	var list concern.List
	concern.Add(ctx, &list, concern.Concern{Kind: "ROLLOUT_HALTED", Title: "Rollouts in trouble", Severe: true},
		func() (*rolloutPage, error) { return concern.Among(troubled, first) }, item)
	concern.Add(ctx, &list, concern.Concern{Kind: "ROLLOUT_AWAITING_APPROVAL", Title: "Rollouts to approve"}, func() (*rolloutPage, error) {
		return rollouts(ctx, load.Root, &domain.RolloutFilter{States: []domain.RolloutState{domain.AwaitingApproval}}, first, nil)
	}, item)
	concern.Add(ctx, &list, concern.Concern{Kind: "ROLLOUT_IDLE", Title: "Rollouts to start or resume"},
		func() (*rolloutPage, error) { return concern.Among(idle, first) }, item)
	return list.Result()
}

func concernOf(ctx context.Context, r *domain.Rollout) (concern.Item, error) {
	item := concern.Item{SubjectID: r.ID, Name: r.ProductID, RunID: r.SourceRunID, Detail: "Planned by " + r.RequestedBy}
	if r.State != domain.AwaitingApproval {
		item.Detail = map[domain.RolloutState]string{domain.Approved: "Approved, and not started", domain.Paused: "Paused"}[r.State]
	}
	if target := r.Target(); target != nil {
		item.Detail += ": " + target.String()
	}
	trouble, err := rollout{}.Trouble(ctx, r)
	item.Detail = *cmp.Or(trouble, &item.Detail)
	var failure error
	item.Since, failure = fromStatus(ctx, r, func(s *domain.Status) *time.Time {
		if halt := s.Halt(); halt != nil {
			return &halt.At
		}
		return cmp.Or(s.PausedAt, s.ApprovedAt, s.PlannedAt)
	})
	return item, cmp.Or(err, failure)
}
