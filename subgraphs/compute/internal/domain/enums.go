// Package domain holds the compute service's rows and its pure rules.
package domain

import "github.com/rungraph/rungraph/graph"

// ComputePoolKind is how a pool is bought.
type ComputePoolKind string

// The kinds of pool.
const (
	Dedicated  ComputePoolKind = "DEDICATED"
	SharedPool ComputePoolKind = "SHARED"
	Serverless ComputePoolKind = "SERVERLESS"
	Spot       ComputePoolKind = "SPOT"
)

// Members implements graph.Enum.
func (ComputePoolKind) Members() []string {
	return graph.Members(Dedicated, SharedPool, Serverless, Spot)
}

// ComputePoolState is whether a pool takes placements.
type ComputePoolState string

// The states of a pool.
const (
	Ready    ComputePoolState = "READY"
	Cold     ComputePoolState = "COLD"
	Draining ComputePoolState = "DRAINING"
	Offline  ComputePoolState = "OFFLINE"
	Retired  ComputePoolState = "RETIRED"
)

// Members implements graph.Enum.
func (ComputePoolState) Members() []string {
	return graph.Members(Ready, Cold, Draining, Offline, Retired)
}

// SecurityBoundary is how far a pool is kept apart from others.
type SecurityBoundary string

// The boundaries, weakest first.
const (
	SharedBoundary   SecurityBoundary = "SHARED"
	TenantBoundary   SecurityBoundary = "TENANT"
	IsolatedBoundary SecurityBoundary = "ISOLATED"
)

// Members implements graph.Enum.
func (SecurityBoundary) Members() []string {
	return graph.Members(SharedBoundary, TenantBoundary, IsolatedBoundary)
}

// PlacementOutcome is what a placement decided.
type PlacementOutcome string

// The outcomes of a placement.
const (
	PlacedWarm     PlacementOutcome = "PLACED_WARM"
	PlacedCold     PlacementOutcome = "PLACED_COLD"
	NoCapacity     PlacementOutcome = "NO_CAPACITY"
	NoEligiblePool PlacementOutcome = "NO_ELIGIBLE_POOL"
)

// Members implements graph.Enum.
func (PlacementOutcome) Members() []string {
	return graph.Members(PlacedWarm, PlacedCold, NoCapacity, NoEligiblePool)
}

// PlacementRejectionReason is a test that a pool can fail. It is stored by name, inside JSON.
type PlacementRejectionReason string

// The tests, in the order in which they are listed.
const (
	RejectedState    PlacementRejectionReason = "STATE"
	RejectedRegion   PlacementRejectionReason = "REGION"
	RejectedGPUType  PlacementRejectionReason = "GPU_TYPE"
	RejectedVRAM     PlacementRejectionReason = "VRAM"
	RejectedBoundary PlacementRejectionReason = "SECURITY_BOUNDARY"
	RejectedPrice    PlacementRejectionReason = "PRICE"
	RejectedStale    PlacementRejectionReason = "STALE_TELEMETRY"
)

// Members implements graph.Enum.
func (PlacementRejectionReason) Members() []string {
	return graph.Members(RejectedState, RejectedRegion, RejectedGPUType, RejectedVRAM, RejectedBoundary, RejectedPrice, RejectedStale)
}
