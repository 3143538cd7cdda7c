package capacity_test

import (
	"testing"
	"time"

	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

// sweep runs one round of the background work.
func sweep(t testing.TB, g *subgraphtest.Subgraph) {
	t.Helper()
	if err := repo.New(g.DB, domain.DefaultPolicy()).Sweeping().Once(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestAWaitingLeaseTellsWhichLimitHoldsIt(t *testing.T) {
	attempt := vars{"runId": guid(1), "attemptId": guid(2), "cpu": 5, "memoryGb": 20, "holderKind": "SANDBOX"}
	for name, c := range map[string]struct {
		quota, pool, request vars
		want                 string
	}{
		"the tenant's runs": {quota: vars{"concurrentRuns": 1}, request: vars{"projectId": "blog"},
			want: `{"limit": "CONCURRENT_RUNS", "scope": "TENANT", "allowed": "1", "used": "1", "requested": "1"}`},
		"the project's sandboxes": {quota: vars{"projectId": "shop", "concurrentRuns": 1, "concurrentSandboxes": 1}, request: attempt,
			want: `{"limit": "CONCURRENT_SANDBOXES", "scope": "PROJECT", "allowed": "1", "used": "1", "requested": "1"}`},
		"an attempt's CPU": {quota: vars{"cpuPerAttempt": "9.99"}, request: attempt,
			want: `{"limit": "CPU_PER_ATTEMPT", "scope": "TENANT", "allowed": "9.99", "used": "5", "requested": "5"}`},
		"an attempt's memory": {quota: vars{"projectId": "shop", "memoryGbPerAttempt": 39}, request: attempt,
			want: `{"limit": "MEMORY_PER_ATTEMPT", "scope": "PROJECT", "allowed": "39", "used": "20", "requested": "20"}`},
		"minutes": {quota: vars{"executionMinutesPerDay": 20}, request: vars{"ttlSeconds": 601},
			want: `{"limit": "EXECUTION_MINUTES", "scope": "TENANT", "allowed": "20", "used": "10", "requested": "10.02"}`},
		"the pool's CPU": {pool: vars{"currentSize": 1}, request: vars{"cpu": "3.01"},
			want: `{"limit": "POOL_CPU", "scope": "POOL", "allowed": "8", "used": "5", "requested": "3.01"}`},
		"the pool's memory": {pool: vars{"currentSize": 1}, request: vars{"memoryGb": 13},
			want: `{"limit": "POOL_MEMORY", "scope": "POOL", "allowed": "32", "used": "20", "requested": "13"}`},
	} {
		t.Run(name, func(t *testing.T) {
			g, acme := start(t, "")
			acme.upsertPool(c.pool).OK()
			acme.setQuota(with(vars{}, c.quota)).OK()
			held := acme.lease("GRANTED", attempt)
			waiting := acme.lease("PENDING", c.request)
			acme.read(waiting, `wait { blockers { limit scope allowed used requested } }`).Want("lease.wait.blockers", "["+c.want+"]")

			g.Clock.Advance(90 * time.Second)
			acme.read(waiting, `queuePosition wait { position since waitedSeconds deadline }`).Want("lease",
				`{"queuePosition": 1, "wait": {"position": 1, "since": "2026-03-02T09:00:00Z", "waitedSeconds": 90, "deadline": "2026-03-02T10:00:00Z"}}`)
			acme.release(held)
			acme.read(waiting, `state grantedAt fencingToken wait { since } history(first: 1) { nodes { actor action reason } }`).Want("lease",
				`{"state": "GRANTED", "grantedAt": "2026-03-02T09:01:30Z", "fencingToken": "2", "wait": null,
				"history": {"nodes": [{"actor": "system", "action": "admit", "reason": null}]}}`)
		})
	}
}

func TestWhatCanNeverFitIsDenied(t *testing.T) {
	_, acme := start(t, "")
	acme.setQuota(vars{"projectId": "small", "memoryGbPerAttempt": 4}).OK()
	acme.request(vars{"cpu": "8.01"}).OK().Want("m.lease.endReason", `"it asks for 8.01 CPU and 1 GB, and one node of the pool has 8 CPU and 32 GB"`).
		Want("m.lease.state", `"DENIED"`).Want("m.lease.releasedAt", `"2026-03-02T09:00:00Z"`)
	acme.request(vars{"projectId": "small", "memoryGb": 5}).OK().
		Want("m.lease.endReason", `"the project's limit on an attempt's GB of memory is 4, with 0 in use and 5 requested"`)

	acme.movePool("workerPoolDrain", "default").OK()
	wide, deep, small := acme.lease("PENDING", vars{"cpu": 8}), acme.lease("PENDING", vars{"memoryGb": 16}), acme.lease("PENDING", nil)
	acme.upsertPool(vars{"nodeCpu": 4}).OK()
	acme.wantState("DENIED", wide)
	acme.setQuota(vars{"projectId": "blog", "memoryGbPerAttempt": 8}).OK()
	acme.wantState("PENDING", deep, small)
	acme.setQuota(vars{"memoryGbPerAttempt": 8}).OK()
	acme.wantState("DENIED", deep)
	acme.read(small, `queuePosition wait { blockers { message } }`).
		Want("lease", `{"queuePosition": 1, "wait": {"blockers": [{"message": "the pool is draining"}]}}`)
	acme.movePool("workerPoolRetire", "default").OK()
	acme.read(small, `state endReason`).Want("lease", `{"state": "DENIED", "endReason": "the pool was retired"}`)
	acme.lease("DENIED", nil)
}

func TestMoreRoomAdmitsWaitersAtOnceAndLessEvictsNothing(t *testing.T) {
	_, acme := start(t, "")
	quota := acme.setQuota(vars{"concurrentRuns": 1}).OK().Text("m.quota.id")
	node := vars{"cpu": 8}
	leases := []string{acme.lease("GRANTED", node)}
	for range 5 {
		leases = append(leases, acme.lease("PENDING", node))
	}
	for i, makeRoom := range []func(){
		func() { acme.setQuota(vars{"concurrentRuns": 3}).OK().Want("m.quota.id", `"`+quota+`"`) },
		func() { acme.resize("default", 4).OK().Want("m.pool.utilization", `"0.75"`) },
		func() { acme.deleteQuota(quota).OK() },
		func() { acme.upsertPool(vars{"currentSize": 5}).OK().Want("m.pool.utilization", `"1"`) },
	} {
		makeRoom()
		acme.wantState("GRANTED", leases[:i+2]...)
		acme.wantState("PENDING", leases[i+2:]...)
	}
	acme.setQuota(vars{"concurrentRuns": 0}).OK()
	acme.resize("default", 1).OK().Want("m.pool.utilization", `"1"`)
	acme.wantState("GRANTED", leases[:5]...)
}

func TestARunThatHoldsALeaseNeedsNoSecondPlace(t *testing.T) {
	_, acme := start(t, "")
	acme.setQuota(vars{"concurrentRuns": 1}).OK()
	first := acme.lease("GRANTED", vars{"runId": guid(1)})
	next, other, nextsSandbox := acme.lease("PENDING", vars{"runId": guid(2)}), acme.lease("PENDING", vars{"runId": guid(3)}),
		acme.lease("PENDING", vars{"runId": guid(2), "holderKind": "SANDBOX"})
	acme.release(acme.lease("GRANTED", vars{"runId": guid(1), "holderKind": "SANDBOX"}))
	acme.release(first)
	acme.wantState("GRANTED", next, nextsSandbox)
	acme.wantState("PENDING", other)
}

func TestSmallRequestsPassALargeOneButDoNotStarveIt(t *testing.T) {
	for name, overtake := range map[string]func(*subgraphtest.Subgraph, tenant){
		"by number": func(_ *subgraphtest.Subgraph, acme tenant) {
			acme.release(acme.lease("GRANTED", nil))
			acme.release(acme.lease("GRANTED", nil))
		},
		"by time": func(g *subgraphtest.Subgraph, _ tenant) { g.Clock.Advance(2 * time.Minute) },
	} {
		t.Run(name, func(t *testing.T) {
			g, acme := start(t, "{max_overtakes: 3, reserve_after: 2m}")
			acme.resize("default", 1).OK()
			// A request that its own quota holds back must not idle the pool.
			acme.setQuota(vars{"projectId": "closed", "concurrentRuns": 0}).OK()
			acme.lease("PENDING", vars{"projectId": "closed", "cpu": 8})
			g.Clock.Advance(5 * time.Minute)

			first := acme.lease("GRANTED", nil)
			large := acme.lease("PENDING", vars{"cpu": 8})
			second := acme.lease("GRANTED", nil)
			overtake(g, acme)
			held := acme.lease("PENDING", nil)
			acme.read(held, `wait { blockers { limit message } }`).Want("lease.wait.blockers",
				`[{"limit": "POOL_RESERVED", "message": "the pool saves its room for the older lease `+large+`, which needs 8 CPU and 1 GB"}]`)
			acme.release(first)
			acme.wantState("PENDING", large, held)
			acme.release(second)
			acme.wantState("GRANTED", large)
			acme.release(large)
			acme.wantState("GRANTED", held)
		})
	}
}

func TestRequestsForAnotherPoolDoNotStarveALargeOneOfItsQuota(t *testing.T) {
	g, acme := start(t, "reserve_after: 2m")
	acme.resize("default", 1).OK()
	acme.upsertPool(vars{"id": "other"}).OK()
	acme.setQuota(vars{"projectId": "shop", "concurrentRuns": 1}).OK()
	elsewhere, neighbour := vars{"poolId": "other"}, vars{"projectId": "blog"}
	inTheWay := acme.lease("GRANTED", neighbour)
	large := acme.lease("PENDING", vars{"cpu": 8})
	first := acme.lease("GRANTED", elsewhere)
	second := acme.lease("PENDING", elsewhere)

	g.Clock.Advance(2 * time.Minute)
	acme.release(first)
	acme.read(second, `wait { blockers { limit message } }`).Want("lease.wait.blockers", `[{"limit": "CONCURRENT_RUNS", "message":
		"the project's limit on concurrent runs is 1, with 1 in use and 1 requested, counting one that is saved for the older lease `+large+`"}]`)
	acme.lease("PENDING", neighbour)
	acme.lease("GRANTED", with(neighbour, elsewhere))
	acme.release(inTheWay)
	acme.wantState("GRANTED", large)
}

func TestTimeAloneMovesTheQueue(t *testing.T) {
	g, acme := start(t, "max_wait: 20s")
	acme.setQuota(vars{"concurrentRuns": 1}).OK()
	acme.lease("GRANTED", vars{"ttlSeconds": 30})
	acme.request(vars{"maxWaitSeconds": 0}).OK().Want("m.lease.state", `"CANCELLED"`).
		Want("m.lease.endReason", `"it may not wait, and the tenant's limit on concurrent runs is 1, with 1 in use and 1 requested"`)
	hasty, late, patient := acme.lease("PENDING", nil), acme.lease("PENDING", vars{"maxWaitSeconds": 30}), acme.lease("PENDING", vars{"maxWaitSeconds": 31})

	g.Clock.Advance(19 * time.Second)
	if statements := g.Statements(func() { sweep(t, g) }); len(statements) != 2 {
		t.Errorf("a sweep with nothing due sent %q", statements)
	}
	g.Clock.Advance(time.Second)
	sweep(t, g)
	acme.read(hasty, `state releasedAt endReason`).Want("lease", `{"state": "CANCELLED", "releasedAt": "2026-03-02T09:00:20Z", "endReason": "it waited past its deadline"}`)
	g.Clock.Advance(10 * time.Second)
	sweep(t, g)
	acme.wantState("CANCELLED", late)
	acme.wantState("GRANTED", patient)
}

func TestTheQueueListsOldestFirstWithPositionsByPool(t *testing.T) {
	_, acme := start(t, "")
	acme.upsertPool(vars{"id": "other"}).OK()
	acme.setQuota(vars{"concurrentRuns": 0}).OK()
	var ids []string
	for _, request := range []vars{nil, {"poolId": "other"}, {"projectId": "blog"}, nil, {"poolId": "other"}, {"projectId": "blog"}} {
		ids = append(ids, acme.lease("PENDING", request))
	}
	acme.end("leaseCancel", ids[0]).OK()
	acme.Do(`{
		all: leaseQueue { nodes { position lease { poolId } } }
		blog: leaseQueue(filter: {projectId: "blog"}) { nodes { position } }
		other: leaseQueue(filter: {poolId: "other"}) { totalCount }
		workerPool(id: "default") { queueLength queue(first: 1) { nodes { lease { id } } } leases(filter: {states: [PENDING]}) { nodes { queuePosition } } } }`, nil).OK().
		Want("all.nodes.*.position", `[1, 1, 2, 2, 3]`).
		Want("all.nodes.*.lease.poolId", `["other", "default", "default", "other", "default"]`).
		Want("blog.nodes.*.position", `[1, 3]`).Want("other.totalCount", `2`).
		Want("workerPool.queueLength", `3`).Want("workerPool.queue.nodes.0.lease.id", `"`+ids[2]+`"`).
		Want("workerPool.leases.nodes.*.queuePosition", `[3, 2, 1]`)
}

const leaseChanged = `subscription($id: ID!) { lease: leaseChanged(id: $id) { state fencingToken expiresAt } }`

func TestASubscriberLearnsOfItsGrantOnAnotherReplica(t *testing.T) {
	g, acme := start(t, "")
	acme.setQuota(vars{"concurrentRuns": 1}).OK()
	acme.lease("GRANTED", vars{"ttlSeconds": 60})
	id := acme.lease("PENDING", nil)
	stream := replicaOf(t, g).As("acme", "agent-1", "viewer").Subscribe(leaseChanged, vars{"id": id})
	stream.Next().OK().Want("lease", `{"state": "PENDING", "fencingToken": null, "expiresAt": null}`)

	g.RunWork()
	g.Clock.Advance(time.Minute)
	stream.Next().OK().Want("lease", `{"state": "GRANTED", "fencingToken": "2", "expiresAt": "2026-03-02T09:11:00Z"}`)
	acme.renew(id, 1200).OK()
	stream.Next().OK().Want("lease.expiresAt", `"2026-03-02T09:21:00Z"`)
	acme.end("leaseRevoke", id).OK()
	stream.Next().OK().Want("lease.state", `"REVOKED"`)
	if rest := stream.Rest(); len(rest) > 0 {
		t.Errorf("events follow a final state: %v", rest)
	}

	others := g.Admin("globex").Subscribe(leaseChanged, vars{"id": id}).Rest()
	if len(others) != 1 || others[0].OK().Get("lease") != nil {
		t.Errorf("another tenant got %v, want one null", others)
	}
	acme.Subscribe(leaseChanged, vars{"id": "nope"}).Next().Failed("BAD_USER_INPUT")
}
