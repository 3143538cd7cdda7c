package resolver

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
)

func sandboxLeases(ctx context.Context, parent load.Parent, filter *domain.SandboxLeaseFilter, first *int, after *string) (*sandboxPage, error) {
	filter = cmp.Or(filter, &domain.SandboxLeaseFilter{})
	open := isOpen(ctx)
	page, err := load.Page[domain.SandboxLease](ctx, store.Order{Newest: "LeasedAt"}, parent, first, after,
		whether(filter.Open, open),
		whether(filter.Overdue, store.And(open, store.Le("CredentialExpiry", load.Now(ctx)))),
		store.IfSet(store.Eq, "PoolId", filter.PoolID),
		load.During("LeasedAt", filter.During))
	if err != nil {
		return nil, err
	}
	return currentPage(ctx, page, unreleased, currentLease)
}

// whether is the condition for a filter's optional flag.
func whether(wanted *bool, cond store.Cond) store.Cond {
	switch {
	case wanted == nil:
		return store.Cond{}
	case *wanted:
		return cond
	}
	return store.Not(cond)
}

func (query) SandboxLeases(ctx context.Context, filter *domain.SandboxLeaseFilter, first *int, after *string) (*sandboxPage, error) {
	return sandboxLeases(ctx, load.Root, filter, first, after)
}

func (workerPool) SandboxLeases(ctx context.Context, p *domain.WorkerPool, filter *domain.SandboxLeaseFilter, first *int, after *string) (*sandboxPage, error) {
	return sandboxLeases(ctx, load.By("PoolId", p.ID), filter, first, after)
}

func (entities) FindWorkerPoolByID(_ context.Context, id string) (*domain.WorkerPool, error) {
	return &domain.WorkerPool{ID: id}, nil
}

func sandboxLease(ctx context.Context, id *uuid.UUID) (*domain.SandboxLease, error) {
	stored, err := load.Link[domain.SandboxLease](ctx, id)
	if err != nil {
		return nil, err
	}
	return currentLease(ctx, stored)
}

func (query) SandboxLease(ctx context.Context, id string) (*domain.SandboxLease, error) {
	key, err := load.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return sandboxLease(ctx, &key)
}

func (entities) FindSandboxLeaseByID(ctx context.Context, id string) (*domain.SandboxLease, error) {
	return query{}.SandboxLease(ctx, id)
}

func (invocation) SandboxLease(ctx context.Context, i *domain.ToolInvocation) (*domain.SandboxLease, error) {
	return sandboxLease(ctx, i.SandboxLeaseID)
}

func (invocation) SandboxLeases(ctx context.Context, i *domain.ToolInvocation) ([]*domain.SandboxLease, error) {
	stored, err := load.All(ctx, load.From[domain.SandboxLease](ctx).OrderBy("-LeasedAt"), load.By("InvocationId", i.ID))
	if err != nil {
		return nil, err
	}
	return currentRows(ctx, stored, unreleased, currentLease)
}

func (sandbox) Invocation(ctx context.Context, l *domain.SandboxLease) (*domain.ToolInvocation, error) {
	stored, err := load.One[domain.ToolInvocation](ctx, l.InvocationID)
	if err != nil {
		return nil, err
	}
	return currentCall(ctx, stored)
}

func (sandbox) Overdue(ctx context.Context, l *domain.SandboxLease) (bool, error) {
	return l.OverdueAt(load.Now(ctx)), nil
}

func (sandbox) History(ctx context.Context, l *domain.SandboxLease, first *int, after *string) (*historyPage, error) {
	return command.History(ctx, repo.SandboxSubject(l.ID), first, after)
}

func (r sandbox) AvailableActions(ctx context.Context, l *domain.SandboxLease) ([]*command.Action, error) {
	call, err := r.Invocation(ctx, l)
	if err != nil {
		return nil, err
	}
	return command.Actions(ctx, []rule.Option{{Mutation: "sandboxLeaseRelease", Refusal: l.CanRelease(call, load.Now(ctx))}}), nil
}

func (m mutation) SandboxLeaseRelease(ctx context.Context, id string, _ *string) (*gql.SandboxLeasePayload, error) {
	lease, err := m.repo.ReleaseSandbox(ctx, id)
	refusals, err := command.UserErrors(err)
	return &gql.SandboxLeasePayload{SandboxLease: lease, UserErrors: refusals}, err
}
