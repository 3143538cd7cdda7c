package compute_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/compute"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

type vars = gqltest.Vars

const userErrors = `userErrors { code field message }`

func start(t testing.TB) (*subgraphtest.Subgraph, subgraphtest.Client) {
	g := subgraphtest.Start(t, compute.New(), subgraphtest.Options{})
	return g, g.Admin("acme")
}

func with(base, changes vars) vars {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	return merged
}

var somePool = vars{
	"id": "default", "kind": "DEDICATED", "region": "us-east", "securityBoundary": "TENANT", "gpuType": "A100", "gpuCount": 1,
	"vramGb": 80, "cpuCores": 16, "ramGb": 128, "pricePerHourUsd": "2.5", "coldStartSeconds": 60, "endpointRef": "https://pool.example",
}

const upsertPool = `mutation($input: ComputePoolInput!, $version: String) {
	computePoolUpsert(input: $input, expectedVersion: $version) { pool { id state version region } ` + userErrors + ` } }`

func upsert(c subgraphtest.Client, changes vars) *gqltest.Response {
	return c.Do(upsertPool, vars{"input": with(somePool, changes)})
}

var someNeed = vars{"deploymentId": "chat", "model": "m", "vramGb": 10}

const decision = `outcome chosenPoolId candidates { poolId chosen warm score evicts rejections { reason message } }`

func place(c subgraphtest.Client, changes vars) *gqltest.Response {
	return c.Do(`mutation($input: PlacementInput!) { p: placementDecide(input: $input) { placement { id `+decision+` } `+userErrors+` } }`,
		vars{"input": with(someNeed, changes)})
}

func report(c subgraphtest.Client, id string, utilization any, queue int) *gqltest.Response {
	return c.Do(`mutation($id: ID!, $input: UtilizationReportInput!) {
		r: computePoolUtilizationReport(id: $id, input: $input) { pool { version rowVersion utilization } `+userErrors+` } }`,
		vars{"id": id, "input": vars{"utilization": utilization, "queueDepth": queue}})
}

func move(c subgraphtest.Client, mutation, id string) *gqltest.Response {
	return c.Do(`mutation($id: ID!) { m: `+mutation+`(id: $id, reason: "maintenance") { pool { state } `+userErrors+` } }`, vars{"id": id})
}

func cached(c subgraphtest.Client, id string) []string {
	return c.Do(`query($id: ID!) { computePool(id: $id) { cachedModels { model } } }`, vars{"id": id}).OK().Texts("computePool.cachedModels.*.model")
}

func TestCodesNeverChange(t *testing.T) {
	for enum, want := range map[graph.Enum][]string{
		domain.Dedicated:      {"DEDICATED", "SHARED", "SERVERLESS", "SPOT"},
		domain.Ready:          {"READY", "COLD", "DRAINING", "OFFLINE", "RETIRED"},
		domain.SharedBoundary: {"SHARED", "TENANT", "ISOLATED"},
		domain.PlacedWarm:     {"PLACED_WARM", "PLACED_COLD", "NO_CAPACITY", "NO_ELIGIBLE_POOL"},
	} {
		if got := enum.Members(); !slices.Equal(got, want) {
			t.Errorf("%T has %v, want %v", enum, got, want)
		}
	}
}
