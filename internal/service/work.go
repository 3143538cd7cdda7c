package service

import (
	"context"
	"log/slog"
	"sync"

	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
)

// Prepare does the jobs that come before the first request. One that fails is left to Work, which logs why.
func (i *Instance) Prepare(ctx context.Context, db *store.DB) {
	for _, j := range i.Jobs {
		if j.AtStart && !db.Attached() {
			_ = j.Once(ctx)
		}
	}
}

// Work reports the instance's gauges and runs its jobs, until ctx ends. An attached database gets no jobs.
func (i *Instance) Work(ctx context.Context, db *store.DB, log *slog.Logger) {
	for _, gauge := range i.Gauges {
		defer gauge.Observe(log)()
	}
	runners := map[string]*job.Runner{}
	var running sync.WaitGroup
	defer running.Wait()
	for _, j := range i.Jobs {
		if !db.Attached() {
			runner := job.NewRunner(j, db, log)
			runners[db.Service()+": "+j.Name] = runner
			running.Go(func() { runner.Run(ctx) })
		}
	}
	defer Gauge{
		Name: "rungraph.jobs.stalled", Description: "Tasks of background work that keep failing.", Label: "work",
		Read: func(context.Context) (map[string]int, error) {
			stalled := map[string]int{}
			for name, runner := range runners {
				stalled[name] = runner.Stalled()
			}
			return stalled, nil
		},
	}.Observe(log)()
	<-ctx.Done()
}
