package repo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
)

// The steps of a preemption, as the history names them.
const (
	StepWarn    = "warn"
	StepSpare   = "spare"
	StepPreempt = "preempt"
)

// readContest adds what a tenant's counters, which may be nil, say of priorities.
func readContest(ctx context.Context, r store.Reader, counters *domain.Counters, holdings *domain.Holdings) (err error) {
	holdings.Contest = counters.Contest()
	holdings.Preempting, err = store.AllIn(ctx, store.From[domain.LeaseWait](r), "LeaseId", holdings.Contest.Waiters)
	slices.SortFunc(holdings.Preempting, byTicket)
	return err
}

func byTicket(a, b *domain.LeaseWait) int { return cmp.Compare(a.Ticket, b.Ticket) }

// ReadTenures returns the preemptible leases that are held and meet the conditions, each with terms of its own.
func ReadTenures(ctx context.Context, r store.Reader, where ...store.Cond) (held []domain.Tenure, _ error) {
	terms, err := store.From[domain.LeaseTerms](r).Where(store.Eq("Yields", true)).Where(where...).All(ctx)
	if err != nil {
		return nil, err
	}
	ids := make([]uuid.UUID, len(terms))
	for i, t := range terms {
		ids[i] = t.LeaseID
	}
	leases, err := leasesByID(ctx, r, ids)
	for _, t := range terms {
		if lease := leases[t.LeaseID]; lease != nil && lease.State == domain.Granted {
			held = append(held, domain.Tenure{CapacityLease: lease, Terms: t})
		}
	}
	return held, err
}

func (s *session) termsOf(id uuid.UUID) store.Query[domain.LeaseTerms] {
	return store.From[domain.LeaseTerms](s.tx).Where(store.Eq("LeaseId", id))
}

// stopYielding is for a lease that has ended.
func (s *session) stopYielding(ctx context.Context, id uuid.UUID) error {
	if s.Contest.Yielding == 0 {
		return nil
	}
	count, err := s.termsOf(id).Where(store.Eq("Yields", true)).Update(ctx, store.Set("Yields", false))
	s.Contest.Yielding -= count
	return err
}

// markBorrowed brings up to date which leases are borrowed.
func (s *session) markBorrowed(ctx context.Context) error {
	if s.Contest.Borrowing == 0 && !s.Borrows() {
		return nil
	}
	held, err := ReadTenures(ctx, s.tx)
	was := map[uuid.UUID]bool{}
	for _, t := range held {
		was[t.ID] = t.Terms.Borrowed
	}
	s.MarkBorrowed(held)
	for _, t := range held {
		if t.Terms.Borrowed != was[t.ID] && err == nil {
			err = s.termsOf(t.ID).Assign(ctx, store.Set("Borrowed", t.Terms.Borrowed))
		}
	}
	return err
}

// noteLoan is for a grant that has been written. If that borrowed, the next grant must know.
func (s *session) noteLoan(ctx context.Context, party domain.Party) error {
	if !party.Preemptible || s.Usage(&party.ProjectID).RunsOverQuota == 0 {
		return nil
	}
	return s.markBorrowed(ctx)
}

// contest warns, spares and revokes leases, and admits what then fits, until that changes nothing more.
func (s *session) contest(ctx context.Context) error {
	for again := true; again && s.Contest.Yielding+len(s.Contest.Waiters) > 0; {
		if err := s.markBorrowed(ctx); err != nil {
			return err
		}
		held, plan, err := s.plan(ctx)
		if err != nil {
			return err
		}
		steps := s.steps
		if err := cmp.Or(s.carryOut(ctx, held, plan), s.admit(ctx)); err != nil {
			return err
		}
		again = s.steps > steps && !s.behind
	}
	return nil
}

