// Package seed writes the compute service's part of the seeded history, by the real placement rules.
package seed

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
)

func newPool(id string, kind domain.ComputePoolKind, region string, boundary domain.SecurityBoundary, gpu string, gpus, vram int, price string, coldStart int) *domain.ComputePool {
	return &domain.ComputePool{
		ID: id, Kind: kind, State: domain.Ready, Region: region, SecurityBoundary: boundary,
		GPUType: gpu, GPUCount: gpus, VRAMGB: vram, CPUCores: 16 * gpus, RAMGB: 128 * gpus,
		PricePerHourUSD: decimal.RequireFromString(price), ColdStartSeconds: coldStart, EndpointRef: "https://" + id + ".inference.example",
	}
}

func pools() []*domain.ComputePool {
	return []*domain.ComputePool{
		newPool("a100-eu", domain.Dedicated, "eu-west", domain.TenantBoundary, "A100", 2, 160, "7.34", 55),
		newPool("h100-us", domain.Dedicated, "us-east", domain.IsolatedBoundary, "H100", 2, 160, "13.96", 40),
		newPool("l40s-us", domain.SharedPool, "us-east", domain.SharedBoundary, "L40S", 2, 96, "3.72", 35),
		newPool("a10-spot-ap", domain.Spot, "ap-south", domain.SharedBoundary, "A10", 4, 96, "1.62", 90),
		newPool("burst-us", domain.Serverless, "us-east", domain.SharedBoundary, "H100", 1, 80, "9.5", 120),
		newPool("l4-eu", domain.SharedPool, "eu-west", domain.SharedBoundary, "L4", 2, 48, "1.4", 30),
		newPool("v100-us", domain.Dedicated, "us-east", domain.TenantBoundary, "V100", 4, 64, "9.8", 70),
	}
}

// moves are what happened to pools before the first run.
var moves = map[string]struct {
	action string
	to     domain.ComputePoolState
}{
	"a10-spot-ap": {"computePoolDrain", domain.Draining},
	"burst-us":    {"computePoolSuspend", domain.Cold},
	"l4-eu":       {"computePoolTakeOffline", domain.Offline},
	"v100-us":     {"computePoolRetire", domain.Retired},
}

var needs = []domain.PlacementRequirements{
	{Model: "coder-32b", VRAMGB: 68},
	{Model: "coder-32b", VRAMGB: 68, Regions: []string{"eu-west"}},
	{Model: "coder-7b", VRAMGB: 16, MaxPricePerHourUSD: new(decimal.NewFromInt(8))},
	{Model: "reviewer-14b", VRAMGB: 30, MinSecurityBoundary: new(domain.TenantBoundary)},
	{Model: "planner-70b", VRAMGB: 120, GPUTypes: []string{"H100", "A100"}},
	{Model: "embedder-1b", VRAMGB: 4},
}

// unmet are needs that a run tries first, now and then, before it settles for another.
var unmet = map[int]domain.PlacementRequirements{
	2:  {Model: "coder-7b", VRAMGB: 16, Regions: []string{"ap-south"}},
	13: {Model: "planner-400b", VRAMGB: 810},
}

type seeder struct {
	tenant *story.Tenant
	fleet  domain.Fleet
}

// Seed implements service.Service.Seed.
func Seed(ctx context.Context, db *store.DB, tenant *story.Tenant) error {
	s := seeder{tenant, domain.Fleet{Pools: pools(), Caches: map[string]domain.Cache{}}}
	return seeding.Plan{Before: s.setUp, Run: s.run, After: s.finish}.Write(ctx, db, tenant)
}

func (s seeder) setUp(b *seeding.Batch) {
	at := s.tenant.Span.Start
	for _, pool := range s.fleet.Pools {
		b.Record(repo.PoolSubject(pool.ID), at, seeding.Admin, "computePoolUpsert", command.Change{To: pool.State})
		if move, ok := moves[pool.ID]; ok {
			b.Record(repo.PoolSubject(pool.ID), at.Add(time.Second), seeding.Admin, move.action, command.Change{From: pool.State, To: move.to})
			pool.State = move.to
		}
	}
}

func (s seeder) run(b *seeding.Batch, run *story.Run) {
	if !run.Started() {
		return
	}
	dice := run.Dice("compute")
	place := func(need domain.PlacementRequirements, at time.Time) {
		decision := domain.DefaultPolicy().Decide(s.fleet, &need, at)
		if pool := decision.ChosenPool; pool != nil {
			s.fleet.Caches[pool.ID] = decision.Cache
		}
		in := &domain.PlacementInput{PlacementRequirements: need, DeploymentID: run.Project + "/" + need.Model}
		placement := decision.Placement(dice.ID(at), in, &run.ID, at)
		seeding.Add(b, placement)
		b.Record(repo.PlacementSubject(placement.ID), at, seeding.Agent, "placementDecide", command.Change{To: placement.Outcome})
	}
	if need, ok := unmet[run.Age%30]; ok {
		place(need, run.Attempts[0].At(0.03))
	}
	need := story.Pick(dice, needs...)
	for _, attempt := range run.Attempts {
		place(need, attempt.At(0.05))
	}
}

func (s seeder) finish(b *seeding.Batch) {
	dice := s.tenant.Dice("compute")
	for _, pool := range s.fleet.Pools {
		if pool.State == domain.Ready {
			pool.Utilization, pool.QueueDepth = decimal.New(int64(35+dice.IntN(55)), -2), dice.IntN(3)
			pool.UtilizationReportedAt = &s.tenant.Span.End
		}
	}
	seeding.Add(b, s.fleet.Pools...)
	for _, pool := range s.fleet.Pools {
		seeding.Add(b, s.fleet.Caches[pool.ID]...)
	}
}
