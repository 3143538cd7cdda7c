package resolver

import (
	"cmp"
	"context"

	"github.com/rungraph/rungraph/subgraphs/internal/concern"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

func (query) PipelinesAttention(ctx context.Context, first *int) ([]*concern.Concern, error) {
	failing := &domain.ProposalFilter{States: []domain.ProposalState{"OPEN", "APPROVED", "CHANGES_REQUESTED"}}
	failing.Checks = append(failing.Checks, "FAILING")
	var list concern.List
	concern.Add(ctx, &list, concern.Concern{Kind: "CHECKS_FAILING", Title: "Failing checks", Severe: true},
		func() (*proposalPage, error) { return proposals(ctx, load.Root, failing, first, nil) },
		func(p *domain.ChangeProposal) (concern.Item, error) {
			title, err := load.Field(ctx, func(d *domain.ProposalDetail) *string { return d.Title }, p.ID)
			return concern.Item{SubjectID: p.ID, Name: *cmp.Or(title, &p.Branch), Detail: *cmp.Or(p.PullRequestRef, &p.Repository), Since: &p.UpdatedAt, RunID: &p.RunID}, err
		})
	return list.Result()
}
