package domain

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// MostChannels is how many a tenant may have.
const MostChannels = 100

// NotificationChannel is where people are told of some topics.
type NotificationChannel struct {
	TenantID      string                  `bun:"TenantId"`
	ID            uuid.UUID               `bun:"ChannelId"`
	Name          string                  `bun:"Name"`
	Kind          NotificationChannelKind `bun:"Kind"`
	SelectionJSON graph.JSON              `bun:"SelectionJson"`
	SealedTarget  string                  `bun:"SealedTarget"`
	Paused        bool                    `bun:"Paused"`
	CreatedAt     time.Time               `bun:"CreatedAt"`
	// ListensSince is when it was created or last resumed.
	ListensSince time.Time  `bun:"ListensSince"`
	Failures     int        `bun:"Failures"`
	FailingSince *time.Time `bun:"FailingSince"`
	LastError    *string    `bun:"LastError"`
	// NotBefore is what the receiver has asked for. PacedUntil is when a chat's allowance is whole again.
	NotBefore  *time.Time `bun:"NotBefore"`
	PacedUntil *time.Time `bun:"PacedUntil"`
	DueAt      *time.Time `bun:"DueAt"`
}

// TableName implements store.Row.
func (NotificationChannel) TableName() string { return "NotificationChannels" }

// Selection is what a channel tells of.
type Selection struct {
	Topics   []NotificationTopic `json:"topics"`
	Projects []string            `json:"projects,omitempty"`
	Products []string            `json:"products,omitempty"`
}

// Selection returns the channel's.
func (c *NotificationChannel) Selection() Selection {
	return *cmp.Or(graph.DecodeJSON[Selection](c.SelectionJSON), &Selection{})
}

// Version returns a token of what an edit shows. An edit keeps the target unless it gives one.
func (c *NotificationChannel) Version() string { return rule.VersionOf(c.Name, c.Selection()) }

// Topics returns what the channel tells of.
func (c *NotificationChannel) Topics() []NotificationTopic { return c.Selection().Topics }

// ProjectIds returns the projects that the channel is narrowed to.
func (c *NotificationChannel) ProjectIds() []string {
	return append([]string{}, c.Selection().Projects...)
}

// ProductIds returns the products that the channel is narrowed to.
func (c *NotificationChannel) ProductIds() []string {
	return append([]string{}, c.Selection().Products...)
}

// Has reports whether an event is selected.
func (s Selection) Has(e *Event) bool {
	admits := func(list []string, value string) bool {
		return len(list) == 0 || value == "" || slices.Contains(list, value)
	}
	return slices.Contains(s.Topics, e.Topic) && admits(s.Projects, e.ProjectID) && admits(s.Products, e.ProductID)
}

// Failing reports whether an admin should look at the channel.
func (c *NotificationChannel) Failing() bool { return c.Failures >= 3 && !c.Paused }

// CanTest refuses a channel that sends nothing.
func (c *NotificationChannel) CanTest() error {
	if c.Paused {
		return rule.Refuse(rule.WrongState, "id", "the channel is paused")
	}
	return nil
}

// Options returns the channel's mutations.
func (c *NotificationChannel) Options() []rule.Option {
	toggle := rule.Option{Mutation: "notificationChannelPause"}
	if c.Paused {
		toggle.Mutation = "notificationChannelResume"
	}
	return []rule.Option{{Mutation: "notificationChannelTest", Refusal: c.CanTest()}, {Mutation: "notificationChannelUpdate"}, toggle, {Mutation: "notificationChannelDelete"}}
}

// Target is a channel's secrets.
type Target struct {
	URL        string `json:"url"`
	RoutingKey string `json:"routingKey,omitempty"`
	Secret     string `json:"secret,omitempty"`
}

// NotificationChannelInput is a channel as an admin gives it.
type NotificationChannelInput struct {
	rule.Intent
	Name                   string
	Kind                   NotificationChannelKind
	URL, RoutingKey        *string
	Topics                 []NotificationTopic
	ProjectIds, ProductIds []string
}

// Apply checks the input, and gives a channel its settings. It returns the target, with what the input leaves out from the one that the channel had.
func (in *NotificationChannelInput) Apply(c *NotificationChannel, had Target) (Target, error) {
	const nameLength, urlLength, mostIDs = 128, 2000, 100
	var check rule.Check
	check.Name("input.name", in.Name, nameLength)
	check.That(c.Kind == "" || c.Kind == in.Kind, "input.kind", "cannot change; add another channel instead")
	check.That(len(in.Topics) > 0, "input.topics", "must have at least one")
	for _, list := range []struct {
		field string
		ids   []string
	}{{"input.projectIds", in.ProjectIds}, {"input.productIds", in.ProductIds}} {
		if check.That(len(list.ids) <= mostIDs, list.field, "must have at most %d", mostIDs) {
			for i, id := range list.ids {
				check.Name(fmt.Sprint(list.field, ".", i), id, nameLength)
			}
		}
	}
	// What is pasted often has a space or a line break at its end. No message repeats these two.
	target := Target{strings.TrimSpace(*cmp.Or(in.URL, &had.URL)), strings.TrimSpace(*cmp.Or(in.RoutingKey, &had.RoutingKey)), had.Secret}
	if in.Kind == PagerDuty {
		target.URL = cmp.Or(target.URL, "https://events.pagerduty.com/v2/enqueue")
		check.That(len(target.RoutingKey) == 32, "input.routingKey", "must be the 32 characters of a PagerDuty integration key")
	} else {
		check.That(target.RoutingKey == "", "input.routingKey", "is only for PagerDuty")
	}
	address, err := url.Parse(target.URL)
	check.That(err == nil && len(target.URL) <= urlLength && address.Hostname() != "" && (address.Scheme == "https" || address.Scheme == "http"),
		"input.url", "must be an address that begins with https:// or http://, in at most %d characters", urlLength)
	selection := Selection{Projects: in.ProjectIds, Products: in.ProductIds}
	for _, topic := range NotificationTopic("").Members() {
		if slices.Contains(in.Topics, NotificationTopic(topic)) {
			selection.Topics = append(selection.Topics, NotificationTopic(topic))
		}
	}
	c.Name, c.Kind, c.SelectionJSON = in.Name, in.Kind, graph.EncodeJSON(selection)
	return target, check.Err()
}
