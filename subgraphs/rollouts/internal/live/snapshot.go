package live

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
)

const (
	// keptEvents is how many earlier events a snapshot holds, for subscribers that are a little behind.
	keptEvents = 64
	// settleTries bounds how often a poll reads a rollout that keeps changing under it.
	settleTries = 3
	// sharedFor is how long subscribers share what they load beyond the snapshot.
	sharedFor     = time.Second
	sharedTimeout = 30 * time.Second
)

// snapshot is a rollout as a poll found it. All its subscribers share it.
type snapshot struct {
	*domain.Standing
	// sequence is that of an event which the rows are at least as new as.
	sequence int
	// settled is set if they are exactly that new. If not, the next poll finds more events.
	settled bool
	// recent has the events that follow recentAfter, up to sequence.
	recent      []*domain.RolloutEvent
	recentAfter int
	// latest is shared by the successive snapshots of the rollout.
	latest *atomic.Pointer[domain.Rollout]
}

// unseen returns what stands for a rollout before its first event.
func unseen() *snapshot { return &snapshot{latest: &atomic.Pointer[domain.Rollout]{}} }

// over reports whether no event can follow the snapshot.
func (s *snapshot) over() bool { return s.settled && s.Rollout.State.IsFinal() }

// message returns the snapshot as a message.
func (s *snapshot) message() *domain.RolloutProgress {
	return &domain.RolloutProgress{Latest: func() *domain.Rollout { return s.Rollout }}
}

// refresh is a watch.Poll for rollouts. A missing rollout's snapshot is nil.
//
// The tables cannot be read at one instant. So the sequence is read before the rows and after them:
// only if the two agree is a change to the rows with no event another application's.
func refresh(ctx context.Context, scope store.Scope, ids []uuid.UUID, last []*snapshot) ([]*snapshot, error) {
	sequences, changed, err := probe(ctx, scope, ids, last)
	if err != nil {
		return nil, err
	}
	next := slices.Clone(last)
	for try, unsettled := 0, changed; try < settleTries && len(unsettled) > 0; try++ {
		standings, err := repo.ReadStandings(ctx, scope, pick(ids, unsettled))
		if err != nil {
			return nil, err
		}
		reading := unsettled
		unsettled = nil
		for n, i := range reading {
			if next[i] = nil; standings[n] == nil {
				continue
			}
			after := standings[n].Status.Sequence()
			next[i] = &snapshot{Standing: standings[n], sequence: min(sequences[i], after), settled: after == sequences[i]}
			if !next[i].settled {
				sequences[i], unsettled = after, append(unsettled, i)
			}
		}
	}
	changed = slices.DeleteFunc(changed, func(i int) bool { return next[i] == nil })
	return next, succeed(ctx, scope, pick(last, changed), pick(next, changed))
}

// probe returns each rollout's sequence, and the places of those that differ from their last snapshot.
func probe(ctx context.Context, scope store.Scope, ids []uuid.UUID, last []*snapshot) (sequences, changed []int, err error) {
	statuses, err := repo.RowOf[domain.Status](ctx, scope, ids)
	if err != nil {
		return nil, nil, err
	}
	var quiet []int
	for i, status := range statuses {
		sequences = append(sequences, status.Sequence())
		if last[i] != nil && last[i].settled && last[i].sequence == status.Sequence() {
			quiet = append(quiet, i)
		} else {
			changed = append(changed, i)
		}
	}
	rollouts, waves, err := repo.ReadSpecified(ctx, scope, pick(ids, quiet))
	if err != nil {
		return nil, nil, err
	}
	for n, i := range quiet {
		if rollouts[n] == nil || !last[i].HasRows(rollouts[n], waves[n]) {
			changed = append(changed, i)
		}
	}
	return sequences, changed, nil
}

func pick[T any](all []T, places []int) []T {
	picked := make([]T, len(places))
	for n, i := range places {
		picked[n] = all[i]
	}
	return picked
}

// succeed completes new snapshots, with the events since the ones that they replace.
func succeed(ctx context.Context, scope store.Scope, last, next []*snapshot) error {
	var keys []store.Key
	var owners []*snapshot
	for i, s := range next {
		s.SharedReads = (&sharedReads{scope: scope}).context
		if s.Status != nil {
			s.Status.LastSequence = s.sequence
		}
		before := last[i]
		if before == nil {
			before = unseen()
		}
		s.latest, s.recentAfter = before.latest, s.sequence
		if last[i] == nil || before.sequence > s.sequence {
			continue
		}
		s.recentAfter = max(before.recentAfter, before.sequence-keptEvents)
		s.recent = slices.Clone(following(before.recent, s.recentAfter))
		for sequence := before.sequence + 1; sequence <= s.sequence; sequence++ {
			keys, owners = append(keys, store.Key{s.Rollout.ID, sequence}), append(owners, s)
		}
	}
	events, err := store.From[domain.RolloutEvent](scope).Each(ctx, []string{"RolloutId", "Sequence"}, keys)
	if err != nil {
		return err
	}
	for i, owner := range owners {
		owner.recent = append(owner.recent, events[i]...)
	}
	for _, s := range next {
		s.latest.Store(s.Rollout)
	}
	return nil
}

// following returns the events, which are in order, that follow a sequence.
func following(events []*domain.RolloutEvent, sequence int) []*domain.RolloutEvent {
	i, _ := slices.BinarySearchFunc(events, sequence+1, func(e *domain.RolloutEvent, wanted int) int { return e.Sequence - wanted })
	return events[i:]
}

// eventsAfter returns the next of the snapshot's events that follow a sequence, and the sequence
// that they reach.
func (s *snapshot) eventsAfter(sequence int) (events []*domain.RolloutEvent, reached int, err error) {
	if sequence >= s.recentAfter {
		return following(s.recent, sequence), s.sequence, nil
	}
	// Pages are aligned, so that subscribers who resume from different places share them.
	const pageSize = 256
	ctx, start := s.SharedReads(), sequence/pageSize*pageSize
	reached = min(start+pageSize, s.recentAfter)
	page := load.From[domain.RolloutEvent](ctx).Where(store.Gt("Sequence", start), store.Le("Sequence", reached)).OrderBy("Sequence")
	events, err = load.All(ctx, page, load.By("RolloutId", s.Rollout.ID))
	return following(events, sequence), reached, err
}

// sharedReads gives a snapshot's subscribers one set of loaders, which none of them can cancel.
type sharedReads struct {
	scope store.Scope

	mu    sync.Mutex
	ctx   context.Context
	until time.Time
}

func (r *sharedReads) context() context.Context {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now := time.Now(); now.After(r.until) {
		ctx, cancel := context.WithCancel(context.Background())
		time.AfterFunc(sharedTimeout, cancel)
		r.ctx, r.until = load.With(ctx, r.scope), now.Add(sharedFor)
	}
	return r.ctx
}
