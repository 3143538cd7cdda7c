package router_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

func TestOutages(t *testing.T) {
	const (
		catalogDown = "subgraph catalog is down [UNAVAILABLE catalog]"
		stockDown   = "subgraph stock is down [UNAVAILABLE stock]"
	)
	runExchanges(t, compose(t, shop...), []exchange{{
		name:    "a subgraph's fields are null and the others' stand",
		query:   `{ items { count price } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"items":[{"id":"1"}]}}`), "stock": unavailable("stock"), "prices": says(`{"data":{"_entities":[{"price":5}]}}`)},
		data:    `{"items":[{"count":null,"price":5}]}`,
		errors:  []string{"items[0].count: " + stockDown},
	}, {
		name:    "a shared root answers from those that are up",
		query:   `{ item(id: "1") { id name count } }`,
		replies: map[string]reply{"catalog": unavailable("catalog"), "stock": says(`{"data":{"item":{"id":"1","count":3}}}`)},
		data:    `{"item":{"id":"1","name":null,"count":3}}`,
		errors:  []string{"item.name: " + catalogDown},
	}, {
		name:    "the standby brings the key, for the client and for a third subgraph",
		query:   `{ item(id: "1") { id name price } }`,
		replies: map[string]reply{"catalog": unavailable("catalog"), "stock": says(`{"data":{"item":{"id":"1"}}}`), "prices": says(`{"data":{"_entities":[{"price":5}]}}`)},
		data:    `{"item":{"id":"1","name":null,"price":5}}`,
		errors:  []string{"item.name: " + catalogDown},
	}, {
		name:    "shared fields alone lose nothing",
		query:   `{ item(id: "1") { id } }`,
		replies: map[string]reply{"catalog": unavailable("catalog"), "stock": says(`{"data":{"item":{"id":"1"}}}`)},
		data:    `{"item":{"id":"1"}}`,
	}, {
		name:    "the standby is not asked while the first is up",
		query:   `{ item(id: "1") { id } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"item":null}}`)},
		data:    `{"item":null}`, calls: []string{"catalog"},
	}, {
		name:    "with all down, each is named",
		query:   `{ item(id: "1") { name count } }`,
		replies: map[string]reply{"catalog": unavailable("catalog"), "stock": unavailable("stock")},
		data:    `{"item":null}`,
		errors:  []string{"item: " + catalogDown, "item: " + stockDown},
	}, {
		name:    "a field whose requirement is down names the subgraph that is",
		query:   `{ item(id: "1") { count postage } }`,
		replies: map[string]reply{"catalog": unavailable("catalog"), "stock": says(`{"data":{"item":{"count":3,"id":"1"}}}`)},
		data:    `{"item":{"count":3,"postage":null}}`,
		errors:  []string{"item.postage: " + catalogDown},
	}, {
		name:    "an answer that is cut off leaves nothing",
		query:   `{ items { id } }`,
		replies: map[string]reply{"catalog": says(`{"data":{"items":[{"id":"1"}]}`)},
		data:    `{"items":null}`,
		errors:  []string{"items: subgraph catalog sent an answer that cannot be read: the JSON ends early [UNAVAILABLE catalog]"},
	}, {
		name:  "an unexpected error or a panic shows no detail",
		query: `{ item { name count } }`,
		replies: map[string]reply{
			"catalog": func(context.Context, *execute.Call) (string, error) { panic("secret") },
			"stock":   func(context.Context, *execute.Call) (string, error) { return "", errors.New("secret") },
		},
		data:   `{"item":null}`,
		errors: []string{"item: subgraph catalog did not answer [UNAVAILABLE catalog]", "item: subgraph stock did not answer [UNAVAILABLE stock]"},
	}})
}

func TestMutations(t *testing.T) {
	runExchanges(t, compose(t, shop...), []exchange{{
		name:    "one that is cut off is not sent again, and the next still runs",
		query:   `mutation { add { id } restock }`,
		replies: map[string]reply{"catalog": says(`{"data":{"ad`), "stock": says(`{"data":{"restock":1}}`)},
		data:    `{"add":null,"restock":1}`,
		errors:  []string{"add: subgraph catalog sent an answer that cannot be read: the JSON ends early; the outcome of the mutation is unknown [UNAVAILABLE catalog]"},
		calls:   []string{"catalog", "stock"},
	}, {
		name:    "none runs after a non-null one has failed",
		query:   `mutation { drop restock add { id } }`,
		replies: map[string]reply{"catalog": says(`{"data":null,"errors":[{"message":"locked","path":["drop"]}]}`)},
		data:    `null`,
		errors:  []string{"drop: locked [catalog]"},
		calls:   []string{"catalog"},
	}, {
		name:  "each joins fresh values",
		query: `mutation { a: add { count } b: add { count } }`,
		replies: map[string]reply{
			"catalog": says(`{"data":{"a":{"id":"1"}}}`, `{"data":{"b":{"id":"1"}}}`),
			"stock":   says(`{"data":{"_entities":[{"count":1}]}}`, `{"data":{"_entities":[{"count":2}]}}`),
		},
		data: `{"a":{"count":1},"b":{"count":2}}`,
	}})
}

