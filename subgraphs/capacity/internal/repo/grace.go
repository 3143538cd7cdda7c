package repo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
)

// GiveGrace gives the leases that were held when an outage began the time to be renewed: as much as they were last
// granted or renewed for, and at most the policy's OutageGrace.
func (r *Repo) GiveGrace(ctx context.Context, since time.Time) error {
	now := r.DB.Now()
	atRisk := store.And(store.Gt("ExpiresAt", since), store.Lt("ExpiresAt", now.Add(r.Policy.OutageGrace)))
	why := fmt.Sprintf("rungraph was away for %s", now.Sub(since).Round(time.Second))
	tenants, err := granted(r.DB.AcrossTenants()).Where(atRisk).Tenants(ctx)
	if err != nil {
		return err
	}
	return job.DoAll(ctx, job.PerTenant(tenants, func(ctx context.Context, tenant string) error {
		leases, err := granted(r.DB.Tenant(tenant)).Where(atRisk).All(ctx)
		for step := range slices.Chunk(leases, stepSize) {
			if err == nil {
				err = r.queue.Background(ctx, tenant, StepGrace, command.Work[*session, needs]{Do: func(ctx context.Context, s *session) error {
					return s.extend(ctx, step, r.Policy.OutageGrace, why)
				}})
			}
		}
		return err
	}))
}

func (s *session) extend(ctx context.Context, leases []*domain.CapacityLease, most time.Duration, why string) error {
	ids, subjects := make([]uuid.UUID, len(leases)), make([]store.Key, len(leases))
	for i, lease := range leases {
		ids[i], subjects[i] = lease.ID, store.Key{LeaseSubject(lease.ID)}
	}
	// A held lease's last entry, warnings apart, is the one that set its expiry. Another writer's lease has none.
	entries, err := store.From[command.HistoryEntry](s.tx).Where(store.Not(store.In("Action", StepWarn, StepSpare))).OrderBy("-EntryId").Limit(1).Each(ctx, []string{"Subject"}, subjects)
	if err == nil {
		err = s.readLeases(ctx, slices.Clone(ids))
	}
	if err != nil {
		return err
	}
	for i, id := range ids {
		lease := s.leases[id]
		if lease == nil || lease.State != domain.Granted || lease.ExpiresAt == nil || len(entries[i]) == 0 {
			continue
		}
		extended := *lease
		extended.ExpiresAt = new(s.Now.Add(min(lease.ExpiresAt.Sub(entries[i][0].At), most)).Truncate(time.Microsecond))
		if extended.ExpiresAt.After(*lease.ExpiresAt) {
			s.Replace(lease, &extended)
			if err := s.write(ctx, lease, &extended, command.Change{Detail: why + ", so it has until " + extended.ExpiresAt.Format(time.RFC3339)}); err != nil {
				return err
			}
		}
	}
	return nil
}
