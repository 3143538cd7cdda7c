package repo

import (
	"cmp"
	"context"
	"slices"
	"strings"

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

// openRun finds a run under any name of the repository with which its reference begins, which may be empty.
func openRun(ctx context.Context, tx *command.Tx, system domain.DevOpsSystem, ref string, scope domain.Repository) (*pipelineRun, error) {
	// The end of a reference outlasts a rename.
	if err := tx.Lock(ctx, "run", ref[max(0, strings.LastIndex(ref, "/runs/"), strings.LastIndex(ref, "/checks/"), strings.LastIndex(ref, "/statuses/")):]); err != nil {
		return nil, err
	}
	refs := []string{ref}
	if rest, scoped := strings.CutPrefix(ref, scope.Path); scoped && scope.ID != "" {
		names, err := readNames(ctx, tx, scope)
		if err != nil {
			return nil, err
		}
		refs = pluck(names.Of(scope), func(r domain.Repository) string { return r.Path + rest })
	}
	run := &pipelineRun{tx: tx, facts: &domain.RunFacts{}}
	rows, err := store.AllIn(ctx, store.From[domain.PipelineRun](tx).Where(store.Eq("System", system)), "ExternalRunRef", refs)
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
	if run.row != nil {
		row.ExternalRunRef = run.row.ExternalRunRef
	}
	if err := store.Save(ctx, tx, run.row, row); err != nil {
		return nil, err
	}
	if run.row == nil {
		tx.Record(RunSubject(row.ID), command.Change{To: row.State}.Of(nil, &row.ProjectID))
	} else if run.row.State != row.State {
		tx.Record(RunSubject(row.ID), command.Change{From: run.row.State, To: row.State}.Of(nil, &row.ProjectID))
	}
	changed, err := run.saveResults(ctx, row, report.Results)
	if err != nil {
		return nil, err
	}
	// Most reports of a job change nothing that a proposal sees, and need not wait for the lock.
	if !changed && run.row != nil && was == run.facts.Header() && was.Trigger != domain.StatusTrigger {
		return row, nil
	}
	return row, rejudge(ctx, tx, was.Commit, row.Commit) // a later report can tell a better commit
}

func rejudge(ctx context.Context, tx *command.Tx, commits ...string) error {
	if err := lockProposals(ctx, tx); err != nil {
		return err
	}
	return relink(ctx, tx, slices.DeleteFunc(commits, func(commit string) bool { return commit == "" }), nil)
}

// saveResults writes the run's facts, the results that a command gave, and those that its stages give.
// It reports whether a verdict among the results changed.
func (run *pipelineRun) saveResults(ctx context.Context, row *domain.PipelineRun, given []*domain.PipelineResult) (changed bool, _ error) {
	detail := &domain.RunDetail{PipelineRunID: row.ID, FactsJSON: graph.EncodeJSON(run.facts), QueuedPull: domain.Optional(domain.QueuedPull(run.facts.Header().Branch))}
	if err := store.Save(ctx, run.tx, run.detail, detail); err != nil {
		return false, err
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
	added, removed, err := replaceRows(ctx, run.tx, replaced, results, kind)
	turned := slices.ContainsFunc(results, func(r *domain.PipelineResult) bool { return stored[r.Kind] != nil && stored[r.Kind].Passed != r.Passed })
	return turned || len(added)+len(removed) > 0, err
}

// ReportRun creates a pipeline run, or adds to it.
func (r Repo) ReportRun(ctx context.Context, in *domain.PipelineRunInput) (*domain.PipelineRun, error) {
	report, err := in.Report(r.DB.Now())
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.PipelineRun, error) {
		run, err := openRun(ctx, tx, report.System, report.Ref, report.Scope)
		if err != nil {
			return nil, err
		}
		if run.row != nil && !command.Caller(ctx).Has(run.row.ProjectID) {
			return nil, command.ErrOutOfReach
		}
		if err := run.facts.Contradiction(report); err != nil {
			return nil, err
		}
		row, err := run.add(ctx, report)
		if err != nil {
			return nil, err
		}
		if row, err = store.Get[domain.PipelineRun](ctx, tx, row.ID); err != nil { // with its proposal
			return nil, err
		}
		return row, unlessOutOfReach(ctx, tx, row)
	})
}

// unlessOutOfReach keeps a token for some projects from deciding the checks of another project's proposal.
func unlessOutOfReach(ctx context.Context, tx *command.Tx, run *domain.PipelineRun) error {
	reach := command.Caller(ctx).Reach
	if !reach.Narrow() || run.ProposalID == nil {
		return nil
	}
	proposal, err := store.Get[domain.ChangeProposal](ctx, tx.Within(reach), run.ProposalID)
	if proposal == nil {
		return cmp.Or(err, command.ErrOutOfReach)
	}
	return nil
}

// ReportResult stores one of a pipeline run's results.
func (r Repo) ReportResult(ctx context.Context, id string, in *domain.PipelineResultInput) (*domain.PipelineRun, error) {
	result, err := in.Result()
	if err != nil {
		return nil, err
	}
	return runOn(ctx, r.DB, "pipeline run", id, func(tx *command.Tx, row *domain.PipelineRun) (*domain.PipelineRun, error) {
		run, err := openRun(ctx, tx, row.System, row.ExternalRunRef, domain.Repository{})
		if err != nil {
			return nil, err
		}
		if run.row == nil || run.row.ID != row.ID { // purged in the meantime, or of a system with no code
			return nil, rule.Missing("id", "pipeline run", row.ID)
		}
		if err := unlessOutOfReach(ctx, tx, run.row); err != nil {
			return nil, err
		}
		given := []*domain.PipelineResult{result}
		run.facts.NoteReported(given)
		if _, err := run.saveResults(ctx, run.row, given); err != nil {
			return nil, err
		}
		return run.row, rejudge(ctx, tx, run.row.Commit)
	})
}
