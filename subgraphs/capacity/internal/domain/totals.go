package domain

import (
	"maps"
	"time"

	"github.com/google/uuid"
)

// Tally is what some held leases add up to.
type Tally struct {
	Leases    int `json:"leases,omitzero"`
	Sandboxes int `json:"sandboxes,omitzero"`
	Runs      int `json:"runs,omitzero"`
	Resources
	// Millis is their time on today and the days ahead, from their grants until they expire.
	Millis map[Day]int64 `json:"millis,omitempty"`
}

// Totals stands in for a tenant's held leases, so that a command's cost does not follow their number. Its JSON is stored.
type Totals struct {
	// CountedAt is when they were last added up from the leases themselves.
	CountedAt time.Time        `json:"countedAt"`
	Tenant    Tally            `json:"tenant"`
	Projects  map[string]Tally `json:"projects,omitempty"`
	Pools     map[string]Tally `json:"pools,omitempty"`
}

// Another application may write leases too. Up to CheckedLeases are counted by each transaction to notice that, and
// any number are added up again after recountAfter.
const (
	CheckedLeases = 100
	recountAfter  = time.Minute
)

// Fresh reports whether the totals, which may be nil, are recent enough to be used.
func (t *Totals) Fresh(now time.Time) bool {
	return t != nil && now.Sub(t.CountedAt).Abs() < recountAfter
}

// Totals returns what the snapshot's held leases add up to. It is nil if one of them lacks a time, as
// another writer's may, since its share then changes by itself.
func (s *Snapshot) Totals() *Totals {
	if s.openEnded {
		return nil
	}
	totals := &Totals{CountedAt: s.countedAt, Tenant: s.tenant.tally(), Projects: map[string]Tally{}, Pools: map[string]Tally{}}
	for id, a := range s.projects {
		if a.Leases > 0 {
			totals.Projects[id] = a.tally()
		}
	}
	for id, site := range s.Sites {
		if site.Leases > 0 {
			totals.Pools[id] = Tally{Leases: site.Leases, Resources: site.held}
		}
	}
	return totals
}

func (a *account) tally() Tally {
	tally := a.Tally
	tally.Millis = maps.Clone(a.Millis)
	maps.DeleteFunc(tally.Millis, func(day Day, millis int64) bool { return day < a.today || millis == 0 })
	return tally
}

// restore begins a snapshot with kept totals.
func (s *Snapshot) restore(totals *Totals) {
	s.countedAt, s.learned = totals.CountedAt, map[learnedKey]bool{}
	restore := func(a *account, kept Tally) {
		maps.Copy(a.Millis, kept.Millis)
		kept.Millis = a.Millis
		a.Tally = kept
	}
	restore(s.tenant, totals.Tenant)
	for id, kept := range totals.Projects {
		restore(s.accountsOf(id)[1], kept)
	}
	for id, kept := range totals.Pools {
		if site := s.Sites[id]; site != nil {
			site.Leases, site.held = kept.Leases, kept.Resources
		}
	}
}

// Holder is one of the two ids by which leases are counted together, named as its column is.
type Holder string

// The holders.
const (
	ByRun     Holder = "RunId"
	ByAttempt Holder = "AttemptId"
)

// Of returns a party's id of that kind, or nil.
func (h Holder) Of(party Party) *uuid.UUID {
	if h == ByRun {
		return party.RunID
	}
	return party.AttemptID
}

type learnedKey struct {
	Holder
	id uuid.UUID
}

// Learn must come before anything is decided on the parties, or one of their leases begins or ends. Kept totals
// say nothing of single runs and attempts, so it has read return the held leases of those that it does not know yet.
func (s *Snapshot) Learn(parties []Party, read func(Holder, []uuid.UUID) ([]*CapacityLease, error)) error {
	for _, holder := range []Holder{ByRun, ByAttempt} {
		var unknown []uuid.UUID
		for _, party := range parties {
			if id := holder.Of(party); id != nil && s.learned != nil && !s.learned[learnedKey{holder, *id}] {
				s.learned[learnedKey{holder, *id}], unknown = true, append(unknown, *id)
			}
		}
		held, err := read(holder, unknown)
		if err != nil {
			return err
		}
		for _, lease := range held {
			claim := lease.Claim(0)
			if holder == ByRun {
				claim.AttemptID = nil
			} else {
				claim.RunID = nil
			}
			for _, a := range s.accountsOf(lease.ProjectID) {
				a.share(claim, 1)
			}
		}
	}
	return nil
}
