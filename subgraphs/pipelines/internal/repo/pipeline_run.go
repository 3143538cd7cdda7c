package repo

import (
	"context"
	"slices"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// pipelineRun is a run's rows, read under its lock. A run that is not yet stored has none.
type pipelineRun struct {
	tx      *command.Tx
	row     *domain.PipelineRun
	detail  *domain.RunDetail
	results []*domain.PipelineResult
	facts   *domain.RunFacts
}

func openRun(ctx context.Context, tx *command.Tx, system domain.DevOpsSystem, ref string) (*pipelineRun, error) {
	if err := tx.Lock(ctx, "run", ref); err != nil {
		return nil, err
	}
	run := &pipelineRun{tx: tx, facts: &domain.RunFacts{}}
	rows, err := store.From[domain.PipelineRun](tx).Where(store.Eq("System", system), store.Eq("ExternalRunRef", ref)).All(ctx)
	if len(rows) == 0 {
		return run, err
	}
	err = run.read(ctx, rows[0])
	return run, err
}

func (run *pipelineRun) read(ctx context.Context, row *domain.PipelineRun) (err error) {
	run.row = row
	if run.results, err = store.From[domain.PipelineResult](run.tx).Where(store.Eq("PipelineRunId", row.ID)).All(ctx); err != nil {
		return err
	}
	if run.detail, err = store.Get[domain.RunDetail](ctx, run.tx, row.ID); err != nil {
		return err
	}
	if run.facts = run.detail.Facts(); run.facts == nil {
		run.facts = domain.FactsOf(row, run.results)
	}
	return nil
}

// add merges a report into the run, and returns its row.
func (run *pipelineRun) add(ctx context.Context, report *domain.RunReport) (*domain.PipelineRun, error) {
	tx, was := run.tx, run.facts.Header()
	blank := domain.PipelineRun{ID: newID()}
	if run.row != nil {
		blank = *run.row
	}
	row := run.facts.Add(report, blank, tx.Now())
	// A later report can tell a better repository or commit, and then the earlier one is left.
	places := []domain.RunHeader{run.facts.Header()}
	if run.row != nil && (was.Repository != places[0].Repository || was.Commit != row.Commit) {
		places = append(places, was)
	}
	for _, place := range places {
		if err := lockRepository(ctx, tx, place.Repository); err != nil {
			return nil, err
		}
	}
	if err := store.Save(ctx, tx, run.row, row); err != nil {
		return nil, err
	}
	if run.row == nil {
		tx.Record(RunSubject(row.ID), command.Change{To: row.State}.Of(nil, &row.ProjectID))
	} else if run.row.State != row.State {
		tx.Record(RunSubject(row.ID), command.Change{From: run.row.State, To: row.State}.Of(nil, &row.ProjectID))
	}
	if err := run.saveResults(ctx, row, report.Results); err != nil {
		return nil, err
	}
	for _, place := range places {
		if place.Commit != "" {
			if err := relink(ctx, tx, place.Repository, []string{place.Commit}); err != nil {
				return nil, err
			}
		}
	}
	return row, nil
}

// saveResults writes the run's facts, the results that a command gave, and those that its stages give.
func (run *pipelineRun) saveResults(ctx context.Context, row *domain.PipelineRun, given []*domain.PipelineResult) error {
	detail := &domain.RunDetail{PipelineRunID: row.ID, FactsJSON: graph.EncodeJSON(run.facts)}
	if err := store.Save(ctx, run.tx, run.detail, detail); err != nil {
		return err
	}
	kind := func(r *domain.PipelineResult) domain.PipelineResultKind { return r.Kind }
	stored, results := index(run.results, kind), run.facts.ResultsOf(row)
	for _, result := range given {
		result.PipelineRunID = row.ID
		results = append(results, result)
		if !result.Same(stored[result.Kind]) {
			run.tx.Record(RunSubject(row.ID), command.Change{Detail: result.String()}.Of(nil, &row.ProjectID))
		}
	}
	// What was reported before, and is not now, stays as it is.
	replaced := slices.DeleteFunc(run.results, func(r *domain.PipelineResult) bool {
		return slices.Contains(run.facts.Reported, r.Kind) && !slices.Contains(pluck(given, kind), r.Kind) || r.Kind == graph.Unknown
	})
	_, _, err := replaceRows(ctx, run.tx, replaced, results, kind)
	return err
}

// ReportRun creates a pipeline run, or adds to it.
func (r Repo) ReportRun(ctx context.Context, in *domain.PipelineRunInput) (*domain.PipelineRun, error) {
	report, err := in.Report(r.DB.Now())
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.PipelineRun, error) {
		run, err := openRun(ctx, tx, report.System, report.Ref)
		if err != nil {
			return nil, err
		}
		if err := run.facts.Contradiction(report); err != nil {
			return nil, err
		}
		row, err := run.add(ctx, report)
		if err != nil {
			return nil, err
		}
		return store.Get[domain.PipelineRun](ctx, tx, row.ID) // with its proposal
	})
}

// ReportResult stores one of a pipeline run's results.
func (r Repo) ReportResult(ctx context.Context, id string, in *domain.PipelineResultInput) (*domain.PipelineRun, error) {
	result, err := in.Result()
	if err != nil {
		return nil, err
	}
	return runOn(ctx, r.DB, "pipeline run", id, func(tx *command.Tx, row *domain.PipelineRun) (*domain.PipelineRun, error) {
		run, err := openRun(ctx, tx, row.System, row.ExternalRunRef)
		if err != nil {
			return nil, err
		}
		if run.row == nil || run.row.ID != row.ID { // purged in the meantime, or of a system with no code
			return nil, rule.Missing("id", "pipeline run", row.ID)
		}
		given := []*domain.PipelineResult{result}
		run.facts.NoteReported(given)
		return run.row, run.saveResults(ctx, run.row, given)
	})
}
