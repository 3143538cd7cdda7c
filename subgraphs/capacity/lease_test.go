package capacity_test

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/subgraphs/capacity"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

func replicaOf(t testing.TB, g *subgraphtest.Subgraph) *subgraphtest.Subgraph {
	return subgraphtest.Start(t, capacity.New(), subgraphtest.Options{URL: g.URL, Clock: g.Clock})
}

func TestConcurrentRequestsFillAQuotaExactly(t *testing.T) {
	g, acme := start(t, "")
	acme.upsertPool(vars{"maxSize": 100, "currentSize": 100}).OK()
	acme.setQuota(vars{"concurrentRuns": 10}).OK()
	replicas := []tenant{acme, adminOf(t, replicaOf(t, g), "acme")}

	answers := concurrently(200, func(i int) *response { return replicas[i%2].request(vars{"runId": guid(i)}) })
	var tokens, positions []int
	var held []string
	for _, answer := range answers {
		if answer.OK().Text("m.lease.state") == "GRANTED" {
			tokens, held = append(tokens, number(answer, "m.lease.fencingToken")), append(held, answer.Text("m.lease.id"))
		} else {
			positions = append(positions, number(answer, "m.lease.queuePosition"))
		}
	}
	wantOneTo(t, 10, "fencing tokens", tokens)
	wantOneTo(t, 190, "queue positions", positions)

	oldest := acme.Do(`{ leaseQueue(first: 10) { nodes { lease { id } } } }`, nil).OK().Texts("leaseQueue.nodes.*.lease.id")
	for _, answer := range concurrently(2*len(held), func(i int) *response { return replicas[i%2].end("leaseRelease", held[i/2]) }) {
		answer.OK()
	}
	acme.wantState("GRANTED", oldest...)
	acme.Do(`{ held: leases(filter: {states: [GRANTED]}) { totalCount } waiting: leases(filter: {states: [PENDING]}) { totalCount } }`, nil).
		Want("", `{"held": {"totalCount": 10}, "waiting": {"totalCount": 180}}`)
}

func TestATenantsFirstCommandsCanRace(t *testing.T) {
	g, _ := start(t, "")
	replicas := []tenant{adminOf(t, g, "globex"), adminOf(t, replicaOf(t, g), "globex")}
	for _, answer := range concurrently(20, func(i int) *response { return replicas[i%2].setQuota(vars{"concurrentRuns": i}) }) {
		answer.OK()
	}
	replicas[0].Do(`{ quotas { totalCount } }`, nil).Want("quotas.totalCount", `1`)
}

func concurrently(n int, send func(i int) *response) []*response {
	answers := make([]*response, n)
	var sending sync.WaitGroup
	for i := range n {
		sending.Go(func() { answers[i] = send(i) })
	}
	sending.Wait()
	return answers
}

func number(r *response, path string) int {
	n, _ := strconv.Atoi(r.Text(path)) // 0 fails every comparison that it is used in
	return n
}

func wantOneTo(t *testing.T, n int, what string, got []int) {
	t.Helper()
	slices.Sort(got)
	if len(got) != n || got[0] != 1 || got[n-1] != n || len(slices.Compact(slices.Clone(got))) != n {
		t.Errorf("the %s are %v, want 1 to %d", what, got, n)
	}
}

func TestALeasesLife(t *testing.T) {
	g, acme := start(t, "")
	id := acme.lease("GRANTED", vars{"cpu": "2.5", "runId": guid(1), "attemptId": guid(2), "reason": "a new run"})
	g.Clock.Advance(4 * time.Minute)
	acme.renew(id, 900).OK().Want("m.lease.expiresAt", `"2026-03-02T09:19:00Z"`)
	g.Clock.Advance(8 * time.Minute)
	acme.release(id)
	g.Clock.Advance(time.Hour)
	acme.release(id)

	acme.read(id, `project { id } run { id } attempt { id } holderKind holderId poolId pool { region } cpu memoryGb state storedState
		requestedAt requestedBy grantedAt expiresAt releasedAt endReason fencingToken queuePosition wait { since }
		usage { leases executionMinutes cpuMinutes } history { nodes { action fromState toState reason detail } }`).Want("lease", `{
		"project": {"id": "shop"}, "run": {"id": "`+guid(1)+`"}, "attempt": {"id": "`+guid(2)+`"},
		"holderKind": "RUN", "holderId": "agent-1", "poolId": "default", "pool": {"region": "us-east"}, "cpu": "2.5", "memoryGb": "1",
		"state": "RELEASED", "storedState": "RELEASED", "requestedAt": "2026-03-02T09:00:00Z", "requestedBy": "admin-1",
		"grantedAt": "2026-03-02T09:00:00Z", "expiresAt": "2026-03-02T09:19:00Z", "releasedAt": "2026-03-02T09:12:00Z",
		"endReason": "done", "fencingToken": "1", "queuePosition": null, "wait": null,
		"usage": {"leases": 1, "executionMinutes": "12", "cpuMinutes": "30"},
		"history": {"nodes": [
			{"action": "leaseRelease", "fromState": "GRANTED", "toState": "RELEASED", "reason": "done", "detail": null},
			{"action": "leaseRenew", "fromState": null, "toState": null, "reason": null, "detail": "until 2026-03-02T09:19:00Z"},
			{"action": "leaseRequest", "fromState": null, "toState": "GRANTED", "reason": "a new run", "detail": null}]}}`)
}