// plan reads no lease that no wait outranks, so a queue of equals costs nothing.
func (s *session) plan(ctx context.Context) (held []domain.Tenure, _ []domain.Eviction, err error) {
	if len(s.Lanes)+len(s.Contest.Waiters) == 0 {
		return nil, nil, nil
	}
	highest := -domain.MaxPriority
	for _, lane := range s.Lanes {
		highest = max(highest, lane.Priority)
	}
	outranked := store.Lt("Priority", highest)
	if s.Contest.Borrowing+len(s.Contest.Waiters) > 0 {
		outranked = store.Or(outranked, store.Eq("Borrowed", true), store.NotNull("PreemptedBy"))
	}
	if held, err = ReadTenures(ctx, s.tx, outranked); len(held) == 0 {
		return nil, nil, err
	}
	lanes := make([]store.Key, len(s.Lanes))
	for i, lane := range s.Lanes {
		lanes[i] = store.Key{lane.ID}
	}
	heads, err := s.waits().Limit(domain.MostPreempting).Each(ctx, []string{"LaneId"}, lanes)
	if err != nil {
		return nil, nil, err
	}
	waits := slices.SortedFunc(slices.Values(slices.Concat(heads...)), byTicket)
	var parties []domain.Party
	for _, wait := range waits {
		parties = append(parties, wait.Party)
	}
	for _, t := range held {
		parties = append(parties, t.Claim(0).Party)
	}
	if err := s.learn(ctx, parties); err != nil {
		return nil, nil, err
	}
	s.Preempting = nil // the order of the queue is asked for, and not what an earlier plan kept
	fronts := map[string]*domain.Precedence{}
	for _, wait := range waits {
		if fronts[wait.PoolID] == nil {
			if fronts[wait.PoolID], err = s.Precedence(wait.PoolID, s.search.finder(ctx)); err != nil {
				return nil, nil, err
			}
		}
	}
	return held, s.Evictions(waits, held, fronts), nil
}

func (s *session) carryOut(ctx context.Context, held []domain.Tenure, plan []domain.Eviction) error {
	s.Preempting, s.Contest.Waiters = nil, nil
	takers := map[uuid.UUID]*domain.LeaseWait{}
	for _, e := range plan {
		s.Preempting, s.Contest.Waiters = append(s.Preempting, e.Wait), append(s.Contest.Waiters, e.Wait.LeaseID)
		for _, victim := range e.Victims {
			takers[victim.ID] = e.Wait
		}
	}
	for _, t := range held {
		if err := s.warn(ctx, t, takers[t.ID]); err != nil {
			return err
		}
		if t.Terms.PreemptAt == nil {
			continue
		}
		if s.Now.Before(*t.Terms.PreemptAt) {
			s.counters.Review(*t.Terms.PreemptAt)
			continue
		}
		s.steps++
		if _, err := s.endAs(ctx, t.CapacityLease, domain.Revoked, command.Change{Step: StepPreempt, Detail: "it was preempted " + why(t, takers[t.ID])}); err != nil {
			return err
		}
	}
	return nil
}

func why(t domain.Tenure, taker *domain.LeaseWait) string {
	if t.Terms.Priority < taker.Priority {
		return fmt.Sprintf("for a lease whose priority is %d, where its own is %d", taker.Priority, t.Terms.Priority)
	}
	return "for a lease that is within its own quota, while this one is borrowed"
}

// warn tells a lease who takes its place, or with nil that nobody does any more. A warning that passes to another taker keeps its time.
func (s *session) warn(ctx context.Context, t domain.Tenure, taker *domain.LeaseWait) error {
	was := *t.Terms
	switch {
	case taker == nil && was.PreemptedBy == nil, taker != nil && was.PreemptedBy != nil && *was.PreemptedBy == taker.LeaseID:
		return nil
	case taker == nil:
		t.Terms.PreemptAt, t.Terms.PreemptedBy = nil, nil
		s.record(t.CapacityLease, command.Change{Step: StepSpare, Detail: "its room is no longer needed"})
	default:
		t.Terms.PreemptAt, t.Terms.PreemptedBy = cmp.Or(was.PreemptAt, new(s.Now.Add(s.grace).Truncate(time.Microsecond))), &taker.LeaseID
		s.record(t.CapacityLease, command.Change{Step: StepWarn, Detail: "at " + t.Terms.PreemptAt.Format(time.RFC3339) + " it is preempted " + why(t, taker)})
	}
	return store.Update(ctx, s.tx, &was, t.Terms)
}
