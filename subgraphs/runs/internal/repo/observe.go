package repo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/domain"
)

// Sighting is what another service says of a run, or with no RunID only of a project. All but At may be absent.
type Sighting struct {
	RunID                     *uuid.UUID
	At                        time.Time
	ProjectID, AgentReleaseID *string
	Part                      *domain.Part
}

// Observe takes in sightings, in the transaction that moves a follower's cursor. Hearing one again changes nothing.
func Observe(ctx context.Context, tx *command.Tx, sightings []Sighting) error {
	if len(sightings) == 0 {
		return nil
	}
	var ids []uuid.UUID
	var projects []string
	var parts []*domain.Part
	for _, seen := range sightings {
		if seen.RunID != nil {
			ids = append(ids, *seen.RunID)
		}
		if seen.ProjectID != nil && !slices.Contains(projects, *seen.ProjectID) {
			projects = append(projects, *seen.ProjectID)
		}
		if seen.Part != nil && *seen.RunID != uuid.Nil {
			parts = append(parts, seen.Part)
		}
	}
	s, err := begin(ctx, tx, ids)
	if err != nil {
		return err
	}
	for _, seen := range sightings {
		if seen.RunID != nil && *seen.RunID != uuid.Nil {
			s.observe(seen)
		}
	}
	if err := s.know(ctx, projects); err != nil {
		return err
	}
	if err := s.replaceParts(ctx, parts); err != nil {
		return err
	}
	return s.save(ctx)
}

func (s *session) observe(seen Sighting) {
	run, isNew := s.runs[*seen.RunID], false
	if isNew = run == nil; isNew {
		run = domain.NewRecord(*seen.RunID, seen.At)
		s.runs[run.ID] = run
	}
	if run.Observe(seen.At, seen.ProjectID, seen.AgentReleaseID); isNew {
		s.record(run, command.Change{To: run.State, Step: StepObserve})
	}
}

func (s *session) replaceParts(ctx context.Context, parts []*domain.Part) error {
	ids := make([]uuid.UUID, len(parts))
	for i, part := range parts {
		ids[i] = part.ID
	}
	rows, err := store.AllIn(ctx, store.From[domain.Part](s.tx), "PartId", ids)
	if err != nil {
		return err
	}
	stored, done := map[uuid.UUID]*domain.Part{}, map[uuid.UUID]bool{}
	for _, row := range rows {
		stored[row.ID] = row
	}
	var added []*domain.Part
	for _, part := range parts {
		if done[part.ID] {
			continue
		}
		done[part.ID] = true
		s.runs[part.RunID].Totals.Add(1, part.Totals.Read())
		was := stored[part.ID]
		if was == nil {
			added = append(added, part)
			continue
		}
		if err := cmp.Or(s.read(ctx, was.RunID), store.Update(ctx, s.tx, was, part)); err != nil { // a proposal can move to the run that its commits name
			return err
		}
		if run := s.runs[was.RunID]; run != nil {
			run.Totals.Add(-1, was.Totals.Read())
		}
	}
	err = store.Insert(ctx, s.tx, added...)
	for _, part := range parts {
		if run := s.runs[part.RunID]; err == nil && run.BudgetUsd != nil {
			err = s.review(ctx, run)
		}
	}
	return err
}
