package resolver

import (
	"cmp"
	"context"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/repo"
)

type (
	proposalPage = graph.Connection[*domain.ChangeProposal]
	historyPage  = graph.Connection[*command.HistoryEntry]
)

func proposals(ctx context.Context, parent load.Parent, filter *domain.ProposalFilter, first *int, after *string) (*proposalPage, error) {
	filter = cmp.Or(filter, &domain.ProposalFilter{})
	withCommit, err := proposalsWithCommit(ctx, filter.Commit)
	if err != nil {
		return nil, err
	}
	withPull, err := ofPullRequest(ctx, filter.PullRequest)
	if err != nil {
		return nil, err
	}
	inRepository, err := load.Spelled(ctx, "Repository", filter.Repository, func(p *domain.ChangeProposal) string { return p.Repository })
	if err != nil {
		return nil, err
	}
	where := []store.Cond{
		store.IfAny("State", filter.States), withCommit, withPull, load.During("UpdatedAt", filter.During),
		inRepository, load.Picked(filter.Picks, "ProposalId"), store.IfSet(store.Eq, "Branch", filter.Branch),
	}
	if len(filter.Checks) > 0 {
		where = append(where, store.Linked[domain.ProposalDetail]("ProposalId", "ProposalId", store.In("Checks", filter.Checks...)))
	}
	if filter.MergeFlagged != nil {
		link := store.Unlinked[domain.ProposalDetail]
		if *filter.MergeFlagged {
			link = store.Linked[domain.ProposalDetail]
		}
		where = append(where, link("ProposalId", "ProposalId", store.In("ChecksAtMerge", domain.FlaggedChecks...)))
	}
	return load.Page[domain.ChangeProposal](ctx, store.Order{Newest: "UpdatedAt"}, parent, first, after, where...)
}

func (query) Proposal(ctx context.Context, id string) (*domain.ChangeProposal, error) {
	return load.ByGUID[domain.ChangeProposal](ctx, id)
}

func (entities) FindChangeProposalByID(ctx context.Context, id string) (*domain.ChangeProposal, error) {
	return load.ByGUID[domain.ChangeProposal](ctx, id)
}

func (query) Proposals(ctx context.Context, filter *domain.ProposalFilter, first *int, after *string) (*proposalPage, error) {
	return proposals(ctx, load.Root, filter, first, after)
}

func (run) Proposals(ctx context.Context, r *entity.Run, filter *domain.ProposalFilter, first *int, after *string) (*proposalPage, error) {
	return proposals(ctx, load.By("RunId", r.ID), filter, first, after)
}

func (attempt) Proposals(ctx context.Context, a *entity.Attempt, filter *domain.ProposalFilter, first *int, after *string) (*proposalPage, error) {
	return proposals(ctx, load.By("AttemptId", a.ID), filter, first, after)
}

func (project) Proposals(ctx context.Context, p *entity.Project, filter *domain.ProposalFilter, first *int, after *string) (*proposalPage, error) {
	return proposals(ctx, load.By("ProjectId", p.ID), filter, first, after)
}

func (release) AuthoredProposals(ctx context.Context, r *entity.AssetRelease, filter *domain.ProposalFilter, first *int, after *string) (*proposalPage, error) {
	return proposals(ctx, load.By("AgentReleaseId", r.ID), filter, first, after)
}

func (proposal) PullRequestURL(ctx context.Context, p *domain.ChangeProposal) (*string, error) {
	known, err := load.Field(ctx, func(d *domain.ProposalDetail) *string { return d.URL }, p.ID)
	return cmp.Or(known, domain.Optional(domain.WebURL(domain.Value(p.PullRequestRef)))), err
}

func (proposal) Title(ctx context.Context, p *domain.ChangeProposal) (*string, error) {
	return load.Field(ctx, func(d *domain.ProposalDetail) *string { return d.Title }, p.ID)
}

func (proposal) Author(ctx context.Context, p *domain.ChangeProposal) (*string, error) {
	return load.Field(ctx, func(d *domain.ProposalDetail) *string { return d.Author }, p.ID)
}

func (proposal) Reviews(ctx context.Context, p *domain.ChangeProposal) ([]*domain.ProposalReview, error) {
	return load.Field(ctx, (*domain.ProposalDetail).Reviews, p.ID)
}

func (proposal) HeadCommit(ctx context.Context, p *domain.ChangeProposal) (*string, error) {
	return load.Field(ctx, func(d *domain.ProposalDetail) *string { return d.HeadCommit }, p.ID)
}

