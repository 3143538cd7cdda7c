package domain

import (
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
)

// RolloutEventKind is a kind of thing that happens to a rollout.
type RolloutEventKind string

// The kinds of event.
const (
	EventPlanned          RolloutEventKind = "PLANNED"
	EventApproved         RolloutEventKind = "APPROVED"
	EventRejected         RolloutEventKind = "REJECTED"
	EventStarted          RolloutEventKind = "STARTED"
	EventPaused           RolloutEventKind = "PAUSED"
	EventResumed          RolloutEventKind = "RESUMED"
	EventHalted           RolloutEventKind = "HALTED"
	EventAborted          RolloutEventKind = "ABORTED"
	EventCompleted        RolloutEventKind = "COMPLETED"
	EventRollingBack      RolloutEventKind = "ROLLING_BACK"
	EventRolledBack       RolloutEventKind = "ROLLED_BACK"
	EventWaveDeploying    RolloutEventKind = "WAVE_DEPLOYING"
	EventWaveBaking       RolloutEventKind = "WAVE_BAKING"
	EventWaveBaked        RolloutEventKind = "WAVE_BAKED"
	EventWaveSucceeded    RolloutEventKind = "WAVE_SUCCEEDED"
	EventWaveFailed       RolloutEventKind = "WAVE_FAILED"
	EventWaveRollingBack  RolloutEventKind = "WAVE_ROLLING_BACK"
	EventWaveRolledBack   RolloutEventKind = "WAVE_ROLLED_BACK"
	EventInstanceReported RolloutEventKind = "INSTANCE_REPORTED"
	EventGuardRead        RolloutEventKind = "GUARD_READ"
	EventGateOverridden   RolloutEventKind = "GATE_OVERRIDDEN"
	EventGatesUnjudged    RolloutEventKind = "GATES_UNJUDGED"
)

// Members implements graph.Enum.
func (RolloutEventKind) Members() []string {
	return graph.Members(EventPlanned, EventApproved, EventRejected, EventStarted, EventPaused, EventResumed, EventHalted,
		EventAborted, EventCompleted, EventRollingBack, EventRolledBack, EventWaveDeploying, EventWaveBaking, EventWaveBaked,
		EventWaveSucceeded, EventWaveFailed, EventWaveRollingBack, EventWaveRolledBack, EventInstanceReported, EventGuardRead,
		EventGateOverridden, EventGatesUnjudged)
}

// RolloutEvent is one thing that happened to a rollout.
type RolloutEvent struct {
	TenantID   string           `bun:"TenantId"`
	RolloutID  uuid.UUID        `bun:"RolloutId"`
	Sequence   int              `bun:"Sequence"`
	At         time.Time        `bun:"At"`
	Kind       RolloutEventKind `bun:"Kind"`
	State      RolloutState     `bun:"State"`
	WaveIndex  *int             `bun:"WaveIndex"`
	InstanceID *string          `bun:"InstanceId"`
	GuardName  *string          `bun:"GuardName"`
	Actor      string           `bun:"Actor"`
	Message    string           `bun:"Message"`
}

// TableName implements store.Row.
func (RolloutEvent) TableName() string { return "RolloutEvents" }

// RolloutProgress is one message to a subscriber. Event is nil in a snapshot.
type RolloutProgress struct {
	Event *RolloutEvent
	// Latest is called at delivery, which for a slow subscriber can be long after the event.
	Latest func() *Rollout
}

// Rollout returns the rollout as it stands at delivery.
func (p *RolloutProgress) Rollout() *Rollout { return p.Latest() }

// Identity implements engine.Shareable. Subscribers share both rows, and neither ever changes.
func (p *RolloutProgress) Identity() any {
	return struct {
		event   *RolloutEvent
		rollout *Rollout
	}{p.Event, p.Latest()}
}
