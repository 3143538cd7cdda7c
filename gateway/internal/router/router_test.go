package router_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/gateway/internal/fedtest"
	"github.com/rungraph/rungraph/gateway/internal/router"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

func TestRefusals(t *testing.T) {
	b := newBench(t, compose(t, shop...), nil, func(o *router.Options) { o.Introspection = false })
	for _, c := range []struct{ query, name, want string }{
		{`{ count`, "", "Expected Name, found <EOF> [GRAPHQL_PARSE_FAILED]"},
		{`{ weight }`, "", `Cannot query field "weight" on type "Query". [GRAPHQL_VALIDATION_FAILED]`},
		{`{ ... @live { count } }`, "", `Unknown directive "@live". [GRAPHQL_VALIDATION_FAILED]`},
		{``, "", "the document has no operation [GRAPHQL_VALIDATION_FAILED]"},
		{`query A { count } query B { count }`, "", "the document has several operations, so the request needs an operationName [BAD_REQUEST]"},
		{`query A { count }`, "B", `the document has no operation named "B" [BAD_REQUEST]`},
		{`query($id: ID!) { item(id: $id) { id } }`, "", `Variable "$id" of required type "ID!" was not provided. [BAD_USER_INPUT]`},
		{`{ ...F } fragment F on Query { s: __schema { description } }`, "", "introspection is turned off, so __schema cannot be queried [GRAPHQL_VALIDATION_FAILED]"},
	} {
		got := b.ask(t.Context(), t, &wire.Request{Query: c.query, OperationName: c.name})
		if diff := cmp.Diff(summary{Errors: []string{c.want}}, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.query, diff)
		}
	}
	if len(b.calls) > 0 {
		t.Errorf("subgraphs were called: %q", b.calls)
	}
}

func TestAFieldOutOfReachIsRefused(t *testing.T) {
	broken := strings.Replace(compose(t, shop...), `graph: PRICES, key: "id"`, `graph: PRICES, key: "id", resolvable: false`, 1)
	runExchanges(t, broken, []exchange{{
		name:   "in a supergraph that no composer would write",
		query:  `{ items { name price } }`,
		errors: []string{"no subgraph that can be reached here resolves Item.price [QUERY_PLANNING_FAILED]"},
		calls:  []string{},
	}})
}

func TestAnInterfaceFieldNeedsOneSubgraphThatReachesItAll(t *testing.T) {
	const node = `type Query { node: Node @shareable } interface Node { id: ID! }
		type Job implements Node @key(fields: "id") { id: ID! %s } type Pool implements Node @key(fields: "id") { id: ID! %s }`
	supergraph := compose(t,
		fedtest.Schema{Name: "jobs", SDL: fmt.Sprintf(node, "", "@external")},
		fedtest.Schema{Name: "pools", SDL: fmt.Sprintf(node, "@external", "")})
	runExchanges(t, supergraph, []exchange{{
		name:   "on the interface",
		query:  `{ node { id } }`,
		errors: []string{"no one subgraph that returns Node here can reach its field id for every implementation [QUERY_PLANNING_FAILED]"},
	}, {
		name:    "on one implementation",
		query:   `{ node { ... on Pool { id } } }`,
		replies: map[string]reply{"pools": says(`{"data":{"node":{"__typename":"Pool","id":"1"}}}`)},
		data:    `{"node":{"id":"1"}}`,
	}})
}

func TestConcurrentRequestsShareNothing(t *testing.T) {
	b := newBench(t, compose(t, shop...), nil)
	b.subgraphs["catalog"].reply = func(_ context.Context, call *execute.Call) (string, error) {
		return fmt.Sprintf(`{"data":{"items":[{"name":%q,"data":%s}]}}`, call.Client.Identity.Subject, call.Variables), nil
	}
	const requests = 200
	var group sync.WaitGroup
	for i := range requests {
		group.Go(func() {
			subject, hide := fmt.Sprint("agent-", i%3), i%2 == 0
			got, err := answer(t.Context(), b.engine, &wire.Request{
				Query:     `query($raw: JSON, $hide: Boolean!) { items(raw: $raw) { name data @skip(if: $hide) } }`,
				Variables: fmt.Appendf(nil, `{"raw":%d,"hide":%t}`, i%5, hide),
				Identity:  &wire.Identity{Subject: subject},
			})
			want := fmt.Sprintf(`{"data":{"items":[{"name":%q,"data":{"raw":%d}}]}}`, subject, i%5)
			if hide {
				want = fmt.Sprintf(`{"data":{"items":[{"name":%q}]}}`, subject)
			}
			if err != nil || string(got) != want {
				t.Errorf("got %s, %v, want %s", got, err, want)
			}
		})
	}
	if group.Wait(); len(b.calls) != requests {
		t.Errorf("%d requests made %d fetches", requests, len(b.calls))
	}
}

