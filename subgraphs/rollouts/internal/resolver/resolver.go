// Package resolver answers the rollouts subgraph's fields.
package resolver

import (
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/live"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/repo"
)

// New returns the subgraph's resolvers.
func New(r repo.Repo, streams *live.Streams) gql.ResolverRoot { return root{r, streams} }

type root struct {
	repo    repo.Repo
	streams *live.Streams
}

type (
	query        struct{ engine.SharedRoots }
	mutation     struct{ repo repo.Repo }
	subscription struct {
		engine.SharedStreams
		streams *live.Streams
	}
	entities     struct{ engine.SharedEntities }
	run          struct{}
	assetRelease struct{}
	rollout      struct{ repo repo.Repo }
	proposal     struct{}
	wave         struct{}
	guard        struct{}
	product      struct{}
	retirement   struct{}
)

func (root) Query() gql.QueryResolver                                       { return query{} }
func (r root) Mutation() gql.MutationResolver                               { return mutation{r.repo} }
func (r root) Subscription() gql.SubscriptionResolver                       { return subscription{streams: r.streams} }
func (root) Entity() gql.EntityResolver                                     { return entities{} }
func (root) Run() gql.RunResolver                                           { return run{} }
func (root) AssetRelease() gql.AssetReleaseResolver                         { return assetRelease{} }
func (r root) Rollout() gql.RolloutResolver                                 { return rollout{r.repo} }
func (root) ChangeProposal() gql.ChangeProposalResolver                     { return proposal{} }
func (root) RolloutWave() gql.RolloutWaveResolver                           { return wave{} }
func (root) RolloutGuard() gql.RolloutGuardResolver                         { return guard{} }
func (root) RolloutProduct() gql.RolloutProductResolver                     { return product{} }
func (root) RolloutProductRetirement() gql.RolloutProductRetirementResolver { return retirement{} }
