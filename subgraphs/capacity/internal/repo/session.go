package repo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/ended"
)

// stepSize bounds the leases that one session expires and admits, so that its transaction stays short.
const stepSize = 200

// session is a transaction that holds the tenant's lock. Changes to leases and waits are written
// at once and entered in the snapshot; what follows from them is written by save.
type session struct {
	*domain.Snapshot
	tx     *command.Tx
	search *search
	// leases has those that have been read or written, and nil for an id that names none.
	leases map[uuid.UUID]*domain.CapacityLease
	// stopped has those that were stopped of the runs that ask for a lease.
	stopped map[uuid.UUID]*ended.Run
	// sharing counts the waits that a run or an attempt has in shared lanes. It may be too high, and lacks those not yet asked for.
	sharing map[sharer]int
	// watched is the time by which leases expire.
	watched time.Time
	// steps counts towards stepSize. The session is behind if that has left a lease unexpired, or a wait that fits.
	steps  int
	behind bool

	// stirred is unset while nothing has happened but renewals. grace is the policy's for preemptions.
	stirred bool
	grace   time.Duration

	counters *domain.Counters
	// used is what the leases that ended in this session add to the stored ledger.
	used *domain.Ledger
	// stored is the rows as they were read.
	stored         *domain.Holdings
	storedCounters *domain.Counters
}

