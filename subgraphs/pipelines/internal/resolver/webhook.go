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
	endpointPage = graph.Connection[*domain.WebhookEndpoint]
	deliveryPage = graph.Connection[*domain.WebhookDelivery]
)

func endpoints(ctx context.Context, parent load.Parent, first *int, after *string) (*endpointPage, error) {
	return load.Page[domain.WebhookEndpoint](ctx, store.Order{Newest: "CreatedAt"}, parent, first, after, store.IsNull("DeletedAt"))
}

func (query) WebhookEndpoint(ctx context.Context, id string) (*domain.WebhookEndpoint, error) {
	found, err := load.ByGUID[domain.WebhookEndpoint](ctx, id)
	if found == nil || found.DeletedAt != nil {
		return nil, err
	}
	return found, nil
}

func (query) WebhookEndpoints(ctx context.Context, first *int, after *string) (*endpointPage, error) {
	return endpoints(ctx, load.Root, first, after)
}

func (project) WebhookEndpoints(ctx context.Context, p *entity.Project, first *int, after *string) (*endpointPage, error) {
	return endpoints(ctx, load.By("ProjectId", p.ID), first, after)
}

func (endpoint) PreviousSecretExpiresAt(ctx context.Context, e *domain.WebhookEndpoint) (*time.Time, error) {
	return e.LastExpiry(load.Now(ctx)), nil
}

func (endpoint) History(ctx context.Context, e *domain.WebhookEndpoint, first *int, after *string) (*historyPage, error) {
	return command.History(ctx, repo.EndpointSubject(e.ID), first, after)
}

func (endpoint) AvailableActions(ctx context.Context, e *domain.WebhookEndpoint) ([]*command.Action, error) {
	return command.Actions(ctx, e.Options()), nil
}

func deliveries(ctx context.Context, parent load.Parent, filter *domain.WebhookDeliveryFilter, first *int, after *string) (*deliveryPage, error) {
	filter = cmp.Or(filter, &domain.WebhookDeliveryFilter{})
	return load.Page[domain.WebhookDelivery](ctx, store.Order{Newest: "ReceivedAt"}, parent, first, after,
		store.IfAny("Outcome", filter.Outcomes), named("ExternalId", filter.ExternalID, domain.LabelLength), load.During("ReceivedAt", filter.During))
}

func (query) WebhookDelivery(ctx context.Context, id string) (*domain.WebhookDelivery, error) {
	return load.ByGUID[domain.WebhookDelivery](ctx, id)
}

func (query) WebhookDeliveries(ctx context.Context, filter *domain.WebhookDeliveryFilter, first *int, after *string) (*deliveryPage, error) {
	return deliveries(ctx, load.Root, filter, first, after)
}

func (endpoint) Deliveries(ctx context.Context, e *domain.WebhookEndpoint, filter *domain.WebhookDeliveryFilter, first *int, after *string) (*deliveryPage, error) {
	return deliveries(ctx, load.By("EndpointId", e.ID), filter, first, after)
}

func (delivery) Endpoint(ctx context.Context, d *domain.WebhookDelivery) (*domain.WebhookEndpoint, error) {
	return load.One[domain.WebhookEndpoint](ctx, d.EndpointID)
}

func (delivery) Proposal(ctx context.Context, d *domain.WebhookDelivery) (*domain.ChangeProposal, error) {
	return load.Link[domain.ChangeProposal](ctx, d.ProposalID)
}

func (delivery) PipelineRun(ctx context.Context, d *domain.WebhookDelivery) (*domain.PipelineRun, error) {
	return load.Link[domain.PipelineRun](ctx, d.PipelineRunID)
}

func (delivery) Payload(ctx context.Context, d *domain.WebhookDelivery) (*graph.JSON, error) {
	if !command.Caller(ctx).Can(graph.RoleAdmin) {
		return nil, nil
	}
	stored, err := load.One[domain.WebhookPayload](ctx, d.ID)
	if stored == nil {
		return nil, err
	}
	// Packed, it counted for little against the answer's limit.
	if err := load.Scope(ctx).Charge(stored.Size); err != nil {
		return nil, err
	}
	payload, err := stored.Unpack()
	return new(graph.JSON(payload)), err
}

func (delivery) History(ctx context.Context, d *domain.WebhookDelivery, first *int, after *string) (*historyPage, error) {
	return command.History(ctx, repo.DeliverySubject(d.ID), first, after)
}

func (delivery) AvailableActions(ctx context.Context, d *domain.WebhookDelivery) ([]*command.Action, error) {
	return command.Actions(ctx, d.Options()), nil
}

func endpointPayload(e *domain.WebhookEndpoint, secret *string, err error) (*gql.WebhookEndpointPayload, error) {
	refusals, err := command.UserErrors(err)
	return &gql.WebhookEndpointPayload{Endpoint: e, Secret: secret, UserErrors: refusals}, err
}

func (m mutation) WebhookEndpointCreate(ctx context.Context, input domain.WebhookEndpointInput) (*gql.WebhookEndpointPayload, error) {
	return endpointPayload(m.repo.CreateEndpoint(ctx, &input))
}

func (m mutation) WebhookEndpointRotate(ctx context.Context, id string, graceSeconds *int, _ *string) (*gql.WebhookEndpointPayload, error) {
	return endpointPayload(m.repo.RotateEndpoint(ctx, id, graceSeconds))
}

func (m mutation) WebhookEndpointAgentLoginsSet(ctx context.Context, id string, agentLogins []string, _ *string) (*gql.WebhookEndpointPayload, error) {
	changed, err := m.repo.SetAgentLogins(ctx, id, agentLogins)
	return endpointPayload(changed, nil, err)
}

func (m mutation) WebhookEndpointDelete(ctx context.Context, id string, _ *string) (*gql.WebhookEndpointPayload, error) {
	deleted, err := m.repo.DeleteEndpoint(ctx, id)
	return endpointPayload(deleted, nil, err)
}

func (m mutation) WebhookDeliveryReplay(ctx context.Context, id string, _ *string) (*gql.WebhookDeliveryPayload, error) {
	replayed, err := m.repo.Replay(ctx, id)
	refusals, err := command.UserErrors(err)
	return &gql.WebhookDeliveryPayload{Delivery: replayed, UserErrors: refusals}, err
}
