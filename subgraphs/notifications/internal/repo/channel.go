// Package repo runs the notifications service's commands and its sending. Whatever changes a channel's deliveries holds the channel's row.
package repo

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/notifications/internal/send"
)

// Repo is the service's tables.
type Repo struct {
	DB     *store.DB
	Secret auth.Secret
	Sender *send.Sender
	// Wake starts the sending.
	Wake job.Signal
	// SkipAhead returns the step that has a tenant's feeds followed from their present ends.
	SkipAhead func(ctx context.Context, tenant string) feed.Step
}

// Subject names a channel's history.
func Subject(id uuid.UUID) command.Subject { return command.SubjectOf("channel", id) }

func owner(c *domain.NotificationChannel) string { return c.TenantID + " " + c.ID.String() }

func (r *Repo) target(c *domain.NotificationChannel) (target domain.Target, _ error) {
	text, err := r.Secret.Unseal(owner(c), c.SealedTarget)
	if err != nil {
		return target, fmt.Errorf("the channel's URL cannot be read: %w", err)
	}
	return target, json.Unmarshal(text, &target)
}

// Saved is a channel after its creation or an update.
type Saved struct {
	Channel *domain.NotificationChannel
	// Secret is set if one was made.
	Secret        *string
	TargetChanged bool
}

// settle gives a channel the input's settings. A channel whose key was lost can be given a new target.
func (r *Repo) settle(ctx context.Context, tx *command.Tx, c *domain.NotificationChannel, in *domain.NotificationChannelInput) (saved Saved, _ error) {
	had, lost := r.target(c)
	if lost != nil && !errors.Is(lost, auth.ErrKeyLost) {
		return saved, lost
	}
	if lost != nil && c.SealedTarget != "" && in.URL == nil && in.RoutingKey == nil {
		return saved, rule.Refuse(rule.Invalid, "input.url", "%v", lost)
	}
	target, err := in.Apply(c, had)
	if err != nil {
		return saved, err
	}
	others, err := store.From[domain.NotificationChannel](tx).Where(store.Not(store.Eq("ChannelId", c.ID))).All(ctx)
	switch {
	case err != nil:
		return saved, err
	case slices.ContainsFunc(others, func(other *domain.NotificationChannel) bool { return other.Name == c.Name }):
		return saved, rule.Refuse(rule.Conflict, "input.name", "there is a channel %s already", rule.Quote(c.Name))
	case len(others) >= domain.MostChannels:
		return saved, rule.Refuse(rule.NotAllowed, "", "a tenant may have %d channels; delete one first", domain.MostChannels)
	}
	if saved = (Saved{Channel: c, TargetChanged: target != had}); !saved.TargetChanged {
		return saved, nil
	}
	if c.Kind == domain.Webhook && target.Secret == "" {
		key := make([]byte, 32)
		_, _ = rand.Read(key) // it never fails
		target.Secret = "whsec_" + base64.StdEncoding.EncodeToString(key)
		saved.Secret = &target.Secret
	}
	c.NotBefore = nil
	if c.SealedTarget, err = r.Secret.Seal(owner(c), []byte(graph.EncodeJSON(target))); errors.Is(err, auth.ErrNoSecret) {
		err = rule.Refuse(rule.NotAllowed, "input.url", "a channel's URL is stored encrypted, and %v", err)
	}
	return saved, err
}

// Create adds a channel.
func (r *Repo) Create(ctx context.Context, in *domain.NotificationChannelInput, dryRun bool) (Saved, error) {
	skip := r.SkipAhead(ctx, command.Caller(ctx).Tenant)
	return command.Run(ctx, r.DB, func(tx *command.Tx) (Saved, error) {
		c := &domain.NotificationChannel{TenantID: tx.TenantID(), ID: uuid.Must(uuid.NewV7())}
		if dryRun {
			_, err := r.settle(ctx, tx, c, in)
			return Saved{}, err
		}
		return command.Once(ctx, tx, func(id string) (Saved, error) {
			first, err := command.ByKey[domain.NotificationChannel](ctx, tx)(id)
			return Saved{Channel: first}, err
		}, func() (saved Saved, _ command.Subject, err error) {
			if err := tx.Lock(ctx, "channels", ""); err != nil {
				return saved, "", err
			}
			if saved, err = r.settle(ctx, tx, c, in); err != nil {
				return saved, "", err
			}
			// The feeds of a tenant with no channel are not followed, and what they hold by now is for nobody.
			if earlier, err := store.From[domain.NotificationChannel](tx).Count(ctx); err != nil {
				return saved, "", err
			} else if earlier == 0 {
				if err := skip(tx); err != nil {
					return saved, "", err
				}
			}
			c.CreatedAt, c.ListensSince = tx.Now(), tx.Now()
			tx.Record(Subject(c.ID), command.Change{Detail: c.Name})
			return saved, Subject(c.ID), store.Insert(ctx, tx, c)
		})
	})
}

// Update replaces a channel's settings.
func (r *Repo) Update(ctx context.Context, id string, in *domain.NotificationChannelInput, dryRun bool, expectedVersion *string) (saved Saved, err error) {
	saved.Channel, err = r.change(ctx, id, func(tx *command.Tx, c *domain.NotificationChannel) (err error) {
		if err := rule.Expect(expectedVersion, c.Version(), "channel"); err != nil {
			return err
		}
		if dryRun {
			c = new(*c)
		}
		if saved, err = r.settle(ctx, tx, c, in); dryRun {
			saved.Secret = nil
		}
		return err
	})
	return saved, err
}

