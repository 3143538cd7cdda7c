package tools_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
)

// sweep runs one round of the background work.
func (w *world) sweep() {
	if err := repo.New(w.DB).TimingOut().Once(w.t.Context()); err != nil {
		w.t.Error(err)
	}
}

// count returns how many rows of all tenants meet the conditions, as they are stored.
func count[T store.Row](w *world, where ...store.Cond) int {
	w.t.Helper()
	n, err := store.From[T](w.DB.AcrossTenants()).Where(where...).Count(w.t.Context())
	if err != nil {
		w.t.Fatal(err)
	}
	return n
}

// hanging starts a call of each class, whose key is that class, in a sandbox and with a minute to run.
func hanging(t *testing.T) (*world, map[string]string) {
	w := start(t)
	w.admin.register(vars{"sideEffectClass": "READ"}, policy(vars{"timeoutSeconds": 60, "sandboxKind": "CONTAINER"})).OK()
	ids := map[string]string{}
	for _, class := range []string{"WRITE", "IDEMPOTENT_WRITE", "READ"} {
		ids[class] = w.agent.requested(class, vars{"declaredClass": class})
		w.agent.act("invocationStart", ids[class], inPool).OK()
	}
	return w, ids
}

func TestATimeoutReadsTheSameBeforeAndAfterItIsStored(t *testing.T) {
	w, ids := hanging(t)
	w.Clock.Advance(time.Minute - time.Microsecond)
	w.sweep()
	w.admin.calls(vars{"states": []string{"RUNNING"}}).Want("it.totalCount", "3")
	w.admin.calls(vars{"states": []string{"FAILED", "INDETERMINATE"}}).Want("it.totalCount", "0")
	w.Clock.Advance(time.Microsecond)

	restarted := w.replica().admin
	read := func() any {
		for state, want := range map[string]string{"RUNNING": `[]`, "FAILED": `["READ"]`, "INDETERMINATE": `["IDEMPOTENT_WRITE", "WRITE"]`} {
			restarted.calls(vars{"states": []string{state}}).Want("it.nodes.*.idempotencyKey", want)
		}
		restarted.leases(vars{"open": true}).Want("it.nodes.*.invocation.state", `["INDETERMINATE", "INDETERMINATE"]`)
		restarted.call(ids["READ"]).Want("it.endedAt", `"2026-03-02T09:01:00Z"`).Want("it.retry.notBefore", `"2026-03-02T09:01:01Z"`)
		restarted.request("WRITE", vars{"declaredClass": "WRITE"}).OK().Want("it.invocation.state", `"INDETERMINATE"`).
			Want("it.invocation.failureClass", `"Timeout"`).Want("it.invocation.endedAt", "null").Want("it.invocation.retry.allowed", "false")
		return restarted.Do(`{ sandboxLeases { nodes { releasedAt } } invocations { nodes { state failureClass endedAt retry { explanation }
			sandboxLease { releasedAt } sandboxLeases { releasedAt } availableActions { enabled } } } }`, nil).OK().Data
	}
	before := read()
	var sweeps sync.WaitGroup
	for _, process := range []*world{w, w.replica()} {
		sweeps.Go(process.sweep)
	}
	sweeps.Wait()
	if diff := cmp.Diff(before, read()); diff != "" {
		t.Errorf("the sweep changed the answer:\n%s", diff)
	}
	w.admin.call(ids["WRITE"]).Want("it.history.nodes.*.actor", `["system", "agent-1", "agent-1"]`)
}

