package repo

import (
	"context"
	"time"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
)

// session is a transaction that holds the tenant's lock. Changes to leases and waits are written
// at once and entered in the snapshot; what follows from them is written by save.
type session struct {
	*domain.Snapshot
	tx     *command.Tx
	repo   *Repo
	search *search

	counters *domain.Counters
	// used is what the leases that ended in this session add to the stored ledger.
	used *domain.Ledger
	// storedCounters and storedLanes are the rows as they were read.
	storedCounters *domain.Counters
	storedLanes    []*domain.Lane
}

// decide runs a command in a session.
func decide[T any](ctx context.Context, r *Repo, work func(*session) (T, error)) (T, error) {
	return command.Run(ctx, r.DB, func(tx *command.Tx) (T, error) { return inSession(ctx, r, tx, work) })
}

// decideOnce is decide for a command that takes an idempotency key.
func decideOnce[T store.Row](ctx context.Context, r *Repo, subject func(*T) command.Subject, work func(*session) (*T, error)) (*T, error) {
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*T, error) {
		return command.Once(ctx, tx, command.ByKey[T](ctx, tx), func() (*T, command.Subject, error) {
			made, err := inSession(ctx, r, tx, work)
			if err != nil {
				return nil, "", err
			}
			return made, subject(made), nil
		})
	})
}

// inSession catches up with the time, runs work, and admits whatever fits after it. So between
// sessions, no lease waits that could be granted.
func inSession[T any](ctx context.Context, r *Repo, tx *command.Tx, work func(*session) (T, error)) (result T, err error) {
	s, err := r.begin(ctx, tx)
	if err != nil {
		return result, err
	}
	if result, err = work(s); err != nil {
		return result, err
	}
	if err := s.admit(ctx); err != nil {
		return result, err
	}
	return result, s.save(ctx)
}

func (r *Repo) begin(ctx context.Context, tx *command.Tx) (*session, error) {
	counters, err := lockCounters(ctx, tx)
	if err != nil {
		return nil, err
	}
	holdings, err := ReadHoldings(ctx, tx, tx.Now())
	if err != nil {
		return nil, err
	}
	today := domain.DayOf(tx.Now())
	s := &session{
		Snapshot: holdings.Snapshot(r.Policy), tx: tx, repo: r, search: newSearch(tx),
		counters: new(*counters), used: domain.NewLedger(domain.Days{First: today - domain.MaxReportDays, Last: today}),
		storedCounters: counters, storedLanes: holdings.Lanes,
	}
	s.search.missed = s.search.tighten
	if err := s.recordExpiries(ctx, holdings.Granted); err != nil {
		return nil, err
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

func (s *session) recordExpiries(ctx context.Context, granted []*domain.CapacityLease) error {
	for _, lease := range granted {
		if expired := lease.AsOf(s.Now); expired != lease {
			s.used.Enter(expired, s.Now)
			if err := s.write(ctx, lease, expired, command.Change{Step: StepExpire, Detail: WhyExpired}); err != nil {
				return err
			}
		}
	}
	return nil
}

// review cancels the waits that are past their deadline, if any can be, and notes the next deadline.
func (s *session) review(ctx context.Context) error {
	if s.counters.ReviewAt == nil || s.Now.Before(*s.counters.ReviewAt) {
		return nil
	}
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
	return store.Save(ctx, s.tx, before, after)
}

func (s *session) record(lease *domain.CapacityLease, change command.Change) {
	s.tx.Record(LeaseSubject(lease.ID), change.Of(lease.RunID, &lease.ProjectID))
}

func (s *session) save(ctx context.Context) error {
	if len(s.Lanes) == 0 {
		s.counters.ReviewAt = nil
	} else { // a day begins on a whole minute
		s.counters.Review(s.Now.Truncate(time.Minute).Add(time.Minute))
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
	stored := make(map[int64]*domain.Lane, len(s.storedLanes))
	for _, lane := range s.storedLanes {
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
		stored, err := store.Get[domain.LedgerEntry](ctx, s.tx, entry.Day, entry.ProjectID)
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
