// Package domain holds the notifications service's rows and its pure rules.
package domain

import "github.com/rungraph/rungraph/graph"

// NotificationChannelKind is what a channel sends.
type NotificationChannelKind string

// The kinds of channel.
const (
	Webhook   NotificationChannelKind = "WEBHOOK"
	Slack     NotificationChannelKind = "SLACK"
	Teams     NotificationChannelKind = "TEAMS"
	PagerDuty NotificationChannelKind = "PAGERDUTY"
)

// Members implements graph.Enum.
func (NotificationChannelKind) Members() []string {
	return graph.Members(Webhook, Slack, Teams, PagerDuty)
}

// IsChat reports whether people read each message as it comes.
func (k NotificationChannelKind) IsChat() bool { return k == Slack || k == Teams }

// NotificationTopic is something that people can be told of.
type NotificationTopic string

// The topics.
const (
	CallAwaitingApproval    NotificationTopic = "CALL_AWAITING_APPROVAL"
	CallIndeterminate       NotificationTopic = "CALL_INDETERMINATE"
	ToolChanged             NotificationTopic = "TOOL_CHANGED"
	RolloutAwaitingApproval NotificationTopic = "ROLLOUT_AWAITING_APPROVAL"
	RolloutHalted           NotificationTopic = "ROLLOUT_HALTED"
	RolloutFinished         NotificationTopic = "ROLLOUT_FINISHED"
	LeaseWaiting            NotificationTopic = "LEASE_WAITING"
	MergeFlagged            NotificationTopic = "MERGE_FLAGGED"
	RunStopped              NotificationTopic = "RUN_STOPPED"
)

// Members implements graph.Enum.
func (NotificationTopic) Members() []string {
	return graph.Members(CallAwaitingApproval, CallIndeterminate, ToolChanged, RolloutAwaitingApproval, RolloutHalted, RolloutFinished, LeaseWaiting, MergeFlagged, RunStopped)
}

// NotificationDeliveryState is how far a delivery has got.
type NotificationDeliveryState string

// The states of a delivery.
const (
	Pending   NotificationDeliveryState = "PENDING"
	Delivered NotificationDeliveryState = "DELIVERED"
	Failed    NotificationDeliveryState = "FAILED"
)

// Members implements graph.Enum.
func (NotificationDeliveryState) Members() []string { return graph.Members(Pending, Delivered, Failed) }
