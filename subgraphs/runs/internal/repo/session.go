// Package repo runs the runs service's commands and background work. All of a tenant's take one lock, since many runs add to one day's sums.
package repo

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/ended"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/domain"
)

// Subject names a run's history.
func Subject(id uuid.UUID) command.Subject { return command.SubjectOf("run", id) }

// session is a transaction that holds the tenant's lock. Its runs are changed in place, and written by save.
type session struct {
	tx *command.Tx
	// runs and stored have nil for an id that names no run.
	runs, stored map[uuid.UUID]*domain.Record
}

func begin(ctx context.Context, tx *command.Tx, ids []uuid.UUID) (*session, error) {
	if err := tx.Lock(ctx, "runs", ""); err != nil {
		return nil, err
	}
	s := &session{tx, map[uuid.UUID]*domain.Record{}, map[uuid.UUID]*domain.Record{}}
	return s, s.read(ctx, ids...)
}

func (s *session) read(ctx context.Context, ids ...uuid.UUID) error {
	var unread []uuid.UUID
	for _, id := range ids {
		if _, known := s.runs[id]; !known && id != uuid.Nil {
			s.runs[id], unread = nil, append(unread, id)
		}
	}
	rows, err := store.AllIn(ctx, store.From[domain.Record](s.tx), "RunId", unread)
	for _, row := range rows {
		s.stored[row.ID], s.runs[row.ID] = row, new(*row)
	}
	return err
}

func (s *session) record(run *domain.Record, change command.Change) {
	s.tx.Record(Subject(run.ID), change.Of(&run.ID, run.ProjectID))
}

// Held selects the leases that are held.
func Held(parts store.Query[domain.Part]) store.Query[domain.Part] {
	return parts.Where(store.NotNull("HeldSince"))
}

// review ends a run if its time or its budget has run out.
func (s *session) review(ctx context.Context, run *domain.Record) (err error) {
	var held []*domain.Part
	if run.BudgetUsd != nil && run.Totals.Read().Held > 0 {
		if held, err = Held(store.From[domain.Part](s.tx)).Where(store.Eq("RunId", run.ID)).All(ctx); err != nil {
			return err
		}
	}
	was := run.State
	if run.Review(held, s.tx.Now(), s.tx.Watched(s.tx.Now())); run.State != was {
		step := map[domain.RunState]string{domain.Lost: StepLose, domain.Stopped: StepSpend}[run.State]
		s.record(run, command.Change{From: was, To: run.State, Step: step, Detail: *run.EndReason})
	}
	return nil
}

// The steps that the service takes by itself, as the history names them.
const (
	StepObserve = "observe"
	StepLose    = "lose"
	StepSpend   = "spendBudget"
)

// save writes the runs that have changed, and what follows from them.
func (s *session) save(ctx context.Context) error {
	var added []*domain.Record
	var ends []*ended.Run
	changes, projects := map[domain.Group]domain.Totals{}, map[string]bool{}
	for id, run := range s.runs {
		stored := s.stored[id]
		if run == nil || (stored != nil && *stored == *run) {
			continue
		}
		for sign, version := range map[int]*domain.Record{-1: stored, 1: run} {
			if version != nil {
				group, share := version.Share()
				changes[group] = changes[group].Plus(sign, share)
			}
		}
		if run.ProjectID != nil && (stored == nil || stored.ProjectID == nil) {
			projects[*run.ProjectID] = true
		}
		if run.State.Ended() && (stored == nil || stored.State != run.State) {
			ends = append(ends, &ended.Run{ID: id, State: string(run.State), Reason: run.EndReason, EndedAt: *run.EndedAt})
		}
		if stored == nil {
			added = append(added, run)
		} else if err := store.Update(ctx, s.tx, stored, run); err != nil {
			return err
		}
	}
	if err := store.Insert(ctx, s.tx, added...); err != nil {
		return err
	}
	if err := ended.Note(ctx, s.tx, ends...); err != nil {
		return err
	}
	if err := s.know(ctx, slices.Collect(maps.Keys(projects))); err != nil {
		return err
	}
	return addToDays(ctx, s.tx, changes)
}

func addToDays(ctx context.Context, tx store.Writer, changes map[domain.Group]domain.Totals) error {
	for group, change := range changes {
		if change.Sums() == (domain.Totals{}).Sums() {
			continue
		}
		stored, err := store.Get[domain.Day](ctx, tx, group.Day, group.ProjectID, group.AgentReleaseID)
		if err != nil {
			return err
		}
		day := *cmp.Or(stored, &domain.Day{Group: group, Totals: domain.Totals{}.Sums()})
		if day.Totals.Add(1, change); day.Totals.Read().Runs > 0 {
			err = store.Save(ctx, tx, stored, &day)
		} else if stored != nil {
			err = store.Delete(ctx, tx, stored)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// know notes projects that have been named.
func (s *session) know(ctx context.Context, ids []string) error {
	for _, id := range ids {
		project := domain.Know(id)
		stored, err := store.Get[domain.KnownProject](ctx, s.tx, project.Folded, id)
		if stored == nil && err == nil {
			err = store.Insert(ctx, s.tx, project)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