// begin catches up with the time. So unless the session is behind, no lease waits that could be granted.
func (r *Repo) begin(ctx context.Context, tx *command.Tx, wanted []needs) (*session, error) {
	counters, err := lockCounters(ctx, tx)
	if err != nil {
		return nil, err
	}
	holdings, err := readKept(ctx, tx, counters)
	if err != nil {
		return nil, err
	}
	today := domain.DayOf(tx.Now())
	s := &session{
		Snapshot: holdings.Snapshot(r.Policy), tx: tx, search: newSearch(tx), watched: tx.Watched(tx.Now()),
		leases: map[uuid.UUID]*domain.CapacityLease{}, sharing: map[sharer]int{},
		counters: new(*counters), used: domain.NewLedger(domain.Days{First: today - domain.MaxReportDays, Last: today}),
		stored: holdings, storedCounters: counters, grace: r.Policy.PreemptionGrace,
		stirred: slices.ContainsFunc(wanted, func(n needs) bool { return !n.renews }),
	}
	s.search.missed = s.search.tighten
	if err := s.prepare(ctx, wanted); err != nil {
		return nil, err
	}
	if err := s.recordExpiries(ctx); err != nil {
		return nil, err
	}
	if s.stirred = s.stirred || s.steps > 0; s.stirred {
		if err := s.markBorrowed(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.review(ctx); err != nil {
		return nil, err
	}
	return s, s.admit(ctx)
}

// lockCounters takes the tenant's lock. Of two first commands, one meets a duplicate and starts again.
func lockCounters(ctx context.Context, tx *command.Tx) (*domain.Counters, error) {
	counters, err := store.LockRow[domain.Counters](ctx, tx)
	if counters != nil || err != nil {
		return counters, err
	}
	counters = &domain.Counters{}
	return counters, store.Insert(ctx, tx, counters)
}

func (s *session) recordExpiries(ctx context.Context) error {
	due, err := granted(s.tx).Where(store.Le("ExpiresAt", s.watched)).OrderBy("ExpiresAt").Limit(stepSize).All(ctx)
	if err == nil {
		err = s.learn(ctx, partiesOf(due))
	}
	if err != nil {
		return err
	}
	s.steps, s.behind = len(due), len(due) == stepSize
	for _, lease := range due {
		if err := s.end(ctx, lease, lease.AsOf(s.watched), command.Change{Step: StepExpire, Detail: WhyExpired}); err != nil {
			return err
		}
	}
	return nil
}

// end stores the end of a held lease.
func (s *session) end(ctx context.Context, held, ended *domain.CapacityLease, change command.Change) error {
	s.Replace(held, ended)
	s.used.Enter(ended, s.Now)
	return cmp.Or(s.stopYielding(ctx, ended.ID), s.write(ctx, held, ended, change))
}

// review cancels the waits that are past their deadline, if any can be, and notes the next deadline.
func (s *session) review(ctx context.Context) error {
	if s.counters.ReviewAt == nil || s.Now.Before(*s.counters.ReviewAt) {
		return nil
	}
	s.stirred = true
	byDeadline := s.waits().OrderBy("Deadline")
	overdue := byDeadline.Where(store.Le("Deadline", s.Now))
	if err := s.dismiss(ctx, overdue, domain.Cancelled, StepTimeOut, "it waited past its deadline"); err != nil {
		return err
	}
	s.counters.ReviewAt = nil
	next, err := byDeadline.First(ctx)
	if next != nil {
		s.counters.Review(next.Deadline)
	}
	return err
}

// write stores a change to a lease, with its history entry.
func (s *session) write(ctx context.Context, before, after *domain.CapacityLease, change command.Change) error {
	if before == nil || before.State != after.State {
		change.To = after.State
		if before != nil {
			change.From = before.State
		}
	}
	s.record(after, change)
	s.leases[after.ID] = after
	return store.Save(ctx, s.tx, before, after)
}

func (s *session) record(lease *domain.CapacityLease, change command.Change) {
	s.tx.Record(LeaseSubject(lease.ID), change.Of(lease.RunID, &lease.ProjectID))
}

func (s *session) save(ctx context.Context) error {
	if s.stirred || s.steps > 0 {
		if err := s.contest(ctx); err != nil {
			return err
		}
	}
	s.counters.SetContest(s.Contest)
	if len(s.Lanes) == 0 {
		s.counters.ReviewAt = nil
	} else { // a day begins on a whole minute
		s.counters.Review(s.Now.Truncate(time.Minute).Add(time.Minute))
	}
	if s.behind {
		s.counters.Review(s.Now)
	}
	s.counters.TotalsJSON = nil
	if totals := s.Totals(); totals != nil {
		s.counters.TotalsJSON = new(graph.EncodeJSON(totals))
	}
	if err := s.saveLanes(ctx); err != nil {
		return err
	}
	if err := s.saveUse(ctx); err != nil {
		return err
	}
	if err := SaveUtilization(ctx, s.tx, s.Snapshot); err != nil {
		return err
	}
	return store.Update(ctx, s.tx, s.storedCounters, s.counters)
}

func (s *session) saveLanes(ctx context.Context) error {
	stored := make(map[int64]*domain.Lane, len(s.stored.Lanes))
	for _, lane := range s.stored.Lanes {
		stored[lane.ID] = lane
	}
	for _, lane := range s.Lanes {
		if err := store.Save(ctx, s.tx, stored[lane.ID], lane); err != nil {
			return err
		}
		delete(stored, lane.ID)
	}
	for _, closed := range stored {
		if err := store.Delete(ctx, s.tx, closed); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) saveUse(ctx context.Context) error {
	for _, entry := range s.used.Entries() {
		stored, err := s.storedUse(ctx, entry)
		if err != nil {
			return err
		}
		if stored != nil {
			entry.Add(stored.CapacityUsage)
		}
		if err := store.Save(ctx, s.tx, stored, entry); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) storedUse(ctx context.Context, like *domain.LedgerEntry) (*domain.LedgerEntry, error) {
	at := slices.IndexFunc(s.stored.Today, func(e *domain.LedgerEntry) bool { return e.Day == like.Day && e.ProjectID == like.ProjectID })
	if at >= 0 {
		return s.stored.Today[at], nil
	}
	return store.Get[domain.LedgerEntry](ctx, s.tx, like.Day, like.ProjectID)
}

// SaveUtilization makes the pools' utilization follow the snapshot's leases. It changes the pools
// in place, so that one which a command returns is up to date.
func SaveUtilization(ctx context.Context, tx store.Writer, snapshot *domain.Snapshot) error {
	for _, site := range snapshot.Sites {
		stored := *site.Pool
		site.Pool.Utilization = site.Utilization()
		if err := store.Update(ctx, tx, &stored, site.Pool); err != nil {
			return err
		}
	}
	return nil
}
