package resolver

import (
	"context"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
)

func (invocation) Tool(ctx context.Context, i *domain.ToolInvocation) (*domain.Tool, error) {
	return load.One[domain.Tool](ctx, i.ToolID, i.ToolVersion)
}

func (invocation) PolicyDecision(ctx context.Context, i *domain.ToolInvocation) (*domain.ToolPolicyDecision, error) {
	return load.Link[domain.ToolPolicyDecision](ctx, i.PolicyDecisionID)
}

func (invocation) Arguments(ctx context.Context, i *domain.ToolInvocation) (*graph.JSON, error) {
	stored, err := load.One[domain.StoredArguments](ctx, i.ID)
	if stored == nil {
		return nil, err
	}
	return &stored.Redacted, nil
}

func (invocation) Approval(ctx context.Context, i *domain.ToolInvocation) (*domain.InvocationApproval, error) {
	call, err := callOf(ctx, i)
	return call.Approval(), err
}

func (invocation) RequestedBy(ctx context.Context, i *domain.ToolInvocation) (*string, error) {
	call, err := callOf(ctx, i)
	return call.Details.RequestedBy, err
}

func (invocation) ReconciledBy(ctx context.Context, i *domain.ToolInvocation) (*string, error) {
	call, err := callOf(ctx, i)
	return call.Details.ReconciledBy, err
}

func (invocation) RunningSince(ctx context.Context, i *domain.ToolInvocation) (*time.Time, error) {
	call, err := callOf(ctx, i)
	return call.Details.RunningSince, err
}

func (invocation) Deadline(ctx context.Context, i *domain.ToolInvocation) (*time.Time, error) {
	call, err := callOf(ctx, i)
	return call.Details.Deadline, err
}

func (invocation) TryNumber(ctx context.Context, i *domain.ToolInvocation) (*int, error) {
	call, err := callOf(ctx, i)
	if call.Details.TryNumber == 0 {
		return nil, err
	}
	return &call.Details.TryNumber, nil
}

func (r invocation) Retry(ctx context.Context, i *domain.ToolInvocation) (*domain.InvocationRetryAdvice, error) {
	if !i.WantsAdvice() {
		return nil, nil
	}
	call, err := callOf(ctx, i)
	if err != nil {
		return nil, err
	}
	called, err := r.Tool(ctx, i)
	if err != nil {
		return nil, err
	}
	decision, err := r.PolicyDecision(ctx, i)
	return call.Advice(called, decision), err
}

func (invocation) History(ctx context.Context, i *domain.ToolInvocation, first *int, after *string) (*historyPage, error) {
	return command.History(ctx, repo.InvocationSubject(i.ID), first, after)
}

func (r invocation) AvailableActions(ctx context.Context, i *domain.ToolInvocation) ([]*command.Action, error) {
	gate := domain.Gate{Subject: command.Caller(ctx).Subject}
	call, err := callOf(ctx, i)
	if err == nil && i.State == domain.Authorized {
		if gate.Tool, err = r.Tool(ctx, i); err == nil && i.RunID != nil {
			gate.Fence, err = load.First(ctx, repo.HighestToken(load.From[domain.ToolInvocation](ctx)), load.By("RunId", *i.RunID))
		}
	}
	if err != nil {
		return nil, err
	}
	return command.Actions(ctx, call.Options(gate)), nil
}

func invocationPayload(i *domain.ToolInvocation, err error) (*gql.InvocationPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.InvocationPayload{Invocation: i, UserErrors: refusals}, err
}

// replayablePayload is for a command that may answer with a call as an earlier one stored it.
func replayablePayload(ctx context.Context, i *domain.ToolInvocation, err error) (*gql.InvocationPayload, error) {
	if err == nil {
		i, err = currentCall(ctx, i)
	}
	return invocationPayload(i, err)
}

func (m mutation) InvocationRequest(ctx context.Context, input domain.InvocationRequestInput) (*gql.InvocationPayload, error) {
	requested, err := m.repo.Request(ctx, &input)
	return replayablePayload(ctx, requested, err)
}

func (m mutation) InvocationStart(ctx context.Context, id string, sandbox *domain.SandboxInput, _, _ *string) (*gql.InvocationPayload, error) {
	started, err := m.repo.Start(ctx, id, sandbox)
	return replayablePayload(ctx, started, err)
}

func (m mutation) InvocationApprove(ctx context.Context, id string, _ *string, forRun *bool) (*gql.InvocationPayload, error) {
	return invocationPayload(m.repo.Judge(ctx, id, true, forRun != nil && *forRun))
}

func (m mutation) InvocationDeny(ctx context.Context, id string, _ *string) (*gql.InvocationPayload, error) {
	return invocationPayload(m.repo.Judge(ctx, id, false, false))
}

func (m mutation) InvocationCancel(ctx context.Context, id string, _ *string) (*gql.InvocationPayload, error) {
	return invocationPayload(m.repo.Cancel(ctx, id))
}

func (m mutation) InvocationComplete(ctx context.Context, id string, input domain.InvocationResultInput) (*gql.InvocationPayload, error) {
	return invocationPayload(m.repo.Complete(ctx, id, &input))
}

func (m mutation) InvocationReconcile(ctx context.Context, id string, input domain.InvocationResultInput) (*gql.InvocationPayload, error) {
	return invocationPayload(m.repo.Reconcile(ctx, id, &input))
}

func (m mutation) InvocationAuditAttach(ctx context.Context, id, auditRef string, _ *string) (*gql.InvocationPayload, error) {
	return invocationPayload(m.repo.AttachAudit(ctx, id, auditRef))
}
