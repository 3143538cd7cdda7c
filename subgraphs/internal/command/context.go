// Package command is what every mutation shares: the check of roles, one transaction, user errors,
// idempotency keys, history and available actions.
package command

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/google/uuid"
	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Needs gives, for each mutation of a subgraph, the roles that may call it.
type Needs map[string][]graph.Role

// NeedsOf reads the schema's @needs directives. A mutation with none is an error, so that no
// mutation can be open by oversight.
func NeedsOf(schema *ast.Schema) (Needs, error) {
	needs := Needs{}
	if schema.Mutation == nil {
		return needs, nil
	}
	for _, field := range schema.Mutation.Fields {
		directive := field.Directives.ForName("needs")
		if directive == nil {
			return nil, fmt.Errorf("the mutation %s has no @needs", field.Name)
		}
		for _, role := range directive.Arguments.ForName("roles").Value.Children {
			needs[field.Name] = append(needs[field.Name], graph.Role(role.Value.Raw))
		}
	}
	return needs, nil
}

// Rules is what decides whether a request's mutations may run.
type Rules struct {
	Needs  Needs
	Guards Guards
	// Ended is the refusal for the token of a run that has ended, and otherwise nil.
	Ended error
	// ProjectOf returns a run's project, or nil if it is not known to have one.
	ProjectOf func(ctx context.Context, run uuid.UUID) (*string, error)
}

type session struct {
	Rules
	caller        *graph.Caller
	consultations atomic.Int64
}

type sessionKey struct{}

// WithCaller returns the context of a caller's request.
func WithCaller(ctx context.Context, caller *graph.Caller, rules Rules) context.Context {
	return context.WithValue(ctx, sessionKey{}, &session{caller: caller, Rules: rules})
}

func sessionOf(ctx context.Context) *session {
	s := ctx.Value(sessionKey{}).(*session)
	s.consultations.Add(1)
	return s
}

// Consultations counts how often anything has asked who is calling, or what they may do. While it
// stays the same, what is resolved holds for any caller of the tenant.
func Consultations(ctx context.Context) int64 {
	return ctx.Value(sessionKey{}).(*session).consultations.Load()
}

// Caller returns who sent the request.
func Caller(ctx context.Context) *graph.Caller { return sessionOf(ctx).caller }

// permits returns nil if the caller may call the mutation.
func (s *session) permits(mutation string) error {
	roles := s.Needs[mutation]
	if s.caller.Can(roles...) {
		return s.confines(mutation)
	}
	names := strings.ToLower(strings.Join(graph.Members(roles...), " or "))
	return forbidden("%s needs the role %s", mutation, names)
}

func forbidden(format string, args ...any) error {
	return &graph.Error{Code: wire.CodeForbidden, Message: fmt.Sprintf(format, args...)}
}

// call is the mutation field that is being resolved.
type call struct {
	mutation  string
	arguments map[string]any
}

type callKey struct{}

// Begin returns the context for a mutation field, or an error if the caller lacks its role.
func Begin(ctx context.Context, mutation string, arguments map[string]any) (context.Context, error) {
	if err := sessionOf(ctx).permits(mutation); err != nil {
		return nil, err
	}
	return context.WithValue(ctx, callKey{}, &call{mutation, arguments}), nil
}

// text returns one of the arguments that every command may have, whether the mutation takes it
// by itself or in its input, and its path.
func (c *call) text(name string) (value *string, field string) {
	if value := c.arguments[name]; value != nil {
		return new(fmt.Sprint(value)), name // an ID may be written as a number
	}
	if input, _ := c.arguments["input"].(map[string]any); input[name] != nil {
		return new(fmt.Sprint(input[name])), "input." + name
	}
	return nil, ""
}
