package router_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/gateway/internal/fedtest"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

var shop = []fedtest.Schema{
	{Name: "catalog", SDL: `
		scalar JSON
		enum Size { SMALL, RETIRED @inaccessible }
		input Search { text: String, most: Int! = 10 }
		type Query { items(search: Search, raw: JSON, ratio: Float): [Item], item(id: ID): Item @shareable, count: Int!, things: [Thing] }
		type Mutation { add: Item, drop: Int! }
		type Subscription { added(after: Int): Item }
		type Item @key(fields: "id") { id: ID, name: String, grams: Int, size: Size, data: JSON, tags: [String!] }
		type Draft @inaccessible { id: ID }
		type Note { text: String }
		union Thing = Item | Note | Draft`},
	{Name: "stock", SDL: `
		type Query { item(id: ID): Item @shareable }
		type Mutation { restock: Int }
		type Item @key(fields: "id") {
			id: ID, count: Int, code: String!, bins: [Bin]
			grams: Int @external, postage: Int @requires(fields: "grams")
		}
		type Bin { row: Int!, note: String }`},
	{Name: "prices", SDL: `type Item @key(fields: "id") { id: ID, price: Int }`},
}

// exchange is a request, what the subgraphs reply, and what must come of it.
type exchange struct {
	name, query, variables string
	replies                map[string]reply
	data                   string
	errors                 []string
	// calls, if set, lists what the subgraphs must be sent, sorted.
	calls []string
}

func runExchanges(t *testing.T, supergraph string, exchanges []exchange) {
	for _, x := range exchanges {
		t.Run(x.name, func(t *testing.T) {
			b := newBench(t, supergraph, nil)
			for name, reply := range x.replies {
				b.subgraphs[name].reply = reply
			}
			got := b.ask(t.Context(), t, &wire.Request{Query: x.query, Variables: []byte(x.variables)})
			if diff := cmp.Diff(summary{x.data, x.errors}, got); diff != "" {
				t.Errorf("response (-want +got):\n%s", diff)
			}
			if slices.Sort(b.calls); x.calls != nil && !slices.Equal(x.calls, b.calls) {
				t.Errorf("calls are %q, want %q", b.calls, x.calls)
			}
		})
	}
}

const (
	twoItems   = `{"data":{"items":[{"id":"1"},{"id":"2"}]}}`
	sharedItem = `{"data":{"items":[{"id":"1"},{"id":"2"},{"id":"1"}]}}`
	askForTwo  = `stock {"representations":[{"__typename":"Item","id":"1"},{"__typename":"Item","id":"2"}]}`
)

func TestSelections(t *testing.T) {
	runExchanges(t, compose(t, shop...), []exchange{{
		name:    "an alias takes a key's name",
		query:   `{ items { id: name count } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"items":[{"id":"Lamp","_2_id":"1"}]}}`), "stock": says(`{"data":{"_entities":[{"count":3}]}}`)},
		data:    `{"items":[{"id":"Lamp","count":3}]}`,
		calls:   []string{"catalog", `stock {"representations":[{"__typename":"Item","id":"1"}]}`},
	}, {
		name:      "a field with and without @skip",
		query:     `query($yes: Boolean!) { items @skip(if: $yes) { name } count items { id @skip(if: $yes) id } }`,
		variables: `{"yes":true}`,
		replies:   map[string]reply{"catalog": says(`{"data":{"count":1,"items":[{"id":"1"}]}}`)},
		data:      `{"count":1,"items":[{"id":"1"}]}`,
	}, {
		name:  "everything at the root is skipped",
		query: `{ count @skip(if: true) ... @include(if: false) { items { id } } }`,
		data:  `{}`, calls: []string{},
	}, {
		name:  "__typename is answered locally",
		query: `mutation { x: __typename }`,
		data:  `{"x":"Mutation"}`, calls: []string{},
	}, {
		name:    "introspection mixed with data",
		query:   `{ x: __typename count t: __type(name: "Note") { n: name } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"count":1}}`)},
		data:    `{"x":"Query","count":1,"t":{"n":"Note"}}`,
	}, {
		name:    "one fragment under two types, and overlapping selections",
		query:   `{ things { ... on Item { ...T id } ... on Note { ...T text } ...T } } fragment T on Thing { __typename ... on Item { id } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"things":[{"text":"hi","__typename":"Note"},{"__typename":"Item","id":"1"}]}}`)},
		data:    `{"things":[{"__typename":"Note","text":"hi"},{"__typename":"Item","id":"1"}]}`,
	}})
}

