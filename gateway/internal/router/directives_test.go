package router_test

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/gateway/internal/claims"
	"github.com/rungraph/rungraph/gateway/internal/fedtest"
	"github.com/rungraph/rungraph/gateway/internal/router"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

func decide(t *testing.T, expressions map[string]string) claims.Tests {
	tests, err := claims.Compile("section", expressions)
	if err != nil {
		t.Fatal(err)
	}
	return tests
}

func withClaims(text string) *wire.Identity {
	identity := &wire.Identity{}
	if err := json.Unmarshal([]byte(text), &identity.Claims); err != nil {
		panic(err)
	}
	return identity
}

func TestPoliciesAreDecidedByClaims(t *testing.T) {
	b := newBench(t, compose(t, fedtest.Schema{Name: "a", SDL: `type Query {
		pay: Int @policy(policies: [["hr", "senior"], ["owner"]]), open: Int @policy(policies: [["anyone"]]), shut: Int @policy(policies: [["undefined"]]) }`,
	}), nil, func(o *router.Options) {
		o.Policies = decide(t, map[string]string{"hr": `"hr" in claims.groups`, "senior": `claims.level >= 5`, "owner": `claims.sub == "root"`, "anyone": "true"})
	})
	b.subgraphs["a"].reply = says(`{"data":{"pay":1,"open":2,"shut":3}}`)
	for _, c := range []struct {
		caller *wire.Identity
		pay    string
	}{
		{nil, "null"},
		{withClaims(`{"groups": ["hr"], "level": 5}`), "1"},
		{withClaims(`{"groups": ["hr"], "level": 4}`), "null"},
		{withClaims(`{"groups": "hr", "level": 9}`), "null"},
		{withClaims(`{"sub": "root"}`), "1"},
	} {
		got := b.ask(t.Context(), t, &wire.Request{Query: "{ pay open shut }", Identity: c.caller})
		if got.Data != `{"pay":`+c.pay+`,"open":2,"shut":null}` || !strings.Contains(got.Errors[len(got.Errors)-1], `Query.shut needs the policies "undefined"`) {
			t.Errorf("%v got %v", c.caller, got)
		}
	}
	for text, want := range map[string]string{"claims.": "section.p: column 8", "1 + 1": "must give true or false", "user.admin": "undeclared reference"} {
		if _, err := claims.Compile("section", map[string]string{"p": text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestOverrideLabelsAreDecidedByClaims(t *testing.T) {
	b := newBench(t, compose(t,
		fedtest.Schema{Name: "a", SDL: `type Query { x: Int, y: Int, z: Int }`},
		fedtest.Schema{Name: "b", SDL: `type Query { x: Int @override(from: "a", label: "beta") y: Int @override(from: "a", label: "unset")
			z: Int @override(from: "a", label: "percent(99.99999999)") }`},
	), nil, func(o *router.Options) { o.Labels = decide(t, map[string]string{"beta": `claims.tid == "acme"`}) })
	b.subgraphs["a"].reply, b.subgraphs["b"].reply = says(`{"data":{"x":1,"y":1,"z":1}}`), says(`{"data":{"x":2,"y":2,"z":2}}`)
	for tenant, want := range map[string]string{"acme": `{"x":2,"y":1,"z":2}`, "other": `{"x":1,"y":1,"z":2}`} {
		if got := b.ask(t.Context(), t, &wire.Request{Query: "{ x y z }", Identity: withClaims(`{"tid": "` + tenant + `"}`)}); got.Data != want {
			t.Errorf("%s got %v, want %s", tenant, got, want)
		}
	}
}

func TestEstimatedCosts(t *testing.T) {
	supergraph := compose(t, fedtest.Schema{Name: "a", SDL: `
		type Query {
			book: Book, books: [Book], top: [Book] @listSize(assumedSize: 3), things: [Thing]
			page(first: Int, last: Int): Page @listSize(slicingArguments: ["first", "last"], sizedFields: ["nodes"])
			some(first: Int = 4): [Book] @listSize(slicingArguments: ["first"])
			find(by: [Filter!], deep: Boolean @cost(weight: 30)): Int
		}
		type Mutation { touch: Int }
		input Filter { text: String @cost(weight: 7), and: Filter }
		type Page { nodes: [Book], total: Int @cost(weight: 2) }
		interface Thing { summary: String }
		type Book implements Thing { title: String, summary: String @cost(weight: 20), shelf: Shelf, next(first: Int!): [Book] @listSize(slicingArguments: ["first"]) }
		type Shelf @cost(weight: 5) { id: ID }`})
	engine := func(settings router.Cost) *bench {
		b := newBench(t, supergraph, nil, func(o *router.Options) { o.Cost = settings })
		b.subgraphs["a"].reply = says(`{"data":{}}`)
		return b
	}
	measured := engine(router.Cost{Measure: true, Max: 1, ListSize: 10})
	huge := "{ book " + strings.Repeat("{ next(first: 2000000000) ", 50) + "{ title }" + strings.Repeat("}", 51)
	for query, want := range map[string]float64{
		`{ book { title __typename } }`:                             1,
		`{ book { summary shelf { id } } }`:                         26,
		`{ books { shelf { id } } }`:                                60,
		`{ top { ...F } } fragment F on Book { summary }`:           63,
		`{ some { title } }`:                                        4,
		`query($n: Int) { some(first: $n) { title } }`:              100,
		`query($unset: Int) { some(first: $unset) { title } }`:      4,
		`{ some(first: -5) { summary } book { title } }`:            1,
		`{ page(last: 5) { total ... { nodes { title } } } }`:       8,
		`{ book { summary @skip(if: true) } }`:                      1,
		`{ things { summary } }`:                                    210,
		`{ find(deep: true, by: [{text: "a", and: {text: "b"}}]) }`: 46,
		`mutation { touch }`:                                        10,
		huge:                                                        math.MaxInt64,
	} {
		raw, err := answer(t.Context(), measured.engine, &wire.Request{Query: query, Variables: []byte(`{"n": 100}`)})
		var got struct {
			Extensions struct{ Cost struct{ Estimated float64 } }
		}
		if err = errors.Join(err, json.Unmarshal(raw, &got)); err != nil || got.Extensions.Cost.Estimated != want {
			t.Errorf("%s: got %s, %v; want %v", query, raw, err, want)
		}
	}

	enforced := engine(router.Cost{Measure: true, Enforce: true, Max: 60, ListSize: 10})
	for query, want := range map[string]string{
		`{ top { summary } }`:                   "the estimated cost of 63 exceeds the limit of 60 (setting cost.max) [COST_ESTIMATED_TOO_EXPENSIVE]",
		`{ page { total } }`:                    "Query.page needs exactly one of the arguments first, last [BAD_USER_INPUT]",
		`{ page(first: 1, last: 1) { total } }`: "Query.page needs exactly one of the arguments first, last [BAD_USER_INPUT]",
	} {
		if got := enforced.ask(t.Context(), t, &wire.Request{Query: query}); got.Data != "" || got.Errors[0] != want || len(enforced.calls) > 0 {
			t.Errorf("%s: got %v", query, got)
		}
	}
	if got := enforced.ask(t.Context(), t, &wire.Request{Query: `{ books { shelf { id } } }`}); got.Errors != nil {
		t.Errorf("an operation at the limit got %v", got)
	}
	if raw, err := answer(t.Context(), engine(router.Cost{}).engine, &wire.Request{Query: huge}); err != nil || string(raw) != `{"data":{"book":null}}` {
		t.Errorf("with no limit: %s, %v", raw, err)
	}
}
