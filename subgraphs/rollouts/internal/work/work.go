// Package work does what time alone sets off: ending bakes, halting at deadlines, and asking
// Prometheus. Its timers are rows, so any replica can do it, and a restart loses nothing.
package work

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/prometheus"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
)

const (
	pause = 250 * time.Millisecond
	// A tenant has at most this many transactions, and rounds of readings, going at once.
	ticksAtOnce  = 4
	roundsAtOnce = 64
	// recordTime is how long a replica keeps its claim on a round after Prometheus's timeout.
	recordTime = 5 * time.Second
)

// Worker is the service's background work.
type Worker struct {
	Repo       repo.Repo
	Prometheus prometheus.Servers
	Log        *slog.Logger
}

// Jobs returns the work.
func (w Worker) Jobs() []job.Job {
	return []job.Job{
		job.Pulse(w.Repo.DB, w.Repo.AfterOutage),
		w.onTimer("advancing rollouts", "DueAt", ticksAtOnce, w.tick),
		w.onTimer("reading guards", "ReadAt", roundsAtOnce, w.readGuards),
		w.onTimer("judging gates", "JudgeAt", ticksAtOnce, w.Repo.JudgeWave),
		w.Repo.Filing(),
	}
}

// onTimer has a task for each rollout whose timer has run out.
func (w Worker) onTimer(name, timer string, atOnce int, do func(context.Context, *domain.Status) error) job.Job {
	return job.Job{Name: name, Every: pause, AtOnce: atOnce, Due: func(ctx context.Context) (tasks []job.Task, _ error) {
		due, err := w.Repo.Due(ctx, timer)
		for _, of := range due {
			tasks = append(tasks, job.Task{Tenant: of.TenantID, Key: of.RolloutID.String(), Do: func(ctx context.Context) error { return do(ctx, of) }})
		}
		return tasks, err
	}}
}

func (w Worker) tick(ctx context.Context, of *domain.Status) error {
	return w.Repo.Background(ctx, of, (*domain.Step).Tick)
}

// readGuards asks Prometheus between two transactions, so that no lock waits for it.
func (w Worker) readGuards(ctx context.Context, of *domain.Status) error {
	var round *domain.Round
	err := w.Repo.Background(ctx, of, func(step *domain.Step) {
		round = step.ClaimRound(w.Prometheus.Timeout(of.TenantID) + recordTime)
	})
	if err != nil || round == nil {
		return err
	}
	measurements, failures := make([]domain.Measurement, len(round.Guards)), make([]error, len(round.Guards))
	var asking sync.WaitGroup
	for i, guard := range round.Guards {
		asking.Go(func() {
			measurements[i], failures[i] = w.Prometheus.Measure(ctx, of.TenantID, *guard.Query, w.Repo.DB.Now())
		})
	}
	asking.Wait()
	if failure := errors.Join(failures...); failure != nil && ctx.Err() == nil {
		w.Log.WarnContext(ctx, "Prometheus cannot be read", "tenant", of.TenantID, "rollout", of.RolloutID, "error", failure)
	}
	return w.Repo.Background(ctx, of, func(step *domain.Step) { step.RecordRound(round, measurements) })
}
