package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/compute"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

// The engine needs a generated schema to run, and compute's is the smallest.
func seeded(t *testing.T, options subgraphtest.Options) (*subgraphtest.Subgraph, subgraphtest.Client) {
	g := subgraphtest.Start(t, compute.New(), options)
	g.Seed(45)
	return g, g.Admin("acme")
}

func TestOnlyTheSchemaNeedsNoToken(t *testing.T) {
	g, _ := seeded(t, subgraphtest.Options{})
	sdl := g.Anonymous().Do(`{ __typename _service { sdl } }`, nil).OK().Text("_service.sdl")
	if len(sdl) != len(g.Service.SDL()) {
		t.Errorf("_service has %d bytes, and Service.SDL %d", len(sdl), len(g.Service.SDL()))
	}
	for _, query := range []string{
		`{ _service { sdl } computePools { totalCount } }`, `{ _service: viewer { tenant } }`, `{ ... { viewer { tenant } } }`,
		`{ _entities(representations: [{__typename: "ComputePool", id: "l4-eu"}]) { __typename } }`, `{ __schema { types { name } } }`, `{ nonsense`,
	} {
		g.Anonymous().Do(query, nil).Failed("UNAUTHENTICATED")
	}
}

func TestAMalformedArgumentIsNamed(t *testing.T) {
	_, c := seeded(t, subgraphtest.Options{})
	ofPools := c.Do(`{ computePools(first: 1) { pageInfo { endCursor } } }`, nil).Text("computePools.pageInfo.endCursor")
	for field, argument := range map[string]string{
		`placement(id: "7") { id }`:                                                                                          "id",
		`run(id: "x00000000-0000-4000-8000-000000000001x") { id }`:                                                           "id",
		`computePool(id: "") { id }`:                                                                                         "id",
		`placements(first: -1) { totalCount }`:                                                                               "first",
		`placements(first: 1001) { totalCount }`:                                                                             "first",
		`placements(after: "!") { totalCount }`:                                                                              "after",
		`placements(after: "` + ofPools + `") { totalCount }`:                                                                "after",
		`placements(filter: {during: {from: "yesterday"}}) { totalCount }`:                                                   "filter.during.from",
		`_entities(representations: [{__typename: "Nothing"}]) { __typename }`:                                               "representations",
		`placementPreview(input: {deploymentId: "d", model: "m", vramGb: 0}) { outcome }`:                                    "input.vramGb",
		`placementPreview(input: {deploymentId: "d", model: "m", vramGb: 1, maxPricePerHourUsd: "1e999999999"}) { outcome }`: "input.maxPricePerHourUsd",
	} {
		r := c.Do(`{ x: `+field+` viewer { tenant } }`, nil).Want("viewer.tenant", `"acme"`)
		if r.Failed("BAD_USER_INPUT"); len(r.Errors) != 1 || r.Errors[0].Extensions["argument"] != argument || r.Errors[0].Path.String() != "x" {
			t.Errorf("%s: want an error at x for %s, got %s", field, argument, r)
		}
	}
}

func TestABadRepresentationSparesTheOthers(t *testing.T) {
	_, c := seeded(t, subgraphtest.Options{})
	id := c.Do(`{ placements(first: 1) { nodes { id } } }`, nil).Text("placements.nodes.0.id")
	r := c.Do(`query($r: [_Any!]!) { _entities(representations: $r) { __typename ... on Placement { __typename id } } }`, gqltest.Vars{"r": []gqltest.Vars{
		{"__typename": "Placement"}, {"__typename": "Placement", "id": "{" + strings.ToUpper(id) + "}"}, {"__typename": "Placement", "id": "7"},
	}}).Want("_entities", fmt.Sprintf(`[null, {"__typename": "Placement", "id": %q}, null]`, id))
	if r.Failed("BAD_USER_INPUT"); len(r.Errors) != 2 || strings.Count(r.String(), `"__typename":`) != 1 {
		t.Errorf("want two errors and each key once, got %s", r)
	}
}

func TestNumberLiteralsKeepTheirDigits(t *testing.T) {
	_, c := seeded(t, subgraphtest.Options{})
	const preview = `{ placementPreview(input: {deploymentId: "d", model: "m", vramGb: 1, maxPricePerHourUsd: %s}) { outcome } }`
	for _, query := range []string{
		fmt.Sprintf(preview, "5.00000000000000000001"),
		`query($p: Decimal = 5.00000000000000000001) ` + fmt.Sprintf(preview, "$p"),
	} {
		if message := c.Do(query, nil).Failed("BAD_USER_INPUT"); !strings.Contains(message, "4 decimal places") {
			t.Errorf("%s: got %q", query, message)
		}
	}
	c.Do(fmt.Sprintf(preview, "5"), nil).OK()
}

func TestEachMutationReadsAfresh(t *testing.T) {
	_, c := seeded(t, subgraphtest.Options{})
	const models = `{ pool { cachedModels { model } } }`
	c.Do(`mutation { a: computePoolSuspend(id: "l40s-us") `+models+` b: computePoolModelWarm(id: "l40s-us", input: {model: "new", vramGb: 1}) `+models+` }`, nil).
		Want("a.pool.cachedModels", `[]`).Want("b.pool.cachedModels", `[{"model": "new"}]`)
}

func TestOnlyAFlawlessAnswerThatIgnoresItsCallerIsImpersonal(t *testing.T) {
	g, _ := seeded(t, subgraphtest.Options{})
	for query, want := range map[string]bool{
		`{ computePools { nodes { id placements { totalCount } } } }`: true,
		`{ computePools { nodes { availableActions { enabled } } } }`: false,
		`{ viewer { subject } }`:                             false,
		`{ computePools(after: "nonsense") { totalCount } }`: false,
	} {
		operation, err := g.Engine.Prepare(t.Context(), &wire.Request{Query: query, Identity: &wire.Identity{Tenant: "acme", Roles: []string{"viewer"}}})
		if err != nil {
			t.Fatal(err)
		}
		if response := operation.Execute(t.Context(), nil); operation.(wire.Sharer).Impersonal() != want {
			t.Errorf("%s: want %t for %s", query, want, response)
		}
	}
}

func TestWorkIsBoundedAsItHappens(t *testing.T) {
	nested := `{ placements { nodes { chosenPool { placements { nodes { chosenPool { placements { nodes { candidatesJson } } } } } } } } }`
	for setting, lower := range map[string]func(*limits.Limits){
		"limits.objects":        func(l *limits.Limits) { l.Objects = 500 },
		"limits.response_bytes": func(l *limits.Limits) { l.ResponseBytes = 200_000 },
	} {
		bounds := limits.Default()
		lower(&bounds)
		_, c := seeded(t, subgraphtest.Options{Limits: &bounds})
		if message := c.Do(nested, nil).Want("", `null`).Failed("LIMIT_EXCEEDED"); !strings.Contains(message, setting) {
			t.Errorf("got %q", message)
		}
		c.Do(`{ placements { nodes { chosenPool { id } } } }`, nil).OK()
	}
}

func TestADatabaseErrorIsMasked(t *testing.T) {
	g, c := seeded(t, subgraphtest.Options{})
	dbtest.Exec(t, g.URL, `DROP TABLE "PoolModelCache"`)
	r := c.Do(`{ computePool(id: "h100-us") { id cachedModels { model } } }`, nil).Want("computePool", `{"id": "h100-us", "cachedModels": null}`)
	if message := r.Failed("INTERNAL"); message != "compute: internal error" {
		t.Errorf("got %q", message)
	}
}
