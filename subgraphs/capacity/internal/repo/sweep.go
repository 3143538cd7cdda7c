package repo

import (
	"context"
	"maps"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/retention"
)

// sweepPause bounds how long a waiter stays in the queue after an expiry has made room for it.
const sweepPause = 500 * time.Millisecond

// Jobs returns the service's background work.
func (r *Repo) Jobs() []job.Job {
	if r.Policy.OutageGrace == 0 {
		return []job.Job{r.Sweeping()}
	}
	return []job.Job{job.Pulse(r.DB, r.GiveGrace), r.Sweeping()}
}

// Sweeping does what the passing of time asks for: it records expiries, cancels waits that are past
// their deadline, and admits what then fits. It writes only for tenants with something due.
func (r *Repo) Sweeping() job.Job {
	return job.Job{Name: "expiring and admitting leases", Every: sweepPause, Due: func(ctx context.Context) ([]job.Task, error) {
		all, now := r.DB.AcrossTenants(), r.DB.Now()
		tenants, err := granted(all).Where(store.Le("ExpiresAt", all.Watched(now))).Tenants(ctx)
		if err != nil {
			return nil, err
		}
		toReview, err := store.From[domain.Counters](all).Where(store.Le("ReviewAt", now)).Tenants(ctx)
		maps.Copy(tenants, toReview)
		return job.PerTenant(tenants, r.catchUp), err
	}}
}

// Purge deletes the finished leases that are past their period, and the sums of days as old.
func Purge(ctx context.Context, db *store.DB, dryRun bool) ([]service.Purged, error) {
	cutoff := retention.DaysAgo(db, retention.InForce.LeaseDays)
	purged, err := retention.Sweep(ctx, db, dryRun, retention.Rule[domain.CapacityLease, uuid.UUID]{
		Kind: "leases",
		Due:  store.And(store.Lt("ReleasedAt", cutoff), store.In("State", domain.FinalStates...)),
		Key:  func(lease *domain.CapacityLease) uuid.UUID { return lease.ID },
		Children: func(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
			if _, err := store.From[domain.LeaseTerms](tx).Where(store.In("LeaseId", ids...)).Delete(ctx); err != nil {
				return err
			}
			return command.ForgetEach(ctx, tx, ids, LeaseSubject)
		},
	})
	if err == nil && !dryRun {
		err = retention.DeleteAll[domain.LedgerEntry](ctx, db, store.Lt("Day", domain.DayOf(cutoff)))
	}
	return []service.Purged{purged}, err
}
