// Package resolver answers the compute subgraph's fields.
package resolver

import (
	"github.com/rungraph/rungraph/subgraphs/compute/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
)

// New returns the subgraph's resolvers.
func New(r repo.Repo) gql.ResolverRoot { return root{r} }

type root struct{ repo repo.Repo }

type (
	query struct {
		engine.SharedRoots
		repo repo.Repo
	}
	mutation  struct{ repo repo.Repo }
	entities  struct{ engine.SharedEntities }
	run       struct{}
	pool      struct{ repo repo.Repo }
	model     struct{}
	placement struct{}
	candidate struct{}
)

func (r root) Query() gql.QueryResolver                         { return query{repo: r.repo} }
func (r root) Mutation() gql.MutationResolver                   { return mutation(r) }
func (root) Subscription() gql.SubscriptionResolver             { return engine.SharedStreams{} }
func (root) Entity() gql.EntityResolver                         { return entities{} }
func (root) Run() gql.RunResolver                               { return run{} }
func (r root) ComputePool() gql.ComputePoolResolver             { return pool(r) }
func (root) CachedModel() gql.CachedModelResolver               { return model{} }
func (root) Placement() gql.PlacementResolver                   { return placement{} }
func (root) PlacementCandidate() gql.PlacementCandidateResolver { return candidate{} }
