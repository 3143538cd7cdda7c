// Package seed writes the capacity service's part of the seeded history.
package seed

import (
	"cmp"
	"context"
	"time"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
	"github.com/shopspring/decimal"
)

const (
	// ttlSeconds is longer than any finished attempt, so none of them needed a renewal.
	ttlSeconds = 3600
	// historyDays is more than a story spans.
	historyDays = 90
)

// seeder writes one tenant. The rules are those of the live service: a snapshot of what is under
// way decides the queue's reasons and lanes, and the pools' utilization.
type seeder struct {
	tenant   *story.Tenant
	holdings domain.Holdings
	snapshot *domain.Snapshot
	counters domain.Counters
	used     *domain.Ledger
}

// Seed writes a tenant's pools, quotas and leases.
func Seed(ctx context.Context, db *store.DB, tenant *story.Tenant) error {
	today := domain.DayOf(tenant.Span.End)
	s := &seeder{
		tenant:   tenant,
		holdings: domain.Holdings{Now: tenant.Span.End},
		used:     domain.NewLedger(domain.Days{First: today - historyDays, Last: today}),
	}
	if err := (seeding.Plan{Before: s.setUp, Run: s.addRun, After: s.finish}).Write(ctx, db, tenant); err != nil {
		return err
	}
	return db.Write(ctx, tenant.ID, func(tx *store.Tx) error { return repo.SaveUtilization(ctx, tx, s.snapshot) })
}

func (s *seeder) addRun(b *seeding.Batch, run *story.Run) {
	dice := run.Dice("capacity")
	size := story.Pick(dice, resources("2", "4"), resources("2", "8"), resources("4", "8"), resources("4", "16"))
	for i, attempt := range run.Attempts {
		lease := newLease(run, attempt, dice, domain.RunHolder, run.AgentPool, size)
		switch {
		case run.Phase == story.Denied:
			s.deny(b, lease, attempt.Start)
		case run.Phase == story.Cancelled:
			s.giveUp(b, lease, attempt.Span)
		case run.Phase == story.Queued:
			s.queue(b, lease, attempt.Start)
		case run.Phase == story.Working:
			s.hold(b, lease, attempt)
		case i == len(run.Attempts)-1:
			s.finished(b, lease, attempt, domain.Released)
			s.addHelper(b, run, dice)
		case run.Age%2 == 1:
			s.finished(b, lease, attempt, domain.Expired)
		default:
			s.finished(b, lease, attempt, domain.Revoked)
		}
	}
}

// addHelper gives some runs a sandbox or a build beside their own lease.
func (s *seeder) addHelper(b *seeding.Batch, run *story.Run, dice story.Dice) {
	kind, pool, size := domain.SandboxHolder, run.SandboxPool, resources("1", "2")
	switch {
	case run.Age%10 == 2:
		kind, pool, size = domain.PipelineHolder, buildPool, resources("4", "8")
	case run.Age%3 != 0:
		return
	}
	part := run.Last()
	part.Span = story.Span{Start: part.At(0.2), End: part.At(0.5 + 0.3*dice.Float64())}
	part.FencingToken += part.Start.Sub(run.Last().Start).Milliseconds()
	s.finished(b, newLease(run, part, dice, kind, pool, size), part, domain.Released)
}

var holderPrefixes = map[domain.LeaseHolderKind]string{
	domain.RunHolder: "agent-", domain.SandboxHolder: "sandbox-", domain.PipelineHolder: "build-",
}

func newLease(run *story.Run, attempt story.Attempt, dice story.Dice, kind domain.LeaseHolderKind, pool string, size domain.Resources) *domain.CapacityLease {
	return &domain.CapacityLease{
		ID: dice.ID(attempt.Start), ProjectID: run.Project, RunID: &run.ID, AttemptID: &attempt.ID,
		HolderKind: kind, HolderID: holderPrefixes[kind] + dice.Hex(8), PoolID: pool, Resources: size, State: domain.Pending,
	}
}

