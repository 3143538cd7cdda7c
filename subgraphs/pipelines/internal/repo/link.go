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

// relink gives the pipeline runs on these commits their proposals, and the proposals whose head is
// one of them their checks. It writes only what the repository's lock guards.
func relink(ctx context.Context, tx *command.Tx, locked domain.Repository, commits []string) error {
	commits = slices.Compact(slices.Sorted(slices.Values(commits)))
	holders, err := holdersOf(ctx, tx, locked, commits)
	if err != nil {
		return err
	}
	runs, err := whereIn[domain.PipelineRun](ctx, tx, "Commit", commits)
	if err != nil {
		return err
	}
	details, err := whereIn[domain.RunDetail](ctx, tx, "PipelineRunId", pluck(runs, runID))
	if err != nil {
		return err
	}
	detailOf := index(details, func(d *domain.RunDetail) uuid.UUID { return d.PipelineRunID })

	checks := map[uuid.UUID][]domain.Check{}
	for _, run := range runs {
		facts := detailOf[run.ID].Facts()
		header := facts.Header()
		var matching []*domain.ChangeProposal
		for _, p := range holders[run.Commit] {
			if header.Repository.Matches(p.row.Source().Repository) || domain.Value(run.ProposalID) == p.row.ID && (facts == nil || facts.KeepsProposal) {
				matching = append(matching, p.row)
				if p.detail != nil && domain.Value(p.detail.HeadCommit) == run.Commit {
					checks[p.row.ID] = append(checks[p.row.ID], domain.Check{Run: run, Trigger: header.Trigger})
				}
			}
		}
		if facts == nil || facts.KeepsProposal || header.Repository.LockKey() != locked.LockKey() {
			continue
		}
		linked := *run
		linked.ProposalID = choose(matching, header.Branch)
		if err := store.Update(ctx, tx, run, &linked); err != nil {
			return err
		}
	}
	for _, commit := range commits {
		for _, p := range holders[commit] {
			if p.detail != nil && domain.Value(p.detail.HeadCommit) == commit {
				if err := judge(ctx, tx, p, checks[p.row.ID]); err != nil {
					return err
				}
			}
		}
	}
	return nil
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

// holdersOf returns, for each commit, the proposals under the lock that have it or were merged as it.
func holdersOf(ctx context.Context, tx *command.Tx, locked domain.Repository, commits []string) (map[string][]*proposal, error) {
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
	ids := pluck(held, func(c *domain.ProposalCommit) uuid.UUID { return c.ProposalID })
	rows, err := whereIn[domain.ChangeProposal](ctx, tx, "ProposalId", ids)
	if err != nil {
		return nil, err
	}
	details, err := whereIn[domain.ProposalDetail](ctx, tx, "ProposalId", ids)
	if err != nil {
		return nil, err
	}
	rowOf, detailOf := index(rows, proposalID), index(details, detailID)
	holders := map[string][]*proposal{}
	for _, c := range held {
		row, commit := rowOf[c.ProposalID], domain.CommitID(c.Commit)
		listed := slices.ContainsFunc(holders[commit], func(p *proposal) bool { return p.row == row })
		if row != nil && !listed && row.Source().Repository.LockKey() == locked.LockKey() {
			holders[commit] = append(holders[commit], &proposal{row, detailOf[row.ID]})
		}
	}
	return holders, nil
}

// judge stores what the runs on a proposal's head say, and records a merge's flag going up or down.
func judge(ctx context.Context, tx *command.Tx, p *proposal, checks []domain.Check) error {
	detail := p.detail
	judged := detail.Judge(checks)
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
