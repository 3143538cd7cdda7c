// Package resolver answers the notifications subgraph's fields.
package resolver

import (
	"cmp"
	"context"
	"slices"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/concern"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/repo"
)

// New returns the subgraph's resolvers.
func New(r *repo.Repo) gql.ResolverRoot { return root{r} }

type root struct{ repo *repo.Repo }

type (
	query    struct{ engine.SharedRoots }
	mutation root
	channel  struct{}
	delivery struct{}
)

func (root) Query() gql.QueryResolver                               { return query{} }
func (r root) Mutation() gql.MutationResolver                       { return mutation(r) }
func (root) Subscription() gql.SubscriptionResolver                 { return engine.SharedStreams{} }
func (root) Entity() gql.EntityResolver                             { return engine.SharedEntities{} }
func (root) NotificationChannel() gql.NotificationChannelResolver   { return channel{} }
func (root) NotificationDelivery() gql.NotificationDeliveryResolver { return delivery{} }

// A channel's deliveries tell of every project, so a narrow token sees no channel.

func (query) NotificationChannels(ctx context.Context) ([]*domain.NotificationChannel, error) {
	if load.Scope(ctx).Reach().Narrow() {
		return nil, nil
	}
	return load.All(ctx, load.From[domain.NotificationChannel](ctx).OrderBy("Name"), load.Root)
}

func (query) NotificationChannel(ctx context.Context, id string) (*domain.NotificationChannel, error) {
	if load.Scope(ctx).Reach().Narrow() {
		return nil, nil
	}
	return load.ByGUID[domain.NotificationChannel](ctx, id)
}

func (q query) NotificationsAttention(ctx context.Context, first *int) ([]*concern.Concern, error) {
	all, err := q.NotificationChannels(ctx)
	if all == nil {
		return nil, err
	}
	failing := slices.DeleteFunc(slices.Clone(all), func(c *domain.NotificationChannel) bool { return !c.Failing() })
	var list concern.List
	concern.Add(ctx, &list, concern.Concern{Kind: "CHANNEL_FAILING", Title: "Failing channels", Severe: true},
		func() (*graph.Connection[*domain.NotificationChannel], error) { return concern.Among(failing, first) },
		func(c *domain.NotificationChannel) (concern.Item, error) {
			return concern.Item{SubjectID: c.ID, Name: c.Name, Detail: *cmp.Or(c.LastError, new("")), Since: c.FailingSince}, nil
		})
	return list.Result()
}

func (channel) Deliveries(ctx context.Context, c *domain.NotificationChannel, first *int, after *string) (*graph.Connection[*domain.NotificationDelivery], error) {
	return load.Page[domain.NotificationDelivery](ctx, store.Order{Newest: "CreatedAt"}, load.By("ChannelId", c.ID), first, after)
}

func (channel) History(ctx context.Context, c *domain.NotificationChannel, first *int, after *string) (*graph.Connection[*command.HistoryEntry], error) {
	return command.History(ctx, repo.Subject(c.ID), first, after)
}

func (channel) AvailableActions(ctx context.Context, c *domain.NotificationChannel) ([]*command.Action, error) {
	return command.Actions(ctx, c.Options()), nil
}

func (delivery) AvailableActions(ctx context.Context, _ *domain.NotificationDelivery) ([]*command.Action, error) {
	return command.Actions(ctx, []rule.Option{{Mutation: "notificationDeliveryResend"}}), nil
}

func savedPayload(saved repo.Saved, err error) (*gql.NotificationChannelPayload, error) {
	if err == nil {
		return &gql.NotificationChannelPayload{Channel: saved.Channel, Secret: saved.Secret, TargetChanged: &saved.TargetChanged}, nil
	}
	refusals, err := command.UserErrors(err)
	return &gql.NotificationChannelPayload{UserErrors: refusals}, err
}

func payload(c *domain.NotificationChannel, err error) (*gql.NotificationChannelPayload, error) {
	return savedPayload(repo.Saved{Channel: c}, err)
}

func (m mutation) NotificationChannelCreate(ctx context.Context, input domain.NotificationChannelInput, dryRun *bool) (*gql.NotificationChannelPayload, error) {
	return savedPayload(m.repo.Create(ctx, &input, dryRun != nil && *dryRun))
}

func (m mutation) NotificationChannelUpdate(ctx context.Context, id string, input domain.NotificationChannelInput, dryRun *bool, expectedVersion *string) (*gql.NotificationChannelPayload, error) {
	return savedPayload(m.repo.Update(ctx, id, &input, dryRun != nil && *dryRun, expectedVersion))
}

func (m mutation) NotificationChannelTest(ctx context.Context, id string, _ *string) (*gql.NotificationChannelPayload, error) {
	return payload(m.repo.Test(ctx, id))
}

func (m mutation) NotificationChannelPause(ctx context.Context, id string, _ *string) (*gql.NotificationChannelPayload, error) {
	return payload(m.repo.SetPaused(ctx, id, true))
}

func (m mutation) NotificationChannelResume(ctx context.Context, id string, _ *string) (*gql.NotificationChannelPayload, error) {
	return payload(m.repo.SetPaused(ctx, id, false))
}

func (m mutation) NotificationChannelDelete(ctx context.Context, id string, _ *string) (*gql.NotificationChannelPayload, error) {
	return payload(m.repo.Delete(ctx, id))
}

func (m mutation) NotificationDeliveryResend(ctx context.Context, id string, _ *string) (*gql.NotificationDeliveryPayload, error) {
	d, err := m.repo.Resend(ctx, id)
	refusals, err := command.UserErrors(err)
	return &gql.NotificationDeliveryPayload{Delivery: d, UserErrors: refusals}, err
}
