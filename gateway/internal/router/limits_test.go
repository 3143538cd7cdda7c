package router_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/gateway/internal/fedtest"
	"github.com/rungraph/rungraph/gateway/internal/router"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

func repeated(item string, n int) string { return strings.TrimSuffix(strings.Repeat(item+",", n), ",") }

func TestWorkIsLimitedAsItHappens(t *testing.T) {
	const (
		tooMany = "the number of objects in the answer exceeds the limit of 100 (setting limits.objects) [LIMIT_EXCEEDED]"
		tooBig  = "the size of the answer in bytes exceeds the limit of 5000 (setting limits.response_bytes) [LIMIT_EXCEEDED]"
	)
	items := func(n int) string { return `{"data":{"items":[` + repeated(`{"id":"1"}`, n) + `]}}` }
	entity := func(members string) string { return `{"data":{"_entities":[{` + members + `}]}}` }
	supergraph := compose(t, shop...)
	for _, c := range []struct {
		name, query, catalog, stock, want string
		fetches                           int
	}{
		{"objects at the limit", `{ items { count } }`, items(100), entity(`"count":1`), "", 2},
		{"objects from a subgraph", `{ items { count } }`, items(101), "", tooMany, 1},
		{"objects that one entity multiplies", `{ items { bins { row } } }`, items(20), entity(`"bins":[` + repeated(`{"row":1}`, 20) + `]`), tooMany, 2},
		{"bytes from a subgraph", `{ items { count } }`, items(1) + strings.Repeat(" ", 5000), "", tooBig, 1},
		{"bytes that one entity multiplies", `{ items { code } }`, items(20), entity(`"code":"` + strings.Repeat("x", 300) + `"`), tooBig, 2},
		{"bytes of introspection", `{ __schema { types { name description fields { name description type { kind } } } } }`, "", "", tooBig, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, supergraph, nil, func(o *router.Options) { o.Limits.Objects, o.Limits.ResponseBytes = 100, 5000 })
			b.subgraphs["catalog"].reply, b.subgraphs["stock"].reply = says(c.catalog), says(c.stock)
			got := b.ask(t.Context(), t, &wire.Request{Query: c.query})
			want := summary{"null", []string{c.want}}
			if c.want == "" {
				want = summary{Data: `{"items":[` + repeated(`{"count":1}`, 100) + `]}`}
			}
			if diff := cmp.Diff(want, got); diff != "" || len(b.calls) != c.fetches {
				t.Errorf("%d fetches, want %d (-want +got):\n%s", len(b.calls), c.fetches, diff)
			}
		})
	}
}

// wide is an interface with many implementations, whose fields alternate between two subgraphs.
func wide(t *testing.T, types int) string {
	left := "type Query { node: Node } interface Node { id: ID!, left: Node }"
	right := "interface Node { id: ID!, right: Node }"
	for i := range types {
		left += fmt.Sprintf(` type T%d implements Node @key(fields: "id") { id: ID!, left: Node }`, i)
		right += fmt.Sprintf(` type T%d implements Node @key(fields: "id") { id: ID!, right: Node }`, i)
	}
	return compose(t, fedtest.Schema{Name: "left", SDL: left}, fedtest.Schema{Name: "right", SDL: right})
}

func TestNestedAbstractTypesDoNotMultiply(t *testing.T) {
	b := newBench(t, wide(t, 40), nil)
	b.subgraphs["left"].reply = says(`{"data":{"node":null}}`)
	query := "{ node { " + strings.Repeat("left { right { ", 20) + "id" + strings.Repeat(" }", 42)
	raw, err := answer(t.Context(), b.engine, &wire.Request{Query: query, Extensions: []byte(`{"queryPlan":true}`)})
	if err != nil {
		t.Fatal(err)
	}
	if plan := explanation(t, raw); len(plan.Fetches) != 40 || len(plan.Text) > 200_000 {
		t.Errorf("the plan has %d fetches and %d bytes", len(plan.Fetches), len(plan.Text))
	}
}

func TestPlanningIsBounded(t *testing.T) {
	b := newBench(t, wide(t, 40), nil)
	var query strings.Builder
	for i := range 900 {
		fmt.Fprintf(&query, "a%d: node { right { left { id } } } ", i)
	}
	want := summary{Errors: describe(wire.Refuse(0, wire.CodeLimitExceeded, "%s",
		limits.Exceeded("the work of planning, counted in fields,", "fields", 20000).Message).Errors)}
	if diff := cmp.Diff(want, b.ask(t.Context(), t, &wire.Request{Query: "{" + query.String() + "}"})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAThousandAliasesTakeOneFetchASubgraph(t *testing.T) {
	federation, err := fedtest.New(shop, 1, false)
	if err != nil {
		t.Fatal(err)
	}
	b := newBench(t, federation.Supergraph, federation.Connect)
	var query strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&query, "a%d: items { name count price } ", i)
	}
	if _, err := agree(t.Context(), b.engine, federation, &wire.Request{Query: "{" + query.String() + "}"}); err != nil || len(b.calls) != 3 {
		t.Errorf("%d fetches, %.500v", len(b.calls), err)
	}
}
