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
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
)

func (query) Tool(ctx context.Context, toolID, version string) (*domain.Tool, error) {
	if err := cmp.Or(load.Name("toolId", toolID, domain.ToolIDLength), load.Name("version", version, domain.VersionLength)); err != nil {
		return nil, err
	}
	return load.One[domain.Tool](ctx, toolID, version)
}

func ofTool(ctx context.Context, id *string) (store.Cond, error) {
	return load.Spelled(ctx, "ToolId", id, func(t *domain.Tool) string { return t.ToolID })
}

func tools(ctx context.Context, parent load.Parent, filter *domain.ToolFilter, first *int, after *string) (*toolPage, error) {
	filter = cmp.Or(filter, &domain.ToolFilter{})
	var prefix store.Cond
	if filter.ToolIDPrefix != nil {
		prefix = store.Like("ToolId", *filter.ToolIDPrefix, "")
	}
	named, err := ofTool(ctx, filter.ToolID)
	if err != nil {
		return nil, err
	}
	return load.Page[domain.Tool](ctx, store.Order{}, parent, first, after, prefix, named,
		store.IfSet(store.Eq, "McpServerId", filter.McpServerID),
		store.IfAny("Kind", filter.Kinds),
		store.IfAny("SideEffectClass", filter.SideEffectClasses),
		store.IfAny("RiskClass", filter.RiskClasses),
		store.IfSet(store.Eq, "Active", filter.Active),
		store.IfSet(store.Eq, "Healthy", filter.Healthy))
}

func (query) Tools(ctx context.Context, filter *domain.ToolFilter, first *int, after *string) (*toolPage, error) {
	return tools(ctx, load.Root, filter, first, after)
}

func (release) Tools(ctx context.Context, r *entity.AssetRelease, filter *domain.ToolFilter, first *int, after *string) (*toolPage, error) {
	return tools(ctx, load.By("ReleaseId", r.ID), filter, first, after)
}

func (tool) Title(ctx context.Context, t *domain.Tool) (*string, error) {
	return load.Field(ctx, func(d *domain.Definition) *string { return d.Title }, t.ToolID, t.Version)
}

func (tool) Description(ctx context.Context, t *domain.Tool) (*string, error) {
	return load.Field(ctx, func(d *domain.Definition) *string { return d.Description }, t.ToolID, t.Version)
}

func (tool) InputSchema(ctx context.Context, t *domain.Tool) (*graph.JSON, error) {
	return load.Field(ctx, func(d *domain.Definition) *graph.JSON { return &d.InputSchema }, t.ToolID, t.Version)
}

func (tool) RegisteredAt(ctx context.Context, t *domain.Tool) (*time.Time, error) {
	return load.Field(ctx, func(d *domain.Definition) *time.Time { return &d.RegisteredAt }, t.ToolID, t.Version)
}

func (tool) History(ctx context.Context, t *domain.Tool, first *int, after *string) (*historyPage, error) {
	return command.History(ctx, repo.ToolSubject(t), first, after)
}

func (tool) AvailableActions(ctx context.Context, t *domain.Tool) ([]*command.Action, error) {
	return command.Actions(ctx, t.Options()), nil
}

func toolPayload(t *domain.Tool, err error) (*gql.ToolPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.ToolPayload{Tool: t, UserErrors: refusals}, err
}

func (m mutation) ToolRegister(ctx context.Context, input domain.ToolRegisterInput) (*gql.ToolPayload, error) {
	return toolPayload(m.repo.Register(ctx, &input))
}

func (m mutation) ToolActivate(ctx context.Context, toolID, version string, _ *string) (*gql.ToolPayload, error) {
	return toolPayload(m.repo.SetActive(ctx, toolID, version, true))
}

func (m mutation) ToolDeactivate(ctx context.Context, toolID, version string, _ *string) (*gql.ToolPayload, error) {
	return toolPayload(m.repo.SetActive(ctx, toolID, version, false))
}

func (m mutation) ToolHealthReport(ctx context.Context, toolID, version string, healthy bool, _ *string) (*gql.ToolPayload, error) {
	return toolPayload(m.repo.ReportHealth(ctx, toolID, version, healthy))
}

func (m mutation) ToolImportMcp(ctx context.Context, input domain.ToolImportMcpInput) (*gql.ToolImportPayload, error) {
	registered, imported, err := m.repo.Import(ctx, &input)
	if err != nil {
		refusals, err := command.UserErrors(err)
		return &gql.ToolImportPayload{UserErrors: refusals}, err
	}
	return &gql.ToolImportPayload{Tools: registered.Tools, AddedCount: &registered.Added, Skipped: imported.Skipped, NextCursor: imported.NextCursor}, nil
}
