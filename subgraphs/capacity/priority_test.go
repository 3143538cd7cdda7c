package capacity_test

import (
	"testing"
	"time"

	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

func batch(cpu, priority int) vars {
	return vars{"cpu": cpu, "priority": priority, "preemptible": true}
}

// pass lets time go by, and has the sweep notice.
func pass(g *subgraphtest.Subgraph, d time.Duration) {
	g.Clock.Advance(d)
	g.RunOnce()
}

func TestAHigherPriorityIsGrantedFirst(t *testing.T) {
	_, acme := start(t, "")
	full, other := acme.lease("GRANTED", vars{"cpu": 8}), acme.lease("GRANTED", vars{"cpu": 7})
	low, plain, high := acme.lease("PENDING", vars{"cpu": 8, "priority": -1}), acme.lease("PENDING", vars{"cpu": 8}), acme.request(vars{"cpu": 8, "priority": 5}).Want("m.lease.queuePosition", "1").Text("m.lease.id")
	small := acme.lease("PENDING", nil) // which would fit, but may not pass a more urgent lease
	acme.read(high, "wait { preemption }").Want("lease.wait.preemption", `"no lease that is held is preemptible"`)
	acme.release(full)
	acme.wantState("GRANTED", high, small)
	acme.wantState("PENDING", plain, low)
	acme.release(other)
	acme.release(small)
	acme.wantState("GRANTED", plain)

	acme.setQuota(vars{"maxPriority": 3}).OK()
	acme.request(vars{"priority": 4}).Refused("NOT_ALLOWED", "input.priority")
	acme.setQuota(vars{"borrowRuns": 1, "concurrentRuns": 1}).Refused("INVALID", "input.borrowRuns")
}

func TestTheFewestThenTheLowestThenTheYoungestAreWarnedAndRevoked(t *testing.T) {
	g, acme := start(t, "")
	lowest, older, younger, higher := acme.lease("GRANTED", batch(2, 0)), acme.lease("GRANTED", batch(4, 1)), acme.lease("GRANTED", batch(4, 1)), acme.lease("GRANTED", batch(4, 2))
	twin := acme.lease("GRANTED", batch(2, 0))
	stream := acme.Subscribe(`subscription($id: ID!) { leaseChanged(id: $id) { preemptAt } }`, vars{"id": younger})
	stream.Next().Want("leaseChanged.preemptAt", "null")
	urgent := acme.lease("PENDING", vars{"cpu": 4, "priority": 9})
	stream.Next().Want("leaseChanged.preemptAt", `"2026-03-02T09:00:30Z"`)
	acme.read(urgent, "preempts { id preemptedBy { id } }").Want("lease.preempts", `[{"id": "`+younger+`", "preemptedBy": {"id": "`+urgent+`"}}]`)

	pass(g, 29*time.Second)
	acme.wantState("PENDING", urgent)
	pass(g, time.Second)
	acme.wantState("GRANTED", urgent, lowest, twin, older, higher)
	acme.read(younger, "state endReason").Want("lease", `{"state": "REVOKED", "endReason": "it was preempted for a lease whose priority is 9, where its own is 1"}`)
}

func TestTheRoomIsKeptAndAVictimCanBeSpared(t *testing.T) {
	g, acme := start(t, "")
	acme.lease("GRANTED", vars{"cpu": 8})
	first, second := acme.lease("GRANTED", batch(4, 0)), acme.lease("GRANTED", batch(4, 0))
	hopeless := acme.lease("PENDING", vars{"cpu": 1, "memoryGb": 1, "priority": 0})
	acme.read(hopeless, "preempts { id }").Want("lease.preempts", "[]")
	urgent := acme.lease("PENDING", vars{"cpu": 8, "priority": 1})
	acme.release(first) // early, as it has saved its work
	again := acme.lease("PENDING", batch(4, 0))
	acme.wantState("PENDING", hopeless, urgent)

	acme.end("leaseCancel", urgent).OK()
	pass(g, time.Minute)
	acme.read(second, "state preemptAt preemptedBy { id }").Want("lease", `{"state": "GRANTED", "preemptAt": null, "preemptedBy": null}`)
	acme.wantState("GRANTED", hopeless)
	acme.wantState("PENDING", again)
}

func TestAProjectBorrowsUntilAnotherNeedsItsOwn(t *testing.T) {
	g, acme := start(t, "")
	acme.setQuota(vars{"concurrentRuns": 3}).OK()
	acme.setQuota(vars{"projectId": "shop", "concurrentRuns": 1, "borrowRuns": 2}).OK()
	own := acme.lease("GRANTED", nil)
	acme.end("leaseCancel", acme.lease("PENDING", nil)).OK() // only preemptible leases borrow
	older, younger := acme.lease("GRANTED", batch(1, 7)), acme.lease("GRANTED", with(batch(1, 7), vars{"runId": guid(1)}))
	acme.end("leaseCancel", acme.lease("PENDING", vars{"runId": guid(1)})).OK()
	acme.Do(`{ project(id: "shop") { quota { borrowRuns usage { runsOverQuota } } } }`, nil).Want("project.quota", `{"borrowRuns": 2, "usage": {"runsOverQuota": 2}}`)

	lender := acme.lease("PENDING", with(batch(1, 0), vars{"projectId": "blog"}))
	pass(g, 30*time.Second)
	acme.read(younger, "state borrowed").Want("lease", `{"state": "REVOKED", "borrowed": true}`)
	retry := acme.lease("PENDING", batch(1, 7)) // which outranks its lender, and must not take the room back
	pass(g, time.Minute)
	acme.wantState("GRANTED", lender, older)

	acme.end("leaseCancel", retry).OK()
	acme.release(own)
	acme.read(older, "borrowed").Want("lease.borrowed", "false")
}
