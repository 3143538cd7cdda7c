package compute_test

import (
	"slices"
	"strings"
	"testing"
)

func TestTwoTenantsHaveAPoolOfOneName(t *testing.T) {
	g, acme := start(t)
	globex := g.Admin("globex")
	upsert(acme, vars{"region": "us-east"}).OK()
	upsert(globex, vars{"region": "eu-west"}).OK()
	place(acme, nil).OK()

	const query = `{ computePools { totalCount nodes { id region cachedModels { model } } } }`
	acme.Do(query, nil).Want("computePools", `{"totalCount": 1, "nodes": [{"id": "default", "region": "us-east", "cachedModels": [{"model": "m"}]}]}`)
	globex.Do(query, nil).Want("computePools", `{"totalCount": 1, "nodes": [{"id": "default", "region": "eu-west", "cachedModels": []}]}`)
	move(g.Admin("initech"), "computePoolDrain", "default").Refused("NOT_FOUND", "id")
}

func TestVersionFollowsEditsAndNotReports(t *testing.T) {
	_, c := start(t)
	first := upsert(c, nil).OK().Text("computePoolUpsert.pool.version")
	one, two := report(c, "default", "0.5", 1).OK(), report(c, "default", 0.75, 2).OK()
	if two.Text("r.pool.version") != first || one.Text("r.pool.rowVersion") == two.Text("r.pool.rowVersion") {
		t.Errorf("reports must change only the row's version: %s, then %s", one, two)
	}

	edit := func(id, region string, version any) vars {
		return vars{"input": with(somePool, vars{"id": id, "region": region}), "version": version}
	}
	c.Do(upsertPool, edit("default", "eu-west", first)).OK()
	c.Do(upsertPool, edit("default", "ap-south", first)).Refused("CONFLICT", "expectedVersion")
	c.Do(upsertPool, edit("other", "ap-south", first)).Refused("CONFLICT", "expectedVersion")
	c.Do(upsertPool, edit("default", "ap-south", nil)).OK()
	c.Do(`{ computePool(id: "default") { utilization history { nodes { action actor detail } } } }`, nil).Want("computePool", `{
		"utilization": "0.75",
		"history": {"nodes": [
			{"action": "computePoolUpsert", "actor": "admin-1", "detail": "region: eu-west → ap-south"},
			{"action": "computePoolUpsert", "actor": "admin-1", "detail": "region: us-east → eu-west"},
			{"action": "computePoolUpsert", "actor": "admin-1", "detail": null}]}}`)
}

func TestBadInputNamesItsFieldAndStoresNothing(t *testing.T) {
	_, c := start(t)
	for field, values := range map[string][]any{
		"id":               {"", " padded", strings.Repeat("x", 65), strings.Repeat("😀", 33), "nul\x00"},
		"kind":             {"UNKNOWN"},
		"region":           {strings.Repeat("x", 33)},
		"securityBoundary": {"UNKNOWN"},
		"vramGb":           {-1},
		"pricePerHourUsd":  {"-1", "1.00001", "1000000"},
		"endpointRef":      {strings.Repeat("x", 513)},
		"reason":           {strings.Repeat("x", 1001)},
		"idempotencyKey":   {"", strings.Repeat("x", 129)},
	} {
		for _, value := range values {
			upsert(c, vars{field: value}).Refused("INVALID", "input."+field)
		}
	}
	c.Do(`{ computePools { totalCount } }`, nil).Want("computePools.totalCount", `0`)

	upsert(c, nil).OK()
	report(c, "default", "1.5", 0).Refused("INVALID", "input.utilization")
	report(c, "default", "0.5", -1).Refused("INVALID", "input.queueDepth")
	report(c, "absent", "0.5", 0).Refused("NOT_FOUND", "id")
	place(c, vars{"runId": "run-1"}).Refused("INVALID", "input.runId")
	place(c, vars{"vramGb": 0}).Refused("INVALID", "input.vramGb")
	place(c, vars{"regions": []string{"us", ""}}).Refused("INVALID", "input.regions.1")
	place(c, vars{"gpuTypes": slices.Repeat([]string{strings.Repeat("x", 64)}, 40)}).Refused("INVALID", "input.gpuTypes")
	c.Do(`{ placements { totalCount } }`, nil).Want("placements.totalCount", `0`)
}

