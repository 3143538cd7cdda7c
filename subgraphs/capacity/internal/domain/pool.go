package domain

import (
	"cmp"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// WorkerPoolKind is the work that a pool is meant for.
type WorkerPoolKind string

// The kinds of pool.
const (
	AgentPool   WorkerPoolKind = "AGENT"
	SandboxPool WorkerPoolKind = "SANDBOX"
	BuildPool   WorkerPoolKind = "BUILD"
)

// Members implements graph.Enum.
func (WorkerPoolKind) Members() []string { return graph.Members(AgentPool, SandboxPool, BuildPool) }

// WorkerPoolState is whether a pool grants leases.
type WorkerPoolState string

// The states of a pool.
const (
	Active   WorkerPoolState = "ACTIVE"
	Draining WorkerPoolState = "DRAINING"
	Offline  WorkerPoolState = "OFFLINE"
	Retired  WorkerPoolState = "RETIRED"
)

// Members implements graph.Enum.
func (WorkerPoolState) Members() []string { return graph.Members(Active, Draining, Offline, Retired) }

// inWords returns a state as a message names it.
func inWords[S ~string](state S) string {
	if state == graph.Unknown {
		return "in an unknown state"
	}
	return rule.Words(state)
}

// WorkerPool is a number of nodes of one shape.
type WorkerPool struct {
	ID               string          `bun:"PoolId"`
	TenantID         string          `bun:"TenantId"`
	Kind             WorkerPoolKind  `bun:"Kind"`
	SecurityBoundary string          `bun:"SecurityBoundary"`
	Region           string          `bun:"Region"`
	NodeProfile      string          `bun:"NodeProfile"`
	MinSize          int             `bun:"MinSize"`
	MaxSize          int             `bun:"MaxSize"`
	CurrentSize      int             `bun:"CurrentSize"`
	Utilization      decimal.Decimal `bun:"Utilisation"`
	State            WorkerPoolState `bun:"State"`
}

// TableName implements store.Row.
func (WorkerPool) TableName() string { return "WorkerPools" }

// IsEntity marks the type for gqlgen.
func (WorkerPool) IsEntity() {}

// NodeShape is what one node of a pool holds. A pool that another application created has none.
type NodeShape struct {
	TenantID string `bun:"TenantId"`
	PoolID   string `bun:"PoolId"`
	Resources
	PricePerHourUsd *decimal.Decimal `bun:"PricePerHourUsd"`
}

// PriceOf returns what an hour of a part of a node costs, by the larger of its two shares, or nil if the node has no price.
func (n *NodeShape) PriceOf(part Resources) *decimal.Decimal {
	const places = 9
	if n.PricePerHourUsd == nil {
		return nil
	}
	part = part.least(n.Resources)
	return new(decimal.Max(n.PricePerHourUsd.Mul(part.CPU).DivRound(n.CPU, places), n.PricePerHourUsd.Mul(part.MemoryGb).DivRound(n.MemoryGb, places)))
}

// TableName implements store.Row.
func (NodeShape) TableName() string { return "CapacityNodeShapes" }

// SandboxLease is the tools service's entity, to which this one adds the pool.
type SandboxLease struct{ ID, PoolID string }

// IsEntity marks the type for gqlgen.
func (SandboxLease) IsEntity() {}

// WorkerPoolFilter says which pools to list.
type WorkerPoolFilter struct {
	States []WorkerPoolState
	Kinds  []WorkerPoolKind
	Region *string
}

// WorkerPoolInput is a pool's settings.
type WorkerPoolInput struct {
	rule.Intent
	ID                                    string
	Kind                                  WorkerPoolKind
	SecurityBoundary, Region, NodeProfile string
	NodeCPU, NodeMemoryGb                 decimal.Decimal
	NodePricePerHourUsd                   *decimal.Decimal
	MinSize, MaxSize, CurrentSize         int
}

// node is rounded down to its columns, so that it never promises more than it has.
func (in WorkerPoolInput) node() Resources {
	return Resources{in.NodeCPU.RoundDown(amountDecimals), in.NodeMemoryGb.RoundDown(amountDecimals)}
}

// Check refuses settings that cannot be stored or that contradict each other.
func (in WorkerPoolInput) Check() error {
	var check rule.Check
	check.Name("input.id", in.ID, IDLength)
	check.Enum("input.kind", in.Kind)
	check.Name("input.securityBoundary", in.SecurityBoundary, labelLength)
	check.Name("input.region", in.Region, labelLength)
	check.Name("input.nodeProfile", in.NodeProfile, IDLength)
	checkAmount(&check, "input.nodeCpu", in.node().CPU)
	checkAmount(&check, "input.nodeMemoryGb", in.node().MemoryGb)
	check.OptionalDecimal("input.nodePricePerHourUsd", in.NodePricePerHourUsd, 12, 6)
	hasMin := check.Int("input.minSize", in.MinSize, 0, rule.MaxInt)
	hasMax := check.Int("input.maxSize", in.MaxSize, 0, rule.MaxInt)
	ceiling := rule.MaxInt
	if hasMin && hasMax && check.That(in.MinSize <= in.MaxSize, "input.minSize", "must not be above maxSize, which is %d", in.MaxSize) {
		ceiling = in.MaxSize
	}
	check.Int("input.currentSize", in.CurrentSize, 0, ceiling)
	return check.Err()
}

// Apply returns the pool and its shape with these settings. existing is nil for a new pool.
func (in WorkerPoolInput) Apply(existing *WorkerPool) (*WorkerPool, *NodeShape, error) {
	pool := WorkerPool{ID: in.ID, State: Active}
	if existing != nil {
		if err := existing.refuseIfRetired("input.id"); err != nil {
			return nil, nil, err
		}
		pool = *existing
	}
	pool.Kind, pool.SecurityBoundary, pool.Region, pool.NodeProfile = in.Kind, in.SecurityBoundary, in.Region, in.NodeProfile
	pool.MinSize, pool.MaxSize, pool.CurrentSize = in.MinSize, in.MaxSize, in.CurrentSize
	return &pool, &NodeShape{PoolID: in.ID, Resources: in.node(), PricePerHourUsd: in.NodePricePerHourUsd}, nil
}

// Describe returns the pool's size for its history.
func (p *WorkerPool) Describe(shape *NodeShape) string {
	return fmt.Sprintf("%d nodes (%d to %d) of %s, each with %s, in %s",
		p.CurrentSize, p.MinSize, p.MaxSize, p.NodeProfile, shape.describe(), p.Region)
}

func (p *WorkerPool) refuseIfRetired(field string) error {
	if p.State == Retired {
		return rule.Refuse(rule.WrongState, field, "the pool is retired")
	}
	return nil
}

// Resized returns the pool with that many nodes.
func (p WorkerPool) Resized(size int) (*WorkerPool, error) {
	var check rule.Check
	if !check.Int("currentSize", size, 0, p.MaxSize) {
		return nil, check.Err()
	}
	p.CurrentSize = size
	return &p, p.refuseIfRetired("id")
}

// CanBecome refuses a change of state, given the number of leases that the pool holds.
func (p *WorkerPool) CanBecome(state WorkerPoolState, held int) error {
	switch {
	case p.State == state:
		return rule.Refuse(rule.WrongState, "id", "the pool is already %s", inWords(state))
	case p.State == Retired || p.State == graph.Unknown:
		return rule.Refuse(rule.WrongState, "id", "the pool is %s", inWords(p.State))
	case state == Retired && held > 0:
		return rule.Refuse(rule.WrongState, "id", "the pool still has leases held (%d); drain it and wait, or revoke them", held)
	}
	return nil
}

// Options returns the mutations that apply to the pool.
func (p *WorkerPool) Options(held int) []rule.Option {
	return []rule.Option{
		{Mutation: "workerPoolUpsert", Refusal: p.refuseIfRetired("input.id")},
		{Mutation: "workerPoolResize", Refusal: p.refuseIfRetired("id")},
		{Mutation: "workerPoolActivate", Refusal: p.CanBecome(Active, held)},
		{Mutation: "workerPoolDrain", Refusal: p.CanBecome(Draining, held)},
		{Mutation: "workerPoolTakeOffline", Refusal: p.CanBecome(Offline, held)},
		{Mutation: "workerPoolRetire", Refusal: p.CanBecome(Retired, held)},
	}
}

// Site is a pool with its nodes' shape, which may be nil, and what is leased from it.
type Site struct {
	Pool   *WorkerPool
	Shape  *NodeShape
	Leases int
	held   Resources
}

func (s *Site) grants() bool { return s != nil && s.Shape != nil && s.Pool.State == Active }

func (s *Site) capacity() Resources { return s.Shape.times(s.Pool.CurrentSize) }

func (s *Site) free() Resources { return s.capacity().minus(s.held) }

// Utilization is the leased share of the pool's CPU or of its memory, whichever is greater. With
// no shape to go by, it is what the pool's row says.
func (s *Site) Utilization() decimal.Decimal {
	const decimals = 4
	if s.Shape == nil {
		return s.Pool.Utilization
	}
	share := func(held, capacity decimal.Decimal) decimal.Decimal {
		if !held.IsPositive() {
			return decimal.Zero
		}
		return held.DivRound(decimal.Max(held, capacity), decimals)
	}
	capacity := s.capacity()
	return decimal.Max(share(s.held.CPU, capacity.CPU), share(s.held.MemoryGb, capacity.MemoryGb))
}

// neededSize is the number of nodes that hold what is leased, kept within the pool's range.
func (s *Site) neededSize() int {
	if s.Pool.State == Retired {
		return 0
	}
	nodes := decimal.Max(s.held.CPU.Div(s.Shape.CPU), s.held.MemoryGb.Div(s.Shape.MemoryGb)).Ceil()
	return min(max(int(nodes.IntPart()), s.Pool.MinSize), s.Pool.MaxSize)
}

// WorkerPoolLoad is what a pool has leased out, and what it could.
type WorkerPoolLoad struct {
	Leases int
	Resources
	CPUCapacity, MemoryGbCapacity *decimal.Decimal
}

// Load returns what the pool has leased out.
func (s *Site) Load() *WorkerPoolLoad {
	load := &WorkerPoolLoad{Leases: s.Leases, Resources: s.held}
	if s.Shape != nil {
		capacity := s.capacity()
		load.CPUCapacity, load.MemoryGbCapacity = &capacity.CPU, &capacity.MemoryGb
	}
	return load
}

// VersionWith returns a token of the settings of a pool and of its shape. Either may be nil.
func (p *WorkerPool) VersionWith(shape *NodeShape) string {
	if p == nil {
		return rule.NoVersion
	}
	shape = cmp.Or(shape, &NodeShape{})
	return rule.VersionOf(p.Kind, p.SecurityBoundary, p.Describe(shape), shape.PricePerHourUsd)
}

// WorkerPoolProject is what one project has in a pool.
type WorkerPoolProject struct {
	Project         *entity.Project
	Leases, Waiting int
}
