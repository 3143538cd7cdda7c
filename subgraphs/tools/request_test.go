package tools_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func arguments(text string) vars { return vars{"arguments": json.RawMessage(text)} }

func TestOneKeyGivesOneCallAcrossProcesses(t *testing.T) {
	w := start(t)
	w.admin.register(policy(vars{"rateLimits": []vars{{"calls": 1, "perSeconds": 60}}})).OK()
	for key, changes := range map[string]vars{"plain": {}, "fenced": {"runId": runID, "fencingToken": 1}} {
		w.Clock.Advance(time.Minute)
		answers := w.concurrently(100, func(w *world, _ int) *gqltest.Response { return w.agent.Do(briefRequest, requestInput(key, changes)) })
		id := w.admin.calls(vars{"idempotencyKey": key}).Want("it.nodes.*.state", `["AUTHORIZED"]`).Text("it.nodes.0.id")
		wantTally(t, tally(answers, "it.invocation"), map[string]int{fmt.Sprint(vars{"id": id, "state": "AUTHORIZED"}): 100})
		w.admin.call(id).Want("it.history.nodes.*.action", `["invocationRequest"]`)
	}
}

func TestTheSameRequestReplaysAndAnotherConflicts(t *testing.T) {
	w := start(t)
	w.admin.register().OK()
	w.admin.register(vars{"version": "2"}).OK()
	first := with(vars{"runId": runID}, arguments(`{"a": 1, "b": ["é", 9007199254740993]}`))
	id := w.agent.requested("k", first)

	w.agent.request("k", first, arguments(`{"b": ["\u00e9", 9007199254740993.0], "a": 0.1e1}`), vars{"reason": "again", "runId": strings.ToUpper(runID)}).
		OK().Want("it.invocation.id", `"`+id+`"`).Want("it.invocation.arguments.b.1", "9007199254740993")
	w.agent.Do(`mutation { it: invocationRequest(input: {idempotencyKey: "k", projectId: "checkout", runId: "`+runID+`", callerKind: "Agent",
		toolId: "tool", toolVersion: "1", declaredClass: READ, arguments: {b: ["é", 9007199254740993], a: 1.0}}) `+callPayload+` }`, nil).
		OK().Want("it.invocation.id", `"`+id+`"`)
	for want, change := range map[string]vars{
		"other arguments": arguments(`{"a": 1, "b": ["é", 9007199254740992]}`),
		"toolVersion":     {"toolVersion": "2"},
		"toolId":          {"toolId": "missing"},
		"declaredClass":   {"declaredClass": "WRITE"},
		"callerKind":      {"callerKind": "Person"},
		"environmentId":   {"environmentId": "production"},
		"runId":           {"runId": nil},
		"attemptId":       {"attemptId": attempt1},
		"fencingToken":    {"fencingToken": 0},
	} {
		wantText(t, w.agent.request("k", first, change).Refused("CONFLICT", "input.idempotencyKey"), want+", by the invocation "+id)
	}
	if w.agent.requested("k", first, vars{"projectId": "search"}) == id {
		t.Error("another project shares the key")
	}
}

func TestRequestNamesTheBadField(t *testing.T) {
	w := start(t)
	w.admin.register(vars{"inputSchema": json.RawMessage(`{"type": "object", "properties": {
		"files": {"items": {"properties": {"size": {"maximum": 9}}, "required": ["path"]}}}}`)}).OK()
	for field, change := range map[string]vars{
		"idempotencyKey":         {"idempotencyKey": strings.Repeat("k", 129)},
		"projectId":              {"projectId": " "},
		"callerKind":             {"callerKind": "seventeen letters"},
		"declaredClass":          {"declaredClass": "UNKNOWN"},
		"runId":                  {"runId": "run-1"},
		"fencingToken":           {"fencingToken": 1},
		"reason":                 {"reason": strings.Repeat("r", 1001)},
		"arguments":              arguments(`{"n": 1e999999999}`),
		"arguments.files.1.path": arguments(`{"files": [{"path": "a"}, {}]}`),
		"arguments.files.0.size": arguments(`{"files": [{"path": "a", "size": 10}]}`),
	} {
		w.agent.request("k", change).Refused("INVALID", "input."+field)
	}
	w.agent.request("k", vars{"toolVersion": "9"}).Refused("NOT_FOUND", "input.toolId")
	w.admin.calls(nil).Want("it.totalCount", "0")
}

