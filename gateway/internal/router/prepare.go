package router

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// PlanHeader, set to "true", asks for extensions.queryPlan.
const PlanHeader = "X-Rungraph-Plan"

// bytesPerWord estimates the syntax tree that one name or value of a query becomes.
const bytesPerWord = 400

type source struct{ query, operationName string }

// parsed is a valid operation, with an estimate of the memory that it holds.
type parsed struct {
	*operation.Operation
	bytes int
}

type planKey struct {
	source
	planner *plan.Planner
	choices string
}

// Prepare implements wire.Engine.
func (e *Engine) Prepare(ctx context.Context, request *wire.Request) (wire.Operation, error) {
	planner, err := e.planner(request.Identity)
	if err != nil {
		return nil, asRefusal(err)
	}
	key := planKey{source: source{request.Query, request.OperationName}, planner: planner}
	op, err := e.operations.GetOrBuild(key.source, func() (*parsed, int, error) { return e.parse(key.source) })
	if err != nil {
		return nil, asRefusal(err)
	}
	values, invalid := op.Coerce(request.Variables)
	if invalid != nil {
		return nil, refuse(invalid)
	}
	cost, excess := e.costs.judge(ctx, op.Operation, values)
	if excess != nil {
		return nil, refuse(excess)
	}
	wanted := plan.Request{
		Operation: op.Operation, Values: values,
		Caller:  supergraph.Caller{Identity: request.Identity, Policies: e.options.Policies.Holding(e.super.Policies, request.Identity)},
		InParts: request.Parts != wire.Whole && op.Defers != nil && op.Operation.Operation != ast.Subscription,
	}
	key.choices = e.choices(wanted)
	planned, err := e.plans.GetOrBuild(key, func() (*plan.Plan, int, error) {
		wanted.Limits = e.options.Limits
		planned, err := planner.Plan(wanted)
		if err != nil {
			return nil, 0, refuse(err)
		}
		// The key holds the query, and introspection holds its syntax tree.
		if op.Introspection != nil {
			return planned, planned.Bytes + op.bytes, nil
		}
		return planned, planned.Bytes + 2*len(key.query), nil
	})
	if err != nil {
		return nil, asRefusal(err)
	}
	ready := &prepared{e.executor, planned, execute.Request{Values: values, Client: request, Explain: e.options.ExposePlans && wantsPlan(request), Cost: cost}}
	if planned.Deferred != nil {
		return deferring{ready}, nil
	}
	return ready, nil
}

func (e *Engine) parse(s source) (*parsed, int, error) {
	document, err := e.options.Limits.Parse(s.query)
	if err != nil {
		return nil, 0, refuse(err)
	}
	if errs := limits.Validate(e.super.Client, document); len(errs) > 0 {
		return nil, 0, refuse(errs...)
	}
	definition := document.Operations.ForName(s.operationName)
	switch {
	case len(document.Operations) == 0:
		return nil, 0, wire.Refuse(0, wire.CodeValidationFailed, "the document has no operation")
	case definition == nil && s.operationName == "":
		return nil, 0, wire.Refuse(0, wire.CodeBadRequest, "the document has several operations, so the request needs an operationName")
	case definition == nil:
		return nil, 0, wire.Refuse(0, wire.CodeBadRequest, "the document has no operation named %.100q", s.operationName)
	}
	op := &parsed{Operation: operation.New(e.super.Client, definition), bytes: 2*len(s.query) + min(words(s.query), e.options.Limits.Tokens)*bytesPerWord}
	invalid := op.CheckLabels()
	if field := op.Introspection; field != nil && !e.options.Introspection {
		invalid = gqlerror.ErrorPosf(field.Position, "introspection is turned off, so %s cannot be queried", field.Name)
	}
	if invalid != nil {
		invalid.Extensions = map[string]any{"code": wire.CodeValidationFailed}
		return nil, 0, refuse(invalid)
	}
	return op, op.bytes, nil
}

// words is at least the number of names and values in a query.
func words(query string) int {
	count := strings.Count(query, `"`)/2 + strings.Count(query, "[") + strings.Count(query, "{") + strings.Count(query, "#")
	for range strings.FieldsFuncSeq(query, func(r rune) bool { return !strings.ContainsRune(nameCharacters, r) }) {
		count++
	}
	return count
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

// choices lists what, besides its text, decides an operation's plan.
func (e *Engine) choices(request plan.Request) string {
	op, values, caller := request.Operation, request.Values, request.Caller
	choices := make([]byte, 0, 32)
	add := func(on bool) {
		if on {
			choices = append(choices, '1')
		} else {
			choices = append(choices, '0')
		}
	}
	for _, index := range op.Switches {
		add(values.Switch(index))
	}
	for _, index := range op.Strict {
		add(values.IsNull(index))
	}
	for _, rule := range e.super.Rules {
		add(rule.Allows(caller))
	}
	if len(e.super.Rules) > 0 {
		add(caller.Identity != nil)
	}
	if request.InParts {
		for _, directive := range op.Defers {
			add(values.Defers(directive))
		}
	}
	return string(choices)
}

func wantsPlan(request *wire.Request) bool {
	if strings.EqualFold(request.Header.Get(PlanHeader), "true") {
		return true
	}
	if len(request.Extensions) == 0 {
		return false
	}
	var extensions struct {
		QueryPlan bool `json:"queryPlan"`
	}
	return json.Unmarshal(request.Extensions, &extensions) == nil && extensions.QueryPlan
}

func refuse(errs ...*gqlerror.Error) *wire.Refusal { return &wire.Refusal{Errors: errs} }

func asRefusal(err error) *wire.Refusal {
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return refusal
	}
	return wire.Refuse(http.StatusInternalServerError, wire.CodeInternal, "%v", err)
}

// prepared implements wire.Operation.
type prepared struct {
	executor *execute.Executor
	plan     *plan.Plan
	request  execute.Request
}

func (p *prepared) Kind() ast.Operation { return p.plan.Kind }
func (p *prepared) Name() string        { return p.plan.Name }

func (p *prepared) Execute(ctx context.Context, dst []byte) []byte {
	return p.executor.Execute(ctx, p.plan, p.request, dst)
}

func (p *prepared) Subscribe(ctx context.Context, emit func(response []byte) error) error {
	return p.executor.Subscribe(ctx, p.plan, p.request, emit)
}

// deferring implements wire.Parter.
type deferring struct{ *prepared }

func (d deferring) ExecuteInParts(ctx context.Context, emit func(part []byte) error) error {
	return d.executor.ExecuteInParts(ctx, d.plan, d.request, emit)
}
