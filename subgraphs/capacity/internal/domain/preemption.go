package domain

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// MostPreempting bounds the waits for which room is made at once.
	MostPreempting = 64
	// mostTries bounds the sets of leases that are tried for one wait, in search of a smaller one.
	mostTries = 2000
)

// Eviction is a wait, and the leases that must go for it. It has none if it fits into what earlier ones leave over.
type Eviction struct {
	Wait    *LeaseWait
	Victims []Tenure
}

// MayPreempt reports whether a wait outranks a lease. It does not say that this would help.
func (s *Snapshot) MayPreempt(wait *LeaseWait, t Tenure) bool {
	if wait.RunID != nil && t.RunID != nil && *wait.RunID == *t.RunID {
		return false
	}
	return t.Terms.Priority < wait.Priority || (t.Terms.Borrowed && t.ProjectID != wait.ProjectID && s.withinOwn(wait.Party, wait.Size))
}

// Evictions decides who goes for whom. The waits are in the queue's order, and fronts has each of their pools' Precedence. A wait must end
// up within its own quota: if a borrower could preempt, it and its lender could take turns for ever. The snapshot is left as it was.
func (s *Snapshot) Evictions(waits []*LeaseWait, held []Tenure, fronts map[string]*Precedence) (plan []Eviction) {
	var undo []func()
	s.ownOnly = true
	defer func() {
		for _, step := range slices.Backward(undo) {
			step()
		}
		s.ownOnly = false
	}()
	slices.SortFunc(held, func(a, b Tenure) int { return cmp.Or(a.Terms.Priority-b.Terms.Priority, youngestFirst(a, b)) })
	var hopeless []Claim
	for _, wait := range waits {
		if len(plan) == MostPreempting {
			break
		}
		planned := func(other *LeaseWait) bool {
			return slices.ContainsFunc(plan, func(e Eviction) bool { return e.Wait.LeaseID == other.LeaseID })
		}
		if ahead := fronts[wait.PoolID]; (ahead.holdsBack(wait) && !planned(ahead.Front)) || slices.ContainsFunc(hopeless, func(c Claim) bool {
			return wait.SharesLane && c.PoolID == wait.PoolID && c.ProjectID == wait.ProjectID && c.Sandbox == wait.Sandbox && c.Within(wait.Size)
		}) {
			continue
		}
		victims, ok := s.victims(wait, slices.DeleteFunc(slices.Clone(held), func(t Tenure) bool { return !s.MayPreempt(wait, t) }))
		if !ok && wait.SharesLane {
			hopeless = append(hopeless, wait.Claim)
		}
		if !ok || len(victims)+len(plan) == 0 {
			continue
		}
		plan = append(plan, Eviction{wait, victims})
		held = slices.DeleteFunc(slices.Clone(held), func(t Tenure) bool { return slices.Contains(victims, t) })
		granted := (CapacityLease{ProjectID: wait.ProjectID, PoolID: wait.PoolID, RunID: wait.RunID, AttemptID: wait.AttemptID, Resources: wait.Resources}).Grant(s.Now, wait.TTLSeconds)
		if wait.Sandbox {
			granted.HolderKind = SandboxHolder
		}
		undo = append(undo, s.without(victims...), func() { s.count(granted, -1) })
		s.count(granted, 1)
	}
	return plan
}

// without counts leases as revoked, until undo is called.
func (s *Snapshot) without(leases ...Tenure) (undo func()) {
	for _, t := range leases {
		s.Replace(t.CapacityLease, t.Ended(Revoked, s.Now))
	}
	return func() {
		for _, t := range leases {
			s.Replace(t.Ended(Revoked, s.Now), t.CapacityLease)
		}
	}
}

func (s *Snapshot) fitsWithout(wait *LeaseWait, leases ...Tenure) bool {
	defer s.without(leases...)()
	return len(s.Blockers(wait.Claim)) == 0
}

