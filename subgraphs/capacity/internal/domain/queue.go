package domain

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Party is all that decides which limits apply to a request.
type Party struct {
	PoolID    string     `bun:"PoolId"`
	ProjectID string     `bun:"ProjectId"`
	RunID     *uuid.UUID `bun:"RunId"`
	AttemptID *uuid.UUID `bun:"AttemptId"`
	Sandbox   bool       `bun:"Sandbox"`
	Urgency
}

func (p Party) equal(other Party) bool {
	same := func(a, b *uuid.UUID) bool { return a == b || (a != nil && b != nil && *a == *b) }
	return p.PoolID == other.PoolID && p.ProjectID == other.ProjectID && p.Sandbox == other.Sandbox && p.Urgency == other.Urgency &&
		same(p.RunID, other.RunID) && same(p.AttemptID, other.AttemptID)
}

// Claim is a request as admission sees it.
type Claim struct {
	Party
	Size
}

// Claim returns the lease's request.
func (l *CapacityLease) Claim(ttlSeconds int) Claim {
	return Claim{Party{l.PoolID, l.ProjectID, l.RunID, l.AttemptID, l.HolderKind == SandboxHolder, Urgency{}}, Size{l.Resources, ttlSeconds}}
}

// LeaseWait is a lease's place in the queue. It exists only while the lease waits.
type LeaseWait struct {
	TenantID string `bun:"TenantId"`
	// Ticket orders the queue: by priority, and then by age.
	Ticket  int64     `bun:"Ticket"`
	LeaseID uuid.UUID `bun:"LeaseId"`
	LaneID  int64     `bun:"LaneId"`
	// SharesLane is set while the lane leaves out the wait's run and attempt.
	SharesLane bool `bun:"SharesLane"`
	Claim
	Since     time.Time `bun:"Since"`
	Deadline  time.Time `bun:"Deadline"`
	Overtaken int       `bun:"Overtaken"`

	// JoinedAs is the lease's, where the wait was reached through one.
	JoinedAs int `bun:"-"`
}

// TableName implements store.Row.
func (LeaseWait) TableName() string { return "CapacityWaits" }

// Lane is a group of waits that differ only in size, so one look at the limits does for them all.
//
// Runs and attempts that hold nothing are alike to every limit, and share a lane that names
// neither. When one comes to hold a lease, its waits move to a lane of their own, and stay there.
type Lane struct {
	TenantID string `bun:"TenantId"`
	ID       int64  `bun:"LaneId"`
	Party
	// Size is no larger, in any part, than any of the lane's waits.
	Size
	Length int `bun:"Length"`
}

// TableName implements store.Row.
func (Lane) TableName() string { return "CapacityLanes" }

// Counters holds a tenant's sequences.
type Counters struct {
	TenantID         string `bun:"TenantId"`
	LastTicket       int64  `bun:"LastTicket"`
	LastLaneID       int64  `bun:"LastLaneId"`
	LastFencingToken int64  `bun:"LastFencingToken"`
	// ReviewAt is when the queue is next looked at although nothing has happened, since the
	// passing of time alone cancels waits and frees minutes. It is nil while nothing waits.
	ReviewAt    *time.Time  `bun:"ReviewAt"`
	TotalsJSON  *graph.JSON `bun:"TotalsJson"`
	ContestJSON *graph.JSON `bun:"ContestJson"`
}

// TableName implements store.Row.
func (Counters) TableName() string { return "CapacityCounters" }

// Review brings ReviewAt forward to that time.
func (c *Counters) Review(at time.Time) {
	if c.ReviewAt == nil || at.Before(*c.ReviewAt) {
		c.ReviewAt = &at
	}
}

// Holds reports whether the party's run, and whether its attempt, holds a lease.
func (s *Snapshot) Holds(party Party) (run, attempt bool) {
	return s.tenant.isRunning(party.RunID), s.tenant.shareOf(party.AttemptID).leases > 0
}

// Join puts a wait in the lane that it belongs in, which it opens if need be.
func (s *Snapshot) Join(wait *LeaseWait, counters *Counters) {
	party := wait.Party
	run, attempt := s.Holds(party)
	if wait.SharesLane = !run && !attempt; wait.SharesLane {
		party.RunID, party.AttemptID = nil, nil
	}
	at := slices.IndexFunc(s.Lanes, func(lane *Lane) bool { return lane.equal(party) })
	if at < 0 {
		counters.LastLaneID++
		at, s.Lanes = len(s.Lanes), append(s.Lanes, &Lane{ID: counters.LastLaneID, Party: party, Size: wait.Size})
	}
	lane := s.Lanes[at]
	lane.Size = lane.Least(wait.Size)
	lane.Length++
	wait.LaneID = lane.ID
}

// Leave takes a wait out of its lane, and closes the lane behind the last.
func (s *Snapshot) Leave(wait *LeaseWait) {
	at := slices.IndexFunc(s.Lanes, func(lane *Lane) bool { return lane.ID == wait.LaneID })
	if at < 0 {
		return
	}
	if s.Lanes[at].Length--; s.Lanes[at].Length == 0 {
		s.Lanes = slices.Delete(s.Lanes, at, at+1)
	}
}

// QueueLength returns the number of waits for a pool.
func (s *Snapshot) QueueLength(poolID string) (length int) {
	for _, lane := range s.Lanes {
		if lane.PoolID == poolID {
			length += lane.Length
		}
	}
	return length
}

// LeaseQueueFilter says which waits to list.
type LeaseQueueFilter struct {
	PoolID, ProjectID *string
	During            *rule.TimeRange
}
