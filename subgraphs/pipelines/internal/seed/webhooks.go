package seed

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/provider"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/repo"
)

// endpoints is by project.
type endpoints map[string]*domain.WebhookEndpoint

// endpointsOf gives no endpoint a secret, since anyone could work a seeded one out. A rotation gives one.
func endpointsOf(tenant *story.Tenant) endpoints {
	dice, all := tenant.Dice("endpoints"), endpoints{}
	for _, project := range story.Projects {
		all[project] = &domain.WebhookEndpoint{
			ID: dice.ID(tenant.Span.Start), ProjectID: project, System: domain.GitHub, Name: new(tenant.Repository(project)),
			SecretsJSON: "[]", CreatedAt: tenant.Span.Start,
		}
	}
	all[story.Projects[2]].System = domain.AzureDevOps
	return all
}

// add writes the endpoints, and a delivery of each outcome that no run's story gives.
func (all endpoints) add(b *seeding.Batch, tenant *story.Tenant) {
	for _, project := range story.Projects {
		endpoint := all[project]
		seeding.Add(b, endpoint)
		b.Record(repo.EndpointSubject(endpoint.ID), endpoint.CreatedAt, seeding.Admin, "webhookEndpointCreate", command.Change{})
	}
	dice, endpoint, at := tenant.Dice("deliveries"), all[story.Projects[0]], tenant.Span.End.Add(-30*time.Minute)
	deliver(b, dice, endpoint, at, "ping", `{"zen":"Keep it simple."}`, nil)
	deliver(b, dice, endpoint, at.Add(time.Minute), "push", `{"ref":"refs/heads/main","repository":{"full_na`, nil)
	deliver(b, dice, endpoint, at.Add(2*time.Minute), "pull_request", fmt.Sprintf(
		`{"action":"opened","repository":{"full_name":%q},"pull_request":{"number":7,"state":"open","title":"Mend a typo","head":{"ref":"docs/typo","sha":%q}}}`,
		tenant.Repository(endpoint.ProjectID), dice.Hex(40)), nil)
}

var conclusions = map[domain.PipelineRunState]string{domain.Succeeded: "success", domain.Failed: "failure"}

// addDelivery adds what GitHub sent when one of the latest pipeline runs completed.
func (c *change) addDelivery(row *domain.PipelineRun, run domain.RunHeader, number, attempt int) {
	const recent = 30
	if c.run.Age >= recent || row.System != domain.GitHub || conclusions[run.State] == "" {
		return
	}
	deliver(c.b, c.dice, c.endpoint, run.CompletedAt, "workflow_run", fmt.Sprintf(
		`{"action":"completed","repository":{"full_name":%q},"workflow_run":{"id":%d,"run_attempt":%d,"path":%q,"head_branch":%q,"head_sha":%q,`+
			`"status":"completed","conclusion":%q,"run_started_at":%q,"updated_at":%q,"html_url":%q}}`,
		c.row.Repository, number, attempt, run.Definition, run.Branch, run.Commit,
		conclusions[run.State], run.StartedAt.Format(time.RFC3339Nano), run.CompletedAt.Format(time.RFC3339Nano), run.URL), &row.ID)
}

func deliver(b *seeding.Batch, dice story.Dice, endpoint *domain.WebhookEndpoint, at time.Time, event, payload string, run *uuid.UUID) {
	message := provider.Message{System: endpoint.System, Event: event, ExternalID: dice.ID(at).String(), Payload: []byte(payload), ReceivedAt: at}
	reading := provider.Read(message)
	delivery := reading.Describe(message.Delivery(dice.ID(at), endpoint.ID))
	delivery.PipelineRunID = run
	for _, fact := range reading.Facts {
		seeding.Add(b, fact.Stored(at))
		delivery.FactID = &fact.ID
	}
	seeding.Add(b, delivery)
	seeding.Add(b, domain.Pack(delivery.ID, message.Payload))
}
