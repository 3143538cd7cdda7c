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

// group is one SQLite transaction that holds several of a tenant's, each behind a savepoint. SQLite has a single
// writer, and most of a small transaction's cost is its commit, so those that queue for the writer share one.
// None returns before that commit, so what is acknowledged is as durable as ever.
type group struct {
	*transaction
	began time.Time
	size  int
	// ended is closed when err, the outcome, is known.
	ended chan struct{}
	err   error
}

// runInGroup is Tx.run on SQLite. It is called with the one place for a writer, and gives that up.
func (tx *Tx) runInGroup(ctx context.Context, work func(*Tx) error) (err error) {
	d := tx.db.database
	g := d.group
	if g == nil {
		begun, err := d.begin(ctx)
		if err != nil {
			d.writing.give(tx.tenant)
			return err
		}
		g = &group{transaction: begun, began: time.Now(), ended: make(chan struct{})}
	}
	done, first := false, g.size == 0
	g.size++
	defer func() { // also after a panic
		intact := done || (!first && g.say("ROLLBACK TO member") == nil)
		if d.group = g; !intact || g.size == groupSize || time.Since(g.began) > groupTime || !d.writing.pass(tx.tenant) {
			g.end(intact)
			d.group = nil
			d.writing.give(tx.tenant)
		}
		// Even a refusal waits, since it may rest on what an earlier member wrote.
		if <-g.ended; intact && g.err != nil {
			err = g.err
		}
	}()
	if !first {
		if err := g.say("SAVEPOINT member"); err != nil {
			return explain(ctx, "begin", err)
		}
	}
	err = tx.work(ctx, g.transaction, work)
	done = err == nil
	return err
}

// say sends a statement that no caller can cancel. A savepoint that is left behind ends with the group.
func (g *group) say(statement string) error {
	_, err := g.ExecContext(context.Background(), statement)
	return err
}

// end commits, unless a member has undone the whole transaction. The others then start again.
func (g *group) end(intact bool) {
	defer close(g.ended)
	defer g.close()
	if g.err = errStale; intact {
		g.err = explainCommit(context.Background(), g.Commit())
	}
}
