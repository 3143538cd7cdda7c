package router_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/gateway/internal/fedtest"
	"github.com/rungraph/rungraph/gateway/internal/router"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

type (
	connector = func(name, url string) (execute.Subgraph, error)
	reply     = func(context.Context, *execute.Call) (string, error)
)

// bench is an engine whose subgraphs record their calls, and can be given replies.
type bench struct {
	engine    *router.Engine
	subgraphs map[string]*tap

	mutex sync.Mutex
	// calls holds, for each, the subgraph's name and the variables.
	calls []string
}

// tap stands before a subgraph, or in place of one.
type tap struct {
	execute.Subgraph
	bench *bench
	name  string
	reply reply
	// events, if set, is the stream of a subscription, and end is what follows it.
	events []string
	end    error
}

func newBench(t testing.TB, supergraph string, connect connector, adjust ...func(*router.Options)) *bench {
	t.Helper()
	b := &bench{subgraphs: map[string]*tap{}}
	b.engine = newEngine(t, supergraph, func(name, url string) (_ execute.Subgraph, err error) {
		b.subgraphs[name] = &tap{bench: b, name: name}
		if connect != nil {
			b.subgraphs[name].Subgraph, err = connect(name, url)
		}
		return b.subgraphs[name], err
	}, adjust...)
	return b
}

func newEngine(t testing.TB, supergraph string, connect connector, adjust ...func(*router.Options)) *router.Engine {
	t.Helper()
	options := router.Options{Limits: limits.Default(), Connect: connect, ExposePlans: true, Introspection: true, Log: slog.New(slog.DiscardHandler)}
	for _, apply := range adjust {
		apply(&options)
	}
	e, err := router.New(supergraph, options)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func (s *tap) record(call *execute.Call) {
	s.bench.mutex.Lock()
	defer s.bench.mutex.Unlock()
	s.bench.calls = append(s.bench.calls, strings.TrimSpace(s.name+" "+string(call.Variables)))
}

func (s *tap) Fetch(ctx context.Context, call *execute.Call, dst []byte) ([]byte, error) {
	s.record(call)
	if s.reply == nil {
		return s.Subgraph.Fetch(ctx, call, dst)
	}
	body, err := s.reply(ctx, call)
	return append(dst, body...), err
}

func (s *tap) Subscribe(ctx context.Context, call *execute.Call, emit func([]byte) error) error {
	s.record(call)
	if s.events == nil {
		return s.Subgraph.Subscribe(ctx, call, emit)
	}
	for _, event := range s.events {
		if err := emit([]byte(event)); err != nil {
			return err
		}
	}
	return s.end
}

// says replies with each body in turn, and then with the last.
func says(bodies ...string) reply {
	var mutex sync.Mutex
	return func(context.Context, *execute.Call) (string, error) {
		mutex.Lock()
		defer mutex.Unlock()
		body := bodies[0]
		if len(bodies) > 1 {
			bodies = bodies[1:]
		}
		return body, nil
	}
}

func unavailable(name string) reply {
	return func(context.Context, *execute.Call) (string, error) {
		refusal := wire.Refuse(0, wire.CodeUnavailable, "subgraph %s is down", name)
		refusal.Errors[0].Extensions["service"] = name
		return "", refusal
	}
}

// answer returns the response to a request, or the last event of a subscription.
func answer(ctx context.Context, e *router.Engine, request *wire.Request) (response []byte, err error) {
	operation, err := e.Prepare(ctx, request)
	if err != nil {
		return nil, err
	}
	if operation.Kind() != ast.Subscription {
		return operation.Execute(ctx, nil), nil
	}
	err = operation.Subscribe(ctx, func(event []byte) error {
		response = append(response[:0], event...)
		return nil
	})
	return response, err
}

// summary is a response in a form that is short to write down. A refusal has no data.
type summary struct {
	Data string
	// Errors holds "path: message [code service]" for each.
	Errors []string
}

func (b *bench) ask(ctx context.Context, t *testing.T, request *wire.Request) summary {
	t.Helper()
	raw, err := answer(ctx, b.engine, request)
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return summary{Errors: describe(refusal.Errors)}
	}
	return summarize(t, raw)
}

func summarize(t *testing.T, raw []byte) summary {
	t.Helper()
	var response struct {
		Data   json.RawMessage
		Errors gqlerror.List
	}
	if err := json.Unmarshal(raw, &response); err != nil {
		t.Fatalf("%v in %s", err, raw)
	}
	return summary{string(response.Data), describe(response.Errors)}
}

func describe(errs gqlerror.List) (lines []string) {
	for _, err := range errs {
		var labels []string
		for _, name := range []string{"code", "service"} {
			if label, ok := err.Extensions[name].(string); ok {
				labels = append(labels, label)
			}
		}
		lines = append(lines, strings.TrimPrefix(fmt.Sprintf("%s: %s %v", err.Path, err.Message, labels), ": "))
	}
	return lines
}

func compose(t testing.TB, schemas ...fedtest.Schema) string {
	t.Helper()
	supergraph, err := fedtest.Compose(schemas)
	if err != nil {
		t.Fatal(err)
	}
	return supergraph
}
