package repo

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// runWith is a pipeline run with its merged reports, which are nil if another application wrote it.
type runWith struct {
	*domain.PipelineRun
	facts *domain.RunFacts
}

func withFacts(ctx context.Context, tx *command.Tx, runs []*domain.PipelineRun) ([]runWith, error) {
	details, err := whereIn[domain.RunDetail](ctx, tx, "PipelineRunId", pluck(runs, runID))
	detailOf := index(details, func(d *domain.RunDetail) uuid.UUID { return d.PipelineRunID })
	return pluck(runs, func(run *domain.PipelineRun) runWith { return runWith{run, detailOf[run.ID].Facts()} }), err
}

// isFor reports whether a run is in the proposal's repository, or in the one that its pull request goes into.
func (run runWith) isFor(p *domain.ChangeProposal, names domain.Names) bool {
	if domain.Value(run.ProposalID) == p.ID && (run.facts == nil || run.facts.KeepsProposal) {
		return true
	}
	in := run.facts.Header().Repository
	into, _ := p.Target()
	return names.Same(in, p.Source().Repository) || names.Same(in, into)
}

// relink gives the pipeline runs on these commits their proposals. It then judges the checks of the proposals
// that have the commits, of those for which a merge queue made them, and of those with these ids.
func relink(ctx context.Context, tx *command.Tx, commits []string, ids []uuid.UUID) error {
	commits = distinct(commits)
	holders, err := holdersOf(ctx, tx, commits)
	if err != nil {
		return err
	}
	rows, err := whereIn[domain.PipelineRun](ctx, tx, "Commit", commits)
	if err != nil {
		return err
	}
	runs, err := withFacts(ctx, tx, rows)
	if err != nil {
		return err
	}
	names, err := readNames(ctx, tx, repositoriesOf(runs)...)
	if err != nil {
		return err
	}
	for _, run := range runs {
		header := run.facts.Header()
		matching := slices.DeleteFunc(slices.Clone(holders[run.Commit]), func(p *domain.ChangeProposal) bool { return !run.isFor(p, names) })
		if number := domain.QueuedPull(header.Branch); number > 0 {
			queued, err := proposalsWithPull(ctx, tx, names, header.Repository, number)
			if err != nil {
				return err
			}
			matching = append(matching, queued...)
		}
		ids = append(append(ids, pluck(matching, proposalID)...), domain.Value(run.ProposalID))
		if run.facts != nil && !run.facts.KeepsProposal {
			if err := link(ctx, tx, run.PipelineRun, choose(matching, header.Branch)); err != nil {
				return err
			}
		}
	}
	for _, holding := range holders { // a run may have left one of their commits
		ids = append(ids, pluck(holding, proposalID)...)
	}
	return judgeAll(ctx, tx, ids)
}

func repositoriesOf(runs []runWith) []domain.Repository {
	return pluck(runs, func(run runWith) domain.Repository { return run.facts.Header().Repository })
}

func link(ctx context.Context, tx *command.Tx, run *domain.PipelineRun, proposal *uuid.UUID) error {
	linked := *run
	linked.ProposalID = proposal
	return store.Update(ctx, tx, run, &linked)
}

// choose prefers the proposal on the run's own branch, and then the oldest, whose id is the lowest.
func choose(proposals []*domain.ChangeProposal, branch string) *uuid.UUID {
	if len(proposals) == 0 {
		return nil
	}
	elsewhere := func(p *domain.ChangeProposal) int {
		if p.Source().Name == branch {
			return 0
		}
		return 1
	}
	return &slices.MinFunc(proposals, func(a, b *domain.ChangeProposal) int {
		return cmp.Or(elsewhere(a)-elsewhere(b), slices.Compare(a.ID[:], b.ID[:]))
	}).ID
}