func hangs(ctx context.Context, _ *execute.Call) (string, error) {
	<-ctx.Done()
	return "", ctx.Err()
}

func TestHealthyFieldsComeBackByTheDeadline(t *testing.T) {
	b := newBench(t, compose(t, shop...), nil)
	b.subgraphs["catalog"].reply = says(`{"data":{"item":{"name":"Lamp","id":"1"}}}`)
	b.subgraphs["stock"].reply = hangs
	b.subgraphs["prices"].reply = func(ctx context.Context, _ *execute.Call) (string, error) {
		return `{"data":{"_entities":[{"price":5}]}}`, ctx.Err()
	}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		want := summary{`{"item":{"name":"Lamp","count":null,"price":5}}`, []string{
			"item.count: the wait for subgraph stock exceeds the limit of 1m0s (setting limits.time) [LIMIT_EXCEEDED stock]",
		}}
		if diff := cmp.Diff(want, b.ask(ctx, t, &wire.Request{Query: `{ item { name count price } }`})); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestAKeyFromASlowerSubgraphIsWaitedFor(t *testing.T) {
	b := newBench(t, compose(t, shop...), nil)
	b.subgraphs["catalog"].reply = unavailable("catalog")
	b.subgraphs["stock"].reply = after(time.Second, `{"data":{"item":{"count":3,"id":"1"}}}`)
	b.subgraphs["prices"].reply = says(`{"data":{"_entities":[{"price":5}]}}`)
	synctest.Test(t, func(t *testing.T) {
		if got := b.ask(t.Context(), t, &wire.Request{Query: `{ item { name count price } }`}); got.Data != `{"item":{"name":null,"count":3,"price":5}}` {
			t.Errorf("got %v", got)
		}
	})
}

func TestEventsAreJoinedFreshAndInOrder(t *testing.T) {
	b := newBench(t, compose(t, shop...), nil)
	restart := wire.Refuse(0, wire.CodeUnavailable, "restarting")
	b.subgraphs["catalog"].events = []string{
		`{"data":{"added":{"name":"a","id":"1"}}}`, `{"data":{"added":{"name":"b","id":"1"}}}`,
		`{"errors":[{"message":"lost"}]}`, `{"data":{"added":{"name":"c","id":"1"}}}`,
	}
	b.subgraphs["catalog"].end = restart
	b.subgraphs["stock"].reply = says(`{"data":{"_entities":[{"count":1}]}}`, `{"data":{"_entities":[{"count":2}]}}`, `{}`)
	operation, err := b.engine.Prepare(t.Context(), &wire.Request{Query: `subscription($n: Int) { added(after: $n) { name count } }`, Variables: []byte(`{"n":4}`)})
	if err != nil {
		t.Fatal(err)
	}
	var got []summary
	err = operation.Subscribe(t.Context(), func(event []byte) error {
		got = append(got, summarize(t, event))
		return nil
	})
	want := []summary{
		{Data: `{"added":{"name":"a","count":1}}`},
		{Data: `{"added":{"name":"b","count":2}}`},
		{`{"added":null}`, []string{"added: lost [catalog]"}},
		{`{"added":{"name":"c","count":null}}`, []string{"added.count: subgraph stock returned no data [UNAVAILABLE stock]"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !errors.Is(err, restart) || b.calls[0] != `catalog {"n":4}` {
		t.Errorf("the stream began with %s and ended with %v", b.calls[0], err)
	}
}

// Whatever a subgraph sends, the client gets JSON on one line, and nothing of a body that is not JSON.
func FuzzSubgraphResponses(f *testing.F) {
	const root = `{"data":{"items":[{"id":"1","name":"a","data":{"x":[1]},"tags":["t"],"grams":2}],"things":[{"__typename":"Note","text":"n"}]}}`
	const entities = `{"data":{"_entities":[{"code":"c","bins":[{"row":1},null],"postage":1}]},"errors":[{"message":"m","path":["_entities",0,"bins",1,"row"]}]}`
	f.Add(root, entities)
	f.Add(root, entities[:40])
	f.Add(root, `{"data":{"_entities":[null]},"errors":[{"path":["_entities",-1]},{"path":["_entities",0,"bins",9,{}]}]}`)
	f.Add(`{"data":null,"errors":[{"message":"m","path":["items",0,"name","x"]}]}`, `[]`)
	b := newBench(f, compose(f, shop...), nil)
	f.Fuzz(func(t *testing.T, first, second string) {
		b.calls, b.subgraphs["catalog"].reply, b.subgraphs["stock"].reply = nil, says(first), says(second)
		got, err := answer(t.Context(), b.engine, &wire.Request{Query: `{ items { id name data tags code bins { row } postage } things { ... on Note { text } } }`})
		if err != nil || !json.Valid(got) || strings.ContainsAny(string(got), "\r\n") {
			t.Fatalf("got %s, %v", got, err)
		}
		if !json.Valid([]byte(first)) && !strings.HasPrefix(string(got), `{"data":{"items":null,"things":null},"errors":`) {
			t.Fatalf("got %s", got)
		}
	})
}
