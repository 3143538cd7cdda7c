package domain

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// WebhookEndpoint is an address to which a provider sends its events.
type WebhookEndpoint struct {
	TenantID        string       `bun:"TenantId"`
	ID              uuid.UUID    `bun:"EndpointId"`
	ProjectID       string       `bun:"ProjectId"`
	System          DevOpsSystem `bun:"System"`
	Name            *string      `bun:"Name"`
	SecretsJSON     graph.JSON   `bun:"SecretsJson"`
	CreatedAt       time.Time    `bun:"CreatedAt"`
	DeletedAt       *time.Time   `bun:"DeletedAt"`
	AgentLoginsJSON *graph.JSON  `bun:"AgentLoginsJson"`
	// RefusedRequests counts those that did not prove a secret.
	RefusedRequests int        `bun:"RefusedRequests"`
	LastRefusedAt   *time.Time `bun:"LastRefusedAt"`
}

// TableName implements store.Row.
func (WebhookEndpoint) TableName() string { return "WebhookEndpoints" }

// Project returns the project to which the endpoint's pipeline runs belong.
func (e *WebhookEndpoint) Project() *entity.Project { return entity.ProjectOf(&e.ProjectID) }

// Path returns where the provider posts.
func (e *WebhookEndpoint) Path() string { return "/webhooks/" + e.ID.String() }

// Actor returns the name under which the endpoint's deliveries are recorded.
func (e *WebhookEndpoint) Actor() string { return "webhook:" + e.ID.String() }

// AgentLogins returns the authors whose pull requests make their own proposals.
func (e *WebhookEndpoint) AgentLogins() []string {
	return Value(graph.DecodeJSON[[]string](cmp.Or(Value(e.AgentLoginsJSON), "[]")))
}

// WithAgents returns a copy with those logins, which the argument of that name gave.
func (e WebhookEndpoint) WithAgents(field string, logins []string) (*WebhookEndpoint, error) {
	const mostAgents = 100
	var c check
	c.That(len(logins) <= mostAgents, field, "must have at most %d logins", mostAgents)
	for i, login := range logins[:min(len(logins), mostAgents)] {
		c.Name(fmt.Sprint(field, ".", i), login, LabelLength)
	}
	if e.AgentLoginsJSON = nil; len(logins) > 0 {
		e.AgentLoginsJSON = new(graph.EncodeJSON(logins))
	}
	return &e, cmp.Or(c.Err(), e.unlessDeleted())
}