// SetPaused pauses or resumes a channel.
func (r *Repo) SetPaused(ctx context.Context, id string, paused bool) (*domain.NotificationChannel, error) {
	return r.change(ctx, id, func(tx *command.Tx, c *domain.NotificationChannel) error {
		if c.Paused && !paused {
			c.ListensSince = tx.Now()
		}
		c.Paused = paused
		return nil
	})
}

// Test queues a message of no topic. PagerDuty is also told that it has ended.
func (r *Repo) Test(ctx context.Context, id string) (*domain.NotificationChannel, error) {
	return r.change(ctx, id, func(tx *command.Tx, c *domain.NotificationChannel) error {
		if err := c.CanTest(); err != nil {
			return err
		}
		e := domain.Event{Key: rand.Text(), SubjectID: c.ID, At: tx.Now(), Title: "This is a test of the channel " + c.Name, Path: "/notifications/" + c.ID.String()}
		e.Tell("Sent by", tx.Actor)
		deliveries := []*domain.NotificationDelivery{e.For(c.ID, tx.Now())}
		if e.Key, e.Ends = rand.Text(), true; c.Kind == domain.PagerDuty {
			deliveries = append(deliveries, e.For(c.ID, tx.Now()))
		}
		return store.Insert(ctx, tx, deliveries...)
	})
}

// Delete removes a channel, and returns it as it was.
func (r *Repo) Delete(ctx context.Context, id string) (*domain.NotificationChannel, error) {
	return r.locked(ctx, id, func(tx *command.Tx, c *domain.NotificationChannel) (*domain.NotificationChannel, error) {
		tx.Record(Subject(c.ID), command.Change{Detail: c.Name})
		if _, err := store.From[domain.NotificationDelivery](tx).Where(store.Eq("ChannelId", c.ID)).Delete(ctx); err != nil {
			return nil, err
		}
		return c, store.Delete(ctx, tx, c)
	})
}

// Resend queues a delivery again.
func (r *Repo) Resend(ctx context.Context, id string) (*domain.NotificationDelivery, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, r.DB, func(tx *command.Tx) (next *domain.NotificationDelivery, err error) {
		d, err := store.Get[domain.NotificationDelivery](ctx, tx, key)
		if d != nil {
			err = r.holding(ctx, tx.Tx, d.ChannelID, func(*domain.NotificationChannel) (err error) {
				if d, err = store.Get[domain.NotificationDelivery](ctx, tx, key); d == nil {
					return err
				}
				next = new(*d)
				next.Queue(tx.Now())
				tx.Record(Subject(d.ChannelID), command.Change{Detail: "the delivery " + d.ID.String()})
				return store.Update(ctx, tx, d, next)
			})
		}
		if next == nil {
			return nil, cmp.Or(err, rule.Missing("id", "delivery", key))
		}
		return next, err
	})
}

func (r *Repo) locked(ctx context.Context, id string, work func(*command.Tx, *domain.NotificationChannel) (*domain.NotificationChannel, error)) (*domain.NotificationChannel, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, r.DB, func(tx *command.Tx) (*domain.NotificationChannel, error) {
		c, err := store.LockRow[domain.NotificationChannel](ctx, tx, key)
		if c == nil {
			return nil, cmp.Or(err, rule.Missing("id", "channel", key))
		}
		return work(tx, c)
	})
}

func (r *Repo) change(ctx context.Context, id string, change func(*command.Tx, *domain.NotificationChannel) error) (*domain.NotificationChannel, error) {
	return r.locked(ctx, id, func(tx *command.Tx, before *domain.NotificationChannel) (*domain.NotificationChannel, error) {
		after := *before
		if err := change(tx, &after); err != nil {
			return nil, err
		}
		if after != *before {
			tx.Record(Subject(after.ID), command.Change{})
		}
		return &after, r.save(ctx, tx.Tx, before, &after)
	})
}

// holding runs work with a channel's row held, and saves the channel. It does nothing if that has been deleted.
func (r *Repo) holding(ctx context.Context, tx *store.Tx, id uuid.UUID, work func(*domain.NotificationChannel) error) error {
	before, err := store.LockRow[domain.NotificationChannel](ctx, tx, id)
	if before == nil {
		return err
	}
	after := *before
	if err := work(&after); err != nil {
		return err
	}
	return r.save(ctx, tx, before, &after)
}

// save writes a channel, with the time at which it next has something to send.
func (r *Repo) save(ctx context.Context, tx *store.Tx, before, after *domain.NotificationChannel) error {
	first, err := pending(tx.Without("MessageJson"), after.ID).First(ctx)
	if err != nil {
		return err
	}
	if after.Schedule(first); after.DueAt != nil {
		tx.AfterCommit(r.Wake.Send)
	}
	return store.Update(ctx, tx, before, after)
}

func pending(from store.Reader, channel uuid.UUID) store.Query[domain.NotificationDelivery] {
	return store.From[domain.NotificationDelivery](from).Where(store.Eq("ChannelId", channel), store.NotNull("DueAt")).OrderBy("DueAt")
}
