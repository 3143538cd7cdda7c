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

	leases, sandboxes int
	// loneRuns counts the leases with no run, each of which is a run of its own.
	loneRuns int
	held     Resources
	runs     map[uuid.UUID]int
	attempts map[uuid.UUID]attemptShare
	// millis is, for today and the days ahead, the time used and the time until held leases expire.
	millis map[Day]int64
}

type attemptShare struct {
	leases int
	Resources
}

func newAccount(scope LeaseLimitScope) *account {
	return &account{scope: scope, runs: map[uuid.UUID]int{}, attempts: map[uuid.UUID]attemptShare{}, millis: map[Day]int64{}}
}

// count adds a held lease with the sign 1, and takes it away with -1.
func (a *account) count(claim Claim, sign int) {
	amount := claim.times(sign)
	a.leases += sign
	a.held = a.held.plus(amount)
	if claim.Sandbox {
		a.sandboxes += sign
	}
	if claim.RunID == nil {
		a.loneRuns += sign
	} else if a.runs[*claim.RunID] += sign; a.runs[*claim.RunID] == 0 {
		delete(a.runs, *claim.RunID)
	}
	if claim.AttemptID != nil {
		share := a.attempts[*claim.AttemptID]
		a.attempts[*claim.AttemptID] = attemptShare{share.leases + sign, share.plus(amount)}
	}
}

func (a *account) runCount() int { return len(a.runs) + a.loneRuns }

func (a *account) isRunning(run *uuid.UUID) bool { return run != nil && a.runs[*run] > 0 }

func (a *account) shareOf(attempt *uuid.UUID) attemptShare {
	if attempt == nil {
		return attemptShare{}
	}
	return a.attempts[*attempt]
}

func (a *account) lacksRun(party Party) bool {
	return a.quota.RunLimit >= 0 && a.runCount() >= a.quota.RunLimit && !a.isRunning(party.RunID)
}

func (a *account) lacksSandbox(party Party) bool {
	return party.Sandbox && a.quota.SandboxLimit >= 0 && a.sandboxes >= a.quota.SandboxLimit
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
		if left := max(int64(a.quota.MinuteLimit)*millisPerMinute-a.millis[day], 0); needed > left {
			return &shortage{day, needed, covered + left}
		}
		covered += needed
	}
	return nil
}

// room returns the largest request of the party that the quota allows now, if it allows any.
func (a *account) room(party Party, now time.Time) (Size, bool) {
	if a.lacksRun(party) || a.lacksSandbox(party) {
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
	Leases, Runs, Sandboxes int
	Resources
	ExecutionMinutesToday decimal.Decimal
}

func (a *account) usage(today Day) *QuotaUsage {
	return &QuotaUsage{a.leases, a.runCount(), a.sandboxes, a.held, minutes(decimal.NewFromInt(a.millis[today]))}
}
