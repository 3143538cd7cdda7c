// Package seeding writes a service's part of the seeded history in large transactions.
package seeding

import (
	"context"
	"time"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/ended"
)

const runsPerTransaction = 250

// The subjects that act in the seeded history.
const (
	Admin    = "platform-admin"
	Agent    = "coding-agent"
	Operator = "oncall-operator"
	Approver = "release-approver"
	Deployer = "fleet-deployer"
)

// Batch gathers rows. Tables are written in the order in which each first got a row, so add a
// parent before its children.
type Batch struct {
	tables []table
	ids    story.Dice
}

type table interface {
	flush(ctx context.Context, tx *store.Tx) error
	clear()
}

type rows[T store.Row] struct{ list []*T }

func (r *rows[T]) flush(ctx context.Context, tx *store.Tx) error {
	return store.Insert(ctx, tx, r.list...)
}

func (r *rows[T]) clear() { r.list = nil }

// Add adds rows to a batch. With no rows, it fixes the table's place in the order.
func Add[T store.Row](b *Batch, added ...*T) {
	for _, t := range b.tables {
		if t, ok := t.(*rows[T]); ok {
			t.list = append(t.list, added...)
			return
		}
	}
	b.tables = append(b.tables, &rows[T]{added})
}

// Record adds a history entry. One subject's entries need times at least a millisecond apart.
func (b *Batch) Record(subject command.Subject, at time.Time, actor, action string, change command.Change) {
	Add(b, change.Entry(subject, b.ids.ID(at), at, actor, action, nil))
}

// Plan is how a service seeds one tenant. Each step is optional.
type Plan struct {
	// Before adds what runs need, such as pools and tools.
	Before func(b *Batch)
	Run    func(b *Batch, run *story.Run)
	// After adds what follows from all the runs, such as a cache's contents.
	After func(b *Batch)
}

// Write carries out the plan.
func (p Plan) Write(ctx context.Context, db *store.DB, tenant *story.Tenant) error {
	b := &Batch{ids: tenant.Dice("history")}
	if p.Before != nil {
		p.Before(b)
	}
	gathered := 0
	for run := range tenant.Runs() {
		if p.Run != nil {
			p.Run(b, run)
		}
		if run.Stopped() {
			Add(b, &ended.Run{ID: run.ID, State: ended.Stopped, Reason: new(story.StopReason), EndedAt: run.Last().End})
		}
		if gathered++; gathered%runsPerTransaction == 0 {
			if err := b.flush(ctx, db, tenant.ID); err != nil {
				return err
			}
		}
	}
	if p.After != nil {
		p.After(b)
	}
	return b.flush(ctx, db, tenant.ID)
}

func (b *Batch) flush(ctx context.Context, db *store.DB, tenant string) error {
	err := db.Write(ctx, tenant, func(tx *store.Tx) error {
		for _, t := range b.tables {
			if err := t.flush(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
	for _, t := range b.tables {
		t.clear()
	}
	return err
}
