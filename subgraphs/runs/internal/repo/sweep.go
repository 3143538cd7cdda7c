package repo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/retention"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/domain"
)

const (
	sweepPause = 250 * time.Millisecond
	sweepBatch = 200
	// outageGrace is the least time that a run has for its next heartbeat after an outage.
	outageGrace = domain.DefaultBeatSeconds * time.Second
)

// Jobs returns the work that the passing of time asks for.
func (r *Repo) Jobs() []job.Job {
	return []job.Job{job.Pulse(r.db, r.giveGrace), {Name: "ending runs", Every: sweepPause, Due: func(ctx context.Context) ([]job.Task, error) {
		due, err := store.From[domain.Record](r.db.AcrossTenants()).Where(store.Le("DueAt", r.db.Now())).All(ctx)
		return r.reviews(due, func(*domain.Record) {}), err
	}}}
}

// reviews returns a task for each tenant, which changes its runs and looks at their deadlines.
func (r *Repo) reviews(runs []*domain.Record, change func(*domain.Record)) (tasks []job.Task) {
	byTenant := map[string][]uuid.UUID{}
	for _, run := range runs {
		byTenant[run.TenantID] = append(byTenant[run.TenantID], run.ID)
	}
	for tenant, ids := range byTenant {
		tasks = append(tasks, job.Task{Tenant: tenant, Do: func(ctx context.Context) (err error) {
			for batch := range slices.Chunk(ids, sweepBatch) {
				err = cmp.Or(err, r.review(ctx, tenant, batch, change))
			}
			return err
		}})
	}
	return tasks
}

func (r *Repo) review(ctx context.Context, tenant string, ids []uuid.UUID, change func(*domain.Record)) error {
	return r.queue.Background(ctx, tenant, "sweep", command.Work[*session, uuid.UUID]{Do: func(ctx context.Context, s *session) error {
		err := s.read(ctx, ids...)
		for _, id := range ids {
			if run := s.runs[id]; run != nil && err == nil {
				change(run)
				err = s.review(ctx, run)
			}
		}
		return err
	}})
}

// giveGrace keeps an outage of ours from losing the runs that could send no heartbeat in it.
func (r *Repo) giveGrace(ctx context.Context, since time.Time) error {
	until := r.db.Now().Add(outageGrace)
	atRisk, err := store.From[domain.Record](r.db.AcrossTenants()).Where(store.Lt("DueAt", until), store.Gt("LostAt", since)).All(ctx)
	return cmp.Or(err, job.DoAll(ctx, r.reviews(atRisk, func(run *domain.Record) {
		if run.LostAt != nil && run.LostAt.Before(until) {
			run.LostAt = &until
		}
	})))
}

// Purge deletes the runs that are past their period, and the sums of days as old.
func Purge(ctx context.Context, db *store.DB, dryRun bool) ([]service.Purged, error) {
	cutoff := retention.YearsAgo(db, retention.InForce.RunYears)
	purged, err := retention.Sweep(ctx, db, dryRun, retention.Rule[domain.Record, uuid.UUID]{
		Kind: "runs",
		Due:  store.And(store.Lt("StartedAt", cutoff), store.Or(store.Eq("State", domain.Observed), store.Lt("EndedAt", cutoff))),
		Key:  func(run *domain.Record) uuid.UUID { return run.ID },
		Children: func(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
			if _, err := store.From[domain.Part](tx).Where(store.In("RunId", ids...)).Delete(ctx); err != nil {
				return err
			}
			if _, err := store.From[domain.RunUsage](tx).Where(store.In("RunId", ids...)).Delete(ctx); err != nil {
				return err
			}
			return command.ForgetEach(ctx, tx, ids, Subject)
		},
	})
	if err == nil && !dryRun {
		err = retention.DeleteAll[domain.Day](ctx, db, store.Lt("Day", domain.DayOf(cutoff)))
	}
	return []service.Purged{purged}, err
}
