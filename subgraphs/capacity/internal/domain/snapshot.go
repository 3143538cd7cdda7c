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
	// Granted has the leases that are stored as Granted, also those whose time has run out.
	Granted []*CapacityLease
	// Today is what finished leases used today.
	Today []*LedgerEntry
	Lanes []*Lane
}

// Snapshot is a tenant's holdings, added up. Decisions are made on it, and then entered in it.
type Snapshot struct {
	Now   time.Time
	Sites map[string]*Site
	Lanes []*Lane

	policy   Policy
	tenant   *account
	projects map[string]*account
}

// Snapshot adds the rows up. It changes none of them, and shares none that it may change.
func (s *Holdings) Snapshot(policy Policy) *Snapshot {
	snapshot := &Snapshot{
		Now: s.Now, Sites: map[string]*Site{},
		policy: policy, tenant: newAccount(TenantScope), projects: map[string]*account{},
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
			a.millis[entry.Day] += entry.Millis
		}
	}
	for _, lease := range s.Granted {
		snapshot.Enter(lease.AsOf(s.Now))
	}
	for _, lane := range s.Lanes {
		snapshot.Lanes = append(snapshot.Lanes, new(*lane))
	}
	return snapshot
}

// accountsOf returns the accounts that a project's leases count in, and opens the project's own.
func (s *Snapshot) accountsOf(project string) [2]*account {
	if s.projects[project] == nil {
		s.projects[project] = newAccount(ProjectScope)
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
	return newAccount(ProjectScope)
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
	s.count(before, -1)
	s.count(after, 1)
}

func (s *Snapshot) count(lease *CapacityLease, sign int) {
	accounts, end := s.accountsOf(lease.ProjectID), lease.heldUntil(s.Now)
	if lease.State == Granted {
		end = cmp.Or(lease.ExpiresAt, end)
		for _, a := range accounts {
			a.count(lease.Claim(0), sign)
		}
		if site := s.Sites[lease.PoolID]; site != nil {
			site.Leases += sign
			site.held = site.held.plus(lease.times(sign))
		}
	}
	if end == nil {
		return
	}
	reach := Days{DayOf(s.Now), DayOf(s.Now.Add(seconds(MaxSeconds)))}
	for day, millis := range reach.split(*cmp.Or(lease.GrantedAt, &s.Now), *end) {
		for _, a := range accounts {
			a.millis[day] += int64(sign) * millis
		}
	}
}
