package repo

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
)

// ReadHoldings reads what decides who may run, for a query. In an attached database it lacks Today.
func ReadHoldings(ctx context.Context, r store.Reader, now, watched time.Time) (*domain.Holdings, error) {
	s, err := readSettings(ctx, r, now)
	if err != nil {
		return nil, err
	}
	if s.Lanes, err = store.From[domain.Lane](r).All(ctx); err != nil {
		return nil, err
	}
	counters, err := store.Get[domain.Counters](ctx, r)
	if err == nil {
		err = readContest(ctx, r, counters, s)
	}
	if err != nil {
		return nil, err
	}
	s.Granted, err = granted(r).All(ctx)
	for i, lease := range s.Granted {
		s.Granted[i] = lease.AsOf(watched)
	}
	return s, err
}

// readSettings reads the holdings, apart from the leases and the lanes.
func readSettings(ctx context.Context, r store.Reader, now time.Time) (_ *domain.Holdings, err error) {
	s := &domain.Holdings{Now: now}
	if s.Pools, err = store.From[domain.WorkerPool](r).All(ctx); err != nil {
		return nil, err
	}
	if s.Shapes, err = store.From[domain.NodeShape](r).All(ctx); err != nil {
		return nil, err
	}
	if s.Quotas, err = store.From[domain.Quota](r).All(ctx); err != nil {
		return nil, err
	}
	s.Today, err = storedUse(r, domain.Today(now)).All(ctx)
	return s, err
}

func granted(r store.Reader) store.Query[domain.CapacityLease] {
	return store.From[domain.CapacityLease](r).Where(store.Eq("State", domain.Granted))
}

// InStates selects the leases that read as one of the states at that time, or with none all leases.
// It is domain.CapacityLease.AsOf in SQL.
func InStates(states []domain.LeaseState, now time.Time) store.Cond {
	other := store.Not(store.Eq("State", domain.Granted))
	switch held, expired := slices.Contains(states, domain.Granted), slices.Contains(states, domain.Expired); {
	case held && !expired:
		return store.And(store.In("State", states...), store.Or(other, store.IsNull("ExpiresAt"), store.Gt("ExpiresAt", now)))
	case expired && !held:
		return store.And(store.In("State", append(slices.Clone(states), domain.Granted)...), store.Or(other, store.Le("ExpiresAt", now)))
	}
	return store.IfAny("State", states)
}

// ReadLedger returns what all leases have used on the days, by now.
func ReadLedger(ctx context.Context, r store.Reader, days domain.Days, now time.Time) (*domain.Ledger, error) {
	entries, err := FinishedUse(ctx, r, days, now)
	if err != nil {
		return nil, err
	}
	ledger := domain.NewLedger(days, entries...)
	held, err := granted(r).All(ctx)
	for _, lease := range held {
		ledger.Enter(lease, now)
	}
	return ledger, err
}

func storedUse(r store.Reader, days domain.Days) store.Query[domain.LedgerEntry] {
	return store.From[domain.LedgerEntry](r).Where(store.Ge("Day", days.First), store.Le("Day", days.Last))
}

// FinishedUse returns what finished leases used on the days. An attached database has no stored
// sums, so there they are added up from the leases, a part at a time.
func FinishedUse(ctx context.Context, r store.Reader, days domain.Days, now time.Time) ([]*domain.LedgerEntry, error) {
	const step = 5000
	if stored := storedUse(r, days); !stored.Absent() {
		return stored.All(ctx)
	}
	from := days.First.Start()
	finished := store.From[domain.CapacityLease](r).Limit(step).Where(
		store.Not(store.Eq("State", domain.Granted)),
		store.Lt("GrantedAt", (min(days.Last, domain.DayOf(now))+1).Start()),
		store.Or(store.Ge("ReleasedAt", from), store.And(store.IsNull("ReleasedAt"), store.Ge("ExpiresAt", from))))
	ledger := domain.NewLedger(days)
	for part := finished; ; {
		leases, err := part.All(ctx)
		for _, lease := range leases {
			ledger.Enter(lease, now)
		}
		if len(leases) < step {
			return ledger.Entries(), err
		}
		part = finished.Where(store.Gt("LeaseId", leases[step-1].ID))
	}
}

// Place is a wait's ticket for a pool.
type Place struct {
	PoolID string
	Ticket int64
}

// Positions returns the position of each place in its pool's queue, with two statements a pool.
func Positions(ctx context.Context, r store.Reader, places []Place) ([]int, error) {
	tickets := map[string][]int64{}
	for _, place := range places {
		tickets[place.PoolID] = append(tickets[place.PoolID], place.Ticket)
	}
	stretches := map[string]stretch{}
	for poolID, wanted := range tickets {
		var err error
		if stretches[poolID], err = readStretch(ctx, r, poolID, slices.Min(wanted), slices.Max(wanted)); err != nil {
			return nil, err
		}
	}
	positions := make([]int, len(places))
	for i, place := range places {
		s := stretches[place.PoolID]
		passed, _ := slices.BinarySearch(s.tickets, place.Ticket)
		positions[i] = s.ahead + passed + 1
	}
	return positions, nil
}

// stretch is a part of a pool's queue, with the number of waits before it.
type stretch struct {
	ahead   int
	tickets []int64
}

func readStretch(ctx context.Context, r store.Reader, poolID string, first, last int64) (s stretch, err error) {
	queue := store.From[domain.LeaseWait](r).Where(store.Eq("PoolId", poolID))
	if s.ahead, err = queue.Where(store.Lt("Ticket", first)).Count(ctx); err != nil || first == last {
		return s, err
	}
	between, err := queue.Where(store.Ge("Ticket", first), store.Lt("Ticket", last)).Totals(ctx, []string{"Ticket"})
	for _, wait := range between {
		s.tickets = append(s.tickets, wait.Row.Ticket)
	}
	return s, err
}

// DesiredSize returns the nodes that a pool's leases and queue need, or nil if their shape is not
// known. It reads the queue only as far as that could change the answer.
func DesiredSize(ctx context.Context, r store.Reader, holdings *domain.Holdings, poolID string) (*int, error) {
	const step = 200
	sizing := holdings.Sizing(poolID)
	if sizing == nil {
		return nil, nil
	}
	reached := int64(math.MinInt64)
	for projects := sizing.Projects(); len(projects) > 0; projects = sizing.Projects() {
		queue := store.From[domain.LeaseWait](r).Where(store.Eq("PoolId", poolID), store.Gt("Ticket", reached))
		if len(projects) <= store.MaxKeys {
			queue = queue.Where(store.In("ProjectId", projects...))
		}
		waits, err := queue.Limit(step).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, wait := range waits {
			sizing.Consider(wait)
			reached = wait.Ticket
		}
		if len(waits) < step {
			break
		}
	}
	return new(sizing.Size()), nil
}