// victims chooses among leases that are in order, lowest and then youngest first. Those that have been warned are not changed for better ones.
func (s *Snapshot) victims(wait *LeaseWait, candidates []Tenure) ([]Tenure, bool) {
	if s.fitsWithout(wait) {
		return nil, true
	}
	warned := slices.DeleteFunc(slices.Clone(candidates), func(t Tenure) bool { return t.Terms.PreemptedBy == nil || *t.Terms.PreemptedBy != wait.LeaseID })
	others := slices.DeleteFunc(slices.Clone(candidates), func(t Tenure) bool { return slices.Contains(warned, t) })
	fewest := s.enough(wait, slices.Concat(warned, others))
	if len(fewest) < 2 || len(warned) > 0 {
		return fewest, fewest != nil
	}
	for _, larger := range []func(a, b Tenure) int{
		func(a, b Tenure) int { return b.CPU.Cmp(a.CPU) }, func(a, b Tenure) int { return b.MemoryGb.Cmp(a.MemoryGb) },
	} {
		if chosen := s.enough(wait, slices.SortedStableFunc(slices.Values(candidates), larger)); len(chosen) < len(fewest) {
			fewest = chosen
		}
	}
	tries := mostTries
	for size := 1; size <= len(fewest); size++ {
		if chosen := s.firstSet(wait, candidates, size, &tries); chosen != nil {
			return chosen, true
		}
	}
	return fewest, true
}

// enough takes leases in order until the wait fits, and then gives back each that was not needed. It is nil if all are not enough.
func (s *Snapshot) enough(wait *LeaseWait, candidates []Tenure) (taken []Tenure) {
	var undo []func()
	fits := false
	for i := 0; i < len(candidates) && !fits; i++ {
		undo = append(undo, s.without(candidates[i]))
		fits = s.fitsWithout(wait)
	}
	var restore []func()
	for i, giveBack := range slices.Backward(undo) {
		if giveBack(); fits && !s.fitsWithout(wait) {
			taken, restore = append(taken, candidates[i]), append(restore, s.without(candidates[i]))
		}
	}
	for _, giveBack := range restore {
		giveBack()
	}
	return taken
}

// firstSet returns the set of that size which makes the wait fit and whose last lease comes soonest, or nil.
func (s *Snapshot) firstSet(wait *LeaseWait, candidates []Tenure, size int, tries *int) []Tenure {
	if size == 0 {
		if *tries--; s.fitsWithout(wait) {
			return []Tenure{}
		}
		return nil
	}
	for last := size - 1; last < len(candidates) && *tries > 0; last++ {
		undo := s.without(candidates[last])
		rest := s.firstSet(wait, candidates[:last], size-1, tries)
		if undo(); rest != nil {
			return append(rest, candidates[last])
		}
	}
	return nil
}

// keptFor returns a wait for which room is being made that a party could take, or nil. Only a higher priority may.
func (s *Snapshot) keptFor(party Party, among []*LeaseWait) *LeaseWait {
	at := slices.IndexFunc(among, func(w *LeaseWait) bool { return party.Priority <= w.Priority && s.competes(w.Party, party) })
	if at < 0 {
		return nil
	}
	return among[at]
}

// nextPreempting returns the first wait whose room has been made.
func (s *Snapshot) nextPreempting() *LeaseWait {
	for i, wait := range s.Preempting {
		if s.keptFor(wait.Party, s.Preempting[:i]) == nil && len(s.Blockers(wait.Claim)) == 0 {
			return wait
		}
	}
	return nil
}

// Prospect says what a wait is about to preempt, or why it preempts nothing.
func (s *Snapshot) Prospect(wait *LeaseWait, held []Tenure) string {
	outranked, warned := 0, 0
	for _, t := range held {
		if t.Terms.PreemptedBy != nil && *t.Terms.PreemptedBy == wait.LeaseID {
			warned++
		} else if s.MayPreempt(wait, t) {
			outranked++
		}
	}
	switch {
	case warned > 0:
		return fmt.Sprintf("it gets the room of the leases that it has warned (%d) once they end", warned)
	case slices.Contains(s.Contest.Waiters, wait.LeaseID):
		return "it fits into what an earlier lease's preemption leaves over"
	case len(held) == 0:
		return "no lease that is held is preemptible"
	case outranked == 0:
		return "no preemptible lease has a lower priority, or is borrowed while this one is within its own quota"
	}
	return fmt.Sprintf("the leases that it outranks (%d) would not make room for it within its own quota, or a lease that is ahead of it comes first", outranked)
}
