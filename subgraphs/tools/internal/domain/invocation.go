package domain

import (
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// ToolInvocation is one call to a tool.
type ToolInvocation struct {
	ID               uuid.UUID       `bun:"InvocationId"`
	TenantID         string          `bun:"TenantId"`
	ProjectID        string          `bun:"ProjectId" for:"project availableActions"`
	EnvironmentID    *string         `bun:"EnvironmentId" for:"environmentId availableActions"`
	RunID            *uuid.UUID      `bun:"RunId" for:"run availableActions"`
	AttemptID        *uuid.UUID      `bun:"AttemptId" for:"attempt availableActions"`
	FencingToken     *int64          `bun:"FencingToken" for:"fencingToken availableActions"`
	CallerKind       string          `bun:"CallerKind" for:"callerKind availableActions"`
	ToolID           string          `bun:"ToolId"`
	ToolVersion      string          `bun:"ToolVersion" for:"toolVersion tool retry availableActions"`
	RequestHash      string          `bun:"RequestHash" for:"requestHash"`
	IdempotencyKey   string          `bun:"IdempotencyKey" for:"idempotencyKey"`
	DeclaredClass    SideEffectClass `bun:"DeclaredClass" for:"declaredClass"`
	EffectiveClass   SideEffectClass `bun:"EffectiveClass"`
	PolicyDecisionID *uuid.UUID      `bun:"PolicyDecisionId" for:"policyDecisionId policyDecision retry"`
	ApprovalID       *uuid.UUID      `bun:"ApprovalId" for:"approvalId approval"`
	State            InvocationState `bun:"State"`
	SandboxLeaseID   *uuid.UUID      `bun:"SandboxLeaseId" for:"sandboxLeaseId sandboxLease"`
	ResultRef        *string         `bun:"ResultRef" for:"resultRef"`
	ResultHash       *string         `bun:"ResultHash" for:"resultHash"`
	ReceiptRef       *string         `bun:"ReceiptRef" for:"receiptRef"`
	AuditRef         *string         `bun:"AuditRef" for:"auditRef availableActions"`
	FailureClass     *string         `bun:"FailureClass" for:"failureClass retry availableActions"`
	// StartedAt is the time of the request. Details has the time at which the call began to run.
	StartedAt time.Time  `bun:"StartedAt"`
	EndedAt   *time.Time `bun:"EndedAt" for:"endedAt retry"`

	// Current is set if the command that returns the call has just compared it with its deadline.
	Current bool `bun:"-"`
}

// TableName implements store.Row.
func (ToolInvocation) TableName() string { return "ToolInvocations" }

// Project returns the call's project.
func (i *ToolInvocation) Project() *entity.Project { return &entity.Project{ID: i.ProjectID} }

// Run returns the call's run, or nil.
func (i *ToolInvocation) Run() *entity.Run { return entity.RunOf(i.RunID) }

// Attempt returns the call's attempt, or nil.
func (i *ToolInvocation) Attempt() *entity.Attempt { return entity.AttemptOf(i.AttemptID) }

// Details is what the specified table has no columns for. For another writer's call it is zero,
// until a command fills in what it knows.
type Details struct {
	TenantID     string    `bun:"TenantId"`
	InvocationID uuid.UUID `bun:"InvocationId"`
	// TryNumber is 0 where it is not known.
	TryNumber     int        `bun:"TryNumber"`
	RequestedBy   *string    `bun:"RequestedBy"`
	Approved      *bool      `bun:"Approved"`
	JudgedBy      *string    `bun:"JudgedBy"`
	JudgedAt      *time.Time `bun:"JudgedAt"`
	JudgedBecause *string    `bun:"JudgedBecause"`
	ReconciledBy  *string    `bun:"ReconciledBy"`
	RunningSince  *time.Time `bun:"RunningSince"`
	Deadline      *time.Time `bun:"Deadline"`
	LapsesAt      *time.Time `bun:"LapsesAt"`
	// DueAt is LapsesAt until the call starts, and Deadline while it runs, so that its index holds only those calls.
	DueAt *time.Time `bun:"DueAt"`
}

// TableName implements store.Row.
func (Details) TableName() string { return "ToolInvocationDetails" }

// StoredArguments is a call's arguments without their secrets.
type StoredArguments struct {
	TenantID     string     `bun:"TenantId"`
	InvocationID uuid.UUID  `bun:"InvocationId"`
	Redacted     graph.JSON `bun:"ArgumentsJson"`
}

// TableName implements store.Row.
func (StoredArguments) TableName() string { return "ToolInvocationArguments" }

// InvocationApproval is an approver's verdict.
type InvocationApproval struct {
	ID        uuid.UUID
	Approved  bool
	DecidedBy string
	DecidedAt time.Time
	Reason    *string
}

// InvocationFilter says which calls to list.
type InvocationFilter struct {
	rule.Picks
	States                      []InvocationState
	EffectiveClasses            []SideEffectClass
	ToolID, ToolVersion         *string
	ProjectID, RunID            *string
	IdempotencyKey, RequestHash *string
	During                      *rule.TimeRange
}

// ToolUse is a run's calls to one tool version.
type ToolUse struct {
	ToolID, ToolVersion string
	Calls               int
}

// CallTotal is a run's calls of one state and class.
type CallTotal struct {
	State          InvocationState
	EffectiveClass SideEffectClass
	Calls          int
}

// ToolRunUse is one run's calls to a tool version.
type ToolRunUse struct {
	Run   *entity.Run
	Calls int
}

// SandboxProject is a project's calls that have a sandbox open in a pool.
type SandboxProject struct {
	Project *entity.Project
	Calls   int
}

// Started are the states of a call that may have had its effect.
var Started = []InvocationState{Running, Succeeded, Failed, Indeterminate}