func TestAccessRules(t *testing.T) {
	schemas := []fedtest.Schema{{Name: "staff", SDL: `
		scalar Money @requiresScopes(scopes: [["pay"]])
		type Query { open: Int, me: Int @authenticated, report: Int @requiresScopes(scopes: [["a", "b"], ["c"]]), salary: Money, posts: [Post], vault: Vault }
		type Mutation { first: Int, fire: Int! @authenticated, last: Int }
		type Subscription { hired: Int @authenticated }
		type Vault @authenticated { size: Int }
		interface Post { text: String }
		type Public implements Post { text: String }
		type Private implements Post @authenticated { text: String }`}}
	b := newBench(t, compose(t, schemas...), nil)
	var sent []string
	b.subgraphs["staff"].reply = func(_ context.Context, call *execute.Call) (string, error) {
		sent = append(sent, call.Query)
		return `{"data":{"open":1,"me":2,"report":3,"salary":4,"first":5,"posts":[{"__typename":"Public","text":"a"},{"__typename":"Private","text":"b"}]}}`, nil
	}
	const needsReport = `report: Query.report needs the scopes "a" and "b", or "c"`
	scoped := func(scopes ...string) *wire.Identity { return &wire.Identity{Scopes: scopes} }
	// One engine serves them all, so a plan that was cached for the wrong caller would show.
	for _, c := range []struct {
		query  string
		caller *wire.Identity
		want   summary
		sent   string
	}{
		{`{ open me report }`, scoped("c"), summary{Data: `{"open":1,"me":2,"report":3}`}, "query { open me report }"},
		{`{ open me report }`, scoped("b", "a"), summary{Data: `{"open":1,"me":2,"report":3}`}, "query { open me report }"},
		{`{ open me report }`, scoped("a"), summary{`{"open":1,"me":2,"report":null}`, []string{needsReport + " [FORBIDDEN]"}}, "query { open me }"},
		{`{ open me report }`, nil, summary{`{"open":1,"me":null,"report":null}`, []string{
			"me: Query.me needs an authenticated caller [UNAUTHENTICATED]", needsReport + " [UNAUTHENTICATED]"}}, "query { open }"},
		{`{ salary }`, scoped(), summary{`{"salary":null}`, []string{`salary: Query.salary needs the scopes "pay" [FORBIDDEN]`}}, ""},
		{`{ vault { __typename } }`, nil, summary{`{"vault":null}`, []string{"vault: Query.vault needs an authenticated caller [UNAUTHENTICATED]"}}, ""},
		{`{ posts { text } }`, nil, summary{`{"posts":[{"text":"a"},null]}`, []string{"posts[1]: Private needs an authenticated caller [UNAUTHENTICATED]"}},
			"query { posts { __typename ... on Public { text } } }"},
		{`mutation { first fire last }`, nil, summary{`null`, []string{"fire: Mutation.fire needs an authenticated caller [UNAUTHENTICATED]"}}, "mutation { first }"},
		{`subscription { hired }`, nil, summary{Errors: []string{"Subscription.hired needs an authenticated caller [UNAUTHENTICATED]"}}, ""},
	} {
		sent = nil
		if diff := cmp.Diff(c.want, b.ask(t.Context(), t, &wire.Request{Query: c.query, Identity: c.caller})); diff != "" {
			t.Errorf("%s as %v (-want +got):\n%s", c.query, c.caller, diff)
		}
		if got := strings.Join(sent, "; "); got != c.sent {
			t.Errorf("%s as %v sent %q, want %q", c.query, c.caller, got, c.sent)
		}
	}
}

func TestAProgressiveOverrideSharesRequests(t *testing.T) {
	b := newBench(t, compose(t,
		fedtest.Schema{Name: "old", SDL: `type Query { who: String }`},
		fedtest.Schema{Name: "new", SDL: `type Query { who: String @override(from: "old", label: "percent(25)") }`}), nil)
	b.subgraphs["old"].reply, b.subgraphs["new"].reply = says(`{"data":{"who":"old"}}`), says(`{"data":{"who":"new"}}`)
	for range 4000 {
		b.ask(t.Context(), t, &wire.Request{Query: `{ who }`})
	}
	// The bounds are more than seven standard deviations from 1,000.
	if moved := len(slices.DeleteFunc(b.calls, func(name string) bool { return name == "old" })); moved < 800 || moved > 1200 {
		t.Errorf("%d of 4000 requests went to the new subgraph", moved)
	}
}

func TestThePlanIsShownOnRequest(t *testing.T) {
	supergraph := compose(t, shop...)
	for _, c := range []struct {
		request       wire.Request
		exposed, want bool
	}{
		{wire.Request{Header: map[string][]string{router.PlanHeader: {"true"}}}, true, true},
		{wire.Request{Extensions: []byte(`{"queryPlan":true}`)}, true, true},
		{wire.Request{Extensions: []byte(`{"queryPlan":false}`)}, true, false},
		{wire.Request{}, true, false},
		{wire.Request{Extensions: []byte(`{"queryPlan":true}`)}, false, false},
	} {
		b := newBench(t, supergraph, nil, func(o *router.Options) { o.ExposePlans = c.exposed })
		b.subgraphs["catalog"].reply = after(2*time.Millisecond, twoItems)
		b.subgraphs["stock"].reply = after(5*time.Millisecond, `{"data":{"_entities":[null,null]}}`)
		synctest.Test(t, func(t *testing.T) {
			c.request.Query = `{ items { count } }`
			raw, err := answer(t.Context(), b.engine, &c.request)
			got := explanation(t, raw)
			if err != nil || (got != nil) != c.want {
				t.Fatalf("%+v got %s, %v", c, raw, err)
			}
			if got == nil {
				return
			}
			want := []explainedFetch{
				{ID: 0, Subgraph: "catalog", Dependencies: []int{}, Document: "query { items { id } }", Outcome: "ok", DurationMs: 2},
				{ID: 1, Subgraph: "stock", Dependencies: []int{0}, Path: "items.@", Entities: 2, Outcome: "ok", StartMs: 2, DurationMs: 5,
					Document: "query($representations: [_Any!]!) { _entities(representations: $representations) { ... on Item { count } } }"},
			}
			if diff := cmp.Diff(want, got.Fetches); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func after(delay time.Duration, body string) reply {
	return func(context.Context, *execute.Call) (string, error) {
		time.Sleep(delay)
		return body, nil
	}
}
