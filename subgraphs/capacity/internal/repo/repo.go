// Package repo runs the capacity service's commands and background work, each as one transaction.
package repo

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/internal/watch"
)

// Repo is the service's tables, with the policy that orders the queue.
type Repo struct {
	DB     *store.DB
	Policy domain.Policy
	Feed   *feed.Feed
	// Leases follows the state and expiry of leases. One that does not exist is nil.
	Leases *watch.Hub[uuid.UUID, *domain.CapacityLease]

	queue *command.Queue[*session, needs]
}

// pollEvery is how soon a subscriber hears of what another application writes.
const pollEvery = 500 * time.Millisecond

// New returns the repo of a database.
func New(db *store.DB, policy domain.Policy) *Repo {
	r := &Repo{DB: db, Policy: policy, Feed: feed.New(db, feed.Types{"pool": "WorkerPool", "quota": "Quota", "lease": "CapacityLease"})}
	r.queue = &command.Queue[*session, needs]{DB: db, Begin: r.begin, End: func(ctx context.Context, s *session) error { return s.save(ctx) }}
	r.Leases = watch.New(pollEvery, r.pollLeases)
	r.Leases.Waker = r.Feed.Waker("CapacityLease")
	return r
}

// Watched is the time by which leases expire; see store.Scope.Watched.
func (r *Repo) Watched() time.Time { return r.DB.AcrossTenants().Watched(r.DB.Now()) }

// PoolSubject names a pool's history.
func PoolSubject(id string) command.Subject { return command.SubjectOf("pool", id) }

// QuotaSubject names a quota's history.
func QuotaSubject(id uuid.UUID) command.Subject { return command.SubjectOf("quota", id) }

// LeaseSubject names a lease's history.
func LeaseSubject(id uuid.UUID) command.Subject { return command.SubjectOf("lease", id) }

// The steps that the service takes by itself, as the history names them.
const (
	StepAdmit   = "admit"
	StepDeny    = "deny"
	StepExpire  = "expire"
	StepTimeOut = "timeOut"
	StepGrace   = "grace"
)

// WhyExpired is the detail of an expiry's history entry.
const WhyExpired = "it was not renewed in time"

func (r *Repo) pollLeases(ctx context.Context, tenant string, ids []uuid.UUID, last []*domain.CapacityLease) ([]*domain.CapacityLease, error) {
	// The time comes first: an expiry that a later renewal has moved must not read as passed.
	now := r.Watched()
	stored, err := leasesByID(ctx, r.DB.Tenant(tenant), ids)
	if err != nil {
		return nil, err
	}
	warned, err := store.From[domain.LeaseTerms](r.DB.Tenant(tenant)).Where(store.Eq("Yields", true), store.NotNull("PreemptAt")).All(ctx)
	for _, terms := range warned {
		if lease := stored[terms.LeaseID]; lease != nil {
			lease.Warned = true
		}
	}
	leases := make([]*domain.CapacityLease, len(ids))
	for i, id := range ids {
		if leases[i] = stored[id].AsOf(now); sameProgress(leases[i], last[i]) {
			leases[i] = last[i]
		}
	}
	return leases, err
}

func sameProgress(a, b *domain.CapacityLease) bool {
	if a == nil || b == nil || a.State != b.State || a.Warned != b.Warned {
		return false
	}
	return a.ExpiresAt == b.ExpiresAt || (a.ExpiresAt != nil && b.ExpiresAt != nil && a.ExpiresAt.Equal(*b.ExpiresAt))
}

func leasesByID(ctx context.Context, r store.Reader, ids []uuid.UUID) (map[uuid.UUID]*domain.CapacityLease, error) {
	leases, err := store.AllIn(ctx, store.From[domain.CapacityLease](r), "LeaseId", ids)
	byID := make(map[uuid.UUID]*domain.CapacityLease, len(leases))
	for _, lease := range leases {
		byID[lease.ID] = lease
	}
	return byID, err
}
