package compute_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/subgraphs/compute"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

func TestEveryCandidateIsExplained(t *testing.T) {
	g, c := start(t)
	for id, changes := range map[string]vars{
		"stale": nil, "fit-b": nil, "fit-a": nil, "queued": nil, "drained": nil,
		"far":   {"region": "ap-south", "pricePerHourUsd": "9"},
		"small": {"vramGb": 8, "gpuType": "T4"},
		"open":  {"securityBoundary": "SHARED"},
	} {
		upsert(c, with(vars{"id": id}, changes)).OK()
	}
	report(c, "stale", 0, 0).OK()
	g.Clock.Advance(6 * time.Minute)
	report(c, "queued", 1, 3).OK()
	move(c, "computePoolDrain", "drained").OK()

	need := vars{"regions": []string{"US-East"}, "gpuTypes": []string{"A100"}, "minSecurityBoundary": "TENANT", "maxPricePerHourUsd": 2.5}
	preview := c.Do(`query($input: PlacementInput!) { placementPreview(input: $input) { `+decision+` } placements { totalCount } }`,
		vars{"input": with(someNeed, need)}).OK().Want("placements.totalCount", `0`)
	placed := place(c, need).OK().
		Want("p.placement.chosenPoolId", `"fit-a"`).
		Want("p.placement.candidates.*.poolId", `["fit-a", "fit-b", "queued", "drained", "far", "open", "small", "stale"]`).
		Want("p.placement.candidates.*.score", `["62.5", "62.5", "77.5", null, null, null, null, null]`).
		Want("p.placement.candidates.*.rejections.*.reason",
			`[[], [], [], ["STATE"], ["REGION", "PRICE"], ["SECURITY_BOUNDARY"], ["GPU_TYPE", "VRAM"], ["STALE_TELEMETRY"]]`).
		Want("p.placement.candidates.6.rejections.1.message", `"has 8 GB of VRAM, and the model needs 10"`)
	if diff := cmp.Diff(preview.Get("placementPreview.candidates"), placed.Get("p.placement.candidates")); diff != "" {
		t.Errorf("the preview differs from the decision:\n%s", diff)
	}
}

func TestWeightsTradeWaitForPrice(t *testing.T) {
	for settings, want := range map[string]string{"": `"dear"`, "price_weight: 100": `"cheap"`} {
		c := subgraphtest.Start(t, compute.New(), subgraphtest.Options{Settings: settings}).Admin("acme")
		upsert(c, vars{"id": "dear", "pricePerHourUsd": 5}).OK()
		place(c, nil).OK()
		upsert(c, vars{"id": "cheap", "pricePerHourUsd": 1}).OK()
		place(c, nil).Want("p.placement.chosenPoolId", want)
	}
}

func TestAKeyPlacesOnce(t *testing.T) {
	_, c := start(t)
	upsert(c, nil).OK()
	ids := make([]string, 20)
	var callers sync.WaitGroup
	for i := range ids {
		callers.Go(func() {
			ids[i] = place(c, vars{"idempotencyKey": "k", "reason": fmt.Sprint("try ", i)}).Text("p.placement.id")
		})
	}
	callers.Wait()
	if distinct := slices.Compact(ids); len(distinct) != 1 {
		t.Errorf("one key gave the placements %v", distinct)
	}
	place(c, vars{"idempotencyKey": "k", "vramGb": 11}).Refused("CONFLICT", "input.idempotencyKey")
	c.Do(`{ placements { totalCount } }`, nil).Want("placements.totalCount", `1`)
}

func modelSize(model int) int { return 5 + model*7%40 }

// The clock stands still, so the order of use cannot lean on it.
func TestPlacementsAgreeWithAnLRU(t *testing.T) {
	_, c := start(t)
	upsert(c, vars{"vramGb": 120}).OK()
	random := rand.New(rand.NewPCG(1, 2))
	var recent []int // oldest first
	for i := range 2000 {
		model, want := random.IntN(12), "PLACED_COLD"
		if at := slices.Index(recent, model); at >= 0 {
			recent, want = slices.Delete(recent, at, at+1), "PLACED_WARM"
		}
		recent = append(recent, model)
		used := 0
		for at, kept := range slices.Backward(recent) {
			if used += modelSize(kept); used > 120 {
				recent = recent[at+1:]
				break
			}
		}
		if got := place(c, vars{"model": fmt.Sprint(model), "vramGb": modelSize(model)}).Text("p.placement.outcome"); got != want {
			t.Fatalf("request %d, for model %d, was %s; the LRU holds %v", i, model, got, recent)
		}
	}
}

func TestConcurrentPlacementsNeverOverfill(t *testing.T) {
	g, c := start(t)
	replica := subgraphtest.Start(t, compute.New(), subgraphtest.Options{URL: g.URL, Clock: g.Clock}).Admin("acme")
	upsert(c, nil).OK()
	var callers sync.WaitGroup
	for i := range 120 {
		callers.Go(func() {
			var used int
			[]subgraphtest.Client{c, replica}[i%2].Do(`mutation($input: PlacementInput!) { p: placementDecide(input: $input) { placement { chosenPool { vramUsedGb } } } }`,
				vars{"input": with(someNeed, vars{"model": fmt.Sprint(i % 30), "vramGb": modelSize(i % 30)})}).Decode("p.placement.chosenPool.vramUsedGb", &used)
			if used == 0 || used > 80 {
				t.Errorf("the pool of 80 GB holds %d", used)
			}
		})
	}
	callers.Wait()
}
