package tools_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func (c client) changeTool(mutation, rest string) *gqltest.Response {
	return c.Do(`mutation { it: `+mutation+`(toolId: "tool", version: "1" `+rest+`) { tool { `+toolFields+` } `+userErrors+` } }`, nil)
}

func TestRegisterStoresTheRulesAndNeverChangesThem(t *testing.T) {
	w := start(t)
	rules := policy(vars{
		"authorization": vars{"projectIds": []string{"checkout"}}, "secretDependencies": []string{"db"},
		"retryPolicy": vars{"maxTries": 2}, "rateLimits": []vars{{"calls": 5, "perSeconds": 60}}, "auditRequirements": vars{"receiptRequired": true},
	})
	w.admin.register(rules).OK().
		Want("it.tool.authorization", `{"subjects": [], "projectIds": ["checkout"], "environmentIds": [], "callerKinds": []}`).
		Want("it.tool.secretDependencies", `["db"]`).
		Want("it.tool.retryPolicyJson", `{"maxTries": 2, "backoffSeconds": 1, "maxBackoffSeconds": 3600}`).
		Want("it.tool.rateLimits", `[{"calls": 5, "perSeconds": 60, "scope": "TENANT"}]`).
		Want("it.tool.auditRequirements", `{"receiptRequired": true, "redactArguments": []}`).
		Want("it.tool.riskClass", `"MEDIUM"`)
	w.admin.register(rules, vars{"idempotencyKey": "k"}).OK().Want("it.tool.history.nodes.*.action", `["toolRegister"]`)
	w.admin.register(rules, vars{"idempotencyKey": "k"}).OK().Want("it.tool.toolId", `"tool"`)
	w.admin.register(vars{"idempotencyKey": "k", "version": "2"}).Refused("CONFLICT", "input.idempotencyKey")
	wantText(t, w.admin.register().Refused("CONFLICT", "input.version"), "authorization, secretDependencies, retryPolicy, rateLimits, auditRequirements")
}

func TestRegisterNamesTheBadField(t *testing.T) {
	w := start(t)
	for field, change := range map[string]vars{
		"toolId":                               {"toolId": strings.Repeat("😀", 65)},
		"version":                              {"version": ""},
		"releaseId":                            {"releaseId": "a\x00b"},
		"kind":                                 {"kind": "UNKNOWN"},
		"sideEffectClass":                      {"sideEffectClass": "UNKNOWN"},
		"title":                                {"title": strings.Repeat("t", 257)},
		"inputSchema":                          {"inputSchema": vars{"required": "name"}},
		"policy.riskClass":                     policy(vars{"riskClass": "UNKNOWN"}),
		"policy.sandboxKind":                   policy(vars{"sandboxKind": "UNKNOWN"}),
		"policy.timeoutSeconds":                policy(vars{"timeoutSeconds": 0}),
		"policy.rateLimits.0.calls":            policy(vars{"rateLimits": []vars{{"calls": 0, "perSeconds": 1}}}),
		"policy.retryPolicy.maxBackoffSeconds": policy(vars{"retryPolicy": vars{"maxTries": 2, "backoffSeconds": 9, "maxBackoffSeconds": 8}}),
		"policy.authorization.subjects.0":      policy(vars{"authorization": vars{"subjects": []string{""}}}),
		"policy.authorization":                 policy(vars{"authorization": vars{"subjects": slices.Repeat([]string{strings.Repeat("s", 200)}, 10)}}),
	} {
		w.admin.register(change).Refused("INVALID", "input."+field)
	}
	if ids := w.admin.toolIDs(); len(ids) != 0 {
		t.Errorf("refused commands left %v", ids)
	}
}

