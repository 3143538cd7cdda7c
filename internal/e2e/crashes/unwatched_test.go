package crashes_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/internal/testkit/nettest"
)

// Everything here has 5 seconds, and the outage is longer.
const awayFor = 7 * time.Second

func TestTimeThatNobodyWatchedDoesNoHarm(t *testing.T) {
	for _, fault := range []string{"a killed server", "a paused database"} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			var relay *nettest.Relay
			if fault == "a paused database" {
				dbtest.Need(t, ddl.Postgres)
				relay = nettest.NewRelay(t, r.DB, 0)
				r.DB = relay.URL
			}
			var measured atomic.Int64
			prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				measured.Add(1)
				_, _ = fmt.Fprintf(w, `{"status": "success", "data": {"resultType": "scalar", "result": [%d, "0"]}}`, time.Now().Unix())
			}))
			t.Cleanup(prometheus.Close)
			server := r.Start("serve", "--config", r.File("rungraph.yaml", fmt.Sprintf("services: {rollouts: {prometheus: {acme: {url: %q}}}}", prometheus.URL)))
			outlastsAnOutage(t, server, func() {
				rig.Eventually(t, "the guard is read", func() bool { return measured.Load() > 0 })
				if relay != nil {
					relay.Pause(awayFor)
					time.Sleep(time.Second)
					return
				}
				server.Kill()
				time.Sleep(awayFor)
				server.Restart()
			})
		})
	}
}

func outlastsAnOutage(t *testing.T, server *rig.Process, outage func()) {
	admin, approver := server.Admin("acme"), server.As("acme", "approver-1", "approver")
	send := func(c rig.Client, selection, call string, values ...any) *gqltest.Response {
		t.Helper()
		return c.Do("mutation { it: "+fmt.Sprintf(call, values...)+" { "+selection+" userErrors { code message } } }", nil).OK()
	}
	read := func(field, id, selection string) *gqltest.Response {
		return admin.Do(fmt.Sprintf("{ it: %s(id: %q) { %s } }", field, id, selection), nil).OK()
	}
	ship := func(product, input string) string {
		id := send(admin, "rollout { id }", `rolloutPlan(input: {productId: %q, kind: ASSET_RELEASE, targetAssetReleaseId: "r", %s,
			waves: [{instanceIds: ["a"], bakeMinutes: 0, bakeSeconds: 5}, {instanceIds: ["b"], bakeMinutes: 9}]})`, product, input).Text("it.rollout.id")
		send(approver, "", `rolloutApprove(id: %q)`, id)
		send(admin, "", `rolloutStart(id: %q)`, id)
		return id
	}
	deployed := func(id string) string {
		send(admin, "", `rolloutInstanceReport(id: %q, input: {instanceId: "a", healthy: true})`, id)
		return id
	}
	send(admin, "", `workerPoolUpsert(input: {id: "p", kind: AGENT, securityBoundary: "t", region: "r", nodeProfile: "n", nodeCpu: 1, nodeMemoryGb: 1, minSize: 0, maxSize: 1, currentSize: 1})`)
	send(admin, "", `toolRegister(input: {toolId: "w", version: "1", releaseId: "r", kind: CLI, sideEffectClass: WRITE, policy: {timeoutSeconds: 5}})`)
	const ask = `leaseRequest(input: {projectId: "p", holderKind: RUN, holderId: "h", poolId: "p", cpu: 1, memoryGb: 1, ttlSeconds: 5})`
	held, waiting := send(admin, "lease { id }", ask).Text("it.lease.id"), send(admin, "lease { id }", ask).Text("it.lease.id")
	call := send(admin, "invocation { id }", `invocationRequest(input: {idempotencyKey: "k", projectId: "p", callerKind: "Agent", toolId: "w", toolVersion: "1", declaredClass: WRITE, arguments: {}})`).Text("it.invocation.id")
	send(admin, "", `invocationStart(id: %q)`, call)
	run := send(admin, "run { id }", `runStart(input: {projectId: "p"})`).Text("it.run.id")
	send(admin, "", `runHeartbeat(id: %q, ttlSeconds: 5)`, run)
	deploying := ship("deploying", "progressDeadlineSeconds: 5")
	queried := deployed(ship("queried", `guardIntervalSeconds: 1, guards: [{name: "errors", max: 1, query: "1"}]`))
	reported := deployed(ship("reported", `guards: [{name: "errors", max: 1}]`))
	send(admin, "", `rolloutGuardReport(id: %q, input: {name: "errors", value: 0})`, reported)
	breachedAt := time.Now().Add(3 * time.Second)

	outage()

	send(admin, "", `leaseRenew(id: %q, ttlSeconds: 600)`, held)
	send(admin, "invocation { state }", `invocationComplete(id: %q, input: {outcome: SUCCEEDED})`, call).Want("it.invocation.state", `"SUCCEEDED"`)
	send(admin, "", `runHeartbeat(id: %q)`, run)
	read("lease", waiting, "state").Want("it.state", `"PENDING"`)
	read("rollout", deployed(deploying), "state").Want("it.state", `"RUNNING"`)
	for _, id := range []string{queried, reported} {
		read("rollout", id, "waves { state }").Want("it.waves.*.state", `["BAKING", "PENDING"]`)
	}
	send(admin, "rollout { state halt { waveIndex } }", `rolloutGuardReport(id: %q, input: {name: "errors", value: 9, observedAt: %q})`, reported, breachedAt.Format(time.RFC3339Nano)).
		Want("it.rollout", `{"state": "HALTED", "halt": {"waveIndex": 0}}`)
	rig.Eventually(t, "the wave passes its second bake", func() bool {
		return strings.Contains(read("rollout", queried, "waves { state }").String(), "SUCCEEDED")
	})
}
