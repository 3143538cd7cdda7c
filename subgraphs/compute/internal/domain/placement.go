package domain

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Placement is a stored decision.
type Placement struct {
	ID               uuid.UUID        `bun:"PlacementId"`
	TenantID         string           `bun:"TenantId"`
	DeploymentID     string           `bun:"DeploymentId" for:"deploymentId"`
	RunID            *uuid.UUID       `bun:"RunId" for:"run"`
	RequirementsJSON graph.JSON       `bun:"RequirementsJson" for:"requirementsJson requirements"`
	CandidatesJSON   graph.JSON       `bun:"CandidatesJson" for:"candidatesJson candidates"`
	ChosenPoolID     *string          `bun:"ChosenPoolId"`
	Outcome          PlacementOutcome `bun:"Outcome"`
	DecidedAt        time.Time        `bun:"DecidedAt"`
}

// TableName implements store.Row.
func (Placement) TableName() string { return "PlacementDecisions" }

// IsEntity marks the type for gqlgen.
func (Placement) IsEntity() {}

// Run returns the run that the placement was for, or nil.
func (p *Placement) Run() *entity.Run { return entity.RunOf(p.RunID) }

// Requirements is the typed view of RequirementsJSON.
func (p *Placement) Requirements() *PlacementRequirements {
	r := graph.DecodeJSON[PlacementRequirements](p.RequirementsJSON)
	if r == nil || r.Model == "" || r.VRAMGB == 0 || (r.MinSecurityBoundary != nil && !graph.IsMember(*r.MinSecurityBoundary)) {
		return nil
	}
	return r
}

// Candidates is the typed view of CandidatesJSON.
func (p *Placement) Candidates() []*PlacementCandidate {
	candidates := graph.DecodeJSON[[]*PlacementCandidate](p.CandidatesJSON)
	if candidates == nil || slices.ContainsFunc(*candidates, (*PlacementCandidate).foreign) {
		return nil
	}
	return *candidates
}

// PlacementRequirements is what a model needs of a pool.
type PlacementRequirements struct {
	Model               string            `json:"model"`
	VRAMGB              int               `json:"vramGb"`
	Regions             []string          `json:"regions,omitempty"`
	GPUTypes            []string          `json:"gpuTypes,omitempty"`
	MinSecurityBoundary *SecurityBoundary `json:"minSecurityBoundary,omitempty"`
	MaxPricePerHourUSD  *decimal.Decimal  `json:"maxPricePerHourUsd,omitempty"`
}

// PlacementCandidate is how one pool fared. It has a score or rejections, never both.
type PlacementCandidate struct {
	PoolID              string               `json:"poolId"`
	Chosen              bool                 `json:"chosen,omitempty"`
	PricePerHourUSD     decimal.Decimal      `json:"pricePerHourUsd"`
	Warm                bool                 `json:"warm,omitempty"`
	ExpectedWaitSeconds *decimal.Decimal     `json:"expectedWaitSeconds,omitempty"`
	Score               *decimal.Decimal     `json:"score,omitempty"`
	Evicts              []string             `json:"evicts,omitempty"`
	Rejections          []PlacementRejection `json:"rejections,omitempty"`
}

// foreign reports whether another writer's JSON only happened to decode.
func (c *PlacementCandidate) foreign() bool {
	return c == nil || c.PoolID == "" || (c.ExpectedWaitSeconds == nil) == (c.Rejections == nil) ||
		slices.ContainsFunc(c.Rejections, func(r PlacementRejection) bool { return !graph.IsMember(r.Reason) })
}

// PlacementRejection is one reason why a pool could not be chosen.
type PlacementRejection struct {
	Reason  PlacementRejectionReason `json:"reason"`
	Message string                   `json:"message"`
}

// PlacementInput is a request for a pool.
type PlacementInput struct {
	rule.Intent
	PlacementRequirements
	DeploymentID string
	RunID        *string
}

// Check refuses what the columns cannot hold, and returns the run's id.
func (in *PlacementInput) Check() (run *uuid.UUID, err error) {
	const requirementsLength = 2000
	var c rule.Check
	c.Name("input.deploymentId", in.DeploymentID, 128)
	run = c.OptionalGUID("input.runId", in.RunID)
	checkModel(&c, in.Model, in.VRAMGB)
	for i, region := range in.Regions {
		c.Name(fmt.Sprint("input.regions.", i), region, regionLength)
	}
	for i, gpuType := range in.GPUTypes {
		c.Name(fmt.Sprint("input.gpuTypes.", i), gpuType, gpuTypeLength)
	}
	if in.MinSecurityBoundary != nil {
		c.Enum("input.minSecurityBoundary", *in.MinSecurityBoundary)
	}
	c.OptionalDecimal("input.maxPricePerHourUsd", in.MaxPricePerHourUSD, 10, 4)
	if c.Err() == nil {
		longest := "input.regions"
		if len(graph.EncodeJSON(in.GPUTypes)) > len(graph.EncodeJSON(in.Regions)) {
			longest = "input.gpuTypes"
		}
		c.That(rule.Length(string(graph.EncodeJSON(in.PlacementRequirements))) <= requirementsLength,
			longest, "is too long: the requirements must fit in %d characters of JSON", requirementsLength)
	}
	return run, c.Err()
}

// PlacementFilter says which placements to list.
type PlacementFilter struct {
	rule.Picks
	Outcomes     []PlacementOutcome
	DeploymentID *string
	During       *rule.TimeRange
}