func TestInactiveAndUnhealthyToolsAreNeitherRequestedNorStarted(t *testing.T) {
	w := start(t)
	w.admin.register().OK()
	for _, c := range []struct{ rule, off, offWith, on, onWith string }{
		{"TOOL_INACTIVE", "toolDeactivate", `reason: "bad release"`, "toolActivate", ""},
		{"TOOL_UNHEALTHY", "toolHealthReport", "healthy: false", "toolHealthReport", "healthy: true"},
	} {
		authorized := w.agent.requested("before " + c.rule)
		w.admin.changeTool(c.off, c.offWith).OK()
		w.admin.changeTool(c.off, c.offWith).OK()
		w.agent.request(c.rule).OK().Want("it.invocation.state", `"DENIED"`).Want("it.invocation.policyDecision.rule", `"`+c.rule+`"`)
		w.agent.act("invocationStart", authorized, "").Refused("NOT_ALLOWED", "id")
		w.admin.changeTool(c.on, c.onWith).OK()
		w.agent.act("invocationStart", authorized, "").OK()
	}
	w.admin.changeTool("toolActivate", "").
		Want("it.tool.history.nodes.*.detail", `["healthy", "unhealthy", null, null, null]`).
		Want("it.tool.history.nodes.3.reason", `"bad release"`).
		Want("it.tool.availableActions.*.enabled", `[false, true, true]`)
}

func TestFilters(t *testing.T) {
	w := start(t)
	w.admin.register(vars{"toolId": "a/read", "sideEffectClass": "READ", "kind": "MCP", "mcpServerId": "a"}).OK()
	w.admin.register().OK()
	w.admin.register(vars{"version": "2", "releaseId": "tools@2"}).OK()
	w.agent.requested("read", vars{"toolId": "a/read", "runId": runID, "attemptId": attempt1})
	w.agent.requested("v1", vars{"projectId": "search"})
	w.agent.requested("v2", vars{"toolVersion": "2", "declaredClass": "DESTRUCTIVE"})
	w.admin.changeTool("toolDeactivate", "").OK()

	for filter, want := range map[string]string{
		`toolId: "tool"`: `["1", "2"]`, `toolIdPrefix: "a/"`: `["1"]`, `mcpServerId: "b"`: `[]`, `kinds: [HTTP], active: true`: `["2"]`,
		`sideEffectClasses: [READ]`: `["1"]`, `riskClasses: [HIGH]`: `[]`, `healthy: false`: `[]`, `kinds: []`: `["1", "1", "2"]`,
	} {
		w.admin.Do(`{ tools(filter: {`+filter+`}) { nodes { version } } }`, nil).Want("tools.nodes.*.version", want)
	}
	for filter, want := range map[string]string{
		`states: [AWAITING_APPROVAL]`: `["v2"]`, `effectiveClasses: [READ]`: `["read"]`, `toolId: "tool"`: `["v2", "v1"]`,
		`toolId: "tool", toolVersion: "1"`: `["v1"]`, `projectId: "search"`: `["v1"]`, `idempotencyKey: "v2"`: `["v2"]`,
		`runId: "{` + strings.ToUpper(runID) + `}"`: `["read"]`, `during: {to: "2026-03-02T09:00:00Z"}`: `[]`, `requestHash: "none"`: `[]`,
	} {
		w.admin.Do(`{ invocations(filter: {`+filter+`}) { nodes { idempotencyKey } } }`, nil).Want("invocations.nodes.*.idempotencyKey", want)
	}
	const keys = `invocations { nodes { idempotencyKey } }`
	w.admin.Do(`{ run(id: "`+runID+`") { `+keys+` } attempt(id: "`+attempt1+`") { `+keys+` } project(id: "search") { `+keys+` }
		assetRelease(id: "tools@2") { tools { nodes { `+keys+` } } } }`, nil).
		Want("run.invocations.nodes.*.idempotencyKey", `["read"]`).
		Want("attempt.invocations.nodes.*.idempotencyKey", `["read"]`).
		Want("project.invocations.nodes.*.idempotencyKey", `["v1"]`).
		Want("assetRelease.tools.nodes.*.invocations.nodes.*.idempotencyKey", `[["v2"]]`)
	wantText(t, w.admin.Do(`{ invocations(filter: {runId: "7"}) { totalCount } }`, nil).Failed("BAD_USER_INPUT"), "filter.runId")
	wantText(t, w.admin.Do(`{ invocations(filter: {toolVersion: "1"}) { totalCount } }`, nil).Failed("BAD_USER_INPUT"), "filter.toolId")
}