func TestMissingEntities(t *testing.T) {
	const short = "subgraph stock returned 1 entities for 2 representations [UNAVAILABLE stock]"
	runExchanges(t, compose(t, shop...), []exchange{{
		name:  "null parents, null keys and repeats send no representation",
		query: `{ items { count } }`,
		replies: map[string]reply{
			"catalog": says(`{"data":{"items":[{"id":"1"},null,{"id":null},{"id":"2"},{"id":"1"}]}}`),
			"stock":   says(`{"data":{"_entities":[{"count":1},{"count":2}]}}`),
		},
		data:  `{"items":[{"count":1},null,{"count":null},{"count":2},{"count":1}]}`,
		calls: []string{"catalog", askForTwo},
	}, {
		name:    "no entities, no fetch",
		query:   `{ items { count } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"items":[null]}}`)},
		data:    `{"items":[null]}`, calls: []string{"catalog"},
	}, {
		name:    "a missing entity's nullable fields are null, with no error",
		query:   `{ items { id count } }`,
		replies: map[string]reply{"catalog": says(twoItems), "stock": says(`{"data":{"_entities":[null,{"count":2}]}}`)},
		data:    `{"items":[{"id":"1","count":null},{"id":"2","count":2}]}`,
	}, {
		name:    "a missing entity's non-null field bubbles, with an error",
		query:   `{ items { c: code } }`,
		replies: map[string]reply{"catalog": says(twoItems), "stock": says(`{"data":{"_entities":[null,{"c":"b"}]}}`)},
		data:    `{"items":[null,{"c":"b"}]}`,
		errors:  []string{"items[0].c: Cannot return null for non-nullable field Item.code. [INTERNAL]"},
	}, {
		name:    "a short list is trusted for no entity",
		query:   `{ items { id count } }`,
		replies: map[string]reply{"catalog": says(twoItems), "stock": says(`{"data":{"_entities":[{"count":2}]}}`)},
		data:    `{"items":[{"id":"1","count":null},{"id":"2","count":null}]}`,
		errors:  []string{"items[0].count: " + short, "items[1].count: " + short},
	}, {
		name:    "a null item of a non-null list",
		query:   `{ items { tags } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"items":[{"tags":["a",null]}]}}`)},
		data:    `{"items":[{"tags":null}]}`,
		errors:  []string{"items[0].tags[1]: Cannot return null for non-nullable item of field tags. [INTERNAL]"},
	}})
}

func TestSubgraphErrors(t *testing.T) {
	runExchanges(t, compose(t, shop...), []exchange{{
		name:  "an error goes to every place that shares the entity",
		query: `{ items { b: bins { r: row } } }`,
		replies: map[string]reply{"catalog": says(sharedItem), "stock": says(`{"errors":[{"message":"jam","path":["_entities",0,"b",1,"r"],
			"extensions":{"code":"JAM"}}],"data":{"_entities":[{"b":[{"r":1},null]},{"b":[]}]}}`)},
		data:   `{"items":[{"b":[{"r":1},null]},{"b":[]},{"b":[{"r":1},null]}]}`,
		errors: []string{"items[0].b[1].r: jam [JAM stock]", "items[2].b[1].r: jam [JAM stock]"},
	}, {
		name:    "a non-null field's error is the only one for its object",
		query:   `{ items { count code } }`,
		replies: map[string]reply{"catalog": says(twoItems), "stock": says(`{"data":{"_entities":[{"count":1,"code":"a"},null]},"errors":[{"message":"jam","path":["_entities",1,"code"]}]}`)},
		data:    `{"items":[{"count":1,"code":"a"},null]}`,
		errors:  []string{"items[1].code: jam [stock]"},
	}, {
		name:    "an entity's error goes to its fields",
		query:   `{ items { id count } }`,
		replies: map[string]reply{"catalog": says(twoItems), "stock": says(`{"data":{"_entities":[{"count":1},null]},"errors":[{"message":"jam","path":["_entities",1]}]}`)},
		data:    `{"items":[{"id":"1","count":1},{"id":"2","count":null}]}`,
		errors:  []string{"items[1].count: jam [stock]"},
	}, {
		name:    "an error with no index explains the null entities",
		query:   `{ items { count } }`,
		replies: map[string]reply{"catalog": says(sharedItem), "stock": says(`{"data":{"_entities":[null,{"count":2}]},"errors":[{"message":"jam","path":["_entities"]}]}`)},
		data:    `{"items":[{"count":null},{"count":2},{"count":null}]}`,
		errors:  []string{"items[0].count: jam [stock]", "items[2].count: jam [stock]"},
	}, {
		name:    "different errors with no index are each kept once",
		query:   `{ all: items { count } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"all":[{"id":"1"},{"id":"2"}]}}`), "stock": says(`{"data":{"_entities":[null,null]},"errors":[{"message":"no 2"},{"message":"no 1"}]}`)},
		data:    `{"all":[{"count":null},{"count":null}]}`,
		errors:  []string{"all: no 2 [stock]", "all: no 1 [stock]"},
	}, {
		name:    "errors with no data go to each field",
		query:   `{ items { id } }`,
		replies: map[string]reply{"catalog": says(`{"errors":[{"message":"who?","extensions":{"code":"UNAUTHENTICATED"}}]}`)},
		data:    `{"items":null}`,
		errors:  []string{"items: who? [UNAUTHENTICATED catalog]"},
	}, {
		name:    "malformed errors are kept as far as they go",
		query:   `{ count }`,
		replies: map[string]reply{"catalog": says(`{"data":{"count":1},"errors":["oops",{"message":"odd","path":7,"extensions":[]}]}`)},
		data:    `{"count":1}`,
		errors:  []string{"subgraph catalog reported an error with no message [catalog]", "odd [catalog]"},
	}, {
		name:  "a requirement that failed fails its field alone",
		query: `{ items { count postage } }`,
		replies: map[string]reply{
			"catalog": says(`{"data":{"items":[{"id":"1","grams":null},{"id":"2","grams":null}]},"errors":[{"message":"no scales","path":["items",0,"grams"]}]}`),
			"stock":   says(`{"data":{"_entities":[{"count":1,"postage":0},{"count":2,"postage":5}]}}`),
		},
		data:   `{"items":[{"count":1,"postage":null},{"count":2,"postage":5}]}`,
		errors: []string{"items[0].postage: no scales [catalog]"},
		calls:  []string{"catalog", `stock {"representations":[{"__typename":"Item","id":"1"},{"__typename":"Item","id":"2","grams":null}]}`},
	}})
}

