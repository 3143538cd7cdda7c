package router_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/gateway/internal/fedtest"
	"github.com/rungraph/rungraph/gateway/internal/router"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// inParts returns the parts of a response, and calls each, if it is given, as they come.
func inParts(ctx context.Context, e *router.Engine, request *wire.Request, each func(part string)) (parts [][]byte, err error) {
	operation, err := e.Prepare(ctx, request)
	if err != nil {
		return nil, err
	}
	parter, ok := operation.(wire.Parter)
	if !ok {
		whole, err := answer(ctx, e, request)
		return [][]byte{whole}, err
	}
	err = parter.ExecuteInParts(ctx, func(part []byte) error {
		if parts = append(parts, slices.Clone(part)); each != nil {
			each(string(part))
		}
		return nil
	})
	return parts, err
}

func TestRandomDeferredFragmentsMergeToTheWholeAnswer(t *testing.T) {
	for _, faults := range []bool{false, true} {
		split := 0
		forSeeds(t, 10, faults, func(tr trial) error {
			request := tr.request()
			request.Parts = []wire.Parts{wire.Parts2022, wire.PartsV02}[tr.random.IntN(2)]
			want, err := tr.Reference(request.Query, request.Variables)
			if err != nil {
				return err
			}
			parts, err := inParts(t.Context(), tr.engine, request, nil)
			if len(parts) > 1 {
				split++
			}
			merged, broken := fedtest.Merge(parts)
			if err = errors.Join(err, broken, merged.Compare(want), tr.Abuses()); err != nil {
				return fmt.Errorf("%w\n%s\n%s\n got %s\nwant %s", err, request.Query, request.Variables, bytes.Join(parts, []byte("\n     ")), want)
			}
			return nil
		})
		if split < 100 {
			t.Errorf("only %d answers came in parts", split)
		}
	}
}

var slowShop = []fedtest.Schema{
	{Name: "a", SDL: `type Query { pens: [Pen!]!, pen: Pen @shareable } type Pen @key(fields: "id") { id: ID! name: String! story: String }`},
	{Name: "b", SDL: `type Query { pen: Pen @shareable, news: String } type Pen @key(fields: "id") { id: ID! stock: Int! }`},
	{Name: "c", SDL: `type Pen @key(fields: "id") { id: ID! stock: Int! @external, left: Int @requires(fields: "stock"), price: Int }`},
}

// The slow fetch is let go only once the expected parts are out, so a gateway that waits for it never finishes.
func TestASlowFetchBehindADeferredFragmentDelaysNothingElse(t *testing.T) {
	for _, c := range []struct {
		query, slow string
		early       int
	}{
		{`{ pens { name ... @defer { stock } } }`, "stock", 1},
		{`{ pen { name ... @defer { stock } } }`, "stock", 1},
		{`{ pens { name } ... @defer { news } }`, "news", 1},
		{`{ pens { name ... @defer { story } } }`, "story", 1},
		{`{ pens { price ... @defer { left } } }`, "stock", 1},
		{`{ pens { ... @defer { stock } ... @defer { price } } }`, "stock", 2},
		{`{ pens { ... @defer { price ... @defer { stock } } } }`, "stock", 2},
	} {
		t.Run(c.query, func(t *testing.T) {
			f, err := fedtest.New(slowShop, 1, false)
			if err != nil {
				t.Fatal(err)
			}
			b, release := newBench(t, f.Supergraph, f.Connect), make(chan struct{})
			for _, s := range b.subgraphs {
				s.reply = func(ctx context.Context, call *execute.Call) (string, error) {
					if strings.Contains(call.Query, c.slow) {
						<-release
					}
					body, err := s.Subgraph.Fetch(ctx, call, nil)
					return string(body), err
				}
			}
			count := 0
			parts, err := inParts(t.Context(), b.engine, &wire.Request{Query: c.query, Parts: wire.PartsV02}, func(string) {
				if count++; count == c.early {
					close(release)
				}
			})
			merged, broken := fedtest.Merge(parts)
			want, _ := f.Reference(c.query, nil)
			if err = errors.Join(err, broken, merged.Compare(want)); err != nil || len(parts) <= c.early {
				t.Fatalf("%v in %s", err, parts)
			}
		})
	}
}

