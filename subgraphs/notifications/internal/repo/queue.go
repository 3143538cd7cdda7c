package repo

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/domain"
)

// Queue gives each channel that wants one of the events its delivery, unless it has that already. The events are in their order.
func (r *Repo) Queue(ctx context.Context, tx *store.Tx, events []*domain.Event) error {
	if len(events) == 0 {
		return nil
	}
	channels, err := store.From[domain.NotificationChannel](tx).OrderBy("ChannelId").All(ctx)
	for _, c := range channels {
		selection := c.Selection()
		wanted := slices.DeleteFunc(slices.Clone(events), func(e *domain.Event) bool {
			if e.Ends { // an alert that was raised is resolved, whatever has been changed since
				return c.Kind != domain.PagerDuty
			}
			return c.Paused || e.At.Before(c.ListensSince) || !selection.Has(e)
		})
		if len(wanted) > 0 && err == nil {
			err = r.holding(ctx, tx, c.ID, func(*domain.NotificationChannel) error { return add(ctx, tx, c.ID, wanted) })
		}
	}
	return err
}

func add(ctx context.Context, tx *store.Tx, channel uuid.UUID, events []*domain.Event) error {
	var subjects []uuid.UUID
	for _, e := range events {
		subjects = append(subjects, e.SubjectID)
	}
	known, err := store.AllIn(ctx, store.From[domain.NotificationDelivery](tx), "SubjectId", subjects)
	if err != nil {
		return err
	}
	slices.SortFunc(known, domain.Order)
	stored := len(known)
	for _, e := range events {
		d := e.For(channel, tx.Now())
		var last *domain.NotificationDelivery
		repeated := false
		for _, other := range known {
			if other.SameCause(d) {
				last, repeated = other, repeated || other.ID == d.ID
			}
		}
		if repeated || (d.Resolves && (last == nil || last.Resolves)) {
			continue
		}
		if d.Resolves {
			d.MessageJSON = last.MessageJSON
		}
		known = append(known, d)
	}
	return store.Insert(ctx, tx, known[stored:]...)
}
