// Package domain holds the runs service's rows and its rules: how far a run has got, and what it has cost.
package domain

import (
	"cmp"
	"encoding/hex"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// The limits of the columns.
const (
	ProjectLength = 64
	NameLength    = 256
	keyLength     = 128
	lastDigits    = 8
)

// RunState is how far a run has got.
type RunState string

// The states of a run.
const (
	Observed  RunState = "OBSERVED"
	Active    RunState = "ACTIVE"
	Succeeded RunState = "SUCCEEDED"
	Failed    RunState = "FAILED"
	Stopped   RunState = "STOPPED"
	Lost      RunState = "LOST"
)

// Members implements graph.Enum.
func (RunState) Members() []string {
	return graph.Members(Observed, Active, Succeeded, Failed, Stopped, Lost)
}

// Ended reports whether the run is over.
func (s RunState) Ended() bool { return s != Observed && s != Active }

// RunOutcome is Succeeded or Failed.
type RunOutcome string

// Record is a run's row.
type Record struct {
	TenantID       string     `bun:"TenantId"`
	ID             uuid.UUID  `bun:"RunId"`
	Digits         string     `bun:"Digits"`
	LastDigits     string     `bun:"LastDigits"`
	State          RunState   `bun:"State"`
	Title          *string    `bun:"Title"`
	ProjectID      *string    `bun:"ProjectId"`
	AgentReleaseID *string    `bun:"AgentReleaseId"`
	StartedBy      *string    `bun:"StartedBy"`
	StartedAt      time.Time  `bun:"StartedAt"`
	EndedAt        *time.Time `bun:"EndedAt"`
	EndReason      *string    `bun:"EndReason"`
	BudgetUsd      *Usd       `bun:"BudgetUsd"`
	// Totals leaves out the time of the leases that are held.
	Totals Sums `bun:"TotalsJson"`
	// LostAt is when an active run is lost. DueAt is that, or when its leases will have spent its budget if that is sooner.
	LostAt *time.Time `bun:"LostAt"`
	DueAt  *time.Time `bun:"DueAt"`
}

// TableName implements store.Row.
func (Record) TableName() string { return "Runs" }

// NewRecord returns an observed run.
func NewRecord(id uuid.UUID, at time.Time) *Record {
	digits := hex.EncodeToString(id[:])
	return &Record{ID: id, Digits: digits, LastDigits: digits[len(digits)-lastDigits:], State: Observed, StartedAt: at, Totals: Totals{}.Sums()}
}

// Observe takes in what another service says of a run. A started run has said all of it itself.
func (r *Record) Observe(at time.Time, project, release *string) {
	if r.StartedBy == nil && at.Before(r.StartedAt) {
		r.StartedAt = at
	}
	r.ProjectID, r.AgentReleaseID = cmp.Or(r.ProjectID, project), cmp.Or(r.AgentReleaseID, release)
}

// End puts the run into a final state.
func (r *Record) End(state RunState, at time.Time, reason *string) {
	r.State, r.EndedAt, r.EndReason, r.LostAt, r.DueAt = state, &at, reason, nil, nil
}

func (r *Record) wrongState() error {
	if r.State == Stopped && r.EndReason != nil {
		return rule.Refuse(rule.WrongState, "id", "the run was stopped: %s", *r.EndReason)
	}
	return rule.Refuse(rule.WrongState, "id", "the run's state is %s", rule.Words(r.State))
}

// CanBeat refuses a heartbeat.
func (r *Record) CanBeat() error {
	if r.State != Active {
		return r.wrongState()
	}
	return nil
}

// CanFinish refuses an outcome that contradicts an earlier one. An empty outcome stands for any.
func (r *Record) CanFinish(outcome RunOutcome) error {
	if (r.State == Succeeded || r.State == Failed) && r.State != RunState(outcome) {
		return r.wrongState()
	}
	return nil
}

// CanStop refuses a stop. A lost run can be stopped, since it may only have lost its way to us.
func (r *Record) CanStop(caller *graph.Caller) error {
	switch {
	case r.State.Ended() && r.State != Lost:
		return r.wrongState()
	case !caller.Can(graph.RoleOperator) && (r.StartedBy == nil || *r.StartedBy != rule.Shorten(caller.Subject, NameLength)):
		return rule.Refuse(rule.NotAllowed, "id", "an agent can stop only a run that it started")
	}
	return nil
}

// CanSetBudget refuses a new budget.
func (r *Record) CanSetBudget() error {
	if r.State.Ended() {
		return r.wrongState()
	}
	return nil
}

// Options returns the mutations that apply to the run.
func (r *Record) Options(caller *graph.Caller) []rule.Option {
	return []rule.Option{
		{Mutation: "runStop", Refusal: r.CanStop(caller)},
		{Mutation: "runBudgetSet", Refusal: r.CanSetBudget()},
		{Mutation: "runFinish", Refusal: r.CanFinish("")},
	}
}

// RunFilter says which runs to list.
type RunFilter struct {
	States                             []RunState
	ProjectID, AgentReleaseID, IDMatch *string
	During                             *rule.TimeRange
}

// DigitsOf returns the digits of a part of an id, as a list shows it or a person pastes it.
func DigitsOf(part string) string {
	return strings.ToLower(strings.NewReplacer("-", "", "{", "", "}", "", "…", "", ".", "").Replace(strings.TrimSpace(part)))
}

// KnownProject is a project that has been named.
type KnownProject struct {
	TenantID string `bun:"TenantId"`
	Folded   string `bun:"Folded"`
	ID       string `bun:"ProjectId"`
}

// TableName implements store.Row.
func (KnownProject) TableName() string { return "RunProjects" }

// Know returns a project's row.
func Know(id string) *KnownProject { return &KnownProject{Folded: strings.ToLower(id), ID: id} }
