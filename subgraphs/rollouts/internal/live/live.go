// Package live feeds the subscriptions. Subscribers share one poll and what it reads, and each keeps
// only its place.
package live

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/watch"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// pollEvery is how soon a subscriber hears of what the feed does not tell: another application's
// writes, and another replica's reports.
const pollEvery = 200 * time.Millisecond

// Send hands a message to a subscriber, and reports false once it has gone.
type Send = func(*domain.RolloutProgress) bool

// Streams is the subscriptions of one process.
type Streams struct {
	db       *store.DB
	backlog  int
	rollouts *watch.Hub[uuid.UUID, *snapshot]
	boards   *watch.Hub[struct{}, *board]
}

// New returns the streams of a database. A subscriber to all of a tenant's changes may fall behind
// by backlog of them.
func New(db *store.DB, waker watch.Waker[uuid.UUID], backlog int) *Streams {
	s := &Streams{db: db, backlog: backlog}
	s.rollouts = watch.New(pollEvery, func(ctx context.Context, tenant string, ids []uuid.UUID, last []*snapshot) ([]*snapshot, error) {
		return refresh(ctx, db.Tenant(tenant), ids, last)
	})
	s.boards = watch.New(pollEvery, func(ctx context.Context, tenant string, _ []struct{}, last []*board) ([]*board, error) {
		next, err := s.refreshBoard(ctx, db.Tenant(tenant), last[0])
		return []*board{next}, err
	})
	s.rollouts.Waker = waker
	s.boards.Waker = func(ctx context.Context, tenant string, wake func(struct{})) {
		waker(ctx, tenant, func(uuid.UUID) { wake(struct{}{}) })
	}
	return s
}

// Wake tells the streams that this process has changed a rollout.
func (s *Streams) Wake(tenant string, id uuid.UUID) {
	s.rollouts.Wake(tenant, id)
	s.boards.Wake(tenant, struct{}{})
}

// Progress sends a snapshot of one rollout, and then its events after a sequence, or with none
// after the snapshot. It returns once it has told of a final state, or that there is no such rollout.
func (s *Streams) Progress(ctx context.Context, caller *graph.Caller, id uuid.UUID, after *int, send Send) error {
	first, seen, sent := true, 0, 0
	for found, err := range s.rollouts.Watch(ctx, caller.Tenant, id) {
		if err != nil {
			return err
		}
		if found == nil || !caller.Sees(found.Rollout.SourceRunID, nil) {
			send(&domain.RolloutProgress{Latest: func() *domain.Rollout { return nil }})
			return nil
		}
		if first {
			if sent = found.sequence; after != nil {
				sent = max(*after, 0)
			}
		}
		// No event tells of another application's change, or of an end that lies before `after`.
		untold := (found.settled && found.sequence <= seen) || (found.over() && found.sequence <= sent)
		if (first || untold) && !send(found.message()) {
			return nil
		}
		for first, seen = false, found.sequence; sent < found.sequence; {
			var events []*domain.RolloutEvent
			if events, sent, err = found.eventsAfter(sent); err != nil {
				return err
			}
			for _, event := range events {
				if !send(&domain.RolloutProgress{Event: event, Latest: found.latest.Load}) {
					return nil
				}
			}
		}
		if found.over() {
			return nil
		}
	}
	return nil
}
