// Package wiretest has an engine whose answers a test scripts.
package wiretest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Engine parses requests, and leaves the rest to its functions.
type Engine struct {
	// Check, if not nil, may refuse a request that parses.
	Check func(request *wire.Request) error
	// Execute is Echo when nil.
	Execute func(ctx context.Context, request *wire.Request) string
	// Subscribe waits for the end of its context when nil.
	Subscribe func(ctx context.Context, request *wire.Request, emit func([]byte) error) error
}

// Prepare implements wire.Engine.
func (e *Engine) Prepare(_ context.Context, request *wire.Request) (wire.Operation, error) {
	document, err := parser.ParseQuery(&ast.Source{Input: request.Query})
	if err != nil {
		return nil, wire.Refuse(0, wire.CodeParseFailed, "the query does not parse")
	}
	definition := document.Operations.ForName(request.OperationName)
	if definition == nil {
		return nil, wire.Refuse(0, wire.CodeValidationFailed, "no such operation")
	}
	if e.Check != nil {
		if err := e.Check(request); err != nil {
			return nil, err
		}
	}
	return &operation{engine: e, request: request, definition: definition}, nil
}

type operation struct {
	engine     *Engine
	request    *wire.Request
	definition *ast.OperationDefinition
}

func (o *operation) Kind() ast.Operation { return o.definition.Operation }
func (o *operation) Name() string        { return o.definition.Name }

func (o *operation) Execute(ctx context.Context, dst []byte) []byte {
	if o.engine.Execute == nil {
		return append(dst, Echo(ctx, o.request)...)
	}
	return append(dst, o.engine.Execute(ctx, o.request)...)
}

func (o *operation) Subscribe(ctx context.Context, emit func([]byte) error) error {
	if o.engine.Subscribe == nil {
		<-ctx.Done()
		return ctx.Err()
	}
	return o.engine.Subscribe(ctx, o.request, emit)
}

// Echo answers with the request's query, and its variables and tenant if it has them.
func Echo(_ context.Context, request *wire.Request) string {
	data := struct {
		Query     string          `json:"query"`
		Variables json.RawMessage `json:"variables,omitempty"`
		Tenant    string          `json:"tenant,omitempty"`
	}{Query: request.Query, Variables: request.Variables}
	if request.Identity != nil {
		data.Tenant = request.Identity.Tenant
	}
	text, err := json.Marshal(data)
	if err != nil {
		return fmt.Sprintf(`{"errors":[{"message":%q}]}`, err)
	}
	return `{"data":` + string(text) + "}"
}

// Tick is the response that Count sends for n.
func Tick(n int) string { return fmt.Sprintf(`{"data":{"tick":%d}}`, n) }

// Count returns a Subscribe function that sends the ticks from 1 to n and then returns what end does.
// With a nil end, the stream completes.
func Count(n int, end func(ctx context.Context) error) func(context.Context, *wire.Request, func([]byte) error) error {
	return func(ctx context.Context, _ *wire.Request, emit func([]byte) error) error {
		for i := 1; i <= n; i++ {
			if err := emit([]byte(Tick(i))); err != nil {
				return err
			}
		}
		if end == nil {
			return nil
		}
		return end(ctx)
	}
}

// Idle is an end for Count that keeps the stream open.
func Idle(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// Authenticate accepts "Bearer TENANT", and "Bearer TENANT LIFETIME" for a token that expires.
func Authenticate(_ context.Context, authorization string) (*wire.Identity, error) {
	token, ok := strings.CutPrefix(authorization, "Bearer ")
	if !ok {
		return nil, errors.New("a bearer token is needed")
	}
	tenant, lifetime, _ := strings.Cut(token, " ")
	identity := &wire.Identity{Tenant: tenant}
	if duration, err := time.ParseDuration(lifetime); err == nil {
		identity.Expires = time.Now().Add(duration)
	}
	return identity, nil
}
