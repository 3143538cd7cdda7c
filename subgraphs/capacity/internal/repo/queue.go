package repo

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
)

func (s *session) waits() store.Query[domain.LeaseWait] { return store.From[domain.LeaseWait](s.tx) }

// admit grants waits, in the queue's order, until none fits or the session's step is full.
func (s *session) admit(ctx context.Context) error {
	for !s.behind {
		turn, err := s.Next(s.search.finder(ctx))
		if turn == nil {
			return err
		}
		if s.behind = s.steps >= stepSize; !s.behind {
			s.steps++
			if err := s.serve(ctx, turn); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) serve(ctx context.Context, turn *domain.Turn) error {
	wait := turn.Wait
	if err := s.foresee(ctx, wait); err != nil {
		return err
	}
	if wait.SharesLane && len(s.Blockers(wait.Claim)) > 0 { // another writer gave its attempt a lease
		return s.changeLane(ctx, wait)
	}
	if err := s.dequeue(ctx, wait); err != nil {
		return err
	}
	lease, err := s.lease(ctx, wait.LeaseID)
	if lease == nil || lease.State != domain.Pending { // another writer ended it
		return err
	}
	granted, token, err := s.grant(ctx, lease, wait.Claim, turn.Overtakes)
	if err != nil {
		return err
	}
	if err := s.termsOf(lease.ID).Assign(ctx, store.Set("FencingToken", token), store.Set("Yields", wait.Preemptible), store.Set("PricePerHourUsd", s.Sites[lease.PoolID].Shape.PriceOf(lease.Resources))); err != nil {
		return err
	}
	return cmp.Or(s.write(ctx, lease, granted, command.Change{Step: StepAdmit}), s.noteLoan(ctx, wait.Party))
}

// grant returns the lease as granted, for the caller to write, and its fencing token. front is the
// wait that it overtakes, or nil.
func (s *session) grant(ctx context.Context, lease *domain.CapacityLease, claim domain.Claim, front *domain.LeaseWait) (*domain.CapacityLease, int64, error) {
	if front != nil {
		overtaken := *front
		overtaken.Overtaken++
		s.search.forget(front.LaneID)
		if err := store.Update(ctx, s.tx, front, &overtaken); err != nil {
			return nil, 0, err
		}
	}
	runHeld, attemptHeld := s.Holds(claim.Party)
	granted := lease.Grant(s.Now, claim.TTLSeconds)
	s.Enter(granted)
	if !runHeld {
		if err := s.separate(ctx, domain.ByRun, lease.RunID); err != nil {
			return nil, 0, err
		}
	}
	if !attemptHeld {
		if err := s.separate(ctx, domain.ByAttempt, lease.AttemptID); err != nil {
			return nil, 0, err
		}
	}
	if s.counters.LastFencingToken++; claim.Preemptible {
		s.Contest.Yielding++
	}
	return granted, s.counters.LastFencingToken, nil
}

// separate takes the waits of a run or an attempt that has come to hold a lease out of shared lanes.
func (s *session) separate(ctx context.Context, holder domain.Holder, id *uuid.UUID) error {
	if id == nil || len(s.Lanes) == 0 {
		return nil
	}
	if count, known := s.sharing[sharer{holder, *id}]; known && count == 0 {
		return nil
	}
	waits, err := s.waits().Where(store.Eq(string(holder), id), store.Eq("SharesLane", true)).All(ctx)
	if err != nil {
		return err
	}
	for _, wait := range waits {
		if err := s.changeLane(ctx, wait); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) changeLane(ctx context.Context, wait *domain.LeaseWait) error {
	if err := s.learn(ctx, []domain.Party{wait.Party}); err != nil {
		return err
	}
	moved := *wait
	s.Leave(wait)
	s.Join(&moved, s.counters)
	s.search.forget(wait.LaneID)
	s.search.forget(moved.LaneID)
	if at := slices.IndexFunc(s.Preempting, func(w *domain.LeaseWait) bool { return w.LeaseID == wait.LeaseID }); at >= 0 {
		s.Preempting[at] = &moved
	}
	return store.Update(ctx, s.tx, wait, &moved)
}

func (s *session) enqueue(ctx context.Context, wait *domain.LeaseWait) error {
	s.counters.LastTicket++
	s.counters.Review(wait.Deadline)
	s.Join(wait, s.counters)
	s.noteSharing(wait, 1)
	return store.Insert(ctx, s.tx, wait)
}

// dequeue takes up to store.MaxKeys waits out of the queue.
func (s *session) dequeue(ctx context.Context, waits ...*domain.LeaseWait) error {
	tickets := make([]int64, len(waits))
	for i, wait := range waits {
		tickets[i] = wait.Ticket
		s.Leave(wait)
		s.noteSharing(wait, -1)
		s.search.remove(wait)
		s.Preempting = slices.DeleteFunc(s.Preempting, func(w *domain.LeaseWait) bool { return w.LeaseID == wait.LeaseID })
	}
	switch len(waits) {
	case 0:
		return nil
	case 1:
		return store.Delete(ctx, s.tx, waits[0])
	}
	_, err := s.waits().Where(store.In("Ticket", tickets...)).Delete(ctx)
	return err
}

// dismiss takes every wait that the query selects out of the queue, and ends its lease.
func (s *session) dismiss(ctx context.Context, selected store.Query[domain.LeaseWait], state domain.LeaseState, step, why string) error {
	for {
		waits, err := selected.Limit(store.MaxKeys).All(ctx)
		if len(waits) == 0 {
			return err
		}
		if err := s.dequeue(ctx, waits...); err != nil {
			return err
		}
		ids := make([]uuid.UUID, len(waits))
		for i, wait := range waits {
			ids[i] = wait.LeaseID
		}
		leases, err := leasesByID(ctx, s.tx, ids)
		if err != nil {
			return err
		}
		var pending []uuid.UUID
		for id, lease := range leases {
			if lease.State == domain.Pending {
				pending = append(pending, id)
				delete(s.leases, id)
				s.record(lease, command.Change{From: lease.State, To: state, Step: step, Detail: why})
			}
		}
		ending := store.From[domain.CapacityLease](s.tx).Where(store.In("LeaseId", pending...))
		if err := ending.Assign(ctx, store.Set("State", state), store.Set("ReleasedAt", s.Now)); err != nil {
			return err
		}
	}
}

// denyLarger denies the selected waits that are larger than the ceiling, and so can never fit.
func (s *session) denyLarger(ctx context.Context, selected store.Cond, ceiling domain.Resources, why string) error {
	larger := store.Or(store.Gt("Cpu", ceiling.CPU), store.Gt("MemoryGb", ceiling.MemoryGb))
	return s.dismiss(ctx, s.waits().Where(selected, larger), domain.Denied, StepDeny, why)
}
