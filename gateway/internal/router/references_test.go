package router_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"regexp"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/gateway/internal/fedtest"
	"github.com/rungraph/rungraph/internal/e2e/interop"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// verdicts is what internal/e2e/node/references.mjs says of a case.
type verdicts struct {
	// Supergraph is Apollo's, or empty if it reports Errors.
	Supergraph string
	Errors     []string
	// Valid holds graphql-js's verdict on each operation.
	Valid []bool
}

type referenceCase struct {
	Subgraphs  []gateway.Subgraph
	Operations []string
}

// oddities are subgraphs at the edge of the rules. Some are valid and some are not; the references decide.
var oddities = []string{
	`interface Item { label: String } type Pen implements Item { label: String @deprecated } extend type Query { pen: Pen }`,
	`input Page { size: Int! } extend type Query { pens(page: Page = {}): Int }`,
	`enum Ink { RED } extend type Query { ink(of: Ink = "RED", many: [Int] = 1, whole: Int = 1.0, text: String = RED): Int }`,
	`extend type Query { wrong(n: Int = "one"): Int }`,
	`type Cheap @cost(weight: 3) @cacheTag(format: "cheap") { n: Int @cost(weight: -1) }
	 extend type Query { cheap(first: Int): [Cheap] @listSize(slicingArguments: ["first"], requireOneSlicingArgument: false) }`,
	`extend type Query { single: Int @listSize(assumedSize: 2) }`,
	`extend type Query { secret: Int @policy(policies: [["a", "b"], ["c"]]) @inaccessible }`,
	`type Lost @key(fields: "id") { id: ID! n(a: Int @fromContext(field: "$far { n }")): Int }
	 type Far @context(name: "far") { n: Int, lost: Lost } extend type Query { far: Far, lost: Lost }`,
	`type Near @context(name: "near") { n: Int!, kid: Kid } extend type Query { near: Near }
	 type Kid @key(fields: "id") { id: ID! n(a: Int @fromContext(field: "$near { n }")): Int }`,
}

var responseKey = regexp.MustCompile(`\b(\w+: )?(f\d+|__typename|mark|title)\b`)

// sloppy gives two fields of an operation the same response key, which may or may not make them conflict.
func sloppy(r *rand.Rand, query string) string {
	fields := responseKey.FindAllStringSubmatchIndex(query, -1)
	if len(fields) < 2 {
		return query
	}
	first := r.IntN(len(fields) - 1)
	for _, at := range [][]int{fields[first+1], fields[first]} {
		query = query[:at[0]] + "same: " + query[at[4]:]
	}
	return query
}

func TestWhatTheReferencesAcceptIsServedAlike(t *testing.T) {
	seeds := uint64(len(oddities))
	if os.Getenv("RUNGRAPH_SOAK") == "1" {
		seeds *= 20
	}
	for batch := range seeds / uint64(len(oddities)) {
		var cases []referenceCase
		var trials []trial
		for i, oddity := range oddities {
			seed := *firstSeed + batch*uint64(len(oddities)) + uint64(i)
			tr := trial{random: rand.New(rand.NewPCG(seed, 1))}
			schemas := fedtest.RandomSchemas(tr.random)
			var err error
			if tr.Federation, err = fedtest.New(schemas, seed, true); err != nil {
				t.Fatal(err)
			}
			tr.client = gqlparser.MustLoadSchema(&ast.Source{Input: newBench(t, tr.Supergraph, nil).engine.ClientSchema()})
			c := referenceCase{Subgraphs: fedtest.Subgraphs(schemas)}
			for range 3 * operationsPerSeed {
				c.Operations = append(c.Operations, sloppy(tr.random, tr.request().Query))
			}
			odd := fedtest.Schema{Name: "odd", SDL: "type Query { odd: Int } " + oddity}
			cases, trials = append(cases, c, referenceCase{Subgraphs: fedtest.Subgraphs([]fedtest.Schema{odd})}), append(trials, tr)
		}
		answers := interop.Ask[[]verdicts](t, "references.mjs", cases)
		for i, c := range cases {
			ours, err := gateway.Compose(c.Subgraphs)
			if theirs := answers[i]; (err == nil) != (theirs.Supergraph != "") {
				t.Errorf("we say %v, and Apollo says %q, of\n%v", err, theirs.Errors, c.Subgraphs)
			} else if err == nil {
				compareWithReferences(t, c, ours, theirs, trials[i/2])
			}
		}
	}
}

func compareWithReferences(t *testing.T, c referenceCase, ours string, theirs verdicts, tr trial) {
	own := newBench(t, ours, nil)
	if c.Operations == nil {
		newBench(t, theirs.Supergraph, nil)
		return
	}
	for i, query := range c.Operations {
		_, err := own.engine.Prepare(t.Context(), &wire.Request{Query: query})
		refusal, _ := errors.AsType[*wire.Refusal](err)
		if valid := refusal == nil || refusal.Errors[0].Extensions["code"] != wire.CodeValidationFailed; valid != theirs.Valid[i] {
			t.Errorf("graphql-js finds it valid: %t; we say %v of\n%s", theirs.Valid[i], err, query)
		}
	}
	apollo := newBench(t, theirs.Supergraph, tr.Connect)
	for range operationsPerSeed {
		if _, err := agree(t.Context(), apollo.engine, tr.Federation, tr.request()); err != nil {
			t.Fatalf("on Apollo's supergraph: %v", err)
		}
	}
}

func TestLeavesAreWrittenAsGraphQLJSWritesThem(t *testing.T) {
	numbers := []string{"12", "12.5", "12.0", "-7", "1e3", "1e-1", "2147483647", "2147483648", "-2147483648", "-2147483649", "1e400"}
	want := interop.Ask[map[string][]json.RawMessage](t, "leaves.mjs", numbers)
	for _, leaf := range []string{"Int", "ID"} {
		b := newBench(t, compose(t, fedtest.Schema{Name: "a", SDL: "type Query { n: " + leaf + " }"}), nil)
		for i, number := range numbers {
			b.subgraphs["a"].reply = says(`{"data":{"n":` + number + `}}`)
			got := b.ask(t.Context(), t, &wire.Request{Query: "{ n }"})
			if got.Data != `{"n":`+string(want[leaf][i])+`}` || (got.Errors != nil) != (string(want[leaf][i]) == "null") {
				t.Errorf("%s as %s: got %v, want %s", number, leaf, got, want[leaf][i])
			}
		}
	}
}

func TestTypenameConflictsOnlyByItsName(t *testing.T) {
	b := newBench(t, compose(t, fedtest.Schema{Name: "a", SDL: `
		type Query { pet: Pet } union Pet = Cat | Dog type Cat { name: String! } type Dog { name: String!, nick: String, age: Int }`}), nil)
	b.subgraphs["a"].reply = says(`{"data":{"pet":{"__typename":"Cat"}}}`)
	for dog, valid := range map[string]bool{"a: name": true, "a: nick": true, "a: age": true, "a: name a: __typename": false} {
		got := b.ask(t.Context(), t, &wire.Request{Query: "{ pet { ... on Cat { a: __typename } ... on Dog { " + dog + " } } }"})
		if (got.Data == `{"pet":{"a":"Cat"}}`) != valid {
			t.Errorf("%s: got %v", dog, got)
		}
	}
}
