package tools_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

const inPool = `sandbox: {poolId: "sandbox-us"}`

var destructive = vars{"declaredClass": "DESTRUCTIVE"}

func TestADestructiveCallDeclaredAsAReadWaitsForASecondPerson(t *testing.T) {
	w := start(t)
	w.admin.register(vars{"sideEffectClass": "DESTRUCTIVE"}).OK()
	id := w.admin.request("k", vars{"declaredClass": "READ"}, arguments(`{"branch": "main"}`)).OK().
		Want("it.invocation.state", `"AWAITING_APPROVAL"`).Want("it.invocation.effectiveClass", `"DESTRUCTIVE"`).
		Want("it.invocation.requestedBy", `"admin-1"`).Want("it.invocation.arguments", `{"branch": "main"}`).
		Want("it.invocation.availableActions.0.enabled", "false").Text("it.invocation.id")
	w.agent.act("invocationStart", id, "").Refused("WRONG_STATE", "id")
	w.admin.act("invocationApprove", id, "").Refused("NOT_ALLOWED", "id")
	client{w.As("acme", "ADMIN-1", "approver")}.act("invocationApprove", id, "").Refused("NOT_ALLOWED", "id")
	w.agent.act("invocationApprove", id, "").Failed("FORBIDDEN")

	approved := w.approver.act("invocationApprove", id, `reason: "planned"`).OK().Want("it.invocation.state", `"AUTHORIZED"`)
	approved.Want("it.invocation.approval", `{"id": "`+approved.Text("it.invocation.approvalId")+`", "approved": true,
		"decidedBy": "approver-1", "decidedAt": "2026-03-02T09:00:00Z", "reason": "planned"}`)
	w.agent.act("invocationStart", id, "").OK()
	w.Clock.Advance(time.Second)
	w.agent.act("invocationComplete", id, `input: {outcome: SUCCEEDED, resultRef: "r", resultHash: "h", receiptRef: "p"}`).OK().
		Want("it.invocation.endedAt", `"2026-03-02T09:00:01Z"`).Want("it.invocation.receiptRef", `"p"`).Want("it.invocation.retry", "null").
		Want("it.invocation.history.nodes.*.toState", `["SUCCEEDED", "RUNNING", "AUTHORIZED", "AWAITING_APPROVAL"]`).
		Want("it.invocation.history.nodes.*.actor", `["agent-1", "agent-1", "approver-1", "admin-1"]`)
}

// commands are the transitions, each with the rest of its arguments.
var commands = map[string]string{
	"invocationApprove": "", "invocationDeny": "", "invocationCancel": "", "invocationStart": "",
	"invocationComplete":  `input: {outcome: SUCCEEDED, resultRef: "new"}`,
	"invocationReconcile": `input: {outcome: FAILED, resultRef: "new"}`,
}

// TestEveryCommandInEveryState also shows that availableActions agrees with the commands.
func TestEveryCommandInEveryState(t *testing.T) {
	w := start(t)
	w.admin.register().OK()
	completed := func(outcome string) func(string) string {
		return func(key string) string {
			return w.agent.act("invocationComplete", w.agent.running(key), `input: {outcome: `+outcome+`}`).OK().Text("it.invocation.id")
		}
	}
	for state, c := range map[string]struct {
		reach   func(key string) string
		leadsTo map[string]string
	}{
		"AWAITING_APPROVAL": {func(key string) string { return w.agent.requested(key, destructive) },
			map[string]string{"invocationApprove": "AUTHORIZED", "invocationDeny": "DENIED", "invocationCancel": "CANCELLED"}},
		"AUTHORIZED": {func(key string) string { return w.agent.requested(key) },
			map[string]string{"invocationStart": "RUNNING", "invocationCancel": "CANCELLED"}},
		"RUNNING":       {func(key string) string { return w.agent.running(key) }, map[string]string{"invocationComplete": "SUCCEEDED"}},
		"INDETERMINATE": {completed("INDETERMINATE"), map[string]string{"invocationReconcile": "FAILED"}},
		"SUCCEEDED":     {completed("SUCCEEDED"), nil},
		"FAILED":        {completed("FAILED"), nil},
		"DENIED": {func(key string) string {
			return w.approver.act("invocationDeny", w.agent.requested(key, destructive), "").OK().Text("it.invocation.id")
		}, nil},
	} {
		for mutation, rest := range commands {
			id := c.reach(state + mutation)
			before := w.admin.call(id).Want("it.state", `"`+state+`"`)
			action := slices.Index(before.Texts("it.availableActions.*.mutation"), mutation)
			next, permitted := c.leadsTo[mutation]
			before.Want(fmt.Sprintf("it.availableActions.%d.enabled", action), fmt.Sprint(permitted))
			if !permitted {
				w.admin.act(mutation, id, rest).Refused("WRONG_STATE", "id")
				continue
			}
			done := w.admin.act(mutation, id, rest).OK().Want("it.invocation.state", `"`+next+`"`)
			if mutation == "invocationStart" {
				continue
			}
			if diff := cmp.Diff(done.Data, w.admin.act(mutation, id, rest).Data); diff != "" {
				t.Errorf("repeating %s from %s changed the answer:\n%s", mutation, state, diff)
			}
		}
	}
}

