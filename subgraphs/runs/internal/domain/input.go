package domain

import (
	"cmp"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// The seconds within which a run's next heartbeat must come. One that has sent none has the longest.
const (
	DefaultBeatSeconds = 60
	LongestBeatSeconds = 24 * 60 * 60
)

// RunStartInput is a new run.
type RunStartInput struct {
	rule.Intent
	ProjectID             string
	Title, AgentReleaseID *string
	BudgetUsd             *decimal.Decimal
}

// Record checks the input, and returns the run's row.
func (in *RunStartInput) Record(id uuid.UUID, subject string, now time.Time) (*Record, error) {
	var check rule.Check
	check.Name("input.projectId", in.ProjectID, ProjectLength)
	check.OptionalText("input.title", in.Title, NameLength)
	check.OptionalName("input.agentReleaseId", in.AgentReleaseID, NameLength)
	r := NewRecord(id, now)
	r.State, r.ProjectID, r.Title, r.AgentReleaseID = Active, &in.ProjectID, in.Title, in.AgentReleaseID
	r.StartedBy, r.BudgetUsd = new(rule.Shorten(subject, NameLength)), CheckBudget(&check, "input.budgetUsd", in.BudgetUsd)
	r.LostAt = new(now.Add(LongestBeatSeconds * time.Second))
	return r, check.Err()
}

// CheckBudget returns a budget as it is stored.
func CheckBudget(check *rule.Check, field string, budget *decimal.Decimal) *Usd {
	if budget == nil {
		return nil
	}
	usd := checkUsd(check, field, *budget)
	check.That(budget.IsNegative() || usd.Decimal().IsPositive(), field, "must be more than 0")
	return &usd
}

// checkUsd rounds, since a program that multiplies tokens by a price sends the whole of a float.
func checkUsd(check *rule.Check, field string, amount decimal.Decimal) Usd {
	const digits, places = 21, 12
	if !amount.IsNegative() {
		amount = amount.Round(places)
	}
	check.Decimal(field, amount, digits, places)
	return Usd(amount.String())
}

// RunUsageInput is what a model cost.
type RunUsageInput struct {
	IdempotencyKey, Model     string
	InputTokens, OutputTokens *int
	CostUsd                   decimal.Decimal
	Reason                    *string
}

// Usage checks the input, and returns its row without its run and time.
func (in *RunUsageInput) Usage() (*RunUsage, error) {
	var check rule.Check
	check.Name("input.idempotencyKey", in.IdempotencyKey, keyLength)
	check.Name("input.model", in.Model, NameLength)
	check.OptionalInt("input.inputTokens", in.InputTokens, 0, rule.MaxInt)
	check.OptionalInt("input.outputTokens", in.OutputTokens, 0, rule.MaxInt)
	return &RunUsage{
		IdempotencyKey: in.IdempotencyKey, Model: in.Model, InputTokens: in.InputTokens, OutputTokens: in.OutputTokens,
		Cost: checkUsd(&check, "input.costUsd", in.CostUsd),
	}, check.Err()
}

// RunUsage is one report of what a model cost.
type RunUsage struct {
	TenantID       string    `bun:"TenantId"`
	RunID          uuid.UUID `bun:"RunId"`
	IdempotencyKey string    `bun:"IdempotencyKey"`
	Model          string    `bun:"Model"`
	InputTokens    *int      `bun:"InputTokens"`
	OutputTokens   *int      `bun:"OutputTokens"`
	Cost           Usd       `bun:"CostUsd"`
	ReportedAt     time.Time `bun:"ReportedAt"`
}

// TableName implements store.Row.
func (RunUsage) TableName() string { return "RunUsages" }

// CostUsd returns the cost.
func (u *RunUsage) CostUsd() decimal.Decimal { return u.Cost.Decimal() }

// Totals returns what the report adds to its run.
func (u *RunUsage) Totals() Totals {
	count := func(tokens *int) int64 { return int64(*cmp.Or(tokens, new(0))) }
	return Totals{ModelUsd: u.CostUsd(), InputTokens: count(u.InputTokens), OutputTokens: count(u.OutputTokens)}
}

// Repeats returns nil if the report is the one that first used its key, and otherwise the conflict.
func (u *RunUsage) Repeats(first *RunUsage) error {
	if u.Model != first.Model || u.Totals().Sums() != first.Totals().Sums() {
		return rule.Refuse(rule.Conflict, "input.idempotencyKey", "the idempotency key %s was already used with other arguments", rule.Quote(u.IdempotencyKey))
	}
	return nil
}
