package tools_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

func foreignID(n int) string { return fmt.Sprintf("0a000000-0000-4000-8000-%012d", n) }

// writeForeignRows fills the specified tables as another application would. Call n has the state
// code n, and there is no code 9.
func writeForeignRows(t *testing.T, url string) {
	statements := []string{
		`INSERT INTO "ToolDescriptors" VALUES
		 ('tool', '1', 'acme', 'r', 2, 'blob://schema', 'Write', 1, '{}', '[]', 60, '{}', '{}', '', 1, NULL, '1', '1'),
		 ('odd', '1', 'acme', 'r', 99, '', 'Mutating', 99, '{"groups": ["ops"]}', 'not json', 0, '{"max": 3}', '[{"rps": 5}]', '7', 99, NULL, '1', '1'),
		 ('unclassed', '1', 'acme', 'r', 2, '', 'Mutating', 1, '[]', '[]', 60, '', '[]', '{}', 1, NULL, '1', '1')`,
	}
	for n := 1; n <= 9; n++ {
		statements = append(statements, fmt.Sprintf(`INSERT INTO "ToolInvocations" ("InvocationId", "TenantId", "ProjectId", "RunId", "FencingToken",
			"CallerKind", "ToolId", "ToolVersion", "RequestHash", "IdempotencyKey", "DeclaredClass", "EffectiveClass", "PolicyDecisionId", "ApprovalId",
			"State", "SandboxLeaseId", "StartedAt")
			VALUES ('%[1]s', 'acme', 'checkout', '%[2]s', 7, 'Agent', '%[3]s', '1', 'h', 'key-%[4]d', 'Read', 'Write', '%[1]s', '%[1]s', %[4]d, '%[1]s',
			'2016-01-01T12:00:0%[4]d+05:45')`, strings.ToUpper(foreignID(n)), runID, map[bool]string{true: "tool", false: "gone"}[n <= 5], n))
	}
	dbtest.Exec(t, url, append(statements, fmt.Sprintf(`INSERT INTO "SandboxLeases" VALUES
		('%[1]s', '%[1]s', 'acme', 3, 'pool', NULL, '{"cpu": 1e999999999}', '2016-01-02T00:00:00Z', '2016-01-01T00:00:00Z', NULL),
		('%[2]s', '%[1]s', 'acme', 99, 'pool', NULL, 'cpu=2', '2016-01-02T00:00:00Z', '2016-01-01T00:00:01Z', NULL)`, foreignID(3), foreignID(30)))...)
}

func checkForeignRowsRead(w *world) {
	all := w.admin.Do(everything, nil).OK().
		Want("invocations.nodes.*.state", `["UNKNOWN", "INDETERMINATE", "CANCELLED", "DENIED", "FAILED", "SUCCEEDED", "RUNNING", "AUTHORIZED", "AWAITING_APPROVAL"]`).
		Want("invocations.nodes.0.startedAt", `"2016-01-01T06:15:09Z"`).
		Want("invocations.nodes.6.sandboxLeases.*.id", fmt.Sprintf("[%q, %q]", foreignID(30), foreignID(3))).
		Want("sandboxLeases.nodes.*.limits", `[null, null]`).
		Want("tools.nodes.*.kind", `["UNKNOWN", "HTTP", "HTTP"]`).
		Want("tools.nodes.*.rateLimits", `[null, [], []]`).
		Want("tools.nodes.*.secretDependencies", `[null, [], []]`).
		Want("tools.nodes.0.secretDependenciesJson", `"not json"`)
	for _, field := range []string{"tool", "policyDecision", "approval", "sandboxLease", "requestedBy", "arguments", "tryNumber", "deadline"} {
		all.Want("invocations.nodes.0."+field, "null")
	}
	for _, field := range []string{"inputSchema", "authorization", "retryPolicy", "auditRequirements", "registeredAt"} {
		all.Want("tools.nodes.0."+field, "null")
	}
	w.admin.calls(vars{"states": []string{"RUNNING", "UNKNOWN", "FAILED"}}).Want("it.nodes.*.idempotencyKey", `["key-9", "key-5", "key-3"]`)
	w.admin.leases(vars{"overdue": true}).Want("it.totalCount", "2")
}

