package domain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// MaxPriority bounds a priority either way, so that it fits into a ticket above the ticket's number.
const MaxPriority = 1_000_000

// Urgency is how a request ranks against others.
type Urgency struct {
	Priority    int  `bun:"Priority"`
	Preemptible bool `bun:"Preemptible"`
}

// Ticket returns the place in the queue of the tenant's request with that number.
func (u Urgency) Ticket(number int64) int64 { return number - int64(u.Priority)<<42 }

// QuotaTerms is what a quota's row has no columns for.
type QuotaTerms struct {
	BorrowRuns  int  `json:"borrowRuns,omitzero"`
	MaxPriority *int `json:"maxPriority,omitzero"`
}

// Describe returns the terms as the end of a quota's history entry.
func (t QuotaTerms) Describe() (words string) {
	if t.BorrowRuns > 0 {
		words = fmt.Sprintf(", %d more runs to borrow", t.BorrowRuns)
	}
	if t.MaxPriority != nil {
		words += fmt.Sprintf(", priorities up to %d", *t.MaxPriority)
	}
	return words
}

// Contest is what a tenant that uses priorities needs at hand. Its JSON is stored.
type Contest struct {
	Terms map[uuid.UUID]QuotaTerms `json:"terms,omitempty"`
	// Yielding counts the preemptible leases that are held, or more, and Borrowing those of them that are borrowed.
	Yielding  int `json:"yielding,omitzero"`
	Borrowing int `json:"borrowing,omitzero"`
	// Waiters are the leases for which room is being made.
	Waiters []uuid.UUID `json:"waiters,omitempty"`
}

// Contest reads the counters', which may be nil.
func (c *Counters) Contest() Contest {
	if c == nil || c.ContestJSON == nil {
		return Contest{}
	}
	return *cmp.Or(graph.DecodeJSON[Contest](*c.ContestJSON), &Contest{})
}

// SetContest stores one.
func (c *Counters) SetContest(contest Contest) {
	if c.ContestJSON = nil; len(contest.Terms)+len(contest.Waiters)+contest.Yielding+contest.Borrowing > 0 {
		c.ContestJSON = new(graph.EncodeJSON(contest))
	}
}

// SetTerms replaces a quota's.
func (s *Snapshot) SetTerms(quota uuid.UUID, terms QuotaTerms) {
	if s.Contest.Terms == nil {
		s.Contest.Terms = map[uuid.UUID]QuotaTerms{}
	}
	if s.Contest.Terms[quota] = terms; terms == (QuotaTerms{}) {
		delete(s.Contest.Terms, quota)
	}
}

// CheckPriority refuses a request that asks for more than one of its quotas allows.
func (s *Snapshot) CheckPriority(party Party) error {
	for _, a := range s.limiting(party.ProjectID) {
		if most := s.Contest.Terms[a.quota.ID].MaxPriority; most != nil && party.Priority > *most {
			return rule.Refuse(rule.NotAllowed, "input.priority", "the %s's quota allows a priority of at most %d", rule.Words(a.scope), *most)
		}
	}
	return nil
}

// excess is by how many runs an account is over its quota.
func (a *account) excess() int {
	if a.quota == nil || a.quota.RunLimit < 0 {
		return 0
	}
	return max(0, a.Runs-a.quota.RunLimit)
}

// Borrows reports whether any project that may borrow is over its quota.
func (s *Snapshot) Borrows() bool {
	for _, a := range s.projects {
		if a.excess() > 0 && s.Contest.Terms[a.quota.ID].BorrowRuns > 0 {
			return true
		}
	}
	return false
}

// loan returns how many runs an account may pass its quota by, for a party's request now.
func (s *Snapshot) loan(a *account, party Party) int {
	most := s.Contest.Terms[a.quota.ID].BorrowRuns
	if most == 0 || !party.Preemptible || s.ownOnly || slices.ContainsFunc(s.Lanes, func(lane *Lane) bool {
		return lane.ProjectID != party.ProjectID && s.Sites[lane.PoolID].grants() && s.competes(lane.Party, party) && s.withinOwn(lane.Party, lane.Size)
	}) {
		return 0
	}
	return most
}

// withinOwn reports whether a project's quota allows a request with no loan.
func (s *Snapshot) withinOwn(party Party, size Size) bool {
	a := s.projects[party.ProjectID]
	if a == nil || a.quota == nil {
		return true
	}
	room, open := a.room(party, 0, s.Now)
	return open && size.Within(room)
}

// competes reports whether granting a party could take what a waiting one needs: room in its pool, or the last of a quota's places.
func (s *Snapshot) competes(waiting, party Party) bool {
	return waiting.PoolID == party.PoolID || slices.ContainsFunc(s.limiting(waiting.ProjectID), func(a *account) bool {
		wanted := max(1, len(s.Preempting))
		lastRun := a.quota.RunLimit >= 0 && a.Runs+wanted >= a.quota.RunLimit && !a.isRunning(party.RunID) && !a.isRunning(waiting.RunID)
		lastSandbox := a.quota.SandboxLimit >= 0 && a.Sandboxes+wanted >= a.quota.SandboxLimit && party.Sandbox && waiting.Sandbox
		return a.covers(party) && (lastRun || lastSandbox)
	})
}

// Tenure is a preemptible lease that is held.
type Tenure struct {
	*CapacityLease
	Terms *LeaseTerms
}

// youngestFirst is the order of fencing tokens, which is that of the grants.
func youngestFirst(a, b Tenure) int { return cmp.Compare(*b.Terms.FencingToken, *a.Terms.FencingToken) }

// MarkBorrowed sets Borrowed on the leases of as many runs as each project is over its quota by, and clears it on the others.
// Those that were borrowed stay so first, and then the youngest.
func (s *Snapshot) MarkBorrowed(held []Tenure) {
	was := func(t Tenure) int { return map[bool]int{true: 0, false: 1}[t.Terms.Borrowed] }
	slices.SortFunc(held, func(a, b Tenure) int { return cmp.Or(was(a)-was(b), youngestFirst(a, b)) })
	s.Contest.Borrowing = 0
	for _, a := range s.projects {
		a.borrowed = map[uuid.UUID]bool{}
	}
	for _, t := range held {
		a, run := s.accountsOf(t.ProjectID)[1], *cmp.Or(t.RunID, &t.ID)
		if a.quota != nil && len(a.borrowed) < min(a.excess(), s.Contest.Terms[a.quota.ID].BorrowRuns) || (t.Terms.Borrowed && len(a.borrowed) < a.excess()) {
			a.borrowed[run] = true
		}
		if t.Terms.Borrowed = a.borrowed[run]; t.Terms.Borrowed {
			s.Contest.Borrowing++
		}
	}
}
