package rounds_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rounds"
)

var schema = gqlparser.MustLoadSchema(&ast.Source{Input: `
	type Query { n: Int, child: Query, sureChild: Query!, children: [Query], sureChildren: [Query!]
		odd: Int, sureOdd: Int!, panics: Int, restless: Int, swallows: Int }`})

// tree resolves the schema as generated code would. A node is a number, whose children are the next ones.
type tree struct {
	operation *graphql.OperationContext
	mu        sync.Mutex
	batches   [][]int
	tries     int
}

func (*tree) Present(ctx context.Context, err error) *gqlerror.Error {
	return graphql.DefaultErrorPresenter(ctx, err)
}
func (*tree) BeginMutation(ctx context.Context, _ *ast.Field) (context.Context, error) {
	return ctx, nil
}
func (*tree) Spend(int, int) bool { return true }

func (t *tree) load(ctx context.Context, n int) (int, error) {
	return load.Batch(ctx, "node", n, func(_ context.Context, keys []int) ([]int, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.batches = append(t.batches, keys)
		return keys, nil
	})
}

func (t *tree) value(ctx context.Context, name string, n int) (any, error) {
	if name == "swallows" {
		value, _ := t.load(ctx, -1)
		return value, nil
	}
	if name == "restless" {
		t.tries++
		return t.load(ctx, 100+t.tries)
	}
	if _, err := t.load(ctx, n); err != nil {
		return nil, err
	}
	switch name = strings.ToLower(strings.TrimPrefix(name, "sure")); {
	case name == "child":
		return n + 1, nil
	case name == "children":
		return []int{n + 1, n + 2}, nil
	case name == "panics":
		panic("boom")
	case name == "odd" && n%2 == 0:
		return nil, errors.New("even")
	}
	return n, nil
}

func (t *tree) marshal(ctx context.Context, selections ast.SelectionSet, value any) graphql.Marshaler {
	if list, ok := value.([]int); ok {
		return rounds.List(ctx, len(list), 0, false, func(ctx context.Context, i int) graphql.Marshaler { return t.marshal(ctx, selections, list[i]) })
	}
	if len(selections) == 0 {
		return graphql.MarshalInt(value.(int))
	}
	fields := graphql.CollectFields(t.operation, selections, []string{"Query"})
	object := rounds.NewObject(fields)
	for i, field := range fields {
		object.ResolveConcurrently(nil, nil, i, true, false, func(ctx context.Context) graphql.Marshaler {
			resolver := func(ctx context.Context) (any, error) { return t.value(ctx, field.Name, value.(int)) }
			return rounds.Field(ctx, nil, field, nil, resolver, nil, t.marshal, true, false)
		})
	}
	object.Dispatch(ctx)
	return object
}

// run returns the data, and each error as its path and message.
func run(t *testing.T, query string) (answer string, batches [][]int) {
	document := gqlparser.MustLoadQueryWithRules(schema, query, nil)
	all := &tree{operation: &graphql.OperationContext{Doc: document}}
	ctx, response := rounds.Begin(load.With(t.Context(), store.Scope{}), all, func(_ context.Context, cause any) error { return fmt.Errorf("%v", cause) })
	var out bytes.Buffer
	all.marshal(ctx, document.Operations[0].SelectionSet, 0).MarshalGQL(&out)
	for _, err := range response.Errors {
		fmt.Fprintf(&out, " %s: %s", err.Path, err.Message)
	}
	return out.String(), all.batches
}

func TestAFieldThatFailsLateBubblesAndIsReportedOnce(t *testing.T) {
	for query, want := range map[string]string{
		`{ n x: children { odd } }`:                 `{"n":0,"x":[{"odd":1},{"odd":null}]} x[1].odd: even`,
		`{ children { n sureOdd } }`:                `{"children":[{"n":1,"sureOdd":1},null]} children[1].sureOdd: even`,
		`{ sureChildren { sureOdd } n }`:            `{"sureChildren":null,"n":0} sureChildren[1].sureOdd: even`,
		`{ child { sureChild { sureOdd } } n }`:     `{"child":null,"n":0} child.sureChild.sureOdd: even`,
		`{ n sureChild { sureChild { sureOdd } } }`: `null sureChild.sureChild.sureOdd: even`,
		`{ child { panics n } }`:                    `{"child":{"panics":null,"n":1}} child.panics: boom`,
	} {
		if got, _ := run(t, query); got != want {
			t.Errorf("%s:\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestEachRoundIsOneBatchOfTheKeysThatAreNew(t *testing.T) {
	_, got := run(t, `{ a: children { children { children { n } } } b: child { n } }`)
	if want := [][]int{{0}, {1, 2}, {3, 4}, {5, 6}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got the batches %v, want %v", got, want)
	}
}

func TestAResolverThatAlwaysAsksForMoreEnds(t *testing.T) {
	if got, _ := run(t, `{ restless }`); got != `{"restless":108}` {
		t.Errorf("got %s", got)
	}
}

func TestAResolverThatSwallowsTheErrorOfALoadFails(t *testing.T) {
	if got, _ := run(t, `{ n swallows }`); got != `{"n":0,"swallows":null} swallows: the resolver dropped the error of a load call` {
		t.Errorf("got %s", got)
	}
}
