// Package domain holds the rows and the rules of rollouts. A Step takes a rollout's Standing, a
// command and the time, and collects what changes.
package domain

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// The lengths of columns.
const (
	ProductIDLength = 128
	guardNameLength = 128
	idLength        = 256
	messageLength   = 1000
	guardsLength    = 2000
)

// RolloutKind is what a rollout ships.
type RolloutKind string

// The kinds of rollout.
const (
	KindProductRelease RolloutKind = "PRODUCT_RELEASE"
	KindAssetRelease   RolloutKind = "ASSET_RELEASE"
	KindRollback       RolloutKind = "ROLLBACK"
)

// Members implements graph.Enum.
func (RolloutKind) Members() []string {
	return graph.Members(KindProductRelease, KindAssetRelease, KindRollback)
}

// RolloutState is where a rollout stands.
type RolloutState string

// The states of a rollout.
const (
	AwaitingApproval RolloutState = "AWAITING_APPROVAL"
	Approved         RolloutState = "APPROVED"
	Running          RolloutState = "RUNNING"
	Paused           RolloutState = "PAUSED"
	Halted           RolloutState = "HALTED"
	Completed        RolloutState = "COMPLETED"
	Aborted          RolloutState = "ABORTED"
	RollingBack      RolloutState = "ROLLING_BACK"
	RolledBack       RolloutState = "ROLLED_BACK"
	Rejected         RolloutState = "REJECTED"
)

// Members implements graph.Enum.
func (RolloutState) Members() []string {
	return graph.Members(AwaitingApproval, Approved, Running, Paused, Halted, Completed, Aborted, RollingBack, RolledBack, Rejected)
}

// Groups of states.
var (
	Unstarted = []RolloutState{AwaitingApproval, Approved}
	// Active states are those of which a product has one rollout at a time.
	Active     = []RolloutState{Running, Paused, Halted, RollingBack}
	Unfinished = slices.Concat(Unstarted, Active)
	Final      = []RolloutState{Completed, Aborted, RolledBack, Rejected}
)

// IsFinal reports whether nothing can follow the state.
func (s RolloutState) IsFinal() bool { return slices.Contains(Final, s) }

// Rollout is one release on its way to a product's instances.
type Rollout struct {
	ID                   uuid.UUID    `bun:"RolloutId"`
	TenantID             string       `bun:"TenantId"`
	ProductID            string       `bun:"ProductId"`
	Kind                 RolloutKind  `bun:"Kind"`
	TargetReleaseID      *uuid.UUID   `bun:"TargetReleaseId"`
	TargetAssetReleaseID *string      `bun:"TargetAssetReleaseId"`
	SourceRunID          *uuid.UUID   `bun:"SourceRunId"`
	WavesJSON            graph.JSON   `bun:"WavesJson" for:"wavesJson plannedWaves"`
	GuardsJSON           graph.JSON   `bun:"GuardsJson" for:"guardsJson guards"`
	ApprovalID           *uuid.UUID   `bun:"ApprovalId"`
	State                RolloutState `bun:"State"`
	CurrentWave          int          `bun:"CurrentWave"`
	RequestedBy          string       `bun:"RequestedBy"`
	StartedAt            *time.Time   `bun:"StartedAt"`
	CompletedAt          *time.Time   `bun:"CompletedAt"`

	// Standing is set if the row was read as part of one.
	Standing *Standing `bun:"-"`
}

// TableName implements store.Row.
func (Rollout) TableName() string { return "Rollouts" }

// IsEntity marks the type for gqlgen.
func (Rollout) IsEntity() {}

// SourceRun returns the run whose change the rollout ships.
func (r *Rollout) SourceRun() *entity.Run { return entity.RunOf(r.SourceRunID) }

// TargetAssetRelease returns the agent or tool release that the rollout ships.
func (r *Rollout) TargetAssetRelease() *entity.AssetRelease {
	return entity.AssetReleaseOf(r.TargetAssetReleaseID)
}

// Target returns what the rollout ships.
func (r *Rollout) Target() *RolloutTarget { return targetOf(r.TargetReleaseID, r.TargetAssetReleaseID) }

// RolloutTarget is a release that instances can run.
type RolloutTarget struct {
	ReleaseID      *uuid.UUID
	AssetReleaseID *string
}

func targetOf(release *uuid.UUID, assetRelease *string) *RolloutTarget {
	if release == nil && assetRelease == nil {
		return nil
	}
	return &RolloutTarget{release, assetRelease}
}

func (t *RolloutTarget) String() string {
	if t.ReleaseID != nil {
		return "release " + t.ReleaseID.String()
	}
	return *t.AssetReleaseID
}

// RolloutFilter says which rollouts to list.
type RolloutFilter struct {
	rule.Picks
	States                      []RolloutState
	Kinds                       []RolloutKind
	MadeWithTool, MadeByRelease *string
	ProductID                   *string
	SourceRunID                 *uuid.UUID
	TargetReleaseID             *uuid.UUID
	TargetAssetReleaseID        *string
	ApprovalID                  *uuid.UUID
	During                      *rule.TimeRange
}
