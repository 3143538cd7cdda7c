package resolver

import (
	"context"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
)

type definition struct{}

func (query) HeldMcpDefinitions(ctx context.Context, first *int, after *string) (*graph.Connection[*domain.McpDefinition], error) {
	return load.Page[domain.McpDefinition](ctx, store.Order{Newest: "SeenAt"}, load.Root, first, after, store.Eq("State", domain.Held))
}

func (query) McpDefinition(ctx context.Context, id string) (*domain.McpDefinition, error) {
	return load.ByGUID[domain.McpDefinition](ctx, id)
}

func (definition) PreviousDefinition(ctx context.Context, d *domain.McpDefinition) (*graph.JSON, error) {
	latest, err := load.All(ctx, repo.LastAccepted(load.From[domain.McpDefinition](ctx)).Limit(2), load.By("ToolId", d.ToolID))
	for _, other := range latest {
		if other.ID != d.ID {
			return &other.Definition, nil
		}
	}
	return nil, err
}

func (definition) AvailableActions(ctx context.Context, d *domain.McpDefinition) ([]*command.Action, error) {
	return command.Actions(ctx, d.Options()), nil
}

func standingsPayload(tools []*domain.McpToolStanding, err error) (*gql.McpToolsPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.McpToolsPayload{Tools: tools, UserErrors: refusals}, err
}

func (m mutation) McpToolsReport(ctx context.Context, input domain.McpToolsInput) (*gql.McpToolsPayload, error) {
	return standingsPayload(m.repo.Pin(ctx, &input, repo.Hold))
}

func (m mutation) McpToolsAccept(ctx context.Context, input domain.McpToolsInput, ifFirst *bool) (*gql.McpToolsPayload, error) {
	if ifFirst != nil && *ifFirst {
		return standingsPayload(m.repo.Pin(ctx, &input, repo.AcceptIfFirst))
	}
	return standingsPayload(m.repo.Pin(ctx, &input, repo.Accept))
}

func definitionPayload(d *domain.McpDefinition, err error) (*gql.McpDefinitionPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.McpDefinitionPayload{Definition: d, UserErrors: refusals}, err
}

func (m mutation) McpDefinitionAccept(ctx context.Context, id string, _ *string) (*gql.McpDefinitionPayload, error) {
	return definitionPayload(m.repo.JudgeDefinition(ctx, id, domain.Accepted))
}

func (m mutation) McpDefinitionDismiss(ctx context.Context, id string, _ *string) (*gql.McpDefinitionPayload, error) {
	return definitionPayload(m.repo.JudgeDefinition(ctx, id, domain.Dismissed))
}