func TestASizeIsRoundedUpToItsColumn(t *testing.T) {
	_, acme := start(t, "")
	for asked, want := range map[[2]string]string{
		{"1.125", "0.125"}: `{"cpu": "1.13", "memoryGb": "0.13"}`, {"0.001", "0.48828125"}: `{"cpu": "0.01", "memoryGb": "0.49"}`,
	} {
		acme.read(acme.lease("GRANTED", vars{"cpu": asked[0], "memoryGb": asked[1]}), `cpu memoryGb`).Want("lease", want)
	}
}

func TestWhichCommandAppliesInWhichState(t *testing.T) {
	g, acme := start(t, "")
	acme.upsertPool(vars{"maxSize": 100, "currentSize": 100}).OK()
	acme.setQuota(vars{"projectId": "closed", "concurrentRuns": 0}).OK()
	ended := func(mutation, state string, changes vars) string {
		return acme.end(mutation, acme.lease(state, changes)).OK().Text("m.lease.id")
	}
	leaseIn := map[string]func() string{
		"PENDING":   func() string { return acme.lease("PENDING", vars{"projectId": "closed"}) },
		"GRANTED":   func() string { return acme.lease("GRANTED", nil) },
		"DENIED":    func() string { return acme.lease("DENIED", vars{"cpu": 9}) },
		"RELEASED":  func() string { return ended("leaseRelease", "GRANTED", nil) },
		"REVOKED":   func() string { return ended("leaseRevoke", "GRANTED", nil) },
		"CANCELLED": func() string { return ended("leaseCancel", "PENDING", vars{"projectId": "closed"}) },
		"EXPIRED": func() string {
			defer g.Clock.Advance(time.Second)
			return acme.lease("GRANTED", vars{"ttlSeconds": 1})
		},
	}
	// What is not listed is refused. A command that leaves the state as it was is a repeat, or a renewal.
	outcomes := map[string]map[string]string{
		"leaseRenew":   {"GRANTED": "GRANTED"},
		"leaseRelease": {"GRANTED": "RELEASED", "PENDING": "CANCELLED", "RELEASED": "RELEASED", "CANCELLED": "CANCELLED"},
		"leaseCancel":  {"PENDING": "CANCELLED", "CANCELLED": "CANCELLED"},
		"leaseRevoke":  {"GRANTED": "REVOKED", "REVOKED": "REVOKED"},
	}
	for mutation, outcome := range outcomes {
		for state, create := range leaseIn {
			id := create()
			want := outcome[state]
			if offered, applies := acme.offers(id, mutation), want != "" && (state == "PENDING" || state == "GRANTED"); offered != applies {
				t.Errorf("%s on a %s lease: enabled is %t", mutation, state, offered)
			}
			var answer *response
			if mutation == "leaseRenew" {
				answer = acme.renew(id, 60)
			} else {
				answer = acme.end(mutation, id)
			}
			if want == "" {
				answer.Refused("WRONG_STATE", "id")
				want = state
			}
			acme.wantState(want, id)
		}
	}
}

func (c tenant) offers(id, mutation string) bool {
	actions := c.read(id, `availableActions { mutation enabled }`)
	at := slices.Index(actions.Texts("lease.availableActions.*.mutation"), mutation)
	return actions.Texts("lease.availableActions.*.enabled")[at] == "true"
}

