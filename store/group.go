package store

import (
	"context"
	"time"
)

// A group takes no more transactions once it has this many, or is this old.
const (
	groupSize = 32
	groupTime = 10 * time.Millisecond
)

// group is one SQLite transaction that holds several of a tenant's. SQLite has a single writer, and much of a small
// transaction's cost is its commit, so those that queue for the writer share one. None returns before that commit,
// so what is acknowledged is as durable as ever.
//
// A member that fails after it has written undoes the group, and the others start again. That is rare, and costs
// less than a savepoint for each.
type group struct {
	*transaction
	began time.Time
	size  int
	// ended is closed when err, the outcome, is known.
	ended chan struct{}
	err   error
}

// runInGroup is Tx.run on SQLite. It is called with the one place for a writer, and gives that up.
// With last it commits at once, so that no later member can undo it.
func (tx *Tx) runInGroup(ctx context.Context, last bool, work func(*Tx) error) (err error) {
	d := tx.db.database
	if d.group == nil {
		begun, err := d.begin(ctx)
		if err != nil {
			d.writing.give(tx.tenant)
			return err
		}
		d.group = &group{transaction: begun, began: time.Now(), ended: make(chan struct{})}
	}
	g, done := d.group, false
	g.size++
	defer func() { // also after a panic
		intact := done || (!tx.tx.wrote && tx.tx.failure == nil)
		if !intact || last || g.size == groupSize || time.Since(g.began) > groupTime || !d.writing.pass(tx.tenant) {
			g.end(intact)
			d.group = nil
			d.writing.give(tx.tenant)
		}
		// Even a refusal waits, since it may rest on what an earlier member wrote.
		if <-g.ended; g.err != nil && (intact || (g.size > 1 && tx.tx.failure == nil)) {
			err = g.err
		}
	}()
	err = tx.work(ctx, g.transaction, work)
	done = err == nil
	return err
}

func (g *group) end(intact bool) {
	defer close(g.ended)
	defer g.close()
	if g.err = errStale; intact {
		g.err = explainCommit(context.Background(), g.Commit())
	}
}
