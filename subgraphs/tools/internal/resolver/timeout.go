package resolver

import (
	"cmp"
	"context"
	"slices"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
)

// A call times out at its deadline, whether or not the sweep has stored that. Every call and lease
// that a resolver returns, and every filter on their state, goes through this file.

func callOf(ctx context.Context, i *domain.ToolInvocation) (*domain.Call, error) {
	details, err := load.One[domain.Details](ctx, i.ID)
	return domain.CallOf(i, details), err
}

func running(i *domain.ToolInvocation) bool { return i.State == domain.Running }

// currentCall returns the call, which may be nil, as it will be once any timeout is stored.
func currentCall(ctx context.Context, i *domain.ToolInvocation) (*domain.ToolInvocation, error) {
	if i == nil || !running(i) || i.Current {
		return i, nil
	}
	call, err := callOf(ctx, i)
	if err != nil {
		return nil, err
	}
	call.TimeOut(load.Watched(ctx))
	return &call.ToolInvocation, nil
}

func unreleased(l *domain.SandboxLease) bool { return l.ReleasedAt == nil }

// currentLease is currentCall for a lease, which a timeout releases if it ends the call.
func currentLease(ctx context.Context, l *domain.SandboxLease) (*domain.SandboxLease, error) {
	if l == nil || !unreleased(l) {
		return l, nil
	}
	stored, err := load.One[domain.ToolInvocation](ctx, l.InvocationID)
	if stored == nil || !running(stored) {
		return l, err
	}
	call, err := currentCall(ctx, stored)
	if err != nil {
		return nil, err
	}
	lease := *l
	if call.State.Final() {
		lease.ReleasedAt = call.EndedAt
	}
	return &lease, nil
}

// currentRows brings the rows that may be stale up to date. It goes on past a read that fails,
// so that all of their reads join one round.
func currentRows[T any](ctx context.Context, rows []*T, mayBeStale func(*T) bool, current func(context.Context, *T) (*T, error)) ([]*T, error) {
	rows = slices.Clone(rows) // loaded lists are shared
	var failure error
	for i, row := range rows {
		if mayBeStale(row) {
			var err error
			rows[i], err = current(ctx, row)
			failure = cmp.Or(failure, err)
		}
	}
	return rows, failure
}

func currentPage[T any](ctx context.Context, page *graph.Connection[*T], mayBeStale func(*T) bool, current func(context.Context, *T) (*T, error)) (_ *graph.Connection[*T], err error) {
	if page.Nodes, err = currentRows(ctx, page.Nodes, mayBeStale, current); err != nil {
		return nil, err
	}
	return page, nil
}

// inStates holds for the calls that read as one of the states, or for all if there are none.
func inStates(ctx context.Context, states []domain.InvocationState) store.Cond {
	if len(states) == 0 {
		return store.Cond{}
	}
	late, isRead := repo.PastDeadline(load.Watched(ctx)), store.Eq("EffectiveClass", domain.Read)
	var storedAsRunning []store.Cond
	for _, reading := range []struct {
		state domain.InvocationState
		when  store.Cond
	}{
		{domain.Running, store.Not(late)},
		{domain.Failed, store.And(late, isRead)},
		{domain.Indeterminate, store.And(late, store.Not(isRead))},
	} {
		if slices.Contains(states, reading.state) {
			storedAsRunning = append(storedAsRunning, reading.when)
		}
	}
	if len(storedAsRunning) == 0 || load.Scope(ctx).Attached() {
		return store.IfAny("State", states)
	}
	// A page reads one index range for each stored state, so the second part meets only running calls.
	return store.And(
		store.In("State", append(slices.Clone(states), domain.Running)...),
		store.Or(store.Not(store.Eq("State", domain.Running)), store.Or(storedAsRunning...)))
}

// isOpen holds for the leases that read as open.
func isOpen(ctx context.Context) store.Cond {
	timedOutRead := store.Linked[domain.ToolInvocation]("InvocationId", "InvocationId",
		repo.PastDeadline(load.Watched(ctx)), store.Eq("EffectiveClass", domain.Read))
	return store.And(store.IsNull("ReleasedAt"), store.Not(timedOutRead))
}
