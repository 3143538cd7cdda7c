// Package engine runs a subgraph's generated schema as a wire.Engine. It checks the caller, scopes
// the loaders to their tenant, bounds the work, and decides what an error may show.
package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/google/uuid"
	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/ended"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
)

type engine struct {
	schema    graphql.ExecutableSchema
	env       service.Env
	feed      *feed.Feed
	needs     command.Needs
	guards    command.Guards
	documents *documents
	responses responses
}

// Parts is what a service is made of.
type Parts struct {
	Schema graphql.ExecutableSchema
	Feed   *feed.Feed
	Jobs   []job.Job
	Gauges []service.Gauge
	Routes map[string]http.Handler
	Guards command.Guards
	// OnStop may be nil. EndsRuns is for the one service that need not hear of that from another.
	OnStop   ended.OnStop
	EndsRuns bool
}

// Open returns the running form of a service.
func Open(env service.Env, parts Parts) (*service.Instance, error) {
	schema := parts.Schema.Schema()
	needs, err := command.NeedsOf(schema)
	if err != nil {
		return nil, err
	}
	jobs := append(parts.Jobs, parts.Feed.Numbering(), ended.Forgetting(env.DB))
	if !parts.EndsRuns {
		jobs = append(jobs, ended.Jobs(env, parts.OnStop)...)
	}
	return &service.Instance{
		Engine: &engine{schema: parts.Schema, env: env, feed: parts.Feed, needs: needs, guards: parts.Guards, documents: newDocuments(schema, env.Limits)},
		Jobs:   jobs, Gauges: parts.Gauges, Routes: parts.Routes,
	}, nil
}

// SDL returns a function for service.Service.SDL. The schema needs no resolvers.
func SDL(schema graphql.ExecutableSchema) func() string {
	return func() string {
		var sources []*ast.Source
		add := func(at *ast.Position) {
			if at != nil && !at.Src.BuiltIn && !slices.Contains(sources, at.Src) {
				sources = append(sources, at.Src)
			}
		}
		for _, definition := range schema.Schema().Types {
			add(definition.Position)
			for _, field := range definition.Fields {
				add(field.Position)
			}
		}
		slices.SortFunc(sources, func(a, b *ast.Source) int { return strings.Compare(a.Name, b.Name) })
		texts := make([]string, len(sources))
		for i, source := range sources {
			texts[i] = source.Input
		}
		return strings.Join(texts, "\n")
	}
}

func (e *engine) Prepare(ctx context.Context, request *wire.Request) (wire.Operation, error) {
	doc, errs := e.documents.get(request.Query)
	var definition *ast.OperationDefinition
	if errs == nil {
		definition = doc.Operations.ForName(request.OperationName)
	}
	if request.Identity == nil && (definition == nil || !asksOnlyForSchema(definition)) {
		return nil, wire.Refuse(http.StatusUnauthorized, wire.CodeUnauthenticated, "the request has no token; send Authorization: Bearer TOKEN")
	}
	if errs != nil {
		return nil, &wire.Refusal{Errors: errs}
	}
	if definition == nil {
		return nil, wire.Refuse(0, wire.CodeBadRequest, "operationName must name one of the document's operations")
	}
	variables, err := e.variables(definition, request.Variables)
	if err != nil {
		return nil, err
	}
	for _, digits := range doc.numbers {
		variables[digits] = json.Number(digits)
	}
	o := &operation{engine: e, caller: callerOf(request.Identity)}
	if o.ended, err = o.checkRun(ctx); err != nil {
		return nil, err
	}
	o.context = &graphql.OperationContext{
		RawQuery: request.Query, Doc: doc.QueryDocument, Operation: definition, OperationName: definition.Name,
		Variables: variables, RecoverFunc: recovered,
		ResolverMiddleware:     func(ctx context.Context, next graphql.Resolver) (any, error) { return next(ctx) },
		RootResolverMiddleware: func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler { return next(ctx) },
	}
	return o, nil
}

// asksOnlyForSchema holds for what a composer or a health check sends, which needs no token.
func asksOnlyForSchema(definition *ast.OperationDefinition) bool {
	return definition.Operation == ast.Query && !slices.ContainsFunc(definition.SelectionSet, func(selection ast.Selection) bool {
		field, ok := selection.(*ast.Field)
		return !ok || (field.Name != "_service" && field.Name != "__typename")
	})
}

func (e *engine) variables(definition *ast.OperationDefinition, text json.RawMessage) (map[string]any, error) {
	var given map[string]any
	if len(text) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&given) != nil {
			return nil, wire.Refuse(http.StatusBadRequest, wire.CodeBadRequest, "variables must be a JSON object")
		}
	}
	variables, err := validator.VariableValues(e.schema.Schema(), definition, given)
	if err != nil {
		problem := gqlerror.WrapIfUnwrapped(err)
		return nil, wire.Refuse(0, wire.CodeBadUserInput, "%s: %s", problem.Path, problem.Message)
	}
	return variables, nil
}

var roles = []graph.Role{graph.RoleViewer, graph.RoleAgent, graph.RoleDeployer, graph.RoleOperator, graph.RoleApprover, graph.RoleAdmin}

// callerOf gives a request with no token the empty tenant, which has no rows.
func callerOf(identity *wire.Identity) *graph.Caller {
	if identity == nil {
		return &graph.Caller{}
	}
	caller := &graph.Caller{Tenant: identity.Tenant, Subject: identity.Subject, Service: identity.Service}
	if caller.Projects = identity.Projects; identity.Run != "" {
		run, _ := uuid.Parse(identity.Run) // which otherwise is no run's
		caller.RunID = &run
	}
	for _, role := range roles {
		if slices.ContainsFunc(identity.Roles, func(held string) bool { return strings.EqualFold(held, string(role)) }) {
			caller.Roles = append(caller.Roles, role)
		}
	}
	return caller
}
