package capacity_test

import (
	"strings"
	"testing"

	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
)

func TestTenantsShareNothing(t *testing.T) {
	g, acme := start(t, "")
	quota := acme.setQuota(vars{"concurrentRuns": 1}).OK().Text("m.quota.id")
	held, waiting := acme.lease("GRANTED", vars{"runId": guid(1)}), acme.lease("PENDING", nil)

	globex := adminOf(t, g, "globex")
	globex.request(nil).Refused("NOT_FOUND", "input.poolId")
	globex.movePool("workerPoolDrain", "default").Refused("NOT_FOUND", "id")
	globex.deleteQuota(quota).Refused("NOT_FOUND", "id")
	globex.renew(held, 60).Refused("NOT_FOUND", "id")
	globex.end("leaseCancel", waiting).Refused("NOT_FOUND", "id")
	globex.Do(`query($lease: ID!, $quota: ID!, $run: ID!) {
		lease(id: $lease) { id } quota(id: $quota) { id } tenantQuota { id } workerPool(id: "default") { id }
		leases { totalCount } leaseQueue { totalCount } tenantQuotaUsage { leases } capacityReport { total { leases } }
		run(id: $run) { capacityUsage { leases } } _entities(representations: [{__typename: "WorkerPool", id: "default"}]) { __typename } }`,
		vars{"lease": held, "quota": quota, "run": guid(1)}).OK().Want("", `{
		"lease": null, "quota": null, "tenantQuota": null, "workerPool": null, "leases": {"totalCount": 0}, "leaseQueue": {"totalCount": 0},
		"tenantQuotaUsage": {"leases": 0}, "capacityReport": {"total": {"leases": 0}}, "run": {"capacityUsage": {"leases": 0}}, "_entities": [null]}`)

	globex.upsertPool(vars{"region": "eu-west"}).OK()
	globex.request(nil).OK().Want("m.lease.fencingToken", `"1"`)
	globex.Do(`{ workerPool(id: "default") { region } }`, nil).Want("workerPool.region", `"eu-west"`)
	acme.Do(`{ workerPool(id: "default") { region load { leases } } }`, nil).Want("workerPool", `{"region": "us-east", "load": {"leases": 1}}`)
}

func TestBadInputNamesItsFieldAndStoresNothing(t *testing.T) {
	g, acme := start(t, "")
	held := acme.lease("GRANTED", nil)
	long := func(n int) string { return strings.Repeat("x", n) }
	type bad struct {
		field string
		value any
	}
	statements := g.Statements(func() {
		for _, c := range []bad{
			{"id", ""}, {"id", long(65)}, {"id", "default "}, {"kind", "UNKNOWN"}, {"securityBoundary", long(33)}, {"region", strings.Repeat("😀", 17)},
			{"nodeProfile", "a\x00b"}, {"nodeCpu", 0}, {"nodeCpu", "0.001"}, {"nodeMemoryGb", 10000}, {"nodeMemoryGb", -1},
			{"minSize", -1}, {"minSize", 11}, {"maxSize", -1}, {"currentSize", -1}, {"currentSize", 11}, {"reason", long(1001)},
		} {
			acme.upsertPool(vars{c.field: c.value}).Refused("INVALID", "input."+c.field)
		}
		for _, c := range []bad{
			{"projectId", ""}, {"projectId", long(65)}, {"concurrentRuns", -1}, {"concurrentSandboxes", -2}, {"cpuPerAttempt", "0.125"},
			{"memoryGbPerAttempt", -1}, {"executionMinutesPerDay", -1}, {"source", long(17)},
		} {
			acme.setQuota(vars{c.field: c.value}).Refused("INVALID", "input."+c.field)
		}
		for _, c := range []bad{
			{"projectId", long(65)}, {"runId", "run-1"}, {"attemptId", ""}, {"holderKind", "UNKNOWN"}, {"holderId", long(129)}, {"poolId", long(65)},
			{"cpu", "-0.5"}, {"cpu", "9999.991"}, {"cpu", "-0.001"}, {"cpu", "1e4"}, {"memoryGb", 0}, {"ttlSeconds", 0}, {"ttlSeconds", domain.MaxSeconds + 1},
			{"maxWaitSeconds", -1}, {"idempotencyKey", long(129)},
		} {
			acme.request(vars{c.field: c.value}).Refused("INVALID", "input."+c.field)
		}
		acme.renew(held, -5).Refused("INVALID", "ttlSeconds")
		acme.renew("nope", 5).Refused("INVALID", "id")
		acme.end("leaseRelease", "nope").Refused("INVALID", "id")
		acme.deleteQuota("nope").Refused("INVALID", "id")
	})
	if len(statements) > 0 {
		t.Errorf("malformed commands reached the database: %q", statements)
	}
	acme.request(vars{"poolId": "nope"}).Refused("NOT_FOUND", "input.poolId")
	acme.resize("default", 11).Refused("INVALID", "currentSize")
	acme.Do(`{ leases { totalCount } quotas { totalCount } workerPools { nodes { currentSize history { totalCount } } } }`, nil).Want("",
		`{"leases": {"totalCount": 1}, "quotas": {"totalCount": 0}, "workerPools": {"nodes": [{"currentSize": 2, "history": {"totalCount": 1}}]}}`)
}

