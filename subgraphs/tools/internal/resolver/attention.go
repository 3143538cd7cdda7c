package resolver

import (
	"cmp"
	"context"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/concern"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

func (q query) ToolsAttention(ctx context.Context, first *int) ([]*concern.Concern, error) {
	inState := func(state domain.InvocationState) func() (*invocationPage, error) {
		return func() (*invocationPage, error) {
			return q.Invocations(ctx, &domain.InvocationFilter{States: []domain.InvocationState{state}}, first, nil)
		}
	}
	call := func(i *domain.ToolInvocation) (concern.Item, error) {
		const longest = 300
		arguments, err := invocation{}.Arguments(ctx, i)
		detail := rule.Shorten(string(*cmp.Or(arguments, new(graph.JSON("Its arguments are not recorded")))), longest)
		return concern.Item{SubjectID: i.ID, Name: i.ToolID, Detail: detail, Since: cmp.Or(i.EndedAt, &i.StartedAt), RunID: i.RunID}, err
	}
	var list concern.List
	concern.Add(ctx, &list, concern.Concern{Kind: "CALL_INDETERMINATE", Title: "Indeterminate calls", Severe: true}, inState(domain.Indeterminate), call)
	concern.Add(ctx, &list, concern.Concern{Kind: "CALL_AWAITING_APPROVAL", Title: "Calls to approve"}, inState(domain.AwaitingApproval), call)
	concern.Add(ctx, &list, concern.Concern{Kind: "TOOL_CHANGED", Title: "Held tools"},
		func() (*graph.Connection[*domain.McpDefinition], error) { return q.HeldMcpDefinitions(ctx, first, nil) },
		func(d *domain.McpDefinition) (concern.Item, error) {
			return concern.Item{SubjectID: d.ID, Name: d.ToolID, Detail: "Its server has added it, or changed its definition", Since: &d.SeenAt}, nil
		})
	concern.Add(ctx, &list, concern.Concern{Kind: "SANDBOX_LEFT_OPEN", Title: "Sandboxes left open", Severe: true},
		func() (*sandboxPage, error) {
			return q.SandboxLeases(ctx, &domain.SandboxLeaseFilter{Overdue: new(true)}, first, nil)
		},
		func(l *domain.SandboxLease) (concern.Item, error) {
			item := concern.Item{SubjectID: l.ID, Name: "A call that is gone", Detail: "Still open in " + l.PoolID + ", with expired credentials", Since: &l.CredentialExpiry}
			of, err := sandbox{}.Invocation(ctx, l)
			if of != nil {
				item.Name, item.RunID = of.ToolID, of.RunID
			}
			return item, err
		})
	return list.Result()
}
