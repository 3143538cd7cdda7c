// Package pipelines is the service that knows what a run changed, and whether that passed.
package pipelines

import (
	"net/http"

	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/resolver"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/seed"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/webhook"
)

// New returns the service.
func New() service.Service {
	return service.Service{
		Name:  "pipelines",
		SDL:   engine.SDL(gql.NewExecutableSchema(gql.Config{})),
		Rows:  []store.Row{domain.ChangeProposal{}, domain.ProposalCommit{}, domain.PipelineRun{}, domain.PipelineResult{}},
		Seed:  seed.Seed,
		Purge: repo.Purge,
		Open:  open,
	}
}

func open(env service.Env) (*service.Instance, error) {
	if err := env.Settings(&struct{}{}); err != nil { // there are none, so any is a mistake
		return nil, err
	}
	hooks, err := webhook.New(env)
	if err != nil {
		return nil, err
	}
	r := repo.Repo{DB: env.DB, Secret: env.Secret}
	return engine.Open(env, engine.Parts{
		Guards: guards(),
		Schema: gql.NewExecutableSchema(gql.Config{Resolvers: resolver.New(r)}),
		Feed: feed.New(env.DB, feed.Types{
			"proposal": "ChangeProposal", "pipelineRun": "PipelineRun", "webhookEndpoint": "WebhookEndpoint", "webhookDelivery": "WebhookDelivery",
		}),
		Jobs:   []job.Job{hooks.Counting(), r.Sealing(env.Log)},
		Routes: map[string]http.Handler{webhook.Route: hooks},
	})
}

// guards leaves out the endpoints' mutations, since an endpoint's deliveries can reach any of the tenant's proposals.
func guards() command.Guards {
	guards := command.Guards{
		"proposalCreate": command.Creating, "pipelineRunReport": command.Creating,
		"pipelineResultReport": command.On[domain.PipelineRun]("pipeline run"),
	}
	for _, verb := range []string{"CommitsReport", "PullRequestReport", "Review", "MarkDraft", "MarkReady", "Close", "Reopen", "Merge"} {
		guards["proposal"+verb] = command.On[domain.ChangeProposal]("proposal")
	}
	return guards
}