// holdersOf returns, for each commit, the proposals that have it or were merged as it.
func holdersOf(ctx context.Context, tx *command.Tx, commits []string) (map[string][]*domain.ChangeProposal, error) {
	held, err := whereIn[domain.ProposalCommit](ctx, tx, "Commit", commits)
	if err != nil {
		return nil, err
	}
	merged, err := whereIn[domain.ChangeProposal](ctx, tx, "MergedCommit", commits)
	if err != nil {
		return nil, err
	}
	for _, row := range merged {
		held = append(held, &domain.ProposalCommit{ProposalID: row.ID, Commit: *row.MergedCommit})
	}
	rows, err := whereIn[domain.ChangeProposal](ctx, tx, "ProposalId", distinctIDs(pluck(held, func(c *domain.ProposalCommit) uuid.UUID { return c.ProposalID })))
	rowOf, holders := index(rows, proposalID), map[string][]*domain.ChangeProposal{}
	for _, c := range held {
		if row, commit := rowOf[c.ProposalID], domain.CommitID(c.Commit); row != nil && !slices.Contains(holders[commit], row) {
			holders[commit] = append(holders[commit], row)
		}
	}
	return holders, err
}

func distinctIDs(ids []uuid.UUID) []uuid.UUID {
	ids = slices.DeleteFunc(ids, func(id uuid.UUID) bool { return id == uuid.Nil })
	slices.SortFunc(ids, func(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) })
	return slices.Compact(ids)
}

func judgeAll(ctx context.Context, tx *command.Tx, ids []uuid.UUID) error {
	ids = distinctIDs(ids)
	rows, err := whereIn[domain.ChangeProposal](ctx, tx, "ProposalId", ids)
	if err != nil {
		return err
	}
	details, err := whereIn[domain.ProposalDetail](ctx, tx, "ProposalId", ids)
	rowOf := index(rows, proposalID)
	for _, detail := range details {
		if row := rowOf[detail.ProposalID]; row != nil && err == nil {
			err = judge(ctx, tx, &proposal{row, detail})
		}
	}
	return err
}

// checksOf reads the runs on a proposal's head, and those of the merge queue for its pull request, which it links to it.
func checksOf(ctx context.Context, tx *command.Tx, p *proposal) ([]domain.Check, error) {
	head := domain.Value(p.detail.HeadCommit)
	rows, err := whereIn[domain.PipelineRun](ctx, tx, "Commit", slices.DeleteFunc([]string{head}, func(commit string) bool { return commit == "" }))
	if err != nil {
		return nil, err
	}
	into, number := p.row.Target()
	if number > 0 && number <= rule.MaxInt {
		inQueue := store.Linked[domain.RunDetail]("PipelineRunId", "PipelineRunId", store.Eq("QueuedPull", number))
		queued, err := store.From[domain.PipelineRun](tx).Where(inQueue).All(ctx)
		if err != nil {
			return nil, err
		}
		rows = append(rows, queued...)
	}
	runs, err := withFacts(ctx, tx, rows)
	if err != nil {
		return nil, err
	}
	names, err := readNames(ctx, tx, repositoriesOf(runs)...)
	if err != nil {
		return nil, err
	}
	results, err := whereIn[domain.PipelineResult](ctx, tx, "PipelineRunId", pluck(rows, runID))
	var checks []domain.Check
	for _, run := range runs {
		header := run.facts.Header()
		if onHead := run.Commit == head; (onHead && !run.isFor(p.row, names)) || (!onHead && !names.Same(header.Repository, into)) {
			continue
		}
		if run.Commit != head && run.ProposalID == nil && err == nil {
			err = link(ctx, tx, run.PipelineRun, &p.row.ID)
		}
		own := slices.DeleteFunc(slices.Clone(results), func(r *domain.PipelineResult) bool { return r.PipelineRunID != run.ID })
		checks = append(checks, domain.Check{Run: run.PipelineRun, Header: header, Results: own})
	}
	return checks, err
}

// judge stores what a proposal's checks say, and records a merge's flag going up or down.
func judge(ctx context.Context, tx *command.Tx, p *proposal) error {
	checks, err := checksOf(ctx, tx, p)
	if err != nil {
		return err
	}
	detail, judged := p.detail, p.detail.Judge(checks)
	switch {
	case judged.Flagged() && !detail.Flagged():
		recordProposal(tx, p.row, FlagChange(*judged.ChecksAtMerge))
	case !judged.Flagged() && detail.Flagged() && judged.MergedAt != nil:
		recordProposal(tx, p.row, command.Change{Step: "mergeCleared", Detail: "a late report shows that the checks had passed"})
	}
	return store.Update(ctx, tx, detail, judged)
}

// FlagChange is the history entry of a merge without passing checks.
func FlagChange(checks domain.ProposalChecks) command.Change {
	return command.Change{Step: "mergeFlagged", Detail: "merged while its checks were " + rule.Words(checks)}
}
