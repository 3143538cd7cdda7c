package compute_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/compute"
	"github.com/rungraph/rungraph/subgraphs/compute/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

func TestAttachedToAnotherApplicationsRows(t *testing.T) {
	url := dbtest.URL(t)
	dbtest.Specified(t, url, "compute")
	dbtest.Exec(t, url,
		`INSERT INTO "ComputePools" ("PoolId", "TenantId", "Kind", "State", "Region", "SecurityBoundary", "GpuType", "GpuCount", "VramGb", "CpuCores", "RamGb", "PricePerHourUsd", "ColdStartSeconds", "EndpointRef")
		 VALUES ('gpu', 'acme', 99, 10, 'us', 0, 'A100', 1, 80, 8, 64, 2.5000, 30, 'ref')`,
		`INSERT INTO "PlacementDecisions" VALUES
		 ('0A000000-0000-4000-8000-000000000001', 'acme', 'd', NULL, 'not json', '[{"pool": "gpu"}]', 'gpu', 0, '2026-01-01T12:00:00+05:45'),
		 ('0A000000-0000-4000-8000-000000000002', 'acme', 'd', NULL, '{"gpus": 2}', '{}', 'gone', 7, '2026-01-01T07:00:00Z')`)
	c := subgraphtest.Start(t, compute.New(), subgraphtest.Options{URL: url, Attach: true, Codes: store.Codes{
		"ComputePoolState": {"10": "READY"}, "PlacementOutcome": {"0": "PLACED_WARM"},
	}}).Admin("acme")

	c.Do(`{ placements { nodes { id outcome decidedAt requirementsJson requirements { model } candidates { poolId } history { totalCount }
		chosenPoolId chosenPool { kind state pricePerHourUsd cachedModels { model } } } } }`, nil).OK().Want("placements.nodes", `[
		{"id": "0a000000-0000-4000-8000-000000000002", "outcome": "UNKNOWN", "decidedAt": "2026-01-01T07:00:00Z",
		 "requirementsJson": {"gpus": 2}, "requirements": null, "candidates": null, "history": null, "chosenPoolId": "gone", "chosenPool": null},
		{"id": "0a000000-0000-4000-8000-000000000001", "outcome": "PLACED_WARM", "decidedAt": "2026-01-01T06:15:00Z",
		 "requirementsJson": "not json", "requirements": null, "candidates": null, "history": null, "chosenPoolId": "gpu",
		 "chosenPool": {"kind": "UNKNOWN", "state": "READY", "pricePerHourUsd": "2.5", "cachedModels": []}}]`)
	c.Do(`{ placements(filter: {outcomes: [UNKNOWN]}) { nodes { chosenPoolId } } }`, nil).Want("placements.nodes.*.chosenPoolId", `["gone"]`)
	c.Do(`query($input: PlacementInput!) { placementPreview(input: $input) { chosenPoolId } }`, vars{"input": someNeed}).
		Want("placementPreview.chosenPoolId", `"gpu"`)
	place(c, nil).Failed("READ_ONLY")
}

func TestSeedHasEveryStateAndKeepsTheRules(t *testing.T) {
	g, c := start(t)
	g.Seed(60)
	r := c.Do(`{ computePools { nodes { kind state securityBoundary vramGb vramUsedGb } }
		placements(first: 1000) { nodes { outcome run { id } requirements { model } candidates { poolId } } } }`, nil).OK()
	for path, members := range map[string][]string{
		"computePools.nodes.*.kind": domain.Spot.Members(), "computePools.nodes.*.state": domain.Ready.Members(),
		"computePools.nodes.*.securityBoundary": domain.SharedBoundary.Members(), "placements.nodes.*.outcome": domain.PlacedWarm.Members(),
	} {
		for _, member := range members {
			if !slices.Contains(r.Texts(path), member) {
				t.Errorf("no %s is %s", path, member)
			}
		}
	}
	var pools []struct{ VramGb, VramUsedGb int }
	r.Decode("computePools.nodes", &pools)
	for _, pool := range pools {
		if pool.VramUsedGb > pool.VramGb {
			t.Errorf("a pool is overfull: %+v", pool)
		}
	}
	if all, typed := len(r.Texts("placements.nodes.*.outcome")), len(r.Texts("placements.nodes.*.candidates.0.poolId")); typed != all {
		t.Errorf("%d of %d placements have typed candidates", typed, all)
	}
}

func TestPurgeRemovesExactlyWhatIsDue(t *testing.T) {
	g, c := start(t)
	upsert(c, nil).OK()
	place(c, vars{"idempotencyKey": "k"}).OK()
	place(g.Admin("globex"), nil).OK()
	g.Clock.Advance(time.Second)
	kept := place(c, nil).OK().Text("p.placement.id")
	g.Clock.Advance(90 * 24 * time.Hour)

	for _, step := range []struct {
		dryRun       bool
		purged, left int
	}{{true, 2, 2}, {false, 2, 1}, {false, 0, 1}} {
		purged, err := g.Service.Purge(t.Context(), g.DB, step.dryRun)
		left := c.Do(`{ placements { nodes { id } } }`, nil).Texts("placements.nodes.*.id")
		if err != nil || purged[0].Rows != step.purged || len(left) != step.left || left[0] != kept {
			t.Errorf("%+v: purged %v, left %v, error %v", step, purged, left, err)
		}
	}
	if entries, err := store.From[command.HistoryEntry](g.DB.AcrossTenants()).Count(t.Context()); entries != 2 {
		t.Errorf("%d history entries are left, want the pool's and the kept placement's; error %v", entries, err)
	}
	place(c, vars{"idempotencyKey": "k", "vramGb": 11}).OK()
}