func TestEachCommandNeedsItsRole(t *testing.T) {
	g, _ := start(t, "")
	for _, role := range []string{"viewer", "agent", "deployer", "operator", "approver"} {
		c := tenant{g.As("acme", "someone", role), t}
		for _, command := range []struct {
			roles  string
			answer *response
		}{
			{"", c.upsertPool(nil)}, {"", c.setQuota(vars{})}, {"", c.deleteQuota(guid(1))}, {"", c.movePool("workerPoolRetire", "nope")},
			{"deployer operator", c.resize("nope", 1)}, {"operator", c.movePool("workerPoolDrain", "nope")},
			{"operator", c.movePool("workerPoolActivate", "nope")}, {"operator", c.movePool("workerPoolTakeOffline", "nope")},
			{"agent", c.request(nil)}, {"agent", c.renew(guid(1), 1)}, {"agent", c.end("leaseRelease", guid(1))},
			{"agent operator", c.end("leaseCancel", guid(1))}, {"operator", c.end("leaseRevoke", guid(1))},
		} {
			if !strings.Contains(command.roles, role) {
				command.answer.Failed("FORBIDDEN")
			} else if len(command.answer.Errors) > 0 {
				t.Errorf("a %s got %s", role, command.answer)
			}
		}
	}
}

func TestPoolStates(t *testing.T) {
	_, acme := start(t, "")
	held := acme.lease("GRANTED", nil)
	acme.movePool("workerPoolDrain", "default").OK().Want("m.pool.state", `"DRAINING"`)
	acme.movePool("workerPoolDrain", "default").OK()
	acme.upsertPool(nil).OK().Want("m.pool.state", `"DRAINING"`)
	waiting := acme.lease("PENDING", nil)
	acme.renew(held, 60).OK()
	acme.movePool("workerPoolRetire", "default").Refused("WRONG_STATE", "id")

	acme.movePool("workerPoolTakeOffline", "default").OK()
	acme.renew(held, 60).Refused("WRONG_STATE", "id")
	acme.Do(`{ workerPool(id: "default") { availableActions { enabled } } }`, nil).
		Want("workerPool.availableActions.*.enabled", `[true, true, true, true, false, false]`)
	acme.movePool("workerPoolActivate", "default").OK()
	acme.wantState("GRANTED", held, waiting)

	acme.release(held)
	acme.release(waiting)
	acme.movePool("workerPoolRetire", "default").OK()
	acme.movePool("workerPoolActivate", "default").Refused("WRONG_STATE", "id")
	acme.resize("default", 1).Refused("WRONG_STATE", "id")
	acme.upsertPool(nil).Refused("WRONG_STATE", "input.id")
	acme.Do(`{ workerPools(filter: {states: [RETIRED], kinds: [AGENT], region: "us-east"}) { nodes { history { nodes { toState } } } } }`, nil).
		Want("workerPools.nodes.0.history.nodes.*.toState", `["RETIRED", "ACTIVE", "OFFLINE", null, "DRAINING", "ACTIVE"]`)
}

func TestUtilizationAndDesiredSizeFollowTheLeases(t *testing.T) {
	_, acme := start(t, "")
	want := func(utilization, desiredSize string) {
		t.Helper()
		acme.Do(`{ workerPool(id: "default") { utilization desiredSize } }`, nil).OK().
			Want("workerPool", `{"utilization": "`+utilization+`", "desiredSize": `+desiredSize+`}`)
	}
	acme.upsertPool(vars{"currentSize": 3, "maxSize": 6}).OK()
	want("0", "1")
	acme.lease("GRANTED", vars{"cpu": 8})
	want("0.3333", "1")
	acme.lease("GRANTED", vars{"memoryGb": 32})
	acme.lease("GRANTED", vars{"memoryGb": 32})
	want("0.6771", "3")
	acme.Do(`{ workerPool(id: "default") { nodeCpu nodeMemoryGb load { leases cpu memoryGb cpuCapacity memoryGbCapacity } } }`, nil).Want("workerPool",
		`{"nodeCpu": "8", "nodeMemoryGb": "32", "load": {"leases": 3, "cpu": "10", "memoryGb": "65", "cpuCapacity": "24", "memoryGbCapacity": "96"}}`)

	// More nodes would help only the one of these that its quota allows.
	acme.setQuota(vars{"projectId": "blog", "concurrentRuns": 1}).OK()
	for range 5 {
		acme.lease("PENDING", vars{"projectId": "blog", "memoryGb": 32})
	}
	want("0.6771", "4")
	acme.setQuota(vars{"projectId": "blog"}).OK()
	want("0.6771", "6")
	acme.movePool("workerPoolDrain", "default").OK()
	want("0.6771", "3")
}

func TestASandboxFindsItsPoolOrNull(t *testing.T) {
	g, acme := start(t, "")
	var answer *response
	statements := g.Statements(func() {
		answer = acme.Do(`query($all: [_Any!]!) { _entities(representations: $all) { ... on SandboxLease { pool { region } } } }`, vars{"all": []vars{
			{"__typename": "SandboxLease", "id": guid(1), "poolId": "default"},
			{"__typename": "SandboxLease", "id": guid(2), "poolId": "gone"},
			{"__typename": "SandboxLease", "id": guid(3), "poolId": "default"},
		}})
	})
	answer.OK().Want("_entities.*.pool", `[{"region": "us-east"}, null, {"region": "us-east"}]`)
	if len(statements) > 2 {
		t.Errorf("two pools took %q", statements)
	}
}
