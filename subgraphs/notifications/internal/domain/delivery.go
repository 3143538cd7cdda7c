package domain

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Event is something that happened, as people are told of it. Its texts may hold anything that a user wrote.
type Event struct {
	// Key is the same however often the event is heard of.
	Key       string            `json:"-"`
	Topic     NotificationTopic `json:"-"`
	SubjectID uuid.UUID         `json:"-"`
	At        time.Time         `json:"-"`
	// Ends marks the end of the topic's cause. It then has no texts.
	Ends bool `json:"-"`

	Title string `json:"title"`
	Facts []Fact `json:"facts"`
	// Path leads to the dashboard's page with the action.
	Path      string `json:"path"`
	ProjectID string `json:"projectId,omitempty"`
	ProductID string `json:"productId,omitempty"`
	RunID     string `json:"runId,omitempty"`
}

// Fact is one line of a message.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Tell adds a fact, unless it has no value.
func (e *Event) Tell(name, value string) {
	if value != "" {
		e.Facts = append(e.Facts, Fact{name, rule.Shorten(value, 500)})
	}
}

// NotificationDelivery is one event for one channel.
type NotificationDelivery struct {
	TenantID    string                    `bun:"TenantId"`
	ID          uuid.UUID                 `bun:"DeliveryId"`
	ChannelID   uuid.UUID                 `bun:"ChannelId"`
	Topic       *NotificationTopic        `bun:"Topic"`
	SubjectID   uuid.UUID                 `bun:"SubjectId"`
	Resolves    bool                      `bun:"Resolves"`
	MessageJSON graph.JSON                `bun:"MessageJson"`
	State       NotificationDeliveryState `bun:"State"`
	CreatedAt   time.Time                 `bun:"CreatedAt"`
	// QueuedAt is when its day of attempts began.
	QueuedAt      time.Time  `bun:"QueuedAt"`
	DueAt         *time.Time `bun:"DueAt"`
	Attempts      int        `bun:"Attempts"`
	LastAttemptAt *time.Time `bun:"LastAttemptAt"`
	Answer        *string    `bun:"Answer"`
	DigestSize    *int       `bun:"DigestSize"`
}

// TableName implements store.Row.
func (NotificationDelivery) TableName() string { return "NotificationDeliveries" }

// For returns the event's delivery to a channel. Its id follows from the two, so there can be only one.
func (e Event) For(channel uuid.UUID, now time.Time) *NotificationDelivery {
	e.Title = rule.Shorten(e.Title, 300)
	d := &NotificationDelivery{
		ID: uuid.NewHash(sha256.New(), channel, []byte(string(e.Topic)+" "+e.Key), 8), ChannelID: channel, SubjectID: e.SubjectID,
		Resolves: e.Ends, MessageJSON: graph.EncodeJSON(e), CreatedAt: e.At,
	}
	if e.Topic != "" {
		d.Topic = &e.Topic
	}
	d.Queue(now)
	return d
}

// Event returns what the delivery tells.
func (d *NotificationDelivery) Event() *Event {
	e := cmp.Or(graph.DecodeJSON[Event](d.MessageJSON), &Event{})
	e.Topic, e.SubjectID, e.At, e.Ends = *cmp.Or(d.Topic, new(NotificationTopic)), d.SubjectID, d.CreatedAt, d.Resolves
	return e
}

// Title says what happened.
func (d *NotificationDelivery) Title() string { return d.Event().Title }

// SameCause reports whether two deliveries are of one PagerDuty alert.
func (d *NotificationDelivery) SameCause(other *NotificationDelivery) bool {
	return d.ChannelID == other.ChannelID && d.SubjectID == other.SubjectID && *cmp.Or(d.Topic, new(NotificationTopic)) == *cmp.Or(other.Topic, new(NotificationTopic))
}

// Order puts deliveries in the order of their events.
func Order(a, b *NotificationDelivery) int {
	rank := map[bool]int{true: 1}
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), rank[a.Resolves]-rank[b.Resolves], strings.Compare(a.ID.String(), b.ID.String()))
}

// Queue begins a day of attempts.
func (d *NotificationDelivery) Queue(now time.Time) {
	d.State, d.QueuedAt, d.DueAt, d.Attempts = Pending, now, &now, 0
}

// Outcome is how an attempt went.
type Outcome struct {
	OK     bool
	Answer string
	// Wait is what the receiver asked for with Retry-After.
	Wait time.Duration
}

// backoff has the pauses between attempts. The last repeats.
var backoff = []time.Duration{2 * time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour}

// Tried returns a copy after an attempt, in which that many deliveries shared a message.
func (d NotificationDelivery) Tried(o Outcome, shared int, now time.Time) *NotificationDelivery {
	d.LastAttemptAt, d.Answer, d.DueAt, d.DigestSize = &now, &o.Answer, nil, nil
	if shared > 1 {
		d.DigestSize = &shared
	}
	switch {
	case o.OK:
		d.State = Delivered
	case now.Sub(d.QueuedAt) >= 24*time.Hour:
		d.State = Failed
	default:
		d.DueAt = new(now.Add(backoff[min(d.Attempts, len(backoff)-1)]))
	}
	d.Attempts++
	return &d
}

// A chat may get chatBurst messages at once, and then one for each chatPace.
const (
	chatBurst = 5
	chatPace  = 15 * time.Second
)

// Tried notes an attempt.
func (c *NotificationChannel) Tried(o Outcome, now time.Time) {
	if c.NotBefore = nil; o.Wait > 0 {
		c.NotBefore = new(now.Add(min(o.Wait, time.Hour)))
	}
	if !o.OK {
		c.Failures, c.FailingSince, c.LastError = min(c.Failures+1, rule.MaxInt), cmp.Or(c.FailingSince, &now), &o.Answer
		return
	}
	if c.Failures, c.FailingSince, c.LastError = 0, nil, nil; c.Kind.IsChat() {
		c.PacedUntil = new(latest(now, c.PacedUntil).Add(chatPace))
	}
}

func latest(at time.Time, others ...*time.Time) time.Time {
	for _, other := range others {
		if other != nil && other.After(at) {
			at = *other
		}
	}
	return at
}

// Schedule sets when the channel next sends, given its delivery that is due first, or nil.
func (c *NotificationChannel) Schedule(first *NotificationDelivery) {
	if c.DueAt = nil; first == nil || c.Paused {
		return
	}
	var paced *time.Time
	if c.PacedUntil != nil {
		paced = new(c.PacedUntil.Add(-(chatBurst - 1) * chatPace))
	}
	c.DueAt = new(latest(*first.DueAt, c.NotBefore, paced))
}

// Next returns those of the due deliveries that the next message stands for: one, or in a chat that has a burst of them, all.
func (c *NotificationChannel) Next(due []*NotificationDelivery, now time.Time) []*NotificationDelivery {
	due = slices.SortedFunc(slices.Values(due), Order)
	allowance := chatBurst - int(latest(now, c.PacedUntil).Sub(now)/chatPace)
	if c.Kind.IsChat() && len(due) >= allowance {
		return due
	}
	return due[:1]
}

// Wait is a lease that has waited for too long at DueAt.
type Wait struct {
	TenantID string    `bun:"TenantId"`
	LeaseID  uuid.UUID `bun:"LeaseId"`
	DueAt    time.Time `bun:"DueAt"`
}

// TableName implements store.Row.
func (Wait) TableName() string { return "NotificationWaits" }
