package repo

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// CreateProposal stores a proposal, and applies the facts that wait for it.
func (r Repo) CreateProposal(ctx context.Context, in *domain.ProposalInput) (*domain.ChangeProposal, error) {
	row, err := in.Proposal(newID())
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.ChangeProposal, error) {
		return command.Once(ctx, tx, command.ByKey[domain.ChangeProposal](ctx, tx), func() (*domain.ChangeProposal, command.Subject, error) {
			created, err := claimOrCreate(ctx, tx, *row, domain.Value(in.PullRequestNumber))
			return created, ProposalSubject(domain.Value(created).ID), err
		})
	})
}

// claimOrCreate takes over the proposal that the run's own push has made, if that came first.
func claimOrCreate(ctx context.Context, tx *command.Tx, row domain.ChangeProposal, pullNumber int) (*domain.ChangeProposal, error) {
	b, err := openBranch(ctx, tx, row.Source(), nil)
	if err != nil {
		return nil, err
	}
	row.UpdatedAt = tx.Now()
	at := slices.IndexFunc(b.proposals, func(p *proposal) bool { return row.Claims(p.row, p.detail) })
	if at < 0 {
		return create(ctx, tx, &row, domain.NewDetail(&row), pullNumber)
	}
	// It starts again from the agent's word, and takes its facts back.
	made := b.proposals[at]
	row.ID = made.row.ID
	if err := store.Update(ctx, tx, made.row, &row); err != nil {
		return nil, err
	}
	if err := store.Update(ctx, tx, made.detail, domain.NewDetail(&row)); err != nil {
		return nil, err
	}
	if _, err := store.From[domain.ProposalCommit](tx).Where(store.Eq("ProposalId", row.ID)).Delete(ctx); err != nil {
		return nil, err
	}
	for _, f := range b.facts {
		if f.Origin && f.For == row.ID && f.saved {
			if err := store.Delete(ctx, tx, f.row); err != nil {
				return nil, err
			}
		}
	}
	recordProposal(tx, &row, command.Change{Detail: "claimed by its run"})
	return settleNew(ctx, tx, &row, pullNumber)
}

func create(ctx context.Context, tx *command.Tx, row *domain.ChangeProposal, detail *domain.ProposalDetail, pullNumber int) (*domain.ChangeProposal, error) {
	if err := store.Insert(ctx, tx, row); err != nil {
		return nil, err
	}
	if err := store.Insert(ctx, tx, detail); err != nil {
		return nil, err
	}
	recordProposal(tx, row, command.Change{To: row.State})
	return settleNew(ctx, tx, row, pullNumber)
}

func settleNew(ctx context.Context, tx *command.Tx, row *domain.ChangeProposal, pullNumber int) (*domain.ChangeProposal, error) {
	b, err := openBranch(ctx, tx, row.Source(), &row.ID)
	if err != nil {
		return nil, err
	}
	if err := b.unlessNamed("input.pullRequestNumber", pullNumber, row.ID); err != nil {
		return nil, err
	}
	err = b.settle(ctx, nil)
	return b.proposal(row.ID).row, err
}

// unlessNamed refuses a pull request that another of the branch's proposals has named as its own.
func (b *branch) unlessNamed(field string, number int, by uuid.UUID) error {
	for _, p := range b.proposals {
		if number != 0 && p.row.ID != by && domain.NamedPull(b.factsOf(p.row.ID)) == number {
			return rule.Refuse(rule.Conflict, field, "the pull request belongs to the proposal %s", p.row.ID)
		}
	}
	return nil
}

// Apply runs a command on a proposal.
func (r Repo) Apply(ctx context.Context, id string, c domain.Command) (*domain.ChangeProposal, error) {
	return runOn(ctx, r.DB, "proposal", id, func(tx *command.Tx, row *domain.ChangeProposal) (*domain.ChangeProposal, error) {
		if err := row.Unless(); err != nil {
			return nil, err
		}
		b, err := openBranch(ctx, tx, row.Source(), &row.ID)
		if err != nil {
			return nil, err
		}
		p := b.proposal(row.ID)
		if p == nil { // purged in the meantime
			return nil, rule.Missing("id", "proposal", row.ID)
		}
		reported, err := c.Fact(domain.SituationOf(p.row, b.factsOf(row.ID), tx.Actor, tx.Now()))
		if err != nil {
			return nil, err
		}
		var target *proposal
		if reported != nil {
			if err := b.unlessNamed("input.number", domain.Value(reported.Pull).Number, row.ID); err != nil {
				return nil, err
			}
			if !b.add(reported).saved {
				target = p
			}
		}
		err = b.settle(ctx, target)
		return p.row, err
	})
}