func TestSecretsNeverReachTheDatabase(t *testing.T) {
	w := start(t)
	w.admin.register(policy(vars{"auditRequirements": vars{"redactArguments": []string{"ssn"}}, "secretDependencies": []string{"db-login"}})).OK()
	statements := w.Statements(func() {
		w.agent.request("k", arguments(`{"apiKey": "hunter2", "user": {"ssn": "hunter2", "name": "a\u0000b"}, "DB_LOGIN": "hunter2"}`)).OK().
			Want("it.invocation.arguments", `{"apiKey": "[REDACTED]", "user": {"ssn": "[REDACTED]", "name": "a\u0000b"}, "DB_LOGIN": "[REDACTED]"}`)
	})
	if sent := strings.Join(statements, "\n"); strings.Contains(sent, "hunter2") {
		t.Errorf("a secret was sent:\n%s", sent)
	}
	w.agent.request("k", arguments(`{"apiKey": "another", "user": {"ssn": "hunter2", "name": "a\u0000b"}, "DB_LOGIN": "hunter2"}`)).
		Refused("CONFLICT", "input.idempotencyKey")
}

func TestPolicy(t *testing.T) {
	w := start(t)
	only := func(list string, name string) vars { return policy(vars{"authorization": vars{list: []string{name}}}) }
	for name, c := range map[string]struct {
		tool, request vars
		want          string
	}{
		"declared lower":    {nil, nil, "WRITE AUTHORIZED DEFAULT_ALLOW"},
		"declared higher":   {nil, vars{"declaredClass": "DESTRUCTIVE"}, "DESTRUCTIVE AWAITING_APPROVAL DESTRUCTIVE_CALL"},
		"high risk":         {policy(vars{"riskClass": "HIGH"}), nil, "WRITE AWAITING_APPROVAL HIGH_RISK_TOOL"},
		"critical read":     {with(policy(vars{"riskClass": "CRITICAL"}), vars{"sideEffectClass": "READ"}), nil, "READ AWAITING_APPROVAL HIGH_RISK_TOOL"},
		"listed subject":    {only("subjects", "agent-1"), nil, "WRITE AUTHORIZED DEFAULT_ALLOW"},
		"other subject":     {only("subjects", "agent-2"), nil, "WRITE DENIED NOT_AUTHORIZED"},
		"other project":     {only("projectIds", "search"), nil, "WRITE DENIED NOT_AUTHORIZED"},
		"other caller kind": {only("callerKinds", "Person"), nil, "WRITE DENIED NOT_AUTHORIZED"},
		"no environment":    {only("environmentIds", "staging"), nil, "WRITE DENIED NOT_AUTHORIZED"},
		"its environment":   {only("environmentIds", "staging"), vars{"environmentId": "staging"}, "WRITE AUTHORIZED DEFAULT_ALLOW"},
	} {
		w.admin.register(c.tool, vars{"toolId": name}).OK()
		r := w.agent.request(name, c.request, vars{"toolId": name}).OK()
		if got := r.Text("it.invocation.effectiveClass") + " " + r.Text("it.invocation.state") + " " + r.Text("it.invocation.policyDecision.rule"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	authorized := w.agent.requested("started by another", vars{"toolId": "listed subject"})
	client{w.As("acme", "agent-2", "agent")}.act("invocationStart", authorized, "").Refused("NOT_ALLOWED", "id")
}

func fenced(attempt any, token int) vars {
	return vars{"runId": runID, "attemptId": attempt, "fencingToken": token}
}

func TestAStaleTokenIsRefusedAtRequestAndAtStart(t *testing.T) {
	w := start(t)
	w.admin.register().OK()
	unfenced := w.agent.requested("no token yet", vars{"runId": runID})
	old := w.agent.requested("old", fenced(attempt1, 5))
	w.agent.requested("its other lease", fenced(attempt1, 4))

	other := w.replica()
	current := other.agent.requested("new", fenced(attempt2, 7))
	wantText(t, w.agent.request("stale", fenced(attempt1, 6)).Refused("NOT_ALLOWED", "input.fencingToken"), "6 is stale: another attempt of the run has shown 7")
	w.agent.request("no attempt", fenced(nil, 6)).Refused("NOT_ALLOWED", "input.fencingToken")
	w.agent.request("no token", vars{"runId": runID, "attemptId": attempt2}).Refused("NOT_ALLOWED", "input.fencingToken")
	for _, id := range []string{old, unfenced} {
		message := w.agent.act("invocationStart", id, "").Refused("NOT_ALLOWED", "id")
		w.agent.call(id).Want("it.availableActions.3", fmt.Sprintf(`{"mutation": "invocationStart", "enabled": false, "disabledReason": %q}`, message))
	}
	w.agent.request("old", fenced(attempt1, 5)).OK().Want("it.invocation.id", `"`+old+`"`)
	w.agent.requested("another run", fenced(attempt1, 1), vars{"runId": attempt1})
	w.agent.act("invocationStart", current, "").OK()
}

func TestNoLowerTokenIsAdmittedAfterAHigherOne(t *testing.T) {
	w := start(t)
	w.admin.register().OK()
	w.concurrently(40, func(w *world, i int) *gqltest.Response {
		return w.agent.Do(briefRequest, requestInput(fmt.Sprint(i), fenced(nil, i)))
	})
	// Ids are made under the run's lock, and rise with time.
	var calls []struct {
		FencingToken int `json:",string"`
	}
	w.admin.Do(`{ invocations { nodes { fencingToken } } }`, nil).OK().Decode("invocations.nodes", &calls)
	for i := 1; i < len(calls); i++ {
		if calls[i].FencingToken > calls[i-1].FencingToken {
			t.Fatalf("newest first, the tokens are %v", calls)
		}
	}
}

func TestRateLimitHoldsAcrossProcesses(t *testing.T) {
	w := start(t)
	w.admin.register(policy(vars{"rateLimits": []vars{{"calls": 10, "perSeconds": 60}}})).OK()
	answers := w.concurrently(50, func(w *world, i int) *gqltest.Response { return w.agent.Do(briefRequest, requestInput(fmt.Sprint(i))) })
	wantTally(t, tally(answers, "it.invocation.state"), map[string]int{"AUTHORIZED": 10, "DENIED": 40})
}

func TestRateLimitWindowsSlideByScope(t *testing.T) {
	w := start(t)
	w.admin.register(policy(vars{"rateLimits": []vars{
		{"calls": 2, "perSeconds": 60, "scope": "PROJECT"}, {"calls": 1, "perSeconds": 600, "scope": "RUN"},
	}})).OK()
	denied := func(key, until string, changes vars) {
		t.Helper()
		w.agent.request(key, changes).OK().Want("it.invocation.policyDecision.rule", `"RATE_LIMITED"`).
			Want("it.invocation.retry.allowed", "true").Want("it.invocation.retry.notBefore", `"2026-03-02T`+until+`Z"`)
	}
	admitted := func(key string, changes vars) string {
		t.Helper()
		return w.agent.request(key, changes).OK().Want("it.invocation.state", `"AUTHORIZED"`).Text("it.invocation.id")
	}
	admitted("a", vars{"runId": runID})
	w.Clock.Advance(20 * time.Second)
	runless := admitted("b", nil)
	denied("the project's third", "09:01:00", vars{"runId": attempt1})
	denied("both limits", "09:10:00", vars{"runId": runID})
	admitted("another project", vars{"runId": attempt2, "projectId": "search"})
	w.Clock.Advance(40 * time.Second)
	admitted("a has left the window", vars{"runId": attempt1})
	denied("a second with no run", "09:10:20", nil)
	w.agent.act("invocationCancel", runless, "").OK()
	admitted("b was cancelled", nil)
}
