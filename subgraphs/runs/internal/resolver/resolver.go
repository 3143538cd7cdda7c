// Package resolver answers the runs subgraph's fields.
package resolver

import (
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/repo"
)

// New returns the subgraph's resolvers. The secret signs the runs' tokens.
func New(r *repo.Repo, secret auth.Secret) gql.ResolverRoot { return root{r, secret} }

type root struct {
	repo   *repo.Repo
	secret auth.Secret
}

type (
	query    struct{ engine.SharedRoots }
	mutation root
	run      struct{}
	project  struct{}
	release  struct{}
)

func (root) Query() gql.QueryResolver               { return query{} }
func (r root) Mutation() gql.MutationResolver       { return mutation(r) }
func (root) Subscription() gql.SubscriptionResolver { return engine.SharedStreams{} }
func (root) Entity() gql.EntityResolver             { return engine.SharedEntities{} }
func (root) Run() gql.RunResolver                   { return run{} }
func (root) Project() gql.ProjectResolver           { return project{} }
func (root) AssetRelease() gql.AssetReleaseResolver { return release{} }
