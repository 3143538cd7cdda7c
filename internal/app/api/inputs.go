package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// These are inputs of the API that people also write in files.

// Pool is a worker pool's settings.
type Pool struct {
	ID               string  `json:"id" yaml:"id"`
	Kind             Kind    `json:"kind" yaml:"kind"`
	SecurityBoundary string  `json:"securityBoundary" yaml:"security_boundary"`
	Region           string  `json:"region" yaml:"region"`
	NodeProfile      string  `json:"nodeProfile" yaml:"node_profile"`
	NodeCPU          Amount  `json:"nodeCpu" yaml:"node_cpu"`
	NodeMemoryGb     Amount  `json:"nodeMemoryGb" yaml:"node_memory_gb"`
	NodePrice        *Amount `json:"nodePricePerHourUsd" yaml:"node_price_per_hour_usd,omitempty"`
	MinSize          int32   `json:"minSize" yaml:"min_size"`
	MaxSize          int32   `json:"maxSize" yaml:"max_size"`
}

// SizedPool adds what an autoscaler sets.
type SizedPool struct {
	Pool
	CurrentSize int32 `json:"currentSize"`
}

// Quota is the limits of a project, or with none of the tenant.
type Quota struct {
	Project             string  `json:"projectId,omitempty" yaml:"project,omitempty"`
	ConcurrentRuns      *int32  `json:"concurrentRuns" yaml:"concurrent_runs,omitempty"`
	ConcurrentSandboxes *int32  `json:"concurrentSandboxes" yaml:"concurrent_sandboxes,omitempty"`
	CPUPerAttempt       *Amount `json:"cpuPerAttempt" yaml:"cpu_per_attempt,omitempty"`
	MemoryGbPerAttempt  *Amount `json:"memoryGbPerAttempt" yaml:"memory_gb_per_attempt,omitempty"`
	MinutesPerDay       *int32  `json:"executionMinutesPerDay" yaml:"execution_minutes_per_day,omitempty"`
	BorrowRuns          int32   `json:"borrowRuns" yaml:"borrow_runs,omitempty"`
	MaxPriority         *int32  `json:"maxPriority" yaml:"max_priority,omitempty"`
}

// StoredQuota is a Quota as it is read.
type StoredQuota struct {
	Quota
	ID string              `json:"id"`
	Of struct{ ID string } `json:"project"`
}

// Rule is one of a tenant's rules for calls.
type Rule struct {
	Name    string   `json:"name" yaml:"name"`
	Tools   []string `json:"tools" yaml:"tools,flow"`
	When    string   `json:"when" yaml:"when"`
	Effect  Effect   `json:"effect" yaml:"effect"`
	Message string   `json:"message,omitempty" yaml:"message,omitempty"`
}

// Channel is what can be read of a channel.
type Channel struct {
	Name     string      `json:"name" yaml:"name"`
	Kind     ChannelKind `json:"kind" yaml:"kind"`
	Topics   []Topic     `json:"topics" yaml:"topics,flow"`
	Projects []string    `json:"projectIds" yaml:"projects,omitempty,flow"`
	Products []string    `json:"productIds" yaml:"products,omitempty,flow"`
}

// StoredChannel is a Channel as it is read.
type StoredChannel struct {
	Channel
	ID string `json:"id"`
}

// AddressedChannel adds the secrets.
type AddressedChannel struct {
	Channel
	URL        string `json:"url,omitempty"`
	RoutingKey string `json:"routingKey,omitempty"`
}

// Plan is a rollout's. The fields with no name in YAML are for the command to fill.
type Plan struct {
	ProductID         string      `json:"productId"`
	Kind              RolloutKind `json:"kind"`
	Release           string      `json:"targetAssetReleaseId,omitempty" yaml:"release"`
	Previous          string      `json:"previousAssetReleaseId,omitempty" yaml:"previous"`
	ProductRelease    string      `json:"targetReleaseId,omitempty"`
	PreviousOfProduct string      `json:"previousReleaseId,omitempty"`
	SourceRunID       string      `json:"sourceRunId,omitempty"`
	Commits           []string    `json:"commits,omitempty"`
	Waves             []Wave      `json:"waves" yaml:"waves"`
	Guards            []Guard     `json:"guards,omitempty" yaml:"guards"`
	Deadline          Seconds     `json:"progressDeadlineSeconds,omitempty" yaml:"progress_deadline"`
	GuardInterval     Seconds     `json:"guardIntervalSeconds,omitempty" yaml:"guard_interval"`
	IdempotencyKey    string      `json:"idempotencyKey"`
}

// Wave is a part of a Plan.
type Wave struct {
	Instances   []string `json:"instanceIds" yaml:"instances"`
	Bake        Seconds  `json:"bakeSeconds,omitempty" yaml:"bake"`
	BakeMinutes int      `json:"bakeMinutes"`
}

// Guard is a part of a Plan.
type Guard struct {
	Name     string   `json:"name" yaml:"name"`
	Min      *float64 `json:"min" yaml:"min"`
	Max      *float64 `json:"max" yaml:"max"`
	Query    string   `json:"query,omitempty" yaml:"query"`
	OnBreach Breach   `json:"onBreach,omitempty" yaml:"on_breach"`
	MaxAge   Seconds  `json:"maxAgeSeconds,omitempty" yaml:"max_age"`
}

// Commit is one of a proposal's.
type Commit struct {
	Hash       string    `json:"commit"`
	AuthoredAt time.Time `json:"authoredAt"`
	Message    string    `json:"message"`
}

// Amount is a decimal number in its shortest form, so that equal amounts are equal texts.
type Amount string

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Amount) UnmarshalText(text []byte) error {
	number, err := decimal.NewFromString(string(text))
	if err != nil || number.Exponent() > 30 || number.Exponent() < -30 {
		return fmt.Errorf("%q is not a number such as 0.5", text)
	}
	*a = Amount(number.String())
	return nil
}

// MarshalYAML writes it with no quotes.
func (a Amount) MarshalYAML() ([]byte, error) { return []byte(cmp.Or(a, "null")), nil }

// These are enums as people write them. Kind is a pool's, and Breach what a guard does.
type (
	Kind        string
	Breach      string
	Gate        string
	Effect      string
	Topic       string
	ChannelKind string
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (e *Effect) UnmarshalText(text []byte) error { return member(e, text, AllToolRuleEffect) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Topic) UnmarshalText(text []byte) error { return member(t, text, AllNotificationTopic) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *ChannelKind) UnmarshalText(text []byte) error {
	return member(k, text, AllNotificationChannelKind)
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Kind) UnmarshalText(text []byte) error { return member(k, text, AllWorkerPoolKind) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (b *Breach) UnmarshalText(text []byte) error {
	return member(b, text, []string{"HALT", "ROLL_BACK"})
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (g *Gate) UnmarshalText(text []byte) error { return member(g, text, AllRolloutGateKind) }

func member[T, E ~string](into *T, text []byte, all []E) error {
	found, err := Member(string(text), all)
	*into = T(found)
	return err
}

// Member returns the member of an enum that a person meant, as by awaiting-approval or AwaitingApproval.
func Member[E ~string](text string, all []E) (E, error) {
	bare := strings.NewReplacer("_", "", "-", "", " ", "")
	var names []string
	for _, member := range all {
		if strings.EqualFold(bare.Replace(text), bare.Replace(string(member))) {
			return member, nil
		}
		names = append(names, strings.ToLower(string(member)))
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "unknown" })
	return "", fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
}