func TestOnlyOneWorkerStartsACall(t *testing.T) {
	w := start(t)
	w.admin.register(policy(vars{"sandboxKind": "CONTAINER"})).OK()
	id := w.agent.requested("k")
	startAs := func(w *world, worker int) *gqltest.Response {
		return w.agent.act("invocationStart", id, fmt.Sprintf(`%s idempotencyKey: "worker-%d"`, inPool, worker))
	}
	answers := w.concurrently(12, startAs)
	wantTally(t, tally(answers, "it.invocation.state"), map[string]int{"RUNNING": 1, "WRONG_STATE": 11})
	winner := slices.IndexFunc(answers, func(r *gqltest.Response) bool { return len(r.UserErrors()) == 0 })
	startAs(w, winner).OK().Want("it.invocation.state", `"RUNNING"`)
	w.admin.leases(nil).Want("it.totalCount", "1")
}

func TestRivalVerdictsHaveOneWinner(t *testing.T) {
	w := start(t)
	w.admin.register().OK()
	id := w.agent.requested("k", destructive)
	answers := w.concurrently(12, func(w *world, i int) *gqltest.Response {
		return client{w.As("acme", fmt.Sprint("approver-", i), "approver")}.act([]string{"invocationApprove", "invocationDeny"}[i%2], id, "")
	})
	wantTally(t, tally(answers, "it.invocation.id"), map[string]int{id: 1, "WRONG_STATE": 11})
}

func TestASandboxLastsFromStartToEnd(t *testing.T) {
	w := start(t)
	w.admin.register(policy(vars{"sandboxKind": "MICRO_VM", "timeoutSeconds": 60})).OK()
	w.admin.register(vars{"toolId": "bare"}).OK()
	w.agent.act("invocationStart", w.agent.requested("bare", vars{"toolId": "bare"}), inPool).Refused("INVALID", "sandbox")
	id := w.agent.requested("k")
	for field, rest := range map[string]string{
		"sandbox":                      "",
		"sandbox.poolId":               `sandbox: {poolId: ""}`,
		"sandbox.limits.cpu":           `sandbox: {poolId: "p", limits: {cpu: -1}}`,
		"sandbox.credentialTtlSeconds": `sandbox: {poolId: "p", credentialTtlSeconds: 121}`,
	} {
		w.agent.act("invocationStart", id, rest).Refused("INVALID", field)
	}
	lease := w.agent.act("invocationStart", id, `sandbox: {poolId: "sandbox-us", workspaceRef: "w", limits: {cpu: 0.5, network: false}}`).OK().
		Want("it.invocation.sandboxLease.kind", `"MICRO_VM"`).
		Want("it.invocation.sandboxLease.limits", `{"cpu": "0.5", "memoryGb": null, "diskGb": null, "network": false}`).
		Want("it.invocation.sandboxLease.credentialExpiry", `"2026-03-02T09:02:00Z"`).Text("it.invocation.sandboxLeaseId")
	w.operator.releaseSandbox(lease).Refused("WRONG_STATE", "id")
	w.admin.entities(lease).Want("_entities", `[{"poolId": "sandbox-us"}, {"sandboxLeases": {"totalCount": 1}}]`)

	w.Clock.Advance(time.Second)
	w.agent.act("invocationComplete", id, `input: {outcome: FAILED}`).OK().
		Want("it.invocation.sandboxLeases.*.releasedAt", `["2026-03-02T09:00:01Z"]`).
		Want("it.invocation.sandboxLease.history.nodes.*.detail", `["released", "opened"]`)
	w.admin.leases(vars{"open": true}).Want("it.totalCount", "0")
	w.admin.leases(vars{"open": false, "poolId": "sandbox-us"}).Want("it.totalCount", "1")
}

func (c client) releaseSandbox(id string) *gqltest.Response {
	return c.Do(`mutation($id: ID!) { it: sandboxLeaseRelease(id: $id) { sandboxLease { `+leaseFields+` } `+userErrors+` } }`, vars{"id": id})
}

