package resolver

import (
	"context"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
)

func (query) ToolRules(ctx context.Context) ([]*domain.ToolRule, error) {
	return load.All(ctx, repo.AllRules(load.Scope(ctx)), load.Root)
}

func (query) RefusedRequests(ctx context.Context, first *int, after *string) (*graph.Connection[*domain.RefusedRequest], error) {
	return load.Page[domain.RefusedRequest](ctx, store.Order{Descending: true}, load.Root, first, after)
}

func (invocation) LapsesAt(ctx context.Context, i *domain.ToolInvocation) (*time.Time, error) {
	details, err := load.One[domain.Details](ctx, i.ID)
	if details == nil {
		return nil, err
	}
	return details.LapsesAt, nil
}

func rulePayload(rule *domain.ToolRule, preview *domain.ToolRulePreview, err error) (*gql.ToolRulePayload, error) {
	if err == nil {
		return &gql.ToolRulePayload{Rule: rule, Preview: preview}, nil
	}
	refusals, err := command.UserErrors(err)
	return &gql.ToolRulePayload{UserErrors: refusals}, err
}

func (m mutation) ToolRuleSet(ctx context.Context, input domain.ToolRuleInput, dryRun *bool, expectedVersion *string) (*gql.ToolRulePayload, error) {
	rule, err := input.Rule()
	var preview *domain.ToolRulePreview
	if err == nil && dryRun != nil && *dryRun {
		preview, err = repo.Preview(ctx, rule)
	} else if err == nil {
		err = m.repo.SetRule(ctx, rule, expectedVersion)
	}
	return rulePayload(rule, preview, err)
}

func (m mutation) ToolRuleDelete(ctx context.Context, name string, _ *string) (*gql.ToolRulePayload, error) {
	rule, err := m.repo.DeleteRule(ctx, name)
	return rulePayload(rule, nil, err)
}
