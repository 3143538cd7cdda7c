package story

import (
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// Outcome is how a service's dice fell for one of a run's leases, calls, proposals or rollouts, which another service builds on.
type Outcome struct {
	ID                    uuid.UUID
	GrantedAt, ReleasedAt *time.Time
	PricePerHourUsd       *decimal.Decimal

	Proposed, Merged, RolledBack bool
	// Commit is a merged proposal's. Tool is all that is told of a call, and only in a run that ships.
	Commit, Tool string
}

// Tell notes an outcome of a run.
func (t *Tenant) Tell(run uuid.UUID, outcome Outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.outcomes == nil {
		t.outcomes = map[uuid.UUID][]Outcome{}
	}
	t.outcomes[run] = append(t.outcomes[run], outcome)
}

// Outcomes returns what has been told of the run.
func (r *Run) Outcomes() []Outcome {
	r.Tenant.mu.Lock()
	defer r.Tenant.mu.Unlock()
	return r.Tenant.outcomes[r.ID]
}

// StopReason is why the runs that are Stopped were.
const StopReason = "it kept rewriting the same test"

// Stopped reports whether an operator stopped the run, at the end of its last attempt.
func (r *Run) Stopped() bool { return r.Age%50 == 7 }
