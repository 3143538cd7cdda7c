// Package ended keeps each service's own list of the runs that have ended. With it a service refuses a stopped run's work, and an
// ended run's token, without asking another.
package ended

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Stopped is the one end that takes a run's leases and calls with it.
const Stopped = "STOPPED"

// The life of a run's token, and what is left of it once the run has ended.
const (
	TokenLife   = 30 * 24 * time.Hour
	TokenWindUp = 15 * time.Minute
)

// Run is a run that has ended.
type Run struct {
	TenantID string    `bun:"TenantId"`
	ID       uuid.UUID `bun:"RunId"`
	// State is a member of the schema's RunState.
	State   string    `bun:"State"`
	Reason  *string   `bun:"Reason"`
	EndedAt time.Time `bun:"EndedAt"`
	// Unsettled is set until the service has ended what a stopped run had under way.
	Unsettled bool `bun:"Unsettled"`
}

// TableName implements store.Row.
func (Run) TableName() string { return "{Service}EndedRuns" }

// Why says how the run ended, as the detail of what ends with it.
func (r *Run) Why() string {
	why := "the run has ended as " + rule.Words(r.State)
	if r.State == Stopped {
		why = "the run was stopped"
	}
	if r.Reason != nil {
		why += ": " + *r.Reason
	}
	return why
}

// Refusal is the answer to new work in the run.
func (r *Run) Refusal(field string) error { return rule.Refuse(rule.WrongState, field, "%s", r.Why()) }

// AreStopped returns those of the runs that were stopped.
func AreStopped(ctx context.Context, from store.Reader, ids ...uuid.UUID) (map[uuid.UUID]*Run, error) {
	rows, err := store.AllIn(ctx, store.From[Run](from), "RunId", ids)
	stopped := map[uuid.UUID]*Run{}
	for _, row := range rows {
		if row.State == Stopped {
			stopped[row.ID] = row
		}
	}
	return stopped, err
}

// Note stores how runs have ended. A run that was lost can end again, and its token gets no more time by that.
func Note(ctx context.Context, tx store.Writer, runs ...*Run) error {
	for _, run := range runs {
		stored, err := store.Get[Run](ctx, tx, run.ID)
		if err != nil {
			return err
		}
		next := *run
		if stored != nil {
			next.EndedAt = stored.EndedAt
		}
		if stored == nil || stored.State != run.State {
			if err := store.Save(ctx, tx, stored, &next); err != nil {
				return err
			}
		}
	}
	return nil
}
