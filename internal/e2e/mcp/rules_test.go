package mcp_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func (s *site) tools(classes map[string]string) {
	for id, class := range classes {
		server, _, _ := strings.Cut(id, "/")
		s.send(`toolRegister(input: {toolId: %q, mcpServerId: %q, version: "1", releaseId: "r", kind: MCP, sideEffectClass: %s})`, id, server, class)
	}
}

func (s *site) request(tool, input string) *gqltest.Response {
	s.Helper()
	agent := s.admin
	agent.Token = s.token
	return agent.Do(fmt.Sprintf(`mutation { it: invocationRequest(input: {idempotencyKey: %q, projectId: "shop", callerKind: "Agent", toolId: %q, toolVersion: "1",
		declaredClass: READ, start: true, %s}) { invocation { id state policyDecision { explanation ruleName ruleWhen } } userErrors { code field message } } }`, uuid.NewString(), tool, input), nil).OK()
}

const stateOf = "it.invocation.state"

func TestTheRulesOfTheDocs(t *testing.T) {
	s := open(t, "HTTP", nil, nil)
	page, _ := os.ReadFile("../../../docs/rules.md")
	file := s.rig.File("rules.yaml", regexp.MustCompile("(?s)```yaml\n(rules:.*?)```").FindStringSubmatch(string(page))[1])
	s.says(s.rig.Shell("export RUNGRAPH_TOKEN="+s.admin.Token+"; rungraph apply -f "+file+"; rungraph export >all.yaml; rungraph apply --prune -f all.yaml"), "+ rule ", "Nothing to change.")
	s.tools(map[string]string{"web/fetch": "READ", "mail/send": "WRITE", "files/write": "WRITE", "github/delete_branch": "DESTRUCTIVE", "db/query": "READ", "db/update": "WRITE"})
	run := `runId: "` + uuid.NewString() + `", `
	for _, c := range [][3]string{
		{"mail/send", run + `arguments: {to: ["a@example.com"]}`, "RUNNING"},
		{"mail/send", run + `arguments: {to: ["a@example.com", "b@example.com.evil.test"]}`, "DENIED"},
		{"mail/send", run + `arguments: {}`, "DENIED"},
		{"files/write", run + `arguments: {path: "/workspace/a"}`, "RUNNING"},
		{"files/write", run + `arguments: {path: "/workspace/../etc"}`, "DENIED"},
		{"files/write", run + `arguments: {path: "/workspace2"}`, "DENIED"},
		{"files/write", run + `arguments: {path: "workspace/a"}`, "DENIED"},
		{"db/update", run + `environmentId: "production", arguments: {}`, "AWAITING_APPROVAL"},
		{"db/query", run + `environmentId: "production", arguments: {}`, "RUNNING"},
		{"github/delete_branch", run + `arguments: {branch: "agent/fix"}`, "RUNNING"},
		{"github/delete_branch", run + `arguments: {branch: "main"}`, "AWAITING_APPROVAL"},
		{"github/delete_branch", run + `arguments: {branch: 7}`, "AWAITING_APPROVAL"},
		{"web/fetch", run + `arguments: {}`, "RUNNING"},
		{"db/query", run + `arguments: {}`, "RUNNING"},
		{"db/update", run + `arguments: {}`, "AWAITING_APPROVAL"},
		{"github/delete_branch", run + `arguments: {branch: "agent/fix"}`, "AWAITING_APPROVAL"},
		{"db/update", `runId: "` + uuid.NewString() + `", arguments: {}`, "RUNNING"},
		{"db/update", `arguments: {}`, "AWAITING_APPROVAL"},
	} {
		if got := s.request(c[0], c[1]); got.Text(stateOf) != c[2] {
			t.Errorf("%v: %s", c, got)
		}
	}
}

func TestRulesAreCheckedPreviewedAndKeptWithTheirDecisions(t *testing.T) {
	s := open(t, "HTTP", nil, nil)
	s.tools(map[string]string{"pay/send": "WRITE", "pay/off": "DESTRUCTIVE"})
	set := func(when, effect string, dryRun bool) *gqltest.Response {
		return s.admin.Do(fmt.Sprintf(`mutation { it: toolRuleSet(input: {name: "large", tools: ["p*/*"], when: %q, effect: %s}, dryRun: %v) {
			preview { examined differences { without with invocation { arguments } } } userErrors { code field message } } }`, when, effect, dryRun), nil)
	}
	for when, words := range map[string]string{"tool.clas == ''": "column", "project": "true or false", "caller.matches('(')": "cannot be used", "": "cannot be used"} {
		s.says(set(when, "DENY", false).Refused("INVALID", "input.when"), words)
	}
	s.request("pay/send", `arguments: {amount: 100}`)
	s.request("pay/send", `arguments: {amount: 100.5}`)
	set("args.amount > 100", "DENY", true).OK().Want("it.preview", `{"examined": 2, "differences": [{"without": "ALLOW", "with": "DENY", "invocation": {"arguments": {"amount": 100.5}}}]}`)
	s.request("pay/send", `arguments: {amount: 101}`).Want(stateOf, `"RUNNING"`)

	// A rule sees a secret, and its failure repeats none.
	set("args.password == 'hunter2' || args[args.password] == 1", "DENY", false).OK()
	id := s.request("pay/send", `arguments: {password: "hunter2"}`).Want(stateOf, `"DENIED"`).Text("it.invocation.id")
	if failed := s.request("pay/send", `arguments: {password: "swordfish"}`).Want(stateOf, `"DENIED"`).String(); strings.Contains(failed, "swordfish") {
		t.Error(failed)
	}
	set("args.list.all(a, args.list.all(b, args.list.all(c, a + b + c >= 0)))", "ALLOW", false).OK()
	s.says(s.request("pay/off", "arguments: {list: ["+strings.Repeat("1 ", 200)+"]}").Want(stateOf, `"AWAITING_APPROVAL"`).String(), "cost limit")
	s.says(s.admin.Do(`query($id: ID!) { invocation(id: $id) { policyDecision { ruleWhen } } }`, vars{"id": id}).String(), "args.password ==")
	s.send(`toolDeactivate(toolId: "pay/off", version: "1")`)
	s.request("pay/off", "arguments: {list: []}").Want(stateOf, `"DENIED"`)
}

func TestAnApprovalLapsesOrHoldsForItsRun(t *testing.T) {
	s := open(t, "HTTP", nil, nil)
	s.tools(map[string]string{"db/drop": "DESTRUCTIVE", "db/wipe": "DESTRUCTIVE"})
	brief := s.request("db/drop", `approvalSeconds: 1, arguments: {}`).Text("it.invocation.id")
	if s.in("CANCELLED") != brief {
		t.Error("another call has lapsed")
	}
	run := `runId: "` + uuid.NewString() + `", `
	s.send(`invocationApprove(id: %q, forRun: true)`, s.request("db/drop", run+`arguments: {}`).Text("it.invocation.id"))
	s.says(s.request("db/drop", run+`arguments: {n: 2}`).Want(stateOf, `"RUNNING"`).String(), "for the rest of the run")
	s.request("db/wipe", run+`arguments: {}`).Want(stateOf, `"AWAITING_APPROVAL"`)
	s.request("db/drop", `runId: "`+uuid.NewString()+`", arguments: {}`).Want(stateOf, `"AWAITING_APPROVAL"`)
	s.send(`toolRuleSet(input: {name: "no", tools: ["*"], when: "true", effect: DENY})`)
	s.request("db/drop", run+`arguments: {}`).Want(stateOf, `"DENIED"`)
}
