package repo

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

// NewSecret returns 260 random bits, in letters and digits that any form accepts.
func NewSecret() string { return rand.Text() + rand.Text() }

// FindEndpoint returns an endpoint of any tenant, or nil: a delivery has no token to name one.
func (r Repo) FindEndpoint(ctx context.Context, id uuid.UUID) (*domain.WebhookEndpoint, error) {
	return store.Get[domain.WebhookEndpoint](ctx, r.DB.AcrossTenants(), id)
}

// CreateEndpoint returns the endpoint and its secret, which an earlier answer's repeat does not show.
func (r Repo) CreateEndpoint(ctx context.Context, in *domain.WebhookEndpointInput) (*domain.WebhookEndpoint, *string, error) {
	id, secret := newID(), NewSecret()
	endpoint, err := command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.WebhookEndpoint, error) {
		return command.Once(ctx, tx, command.ByKey[domain.WebhookEndpoint](ctx, tx), func() (*domain.WebhookEndpoint, command.Subject, error) {
			endpoint, err := in.Endpoint(id, secret, tx.Now())
			if err == nil {
				endpoint, err = r.forStoring(endpoint)
			}
			if err != nil {
				return nil, "", err
			}
			tx.Record(EndpointSubject(id), command.Change{}.Of(nil, &endpoint.ProjectID))
			return endpoint, EndpointSubject(id), store.Insert(ctx, tx, endpoint)
		})
	})
	if err != nil || endpoint.ID != id {
		return endpoint, nil, err
	}
	return endpoint, &secret, nil
}

// RotateEndpoint returns the endpoint and its new secret.
func (r Repo) RotateEndpoint(ctx context.Context, id string, graceSeconds *int) (*domain.WebhookEndpoint, *string, error) {
	secret := NewSecret()
	endpoint, err := r.changeEndpoint(ctx, id, func(tx *command.Tx, before *domain.WebhookEndpoint) (*domain.WebhookEndpoint, error) {
		after, err := before.Rotate(secret, graceSeconds, tx.Now())
		if err == nil {
			after, err = r.forStoring(after)
		}
		if err != nil {
			return nil, err
		}
		until := cmp.Or(domain.Value(after.LastExpiry(tx.Now())), tx.Now())
		tx.Record(EndpointSubject(after.ID), command.Change{Detail: "earlier secrets end by " + until.Format(time.RFC3339)}.Of(nil, &after.ProjectID))
		return after, nil
	})
	if err != nil {
		return nil, nil, err
	}
	return endpoint, &secret, nil
}

// SetAgentLogins replaces the authors whose pull requests make their own proposals.
func (r Repo) SetAgentLogins(ctx context.Context, id string, logins []string) (*domain.WebhookEndpoint, error) {
	return r.changeEndpoint(ctx, id, func(tx *command.Tx, before *domain.WebhookEndpoint) (*domain.WebhookEndpoint, error) {
		after, err := before.WithAgents("agentLogins", logins)
		if err == nil && !slices.Equal(before.AgentLogins(), after.AgentLogins()) {
			tx.Record(EndpointSubject(before.ID), command.Change{Detail: "agents: " + cmp.Or(strings.Join(logins, ", "), "none")}.Of(nil, &before.ProjectID))
		}
		return after, err
	})
}

// CountRefused adds to the requests that did not prove an endpoint's secret.
func (r Repo) CountRefused(ctx context.Context, tenant string, id uuid.UUID, count int) error {
	return r.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		before, err := store.LockRow[domain.WebhookEndpoint](ctx, tx, id)
		if before == nil {
			return err
		}
		after := *before
		after.RefusedRequests, after.LastRefusedAt = min(before.RefusedRequests+count, rule.MaxInt), new(tx.Now())
		return store.Update(ctx, tx, before, &after)
	})
}

// DeleteEndpoint ends an endpoint's secrets, and takes it out of the lists.
func (r Repo) DeleteEndpoint(ctx context.Context, id string) (*domain.WebhookEndpoint, error) {
	return r.changeEndpoint(ctx, id, func(tx *command.Tx, before *domain.WebhookEndpoint) (*domain.WebhookEndpoint, error) {
		if before.DeletedAt == nil {
			tx.Record(EndpointSubject(before.ID), command.Change{}.Of(nil, &before.ProjectID))
		}
		return before.Delete(tx.Now()), nil
	})
}

func (r Repo) changeEndpoint(ctx context.Context, id string, change func(*command.Tx, *domain.WebhookEndpoint) (*domain.WebhookEndpoint, error)) (*domain.WebhookEndpoint, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.WebhookEndpoint, error) {
		before, err := store.LockRow[domain.WebhookEndpoint](ctx, tx, key)
		if before == nil {
			return nil, cmp.Or(err, rule.Missing("id", "webhook endpoint", key))
		}
		after, err := change(tx, before)
		if err != nil {
			return nil, err
		}
		return after, store.Update(ctx, tx, before, after)
	})
}
