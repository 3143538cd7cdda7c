package domain

import (
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// LeaseLimit is something that can hold a lease back.
type LeaseLimit string

// The limits.
const (
	ConcurrentRuns      LeaseLimit = "CONCURRENT_RUNS"
	ConcurrentSandboxes LeaseLimit = "CONCURRENT_SANDBOXES"
	CPUPerAttempt       LeaseLimit = "CPU_PER_ATTEMPT"
	MemoryPerAttempt    LeaseLimit = "MEMORY_PER_ATTEMPT"
	ExecutionMinutes    LeaseLimit = "EXECUTION_MINUTES"
	PoolState           LeaseLimit = "POOL_STATE"
	PoolCPU             LeaseLimit = "POOL_CPU"
	PoolMemory          LeaseLimit = "POOL_MEMORY"
	PoolReserved        LeaseLimit = "POOL_RESERVED"
)

// LeaseLimitScope is whose limit it is.
type LeaseLimitScope string

// The scopes.
const (
	TenantScope  LeaseLimitScope = "TENANT"
	ProjectScope LeaseLimitScope = "PROJECT"
	PoolScope    LeaseLimitScope = "POOL"
)

// LeaseBlocker is a limit that holds a request back, with the numbers where it has any.
type LeaseBlocker struct {
	Limit                    LeaseLimit
	Scope                    LeaseLimitScope
	Allowed, Used, Requested *decimal.Decimal
	Message                  string
	// Naming, if it is set, is the message with the lease that goes first. It is only for those who may see any lease.
	Naming string
}

func exceeded(scope LeaseLimitScope, limit LeaseLimit, what string, allowed, used, requested decimal.Decimal) *LeaseBlocker {
	message := fmt.Sprintf("the %s's limit on %s is %s, with %s in use and %s requested",
		rule.Words(scope), what, allowed, used, requested)
	return &LeaseBlocker{Limit: limit, Scope: scope, Allowed: &allowed, Used: &used, Requested: &requested, Message: message}
}

// Explain returns the blockers as one text.
func Explain(blockers []*LeaseBlocker) string {
	messages := make([]string, len(blockers))
	for i, blocker := range blockers {
		messages[i] = blocker.Message
	}
	return strings.Join(messages, "; ")
}

// Blockers returns every quota and bound of the pool that a request would pass now.
func (s *Snapshot) Blockers(claim Claim) []*LeaseBlocker {
	blockers := []*LeaseBlocker{}
	for _, a := range s.limiting(claim.ProjectID) {
		blockers = append(blockers, a.blockers(claim, s.loan(a, claim.Party), s.Now)...)
	}
	return append(blockers, s.Sites[claim.PoolID].blockers(claim.Resources)...)
}

func (a *account) blockers(claim Claim, loan int, now time.Time) (blockers []*LeaseBlocker) {
	whole := func(n int) decimal.Decimal { return decimal.NewFromInt(int64(n)) }
	if a.lacksRun(claim.Party, loan) {
		blockers = append(blockers, exceeded(a.scope, ConcurrentRuns, rule.Words(ConcurrentRuns), whole(a.quota.RunLimit+loan), whole(a.Runs), whole(1)))
	}
	if a.lacksSandbox(claim.Party) {
		blockers = append(blockers, exceeded(a.scope, ConcurrentSandboxes, rule.Words(ConcurrentSandboxes), whole(a.quota.SandboxLimit), whole(a.Sandboxes), whole(1)))
	}
	blockers = append(blockers, a.attemptBlockers(claim.Resources, a.shareOf(claim.AttemptID).Resources)...)
	return append(blockers, a.minuteBlockers(now, now.Add(seconds(claim.TTLSeconds)))...)
}

func (a *account) attemptBlockers(asked, held Resources) (blockers []*LeaseBlocker) {
	total := held.plus(asked)
	if limit := a.quota.CPUPerAttempt(); limit != nil && total.CPU.GreaterThan(*limit) {
		blockers = append(blockers, exceeded(a.scope, CPUPerAttempt, "an attempt's CPU", *limit, held.CPU, asked.CPU))
	}
	if limit := a.quota.MemoryGbPerAttempt(); limit != nil && total.MemoryGb.GreaterThan(*limit) {
		blockers = append(blockers, exceeded(a.scope, MemoryPerAttempt, "an attempt's GB of memory", *limit, held.MemoryGb, asked.MemoryGb))
	}
	return blockers
}

func (a *account) minuteBlockers(start, end time.Time) []*LeaseBlocker {
	short := a.shortage(start, end)
	if short == nil {
		return nil
	}
	// Rounding up keeps the sum above the limit, however little it is passed by.
	inMinutes := func(millis int64) decimal.Decimal {
		return decimal.NewFromInt(millis).Div(decimal.NewFromInt(millisPerMinute)).RoundUp(amountDecimals)
	}
	return []*LeaseBlocker{exceeded(a.scope, ExecutionMinutes, "minutes for "+short.day.Start().Format(time.DateOnly),
		decimal.NewFromInt(int64(a.quota.MinuteLimit)), inMinutes(a.millis(short.day)), inMinutes(short.needed))}
}

func (s *Site) blockers(asked Resources) (blockers []*LeaseBlocker) {
	switch {
	case s == nil || s.Shape == nil:
		return []*LeaseBlocker{{Limit: PoolState, Scope: PoolScope, Message: "the pool is gone"}}
	case !s.grants():
		return []*LeaseBlocker{{Limit: PoolState, Scope: PoolScope, Message: "the pool is " + inWords(s.Pool.State)}}
	}
	capacity, free := s.capacity(), s.free()
	if asked.CPU.GreaterThan(free.CPU) {
		blockers = append(blockers, exceeded(PoolScope, PoolCPU, "CPU", capacity.CPU, s.held.CPU, asked.CPU))
	}
	if asked.MemoryGb.GreaterThan(free.MemoryGb) {
		blockers = append(blockers, exceeded(PoolScope, PoolMemory, "GB of memory", capacity.MemoryGb, s.held.MemoryGb, asked.MemoryGb))
	}
	return blockers
}

// Renew returns a held lease with that long to live from now. It refuses if the added time would
// pass a quota's minutes.
func (s *Snapshot) Renew(lease *CapacityLease, ttlSeconds int) (*CapacityLease, error) {
	var pool *WorkerPool
	if site := s.Sites[lease.PoolID]; site != nil {
		pool = site.Pool
	}
	if err := lease.CanRenew(pool); err != nil {
		return nil, err
	}
	renewed, counted := lease.Renewed(s.Now, ttlSeconds), s.Now
	if lease.ExpiresAt != nil {
		counted = *lease.ExpiresAt
	}
	for _, a := range s.limiting(lease.ProjectID) {
		if blockers := a.minuteBlockers(counted, *renewed.ExpiresAt); len(blockers) > 0 {
			return nil, rule.Refuse(rule.NotAllowed, "ttlSeconds", "%s", Explain(blockers))
		}
	}
	return renewed, nil
}
