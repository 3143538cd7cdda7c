package repo

import (
	"context"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// RowsOf returns, for each of the rollouts, its rows that the query selects.
func RowsOf[T store.Row](ctx context.Context, q store.Query[T], ids []uuid.UUID) ([][]*T, error) {
	keys := make([]store.Key, len(ids))
	for i, id := range ids {
		keys[i] = store.Key{id}
	}
	return q.Each(ctx, []string{"RolloutId"}, keys)
}

// RowOf is RowsOf for a table with one row a rollout. A row that is missing is nil.
func RowOf[T store.Row](ctx context.Context, r store.Reader, ids []uuid.UUID) ([]*T, error) {
	lists, err := RowsOf(ctx, store.From[T](r), ids)
	rows := make([]*T, len(ids))
	for i, list := range lists {
		if len(list) > 0 {
			rows[i] = list[0]
		}
	}
	return rows, err
}

// ReadSpecified returns each rollout's rows in the specified tables.
func ReadSpecified(ctx context.Context, r store.Reader, ids []uuid.UUID) ([]*domain.Rollout, [][]*domain.RolloutWave, error) {
	rollouts, err := RowOf[domain.Rollout](ctx, r, ids)
	if err != nil {
		return nil, nil, err
	}
	waves, err := RowsOf(ctx, store.From[domain.RolloutWave](r).OrderBy("Index"), ids)
	return rollouts, waves, err
}

// ReadStandings returns each rollout's standing, or nil for one that is missing. The status is read
// last, so the other rows are no newer than its LastSequence.
func ReadStandings(ctx context.Context, r store.Reader, ids []uuid.UUID) ([]*domain.Standing, error) {
	rollouts, waves, err := ReadSpecified(ctx, r, ids)
	if err != nil {
		return nil, err
	}
	waveStatuses, err := RowsOf(ctx, store.From[domain.WaveStatus](r), ids)
	if err != nil {
		return nil, err
	}
	statuses, err := RowOf[domain.Status](ctx, r, ids)
	standings := make([]*domain.Standing, len(ids))
	for i, rollout := range rollouts {
		if rollout != nil {
			standings[i] = domain.NewStanding(rollout, waves[i], statuses[i], waveStatuses[i])
		}
	}
	return standings, err
}

// lockStanding holds the rollout against other transactions, and reads it. It is nil if there is none.
func (r Repo) lockStanding(ctx context.Context, tx *command.Tx, id uuid.UUID) (*domain.Standing, error) {
	standing, err := r.lockRows(ctx, tx, id)
	if standing == nil {
		return nil, err
	}
	return standing, readGates(ctx, tx, standing)
}

func (r Repo) lockRows(ctx context.Context, tx *command.Tx, id uuid.UUID) (*domain.Standing, error) {
	if found, err := store.From[domain.Rollout](tx).Where(store.Eq("RolloutId", id)).Hold(ctx); !found {
		return nil, err
	}
	if layout, kept := r.layouts.Get(id); kept {
		standings, err := ReadStandings(ctx, tx.Without("WavesJson", "InstanceIdsJson"), []uuid.UUID{id})
		if err != nil {
			return nil, err
		}
		if standings[0] == nil || standings[0].UseLayout(layout) {
			return standings[0], nil
		}
	}
	standings, err := ReadStandings(ctx, tx, []uuid.UUID{id})
	if err != nil || standings[0] == nil {
		return nil, err
	}
	if layout, bytes := standings[0].KeepLayout(); layout != nil {
		r.layouts.Put(id, layout, bytes)
	}
	return standings[0], nil
}

// RolloutSubject names a rollout's history.
func RolloutSubject(id uuid.UUID) command.Subject { return command.SubjectOf("rollout", id) }

// HistoryOf returns a transition as the history has it.
func HistoryOf(t domain.Transition) command.Change {
	change := command.Change{Detail: t.Detail, Step: t.Automatic}
	if t.To != "" {
		change.To = t.To
	}
	if t.From != "" {
		change.From = t.From
	}
	return change
}

func causeOf(tx *command.Tx) domain.Cause {
	return domain.Cause{Actor: tx.Actor, Reason: tx.Reason, Now: tx.Now(), Unwatched: tx.Now().Sub(tx.Watched(tx.Now()))}
}

// save writes what a step changed. before is the standing that it began with, or nil for a new rollout.
func (r Repo) save(ctx context.Context, tx *command.Tx, before *domain.Standing, step *domain.Step) error {
	if before == nil {
		before = &domain.Standing{}
	}
	if err := store.Save(ctx, tx, before.Rollout, step.Rollout); err != nil {
		return err
	}
	if err := saveWaves(ctx, tx, before, step); err != nil {
		return err
	}
	if err := saveStatus(ctx, tx, before.Status, step.Status); err != nil {
		return err
	}
	if err := saveDossier(ctx, tx, before, step); err != nil {
		return err
	}
	if step.Retried != nil {
		_, err := store.From[domain.RolloutInstance](tx).
			Where(store.Eq("RolloutId", step.Rollout.ID), store.Eq("WaveIndex", step.Retried), store.Eq("Status", domain.InstanceUnhealthy)).
			Update(ctx, store.Set("Status", domain.InstancePending))
		if err != nil {
			return err
		}
	}
	if err := store.Insert(ctx, tx, step.Readings...); err != nil {
		return err
	}
	for _, transition := range step.Transitions {
		tx.Record(RolloutSubject(step.Rollout.ID), HistoryOf(transition).Of(step.Rollout.SourceRunID, nil))
	}
	if len(step.Events) > 0 && len(step.Transitions) == 0 {
		tx.AfterCommit(func() { r.Reported(tx.TenantID(), step.Rollout.ID) })
	}
	return store.Insert(ctx, tx, step.Events...)
}

func saveWaves(ctx context.Context, tx *command.Tx, before *domain.Standing, step *domain.Step) error {
	if err := store.Insert(ctx, tx, step.Waves[len(before.Waves):]...); err != nil {
		return err
	}
	for i, wave := range before.Waves {
		if err := store.Update(ctx, tx, wave, step.Waves[i]); err != nil {
			return err
		}
	}
	var added []*domain.WaveStatus
	for _, wave := range step.Waves {
		was, is := before.WaveStatuses[wave.Index], step.WaveStatuses[wave.Index]
		if was == nil {
			added = append(added, is)
		} else if err := store.Update(ctx, tx, was, is); err != nil {
			return err
		}
	}
	return store.Insert(ctx, tx, added...)
}

// saveStatus numbers a new status under a lock that lasts until the commit, so that a poll for the
// numbers above the last that it saw cannot skip one.
func saveStatus(ctx context.Context, tx *command.Tx, before, after *domain.Status) error {
	if before == nil {
		if err := tx.Lock(ctx, "number", ""); err != nil {
			return err
		}
		last, err := LastNumber(ctx, tx)
		if err != nil {
			return err
		}
		after.Number = last + 1
	}
	return store.Save(ctx, tx, before, after)
}

// LastNumber returns the highest Status.Number of the tenant, or 0.
func LastNumber(ctx context.Context, r store.Reader) (int64, error) {
	last, err := store.From[domain.Status](r).OrderBy("-Number").First(ctx)
	if last == nil {
		return 0, err
	}
	return last.Number, nil
}
