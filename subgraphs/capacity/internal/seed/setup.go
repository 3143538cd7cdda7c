package seed

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
)

const buildPool = "builds"

func resources(cpu, memoryGb string) domain.Resources {
	return domain.Resources{CPU: decimal.RequireFromString(cpu), MemoryGb: decimal.RequireFromString(memoryGb)}
}

var pools = []struct {
	id              string
	kind            domain.WorkerPoolKind
	region, profile string
	node            domain.Resources
	min, size, max  int
	// mutation put the pool into state, unless that is Active.
	mutation string
	state    domain.WorkerPoolState
}{
	{story.AgentPools[0], domain.AgentPool, "us-east", "general-8x32", resources("8", "32"), 1, 3, 12, "", domain.Active},
	{story.AgentPools[1], domain.AgentPool, "eu-west", "general-8x32", resources("8", "32"), 1, 2, 8, "", domain.Active},
	{story.SandboxPools[0], domain.SandboxPool, "us-east", "microvm-4x16", resources("4", "16"), 1, 2, 10, "", domain.Active},
	{story.SandboxPools[1], domain.SandboxPool, "eu-west", "microvm-4x16", resources("4", "16"), 1, 2, 6, "", domain.Active},
	{buildPool, domain.BuildPool, "us-east", "compute-16x32", resources("16", "32"), 0, 1, 6, "", domain.Active},
	{"agents-spot", domain.AgentPool, "us-west", "spot-8x32", resources("8", "32"), 0, 1, 20, "workerPoolDrain", domain.Draining},
	{"builds-arm", domain.BuildPool, "eu-west", "arm-16x32", resources("16", "32"), 0, 0, 4, "workerPoolTakeOffline", domain.Offline},
	{"agents-2024", domain.AgentPool, "us-east", "general-4x16", resources("4", "16"), 0, 0, 8, "workerPoolRetire", domain.Retired},
}

func (s *seeder) setUp(b *seeding.Batch) {
	s.addPools(b)
	s.addQuotas(b)
	s.snapshot = s.holdings.Snapshot(domain.DefaultPolicy())
}

func (s *seeder) addPools(b *seeding.Batch) {
	at := s.tenant.Span.Start
	for _, p := range pools {
		pool := &domain.WorkerPool{
			ID: p.id, Kind: p.kind, SecurityBoundary: "Tenant", Region: p.region, NodeProfile: p.profile,
			MinSize: p.min, MaxSize: p.max, CurrentSize: p.size, State: p.state,
		}
		if p.kind == domain.SandboxPool {
			pool.SecurityBoundary = "Isolated"
		}
		shape := &domain.NodeShape{PoolID: p.id, Resources: p.node}
		if p.kind != domain.BuildPool { // so that some time is unpriced
			shape.PricePerHourUsd = new(p.node.CPU.Mul(decimal.New(48, -3)))
		}
		s.holdings.Pools, s.holdings.Shapes = append(s.holdings.Pools, pool), append(s.holdings.Shapes, shape)
		b.Record(repo.PoolSubject(p.id), at, seeding.Admin, "workerPoolUpsert", command.Change{To: domain.Active, Detail: pool.Describe(shape)})
		if p.state != domain.Active {
			b.Record(repo.PoolSubject(p.id), s.tenant.Span.At(0.8), seeding.Admin, p.mutation, command.Change{From: domain.Active, To: p.state})
		}
	}
	seeding.Add(b, s.holdings.Pools...)
	seeding.Add(b, s.holdings.Shapes...)
}

func (s *seeder) addQuotas(b *seeding.Batch) {
	const minutesPerDay = int(24 * time.Hour / time.Minute)
	perAttempt := resources("8", "32")
	inputs := []domain.QuotaInput{
		{
			ConcurrentRuns: new(25), ConcurrentSandboxes: new(40), ExecutionMinutesPerDay: new(20 * minutesPerDay),
			CPUPerAttempt: new(decimal.NewFromInt(16)), MemoryGbPerAttempt: new(decimal.NewFromInt(64)), Source: new("Plan"),
		},
		{
			ProjectID: &story.Projects[0], ConcurrentRuns: new(s.runsAtOnce()), ExecutionMinutesPerDay: new(6 * minutesPerDay),
			CPUPerAttempt: &perAttempt.CPU, MemoryGbPerAttempt: &perAttempt.MemoryGb,
		},
		{ProjectID: &story.Projects[1], ConcurrentRuns: new(10), ConcurrentSandboxes: new(10), ExecutionMinutesPerDay: new(5 * minutesPerDay)},
		{ProjectID: &story.Projects[2], ConcurrentRuns: new(8), CPUPerAttempt: &perAttempt.CPU, Source: new("Plan")},
	}
	dice, at := s.tenant.Dice("quotas"), s.tenant.Span.Start
	for i, in := range inputs {
		quota := in.Quota(dice.ID(at.Add(time.Duration(i) * time.Millisecond)))
		s.holdings.Quotas = append(s.holdings.Quotas, quota)
		b.Record(repo.QuotaSubject(quota.ID), at, seeding.Admin, "quotaSet", command.Change{Detail: quota.Describe()})
	}
	seeding.Add(b, s.holdings.Quotas...)
}

// runsAtOnce is the first project's limit, which the Working runs must fill for others to queue.
// A short story has fewer than all three of them.
func (s *seeder) runsAtOnce() int {
	const allWorking, enoughRuns = 3, 20
	if s.tenant.Count >= enoughRuns {
		return allWorking
	}
	working := 0
	for run := range s.tenant.Runs() {
		if run.Phase == story.Working {
			working++
		}
	}
	return max(working, 1)
}
