package repo

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// settle shares the facts among the proposals, and rewrites those whose share changed. The target
// is the proposal that a command named.
func (b *branch) settle(ctx context.Context, target *proposal) error {
	claimants := pluck(b.proposals, func(p *proposal) domain.Claimant {
		return domain.Claimant{ID: p.row.ID, RunID: p.row.RunID, Repository: p.row.Source().Repository, CreatedAt: p.detail.CreatedAt}
	})
	var facts []*domain.Fact
	for _, f := range b.facts {
		facts = append(facts, f.Fact)
	}
	shares := domain.Assign(claimants, facts)
	changed, err := b.saveFacts(ctx, shares)
	if err != nil {
		return err
	}
	var commits []string
	for _, p := range b.proposals {
		if changed[p.row.ID] {
			touched, err := b.rewrite(ctx, p, domain.Derive(shares[p.row.ID]), p == target)
			if err != nil {
				return err
			}
			commits = append(commits, touched...)
		}
	}
	if len(commits) == 0 {
		return nil
	}
	return relink(ctx, b.tx, b.proposals[0].row.Source().Repository, commits)
}

// saveFacts writes the new facts and those that changed hands, and returns the proposals concerned.
func (b *branch) saveFacts(ctx context.Context, shares map[uuid.UUID][]*domain.Fact) (map[uuid.UUID]bool, error) {
	owners := map[string]uuid.UUID{}
	for id, share := range shares {
		for _, f := range share {
			owners[f.ID] = id
		}
	}
	changed := map[uuid.UUID]bool{}
	var fresh []*domain.StoredFact
	for id, f := range b.facts {
		was, is := domain.Value(f.row.ProposalID), owners[id]
		if f.saved && was == is {
			continue
		}
		changed[was], changed[is] = true, true
		f.row.ProposalID = domain.Optional(is)
		if !f.saved {
			f.saved, fresh = true, append(fresh, f.row)
			continue
		}
		this, owner := store.Eq("FactId", id), store.Set("ProposalId", f.row.ProposalID)
		if _, err := store.From[domain.StoredFact](b.tx).Where(this).Update(ctx, owner); err != nil {
			return nil, err
		}
		outcome := store.Set("Outcome", domain.OutcomeFor(f.row.ProposalID))
		if _, err := store.From[domain.WebhookDelivery](b.tx).Where(this).Update(ctx, owner, outcome); err != nil {
			return nil, err
		}
	}
	return changed, store.Insert(ctx, b.tx, fresh...)
}

// rewrite makes a proposal's rows say what its facts do, and returns the commits whose pipeline
// runs must be looked at again.
func (b *branch) rewrite(ctx context.Context, p *proposal, derived *domain.Derived, commanded bool) ([]string, error) {
	stored, err := b.commitsOf(ctx, p)
	if err != nil {
		return nil, err
	}
	row, detail, commits := derived.Rows(*p.row, *p.detail)
	added, removed, err := replaceRows(ctx, b.tx, stored, commits, commitHash)
	if err != nil {
		return nil, err
	}
	if err := store.Update(ctx, b.tx, p.row, row); err != nil {
		return nil, err
	}
	change := describe(p, &proposal{row, detail}, len(added))
	if commanded || change != (command.Change{}) {
		recordProposal(b.tx, row, change)
	}
	if err := store.Update(ctx, b.tx, p.detail, detail); err != nil {
		return nil, err
	}
	touched := append(pluck(added, commitHash), pluck(removed, commitHash)...)
	for _, commit := range []*string{detail.HeadCommit, p.row.MergedCommit, row.MergedCommit} {
		if commit != nil {
			touched = append(touched, *commit)
		}
	}
	p.row, p.detail = row, detail
	if detail.HeadCommit == nil { // so relink will not come to it
		return touched, judge(ctx, b.tx, p, nil)
	}
	return touched, nil
}

// describe says how a proposal changed, for its history.
func describe(before, after *proposal, newCommits int) (change command.Change) {
	if before.row.State != after.row.State {
		change.From, change.To = before.row.State, after.row.State
	}
	var parts []string
	note := func(what string, was, is *string) {
		if is != nil && domain.Value(was) != *is {
			parts = append(parts, what+" "+*is)
		}
	}
	note("pull request", before.row.PullRequestRef, after.row.PullRequestRef)
	note("head", before.detail.HeadCommit, after.detail.HeadCommit)
	if newCommits > 1 {
		parts = append(parts, fmt.Sprintf("%d new commits", newCommits))
	}
	known := index(before.detail.Reviews(), func(r *domain.ProposalReview) string { return r.Reviewer })
	for _, review := range after.detail.Reviews() {
		if domain.Value(known[review.Reviewer]).Verdict != review.Verdict {
			parts = append(parts, review.Reviewer+": "+rule.Words(review.Verdict))
		}
	}
	note("merged as", before.row.MergedCommit, after.row.MergedCommit)
	change.Detail = strings.Join(parts, "; ")
	return change
}
