package repo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/retention"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/domain"
)

// mostInDigest bounds the events of one message.
const mostInDigest = 2000

// Sending has a task for each channel that is due, so that a dead receiver holds up only its own.
func (r *Repo) Sending() job.Job {
	return job.Job{Name: "sending notifications", Every: 250 * time.Millisecond, Wake: r.Wake, AtOnce: domain.MostChannels, Claim: 5 * time.Second,
		Due: func(ctx context.Context) (tasks []job.Task, _ error) {
			due, err := store.From[domain.NotificationChannel](r.DB.AcrossTenants().Without("SelectionJson", "SealedTarget")).Where(store.Le("DueAt", r.DB.Now())).All(ctx)
			for _, c := range due {
				tasks = append(tasks, job.Task{Tenant: c.TenantID, Key: c.ID.String(), Do: func(ctx context.Context) (err error) {
					for more := true; more && err == nil; {
						more, err = r.sendNext(ctx, c.TenantID, c.ID)
					}
					return err
				}})
			}
			return tasks, err
		}}
}

// sendNext makes one attempt, and reports whether there was one to make.
func (r *Repo) sendNext(ctx context.Context, tenant string, id uuid.UUID) (bool, error) {
	scope, now := r.DB.Tenant(tenant), r.DB.Now()
	c, err := store.Get[domain.NotificationChannel](ctx, scope, id)
	if c == nil || c.DueAt == nil || c.DueAt.After(now) {
		return false, err
	}
	most := 1
	if c.Kind.IsChat() {
		most = mostInDigest
	}
	due, err := pending(scope, id).Where(store.Le("DueAt", now)).Limit(most).All(ctx)
	if err == nil && len(due) > 0 && c.Kind == domain.PagerDuty {
		due, err = firstOfAlert(ctx, scope, due[0])
	}
	if err != nil {
		return false, err
	}
	var outcome domain.Outcome
	if len(due) > 0 {
		due = c.Next(due, now)
		if target, err := r.target(c); err != nil {
			outcome.Answer = err.Error()
		} else if outcome = r.Sender.Send(ctx, c.Kind, target, due); ctx.Err() != nil {
			return false, ctx.Err()
		}
	}
	return len(due) > 0, r.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		return r.holding(ctx, tx, id, func(c *domain.NotificationChannel) error { return note(ctx, tx, c, due, outcome) })
	})
}

// firstOfAlert returns the earliest pending delivery of the same alert, so that no resolve passes its trigger.
func firstOfAlert(ctx context.Context, from store.Reader, due *domain.NotificationDelivery) ([]*domain.NotificationDelivery, error) {
	all, err := store.From[domain.NotificationDelivery](from).Where(store.Eq("SubjectId", due.SubjectID)).All(ctx)
	all = slices.DeleteFunc(all, func(d *domain.NotificationDelivery) bool { return d.DueAt == nil || !d.SameCause(due) })
	return []*domain.NotificationDelivery{slices.MinFunc(append(all, due), domain.Order)}, err
}

func note(ctx context.Context, tx *store.Tx, c *domain.NotificationChannel, sent []*domain.NotificationDelivery, outcome domain.Outcome) error {
	if len(sent) == 0 {
		return nil
	}
	c.Tried(outcome, tx.Now())
	// Those of a digest that have the same past have the same future, so they share a statement.
	type past struct {
		attempts int
		state    domain.NotificationDeliveryState
	}
	groups, futures := map[past][]uuid.UUID{}, map[past]*domain.NotificationDelivery{}
	for _, d := range sent {
		next := d.Tried(outcome, len(sent), tx.Now())
		key := past{d.Attempts, next.State}
		groups[key], futures[key] = append(groups[key], d.ID), next
	}
	all := store.From[domain.NotificationDelivery](tx)
	for key, next := range futures {
		for ids := range slices.Chunk(groups[key], store.MaxKeys) {
			if err := all.Where(store.In("DeliveryId", ids...)).Assign(ctx, store.Set("State", next.State), store.Set("DueAt", next.DueAt), store.Set("Attempts", next.Attempts),
				store.Set("LastAttemptAt", next.LastAttemptAt), store.Set("Answer", next.Answer), store.Set("DigestSize", next.DigestSize)); err != nil {
				return err
			}
		}
		if c.Kind == domain.PagerDuty && next.DueAt != nil { // the rest of its alert waits with it
			return all.Where(store.Eq("SubjectId", next.SubjectID), store.Eq("ChannelId", c.ID), store.Lt("DueAt", next.DueAt)).Assign(ctx, store.Set("DueAt", next.DueAt))
		}
	}
	return nil
}

// Resealing moves the channels' targets to the key file's first secret, so that an earlier one can be removed.
func (r *Repo) Resealing() job.Job {
	return job.Job{Name: "encrypting channels", Every: time.Minute, AtStart: true, Due: job.Always(func(ctx context.Context) error {
		channels, err := store.From[domain.NotificationChannel](r.DB.AcrossTenants().Without("SelectionJson")).All(ctx)
		for _, c := range channels {
			if sealed := r.Secret.Reseal(owner(c), c.SealedTarget); sealed != c.SealedTarget {
				err = cmp.Or(err, r.DB.Write(ctx, c.TenantID, func(tx *store.Tx) error {
					return r.holding(ctx, tx, c.ID, func(c *domain.NotificationChannel) error {
						c.SealedTarget = r.Secret.Reseal(owner(c), c.SealedTarget)
						return nil
					})
				}))
			}
		}
		return err
	})}
}

// Purge deletes the deliveries that are past their period.
func Purge(ctx context.Context, db *store.DB, dryRun bool) ([]service.Purged, error) {
	purged, err := retention.Sweep(ctx, db, dryRun, retention.Rule[domain.NotificationDelivery, uuid.UUID]{
		Kind:     "notifications",
		Due:      store.And(store.Lt("QueuedAt", retention.DaysAgo(db, retention.InForce.NotificationDays)), store.IsNull("DueAt")),
		Key:      func(d *domain.NotificationDelivery) uuid.UUID { return d.ID },
		Children: func(context.Context, *store.Tx, []uuid.UUID) error { return nil },
	})
	return []service.Purged{purged}, err
}