func TestAttachedToAnotherApplicationsRows(t *testing.T) {
	url := dbtest.URL(t)
	dbtest.Specified(t, url, "tools")
	writeForeignRows(t, url)
	w := startWith(t, subgraphtest.Options{URL: url, Attach: true})
	checkForeignRowsRead(w)
	w.agent.request("k").Failed("READ_ONLY")
	w.admin.register().Failed("READ_ONLY")
	w.admin.act("invocationCancel", foreignID(1), "").Failed("READ_ONLY")
	if sent := w.Statements(func() {
		ctx, stop := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer stop()
		w.Work(ctx, w.DB, slog.Default())
	}); len(sent) > 0 {
		t.Errorf("the background work sent %v", sent)
	}
}

func TestCommandsOnAnotherApplicationsRows(t *testing.T) {
	w := start(t)
	writeForeignRows(t, w.URL)
	w.sweep()
	if purged, err := w.Service.Purge(t.Context(), w.DB, false); err != nil || purged[0].Rows != 0 {
		t.Errorf("purged %v (%v), although no call has an end", purged, err)
	}
	checkForeignRowsRead(w)

	wantText(t, w.approver.act("invocationApprove", foreignID(1), "").Refused("NOT_ALLOWED", "id"), "another application")
	w.approver.act("invocationDeny", foreignID(1), "").OK().Want("it.invocation.approval.decidedBy", `"approver-1"`)
	w.agent.act("invocationStart", foreignID(2), "").OK().Want("it.invocation.deadline", `"2026-03-02T09:01:00Z"`)
	w.operator.releaseSandbox(foreignID(30)).OK()
	w.agent.act("invocationComplete", foreignID(3), `input: {outcome: FAILED}`).OK().Want("it.invocation.retry", "null")
	w.admin.leases(vars{"open": true}).Want("it.totalCount", "0")
	w.operator.act("invocationReconcile", foreignID(8), `input: {outcome: SUCCEEDED}`).OK()
	w.agent.act("invocationCancel", foreignID(9), "").Refused("WRONG_STATE", "id")
	w.admin.register().Refused("CONFLICT", "input.version")

	w.agent.request("key-4").Refused("CONFLICT", "input.idempotencyKey")
	w.agent.request("stale", fenced(attempt1, 6)).Refused("NOT_ALLOWED", "input.fencingToken")
	for tool, rule := range map[string]string{"tool": "DEFAULT_ALLOW", "odd": "UNREADABLE_RULES", "unclassed": "DESTRUCTIVE_CALL"} {
		w.agent.request(tool, vars{"toolId": tool}).OK().Want("it.invocation.policyDecision.rule", `"`+rule+`"`)
	}
}

func TestPurgeRemovesExactlyWhatIsDue(t *testing.T) {
	w := start(t)
	end := func(c client, key, result string) {
		id := c.requested(key)
		c.act("invocationStart", id, inPool+` idempotencyKey: "`+key+`"`).OK()
		c.act("invocationComplete", id, `input: {`+result+`}`).OK()
	}
	for _, c := range []client{w.admin, {w.Admin("globex")}} {
		c.register(policy(vars{"sandboxKind": "PROCESS"})).OK()
		end(c, "plain", `outcome: SUCCEEDED, receiptRef: "r"`)
	}
	end(w.admin, "audited", `outcome: SUCCEEDED, auditRef: "a"`)
	end(w.admin, "indeterminate", `outcome: INDETERMINATE`)
	w.Clock.Advance(time.Second)
	end(w.admin, "later", `outcome: FAILED`)

	for _, step := range []struct {
		years  int
		dryRun bool
		purged int
		left   string
	}{
		{1, true, 2, `["later", "indeterminate", "audited", "plain"]`},
		{1, false, 2, `["later", "indeterminate", "audited"]`},
		{6, false, 1, `["indeterminate", "audited"]`},
		{7, false, 1, `["indeterminate"]`},
	} {
		w.Clock.Advance(subgraphtest.Epoch.AddDate(step.years, 0, 0).Add(time.Second).Sub(w.Clock.Now()))
		if purged, err := w.Service.Purge(t.Context(), w.DB, step.dryRun); err != nil || purged[0].Rows != step.purged {
			t.Errorf("%+v: purged %v, error %v", step, purged, err)
		}
		w.admin.calls(nil).Want("it.nodes.*.idempotencyKey", step.left)
	}
	// The history is that of two tools, one call and its sandbox.
	wantTally(t, map[string]int{
		"details": count[domain.Details](w), "arguments": count[domain.StoredArguments](w), "decisions": count[domain.ToolPolicyDecision](w),
		"sandboxes": count[domain.SandboxLease](w), "history": count[command.HistoryEntry](w),
	}, map[string]int{"details": 1, "arguments": 1, "decisions": 1, "sandboxes": 1, "history": 2 + 3 + 1})
	end(w.admin, "plain", `outcome: FAILED`)
}
