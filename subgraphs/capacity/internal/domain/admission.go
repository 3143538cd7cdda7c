package domain

import (
	"errors"
	"fmt"
	"time"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Policy is the service's section of the config file.
type Policy struct {
	// MaxWait is how long a request waits unless it says otherwise.
	MaxWait time.Duration `yaml:"max_wait"`
	// A pool stops granting later requests ahead of its front once that has been overtaken
	// MaxOvertakes times, or has waited for ReserveAfter.
	MaxOvertakes int           `yaml:"max_overtakes"`
	ReserveAfter time.Duration `yaml:"reserve_after"`
	// OutageGrace is the most time that a lease gets to be renewed after an outage. With 0 it gets none.
	OutageGrace time.Duration `yaml:"outage_grace"`
	// PreemptionGrace is how long a lease has from its warning until it is revoked.
	PreemptionGrace time.Duration `yaml:"preemption_grace"`
	// LeaseWait is how long a lease waits before that needs a person's attention.
	LeaseWait time.Duration `yaml:"lease_wait"`
}

// DefaultPolicy applies where the config file is silent.
func DefaultPolicy() Policy {
	return Policy{
		MaxWait: time.Hour, MaxOvertakes: 20, ReserveAfter: 10 * time.Minute,
		OutageGrace: 5 * time.Minute, PreemptionGrace: 30 * time.Second, LeaseWait: 5 * time.Minute,
	}
}

// Check refuses settings that make no sense.
func (p Policy) Check() error {
	switch {
	case p.MaxWait < 0 || p.MaxWait > seconds(MaxSeconds):
		return fmt.Errorf("max_wait must be between 0s and %s", seconds(MaxSeconds))
	case p.MaxOvertakes < 0:
		return errors.New("max_overtakes must not be negative")
	case p.OutageGrace < 0:
		return errors.New("outage_grace must not be negative")
	case p.LeaseWait < 0:
		return errors.New("lease_wait must not be negative")
	case p.ReserveAfter < 0:
		return errors.New("reserve_after must not be negative")
	}
	return nil
}

// Deadline returns when a request that is made now stops waiting.
func (s *Snapshot) Deadline(maxWaitSeconds *int) time.Time {
	if maxWaitSeconds != nil {
		return s.Now.Add(seconds(*maxWaitSeconds))
	}
	return s.Now.Add(s.policy.MaxWait).Truncate(time.Microsecond)
}

// Denial returns why a request can never fit, or "" if it can. It refuses one for a pool that
// does not exist, or whose nodes' shape is not known.
func (s *Snapshot) Denial(claim Claim) (string, error) {
	site := s.Sites[claim.PoolID]
	switch {
	case site == nil:
		return "", rule.Missing("input.poolId", "worker pool", claim.PoolID)
	case site.Pool.State == Retired:
		return "the pool is retired", nil
	case site.Shape == nil:
		return "", rule.Refuse(rule.WrongState, "input.poolId", "the pool's nodeCpu and nodeMemoryGb are not known; set them with workerPoolUpsert")
	case !claim.within(site.Shape.Resources):
		return fmt.Sprintf("it asks for %s, and one node of the pool has %s", claim.describe(), site.Shape.describe()), nil
	}
	for _, a := range s.limiting(claim.ProjectID) {
		if blockers := a.attemptBlockers(claim.Resources, Resources{}); len(blockers) > 0 {
			return blockers[0].Message, nil
		}
	}
	return "", nil
}

// quotaRoom returns the largest request of the party that its quotas allow now, if they allow any.
func (s *Snapshot) quotaRoom(party Party) (Size, bool) {
	room := largest
	for _, a := range s.limiting(party.ProjectID) {
		allowed, open := a.room(party, s.loan(a, party), s.Now)
		if !open {
			return Size{}, false
		}
		room = room.Least(allowed)
	}
	return room, true
}

// Opening is a lane that may have a wait no larger than Room.
type Opening struct {
	Lane *Lane
	Room Size
}

// Finder returns the oldest wait that fits its lane's opening, or nil.
type Finder func(openings []Opening) (*LeaseWait, error)

// openings returns those of the chosen lanes in which a wait may fit both its quotas and the resources.
func (s *Snapshot) openings(resources Resources, chosen func(*Lane) bool) (openings []Opening) {
	for _, lane := range s.Lanes {
		if !chosen(lane) || !lane.within(resources) || s.keptFor(lane.Party, s.Preempting) != nil {
			continue
		}
		if room, open := s.quotaRoom(lane.Party); open && lane.Within(room) {
			room.Resources = room.least(resources)
			openings = append(openings, Opening{lane, room})
		}
	}
	return openings
}

func (s *Snapshot) poolOpenings(poolID string, resources Resources, saved savedPlaces) []Opening {
	return s.openings(resources, func(lane *Lane) bool { return lane.PoolID == poolID && len(saved.blockers(lane.Party)) == 0 })
}

// Turn is the wait to grant next, and the front of its pool if it goes ahead of that.
type Turn struct{ Wait, Overtakes *LeaseWait }

// Next returns the first wait that may be granted now, or nil.
func (s *Snapshot) Next(oldest Finder) (*Turn, error) {
	if wait := s.nextPreempting(); wait != nil {
		return &Turn{Wait: wait}, nil
	}
	saved, err := s.savedPlaces(oldest)
	if err != nil {
		return nil, err
	}
	var next *Turn
	seen := map[string]bool{}
	for _, lane := range s.Lanes {
		if seen[lane.PoolID] {
			continue
		}
		seen[lane.PoolID] = true
		turn, err := s.nextIn(s.Sites[lane.PoolID], saved, oldest)
		if err != nil {
			return nil, err
		}
		if turn != nil && (next == nil || turn.Wait.Ticket < next.Wait.Ticket) {
			next = turn
		}
	}
	return next, nil
}

func (s *Snapshot) nextIn(site *Site, saved savedPlaces, oldest Finder) (*Turn, error) {
	if !site.grants() {
		return nil, nil
	}
	openings := s.poolOpenings(site.Pool.ID, site.free(), saved)
	if len(openings) == 0 {
		return nil, nil
	}
	front, err := oldest(s.poolOpenings(site.Pool.ID, largest.Resources, saved))
	switch {
	case front == nil:
		return nil, err
	case front.within(site.free()):
		return &Turn{Wait: front}, nil
	case s.reserves(front):
		return nil, nil
	}
	wait, err := oldest(openings)
	if wait == nil || wait.Priority < front.Priority {
		return nil, err
	}
	return &Turn{wait, front}, nil
}