// secret is GitHub's signing key, which is sealed where the deployment has a shared secret, or only the digest of Azure DevOps's password.
type secret struct {
	Key       string    `json:"key"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

func (e *WebhookEndpoint) secrets(now time.Time) []secret {
	return slices.DeleteFunc(Value(graph.DecodeJSON[[]secret](e.SecretsJSON)), func(s secret) bool {
		return !s.ExpiresAt.IsZero() && !s.ExpiresAt.After(now)
	})
}

// WithKeys returns a copy in which each of GitHub's signing keys is what change makes of it. Those that have expired are left out.
func (e WebhookEndpoint) WithKeys(now time.Time, change func(key string) string) *WebhookEndpoint {
	if secrets := e.secrets(now); e.System != AzureDevOps {
		for i := range secrets {
			secrets[i].Key = change(secrets[i].Key)
		}
		e.SecretsJSON = graph.EncodeJSON(append([]secret{}, slices.DeleteFunc(secrets, func(s secret) bool { return s.Key == "" })...))
	}
	return &e
}

// Credentials is what a request offers as proof of its sender.
type Credentials struct {
	// Signature is GitHub's header X-Hub-Signature-256, which is over Body.
	Signature string
	Body      []byte
	// Password is that of basic authentication.
	Password string
}

// Accepts reports whether the credentials prove one of the endpoint's secrets, in constant time.
func (e *WebhookEndpoint) Accepts(c Credentials, now time.Time) bool {
	return slices.ContainsFunc(e.secrets(now), func(s secret) bool {
		if e.System == AzureDevOps {
			return hmac.Equal([]byte(Digest(c.Password)), []byte(s.Key))
		}
		mac := hmac.New(sha256.New, []byte(s.Key))
		mac.Write(c.Body)
		return hmac.Equal([]byte(lower(c.Signature)), []byte("sha256="+hex.EncodeToString(mac.Sum(nil))))
	})
}

// LastExpiry returns when the last secret from before a rotation stops working, or nil.
func (e *WebhookEndpoint) LastExpiry(now time.Time) *time.Time {
	var last time.Time
	for _, s := range e.secrets(now) {
		last = latest(last, s.ExpiresAt)
	}
	return Optional(last)
}

// Rotate returns a copy with a new secret. Every earlier one works on for the grace, so a rotation
// that is sent twice does not lock out a sender that still has the first.
func (e WebhookEndpoint) Rotate(fresh string, graceSeconds *int, now time.Time) (*WebhookEndpoint, error) {
	const day, mostSecrets = 24 * 60 * 60, 10
	var c check
	c.OptionalInt("graceSeconds", graceSeconds, 0, 30*day)
	if err := c.Err(); err != nil {
		return nil, err
	}
	if err := e.unlessDeleted(); err != nil {
		return nil, err
	}
	if graceSeconds == nil {
		graceSeconds = new(day)
	}
	var kept []secret
	if *graceSeconds > 0 {
		for _, s := range e.secrets(now) {
			kept = append(kept, secret{s.Key, earliest(s.ExpiresAt, now.Add(time.Duration(*graceSeconds)*time.Second))})
		}
	}
	if len(kept) >= mostSecrets {
		return nil, rule.Refuse(rule.WrongState, "graceSeconds", "the endpoint already has %d secrets that work; rotate with graceSeconds 0 to end them", len(kept))
	}
	if e.System == AzureDevOps {
		fresh = Digest(fresh)
	}
	e.SecretsJSON = graph.EncodeJSON(append(kept, secret{Key: fresh}))
	return &e, nil
}

// Delete returns a copy with no secrets. The row stays for as long as its deliveries do.
func (e WebhookEndpoint) Delete(now time.Time) *WebhookEndpoint {
	e.SecretsJSON, e.DeletedAt = "[]", cmp.Or(e.DeletedAt, &now)
	return &e
}

func (e *WebhookEndpoint) unlessDeleted() error {
	if e.DeletedAt != nil {
		return rule.Refuse(rule.WrongState, "id", "the endpoint is deleted")
	}
	return nil
}

// Options returns the endpoint's mutations.
func (e *WebhookEndpoint) Options() []rule.Option {
	return []rule.Option{
		{Mutation: "webhookEndpointRotate", Refusal: e.unlessDeleted()},
		{Mutation: "webhookEndpointAgentLoginsSet", Refusal: e.unlessDeleted()},
		{Mutation: "webhookEndpointDelete", Refusal: e.unlessDeleted()},
	}
}

// WebhookEndpointInput is a new endpoint.
type WebhookEndpointInput struct {
	rule.Intent
	ProjectID   string
	System      DevOpsSystem
	Name        *string
	AgentLogins []string
}

// Endpoint checks the input and returns the new row.
func (in *WebhookEndpointInput) Endpoint(id uuid.UUID, secret string, now time.Time) (*WebhookEndpoint, error) {
	var c check
	c.Name("input.projectId", in.ProjectID, ProjectLength)
	c.Enum("input.system", in.System)
	c.OptionalName("input.name", in.Name, LabelLength)
	if err := c.Err(); err != nil {
		return nil, err
	}
	e, err := WebhookEndpoint{ID: id, ProjectID: in.ProjectID, System: in.System, Name: in.Name, CreatedAt: now}.WithAgents("input.agentLogins", in.AgentLogins)
	if err != nil {
		return nil, err
	}
	return e.Rotate(secret, nil, now)
}