func TestAnExpiredLeaseReadsAsExpiredBeforeTheSweep(t *testing.T) {
	g, acme := start(t, "")
	acme.setQuota(vars{"concurrentRuns": 2}).OK()
	short := vars{"ttlSeconds": 60, "idempotencyKey": "short"}
	expired, held := acme.lease("GRANTED", short), acme.lease("GRANTED", nil)
	g.Clock.Advance(time.Minute - time.Microsecond)
	acme.wantState("GRANTED", expired)
	g.Clock.Advance(time.Microsecond)

	acme.read(expired, `state storedState releasedAt`).Want("lease", `{"state": "EXPIRED", "storedState": "GRANTED", "releasedAt": "2026-03-02T09:01:00Z"}`)
	acme.request(short).OK().Want("m.lease.state", `"EXPIRED"`)
	for states, want := range map[string][]string{
		"GRANTED": {held}, "EXPIRED": {expired}, "EXPIRED, RELEASED": {expired}, "GRANTED, PENDING": {held}, "GRANTED, EXPIRED": {expired, held},
	} {
		list := `leases(filter: {states: [` + states + `]}) { totalCount nodes { id } }`
		r := acme.Do(`{ project(id: "shop") { `+list+` } pool: workerPool(id: "default") { `+list+` } }`, nil).OK()
		for _, parent := range []string{"project", "pool"} {
			if got := slices.Sorted(slices.Values(r.Texts(parent + ".leases.nodes.*.id"))); !slices.Equal(got, want) || number(r, parent+".leases.totalCount") != len(want) {
				t.Errorf("the filter %s gives %s, want %v", states, r, want)
			}
		}
	}
	acme.Do(`{ tenantQuotaUsage { runs } workerPool(id: "default") { load { leases } } }`, nil).
		Want("", `{"tenantQuotaUsage": {"runs": 1}, "workerPool": {"load": {"leases": 1}}}`)

	g.Clock.Advance(time.Minute)
	acme.lease("GRANTED", nil)
	acme.read(expired, `storedState releasedAt history(first: 1) { nodes { actor action } }`).Want("lease",
		`{"storedState": "EXPIRED", "releasedAt": "2026-03-02T09:01:00Z", "history": {"nodes": [{"actor": "system", "action": "expire"}]}}`)
}

func TestARepeatedRequestReturnsTheFirstLease(t *testing.T) {
	g, acme := start(t, "")
	replicas := []tenant{acme, adminOf(t, replicaOf(t, g), "acme")}
	answers := concurrently(10, func(i int) *response { return replicas[i%2].request(vars{"idempotencyKey": "k"}) })
	for _, answer := range answers {
		answer.OK().Want("m.lease.id", `"`+answers[0].Text("m.lease.id")+`"`)
	}
	acme.request(vars{"idempotencyKey": "k", "cpu": 2}).Refused("CONFLICT", "input.idempotencyKey")
	acme.Do(`{ leases { totalCount } }`, nil).Want("leases.totalCount", `1`)
}

func TestLeaseListsPageAndFilter(t *testing.T) {
	g, acme := start(t, "")
	acme.upsertPool(vars{"id": "empty", "currentSize": 0}).OK()
	denied := acme.lease("DENIED", vars{"cpu": 9})
	older := acme.lease("GRANTED", vars{"ttlSeconds": 30, "runId": guid(1)})
	g.Clock.Advance(time.Minute)
	newer := acme.lease("GRANTED", vars{"holderId": "agent-2", "attemptId": guid(2)})
	waiting := acme.lease("PENDING", vars{"poolId": "empty", "projectId": "blog"})

	var paged []string
	for after, more := any(nil), true; more; {
		r := acme.Do(`query($after: String) { leases(first: 1, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } } }`, vars{"after": after}).OK()
		paged = append(paged, r.Texts("leases.nodes.*.id")...)
		after, more = r.Get("leases.pageInfo.endCursor"), r.Get("leases.pageInfo.hasNextPage") == true
	}
	if want := []string{waiting, newer, older, denied}; !slices.Equal(paged, want) {
		t.Errorf("the pages hold %v, want %v", paged, want)
	}
	for _, c := range []struct {
		filter vars
		want   string
	}{
		{vars{"runId": guid(1)}, older}, {vars{"attemptId": guid(2)}, newer}, {vars{"holderId": "agent-2"}, newer},
		{vars{"poolId": "empty"}, waiting}, {vars{"projectId": "blog"}, waiting}, {vars{"states": []string{"DENIED"}}, denied},
		{vars{"during": vars{"to": "2026-03-02T09:01:00Z"}}, older + `", "` + denied},
		{vars{"ids": []string{newer, guid(3)}}, newer}, {vars{"idMatch": strings.ToUpper(newer[28:])}, newer}, {vars{"idMatch": older[:35]}, older},
	} {
		acme.Do(`query($filter: LeaseFilter) { leases(filter: $filter) { nodes { id } } }`, vars{"filter": c.filter}).
			Want("leases.nodes.*.id", `["`+c.want+`"]`)
	}
	acme.Do(`{ leases(filter: {runId: "nope"}) { totalCount } }`, nil).Failed("BAD_USER_INPUT")
}
