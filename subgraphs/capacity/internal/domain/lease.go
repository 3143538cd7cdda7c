package domain

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// LeaseState is how far a lease has got.
type LeaseState string

// The states of a lease.
const (
	Pending   LeaseState = "PENDING"
	Granted   LeaseState = "GRANTED"
	Released  LeaseState = "RELEASED"
	Expired   LeaseState = "EXPIRED"
	Denied    LeaseState = "DENIED"
	Revoked   LeaseState = "REVOKED"
	Cancelled LeaseState = "CANCELLED"
)

// FinalStates are those that a lease never leaves.
var FinalStates = []LeaseState{Released, Expired, Denied, Revoked, Cancelled}

// Final reports whether the state is one of FinalStates.
func (s LeaseState) Final() bool { return slices.Contains(FinalStates, s) }

// Members implements graph.Enum.
func (LeaseState) Members() []string {
	return graph.Members(Pending, Granted, Released, Expired, Denied, Revoked, Cancelled)
}

// LeaseHolderKind is what holds a lease.
type LeaseHolderKind string

// The kinds of holder.
const (
	RunHolder      LeaseHolderKind = "RUN"
	SandboxHolder  LeaseHolderKind = "SANDBOX"
	PipelineHolder LeaseHolderKind = "PIPELINE"
)

// Members implements graph.Enum.
func (LeaseHolderKind) Members() []string {
	return graph.Members(RunHolder, SandboxHolder, PipelineHolder)
}

// CapacityLease is the right to some of a pool's CPU and memory for a time.
type CapacityLease struct {
	ID         uuid.UUID       `bun:"LeaseId"`
	TenantID   string          `bun:"TenantId"`
	ProjectID  string          `bun:"ProjectId" for:"project"`
	RunID      *uuid.UUID      `bun:"RunId" for:"run"`
	AttemptID  *uuid.UUID      `bun:"AttemptId" for:"attempt"`
	HolderKind LeaseHolderKind `bun:"HolderKind" for:"holderKind"`
	HolderID   string          `bun:"HolderId" for:"holderId"`
	PoolID     string          `bun:"PoolId"`
	Resources
	State      LeaseState `bun:"State"`
	GrantedAt  *time.Time `bun:"GrantedAt"`
	ExpiresAt  *time.Time `bun:"ExpiresAt"`
	ReleasedAt *time.Time `bun:"ReleasedAt" for:"releasedAt usage"`

	// JoinedAs is the position at which the command that returns this lease queued it, or 0.
	// That command knows it without counting the queue.
	JoinedAs int `bun:"-"`
	// Warned is set, for subscribers alone, while the lease is to be preempted.
	Warned bool `bun:"-"`
	lapsed bool
}

// TableName implements store.Row.
func (CapacityLease) TableName() string { return "CapacityLeases" }

// Project returns the project that the lease counts against.
func (l *CapacityLease) Project() *entity.Project { return entity.ProjectOf(&l.ProjectID) }

// Run returns nil for a lease of no run.
func (l *CapacityLease) Run() *entity.Run { return entity.RunOf(l.RunID) }

// Attempt returns nil for a lease of no attempt.
func (l *CapacityLease) Attempt() *entity.Attempt { return entity.AttemptOf(l.AttemptID) }

// AsOf returns the lease as it reads at that time: Expired once its time has run out, whether or
// not that has been stored. It takes nil for a lease that was not found.
func (l *CapacityLease) AsOf(now time.Time) *CapacityLease {
	if l == nil || l.State != Granted || l.ExpiresAt == nil || now.Before(*l.ExpiresAt) {
		return l
	}
	expired := l.Ended(Expired, *l.ExpiresAt)
	expired.lapsed = true
	return expired
}

// StoredState is the state in the table, from which AsOf may have departed.
func (l *CapacityLease) StoredState() LeaseState {
	if l.lapsed {
		return Granted
	}
	return l.State
}

// Grant returns the lease as granted now.
func (l CapacityLease) Grant(now time.Time, ttlSeconds int) *CapacityLease {
	l.State, l.GrantedAt = Granted, &now
	return l.Renewed(now, ttlSeconds)
}

// Renewed returns the lease with that long to live from now.
func (l CapacityLease) Renewed(now time.Time, ttlSeconds int) *CapacityLease {
	l.ExpiresAt = new(now.Add(seconds(ttlSeconds)))
	return &l
}

// Ended returns the lease in a final state.
func (l CapacityLease) Ended(state LeaseState, at time.Time) *CapacityLease {
	l.State, l.ReleasedAt = state, &at
	return &l
}

// Ending is a command that ends a lease: the final state that it gives, by the state that it finds.
type Ending map[LeaseState]LeaseState

// The commands that end a lease.
var (
	Release = Ending{Granted: Released, Pending: Cancelled}
	Cancel  = Ending{Pending: Cancelled}
	Revoke  = Ending{Granted: Revoked}
)

