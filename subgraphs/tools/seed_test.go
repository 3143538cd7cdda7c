package tools_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

const everything = `{
	tools { nodes { ` + toolFields + ` } }
	invocations(first: 200) { nodes { ` + callFields + ` } }
	sandboxLeases { nodes { ` + leaseFields + ` } }
}`

func TestSeedHasEveryMemberAndIsDeterministic(t *testing.T) {
	first, second := start(t), start(t)
	first.Seed(60)
	second.Seed(60)
	all := first.admin.Do(everything, nil).OK()
	if diff := cmp.Diff(all.Data, second.admin.Do(everything, nil).Data); diff != "" {
		t.Errorf("two seeds differ:\n%s", diff)
	}
	for path, enum := range map[string]graph.Enum{
		"tools.nodes.*.kind":                         domain.MCP,
		"tools.nodes.*.riskClass":                    domain.Low,
		"tools.nodes.*.sandboxKind":                  domain.NoSandbox,
		"invocations.nodes.*.state":                  domain.Running,
		"invocations.nodes.*.effectiveClass":         domain.Read,
		"invocations.nodes.*.policyDecision.outcome": domain.Allow,
		"invocations.nodes.*.policyDecision.rule":    domain.DefaultAllow,
	} {
		for _, member := range enum.Members() {
			// Only another application's rows can have unreadable rules, and a seeded tenant has set no rules or standing approvals.
			if !slices.Contains(all.Texts(path), member) && !slices.Contains(graph.Members(domain.UnreadableRules, domain.TenantRule, domain.ApprovedForRun), member) {
				t.Errorf("%s has no %s", path, member)
			}
		}
	}
}

type seededCall struct {
	ID, State, EffectiveClass, RequestedBy string
	Attempt                                struct{ ID string }
	StartedAt                              time.Time
	EndedAt, RunningSince, Deadline        *time.Time
	PolicyDecision                         struct{ Outcome string }
	Approval                               *struct{ DecidedBy string }
	Arguments                              map[string]string
	SandboxLease                           *struct{ ReleasedAt *time.Time }
	History                                struct {
		Nodes []struct{ FromState, ToState string }
	}
}

func TestSeedObeysTheRules(t *testing.T) {
	// The runs of a long history follow each other within seconds. Forty of them show that.
	dense := story.Tenants(500_000, subgraphtest.Epoch)[0]
	dense.Count = 40
	for name, tenant := range map[string]*story.Tenant{
		"tiny": story.Tenants(4, subgraphtest.Epoch)[0], "usual": story.Tenants(75, subgraphtest.Epoch)[0], "dense": dense,
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			if err := w.Service.Seed(t.Context(), w.DB, tenant); err != nil {
				t.Fatal(err)
			}
			attempts := map[string]story.Attempt{}
			for run := range tenant.Runs() {
				for _, attempt := range run.Attempts {
					attempts[attempt.ID.String()] = attempt
				}
			}
			var calls []seededCall
			w.admin.Do(everything, nil).OK().Decode("invocations.nodes", &calls)
			if len(calls) == 0 {
				t.Fatal("there are no calls")
			}
			for _, call := range calls {
				checkSeeded(t, call, attempts[call.Attempt.ID])
			}
		})
	}
}

func checkSeeded(t *testing.T, call seededCall, attempt story.Attempt) {
	final, ran, history := domain.InvocationState(call.State).Final(), call.RunningSince != nil, call.History.Nodes
	chained := history[0].ToState == call.State
	for i := 1; i < len(history); i++ {
		chained = chained && history[i].ToState == history[i-1].FromState
	}
	for rule, holds := range map[string]bool{
		"it begins within its attempt":       !call.StartedAt.Before(attempt.Start) && call.StartedAt.Before(attempt.End),
		"it has an end exactly if final":     final == (call.EndedAt != nil),
		"it ends within its attempt":         call.EndedAt == nil || !call.EndedAt.After(attempt.End),
		"a destructive call is not allowed":  call.EffectiveClass != "DESTRUCTIVE" || call.PolicyDecision.Outcome != "ALLOW",
		"it ran only if allowed or approved": !ran || call.PolicyDecision.Outcome == "ALLOW" || call.Approval != nil,
		"a second person judged it":          call.Approval == nil || call.Approval.DecidedBy != call.RequestedBy,
		"its end released its sandbox":       call.SandboxLease == nil || final == (call.SandboxLease.ReleasedAt != nil),
		"its password is redacted":           call.Arguments["password"] == "" || call.Arguments["password"] == "[REDACTED]",
		"its history leads to its state":     chained,
	} {
		if !holds {
			t.Errorf("not true that %s: %+v", rule, call)
		}
	}
}

func TestSeededCallsWaitUntilTheHorizonAndTakeCommands(t *testing.T) {
	w := start(t)
	horizon := w.Seed(30)[0].Horizon
	before := w.admin.calls(nil)
	w.Clock.Advance(horizon.Sub(subgraphtest.Epoch))
	w.sweep()
	if diff := cmp.Diff(before.Data, w.admin.calls(nil).Data); diff != "" {
		t.Errorf("calls changed before the horizon:\n%s", diff)
	}
	first := func(state string) string { return w.admin.calls(vars{"states": []string{state}}).Text("it.nodes.0.id") }
	w.agent.act("invocationStart", first("AUTHORIZED"), `sandbox: {poolId: "sandbox-us"}`).OK()
	w.approver.act("invocationApprove", first("AWAITING_APPROVAL"), "").OK()
	w.agent.act("invocationComplete", first("RUNNING"), `input: {outcome: SUCCEEDED}`).OK()
	overdue := w.admin.leases(vars{"overdue": true}).Want("it.totalCount", "1").Text("it.nodes.0.invocationId")
	w.operator.act("invocationReconcile", overdue, `input: {outcome: FAILED}`).OK()
	w.admin.leases(vars{"overdue": true}).Want("it.totalCount", "0")
}

func TestStatementsFollowTheQueryAndNotItsRows(t *testing.T) {
	w := start(t)
	var runs []vars
	for run := range w.Seed(90)[0].Runs() {
		runs = append(runs, vars{"__typename": "Run", "id": run.ID})
	}
	sent := w.Statements(func() {
		w.admin.Do(`query($runs: [_Any!]!) { _entities(representations: $runs) { ... on Run {
			invocations(filter: {states: [SUCCEEDED, RUNNING, INDETERMINATE]}) { nodes { tool { title } requestedBy sandboxLease { releasedAt } } } } } }`,
			vars{"runs": runs}).OK()
	})
	// Six kinds of read, each of which timing may split into a few batches.
	if len(sent) >= len(runs) {
		t.Errorf("%d runs took %d statements", len(runs), len(sent))
	}
}
