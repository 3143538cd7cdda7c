package repo

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// These bound what one delivery costs on a branch that is used for ever. An older proposal keeps
// the facts that it has, and takes commands and its pull request's reports.
const (
	mostProposals    = 20
	mostWaitingFacts = 1000
)

// branch is the proposals and facts of one branch, read under its repository's lock.
type branch struct {
	tx        *command.Tx
	proposals []*proposal
	facts     map[string]*fact
}

type proposal struct {
	row    *domain.ChangeProposal
	detail *domain.ProposalDetail
}

type fact struct {
	*domain.Fact
	row   *domain.StoredFact
	saved bool
}

// openBranch locks and reads a branch. With a target, that proposal is among those that it reads.
func openBranch(ctx context.Context, tx *command.Tx, source domain.Branch, target *uuid.UUID) (*branch, error) {
	if err := lockRepository(ctx, tx, source.Repository); err != nil {
		return nil, err
	}
	rows, err := proposalsOn(ctx, tx, source)
	if err != nil {
		return nil, err
	}
	alone := target != nil && !slices.Contains(pluck(rows, proposalID), *target)
	if alone {
		if rows, err = whereIn[domain.ChangeProposal](ctx, tx, "ProposalId", []uuid.UUID{*target}); err != nil {
			return nil, err
		}
	}
	b := &branch{tx: tx, facts: map[string]*fact{}}
	if len(rows) == 0 {
		return b, nil
	}
	ids := pluck(rows, proposalID)
	stored, err := whereIn[domain.StoredFact](ctx, tx, "ProposalId", ids)
	if err != nil {
		return nil, err
	}
	if !alone {
		waiting, err := store.From[domain.StoredFact](tx).Where(store.Eq("BranchKey", source.Key()), store.IsNull("ProposalId")).
			OrderBy("-ReceivedAt").Limit(mostWaitingFacts).All(ctx)
		if err != nil {
			return nil, err
		}
		stored = append(stored, waiting...)
	}
	for _, row := range stored {
		read, err := row.Fact()
		if err != nil {
			return nil, err
		}
		b.facts[row.ID] = &fact{read, row, true}
	}
	details, err := whereIn[domain.ProposalDetail](ctx, tx, "ProposalId", ids)
	if err != nil {
		return nil, err
	}
	detailOf := index(details, detailID)
	for _, row := range rows {
		if err := b.admit(ctx, &proposal{row, detailOf[row.ID]}); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// proposalsOn returns a branch's newest proposals, and those that another application wrote.
func proposalsOn(ctx context.Context, tx *command.Tx, source domain.Branch) ([]*domain.ChangeProposal, error) {
	details, err := store.From[domain.ProposalDetail](tx).Where(store.Eq("BranchKey", source.Key())).
		OrderBy("-CreatedAt").Limit(mostProposals).All(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := whereIn[domain.ChangeProposal](ctx, tx, "ProposalId", pluck(details, detailID))
	if err != nil {
		return nil, err
	}
	// The specified columns cannot be searched by repository in any letter case, so this takes the
	// latest rows with the branch's name, and sifts them.
	named, err := store.From[domain.ChangeProposal](tx).Where(store.Eq("Branch", source.Name)).
		OrderBy("-UpdatedAt").Limit(5 * mostProposals).All(ctx)
	if err != nil {
		return nil, err
	}
	have, key := index(rows, proposalID), source.Key()
	for _, row := range named {
		if have[row.ID] == nil && len(rows) < mostProposals && row.Source().Key() == key {
			rows = append(rows, row)
		}
	}
	return slices.DeleteFunc(rows, func(row *domain.ChangeProposal) bool { return !row.Known() }), nil
}

// admit adds a proposal, and gives it the detail and first fact that it lacks.
func (b *branch) admit(ctx context.Context, p *proposal) error {
	b.proposals = append(b.proposals, p)
	if p.detail == nil {
		p.detail = domain.NewDetail(p.row)
		if err := store.Insert(ctx, b.tx, p.detail); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(b.factsOf(p.row.ID), func(f *domain.Fact) bool { return f.Origin }) {
		return nil
	}
	commits, err := b.commitsOf(ctx, p)
	if err == nil {
		b.add(domain.OriginOf(p.row, p.detail, commits))
	}
	return err
}

func (b *branch) commitsOf(ctx context.Context, p *proposal) ([]*domain.ProposalCommit, error) {
	return store.From[domain.ProposalCommit](b.tx).Where(store.Eq("ProposalId", p.row.ID)).OrderBy("-AuthoredAt").All(ctx)
}

func (b *branch) proposal(id uuid.UUID) *proposal {
	if i := slices.IndexFunc(b.proposals, func(p *proposal) bool { return p.row.ID == id }); i >= 0 {
		return b.proposals[i]
	}
	return nil
}

// factsOf returns the facts that a proposal was last given.
func (b *branch) factsOf(id uuid.UUID) (facts []*domain.Fact) {
	for _, f := range b.facts {
		if domain.Value(f.row.ProposalID) == id {
			facts = append(facts, f.Fact)
		}
	}
	return facts
}

// add notes a fact, unless the branch has it, and returns it as the branch holds it.
func (b *branch) add(reported *domain.Fact) *fact {
	row := reported.Stored(b.tx.Now())
	if b.facts[row.ID] == nil {
		b.facts[row.ID] = &fact{reported, row, false}
	}
	return b.facts[row.ID]
}

// proposalWithPull finds the proposal that already has a fact's pull request, however old it is.
func proposalWithPull(ctx context.Context, tx *command.Tx, reported *domain.Fact) (*uuid.UUID, error) {
	if reported.Pull == nil {
		return nil, nil
	}
	rows, err := whereIn[domain.ChangeProposal](ctx, tx, "PullRequestRef", []string{reported.Pull.Ref})
	for _, row := range rows {
		if row.Known() && row.Source().Key() == reported.Branch.Key() {
			return &row.ID, nil
		}
	}
	return nil, err
}

// applyFact applies a provider's fact, and returns its row.
func applyFact(ctx context.Context, tx *command.Tx, reported *domain.Fact) (*domain.StoredFact, error) {
	target, err := proposalWithPull(ctx, tx, reported)
	if err != nil {
		return nil, err
	}
	b, err := openBranch(ctx, tx, reported.Branch, target)
	if err != nil {
		return nil, err
	}
	f := b.add(reported)
	if !f.saved { // it may be stored all the same, outside what the branch reads
		if stored, err := store.Get[domain.StoredFact](ctx, tx, f.ID); stored != nil || err != nil {
			return stored, err
		}
	}
	err = b.settle(ctx, nil)
	return f.row, err
}