func TestTheFormatsOfParts(t *testing.T) {
	const down = `{"message":"subgraph b is down","locations":[{"line":1,"column":55}],"path":["pens",0,"stock"],"extensions":{"code":"UNAVAILABLE","service":"b"}}`
	for _, c := range []struct {
		name   string
		format wire.Parts
		stock  reply
		want   []string
	}{
		{"whole", wire.Whole, says(`{"data":{"_entities":[{"stock":3}]}}`), []string{`{"data":{"pens":[{"id":"1","stock":3}]}}`}},
		{"2022", wire.Parts2022, says(`{"data":{"_entities":[{"stock":3}]}}`), []string{
			`{"data":{"pens":[{"id":"1"}]},"hasNext":true}`,
			`{"incremental":[{"path":["pens",0],"label":"a\"b","data":{"stock":3}}],"hasNext":false}`,
		}},
		{"v0.2", wire.PartsV02, says(`{"data":{"_entities":[{"stock":3}]}}`), []string{
			`{"data":{"pens":[{"id":"1"}]},"pending":[{"id":"0","path":[],"label":"a\"b"}],"hasNext":true}`,
			`{"incremental":[{"id":"0","subPath":["pens",0],"data":{"stock":3}}],"completed":[{"id":"0"}],"hasNext":false}`,
		}},
		{"2022 fails", wire.Parts2022, unavailable("b"), []string{
			`{"data":{"pens":[{"id":"1"}]},"hasNext":true}`,
			`{"incremental":[{"path":["pens",0],"label":"a\"b","data":null,"errors":[` + down + `]}],"hasNext":false}`,
		}},
		{"v0.2 fails", wire.PartsV02, unavailable("b"), []string{
			`{"data":{"pens":[{"id":"1"}]},"pending":[{"id":"0","path":[],"label":"a\"b"}],"hasNext":true}`,
			`{"completed":[{"id":"0","errors":[` + down + `]}],"hasNext":false}`,
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, compose(t, slowShop...), nil)
			b.subgraphs["a"].reply, b.subgraphs["b"].reply = says(`{"data":{"pens":[{"id":"1"}]}}`), c.stock
			var got []string
			request := &wire.Request{Query: `{ pens { id } ... @defer(label: "a\"b") { pens { id   stock } } }`, Parts: c.format}
			parts, err := inParts(t.Context(), b.engine, request, nil)
			for _, part := range parts {
				got = append(got, string(part))
			}
			if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestDeferKeepsToItsRulesAndLimits(t *testing.T) {
	f, err := fedtest.New(slowShop, 1, false)
	if err != nil {
		t.Fatal(err)
	}
	b := newBench(t, f.Supergraph, f.Connect)
	for query, want := range map[string]string{
		`query($l: String) { ... @defer(label: $l) { news } }`:                "not a variable",
		`{ ... @defer(label: "a") { news } ... @defer(label: "a") { news } }`: `two fragments have the @defer label "a"`,
		`{ pens @stream { id } }`:                                             `Unknown directive "@stream"`,
	} {
		if _, err := inParts(t.Context(), b.engine, &wire.Request{Query: query, Parts: wire.PartsV02}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", query, err, want)
		}
	}

	var many strings.Builder
	for i := range 300 {
		fmt.Fprintf(&many, "... @defer { n%d: news } ", i)
	}
	parts, err := inParts(t.Context(), b.engine, &wire.Request{Query: "{" + many.String() + "}", Parts: wire.PartsV02}, nil)
	if merged, broken := fedtest.Merge(parts); errors.Join(err, broken) != nil || len(merged.Data.(map[string]any)) != 300 || len(b.calls) != 101 {
		t.Errorf("%d calls, %v, %v", len(b.calls), err, broken)
	}

	small := newBench(t, f.Supergraph, f.Connect, func(o *router.Options) { o.Limits.ResponseBytes = 3000 })
	parts, err = inParts(t.Context(), small.engine, &wire.Request{Query: "{" + many.String()[:strings.Index(many.String(), "... @defer { n60")] + "}", Parts: wire.PartsV02}, nil)
	if merged, broken := fedtest.Merge(parts); errors.Join(err, broken) != nil || !strings.Contains(merged.Errors.Error(), "limits.response_bytes") {
		t.Errorf("the parts are not limited in sum: %v, %v, %s", err, broken, parts)
	}
}
