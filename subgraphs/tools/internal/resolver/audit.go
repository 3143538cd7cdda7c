package resolver

import (
	"cmp"
	"context"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

func invocations(ctx context.Context, parent load.Parent, filter *domain.InvocationFilter, first *int, after *string) (*invocationPage, error) {
	filter = cmp.Or(filter, &domain.InvocationFilter{})
	if filter.ToolVersion != nil && filter.ToolID == nil {
		return nil, graph.BadArgument("filter.toolVersion", "needs filter.toolId")
	}
	var ofRun store.Cond
	if filter.RunID != nil {
		id, err := load.GUID("filter.runId", *filter.RunID)
		if err != nil {
			return nil, err
		}
		ofRun = store.Eq("RunId", id)
	}
	named, err := ofTool(ctx, filter.ToolID)
	if err != nil {
		return nil, err
	}
	page, err := load.Page[domain.ToolInvocation](ctx, store.Order{Newest: "StartedAt"}, parent, first, after,
		inStates(ctx, filter.States), ofRun,
		store.IfAny("EffectiveClass", filter.EffectiveClasses),
		named, load.Picked(filter.Picks, "InvocationId"),
		store.IfSet(store.Eq, "ToolVersion", filter.ToolVersion),
		store.IfSet(store.Eq, "ProjectId", filter.ProjectID),
		store.IfSet(store.Eq, "IdempotencyKey", filter.IdempotencyKey),
		store.IfSet(store.Eq, "RequestHash", filter.RequestHash),
		load.During("StartedAt", filter.During))
	if err != nil {
		return nil, err
	}
	return currentPage(ctx, page, running, currentCall)
}

func (query) Invocations(ctx context.Context, filter *domain.InvocationFilter, first *int, after *string) (*invocationPage, error) {
	return invocations(ctx, load.Root, filter, first, after)
}

func (run) Invocations(ctx context.Context, r *entity.Run, filter *domain.InvocationFilter, first *int, after *string) (*invocationPage, error) {
	return invocations(ctx, load.By("RunId", r.ID), filter, first, after)
}

func (attempt) Invocations(ctx context.Context, a *entity.Attempt, filter *domain.InvocationFilter, first *int, after *string) (*invocationPage, error) {
	return invocations(ctx, load.By("AttemptId", a.ID), filter, first, after)
}

func (project) Invocations(ctx context.Context, p *entity.Project, filter *domain.InvocationFilter, first *int, after *string) (*invocationPage, error) {
	return invocations(ctx, load.By("ProjectId", p.ID), filter, first, after)
}

func (tool) Invocations(ctx context.Context, t *domain.Tool, filter *domain.InvocationFilter, first *int, after *string) (*invocationPage, error) {
	return invocations(ctx, load.By("ToolId", t.ToolID).And("ToolVersion", t.Version), filter, first, after)
}

func (query) Invocation(ctx context.Context, id string) (*domain.ToolInvocation, error) {
	stored, err := load.ByGUID[domain.ToolInvocation](ctx, id)
	if err != nil {
		return nil, err
	}
	return currentCall(ctx, stored)
}
