package live

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
)

// justFinished is how far back CompletedAt is searched for what another application both made and
// finished between two polls. It allows for that application's clock and its late commits.
const justFinished = 2 * time.Minute

// board is a tenant's rollouts that can still change, and the latest changes to any.
type board struct {
	tracked map[uuid.UUID]*snapshot
	// number is the highest Status.Number that has been seen.
	number int64
	// changes ends with the change that is the total-th since the board began.
	changes []change
	total   int
}

type change struct {
	productID string
	*domain.RolloutProgress
}

// refreshBoard is the poll of a tenant's board.
func (s *Streams) refreshBoard(ctx context.Context, scope store.Scope, last *board) (*board, error) {
	beginning := last == nil
	if beginning {
		number, err := repo.LastNumber(ctx, scope)
		if err != nil {
			return nil, err
		}
		last = &board{number: number}
	}
	next := &board{tracked: map[uuid.UUID]*snapshot{}, number: last.number, total: last.total}
	suspects, err := last.suspects(ctx, scope, next)
	if err != nil {
		return nil, err
	}
	ids := sortedIDs(suspects)
	before := make([]*snapshot, len(ids))
	for i, id := range ids {
		before[i] = suspects[id]
	}
	after, err := refresh(ctx, scope, ids, before)
	if err != nil {
		return nil, err
	}
	var news []change
	for i, found := range after {
		if found == nil {
			continue
		}
		next.tracked[ids[i]] = found
		if found != before[i] && (!beginning || before[i] != nil) {
			news = append(news, changesBetween(before[i], found)...)
		}
	}
	if !beginning && next.number == last.number && maps.Equal(next.tracked, last.tracked) {
		return last, nil
	}
	next.changes = slices.Concat(last.changes[max(0, len(last.changes)-s.backlog):], news)
	next.total += len(news)
	return next, nil
}

// suspects returns the rollouts that may have changed, each with its last snapshot if it has one.
// Those that have just finished, and are known to have, go straight into next.
func (f *board) suspects(ctx context.Context, scope store.Scope, next *board) (map[uuid.UUID]*snapshot, error) {
	suspects := map[uuid.UUID]*snapshot{}
	for id, known := range f.tracked {
		if !known.over() {
			suspects[id] = known
		}
	}
	for _, listed := range []store.Query[domain.Rollout]{
		repo.InStates(scope, domain.Unfinished),
		store.From[domain.Rollout](scope).Where(store.Ge("CompletedAt", scope.Now().Add(-justFinished))),
	} {
		rollouts, err := listed.All(ctx)
		if err != nil {
			return nil, err
		}
		for _, rollout := range rollouts {
			if known := f.tracked[rollout.ID]; known != nil && known.over() && known.Rollout.Equal(*rollout) {
				next.tracked[rollout.ID] = known
			} else {
				suspects[rollout.ID] = known
			}
		}
	}
	// This comes last, so that it has every new rollout that the lists had.
	planned, err := store.From[domain.Status](scope).Where(store.Gt("Number", f.number)).All(ctx)
	for _, status := range planned {
		if next.number = max(next.number, status.Number); f.tracked[status.RolloutID] == nil {
			suspects[status.RolloutID] = unseen()
		}
	}
	return suspects, err
}

func sortedIDs(snapshots map[uuid.UUID]*snapshot) []uuid.UUID {
	return slices.SortedFunc(maps.Keys(snapshots), func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) })
}

// changesBetween returns a rollout's new events, or a snapshot if it changed without any.
func changesBetween(before, after *snapshot) []change {
	events := []*domain.RolloutEvent{nil}
	if before != nil && (before.sequence < after.sequence || !after.settled) {
		events = following(after.recent, before.sequence)
	}
	changes := make([]change, len(events))
	for i, event := range events {
		changes[i] = change{after.Rollout.ProductID, &domain.RolloutProgress{Event: event, Latest: after.latest.Load}}
	}
	return changes
}

// Changes sends every change to the tenant's rollouts, or to those of one product, until ctx ends.
func (s *Streams) Changes(ctx context.Context, caller *graph.Caller, productID *string, includeUnfinished bool, send Send) error {
	sendIfWanted := func(c change) bool {
		hidden := caller.RunID != nil && (c.Rollout() == nil || !caller.Sees(c.Rollout().SourceRunID, nil))
		return hidden || (productID != nil && *productID != c.productID) || send(c.RolloutProgress)
	}
	began, first, sent := s.db.Now(), true, 0
	for f, err := range s.boards.Watch(ctx, caller.Tenant, struct{}{}) {
		if err != nil {
			return err
		}
		var changes []change
		switch behind := f.total - sent; {
		case first:
			changes = f.opening(began, includeUnfinished)
		case behind > len(f.changes):
			return &graph.Error{
				Code:    wire.CodeLimitExceeded,
				Message: fmt.Sprintf("the subscriber fell more than %d changes behind (setting limits.queued_events); subscribe again", s.backlog),
			}
		default:
			changes = f.changes[len(f.changes)-behind:]
		}
		first, sent = false, f.total
		for _, c := range changes {
			if !sendIfWanted(c) {
				return nil
			}
		}
	}
	return nil
}

// opening returns a subscriber's first messages. They include the events that came while it was
// waiting for its first poll.
func (f *board) opening(began time.Time, includeUnfinished bool) (changes []change) {
	if includeUnfinished {
		for _, id := range sortedIDs(f.tracked) {
			if found := f.tracked[id]; slices.Contains(domain.Unfinished, found.Rollout.State) {
				changes = append(changes, change{found.Rollout.ProductID, found.message()})
			}
		}
	}
	for _, c := range f.changes {
		if c.Event != nil && c.Event.At.After(began) {
			changes = append(changes, c)
		}
	}
	return changes
}