// requested records a request, with the state that it was answered with.
func (s *seeder) requested(b *seeding.Batch, lease *domain.CapacityLease, at time.Time, why string, token *int64) {
	terms := &domain.LeaseTerms{LeaseID: lease.ID, RequestedAt: at, RequestedBy: seeding.Agent, FencingToken: token}
	if token != nil {
		terms.PricePerHourUsd = s.priceOf(lease)
	}
	seeding.Add(b, terms)
	b.Record(repo.LeaseSubject(lease.ID), at, seeding.Agent, "leaseRequest", command.Change{To: lease.State, Detail: why})
	s.counters.LastFencingToken = max(s.counters.LastFencingToken, *cmp.Or(token, new(int64)))
}

func (s *seeder) deny(b *seeding.Batch, lease *domain.CapacityLease, at time.Time) {
	lease.Resources = resources("32", "128")
	why, _ := s.snapshot.Denial(lease.Claim(ttlSeconds)) // refuses only a pool that was not set up
	lease = lease.Ended(domain.Denied, at)
	s.requested(b, lease, at, why, nil)
	seeding.Add(b, lease)
}

func (s *seeder) giveUp(b *seeding.Batch, lease *domain.CapacityLease, waited story.Span) {
	s.requested(b, lease, waited.Start, "", nil)
	b.Record(repo.LeaseSubject(lease.ID), waited.End, seeding.Agent, "leaseCancel", command.Change{From: domain.Pending, To: domain.Cancelled})
	seeding.Add(b, lease.Ended(domain.Cancelled, waited.End))
}

func (s *seeder) queue(b *seeding.Batch, lease *domain.CapacityLease, at time.Time) {
	s.counters.LastTicket++
	s.counters.Review(s.tenant.Span.End)
	wait := &domain.LeaseWait{Ticket: s.counters.LastTicket, LeaseID: lease.ID, Claim: lease.Claim(ttlSeconds), Since: at, Deadline: s.tenant.Horizon}
	s.snapshot.Join(wait, &s.counters)
	s.requested(b, lease, at, domain.Explain(s.snapshot.Blockers(wait.Claim)), nil)
	seeding.Add(b, lease)
	seeding.Add(b, wait)
}

func (s *seeder) hold(b *seeding.Batch, lease *domain.CapacityLease, attempt story.Attempt) {
	lease = lease.Grant(attempt.Start, ttlSeconds)
	lease.ExpiresAt = &s.tenant.Horizon
	s.snapshot.Enter(lease)
	s.tell(lease)
	s.requested(b, lease, attempt.Start, "", &attempt.FencingToken)
	seeding.Add(b, lease)
}

func (s *seeder) finished(b *seeding.Batch, lease *domain.CapacityLease, attempt story.Attempt, state domain.LeaseState) {
	lease = lease.Grant(attempt.Start, ttlSeconds)
	s.requested(b, lease, attempt.Start, "", &attempt.FencingToken)
	actor, action, change := seeding.Agent, "leaseRelease", command.Change{From: domain.Granted, To: state}
	switch state {
	case domain.Expired:
		lease.ExpiresAt, change.Step, change.Detail = &attempt.End, repo.StepExpire, repo.WhyExpired
	case domain.Revoked:
		actor, action, change.Detail = seeding.Operator, "leaseRevoke", "the agent had stopped making progress"
	}
	b.Record(repo.LeaseSubject(lease.ID), attempt.End, actor, action, change)
	lease = lease.Ended(state, attempt.End)
	s.used.Enter(lease, attempt.End)
	s.tell(lease)
	seeding.Add(b, lease)
}

func (s *seeder) finish(b *seeding.Batch) {
	seeding.Add(b, &s.counters)
	seeding.Add(b, s.snapshot.Lanes...)
	seeding.Add(b, s.used.Entries()...)
}

func (s *seeder) priceOf(lease *domain.CapacityLease) *decimal.Decimal {
	return s.snapshot.Sites[lease.PoolID].Shape.PriceOf(lease.Resources)
}

func (s *seeder) tell(lease *domain.CapacityLease) {
	s.tenant.Tell(*lease.RunID, story.Outcome{ID: lease.ID, GrantedAt: lease.GrantedAt, ReleasedAt: lease.ReleasedAt, PricePerHourUsd: s.priceOf(lease)})
}
