package repo

import (
	"cmp"
	"context"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/provider"
)

// Deliver stores an authentic message and applies it, in one transaction. One that was stored before
// is only counted.
func (r Repo) Deliver(ctx context.Context, endpoint *domain.WebhookEndpoint, message provider.Message) (*domain.WebhookDelivery, error) {
	// The costly work on the payload is done before any lock is held.
	reading, blank := provider.Read(message), message.Delivery(newID(), endpoint.ID)
	payload := domain.Pack(blank.ID, message.Payload)
	var delivery *domain.WebhookDelivery
	err := command.Background(ctx, r.DB, endpoint.TenantID, endpoint.Actor(), reading.Name(), func(tx *command.Tx) (err error) {
		delivery, err = lockDelivery(ctx, tx, blank.Digest)
		if err != nil {
			return err
		}
		if before := delivery; before != nil {
			delivery = new(*before)
			delivery.TimesReceived++
			return store.Update(ctx, tx, before, delivery)
		}
		delivery, err = apply(ctx, tx, endpoint, reading, blank)
		if err != nil {
			return err
		}
		if err := store.Insert(ctx, tx, delivery); err != nil {
			return err
		}
		return store.Insert(ctx, tx, payload)
	})
	return delivery, err
}

// lockDelivery returns nil if there is no such delivery. Two first copies meet at the unique index.
func lockDelivery(ctx context.Context, tx *command.Tx, digest string) (*domain.WebhookDelivery, error) {
	same := store.From[domain.WebhookDelivery](tx).Where(store.Eq("Digest", digest))
	if found, err := same.Hold(ctx); !found {
		return nil, err
	}
	return same.First(ctx)
}

// apply returns a copy of the delivery with what became of the reading.
func apply(ctx context.Context, tx *command.Tx, endpoint *domain.WebhookEndpoint, reading *domain.Reading, blank domain.WebhookDelivery) (*domain.WebhookDelivery, error) {
	delivery := reading.Describe(blank)
	renamed, err := learnNames(ctx, tx, reading.Repositories)
	if err == nil && renamed {
		err = afterRename(ctx, tx, reading.Repositories)
	}
	if err != nil {
		return nil, err
	}
	if report := reading.Run; report != nil {
		report.ProjectID = endpoint.ProjectID
		run, err := openRun(ctx, tx, report.System, report.Ref, report.Scope)
		if err != nil {
			return nil, err
		}
		row, err := run.add(ctx, report)
		if err != nil {
			return nil, err
		}
		delivery.PipelineRunID = &row.ID
	}
	for i, fact := range reading.Facts {
		stored, err := applyFact(ctx, tx, fact)
		if err == nil && stored.ProposalID == nil {
			stored, err = propose(ctx, tx, endpoint, reading.Trunk, fact, stored)
		}
		if err != nil {
			return nil, err
		}
		if i == 0 || delivery.ProposalID == nil && stored.ProposalID != nil { // one push can move several branches
			delivery.FactID, delivery.ProposalID, delivery.Outcome = &stored.ID, stored.ProposalID, domain.OutcomeFor(stored.ProposalID)
		}
	}
	return delivery, nil
}

// Replay reads a stored delivery again, and applies it.
func (r Repo) Replay(ctx context.Context, id string) (*domain.WebhookDelivery, error) {
	return runOn(ctx, r.DB, "webhook delivery", id, func(tx *command.Tx, found *domain.WebhookDelivery) (*domain.WebhookDelivery, error) {
		purged := rule.Missing("id", "webhook delivery", found.ID)
		before, err := lockDelivery(ctx, tx, found.Digest)
		if before == nil {
			return nil, cmp.Or(err, purged)
		}
		endpoint, err := store.Get[domain.WebhookEndpoint](ctx, tx, before.EndpointID)
		if endpoint == nil {
			return nil, cmp.Or(err, purged)
		}
		stored, err := store.Get[domain.WebhookPayload](ctx, tx, before.ID)
		if stored == nil {
			return nil, cmp.Or(err, purged)
		}
		payload, err := stored.Unpack()
		if err != nil {
			return nil, err
		}
		after, err := apply(ctx, tx, endpoint, provider.Read(provider.Message{
			System: endpoint.System, Event: before.Event, ExternalID: domain.Value(before.ExternalID), Payload: payload, ReceivedAt: before.ReceivedAt,
		}), *before)
		if err != nil {
			return nil, err
		}
		tx.Record(DeliverySubject(after.ID), command.Change{From: before.Outcome, To: after.Outcome}.Of(nil, &endpoint.ProjectID))
		// Applying may have changed the row, and the update is a compare-and-set.
		if before, err = store.Get[domain.WebhookDelivery](ctx, tx, after.ID); err != nil {
			return nil, err
		}
		return after, store.Update(ctx, tx, before, after)
	})
}
