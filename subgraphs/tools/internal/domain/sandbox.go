package domain

import (
	"cmp"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// credentialGraceSeconds lets a call that uses all its time still hand in its result.
const credentialGraceSeconds = 60

// SandboxLease is the sandbox in which a call runs.
type SandboxLease struct {
	ID               uuid.UUID   `bun:"LeaseId"`
	InvocationID     uuid.UUID   `bun:"InvocationId"`
	TenantID         string      `bun:"TenantId"`
	Kind             SandboxKind `bun:"Kind"`
	PoolID           string      `bun:"PoolId"`
	WorkspaceRef     *string     `bun:"WorkspaceRef"`
	LimitsJSON       graph.JSON  `bun:"LimitsJson"`
	CredentialExpiry time.Time   `bun:"CredentialExpiry"`
	LeasedAt         time.Time   `bun:"LeasedAt"`
	ReleasedAt       *time.Time  `bun:"ReleasedAt"`
}

// TableName implements store.Row.
func (SandboxLease) TableName() string { return "SandboxLeases" }

// IsEntity marks the type for gqlgen.
func (SandboxLease) IsEntity() {}

// WorkerPool is the key of the capacity service's entity.
type WorkerPool struct{ ID string }

// IsEntity marks the type for gqlgen.
func (WorkerPool) IsEntity() {}

// SandboxLimits is the shape of LimitsJson.
type SandboxLimits struct {
	CPU      *decimal.Decimal `json:"cpu,omitempty"`
	MemoryGB *decimal.Decimal `json:"memoryGb,omitempty"`
	DiskGB   *decimal.Decimal `json:"diskGb,omitempty"`
	Network  *bool            `json:"network,omitempty"`
}

// SandboxLimitsInput has the shape that is stored.
type SandboxLimitsInput = SandboxLimits

// SandboxLeaseFilter says which leases to list.
type SandboxLeaseFilter struct {
	Open, Overdue *bool
	PoolID        *string
	During        *rule.TimeRange
}

// Limits is nil if the column has another shape.
func (l *SandboxLease) Limits() *SandboxLimits {
	limits := decodeRules[SandboxLimits](l.LimitsJSON)
	if limits == nil {
		return nil
	}
	for _, amount := range []*decimal.Decimal{limits.CPU, limits.MemoryGB, limits.DiskGB} {
		// Printing a number takes as many digits as its exponent says.
		if amount != nil && max(amount.Exponent(), -amount.Exponent()) > 100 {
			return nil
		}
	}
	return limits
}

// OverdueAt reports whether the lease is open although its credentials have expired.
func (l *SandboxLease) OverdueAt(now time.Time) bool {
	return l.ReleasedAt == nil && !now.Before(l.CredentialExpiry)
}

// CanRelease refuses to release a lease under a running call. The call is nil if it is gone.
func (l *SandboxLease) CanRelease(call *ToolInvocation, now time.Time) error {
	switch {
	case l.ReleasedAt != nil:
		return rule.Refuse(rule.WrongState, "id", "the sandbox is already released")
	case call != nil && call.State == Running && !l.OverdueAt(now):
		return rule.Refuse(rule.WrongState, "id", "the sandbox is in use: its call is running, and its credentials still work")
	}
	return nil
}

// SandboxInput is the sandbox in which a call will run.
type SandboxInput struct {
	PoolID               string
	WorkspaceRef         *string
	Limits               *SandboxLimits
	CredentialTTLSeconds *int
}

// lease returns nil for a tool that needs no sandbox.
func (in *SandboxInput) lease(id, invocationID uuid.UUID, tool *Tool, now time.Time) (*SandboxLease, error) {
	switch needed := tool.SandboxKind != NoSandbox; {
	case in == nil && needed:
		return nil, rule.Refuse(rule.Invalid, "sandbox", "%s runs in a %s, so sandbox must name a worker pool", tool.Label(), rule.Words(tool.SandboxKind))
	case in == nil:
		return nil, nil
	case !needed:
		return nil, rule.Refuse(rule.Invalid, "sandbox", "%s runs in no sandbox, so sandbox must be left out", tool.Label())
	}
	const precision, scale = 9, 3
	limits, longest := cmp.Or(in.Limits, &SandboxLimits{}), tool.TimeoutSeconds+credentialGraceSeconds
	var check rule.Check
	check.Name("sandbox.poolId", in.PoolID, scopeLength)
	check.OptionalName("sandbox.workspaceRef", in.WorkspaceRef, refLength)
	check.OptionalInt("sandbox.credentialTtlSeconds", in.CredentialTTLSeconds, 1, longest)
	check.OptionalDecimal("sandbox.limits.cpu", limits.CPU, precision, scale)
	check.OptionalDecimal("sandbox.limits.memoryGb", limits.MemoryGB, precision, scale)
	check.OptionalDecimal("sandbox.limits.diskGb", limits.DiskGB, precision, scale)
	if err := check.Err(); err != nil {
		return nil, err
	}
	return &SandboxLease{
		ID: id, InvocationID: invocationID, Kind: tool.SandboxKind, PoolID: in.PoolID, WorkspaceRef: in.WorkspaceRef,
		LimitsJSON: graph.EncodeJSON(limits), LeasedAt: now,
		CredentialExpiry: now.Add(seconds(*cmp.Or(in.CredentialTTLSeconds, &longest))),
	}, nil
}
