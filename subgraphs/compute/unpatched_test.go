package compute_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/google/go-cmp/cmp"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/gql"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/resolver"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

// exchangesVariable names the file of the patched code's answers, in the run of the unpatched code.
const exchangesVariable = "RUNGRAPH_PATCHED_ANSWERS"

// exchange is an operation with its answer. The order of errors is not specified, so they are sorted.
type exchange struct {
	Query, Data string
	Errors      []string
}

// The test answers generated operations. It then generates this subgraph without the patches, in a
// copy of the module, and runs itself there to have gqlgen's own executor answer the same ones.
func TestRoundsAnswerAsUnpatchedGqlgenDoes(t *testing.T) {
	dbtest.Need(t, ddl.SQLite)
	g, admin := start(t)
	g.Seed(40)
	if path := os.Getenv(exchangesVariable); path != "" {
		compareWithGqlgen(t, g, path)
		return
	}

	exchanges := exchangeAll(t, g, generatedOperations(admin), func(query string) *gqltest.Response { return admin.Do(query, nil) })
	var whole, failed int
	for _, e := range exchanges {
		if e.Data == "" {
			t.Fatalf("%s did not run: %v", e.Query, e.Errors)
		} else if len(e.Errors) > 0 {
			failed++
		} else {
			whole++
		}
	}
	if t.Logf("%d answers are whole, and %d have errors", whole, failed); min(whole, failed) < len(exchanges)/10 {
		t.Fatal("the operations are too much of one kind")
	}

	module := copyModule(t)
	path := filepath.Join(module, "answers.json")
	if err := os.WriteFile(path, []byte(graph.EncodeJSON(exchanges)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"run", "-ldflags=-s", "./internal/generate", "-unpatched", "compute"},
		{"test", "-vet=off", "-count=1", "./subgraphs/compute", "-run", t.Name()},
	} {
		step := exec.CommandContext(t.Context(), "go", args...)
		step.Dir, step.Env = module, append(os.Environ(), exchangesVariable+"="+path)
		if output, err := step.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%.20000s", strings.Join(args, " "), err, output)
		}
	}
}

