package repo

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/lineage"
)

// askTime bounds a question that a caller waits for.
const askTime = 15 * time.Second

// saveDossier notes what a step has decided, and asks for the work that follows from a plan, a start or an end.
func saveDossier(ctx context.Context, tx *command.Tx, before *domain.Standing, step *domain.Step) error {
	started := before.Rollout != nil && before.Rollout.StartedAt == nil && step.Rollout.StartedAt != nil
	due := before.Rollout == nil || started || (len(step.Transitions) > 0 && step.Rollout.State.IsFinal())
	if !due && step.Judged == nil {
		return nil
	}
	return changeDossier(ctx, tx, step.Rollout.ID, due, func(d *domain.Dossier) {
		if d.Attests = d.Attests || started; step.Judged != nil {
			d.GatesJSON = new(graph.EncodeJSON(step.Judged))
		}
		if step.Overrides != nil {
			d.OverridesJSON = new(graph.EncodeJSON(step.Overrides))
		}
	})
}

func changeDossier(ctx context.Context, tx *command.Tx, id uuid.UUID, due bool, change func(*domain.Dossier)) error {
	stored, err := store.LockRow[domain.Dossier](ctx, tx, id)
	if err != nil {
		return err
	}
	next := *cmp.Or(stored, &domain.Dossier{RolloutID: id})
	if change(&next); due {
		next.Revision, next.DueAt = next.Revision+1, new(tx.Now())
	}
	return store.Save(ctx, tx, stored, &next)
}

// Filing is the job that links changes, takes lineages and signs evidence.
func (r Repo) Filing() job.Job {
	const every, most = 250 * time.Millisecond, 200
	return job.Job{Name: "linking changes and signing evidence", Every: every, AtOnce: 2, Due: func(ctx context.Context) (tasks []job.Task, _ error) {
		// The newest come first, so that what an upgrade has left to do holds up no new rollout.
		due, err := store.From[domain.Dossier](r.DB.AcrossTenants().Without("GatesJson", "OverridesJson")).Where(store.Le("DueAt", r.DB.Now())).OrderBy("-DueAt", "-TenantId").Limit(most).All(ctx)
		for _, d := range due {
			tasks = append(tasks, job.Task{Tenant: d.TenantID, Key: d.RolloutID.String(), Do: func(ctx context.Context) error { return r.file(ctx, d) }})
		}
		return tasks, err
	}}
}

func (r Repo) file(ctx context.Context, d *domain.Dossier) error {
	rollout, err := store.Get[domain.Rollout](ctx, r.DB.Tenant(d.TenantID).Without("WavesJson"), d.RolloutID)
	var signed bool
	var failure error
	if rollout != nil {
		failure = r.Link(ctx, rollout)
		signed, err = r.attest(ctx, rollout, d)
	}
	if err = cmp.Or(err, failure); err != nil {
		return err
	}
	return command.Background(ctx, r.DB, d.TenantID, command.System, "file", func(tx *command.Tx) error {
		return changeDossier(ctx, tx, d.RolloutID, false, func(now *domain.Dossier) {
			if now.Attests = now.Attests && !signed; now.Revision == d.Revision {
				now.DueAt = nil
			}
		})
	})
}

// Link stores which proposals, runs, releases and tools are behind a rollout's commits. A service that cannot ask others does nothing.
func (r Repo) Link(ctx context.Context, rollout *domain.Rollout) error {
	q, err := r.question(ctx, rollout)
	if err != nil || r.Peers == nil || (len(q.Commits) == 0 && q.SourceRun == nil) {
		return err
	}
	found, failure := q.Ask(ctx, lineage.ForLinks)
	if failure != nil { // the tools can follow later
		if found, err = q.Ask(ctx, nil); err != nil {
			return err
		}
	}
	return errors.Join(r.DB.Write(ctx, rollout.TenantID, func(tx *store.Tx) error { return saveLinks(ctx, tx, rollout.ID, found) }), failure)
}

func saveLinks(ctx context.Context, tx *store.Tx, id uuid.UUID, found *domain.Lineage) error {
	theirs := store.Eq("RolloutId", id)
	if exists, err := store.From[domain.Rollout](tx).Where(theirs).Lock(ctx); !exists {
		return err
	}
	stored, err := store.From[domain.RolloutChange](tx).Where(theirs).All(ctx)
	if err != nil {
		return err
	}
	linked := found.Link(id, stored)
	var changed []*domain.RolloutChange
	var commits []string
	for i, was := range stored {
		if !reflect.DeepEqual(was, linked[i]) {
			changed, commits = append(changed, linked[i]), append(commits, was.Commit)
		}
	}
	// Thousands may have changed, and rows are inserted many to a statement.
	for chunk := range slices.Chunk(commits, store.MaxKeys) {
		if _, err := store.From[domain.RolloutChange](tx).Where(theirs, store.In("Commit", chunk...)).Delete(ctx); err != nil {
			return err
		}
	}
	if err := store.Insert(ctx, tx, append(changed, linked[len(stored):]...)...); err != nil {
		return err
	}
	known, err := store.From[domain.Maker](tx).Where(theirs).All(ctx)
	var added []*domain.Maker
	for _, name := range found.Makers() {
		if !slices.ContainsFunc(known, func(m *domain.Maker) bool { return m.Name == name }) {
			added = append(added, &domain.Maker{RolloutID: id, Name: name})
		}
	}
	return cmp.Or(err, store.Insert(ctx, tx, added...))
}
