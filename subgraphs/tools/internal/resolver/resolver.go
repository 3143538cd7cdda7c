// Package resolver answers the tools subgraph's fields.
package resolver

import (
	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/engine"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
)

// New returns the subgraph's resolvers.
func New(r repo.Repo) gql.ResolverRoot { return root{r} }

type root struct{ repo repo.Repo }

type (
	query      struct{ engine.SharedRoots }
	mutation   struct{ repo repo.Repo }
	entities   struct{ engine.SharedEntities }
	run        struct{}
	attempt    struct{}
	project    struct{}
	release    struct{}
	workerPool struct{}
	tool       struct{}
	invocation struct{}
	sandbox    struct{}
)

type (
	toolPage       = graph.Connection[*domain.Tool]
	invocationPage = graph.Connection[*domain.ToolInvocation]
	sandboxPage    = graph.Connection[*domain.SandboxLease]
	historyPage    = graph.Connection[*command.HistoryEntry]
)

func (root) Query() gql.QueryResolver                   { return query{} }
func (r root) Mutation() gql.MutationResolver           { return mutation(r) }
func (root) Subscription() gql.SubscriptionResolver     { return engine.SharedStreams{} }
func (root) Entity() gql.EntityResolver                 { return entities{} }
func (root) Run() gql.RunResolver                       { return run{} }
func (root) Attempt() gql.AttemptResolver               { return attempt{} }
func (root) Project() gql.ProjectResolver               { return project{} }
func (root) AssetRelease() gql.AssetReleaseResolver     { return release{} }
func (root) WorkerPool() gql.WorkerPoolResolver         { return workerPool{} }
func (root) ToolUse() gql.ToolUseResolver               { return use{} }
func (root) McpDefinition() gql.McpDefinitionResolver   { return definition{} }
func (root) Tool() gql.ToolResolver                     { return tool{} }
func (root) ToolInvocation() gql.ToolInvocationResolver { return invocation{} }
func (root) SandboxLease() gql.SandboxLeaseResolver     { return sandbox{} }
