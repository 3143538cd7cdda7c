package job

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/store"
)

const (
	// rest follows each look for tasks, so that a burst of wakes shares the next.
	rest = 15 * time.Millisecond
	// The pause after a failure doubles from firstBackoff. In an outage it stays at outageBackoff.
	firstBackoff  = 250 * time.Millisecond
	outageBackoff = 500 * time.Millisecond
	// After mostTries failures in a row a task is given up: it counts as stalled, and is tried only after stalledBackoff.
	mostTries      = 8
	stalledBackoff = 5 * time.Minute
)

// Runner runs one job in one process.
type Runner struct {
	job     Job
	db      *store.DB
	log     *slog.Logger
	again   Signal
	running sync.WaitGroup

	mu    sync.Mutex
	tasks map[taskID]*progress
	// busy counts each tenant's tasks that are running.
	busy map[string]int
	// waiting holds the tenants with a task that could not start, since it or too many others were running.
	waiting map[string]bool
}

type taskID struct{ tenant, key string }

// progress is kept for a task that is running or has failed.
type progress struct {
	running, failing bool
	failures         int
	notBefore        time.Time
}

// NewRunner returns the runner of a job on a service's tables.
func NewRunner(job Job, db *store.DB, log *slog.Logger) *Runner {
	return &Runner{
		job: job, db: db, log: log.With("work", job.Name), again: NewSignal(),
		tasks: map[taskID]*progress{}, busy: map[string]int{}, waiting: map[string]bool{},
	}
}

// Run works until ctx ends, and then waits for its tasks.
func (r *Runner) Run(ctx context.Context) {
	defer r.running.Wait()
	for failing := false; ; {
		var due []Task
		err := guarded(ctx, func(ctx context.Context) (err error) {
			due, err = r.job.Due(ctx)
			return err
		})
		if ctx.Err() != nil {
			return
		}
		report(ctx, r.log, failing, err)
		failing = err != nil
		r.start(ctx, due, err == nil)
		next := time.After(r.job.Every)
		select {
		case <-time.After(rest):
		case <-ctx.Done():
		}
		select {
		case <-next:
		case <-r.job.Wake:
		case <-r.again:
		case <-ctx.Done():
			return
		}
	}
}

// report logs work that keeps failing when it starts to, and when it recovers.
func report(ctx context.Context, log *slog.Logger, wasFailing bool, err error) {
	if err != nil && !wasFailing {
		log.ErrorContext(ctx, "background work failed", "error", err)
	} else if err == nil && wasFailing {
		log.InfoContext(ctx, "background work recovered")
	}
}

// start begins the tasks that may begin. If the list is whole, it forgets the failures of those that are not in it.
func (r *Runner) start(ctx context.Context, due []Task, whole bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	listed := make(map[taskID]bool, len(due))
	for _, task := range due {
		id := taskID{task.Tenant, task.Key}
		listed[id] = true
		p := r.tasks[id]
		switch {
		case p != nil && !p.running && time.Now().Before(p.notBefore):
			continue
		case p != nil && p.running, r.busy[task.Tenant] >= max(r.job.AtOnce, 1):
			r.waiting[task.Tenant] = true
			continue
		case p == nil:
			p = &progress{}
			r.tasks[id] = p
		}
		p.running = true
		r.busy[task.Tenant]++
		r.running.Go(func() { r.finish(ctx, id, p, r.do(ctx, task)) })
	}
	for id, p := range r.tasks {
		if whole && !listed[id] && !p.running {
			delete(r.tasks, id)
		}
	}
}

func (r *Runner) do(ctx context.Context, task Task) error {
	if r.job.Claim > 0 {
		return r.claimed(ctx, task)
	}
	return guarded(ctx, task.Do)
}

func guarded(ctx context.Context, do func(context.Context) error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return do(ctx)
}

func (r *Runner) finish(ctx context.Context, id taskID, p *progress, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.busy[id.tenant]--; r.busy[id.tenant] == 0 {
		delete(r.busy, id.tenant)
	}
	if r.waiting[id.tenant] {
		delete(r.waiting, id.tenant)
		r.again.Send()
	}
	if ctx.Err() != nil {
		return
	}
	if err != nil || p.failing {
		log := r.log.With("tenant", id.tenant, "task", id.key)
		report(ctx, log, p.failing, err)
		if err != nil && p.failed(err) {
			log.ErrorContext(ctx, "background work has stalled", "tries", mostTries, "next", stalledBackoff, "error", err)
		}
	}
	if p.running = false; err == nil {
		delete(r.tasks, id)
	} else {
		time.AfterFunc(time.Until(p.notBefore), r.again.Send)
	}
}

// failed sets the time of the next try, and reports whether the task has just stalled. An outage is not the task's fault.
func (p *progress) failed(err error) bool {
	pause := outageBackoff
	coded, _ := errors.AsType[*graph.Error](err)
	outage := coded != nil && coded.Code == wire.CodeUnavailable
	if !outage {
		if p.failures++; p.failures < mostTries {
			pause = firstBackoff << (p.failures - 1)
		} else {
			pause = stalledBackoff
		}
	}
	p.failing, p.notBefore = true, time.Now().Add(pause)
	return !outage && p.failures == mostTries
}

// Stalled counts the tasks that have been given up, and are still due.
func (r *Runner) Stalled() (count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.tasks {
		if p.failures >= mostTries {
			count++
		}
	}
	return count
}