// Repeats reports whether the lease is as the command would have left it.
func (e Ending) Repeats(l *CapacityLease) bool { return l.State == e[Granted] || l.State == e[Pending] }

// Refusal is nil if the command applies to the lease.
func (e Ending) Refusal(l *CapacityLease) error {
	if e[l.State] == "" {
		return l.wrongState()
	}
	return nil
}

func (l *CapacityLease) wrongState() error {
	return rule.Refuse(rule.WrongState, "id", "the lease is %s", inWords(l.State))
}

// CanRenew refuses a renewal of any length. The pool is nil if it is gone.
func (l *CapacityLease) CanRenew(pool *WorkerPool) error {
	switch {
	case l.State != Granted:
		return l.wrongState()
	case pool != nil && (pool.State == Offline || pool.State == Retired):
		return rule.Refuse(rule.WrongState, "id", "the lease's pool is %s", inWords(pool.State))
	}
	return nil
}

// Options returns the mutations that apply to the lease.
func (l *CapacityLease) Options(pool *WorkerPool) []rule.Option {
	return []rule.Option{
		{Mutation: "leaseRenew", Refusal: l.CanRenew(pool)},
		{Mutation: "leaseRelease", Refusal: Release.Refusal(l)},
		{Mutation: "leaseCancel", Refusal: Cancel.Refusal(l)},
		{Mutation: "leaseRevoke", Refusal: Revoke.Refusal(l)},
	}
}

// LeaseTerms is what a lease's own row has no column for.
type LeaseTerms struct {
	TenantID        string           `bun:"TenantId"`
	LeaseID         uuid.UUID        `bun:"LeaseId"`
	RequestedAt     time.Time        `bun:"RequestedAt"`
	RequestedBy     string           `bun:"RequestedBy"`
	FencingToken    *int64           `bun:"FencingToken"`
	PricePerHourUsd *decimal.Decimal `bun:"PricePerHourUsd"`
	Urgency
	// Yields is set while a preemptible lease is held.
	Yields      bool       `bun:"Yields"`
	Borrowed    bool       `bun:"Borrowed"`
	PreemptAt   *time.Time `bun:"PreemptAt"`
	PreemptedBy *uuid.UUID `bun:"PreemptedBy"`
}

// TableName implements store.Row.
func (LeaseTerms) TableName() string { return "CapacityLeaseTerms" }

// LeaseFilter says which leases to list.
type LeaseFilter struct {
	rule.Picks
	States                      []LeaseState
	During                      *rule.TimeRange
	PoolID, ProjectID, HolderID *string
	RunID, AttemptID            *uuid.UUID
}

// LeaseRequestInput is a request for a lease.
type LeaseRequestInput struct {
	rule.Intent
	ProjectID        string
	RunID, AttemptID *string
	HolderKind       LeaseHolderKind
	HolderID, PoolID string
	CPU, MemoryGb    decimal.Decimal
	TTLSeconds       int
	MaxWaitSeconds   *int
	Priority         *int
	Preemptible      *bool
}

// Urgency returns the request's, with the defaults.
func (in LeaseRequestInput) Urgency() Urgency {
	return Urgency{*cmp.Or(in.Priority, new(0)), *cmp.Or(in.Preemptible, new(false))}
}

// Lease checks the request, and returns its lease as Pending, with no id yet.
func (in LeaseRequestInput) Lease() (*CapacityLease, error) {
	var check rule.Check
	check.Name("input.projectId", in.ProjectID, IDLength)
	// Schedulers ask in thousandths of a core and in MiB. Rounding up never gives less than was asked for.
	in.CPU, in.MemoryGb = in.CPU.RoundUp(amountDecimals), in.MemoryGb.RoundUp(amountDecimals)
	lease := &CapacityLease{
		ProjectID: in.ProjectID, HolderKind: in.HolderKind, HolderID: in.HolderID, PoolID: in.PoolID,
		RunID:     check.OptionalGUID("input.runId", in.RunID),
		AttemptID: check.OptionalGUID("input.attemptId", in.AttemptID),
		Resources: Resources{in.CPU, in.MemoryGb},
		State:     Pending,
	}
	check.Enum("input.holderKind", in.HolderKind)
	check.Name("input.holderId", in.HolderID, holderLength)
	check.Name("input.poolId", in.PoolID, IDLength)
	checkAmount(&check, "input.cpu", in.CPU)
	checkAmount(&check, "input.memoryGb", in.MemoryGb)
	check.Int("input.ttlSeconds", in.TTLSeconds, 1, MaxSeconds)
	check.OptionalInt("input.maxWaitSeconds", in.MaxWaitSeconds, 0, MaxSeconds)
	check.OptionalInt("input.priority", in.Priority, -MaxPriority, MaxPriority)
	return lease, check.Err()
}
