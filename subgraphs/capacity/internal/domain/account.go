package domain

import (
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// account is what the tenant or one project holds, with its quota, which may be nil.
type account struct {
	scope LeaseLimitScope
	quota *Quota

	Tally
	// runs and attempts may lack those that nothing has asked about; see Snapshot.Learn.
	runs     map[uuid.UUID]int
	attempts map[uuid.UUID]attemptShare
	// borrowed has the runs that are over the quota, where MarkBorrowed has been called.
	borrowed map[uuid.UUID]bool
	// used is the time that finished leases have used today.
	used  int64
	today Day
}

type attemptShare struct {
	leases int
	Resources
}

func newAccount(scope LeaseLimitScope, today Day) *account {
	return &account{scope: scope, today: today, Tally: Tally{Millis: map[Day]int64{}}, runs: map[uuid.UUID]int{}, attempts: map[uuid.UUID]attemptShare{}}
}

// count adds a held lease with the sign 1, and takes it away with -1.
func (a *account) count(claim Claim, sign int) {
	a.Leases += sign
	a.Resources = a.plus(claim.times(sign))
	if claim.Sandbox {
		a.Sandboxes += sign
	}
	was := a.isRunning(claim.RunID)
	a.share(claim, sign)
	// A lease with no run is a run of its own.
	if claim.RunID == nil || was != a.isRunning(claim.RunID) {
		a.Runs += sign
	}
}

// share counts a lease for its run and its attempt alone.
func (a *account) share(claim Claim, sign int) {
	if claim.RunID != nil {
		a.runs[*claim.RunID] += sign
	}
	if claim.AttemptID != nil {
		share := a.attempts[*claim.AttemptID]
		a.attempts[*claim.AttemptID] = attemptShare{share.leases + sign, share.plus(claim.times(sign))}
	}
}

// millis is the time of a day that has been used, or that held leases will use if they run until they expire.
func (a *account) millis(day Day) int64 {
	if day == a.today {
		return a.Millis[day] + a.used
	}
	return a.Millis[day]
}

func (a *account) isRunning(run *uuid.UUID) bool { return run != nil && a.runs[*run] > 0 }

func (a *account) shareOf(attempt *uuid.UUID) attemptShare {
	if attempt == nil {
		return attemptShare{}
	}
	return a.attempts[*attempt]
}

func (a *account) lacksRun(party Party, loan int) bool {
	if a.isRunning(party.RunID) { // a lease that cannot be preempted would make a borrowed run the project's own
		return !party.Preemptible && a.borrowed[*party.RunID] && a.excess() > 0
	}
	return a.quota.RunLimit >= 0 && a.Runs >= a.quota.RunLimit+loan
}

func (a *account) lacksSandbox(party Party) bool {
	return party.Sandbox && a.quota.SandboxLimit >= 0 && a.Sandboxes >= a.quota.SandboxLimit
}

// shortage is a day whose minutes do not suffice for a span of time.
type shortage struct {
	day Day
	// needed is the span's part of that day, and covered is how much of the whole span fits before it runs out.
	needed, covered int64
}

// shortage returns the first day on which the span would pass the quota's minutes, or nil.
func (a *account) shortage(start, end time.Time) *shortage {
	if a.quota.MinuteLimit < 0 {
		return nil
	}
	var covered int64
	for day, needed := range (Days{DayOf(start), DayOf(end)}).split(start, end) {
		if left := max(int64(a.quota.MinuteLimit)*millisPerMinute-a.millis(day), 0); needed > left {
			return &shortage{day, needed, covered + left}
		}
		covered += needed
	}
	return nil
}

// room returns the largest request of the party that the quota allows now, if it allows any.
func (a *account) room(party Party, loan int, now time.Time) (Size, bool) {
	if a.lacksRun(party, loan) || a.lacksSandbox(party) {
		return Size{}, false
	}
	room, share := largest, a.shareOf(party.AttemptID)
	if limit := a.quota.CPUPerAttempt(); limit != nil {
		room.CPU = limit.Sub(share.CPU)
	}
	if limit := a.quota.MemoryGbPerAttempt(); limit != nil {
		room.MemoryGb = limit.Sub(share.MemoryGb)
	}
	if short := a.shortage(now, now.Add(seconds(MaxSeconds))); short != nil {
		room.TTLSeconds = int(short.covered / millisPerSecond)
	}
	return room, true
}

// QuotaUsage is what a tenant or a project holds now.
type QuotaUsage struct {
	Leases, Runs, Sandboxes, RunsOverQuota int
	Resources
	ExecutionMinutesToday decimal.Decimal
}

func (a *account) usage(today Day) *QuotaUsage {
	return &QuotaUsage{a.Leases, a.Runs, a.Sandboxes, a.excess(), a.Resources, minutes(decimal.NewFromInt(a.millis(today)))}
}
