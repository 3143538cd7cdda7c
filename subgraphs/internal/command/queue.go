package command

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// batchSize bounds the commands of one transaction.
const batchSize = 64

// Queue runs the commands of a service in which all of a tenant's need one lock. Those that arrive while it is
// held share the next transaction, and with it the lock, the reads and the commit. S is what they work on, and
// N what each will need of it.
type Queue[S, N any] struct {
	DB *store.DB
	// Begin takes the lock and reads, and End writes what the commands have left to it.
	Begin func(ctx context.Context, tx *Tx, needs []N) (S, error)
	End   func(ctx context.Context, session S) error

	mu sync.Mutex
	// waiting has an entry for each tenant whose commands are being run.
	waiting map[string][]*queued[S, N]
}

// Work is a command of a Queue.
type Work[S, N any] struct {
	Needs N
	// Shares promises that Do changes nothing before it refuses, so that its refusal undoes no other command.
	Shares bool
	// Do may be run again, and on another goroutine.
	Do func(ctx context.Context, session S) error
}

type queued[S, N any] struct {
	Work[S, N]
	ctx    context.Context
	origin Origin
	err    error
	done   chan struct{}
}

// Run runs the mutation that is being resolved, and returns once it has been committed or refused.
func (q *Queue[S, N]) Run(ctx context.Context, work Work[S, N]) error {
	origin, err := originOf(ctx)
	if err != nil {
		return err
	}
	return q.await(ctx, Caller(ctx).Tenant, origin, work)
}

// Background is Run for a step that the service takes by itself.
func (q *Queue[S, N]) Background(ctx context.Context, tenant, action string, work Work[S, N]) error {
	return q.await(ctx, tenant, Origin{Actor: System, Action: action}, work)
}

func (q *Queue[S, N]) await(ctx context.Context, tenant string, origin Origin, work Work[S, N]) error {
	c := &queued[S, N]{Work: work, ctx: ctx, origin: origin, done: make(chan struct{})}
	q.mu.Lock()
	if q.waiting == nil {
		q.waiting = map[string][]*queued[S, N]{}
	}
	ahead, served := q.waiting[tenant]
	if q.waiting[tenant] = append(ahead, c); !served {
		go q.serve(tenant)
	}
	q.mu.Unlock()
	select {
	case <-c.done:
	case <-ctx.Done():
		if q.withdraw(tenant, c) {
			return ctx.Err()
		}
		<-c.done // it has begun, and its caller must learn how it ended
	}
	return c.err
}

func (q *Queue[S, N]) withdraw(tenant string, c *queued[S, N]) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := slices.Index(q.waiting[tenant], c)
	if at >= 0 {
		q.waiting[tenant] = slices.Delete(q.waiting[tenant], at, at+1)
	}
	return at >= 0
}

func (q *Queue[S, N]) serve(tenant string) {
	for batch := q.next(tenant); batch != nil; batch = q.next(tenant) {
		err := q.transact(tenant, batch)
		_, outage := errors.AsType[*graph.Error](err)
		for _, c := range batch {
			if err != nil {
				c.err = err
			}
			// The fault may be one command's, and must not fail the others.
			if err != nil && !outage && len(batch) > 1 {
				if err := q.transact(tenant, []*queued[S, N]{c}); err != nil {
					c.err = err
				}
			}
			close(c.done)
		}
	}
}

// next takes the commands of the next transaction, or nil once none waits.
func (q *Queue[S, N]) next(tenant string) []*queued[S, N] {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting, size := q.waiting[tenant], 1
	if len(waiting) == 0 {
		delete(q.waiting, tenant)
		return nil
	}
	for size < min(len(waiting), batchSize) && waiting[0].Shares && waiting[size].Shares {
		size++
	}
	q.waiting[tenant] = waiting[size:]
	return waiting[:size:size]
}

var errAllRefused = errors.New("there is nothing to commit")

// transact runs a batch, for as long as any of its callers waits. It leaves each shared command's refusal in its err.
func (q *Queue[S, N]) transact(tenant string, batch []*queued[S, N]) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	ctx, cancel := context.WithCancel(context.WithoutCancel(batch[0].ctx))
	defer cancel()
	var gone atomic.Int64
	needs, origins := make([]N, len(batch)), make([]Origin, len(batch))
	for i, c := range batch {
		needs[i], origins[i] = c.Needs, c.origin
		defer context.AfterFunc(c.ctx, func() {
			if gone.Add(1) == int64(len(batch)) {
				cancel()
			}
		})()
	}
	err = write(ctx, q.DB, tenant, Origin{Actor: System}, func(tx *Tx) error {
		session, err := q.Begin(ctx, tx, needs)
		if err == nil {
			err = tx.readKeys(ctx, origins)
		}
		if err != nil {
			return err
		}
		for _, c := range batch {
			tx.Origin = c.origin
			c.err = c.Do(ctx, session)
			if _, refused := errors.AsType[rule.Refusal](c.err); c.err != nil && (!refused || !c.Shares) {
				return c.err
			}
		}
		if !slices.ContainsFunc(batch, func(c *queued[S, N]) bool { return c.err == nil }) {
			return errAllRefused
		}
		return q.End(ctx, session)
	})
	switch {
	case errors.Is(err, errAllRefused):
		return nil
	case errors.Is(err, context.Canceled): // which may stand for a deadline
		return batch[0].ctx.Err()
	}
	return err
}
