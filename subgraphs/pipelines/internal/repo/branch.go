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
	// mostBranches is how many are read together, because a pull request ties them.
	mostBranches = 5
)

// branch is the proposals and facts of one branch, under any name of its repository, read under the lock. It takes in
// another branch where a pull request from one may belong to a proposal on the other.
type branch struct {
	tx    *command.Tx
	names domain.Names
	// keys are those of all the branches that have been read, and sources how many those are.
	keys      []string
	sources   int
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
	if err := lockProposals(ctx, tx); err != nil {
		return nil, err
	}
	b := &branch{tx: tx, facts: map[string]*fact{}}
	return b, b.read(ctx, source, target)
}

func (b *branch) read(ctx context.Context, source domain.Branch, target *uuid.UUID) error {
	rows, keys, err := b.proposalsOn(ctx, source)
	if err != nil {
		return err
	}
	b.keys, b.sources = append(b.keys, keys...), b.sources+1
	alone := target != nil && !slices.Contains(pluck(rows, proposalID), *target)
	if alone {
		if rows, err = whereIn[domain.ChangeProposal](ctx, b.tx, "ProposalId", []uuid.UUID{*target}); err != nil {
			return err
		}
	}
	rows = slices.DeleteFunc(rows, func(row *domain.ChangeProposal) bool { return b.proposal(row.ID) != nil })
	ids := pluck(rows, proposalID)
	stored, err := whereIn[domain.StoredFact](ctx, b.tx, "ProposalId", ids)
	if err != nil {
		return err
	}
	// A branch with no proposal needs its waiting facts only once another has been found.
	if !alone && (len(rows) > 0 || len(b.proposals) > 0) {
		if stored, err = b.withWaiting(ctx, stored); err != nil {
			return err
		}
	}
	for _, row := range stored {
		read, err := row.Fact()
		if err != nil {
			return err
		}
		if b.facts[row.ID] == nil {
			b.facts[row.ID] = &fact{read, row, true}
		}
	}
	details, err := whereIn[domain.ProposalDetail](ctx, b.tx, "ProposalId", ids)
	if err != nil {
		return err
	}
	detailOf := index(details, detailID)
	for _, row := range rows {
		if err := b.admit(ctx, &proposal{row, detailOf[row.ID]}); err != nil {
			return err
		}
	}
	return nil
}

func (b *branch) withWaiting(ctx context.Context, stored []*domain.StoredFact) ([]*domain.StoredFact, error) {
	for _, key := range b.keys {
		waiting, err := store.From[domain.StoredFact](b.tx).Where(store.Eq("BranchKey", key), store.IsNull("ProposalId")).
			OrderBy("-ReceivedAt").Limit(mostWaitingFacts).All(ctx)
		if err != nil {
			return nil, err
		}
		stored = append(stored, waiting...)
	}
	return stored, nil
}

// proposalsOn returns a branch's newest proposals, and those that another application wrote, and the branch's keys.
func (b *branch) proposalsOn(ctx context.Context, source domain.Branch) (rows []*domain.ChangeProposal, keys []string, _ error) {
	names, err := readNames(ctx, b.tx, source.Repository)
	if err != nil {
		return nil, nil, err
	}
	b.names, keys = append(b.names, names...), names.Keys(source)
	var ids []uuid.UUID
	for _, key := range keys {
		details, err := store.From[domain.ProposalDetail](b.tx).Where(store.Eq("BranchKey", key)).OrderBy("-CreatedAt").Limit(mostProposals).All(ctx)
		if err != nil {
			return nil, nil, err
		}
		ids = append(ids, pluck(details, detailID)...)
	}
	if rows, err = whereIn[domain.ChangeProposal](ctx, b.tx, "ProposalId", ids); err != nil {
		return nil, nil, err
	}
	// The specified columns cannot be searched by repository in any letter case, so this takes the
	// latest rows with the branch's name, and sifts them.
	named, err := store.From[domain.ChangeProposal](b.tx).Where(store.Eq("Branch", source.Name)).
		OrderBy("-UpdatedAt").Limit(5 * mostProposals).All(ctx)
	have := index(rows, proposalID)
	for _, row := range named {
		if have[row.ID] == nil && len(rows) < mostProposals && slices.Contains(keys, row.Source().Key()) {
			rows = append(rows, row)
		}
	}
	return slices.DeleteFunc(rows, func(row *domain.ChangeProposal) bool { return !row.Known() }), keys, err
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
