// Package job runs the services' background work. What is due is found in the database, so any replica
// can do it, and a restart loses nothing.
package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rungraph/rungraph/store"
)

// Job is one kind of background work.
type Job struct {
	Name string
	// Due lists the tasks to do now. It is called at the start, after each Every, and on each Wake.
	Due   func(ctx context.Context) ([]Task, error)
	Every time.Duration
	Wake  Signal
	// AtStart has the job done once before the server takes requests.
	AtStart bool
	// AtOnce is how many of one tenant's tasks run side by side, by default one. No tenant waits for another.
	AtOnce int
	// Claim makes a replica claim each task before it does it. The claim is renewed while the task runs,
	// and lapses this long after its replica died. A task that is one transaction needs none, since its
	// locks are its claim: replicas may race to it, and the loser finds nothing to do.
	Claim time.Duration
}

// Task is one piece of a job. One that fails is tried again, if it is still due, after a growing pause.
type Task struct {
	// Tenant may be store.NoTenant. Key tells a tenant's tasks apart, and may be empty.
	Tenant, Key string
	Do          func(ctx context.Context) error
}

// Signal wakes a job before its time.
type Signal chan struct{}

// NewSignal returns a signal that remembers one Send.
func NewSignal() Signal { return make(Signal, 1) }

// Send never waits.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Always is the Due of a job that has one task, for all tenants.
func Always(do func(context.Context) error) func(context.Context) ([]Task, error) {
	return func(context.Context) ([]Task, error) { return []Task{{Tenant: store.NoTenant, Do: do}}, nil }
}

// PerTenant returns a task for each of the tenants, as store.Query.Tenants gives them.
func PerTenant(tenants map[string]int, do func(ctx context.Context, tenant string) error) (tasks []Task) {
	for tenant := range tenants {
		tasks = append(tasks, Task{Tenant: tenant, Do: func(ctx context.Context) error { return do(ctx, tenant) }})
	}
	return tasks
}

// Once does the tasks that are due, one after another and with no claim.
func (j Job) Once(ctx context.Context) error {
	tasks, err := j.Due(ctx)
	return errors.Join(err, DoAll(ctx, tasks))
}

// DoAll does the tasks one after another, and goes on past one that fails.
func DoAll(ctx context.Context, tasks []Task) (err error) {
	for _, task := range tasks {
		if failure := task.Do(ctx); failure != nil {
			err = errors.Join(err, fmt.Errorf("tenant %q: %w", task.Tenant, failure))
		}
	}
	return err
}
