package runs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/graph"
)

func TestARepeatedStartGivesItsTokenOnlyToTheStarter(t *testing.T) {
	s := serve(t)
	run, _ := s.start(`idempotencyKey: "k"`)
	again, own := s.start(`idempotencyKey: "k"`)
	if again != run {
		t.Errorf("the repeat started %s beside %s", again, run)
	}
	own.Do(`{ viewer { runId } }`, nil).Want("viewer.runId", `"`+run+`"`)
	other := s.with(s.rig.Token("acme", "agent-2", "agent"))
	other.send(`runStart(input: {projectId: "shop", idempotencyKey: "k"})`, "token").Want("it.token", "null").Refused("CONFLICT", "input.idempotencyKey")

	own.send(`runHeartbeat(id: %q, ttlSeconds: 0)`, "", run).Refused("INVALID", "ttlSeconds")
	for range 2 {
		s.send(`runBudgetSet(id: %q, budgetUsd: 5)`, "run { history { totalCount } }", run).OK().Want("it.run.history.totalCount", "2")
	}
}

func TestATokenForSomeProjectsOnlyReadsWhatHasNone(t *testing.T) {
	s := serve(t)
	quota := s.send(`quotaSet(input: {concurrentRuns: 9})`, "quota { id }").OK().Text("it.quota.id")
	narrow := s.forProjects("admin-2", "shop")
	narrow.send(`quotaDelete(id: %q)`, "", quota).Refused("NOT_ALLOWED", "id")
	narrow.get("quota", quota, "concurrentRuns").Want("it.concurrentRuns", "9")
}

func TestOnlyAFailingGateIsOverriddenAndOnlyWithAReason(t *testing.T) {
	s := serve(t)
	s.send(`productGatesSet(productId: "shop", gates: [KNOWN_ORIGIN, MERGED])`, "").OK()
	const plan = `rolloutPlan(input: {productId: "shop", kind: ASSET_RELEASE, targetAssetReleaseId: "r@2", commits: %s, waves: [{instanceIds: ["a"], bakeMinutes: 0}]})`
	s.send(plan, "", `["3f9a2c1e"]`).Refused("INVALID", "input.commits.0")
	id := s.send(plan, "rollout { id }", `"`+newCommit()+`"`).OK().Text("it.rollout.id")
	const override = `rolloutGateOverride(id: %q, gate: %s, reason: %q)`
	s.approver().send(override, "", id, "REVIEWED", "seen").Refused("INVALID", "gate")
	says(t, s.approver().send(override, "", id, "MERGED", "seen").Refused("WRONG_STATE", "gate"), "the gate passes")
	s.approver().send(override, "", id, "KNOWN_ORIGIN", " ").Refused("INVALID", "reason")
	s.get("rollout", id, "gates { overridden }").Want("it.gates.*.overridden", "[false, false]")
}

func TestAListPastItsLimitIsRefused(t *testing.T) {
	s := serve(t)
	commits := vars{"commits": slices.Repeat([]string{newCommit()}, 5001)}
	says(t, s.Do(`query($commits: [String!]!) { commitOrigins(commits: $commits) { __typename } }`, commits).Failed("BAD_USER_INPUT"), "at most 5000")
	s.Do(`mutation($commits: [String!]) { rolloutPlan(input: {productId: "shop", kind: ASSET_RELEASE, targetAssetReleaseId: "r@2", commits: $commits,
		waves: [{instanceIds: ["a"], bakeMinutes: 0}]}) { userErrors { code field message } } }`, commits).Refused("INVALID", "input.commits")
	states := graph.EncodeJSON(slices.Repeat([]string{"ACTIVE"}, 51))
	says(t, s.Do(fmt.Sprintf(`{ runsFeed(toStates: %s) { __typename } }`, states), nil).Failed("BAD_USER_INPUT"), "at most 50")

	const rule = `toolRuleSet(input: {name: "%d", tools: ["*"], when: "true", effect: ALLOW})`
	for n := range 200 {
		s.send(rule, "", n).OK()
	}
	says(t, s.send(rule, "", 200).Refused("NOT_ALLOWED", "input.name"), "200 rules")
	s.send(rule, "", 0).OK()
	s.send(`toolRuleDelete(name: %q)`, "", strings.Repeat("n", 300)).Refused("INVALID", "name")
}

func TestWhatCannotBeApprovedOrDismissedIsLeftAsItIs(t *testing.T) {
	s := serve(t)
	call := s.send(`invocationRequest(input: {idempotencyKey: "k", projectId: "shop", callerKind: "Agent", toolId: "drop", toolVersion: "1", declaredClass: READ, arguments: {}})`,
		"invocation { id }").OK().Text("it.invocation.id")
	s.approver().send(`invocationApprove(id: %q, forRun: true)`, "", call).Refused("INVALID", "forRun")
	s.get("invocation", call, "state").Want("it.state", `"AWAITING_APPROVAL"`)

	s.send(`mcpToolsReport(input: {mcpServerId: "files", tools: [{name: "get", inputSchema: {type: "object"}}]})`, "").OK()
	definition := s.all("heldMcpDefinitions", "", "id", "id")[0]
	s.send(`mcpDefinitionAccept(id: %q)`, "", definition).OK()
	s.send(`mcpDefinitionDismiss(id: %q)`, "", definition).Refused("WRONG_STATE", "id")
}

func TestARuleThatGivesNoTruthValueLetsNoCallThrough(t *testing.T) {
	s := serve(t)
	run, _ := s.start("")
	s.send(`toolRuleSet(input: {name: "vague", tools: ["read"], when: "dyn(args)", effect: DENY})`, "").OK()
	answer := s.get("invocation", s.call(run, "read"), "state policyDecision { explanation }").OK()
	if says(t, answer.Text("it.policyDecision.explanation"), "vague"); answer.Text("it.state") == "AUTHORIZED" {
		t.Error(answer)
	}
}
