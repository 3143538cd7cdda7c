package resolver

import (
	"cmp"
	"context"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/repo"
)

type runPage = graph.Connection[*domain.PipelineRun]

func pipelineRuns(ctx context.Context, parent load.Parent, filter *domain.PipelineRunFilter, first *int, after *string) (*runPage, error) {
	filter = cmp.Or(filter, &domain.PipelineRunFilter{})
	withCommit, err := runsWithCommit(ctx, filter.Commit)
	if err != nil {
		return nil, err
	}
	withPull, err := ofPullRequest(ctx, filter.PullRequest)
	if err != nil {
		return nil, err
	}
	return load.Page[domain.PipelineRun](ctx, store.Order{Newest: "StartedAt"}, parent, first, after,
		store.IfAny("State", filter.States), withCommit, withPull, atURL(filter.URL), load.Picked(filter.Picks, "PipelineRunId"),
		named("ExternalRunRef", filter.ExternalRunRef, domain.RefLength), load.During("StartedAt", filter.During))
}

func (query) PipelineRun(ctx context.Context, id string) (*domain.PipelineRun, error) {
	return load.ByGUID[domain.PipelineRun](ctx, id)
}

func (entities) FindPipelineRunByID(ctx context.Context, id string) (*domain.PipelineRun, error) {
	return load.ByGUID[domain.PipelineRun](ctx, id)
}

func (query) PipelineRuns(ctx context.Context, filter *domain.PipelineRunFilter, first *int, after *string) (*runPage, error) {
	return pipelineRuns(ctx, load.Root, filter, first, after)
}

func (project) PipelineRuns(ctx context.Context, p *entity.Project, filter *domain.PipelineRunFilter, first *int, after *string) (*runPage, error) {
	return pipelineRuns(ctx, load.By("ProjectId", p.ID), filter, first, after)
}

func (proposal) PipelineRuns(ctx context.Context, p *domain.ChangeProposal, filter *domain.PipelineRunFilter, first *int, after *string) (*runPage, error) {
	return pipelineRuns(ctx, load.By("ProposalId", p.ID), filter, first, after)
}

func (pipelineRun) Proposal(ctx context.Context, r *domain.PipelineRun) (*domain.ChangeProposal, error) {
	return load.Link[domain.ChangeProposal](ctx, r.ProposalID)
}

// headerOf is empty for a run that has no detail.
func headerOf(ctx context.Context, r *domain.PipelineRun) (domain.RunHeader, error) {
	detail, err := load.One[domain.RunDetail](ctx, r.ID)
	return detail.Facts().Header(), err
}

func (pipelineRun) Repository(ctx context.Context, r *domain.PipelineRun) (*string, error) {
	header, err := headerOf(ctx, r)
	return domain.Optional(header.Repository.Path), err
}

func (pipelineRun) Branch(ctx context.Context, r *domain.PipelineRun) (*string, error) {
	header, err := headerOf(ctx, r)
	return domain.Optional(header.Branch), err
}

func (pipelineRun) URL(ctx context.Context, r *domain.PipelineRun) (*string, error) {
	header, err := headerOf(ctx, r)
	return domain.Optional(header.URL), err
}

func (pipelineRun) Results(ctx context.Context, r *domain.PipelineRun) ([]*domain.PipelineResult, error) {
	return load.All(ctx, load.From[domain.PipelineResult](ctx), load.By("PipelineRunId", r.ID))
}

func (pipelineRun) History(ctx context.Context, r *domain.PipelineRun, first *int, after *string) (*historyPage, error) {
	return command.History(ctx, repo.RunSubject(r.ID), first, after)
}

func (pipelineRun) AvailableActions(ctx context.Context, r *domain.PipelineRun) ([]*command.Action, error) {
	return command.Actions(ctx, r.Options()), nil
}

func (result) PipelineRun(ctx context.Context, r *domain.PipelineResult) (*domain.PipelineRun, error) {
	return load.One[domain.PipelineRun](ctx, r.PipelineRunID)
}

func runPayload(r *domain.PipelineRun, err error) (*gql.PipelineRunPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.PipelineRunPayload{PipelineRun: r, UserErrors: refusals}, err
}

func (m mutation) PipelineRunReport(ctx context.Context, input domain.PipelineRunInput) (*gql.PipelineRunPayload, error) {
	return runPayload(m.repo.ReportRun(ctx, &input))
}

func (m mutation) PipelineResultReport(ctx context.Context, id string, input domain.PipelineResultInput, _ *string) (*gql.PipelineRunPayload, error) {
	return runPayload(m.repo.ReportResult(ctx, id, &input))
}