func TestAWriteThatTimedOutWaitsForAnOperator(t *testing.T) {
	w, ids := hanging(t)
	w.Clock.Advance(2 * time.Minute)
	id := ids["WRITE"]
	wantText(t, w.agent.act("invocationComplete", id, `input: {outcome: SUCCEEDED}`).Refused("WRONG_STATE", "id"), "it timed out")
	w.agent.act("invocationReconcile", id, `input: {outcome: SUCCEEDED}`).Failed("FORBIDDEN")
	w.operator.act("invocationReconcile", id, `input: {outcome: INDETERMINATE}`).Refused("INVALID", "input.outcome")
	w.admin.leases(vars{"overdue": true}).Want("it.nodes.*.overdue", "[true, true]")
	w.admin.leases(vars{"overdue": false}).Want("it.nodes.*.overdue", "[false]")

	w.operator.act("invocationReconcile", id, `input: {outcome: SUCCEEDED, receiptRef: "found"}`).OK().
		Want("it.invocation.failureClass", "null").Want("it.invocation.reconciledBy", `"oncall-1"`).
		Want("it.invocation.sandboxLease.releasedAt", `"2026-03-02T09:02:00Z"`).
		Want("it.invocation.history.nodes.*.toState", `["SUCCEEDED", "INDETERMINATE", "RUNNING", "AUTHORIZED"]`)
	left := w.admin.leases(vars{"overdue": true}).Want("it.totalCount", "1").Text("it.nodes.0.id")
	for range 2 {
		w.operator.releaseSandbox(left).OK().Want("it.sandboxLease.invocation.state", `"INDETERMINATE"`).
			Want("it.sandboxLease.history.nodes.*.detail", `["released", "opened"]`)
	}
	w.admin.leases(vars{"overdue": true}).Want("it.totalCount", "0")
}

func TestBackgroundWorkStoresTimeouts(t *testing.T) {
	w, _ := hanging(t)
	w.Clock.Advance(time.Hour)
	w.replica().RunWork()
	for giveUp := time.Now().Add(time.Minute); count[domain.ToolInvocation](w, store.Eq("State", domain.Running)) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("calls are still stored as running")
		}
	}
}

func TestTheSweepDropsTimersOfCallsThatPlainSQLChanged(t *testing.T) {
	w, ids := hanging(t)
	dbtest.Exec(t, w.URL,
		fmt.Sprintf(`UPDATE "ToolInvocations" SET "State" = 99 WHERE "InvocationId" = '%s'`, ids["READ"]),
		fmt.Sprintf(`DELETE FROM "SandboxLeases" WHERE "InvocationId" = '%s'`, ids["WRITE"]),
		fmt.Sprintf(`DELETE FROM "ToolInvocations" WHERE "InvocationId" = '%s'`, ids["WRITE"]))
	w.Clock.Advance(time.Hour)
	w.sweep()
	w.admin.calls(nil).Want("it.nodes.*.state", `["UNKNOWN", "INDETERMINATE"]`)
	if idle := w.Statements(w.sweep); len(idle) != 1 {
		t.Errorf("the next sweep still found work: %v", idle)
	}
}

func TestACallThatCannotBeStoredHoldsUpNoOther(t *testing.T) {
	dbtest.Need(t, ddl.SQLite) // no other dialect stores a time that is not one
	w, ids := hanging(t)
	dbtest.Exec(t, w.URL, fmt.Sprintf(`UPDATE "ToolInvocations" SET "StartedAt" = 'yesterday' WHERE "InvocationId" = '%s'`, ids["WRITE"]))
	w.Clock.Advance(time.Hour)
	wantText(t, fmt.Sprint(repo.New(w.DB).TimingOut().Once(t.Context())), ids["WRITE"])
	if running := count[domain.ToolInvocation](w, store.Eq("State", domain.Running)); running != 1 {
		t.Errorf("%d calls are still stored as running, want only the bad one", running)
	}
}

func TestGaugesCountWhatIsUnderWay(t *testing.T) {
	w, _ := hanging(t)
	w.agent.requested("waits", destructive)
	w.Clock.Advance(time.Hour)
	w.sweep()
	want := []map[string]int{{"awaiting_approval": 1, "authorized": 0, "running": 0, "indeterminate": 2}, {"valid": 0, "expired": 2}}
	for i, gauge := range repo.New(w.DB).Gauges() {
		counts, err := gauge.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		wantTally(t, counts, want[i])
	}
}
