// Package resolver answers the pipelines subgraph's fields.
package resolver

import (
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/repo"
)

// New returns the subgraph's resolvers.
func New(r repo.Repo) gql.ResolverRoot { return root{r} }

type root struct{ repo repo.Repo }

type (
	query       struct{ engine.SharedRoots }
	mutation    struct{ repo repo.Repo }
	entities    struct{ engine.SharedEntities }
	run         struct{}
	attempt     struct{}
	project     struct{}
	release     struct{}
	proposal    struct{}
	commit      struct{}
	pipelineRun struct{}
	result      struct{}
	endpoint    struct{}
	delivery    struct{}
)

func (root) Query() gql.QueryResolver                     { return query{} }
func (r root) Mutation() gql.MutationResolver             { return mutation(r) }
func (root) Subscription() gql.SubscriptionResolver       { return engine.SharedStreams{} }
func (root) Entity() gql.EntityResolver                   { return entities{} }
func (root) Run() gql.RunResolver                         { return run{} }
func (root) Attempt() gql.AttemptResolver                 { return attempt{} }
func (root) Project() gql.ProjectResolver                 { return project{} }
func (root) AssetRelease() gql.AssetReleaseResolver       { return release{} }
func (root) ChangeProposal() gql.ChangeProposalResolver   { return proposal{} }
func (root) ProposalCommit() gql.ProposalCommitResolver   { return commit{} }
func (root) PipelineRun() gql.PipelineRunResolver         { return pipelineRun{} }
func (root) PipelineResult() gql.PipelineResultResolver   { return result{} }
func (root) WebhookEndpoint() gql.WebhookEndpointResolver { return endpoint{} }
func (root) WebhookDelivery() gql.WebhookDeliveryResolver { return delivery{} }