func TestStatesDecideWhatAPoolKeepsAndTakes(t *testing.T) {
	_, c := start(t)
	upsert(c, nil).OK()
	place(c, nil).OK()

	move(c, "computePoolDrain", "default").OK().Want("m.pool.state", `"DRAINING"`)
	place(c, nil).Want("p.placement.outcome", `"NO_CAPACITY"`)
	if got := cached(c, "default"); len(got) != 1 {
		t.Errorf("a draining pool keeps its models, got %v", got)
	}

	move(c, "computePoolSuspend", "default").OK()
	place(c, nil).Want("p.placement.outcome", `"PLACED_COLD"`)
	c.Do(`{ computePool(id: "default") { state history(first: 2) { nodes { actor action fromState toState reason } } } }`, nil).Want("computePool", `{
		"state": "READY",
		"history": {"nodes": [
			{"actor": "system", "action": "wake", "fromState": "COLD", "toState": "READY", "reason": null},
			{"actor": "admin-1", "action": "computePoolSuspend", "fromState": "DRAINING", "toState": "COLD", "reason": "maintenance"}]}}`)

	move(c, "computePoolRetire", "default").OK()
	move(c, "computePoolRetire", "default").OK()
	move(c, "computePoolResume", "default").Refused("WRONG_STATE", "id")
	upsert(c, nil).Refused("WRONG_STATE", "input.id")
	place(c, nil).Want("p.placement.outcome", `"NO_ELIGIBLE_POOL"`)
}

func TestModelsAreWarmedEvictedAndSqueezedOut(t *testing.T) {
	_, c := start(t)
	upsert(c, nil).OK()
	const warm = `mutation($model: String!, $gb: Int!) { computePoolModelWarm(id: "default", input: {model: $model, vramGb: $gb}) { ` + userErrors + ` } }`
	for _, model := range []string{"a", "b", "c", "a", "d"} {
		c.Do(warm, vars{"model": model, "gb": 25}).OK()
	}
	c.Do(warm, vars{"model": "huge", "gb": 81}).Refused("INVALID", "input.vramGb")
	want := func(models ...string) {
		t.Helper()
		if got := cached(c, "default"); !slices.Equal(got, models) {
			t.Errorf("cached %v, want %v", got, models)
		}
	}
	want("a", "c", "d")
	upsert(c, vars{"vramGb": 50}).OK()
	want("a", "d")
	c.Do(`mutation { computePoolModelEvict(id: "default", model: "d") { `+userErrors+` } }`, nil).OK()
	want("a")
}

func TestRolesGuardMutationsAndShowInActions(t *testing.T) {
	g, admin := start(t)
	upsert(admin, nil).OK()
	operator := g.As("acme", "oncall-1", "operator")
	upsert(operator, nil).Failed("FORBIDDEN")
	place(g.As("acme", "reader", "viewer"), nil).Failed("FORBIDDEN")
	operator.Do(`{ computePool(id: "default") { availableActions { mutation enabled disabledReason } } }`, nil).
		Want("computePool.availableActions.0", `{"mutation": "computePoolUpsert", "enabled": false, "disabledReason": "computePoolUpsert needs the role admin"}`).
		Want("computePool.availableActions.1", `{"mutation": "computePoolDrain", "enabled": true, "disabledReason": null}`).
		Want("computePool.availableActions.2", `{"mutation": "computePoolResume", "enabled": false, "disabledReason": "the pool is ready"}`)
}
