package repo

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// applyFact applies a provider's fact, and returns its row.
func applyFact(ctx context.Context, tx *command.Tx, reported *domain.Fact) (*domain.StoredFact, error) {
	if err := lockProposals(ctx, tx); err != nil {
		return nil, err
	}
	stored, err := store.Get[domain.StoredFact](ctx, tx, reported.Stored(tx.Now()).ID)
	if err != nil || (stored != nil && stored.ProposalID != nil) {
		return stored, err
	}
	if stored == nil && reported.Pull == nil {
		if row, err := applyPush(ctx, tx, reported); row != nil || err != nil {
			return row, err
		}
	}
	source, target := reported.Branch, (*uuid.UUID)(nil)
	if owner, err := proposalWithPull(ctx, tx, reported); err != nil {
		return nil, err
	} else if owner != nil {
		source, target = owner.Source(), &owner.ID
	}
	b, err := openBranch(ctx, tx, source, target)
	if err != nil {
		return nil, err
	}
	f := b.add(reported)
	if stored != nil { // which the branch may not have read
		f.row, f.saved = stored, true
	}
	err = b.settle(ctx, nil)
	return f.row, err
}

// proposalWithPull finds the proposal that already has a fact's pull request, however old it is.
func proposalWithPull(ctx context.Context, tx *command.Tx, reported *domain.Fact) (*domain.ChangeProposal, error) {
	if reported.Pull == nil {
		return nil, nil
	}
	names, err := readNames(ctx, tx, reported.Into(), reported.Branch.Repository)
	if err != nil {
		return nil, err
	}
	rows, err := proposalsWithPull(ctx, tx, names, reported.Into(), reported.Pull.Number)
	for _, row := range rows {
		forkless := reported.Branch.Repository.Path == "" && row.Source().Name == reported.Branch.Name
		if row.Known() && (forkless || slices.Contains(names.Keys(reported.Branch), row.Source().Key())) {
			return row, nil
		}
	}
	return nil, err
}

func proposalsWithPull(ctx context.Context, tx *command.Tx, names domain.Names, into domain.Repository, number int) ([]*domain.ChangeProposal, error) {
	refs := pluck(names.Of(into), func(r domain.Repository) string { return r.PullRef(number) })
	return whereIn[domain.ChangeProposal](ctx, tx, "PullRequestRef", refs)
}

// applyPush is the short way for a push of new commits to a branch with one open proposal, whose cost does not follow
// the proposal's size. It returns nil for any other.
func applyPush(ctx context.Context, tx *command.Tx, push *domain.Fact) (*domain.StoredFact, error) {
	b := &branch{tx: tx}
	rows, _, err := b.proposalsOn(ctx, push.Branch)
	rows = slices.DeleteFunc(rows, func(row *domain.ChangeProposal) bool { return row.State.Ended() && row.UpdatedAt.Before(push.At) })
	if len(rows) != 1 || !b.names.Same(rows[0].Source().Repository, push.Branch.Repository) {
		return nil, err
	}
	p := &proposal{row: rows[0]}
	if p.detail, err = store.Get[domain.ProposalDetail](ctx, tx, p.row.ID); p.detail == nil {
		return nil, err
	}
	derived := domain.AfterPush(p.row, p.detail, push)
	if derived == nil {
		return nil, nil
	}
	commits := slices.Collect(maps.Keys(derived.Commits))
	known, err := store.AllIn(ctx, store.From[domain.ProposalCommit](tx).Where(store.Eq("ProposalId", p.row.ID)), "Commit", commits)
	if err != nil || len(known) > 0 {
		return nil, err
	}
	if heads, err := whereIn[domain.StoredFact](ctx, tx, "PullHead", commits); err != nil || len(heads) > 0 {
		return nil, err
	}
	row := push.Stored(tx.Now())
	row.ProposalID = &p.row.ID
	if err := store.Insert(ctx, tx, row); err != nil {
		return nil, err
	}
	touched, err := b.rewrite(ctx, p, nil, derived, false)
	if err != nil {
		return nil, err
	}
	return row, relink(ctx, tx, touched, []uuid.UUID{p.row.ID})
}

// propose makes the proposal of an agent that calls no API, if a fact that nothing claims is of one. It returns the fact's row.
func propose(ctx context.Context, tx *command.Tx, endpoint *domain.WebhookEndpoint, trunk string, reported *domain.Fact, waiting *domain.StoredFact) (*domain.StoredFact, error) {
	row, detail := endpoint.Propose(newID(), reported, trunk)
	if row == nil {
		return waiting, nil
	}
	// A run's commits travel on, by merges and cherry-picks, to branches that it did not propose.
	others, err := whereIn[domain.ChangeProposal](ctx, tx, "RunId", []uuid.UUID{row.RunID})
	if err != nil {
		return nil, err
	}
	names, err := readNames(ctx, tx, reported.Branch.Repository)
	if err != nil || slices.ContainsFunc(others, func(p *domain.ChangeProposal) bool {
		return names.Same(p.Source().Repository, reported.Branch.Repository)
	}) {
		return waiting, err
	}
	if _, err := create(ctx, tx, row, detail, 0); err != nil {
		return nil, err
	}
	return store.Get[domain.StoredFact](ctx, tx, waiting.ID)
}

// related returns the branches, beyond those that have been read, that a pull request ties to them.
func (b *branch) related(ctx context.Context) (sources []domain.Branch, _ error) {
	var pullKeys, heads []string
	for _, f := range b.facts {
		if key := f.PullKey(); key != "" {
			sources, pullKeys = append(sources, f.Branch), append(pullKeys, key)
			if f.row.ProposalID == nil {
				heads = append(heads, f.Head)
			}
		}
	}
	facts := store.From[domain.StoredFact](b.tx)
	strays, err := store.AllIn(ctx, facts, "StrayKey", b.keys)
	if err != nil {
		return nil, err
	}
	others, err := store.AllIn(ctx, facts.Where(store.Not(store.In("BranchKey", b.keys...))), "PullKey", distinct(pullKeys))
	if err != nil {
		return nil, err
	}
	for _, p := range b.proposals {
		if !slices.ContainsFunc(b.factsOf(p.row.ID), func(f *domain.Fact) bool { return f.PullKey() != "" }) {
			onItsCommits := store.Linked[domain.ProposalCommit]("PullHead", "Commit", store.Eq("ProposalId", p.row.ID))
			pulls, err := facts.Where(onItsCommits).All(ctx)
			if err != nil {
				return nil, err
			}
			others = append(others, pulls...)
		}
	}
	for _, row := range others {
		read, err := row.Fact()
		if err != nil {
			return nil, err
		}
		sources = append(sources, read.Branch)
	}
	held, err := whereIn[domain.ProposalCommit](ctx, b.tx, "Commit", distinct(heads))
	if err != nil {
		return nil, err
	}
	owners := append(pluck(held, func(c *domain.ProposalCommit) uuid.UUID { return c.ProposalID }),
		pluck(strays, func(f *domain.StoredFact) uuid.UUID { return domain.Value(f.ProposalID) })...)
	rows, err := whereIn[domain.ChangeProposal](ctx, b.tx, "ProposalId", owners)
	sources = append(sources, pluck(rows, (*domain.ChangeProposal).Source)...)
	return slices.DeleteFunc(sources, func(source domain.Branch) bool { return slices.Contains(b.keys, source.Key()) }), err
}
