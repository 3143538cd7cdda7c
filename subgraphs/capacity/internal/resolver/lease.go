package resolver

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

type leasePage = graph.Connection[*domain.CapacityLease]

var leaseOrder = store.Order{Newest: "GrantedAt", Waiting: store.In("State", domain.Pending)}

// leases and leaseByID are the only ways to a stored lease, so that every one reads as of now.
func leases(ctx context.Context, parent load.Parent, filter *domain.LeaseFilter, first *int, after *string) (*leasePage, error) {
	filter = cmp.Or(filter, &domain.LeaseFilter{})
	now := load.Watched(ctx)
	page, err := load.Page[domain.CapacityLease](ctx, leaseOrder, parent, first, after,
		repo.InStates(filter.States, now),
		load.DuringOr[domain.LeaseTerms]("GrantedAt", "LeaseId", "RequestedAt", filter.During),
		load.Picked(filter.Picks, "LeaseId"),
		store.IfSet(store.Eq, "PoolId", filter.PoolID),
		store.IfSet(store.Eq, "ProjectId", filter.ProjectID),
		store.IfSet(store.Eq, "RunId", filter.RunID),
		store.IfSet(store.Eq, "AttemptId", filter.AttemptID),
		store.IfSet(store.Eq, "HolderId", filter.HolderID))
	if err != nil {
		return nil, err
	}
	page.Nodes = slices.Clone(page.Nodes) // loaded rows are shared
	for i, stored := range page.Nodes {
		page.Nodes[i] = stored.AsOf(now)
	}
	return page, nil
}

func leaseByID(ctx context.Context, id uuid.UUID) (*domain.CapacityLease, error) {
	now := load.Watched(ctx)
	stored, err := load.One[domain.CapacityLease](ctx, id)
	return stored.AsOf(now), err
}

func (query) Lease(ctx context.Context, id string) (*domain.CapacityLease, error) {
	key, err := load.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return leaseByID(ctx, key)
}

func (query) Leases(ctx context.Context, filter *domain.LeaseFilter, first *int, after *string) (*leasePage, error) {
	return leases(ctx, load.Root, filter, first, after)
}

func (run) Leases(ctx context.Context, r *entity.Run, filter *domain.LeaseFilter, first *int, after *string) (*leasePage, error) {
	return leases(ctx, load.By("RunId", r.ID), filter, first, after)
}

func (attempt) Leases(ctx context.Context, a *entity.Attempt, filter *domain.LeaseFilter, first *int, after *string) (*leasePage, error) {
	return leases(ctx, load.By("AttemptId", a.ID), filter, first, after)
}

func (project) Leases(ctx context.Context, p *entity.Project, filter *domain.LeaseFilter, first *int, after *string) (*leasePage, error) {
	return leases(ctx, load.By("ProjectId", p.ID), filter, first, after)
}

func (pool) Leases(ctx context.Context, p *domain.WorkerPool, filter *domain.LeaseFilter, first *int, after *string) (*leasePage, error) {
	return leases(ctx, load.By("PoolId", p.ID), filter, first, after)
}

func (lease) Pool(ctx context.Context, l *domain.CapacityLease) (*domain.WorkerPool, error) {
	return load.One[domain.WorkerPool](ctx, l.PoolID)
}

func (lease) RequestedAt(ctx context.Context, l *domain.CapacityLease) (*time.Time, error) {
	return load.Field(ctx, func(t *domain.LeaseTerms) *time.Time { return &t.RequestedAt }, l.ID)
}

func (lease) RequestedBy(ctx context.Context, l *domain.CapacityLease) (*string, error) {
	return load.Field(ctx, func(t *domain.LeaseTerms) *string { return &t.RequestedBy }, l.ID)
}

func (lease) FencingToken(ctx context.Context, l *domain.CapacityLease) (*int64, error) {
	if l.State == domain.Pending { // it may have been granted since it was read
		return nil, nil
	}
	return load.Field(ctx, func(t *domain.LeaseTerms) *int64 { return t.FencingToken }, l.ID)
}

func (lease) PricePerHourUsd(ctx context.Context, l *domain.CapacityLease) (*decimal.Decimal, error) {
	return load.Field(ctx, func(t *domain.LeaseTerms) *decimal.Decimal { return t.PricePerHourUsd }, l.ID)
}

func (lease) EndReason(ctx context.Context, l *domain.CapacityLease) (*string, error) {
	switch {
	case l.State == domain.Expired:
		return new(repo.WhyExpired), nil
	case !l.State.Final():
		return nil, nil
	}
	endings := load.From[command.HistoryEntry](ctx).Where(store.In("ToState", graph.Members(domain.FinalStates...)...))
	entry, err := load.First(ctx, endings, load.By("Subject", repo.LeaseSubject(l.ID)))
	if entry == nil {
		return nil, err
	}
	return cmp.Or(entry.Detail, entry.Reason), nil
}

func (lease) History(ctx context.Context, l *domain.CapacityLease, first *int, after *string) (*graph.Connection[*command.HistoryEntry], error) {
	return command.History(ctx, repo.LeaseSubject(l.ID), first, after)
}

func (r lease) AvailableActions(ctx context.Context, l *domain.CapacityLease) ([]*command.Action, error) {
	p, err := r.Pool(ctx, l)
	return command.Actions(ctx, l.Options(p)), err
}

// leasePayload reads the lease as of now, since a repeated request returns it as it is stored.
func (m mutation) leasePayload(l *domain.CapacityLease, err error) (*gql.LeasePayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.LeasePayload{Lease: l.AsOf(m.repo.Watched()), UserErrors: refusals}, err
}

func (m mutation) LeaseRequest(ctx context.Context, input domain.LeaseRequestInput) (*gql.LeasePayload, error) {
	return m.leasePayload(m.repo.RequestLease(ctx, &input))
}

func (m mutation) LeaseRenew(ctx context.Context, id string, ttlSeconds int, _ *string) (*gql.LeasePayload, error) {
	return m.leasePayload(m.repo.RenewLease(ctx, id, ttlSeconds))
}

func (m mutation) LeaseRelease(ctx context.Context, id string, _ *string) (*gql.LeasePayload, error) {
	return m.leasePayload(m.repo.EndLease(ctx, id, domain.Release))
}

func (m mutation) LeaseCancel(ctx context.Context, id string, _ *string) (*gql.LeasePayload, error) {
	return m.leasePayload(m.repo.EndLease(ctx, id, domain.Cancel))
}

func (m mutation) LeaseRevoke(ctx context.Context, id string, _ *string) (*gql.LeasePayload, error) {
	return m.leasePayload(m.repo.EndLease(ctx, id, domain.Revoke))
}

func (s subscription) LeaseChanged(ctx context.Context, id string) (<-chan *domain.CapacityLease, error) {
	key, err := load.GUID("id", id)
	if err != nil {
		return nil, err
	}
	caller := command.Caller(ctx)
	return engine.Stream(ctx, func(send func(*domain.CapacityLease) bool) error {
		for l, err := range s.repo.Leases.Watch(ctx, caller.Tenant, key) {
			if l != nil && !caller.Sees(l.RunID, &l.ProjectID) {
				l = nil
			}
			if err != nil || !send(l) || l == nil || l.State.Final() {
				return err
			}
		}
		return nil
	}), nil
}
