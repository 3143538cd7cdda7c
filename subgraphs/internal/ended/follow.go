package ended

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/internal/retention"
)

// settleEvery is how soon a stop is carried out that a replica noted before it died.
const settleEvery = time.Second

// OnStop ends what a stopped run has under way in one service. It may be called again.
type OnStop func(ctx context.Context, run *Run) error

// Jobs returns the work that keeps a service's list. onStop may be nil.
func Jobs(env service.Env, onStop OnStop) []job.Job {
	l := lister{env, onStop, job.NewSignal()}
	jobs := feed.Follower{Source: "runs", Fields: "runId", ToStates: ends, Read: l.read, Recover: l.recover}.Jobs(env)
	if onStop != nil {
		jobs = append(jobs, job.Job{Name: "stopping runs", Every: settleEvery, Wake: l.wake, AtOnce: 8, Due: l.unsettled})
	}
	return jobs
}

// Forgetting deletes what no token and no listed run can need.
func Forgetting(db *store.DB) job.Job {
	return job.Job{Name: "forgetting ended runs", Every: time.Hour, Due: job.Always(func(ctx context.Context) error {
		old := store.Or(store.Not(store.Eq("State", Stopped)), store.Lt("EndedAt", retention.YearsAgo(db, retention.InForce.RunYears)))
		return retention.DeleteAll[Run](ctx, db, store.And(store.Eq("Unsettled", false), store.Lt("EndedAt", db.Now().Add(-TokenLife)), old))
	})}
}

type lister struct {
	env    service.Env
	onStop OnStop
	wake   job.Signal
}

var ends = []string{Stopped, "SUCCEEDED", "FAILED", "LOST"}

const fields = "id state reason: endReason endedAt"

func (l lister) read(ctx context.Context, tenant string, entries []*feed.Entry) (feed.Step, error) {
	var ids []string
	for _, entry := range entries {
		if entry.RunID != nil {
			ids = append(ids, entry.RunID.String())
		}
	}
	runs, err := peers.Each[Run](ctx, l.env.Peers, tenant, "run", fields, ids)
	return l.noting(ctx, runs), err
}

func (l lister) recover(ctx context.Context, tenant, from string) (feed.Step, string, error) {
	runs, next, err := peers.Page[Run](ctx, l.env.Peers, tenant, "runs", fmt.Sprintf("filter: {states: %v}", ends), fields, from)
	return l.noting(ctx, runs), next, err
}

func (l lister) noting(ctx context.Context, runs []*Run) feed.Step {
	return func(tx *command.Tx) error {
		tx.AfterCommit(l.wake.Send)
		for _, run := range runs {
			if run.Unsettled = run.State == Stopped && l.onStop != nil; run.State != "" { // which a run that was purged lacks
				if err := Note(ctx, tx, run); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func (l lister) unsettled(ctx context.Context) (tasks []job.Task, _ error) {
	runs, err := store.From[Run](l.env.DB.AcrossTenants()).Where(store.Eq("Unsettled", true)).All(ctx)
	for _, run := range runs {
		tasks = append(tasks, job.Task{Tenant: run.TenantID, Key: run.ID.String(), Do: func(ctx context.Context) error {
			if err := l.onStop(ctx, run); err != nil {
				return err
			}
			return l.settle(ctx, run.TenantID, run.ID)
		}})
	}
	return tasks, err
}

func (l lister) settle(ctx context.Context, tenant string, id uuid.UUID) error {
	return l.env.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		return store.From[Run](tx).Where(store.Eq("RunId", id)).Assign(ctx, store.Set("Unsettled", false))
	})
}
