package domain

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Policy is the service's section of the config file.
type Policy struct {
	// A pool's score is WaitWeight × its expected wait in seconds + PriceWeight × its price an hour.
	WaitWeight  float64 `yaml:"wait_weight"`
	PriceWeight float64 `yaml:"price_weight"`
	// QueuedRequestTime is the wait that each request in a pool's queue adds.
	QueuedRequestTime time.Duration `yaml:"queued_request_time"`
	// StaleAfter is how old a pool's last report may be.
	StaleAfter time.Duration `yaml:"stale_after"`
}

// DefaultPolicy counts a dollar an hour as one second of waiting.
func DefaultPolicy() Policy {
	return Policy{WaitWeight: 1, PriceWeight: 1, QueuedRequestTime: 5 * time.Second, StaleAfter: 5 * time.Minute}
}

// Check refuses a policy that cannot rank pools.
func (p Policy) Check() error {
	if !(p.WaitWeight >= 0 && p.PriceWeight >= 0) || math.IsInf(p.WaitWeight+p.PriceWeight, 0) || p.QueuedRequestTime < 0 || p.StaleAfter <= 0 {
		return errors.New("wait_weight, price_weight and queued_request_time must be finite and not negative, and stale_after must be positive")
	}
	return nil
}

// Fleet is a snapshot of a tenant's pools, with each one's cache under its id.
type Fleet struct {
	Pools  []*ComputePool
	Caches map[string]Cache
}

// PlacementPreview is a decision, before it is stored.
type PlacementPreview struct {
	Outcome    PlacementOutcome
	Candidates []*PlacementCandidate
	// ChosenPool is nil if no pool was found. Cache is its cache once it serves the model.
	ChosenPool *ComputePool
	Cache      Cache
}

// ChosenPoolID returns the id of ChosenPool, or nil.
func (d *PlacementPreview) ChosenPoolID() *string {
	if d.ChosenPool == nil {
		return nil
	}
	return &d.ChosenPool.ID
}

// Placement returns the row that records the decision.
func (d *PlacementPreview) Placement(id uuid.UUID, in *PlacementInput, run *uuid.UUID, now time.Time) *Placement {
	return &Placement{
		ID: id, DeploymentID: in.DeploymentID, RunID: run, ChosenPoolID: d.ChosenPoolID(), Outcome: d.Outcome, DecidedAt: now,
		RequirementsJSON: graph.EncodeJSON(in.PlacementRequirements), CandidatesJSON: graph.EncodeJSON(d.Candidates),
	}
}

// Decide filters the pools, scores those that pass, and chooses the lowest score.
func (p Policy) Decide(fleet Fleet, need *PlacementRequirements, now time.Time) *PlacementPreview {
	d := &PlacementPreview{Outcome: NoEligiblePool, Candidates: make([]*PlacementCandidate, len(fleet.Pools))}
	for i, pool := range fleet.Pools {
		cache := fleet.Caches[pool.ID]
		c := &PlacementCandidate{
			PoolID: pool.ID, PricePerHourUSD: pool.PricePerHourUSD,
			Warm: cache.Warm(pool, need.Model, need.VRAMGB), Rejections: p.rejections(pool, need, now),
		}
		if c.Rejections == nil {
			p.score(c, pool)
			_, c.Evicts = cache.Use(pool, need.Model, need.VRAMGB, now)
		} else if pool.State != Retired && !slices.ContainsFunc(c.Rejections, PlacementRejection.lasting) {
			d.Outcome = NoCapacity
		}
		d.Candidates[i] = c
	}
	slices.SortFunc(d.Candidates, better)
	if len(d.Candidates) == 0 || d.Candidates[0].Score == nil {
		return d
	}

	best := d.Candidates[0]
	best.Chosen, d.Outcome = true, PlacedCold
	if best.Warm {
		d.Outcome = PlacedWarm
	}
	d.ChosenPool = fleet.Pools[slices.IndexFunc(fleet.Pools, func(pool *ComputePool) bool { return pool.ID == best.PoolID })]
	d.Cache, _ = fleet.Caches[best.PoolID].Use(d.ChosenPool, need.Model, need.VRAMGB, now)
	return d
}

func (p Policy) rejections(pool *ComputePool, need *PlacementRequirements, now time.Time) []PlacementRejection {
	var rejections []PlacementRejection
	reject := func(reason PlacementRejectionReason, format string, args ...any) {
		rejections = append(rejections, PlacementRejection{reason, fmt.Sprintf(format, args...)})
	}
	if pool.CanLoad() != nil {
		reject(RejectedState, "is %s", rule.Words(pool.State))
	}
	if !accepts(need.Regions, pool.Region) {
		reject(RejectedRegion, "is in %s, not %s", pool.Region, strings.Join(need.Regions, " or "))
	}
	if !accepts(need.GPUTypes, pool.GPUType) {
		reject(RejectedGPUType, "has %s, not %s", pool.GPUType, strings.Join(need.GPUTypes, " or "))
	}
	if pool.VRAMGB < need.VRAMGB {
		reject(RejectedVRAM, "has %d GB of VRAM, and the model needs %d", pool.VRAMGB, need.VRAMGB)
	}
	if least := need.MinSecurityBoundary; least != nil && strength(pool.SecurityBoundary) < strength(*least) {
		reject(RejectedBoundary, "has the %s boundary, and at least %s is needed", rule.Words(pool.SecurityBoundary), rule.Words(*least))
	}
	if most := need.MaxPricePerHourUSD; most != nil && pool.PricePerHourUSD.GreaterThan(*most) {
		reject(RejectedPrice, "costs $%s an hour, and at most $%s is allowed", pool.PricePerHourUSD, most)
	}
	if pool.Stale(now, p.StaleAfter) {
		reject(RejectedStale, "last reported %s ago, and at most %s is allowed", now.Sub(*pool.UtilizationReportedAt).Round(time.Second), p.StaleAfter)
	}
	return rejections
}

func accepts(allowed []string, value string) bool {
	return len(allowed) == 0 || slices.ContainsFunc(allowed, func(a string) bool { return strings.EqualFold(a, value) })
}

// strength ranks a boundary. An unknown one is weaker than all.
func strength(boundary SecurityBoundary) int {
	return slices.Index(boundary.Members(), string(boundary))
}

// lasting reports whether waiting cannot cure the rejection.
func (r PlacementRejection) lasting() bool {
	return r.Reason != RejectedState && r.Reason != RejectedStale
}

// score works in decimals, so that equal pools tie exactly.
func (p Policy) score(c *PlacementCandidate, pool *ComputePool) {
	wait := decimal.NewFromFloat(p.QueuedRequestTime.Seconds()).Mul(decimal.NewFromInt(int64(pool.QueueDepth)))
	if !c.Warm {
		wait = wait.Add(decimal.NewFromInt(int64(pool.ColdStartSeconds)))
	}
	c.ExpectedWaitSeconds = &wait
	c.Score = new(wait.Mul(decimal.NewFromFloat(p.WaitWeight)).Add(pool.PricePerHourUSD.Mul(decimal.NewFromFloat(p.PriceWeight))))
}

func better(a, b *PlacementCandidate) int {
	byID := cmp.Compare(a.PoolID, b.PoolID)
	switch {
	case a.Score != nil && b.Score != nil:
		return cmp.Or(a.Score.Cmp(*b.Score), byID)
	case a.Score != nil:
		return -1
	case b.Score != nil:
		return 1
	}
	return byID
}
