package domain

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// reserves reports whether a wait that lacks only room in its pool has been patient for long enough
// that later requests may no longer go ahead at its expense.
func (s *Snapshot) reserves(wait *LeaseWait) bool {
	return wait.Overtaken >= s.policy.MaxOvertakes || s.Now.Sub(wait.Since) >= s.policy.ReserveAfter
}

// savedPlace is a quota's last run or sandbox, kept for the oldest wait that the quota allows.
// Otherwise requests for other pools could take it each time before that wait's pool had drained.
type savedPlace struct {
	account *account
	wait    *LeaseWait
}

type savedPlaces []savedPlace

func (a *account) takesLastRun(party Party) bool {
	return a.Runs+1 == a.quota.RunLimit && !a.isRunning(party.RunID)
}

func (a *account) takesLastSandbox(party Party) bool {
	return party.Sandbox && a.Sandboxes+1 == a.quota.SandboxLimit
}

func (a *account) covers(party Party) bool {
	return a.scope == TenantScope || *a.quota.ProjectID == party.ProjectID
}

func (s *Snapshot) savedPlaces(oldest Finder) (saved savedPlaces, err error) {
	var considered []*account
	for _, lane := range s.Lanes {
		for _, a := range s.limiting(lane.ProjectID) {
			if (!a.takesLastRun(lane.Party) && !a.takesLastSandbox(lane.Party)) || slices.Contains(considered, a) {
				continue
			}
			considered = append(considered, a)
			// A pool with no nodes does not drain, so a place saved for it would be wasted.
			wait, err := oldest(s.openings(largest.Resources, func(lane *Lane) bool {
				site := s.Sites[lane.PoolID]
				return a.covers(lane.Party) && site.grants() && site.Pool.CurrentSize > 0
			}))
			if err != nil {
				return nil, err
			}
			if wait != nil && s.reserves(wait) {
				saved = append(saved, savedPlace{a, wait})
			}
		}
	}
	return saved, nil
}

// blockers returns the saved places that the party would take. Those of its own pool are left to
// the pool's reservation.
func (saved savedPlaces) blockers(party Party) (blockers []*LeaseBlocker) {
	for _, place := range saved {
		a := place.account
		if party.PoolID == place.wait.PoolID || !a.covers(party) {
			continue
		}
		if a.takesLastRun(party) && a.takesLastRun(place.wait.Party) {
			blockers = append(blockers, place.blocker(ConcurrentRuns, a.quota.RunLimit))
		}
		if a.takesLastSandbox(party) && a.takesLastSandbox(place.wait.Party) {
			blockers = append(blockers, place.blocker(ConcurrentSandboxes, a.quota.SandboxLimit))
		}
	}
	return blockers
}

func (p savedPlace) blocker(limit LeaseLimit, places int) *LeaseBlocker {
	all := decimal.NewFromInt(int64(places))
	blocker := exceeded(p.account.scope, limit, rule.Words(limit), all, all, decimal.NewFromInt(1))
	blocker.Naming = fmt.Sprintf("%s, counting one that is saved for the older lease %s", blocker.Message, p.wait.LeaseID)
	blocker.Message += ", counting one that is saved for an older lease"
	return blocker
}

// Precedence is what older waits have claimed ahead of a pool's later requests.
type Precedence struct {
	// Front is the pool's oldest wait that no quota holds back, or nil.
	Front    *LeaseWait
	reserved bool
	saved    savedPlaces
	snapshot *Snapshot
}

// Precedence looks at the queue for a pool.
func (s *Snapshot) Precedence(poolID string, oldest Finder) (*Precedence, error) {
	saved, err := s.savedPlaces(oldest)
	if err != nil {
		return nil, err
	}
	front, err := oldest(s.poolOpenings(poolID, largest.Resources, saved))
	return &Precedence{front, front != nil && s.reserves(front), saved, s}, err
}

// Blockers returns what holds back a wait that fits every limit. It is empty if the wait may go.
func (p *Precedence) Blockers(wait *LeaseWait) []*LeaseBlocker {
	if kept := p.snapshot.keptFor(wait.Party, p.snapshot.Preempting); kept != nil && kept.LeaseID != wait.LeaseID {
		return []*LeaseBlocker{{Limit: PoolReserved, Scope: PoolScope, Message: "room is being made for another lease, and is kept for it",
			Naming: fmt.Sprintf("room is being made for the lease %s, and is kept for it", kept.LeaseID)}}
	}
	ahead := slices.DeleteFunc(slices.Clone(p.saved), func(place savedPlace) bool { return place.wait.Priority < wait.Priority })
	if blockers := ahead.blockers(wait.Party); len(blockers) > 0 {
		return blockers
	}
	if !p.holdsBack(wait) {
		return []*LeaseBlocker{}
	}
	some, the := "an older", "the older"
	if p.Front.Priority > wait.Priority {
		some, the = "a more urgent", "the more urgent"
	}
	return []*LeaseBlocker{{Limit: PoolReserved, Scope: PoolScope, Message: "the pool saves its room for " + some + " lease",
		Naming: fmt.Sprintf("the pool saves its room for %s lease %s, which needs %s", the, p.Front.LeaseID, p.Front.describe())}}
}

// holdsBack reports whether a wait may not pass its pool's front.
func (p *Precedence) holdsBack(wait *LeaseWait) bool {
	return p.Front != nil && wait.Ticket > p.Front.Ticket && (p.reserved || p.Front.Priority > wait.Priority)
}

// Passed returns the front if granting the wait would overtake it, and otherwise nil.
func (p *Precedence) Passed(wait *LeaseWait) *LeaseWait {
	if p.Front != nil && p.Front.Ticket < wait.Ticket {
		return p.Front
	}
	return nil
}
