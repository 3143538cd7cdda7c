package domain

import (
	"cmp"
	"fmt"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// unlimited is how a limit that is not set is stored. Any negative value reads as one.
const unlimited = -1

// Quota limits a project, or with no project the whole tenant.
type Quota struct {
	ID           uuid.UUID       `bun:"QuotaId"`
	TenantID     string          `bun:"TenantId"`
	ProjectID    *string         `bun:"ProjectId"`
	RunLimit     int             `bun:"ConcurrentRuns"`
	SandboxLimit int             `bun:"ConcurrentSandboxes"`
	CPULimit     decimal.Decimal `bun:"CpuPerAttempt"`
	MemoryLimit  decimal.Decimal `bun:"MemoryGbPerAttempt"`
	MinuteLimit  int             `bun:"ExecutionMinutesPerDay"`
	Source       string          `bun:"Source"`
}

// TableName implements store.Row.
func (Quota) TableName() string { return "Quotas" }

// Project returns nil for the tenant's own quota.
func (q *Quota) Project() *entity.Project { return entity.ProjectOf(q.ProjectID) }

// ConcurrentRuns returns nil for no limit.
func (q *Quota) ConcurrentRuns() *int { return countLimit(q.RunLimit) }

// ConcurrentSandboxes returns nil for no limit.
func (q *Quota) ConcurrentSandboxes() *int { return countLimit(q.SandboxLimit) }

// ExecutionMinutesPerDay returns nil for no limit.
func (q *Quota) ExecutionMinutesPerDay() *int { return countLimit(q.MinuteLimit) }

// CPUPerAttempt returns nil for no limit.
func (q *Quota) CPUPerAttempt() *decimal.Decimal { return amountLimit(q.CPULimit) }

// MemoryGbPerAttempt returns nil for no limit.
func (q *Quota) MemoryGbPerAttempt() *decimal.Decimal { return amountLimit(q.MemoryLimit) }

func countLimit(stored int) *int {
	if stored < 0 {
		return nil
	}
	return &stored
}

func amountLimit(stored decimal.Decimal) *decimal.Decimal {
	if stored.IsNegative() {
		return nil
	}
	return &stored
}

// Ceiling is the largest request that the quota could ever allow.
func (q *Quota) Ceiling() Resources {
	return Resources{*cmp.Or(q.CPUPerAttempt(), &largest.CPU), *cmp.Or(q.MemoryGbPerAttempt(), &largest.MemoryGb)}
}

// Describe returns the limits for the quota's history.
func (q *Quota) Describe() string {
	return fmt.Sprintf("%s runs, %s sandboxes, %s CPU and %s GB an attempt, %s minutes a day",
		limitInWords(q.ConcurrentRuns()), limitInWords(q.ConcurrentSandboxes()),
		limitInWords(q.CPUPerAttempt()), limitInWords(q.MemoryGbPerAttempt()), limitInWords(q.ExecutionMinutesPerDay()))
}

// VersionWith returns a token of a quota, which may be nil, and of its terms.
func (q *Quota) VersionWith(terms QuotaTerms) string {
	if q == nil {
		return rule.NoVersion
	}
	return rule.VersionOf(q.Describe(), q.Source, terms)
}

func limitInWords[N int | decimal.Decimal](limit *N) string {
	if limit == nil {
		return "unlimited"
	}
	return fmt.Sprint(*limit)
}

// Options returns the mutations that apply to a quota.
func (*Quota) Options() []rule.Option {
	return []rule.Option{{Mutation: "quotaSet"}, {Mutation: "quotaDelete"}}
}

// QuotaInput is a quota's limits. One that is nil is unlimited.
type QuotaInput struct {
	rule.Intent
	ProjectID                           *string
	ConcurrentRuns, ConcurrentSandboxes *int
	CPUPerAttempt, MemoryGbPerAttempt   *decimal.Decimal
	ExecutionMinutesPerDay              *int
	BorrowRuns, MaxPriority             *int
	Source                              *string
}

// Check refuses limits that cannot be stored.
func (in QuotaInput) Check() error {
	var check rule.Check
	check.OptionalName("input.projectId", in.ProjectID, IDLength)
	check.OptionalInt("input.concurrentRuns", in.ConcurrentRuns, 0, rule.MaxInt)
	check.OptionalInt("input.concurrentSandboxes", in.ConcurrentSandboxes, 0, rule.MaxInt)
	check.OptionalDecimal("input.cpuPerAttempt", in.CPUPerAttempt, amountDigits, amountDecimals)
	check.OptionalDecimal("input.memoryGbPerAttempt", in.MemoryGbPerAttempt, amountDigits, amountDecimals)
	check.OptionalInt("input.executionMinutesPerDay", in.ExecutionMinutesPerDay, 0, rule.MaxInt)
	check.OptionalInt("input.maxPriority", in.MaxPriority, 0, MaxPriority)
	if check.OptionalInt("input.borrowRuns", in.BorrowRuns, 0, rule.MaxInt) && in.Terms().BorrowRuns > 0 {
		check.That(in.ProjectID != nil, "input.borrowRuns", "needs projectId, since a tenant has nobody to borrow from")
		check.That(in.ConcurrentRuns != nil, "input.borrowRuns", "needs concurrentRuns, which is what it may pass")
	}
	check.OptionalName("input.source", in.Source, sourceLength)
	return check.Err()
}

// Quota returns the row for these limits.
func (in QuotaInput) Quota(id uuid.UUID) *Quota {
	anyCount, anyAmount := new(unlimited), new(decimal.NewFromInt(unlimited))
	return &Quota{
		ID:           id,
		ProjectID:    in.ProjectID,
		RunLimit:     *cmp.Or(in.ConcurrentRuns, anyCount),
		SandboxLimit: *cmp.Or(in.ConcurrentSandboxes, anyCount),
		CPULimit:     *cmp.Or(in.CPUPerAttempt, anyAmount),
		MemoryLimit:  *cmp.Or(in.MemoryGbPerAttempt, anyAmount),
		MinuteLimit:  *cmp.Or(in.ExecutionMinutesPerDay, anyCount),
		Source:       *cmp.Or(in.Source, new("Override")),
	}
}

// Terms returns what the quota's row has no columns for.
func (in QuotaInput) Terms() QuotaTerms {
	return QuotaTerms{*cmp.Or(in.BorrowRuns, new(0)), in.MaxPriority}
}