// entities asks for a sandbox lease and the pool sandbox-us, as the gateway would.
func (c client) entities(lease string) *gqltest.Response {
	return c.Do(`query($keys: [_Any!]!) { _entities(representations: $keys) {
		... on SandboxLease { poolId } ... on WorkerPool { sandboxLeases { totalCount } } } }`,
		vars{"keys": []vars{{"__typename": "SandboxLease", "id": lease}, {"__typename": "WorkerPool", "id": "sandbox-us"}}}).OK()
}

func TestReceiptsAndAuditReferences(t *testing.T) {
	w := start(t)
	w.admin.register(policy(vars{"auditRequirements": vars{"receiptRequired": true}})).OK()
	id := w.agent.running("k")
	w.agent.act("invocationComplete", id, `input: {outcome: SUCCEEDED}`).Refused("INVALID", "input.receiptRef")
	w.agent.act("invocationComplete", id, `input: {outcome: SUCCEEDED, receiptRef: "p", failureClass: "Oops"}`).Refused("INVALID", "input.failureClass")
	w.agent.act("invocationComplete", id, `input: {outcome: SUCCEEDED, receiptRef: "p"}`).OK()
	for range 2 {
		w.operator.act("invocationAuditAttach", id, `auditRef: "case-1"`).OK().Want("it.invocation.auditRef", `"case-1"`).
			Want("it.invocation.history.nodes.*.toState", `[null, "SUCCEEDED", "RUNNING", "AUTHORIZED"]`)
	}
	w.operator.act("invocationAuditAttach", id, `auditRef: "case-2"`).Refused("CONFLICT", "auditRef")
}

func TestRetryAdviceFollowsThePolicy(t *testing.T) {
	w := start(t)
	w.admin.register(policy(vars{"retryPolicy": vars{"maxTries": 4, "backoffSeconds": 10, "maxBackoffSeconds": 30, "retryOn": []string{"Busy"}}})).OK()
	fail := func(key, class string, changes ...vars) *gqltest.Response {
		return w.agent.act("invocationComplete", w.agent.running(key, changes...), `input: {outcome: FAILED, failureClass: "`+class+`"}`).OK()
	}
	for i, notBefore := range []string{`"2026-03-02T09:00:10Z"`, `"2026-03-02T09:01:20Z"`, `"2026-03-02T09:02:30Z"`, "null"} {
		fail(fmt.Sprint(i), "busy").Want("it.invocation.tryNumber", fmt.Sprint(i+1)).
			Want("it.invocation.retry.notBefore", notBefore).Want("it.invocation.retry.allowed", fmt.Sprint(i < 3))
		w.Clock.Advance(time.Minute)
	}
	fail("another request", "Forbidden", arguments(`{"n": 2}`)).Want("it.invocation.tryNumber", "1").Want("it.invocation.retry.allowed", "false")
}

func TestAnotherTenantsRowsLookMissing(t *testing.T) {
	w := start(t)
	w.admin.register(policy(vars{"sandboxKind": "PROCESS", "rateLimits": []vars{{"calls": 1, "perSeconds": 60}}})).OK()
	id := w.agent.requested("k", fenced(attempt1, 9))
	lease := w.agent.act("invocationStart", id, inPool).OK().Text("it.invocation.sandboxLeaseId")

	stranger := client{w.Admin("globex")}
	for mutation, rest := range commands {
		stranger.act(mutation, id, rest).Refused("NOT_FOUND", "id")
	}
	stranger.act("invocationAuditAttach", id, `auditRef: "a"`).Refused("NOT_FOUND", "id")
	stranger.releaseSandbox(lease).Refused("NOT_FOUND", "id")
	stranger.changeTool("toolDeactivate", "").Refused("NOT_FOUND", "toolId")
	stranger.request("k").Refused("NOT_FOUND", "input.toolId")
	stranger.call(id).Want("it", "null")
	stranger.entities(lease).Want("_entities", `[null, {"sandboxLeases": {"totalCount": 0}}]`)
	stranger.Do(everything, nil).Want("", `{"tools": {"nodes": []}, "invocations": {"nodes": []}, "sandboxLeases": {"nodes": []}}`)

	// Neither the tool's name, the key, the fence nor the limit is shared.
	stranger.register(policy(vars{"rateLimits": []vars{{"calls": 1, "perSeconds": 60}}})).OK()
	stranger.request("k", fenced(attempt2, 1)).OK().Want("it.invocation.state", `"AUTHORIZED"`)
}
