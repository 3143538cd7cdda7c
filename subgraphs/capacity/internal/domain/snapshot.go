package domain

import (
	"cmp"
	"slices"
	"time"
)

// Holdings is the rows of a tenant that decide who may run. Its size follows what is held now, and
// neither the length of the queue nor the history.
type Holdings struct {
	Now    time.Time
	Pools  []*WorkerPool
	Shapes []*NodeShape
	Quotas []*Quota
	// Granted has the held leases, unless Totals stands in for them. It may have some that have expired.
	Granted []*CapacityLease
	Totals  *Totals
	// Today is what finished leases used today.
	Today   []*LedgerEntry
	Lanes   []*Lane
	Contest Contest
	// Preempting is the waits of Contest.Waiters, in the queue's order.
	Preempting []*LeaseWait
}

// Snapshot is a tenant's holdings, added up. Decisions are made on it, and then entered in it.
type Snapshot struct {
	Now        time.Time
	Sites      map[string]*Site
	Lanes      []*Lane
	Contest    Contest
	Preempting []*LeaseWait

	// ownOnly rules loans out.
	ownOnly  bool
	policy   Policy
	tenant   *account
	projects map[string]*account

	countedAt time.Time
	// learned is nil if every lease was entered, and otherwise has the runs and attempts that are known.
	learned   map[learnedKey]bool
	openEnded bool
}

// Snapshot adds the rows up. It changes none of them, and shares none that it may change.
func (s *Holdings) Snapshot(policy Policy) *Snapshot {
	snapshot := &Snapshot{
		Now: s.Now, Sites: map[string]*Site{}, Contest: s.Contest, Preempting: slices.Clone(s.Preempting),
		policy: policy, tenant: newAccount(TenantScope, DayOf(s.Now)), projects: map[string]*account{}, countedAt: s.Now,
	}
	for _, pool := range s.Pools {
		snapshot.Sites[pool.ID] = &Site{Pool: pool}
	}
	for _, shape := range s.Shapes {
		if site := snapshot.Sites[shape.PoolID]; site != nil {
			site.Shape = shape
		}
	}
	for _, quota := range s.Quotas {
		snapshot.SetQuota(quota.ProjectID, quota)
	}
	for _, entry := range s.Today {
		for _, a := range snapshot.accountsOf(entry.ProjectID) {
			a.used += entry.Millis
		}
	}
	if s.Totals != nil {
		snapshot.restore(s.Totals)
	}
	for _, lease := range s.Granted {
		snapshot.Enter(lease)
	}
	for _, lane := range s.Lanes {
		snapshot.Lanes = append(snapshot.Lanes, new(*lane))
	}
	return snapshot
}

// accountsOf returns the accounts that a project's leases count in, and opens the project's own.
func (s *Snapshot) accountsOf(project string) [2]*account {
	if s.projects[project] == nil {
		s.projects[project] = newAccount(ProjectScope, DayOf(s.Now))
	}
	return [2]*account{s.tenant, s.projects[project]}
}

// account returns a project's account, or with nil the tenant's. It leaves the snapshot as it is.
func (s *Snapshot) account(project *string) *account {
	if project == nil {
		return s.tenant
	}
	if a := s.projects[*project]; a != nil {
		return a
	}
	return newAccount(ProjectScope, DayOf(s.Now))
}

// limiting returns the accounts whose quotas apply to a project's leases.
func (s *Snapshot) limiting(project string) []*account {
	return slices.DeleteFunc([]*account{s.tenant, s.projects[project]}, func(a *account) bool {
		return a == nil || a.quota == nil
	})
}

// Quota returns a project's quota, or with nil the tenant's. It is nil if there is none.
func (s *Snapshot) Quota(project *string) *Quota { return s.account(project).quota }

// SetQuota replaces what Quota returns.
func (s *Snapshot) SetQuota(project *string, quota *Quota) {
	if project != nil {
		s.accountsOf(*project)
	}
	s.account(project).quota = quota
}

// Usage returns what a project holds, or with nil the tenant.
func (s *Snapshot) Usage(project *string) *QuotaUsage { return s.account(project).usage(DayOf(s.Now)) }

// Enter counts a lease: all that it holds if it is Granted, and otherwise the time that it used.
func (s *Snapshot) Enter(lease *CapacityLease) { s.count(lease, 1) }

// Replace counts a changed lease in place of one that was entered.
func (s *Snapshot) Replace(before, after *CapacityLease) {
	if before.State == after.State { // a renewal, for which the run need not be known
		s.countTime(before, -1)
		s.countTime(after, 1)
		return
	}
	s.count(before, -1)
	s.count(after, 1)
}

func (s *Snapshot) count(lease *CapacityLease, sign int) {
	if lease.State == Granted {
		for _, a := range s.accountsOf(lease.ProjectID) {
			a.count(lease.Claim(0), sign)
		}
		if site := s.Sites[lease.PoolID]; site != nil {
			site.Leases += sign
			site.held = site.held.plus(lease.times(sign))
		}
	}
	s.countTime(lease, sign)
}

func (s *Snapshot) countTime(lease *CapacityLease, sign int) {
	end, held := lease.heldUntil(s.Now), lease.State == Granted
	if held {
		end = cmp.Or(lease.ExpiresAt, end)
		s.openEnded = s.openEnded || lease.GrantedAt == nil || lease.ExpiresAt == nil
	}
	if end == nil {
		return
	}
	// The reach allows for a replica whose clock is ahead, so that what it has added is taken away again.
	reach := Days{DayOf(s.Now), DayOf(s.Now.Add(seconds(MaxSeconds))) + 1}
	for day, millis := range reach.split(*cmp.Or(lease.GrantedAt, &s.Now), *end) {
		for _, a := range s.accountsOf(lease.ProjectID) {
			if held {
				a.Millis[day] += int64(sign) * millis
			} else if day == a.today {
				a.used += int64(sign) * millis
			}
		}
	}
}