func TestValuesPassThrough(t *testing.T) {
	const unfit = "subgraph catalog returned a value that does not fit the schema [INTERNAL catalog]"
	runExchanges(t, compose(t, shop...), []exchange{{
		name:      "an unset variable stays absent and a null stays null",
		query:     `query($most: Int, $text: String) { items(search: {most: $most, text: $text}) { id } }`,
		variables: `{"text":null,"undeclared":1}`,
		replies:   map[string]reply{"catalog": says(`{"data":{"items":[]}}`)},
		data:      `{"items":[]}`, calls: []string{`catalog {"text":null}`},
	}, {
		name:      "a null where only a default may stand fails that field",
		query:     `query($most: Int) { items(search: {most: $most}) { id } count }`,
		variables: `{"most":null}`,
		replies:   map[string]reply{"catalog": says(`{"data":{"count":1}}`)},
		data:      `{"items":null,"count":1}`,
		errors:    []string{`items: argument "search" of Query.items got null from a variable, where null is not allowed [BAD_USER_INPUT]`},
	}, {
		name:      "long numbers keep their digits",
		query:     `query($raw: JSON, $ratio: Float) { items(raw: $raw, ratio: $ratio) { data count } }`,
		variables: `{"raw":[9007199254740993],"ratio":0.10000000000000000001}`,
		replies: map[string]reply{
			"catalog": says(`{"data":{"items":[{"data":{"n":1.00000000000000000001e400},"id":9007199254740993}]}}`),
			"stock":   says(`{"data":{"_entities":[{"count":1}]}}`),
		},
		data:  `{"items":[{"data":{"n":1.00000000000000000001e400},"count":1}]}`,
		calls: []string{`catalog {"ratio":0.10000000000000000001,"raw":[9007199254740993]}`, `stock {"representations":[{"__typename":"Item","id":9007199254740993}]}`},
	}, {
		name:    "white space, escapes, unknown members and bad UTF-8",
		query:   `{ items { id name data } }`,
		replies: map[string]reply{"catalog": says("{ \"extensions\": {}, \"data\" : {\"items\" : [ {\"x\":[1], \"n\\u0061me\": \"\\u00e9\xff\", \"id\": 7,\n\"data\": [\n1\n] } ] } }\n")},
		data:    "{\"items\":[{\"id\":\"7\",\"name\":\"\\u00e9\uFFFD\",\"data\":[1]}]}",
	}, {
		name:    "values that the client's schema does not allow",
		query:   `{ items { size name tags } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"items":[{"size":"RETIRED","name":{},"tags":"a"},3]}}`)},
		data:    `{"items":[{"size":null,"name":null,"tags":null},null]}`,
		errors:  []string{"items[0].size: " + unfit, "items[0].name: " + unfit, "items[0].tags: " + unfit, "items[1]: " + unfit},
	}, {
		name:    "types that it does not have",
		query:   `{ things { __typename } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"things":[{"__typename":"Draft"},{"__typename":"New"},{}]}}`)},
		data:    `{"things":[null,null,null]}`,
		errors:  []string{"things[0]: the value has a type that is not in the schema [INTERNAL]", "things[1]: " + unfit, "things[2]: " + unfit},
	}})
}

func TestUnionMembersThatSubgraphsDisagreeOn(t *testing.T) {
	const both = `type Query { find: [Hit] @shareable } type Page @shareable { url: String } `
	supergraph := compose(t,
		fedtest.Schema{Name: "new", SDL: both + `type Clip { length: Int } union Hit = Page | Clip`},
		fedtest.Schema{Name: "old", SDL: both + `union Hit = Page`})
	runExchanges(t, supergraph, []exchange{{
		name:    "their fields are null, with an error",
		query:   `{ find { __typename ... on Clip { length } } }`,
		replies: map[string]reply{"new": says(`{"data":{"find":[{"__typename":"Clip"}]}}`)},
		data:    `{"find":[{"__typename":"Clip","length":null}]}`,
		errors:  []string{"find[0].length: Clip is not a member of Hit in every subgraph that shares this field [QUERY_PLANNING_FAILED]"},
	}})
}