func (proposal) Checks(ctx context.Context, p *domain.ChangeProposal) (*domain.ProposalChecks, error) {
	return load.Field(ctx, func(d *domain.ProposalDetail) *domain.ProposalChecks { return &d.Checks }, p.ID)
}

func (proposal) MergedAt(ctx context.Context, p *domain.ChangeProposal) (*time.Time, error) {
	return load.Field(ctx, func(d *domain.ProposalDetail) *time.Time { return d.MergedAt }, p.ID)
}

func (proposal) ChecksAtMerge(ctx context.Context, p *domain.ChangeProposal) (*domain.ProposalChecks, error) {
	return load.Field(ctx, func(d *domain.ProposalDetail) *domain.ProposalChecks { return d.ChecksAtMerge }, p.ID)
}

func (proposal) MergeFlagged(ctx context.Context, p *domain.ChangeProposal) (*bool, error) {
	return load.Field(ctx, func(d *domain.ProposalDetail) *bool { return new(d.Flagged()) }, p.ID)
}

func (proposal) CreatedAt(ctx context.Context, p *domain.ChangeProposal) (*time.Time, error) {
	return load.Field(ctx, func(d *domain.ProposalDetail) *time.Time { return &d.CreatedAt }, p.ID)
}

func (proposal) Commits(ctx context.Context, p *domain.ChangeProposal, first *int, after *string) (*graph.Connection[*domain.ProposalCommit], error) {
	return load.Page[domain.ProposalCommit](ctx, store.Order{Newest: "AuthoredAt"}, load.By("ProposalId", p.ID), first, after)
}

func (proposal) History(ctx context.Context, p *domain.ChangeProposal, first *int, after *string) (*historyPage, error) {
	return command.History(ctx, repo.ProposalSubject(p.ID), first, after)
}

func (proposal) AvailableActions(ctx context.Context, p *domain.ChangeProposal) ([]*command.Action, error) {
	return command.Actions(ctx, p.Options()), nil
}

func (commit) Proposal(ctx context.Context, c *domain.ProposalCommit) (*domain.ChangeProposal, error) {
	return load.One[domain.ChangeProposal](ctx, c.ProposalID)
}

func proposalPayload(p *domain.ChangeProposal, err error) (*gql.ProposalPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.ProposalPayload{Proposal: p, UserErrors: refusals}, err
}

func (m mutation) ProposalCreate(ctx context.Context, input domain.ProposalInput) (*gql.ProposalPayload, error) {
	return proposalPayload(m.repo.CreateProposal(ctx, &input))
}

func (m mutation) ProposalCommitsReport(ctx context.Context, id string, input domain.ProposalCommitsInput) (*gql.ProposalPayload, error) {
	return proposalPayload(m.repo.Apply(ctx, id, &input))
}

func (m mutation) ProposalPullRequestReport(ctx context.Context, id string, input domain.ProposalPullRequestInput) (*gql.ProposalPayload, error) {
	return proposalPayload(m.repo.Apply(ctx, id, &input))
}

func (m mutation) ProposalReview(ctx context.Context, id string, input domain.ProposalReviewInput) (*gql.ProposalPayload, error) {
	return proposalPayload(m.repo.Apply(ctx, id, &input))
}

func (m mutation) ProposalMarkDraft(ctx context.Context, id string, at *time.Time, _ *string) (*gql.ProposalPayload, error) {
	return proposalPayload(m.repo.Apply(ctx, id, domain.Move{Turn: domain.TurnReadiness, To: domain.Draft, At: at}))
}

func (m mutation) ProposalMarkReady(ctx context.Context, id string, at *time.Time, _ *string) (*gql.ProposalPayload, error) {
	return proposalPayload(m.repo.Apply(ctx, id, domain.Move{Turn: domain.TurnReadiness, To: domain.Open, At: at}))
}

func (m mutation) ProposalClose(ctx context.Context, id string, at *time.Time, _ *string) (*gql.ProposalPayload, error) {
	return proposalPayload(m.repo.Apply(ctx, id, domain.Move{Turn: domain.TurnClose, To: domain.Closed, At: at}))
}

func (m mutation) ProposalReopen(ctx context.Context, id string, at *time.Time, _ *string) (*gql.ProposalPayload, error) {
	return proposalPayload(m.repo.Apply(ctx, id, domain.Move{Turn: domain.TurnReopen, To: domain.Open, At: at}))
}

func (m mutation) ProposalMerge(ctx context.Context, id, mergedCommit string, at *time.Time, _ *string) (*gql.ProposalPayload, error) {
	return proposalPayload(m.repo.Apply(ctx, id, domain.Merge{Commit: mergedCommit, At: at}))
}
