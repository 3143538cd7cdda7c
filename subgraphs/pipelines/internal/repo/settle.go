package repo

import (
	"context"
	"fmt"
	"slices"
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
	for shared := false; ; {
		sources, err := b.related(ctx)
		switch {
		case err != nil:
		case len(sources) > 0 && b.sources < mostBranches:
			shared, err = false, b.read(ctx, sources[0], nil)
		case shared:
			return nil
		default: // which can give a proposal the commit by which another branch is found
			shared, err, target = true, b.share(ctx, target), nil
		}
		if err != nil {
			return err
		}
	}
}

func (b *branch) share(ctx context.Context, target *proposal) error {
	claimants := pluck(b.proposals, func(p *proposal) domain.Claimant {
		return domain.Claimant{ID: p.row.ID, RunID: p.row.RunID, Branch: p.row.Source(), CreatedAt: p.detail.CreatedAt}
	})
	var facts []*domain.Fact
	for _, f := range b.facts {
		facts = append(facts, f.Fact)
	}
	shares := b.names.Assign(claimants, facts)
	changed, err := b.saveFacts(ctx, shares)
	if err != nil {
		return err
	}
	var commits []string
	var rewritten []uuid.UUID
	for _, p := range b.proposals {
		if !changed[p.row.ID] {
			continue
		}
		stored, err := b.commitsOf(ctx, p)
		if err != nil {
			return err
		}
		touched, err := b.rewrite(ctx, p, stored, domain.Derive(shares[p.row.ID]), p == target)
		if err != nil {
			return err
		}
		commits, rewritten = append(commits, touched...), append(rewritten, p.row.ID)
	}
	return relink(ctx, b.tx, commits, rewritten)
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
		f.row.ProposalID, f.row.StrayKey = domain.Optional(is), nil
		if owner := b.proposal(is); owner != nil && !slices.Contains(b.names.Keys(owner.row.Source()), f.row.BranchKey) {
			f.row.StrayKey = &f.row.BranchKey
		}
		if !f.saved {
			f.saved, fresh = true, append(fresh, f.row)
			continue
		}
		this, owner := store.Eq("FactId", id), store.Set("ProposalId", f.row.ProposalID)
		if _, err := store.From[domain.StoredFact](b.tx).Where(this).Update(ctx, owner, store.Set("StrayKey", f.row.StrayKey)); err != nil {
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
func (b *branch) rewrite(ctx context.Context, p *proposal, stored []*domain.ProposalCommit, derived *domain.Derived, commanded bool) ([]string, error) {
	row, detail, commits := derived.Rows(*p.row, *p.detail)
	row.FollowTrailers(detail, b.factsOf(row.ID))
	added, removed, err := replaceRows(ctx, b.tx, stored, commits, commitHash)
	if err != nil {
		return nil, err
	}
	if err := store.Update(ctx, b.tx, p.row, row); err != nil {
		return nil, err
	}
	change := describe(p, &proposal{row, detail}, len(added))
	if commanded || change != (command.Change{}) || row.RunID != p.row.RunID {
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
