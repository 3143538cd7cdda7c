package repo

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

const (
	// sweepPause only delays the stored state and its history entry: reads see a timeout at once.
	sweepPause = time.Second
	sweepBatch = 200
)

// PastDeadline holds for calls that have timed out, although they are still stored as running.
func PastDeadline(now time.Time) store.Cond {
	return store.And(store.Eq("State", domain.Running), store.Linked[domain.Details]("InvocationId", "InvocationId", store.Le("DueAt", now)))
}

// TimingOut stores the timeout of every call that is past its deadline.
func (r Repo) TimingOut() job.Job {
	return job.Job{Name: "timing out calls", Every: sweepPause, Due: func(ctx context.Context) ([]job.Task, error) {
		tenants, err := store.From[domain.Details](r.db.AcrossTenants()).Where(store.Le("DueAt", r.watched())).Tenants(ctx)
		return job.PerTenant(tenants, r.timeOutCalls), err
	}}
}

// timeOutCalls passes over a call whose timeout cannot be stored, and returns the first such error at the end.
func (r Repo) timeOutCalls(ctx context.Context, tenant string) error {
	due := store.From[domain.Details](r.db.Tenant(tenant)).Where(store.Le("DueAt", r.watched())).OrderBy("DueAt")
	var firstFailure error
	// Those that failed are still due, and come first.
	for failed := 0; ; {
		limit := failed + sweepBatch
		batch, err := due.Limit(limit).All(ctx)
		if err != nil {
			return err
		}
		for _, details := range batch[min(failed, len(batch)):] {
			if err := r.timeOut(ctx, details); err != nil {
				failed++
				firstFailure = cmp.Or(firstFailure, fmt.Errorf("the invocation %s: %w", details.InvocationID, err))
			}
		}
		if len(batch) < limit {
			return firstFailure
		}
	}
}

func (r Repo) timeOut(ctx context.Context, due *domain.Details) error {
	return command.Background(ctx, r.db, due.TenantID, command.System, TimeOutStep, func(tx *command.Tx) error {
		h, err := hold(ctx, tx, due.InvocationID)
		if err != nil {
			return err
		}
		if h != nil && (h.State == domain.Running || h.CanLapse()) {
			return h.timeOut(ctx)
		}
		// Another replica was first, or plain SQL ended or deleted the call and left its timer.
		_, err = store.From[domain.Details](tx).Where(store.Eq("InvocationId", due.InvocationID)).Update(ctx, store.Set("DueAt", nil))
		return err
	})
}

func (r Repo) watched() time.Time { return r.db.AcrossTenants().Watched(r.db.Now()) }

// GivingGrace gives the calls that were running when an outage began the time to be completed: their tool's timeout again, or most.
func (r Repo) GivingGrace(most time.Duration) job.Job {
	return job.Pulse(r.db, func(ctx context.Context, since time.Time) error {
		atRisk := store.And(store.Gt("DueAt", since), store.Lt("DueAt", r.db.Now().Add(most)))
		running, err := store.From[domain.Details](r.db.AcrossTenants()).Where(atRisk).All(ctx)
		for _, call := range running {
			if err == nil {
				err = command.Background(ctx, r.db, call.TenantID, command.System, "grace", func(tx *command.Tx) error {
					return extend(ctx, tx, call.InvocationID, most)
				})
			}
		}
		return err
	})
}

func extend(ctx context.Context, tx *command.Tx, id uuid.UUID, most time.Duration) error {
	h, err := hold(ctx, tx, id)
	if h == nil || h.State != domain.Running || h.details == nil || h.Details.Deadline == nil {
		return err
	}
	tool, err := h.tool(ctx)
	if tool == nil {
		return err
	}
	deadline := tx.Now().Add(min(tool.Timeout(), most)).Truncate(time.Microsecond)
	if !deadline.After(*h.Details.Deadline) {
		return nil
	}
	h.Details.Deadline, h.Details.DueAt = &deadline, &deadline
	h.record(InvocationSubject(id), command.Change{Detail: "rungraph was away, so it has until " + deadline.Format(time.RFC3339)})
	return store.Update(ctx, tx, h.details, &h.Details)
}