func copyModule(t *testing.T) string {
	module := t.TempDir()
	for _, folder := range []string{
		"graph", "store", "migrations", "internal/generate", "internal/kernel", "internal/service", "internal/testkit", "subgraphs/internal", "subgraphs/compute",
	} {
		if err := os.CopyFS(filepath.Join(module, folder), os.DirFS(filepath.Join("../..", folder))); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range []string{"go.mod", "go.sum", "gqlgen.yml"} {
		text, err := os.ReadFile(filepath.Join("../..", file))
		if err == nil {
			err = os.WriteFile(filepath.Join(module, file), text, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return module
}

// generatedOperations returns queries with good and bad arguments, and now and then two mutations.
func generatedOperations(admin subgraphtest.Client) (operations []string) {
	known := admin.Do(`{ computePools { nodes { id } } placements(first: 3) { nodes { id run { id } } } }`, nil).OK()
	ids := func(path string) (literals []string) {
		for _, id := range append(known.Texts(path), "absent") {
			literals = append(literals, strconv.Quote(id))
		}
		return literals
	}
	pools, placements, runs := ids("computePools.nodes.*.id"), ids("placements.nodes.*.id"), ids("placements.nodes.*.run.id")
	entities := fmt.Sprintf(`{__typename: "ComputePool", id: %s}, {__typename: "Placement", id: %s}, {__typename: "Run", id: %s}`, pools[0], placements[0], runs[0])
	schema := gql.NewExecutableSchema(gql.Config{}).Schema()
	g := &gqltest.Generator{Schema: schema, Random: rand.New(rand.NewPCG(1, 2)), Without: []string{"_service", "computeFeed", "computeFeedHeads"}, Values: map[string][]string{
		"computePool.id": pools, "placement.id": placements, "run.id": runs,
		"first":                  {"0", "1", "2", "2", "3", "3", "3", "4", "4", "-1"},
		"placements.filter":      {"null", "{}", "{outcomes: [PLACED_COLD]}", "{outcomes: [PLACED_WARM, NO_CAPACITY]}", `{during: {from: "2026-01-01T00:00:00Z"}}`, `{during: {from: "soon"}}`},
		"placementPreview.input": {`{deploymentId: "chat", model: "m", vramGb: 8}`, `{deploymentId: "chat", model: "m", vramGb: 9000}`, `{deploymentId: "", model: "m", vramGb: 8}`},
		"representations":        {"[]", "[" + entities + "]", "[" + entities + `, {__typename: "Placement", id: "absent"}, {__typename: "Other"}]`},
	}}
	for i := range 600 {
		if i%20 > 0 {
			operations = append(operations, "query"+g.Selection(schema.Query, 5))
			continue
		}
		// A new entry of the history has a random id.
		changes := *g
		changes.Without = []string{"history"}
		pool, payload := pools[g.Random.IntN(len(pools))], schema.Types["ComputePoolPayload"]
		operations = append(operations, fmt.Sprintf("mutation { computePoolDrain(id: %s)%s computePoolResume(id: %[1]s)%[3]s }",
			pool, changes.Selection(payload, 4), changes.Selection(payload, 4)))
	}
	// The queries come first, so that they see no such entry.
	slices.SortStableFunc(operations, func(a, b string) int { return strings.Compare(b[:1], a[:1]) })
	return operations
}

// exchangeAll hides a table from a quarter of the operations, so that reads fail deep in their answers.
func exchangeAll(t *testing.T, g *subgraphtest.Subgraph, operations []string, do func(string) *gqltest.Response) (all []exchange) {
	for i, query := range operations {
		switch i {
		case len(operations) / 2:
			dbtest.Exec(t, g.URL, `ALTER TABLE "PoolModelCache" RENAME TO "Hidden"`)
		case len(operations) * 3 / 4:
			dbtest.Exec(t, g.URL, `ALTER TABLE "Hidden" RENAME TO "PoolModelCache"`)
		}
		var answer struct {
			Data   json.RawMessage
			Errors []json.RawMessage
		}
		if err := json.Unmarshal([]byte(do(query).String()), &answer); err != nil {
			t.Fatal(err)
		}
		e := exchange{Query: query, Data: string(graph.EncodeJSON(answer.Data))}
		if answer.Data == nil {
			e.Data = ""
		}
		for _, problem := range answer.Errors {
			e.Errors = append(e.Errors, string(graph.EncodeJSON(problem)))
		}
		slices.Sort(e.Errors)
		all = append(all, e)
	}
	return all
}

func compareWithGqlgen(t *testing.T, g *subgraphtest.Subgraph, path string) {
	var patched []exchange
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &patched)
	}
	if err != nil {
		t.Fatal(err)
	}
	var operations []string
	for _, e := range patched {
		operations = append(operations, e.Query)
	}
	for i, plain := range exchangeAll(t, g, operations, gqlgenClient(t, g)) {
		if diff := cmp.Diff(plain, patched[i]); diff != "" {
			t.Errorf("%s (-gqlgen +rounds):\n%s", plain.Query, diff)
		}
	}
}

// gqlgenClient takes only the wording of errors from our engine.
func gqlgenClient(t *testing.T, g *subgraphtest.Subgraph) func(string) *gqltest.Response {
	schema := gql.NewExecutableSchema(gql.Config{Resolvers: resolver.New(repo.Repo{DB: g.DB, Policy: domain.DefaultPolicy()})})
	needs, err := command.NeedsOf(schema.Schema())
	if err != nil {
		t.Fatal(err)
	}
	ours, err := g.Engine.Prepare(t.Context(), &wire.Request{Query: "{ __typename }"})
	if err != nil {
		t.Fatal(err)
	}
	run := executor.New(schema)
	run.SetErrorPresenter(ours.(interface {
		Present(context.Context, error) *gqlerror.Error
	}).Present)
	run.AroundFields(func(ctx context.Context, next graphql.Resolver) (any, error) {
		field := graphql.GetFieldContext(ctx)
		if field.Object != "Mutation" {
			return next(ctx)
		}
		ctx, err := command.Begin(ctx, field.Field.Name, field.Field.ArgumentMap(nil))
		if err != nil {
			return nil, err
		}
		return next(load.With(ctx, g.DB.Tenant("acme")))
	})
	return func(query string) *gqltest.Response {
		caller := &graph.Caller{Tenant: "acme", Subject: "admin-1", Roles: []graph.Role{graph.RoleAdmin}}
		ctx := graphql.StartOperationTrace(load.With(command.WithCaller(t.Context(), caller, command.Rules{Needs: needs}), g.DB.Tenant("acme")))
		operation, errs := run.CreateOperationContext(ctx, &graphql.RawParams{Query: query})
		if errs != nil {
			t.Fatal(errs)
		}
		respond, ctx := run.DispatchOperation(ctx, operation)
		return gqltest.Parse(t, []byte(graph.EncodeJSON(respond(ctx))))
	}
}
