package runs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

// busy is a run with something in each state that a stop must deal with.
type busy struct{ run, held, waiting, unapproved, unstarted, running string }

func (s site) occupy(run string) busy {
	b := busy{run, s.lease(run, 4), s.lease(run, 1), s.call(run, "drop"), s.call(run, "read"), s.call(run, "read")}
	s.send(`invocationStart(id: %q)`, "", b.running).OK()
	return b
}

func (s site) wasStopped(t *testing.T, b busy, why string) {
	t.Helper()
	s.reaches("lease", b.held, "REVOKED")
	s.reaches("invocation", b.unapproved, "CANCELLED")
	s.reaches("invocation", b.unstarted, "CANCELLED")
	s.get("lease", b.waiting, "state grantedAt").Want("it", `{"state": "CANCELLED", "grantedAt": null}`)
	says(t, s.get("lease", b.held, "endReason").String(), why)
	says(t, s.askLease(b.run, `poolId: "main", cpu: 1`).String(), why)
	says(t, s.askCall(b.run, "read", "").String(), why)
	s.send(`invocationComplete(id: %q, input: {outcome: SUCCEEDED})`, "", b.running).OK()
	s.send(`runFinish(id: %q, outcome: SUCCEEDED)`, "run { state }", b.run).OK().Want("it.run.state", `"STOPPED"`)
}

func TestAStopEndsLeasesAndCalls(t *testing.T) {
	inEachMode(t, func(t *testing.T, s site) {
		run, own := s.start("")
		b, other := own.occupy(run), s.lease(uuid.NewString(), 1)
		s.with(s.rig.Token("acme", "agent-2", "agent")).send(`runStop(id: %q)`, "", run).Refused("NOT_ALLOWED", "id")
		s.send(`runStop(id: %q, reason: "it loops")`, "", run).OK()
		own.wasStopped(t, b, "the run was stopped: it loops")
		s.reaches("lease", other, "GRANTED")
		s.send(`leaseRelease(id: %q)`, "", other).OK()

		observed := s.occupy(uuid.NewString())
		s.send(`runStop(id: %q, reason: "nobody's")`, "", observed.run).OK()
		s.wasStopped(t, observed, "nobody's")
	})
}

func TestASpentBudgetStopsARun(t *testing.T) {
	s := serve(t)
	run, own := s.start("budgetUsd: 1000")
	b := own.occupy(run)
	own.spend(run, "1", "1000").OK().Want("it.run.state", `"STOPPED"`)
	own.wasStopped(t, b, "its budget of 1000 USD is spent")

	run, own = s.start("budgetUsd: 1.5") // which the node costs in a second and a half
	own.wasStopped(t, own.occupy(run), "its budget of 1.5 USD is spent")
}

func TestAStopOutlastsKills(t *testing.T) {
	s := separate(t)
	run, own := s.start("")
	b := own.occupy(run)
	s.parts["capacity"].Kill()
	s.parts["tools"].Kill()
	s.send(`runStop(id: %q, reason: "it loops")`, "", run).OK()
	s.parts["runs"].Kill()
	for _, name := range []string{"capacity", "tools", "runs"} {
		s.parts[name].Restart()
	}
	own.wasStopped(t, b, "it loops")

	s = serve(t)
	run, own = s.start("")
	b = own.occupy(run)
	s.send(`runStop(id: %q, reason: "it loops")`, "", run).OK()
	s.front.Kill()
	s.front.Restart()
	own.wasStopped(t, b, "it loops")
}

func TestAStopThatTheFeedNoLongerHoldsIsFoundInTheList(t *testing.T) {
	s := separate(t)
	run, own := s.start("")
	lease := own.lease(run, 1)
	s.parts["capacity"].Kill()
	s.send(`runStop(id: %q)`, "", run).OK()
	rig.Eventually(t, "the feed has the stop", func() bool {
		return strings.Contains(s.Do(`{ runsFeed { entries { toState } } }`, nil).String(), "STOPPED")
	})
	s.parts["runs"].Kill()
	dbtest.Exec(t, s.rig.URL("runs"), `UPDATE "RunsHistory" SET "Position" = NULL`)
	dbtest.Exec(t, s.rig.URL("capacity"), `DELETE FROM "CapacityCursors"`, `INSERT INTO "CapacityCursors" VALUES ('acme', 'runs', 'of another database', NULL)`)
	s.parts["runs"].Restart()
	s.parts["capacity"].Restart()
	s.reaches("lease", lease, "REVOKED")
}

func TestARunWhoseHeartbeatsEndIsLostUntilItFinishes(t *testing.T) {
	s := serve(t)
	run, own := s.start("")
	own.send(`runHeartbeat(id: %q, ttlSeconds: 1)`, "", run).OK()
	s.reaches("run", run, "LOST")
	rig.Eventually(t, "its token asks for no more", func() bool { return len(own.askCall(run, "read", "").UserErrors()) > 0 })
	own.send(`runFinish(id: %q, outcome: SUCCEEDED)`, "run { state }", run).OK().Want("it.run.state", `"SUCCEEDED"`)
}

func TestCallsAreHeldToTheRunsLeases(t *testing.T) {
	s := serve(t)
	run, own := s.start("")
	attempt := func() (input, lease string) {
		input = fmt.Sprintf("attemptId: %q", uuid.NewString())
		r := own.askLease(run, `poolId: "main", cpu: 1, `+input).OK()
		return input + ", fencingToken: " + r.Text("it.lease.fencingToken"), r.Text("it.lease.id")
	}
	first, lease := attempt()
	says(t, own.askCall(run, "read", "fencingToken: 999999").Refused("NOT_ALLOWED", "input.fencingToken"), "no lease of the run was granted")
	waiting := own.askCall(run, "read", first).OK().Text("it.invocation.id")
	s.send(`leaseRevoke(id: %q)`, "", lease).OK()
	says(t, own.askCall(run, "read", first).Refused("NOT_ALLOWED", "input.fencingToken"), "has lost its lease")
	says(t, own.send(`invocationStart(id: %q)`, "", waiting).Refused("NOT_ALLOWED", "id"), "has lost its lease")
	second, _ := attempt()
	own.askCall(run, "read", second).OK()
}
