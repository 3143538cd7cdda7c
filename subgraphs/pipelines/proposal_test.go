package pipelines_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/pipelines"
)

func TestAProposalsLifeByCommands(t *testing.T) {
	_, c := start(t)
	id := propose(c, vars{"draft": true})
	type step = func() *gqltest.Response
	moved := func(mutation string) step { return func() *gqltest.Response { return move(c, mutation, id) } }
	pushed := func(digit string) step { return func() *gqltest.Response { return commit(c, id, hash(digit)) } }
	reviewed := func(verdict string) step {
		return func() *gqltest.Response { return review(c, id, vars{"verdict": verdict}) }
	}
	steps := []struct {
		do   step
		want string
	}{
		{pushed("a"), "DRAFT"}, {reviewed("APPROVED"), "DRAFT"}, {moved("proposalMarkReady"), "APPROVED"},
		{func() *gqltest.Response { return namePull(c, id, vars{"number": 12, "title": "Fix it"}) }, "APPROVED"},
		{pushed("b"), "OPEN"}, {reviewed("CHANGES_REQUESTED"), "CHANGES_REQUESTED"}, {moved("proposalMarkDraft"), "DRAFT"},
		{moved("proposalClose"), "CLOSED"}, {moved("proposalReopen"), "CHANGES_REQUESTED"}, {reviewed("APPROVED"), "APPROVED"},
		{func() *gqltest.Response { return merge(c, id, hash("E")) }, "MERGED"},
	}
	for _, s := range steps {
		for range 2 { // the first answer was lost
			s.do().OK().Want("m.proposal.state", `"`+s.want+`"`)
		}
	}
	commit(c, id, hash("a")).OK().Want("m.proposal.headCommit", `"`+hash("b")+`"`)
	p := proposal(c, id).Want("p.mergedCommit", `"`+hash("e")+`"`).Want("p.pullRequestRef", `"acme/web#12"`).Want("p.reviewers", `["admin-1"]`).
		Want("p.history.nodes.0", `{"actor": "system", "action": "mergeFlagged", "fromState": null, "toState": null, "reason": null, "detail": "merged while its checks were missing"}`).
		Want("p.history.nodes.4", `{"actor": "admin-1", "action": "proposalClose", "fromState": "DRAFT", "toState": "CLOSED", "reason": "because", "detail": null}`).
		Want("p.availableActions.*.enabled", `[false, true, false, false, false, false, false, false]`)
	if got := len(p.Texts("p.history.nodes.*.action")); got != len(steps)+2 {
		t.Errorf("%d history entries, want one a step, the creation and the flag", got)
	}

	for _, refused := range []step{moved("proposalClose"), moved("proposalReopen"), moved("proposalMarkDraft"), pushed("c"), reviewed("DISMISSED")} {
		refused().Refused("WRONG_STATE", "id")
	}
	merge(c, id, hash("d")).Refused("CONFLICT", "mergedCommit")
	namePull(c, id, vars{"number": 13}).Refused("CONFLICT", "input.number")
	create(c, vars{"pullRequestNumber": 12}).Refused("CONFLICT", "input.pullRequestNumber")
}

func TestACommandFollowsAProviderWhoseClockIsAhead(t *testing.T) {
	g, c := start(t)
	id := propose(c, nil)
	newHook(t, g, c, "GITHUB").send(pullEvent("opened", pull(3700, "a", nil)))
	move(c, "proposalClose", id).OK().Want("m.proposal.state", `"CLOSED"`)
	merge(c, id, hash("e")).Refused("WRONG_STATE", "id")
}

func TestBadInputNamesItsFieldAndStoresNothing(t *testing.T) {
	_, c := start(t)
	long, future := strings.Repeat("x", 513), at(3*3600)
	for field, value := range (vars{
		"projectId": long, "runId": "x", "attemptId": "", "agentReleaseId": "a\x00", "changeSetRef": long,
		"system": "UNKNOWN", "repository": "/", "branch": " fix", "pullRequestNumber": 0,
	}) {
		create(c, vars{field: value}).Refused("INVALID", "input."+field)
	}
	stage, result := vars{"name": "test", "state": "RUNNING"}, vars{"kind": "TEST", "passed": true}
	for field, changes := range map[string]vars{
		"commit": {"commit": "abc1234"}, "state": {"state": "UNKNOWN"}, "attempt": {"attempt": 0}, "url": {"url": "javascript:alert(1)"},
		"startedAt": {"startedAt": future}, "completedAt": {"startedAt": at(9), "completedAt": at(1)}, "azureProjectId": {"azureProjectId": someRun},
		"stages.1.key": {"stages": []vars{stage, stage}}, "stages.0.completedAt": {"stages": []vars{with(stage, vars{"completedAt": at(0)})}},
		"results.1.kind": {"results": []vars{result, result}}, "results.0.summary": {"results": []vars{with(result, vars{"summary": strings.Repeat(long, 4)})}},
	} {
		reportRun(c, changes).Refused("INVALID", "input."+field)
	}
	c.Do(`{ proposals { totalCount } pipelineRuns { totalCount } }`, nil).Want("", `{"proposals": {"totalCount": 0}, "pipelineRuns": {"totalCount": 0}}`)

	id := propose(c, nil)
	commit(c, id, hash("0")).Refused("INVALID", "input.commits.0.commit")
	tell(c, "proposalCommitsReport", "ProposalCommitsInput", id, vars{"commits": []vars{}}).Refused("INVALID", "input.commits")
	review(c, id, vars{"verdict": "APPROVED", "at": future}).Refused("INVALID", "input.at")
	namePull(c, id, vars{"number": 1, "title": long}).Refused("INVALID", "input.title")
	merge(c, id, "main").Refused("INVALID", "mergedCommit")
	merge(c, "x", hash("e")).Refused("INVALID", "id")
}

func TestAnotherTenantsIDsAreMissing(t *testing.T) {
	g, c := start(t)
	sender, id, run := newHook(t, g, c, "GITHUB"), propose(c, nil), reportRun(c, nil).OK().Text("m.pipelineRun.id")
	delivery := sender.post(opened).Delivery
	other := g.Admin("ACME")
	for _, r := range []*gqltest.Response{
		move(other, "proposalClose", id), reportResult(other, run, vars{"kind": "TEST", "passed": true}),
		rotate(other, sender.id, nil), deleteEndpoint(other, sender.id), replay(other, delivery),
	} {
		r.Refused("NOT_FOUND", "id")
	}
	other.Do(`query($p: ID!, $r: ID!, $e: ID!, $d: ID!) { p: proposal(id: $p) { id } r: pipelineRun(id: $r) { id } e: webhookEndpoint(id: $e) { id }
		d: webhookDelivery(id: $d) { id } s: proposals(filter: {commit: "aaaa"}) { totalCount } }`, vars{"p": id, "r": run, "e": sender.id, "d": delivery}).
		OK().Want("", `{"p": null, "r": null, "e": null, "d": null, "s": {"totalCount": 0}}`)
	review(g.As("acme", "coder", "agent"), id, vars{"verdict": "APPROVED"}).Failed("FORBIDDEN")
}

func TestOneKeyGivesOneProposalAcrossReplicas(t *testing.T) {
	g, c := start(t)
	clients := []client{c, subgraphtest.Start(t, pipelines.New(), subgraphtest.Options{URL: g.URL}).Admin("acme")}
	answers := make([]*gqltest.Response, 20)
	var sending sync.WaitGroup
	for i := range answers {
		sending.Go(func() { answers[i] = create(clients[i%2], vars{"idempotencyKey": "k"}) })
	}
	sending.Wait()
	for _, answer := range answers {
		answer.OK().Want("m.proposal.id", `"`+answers[0].Text("m.proposal.id")+`"`)
	}
	create(c, vars{"idempotencyKey": "k", "branch": "other"}).Refused("CONFLICT", "input.idempotencyKey")
}

func TestABranchThatIsUsedForEver(t *testing.T) {
	g, c := start(t)
	sender := newHook(t, g, c, "GITHUB")
	var ids []string
	for n := 1; n <= 25; n++ {
		g.Clock.Advance(time.Minute)
		now := 3600 + 60*n
		ids = append(ids, propose(c, nil))
		sender.send(pullEvent("closed", pull(now+20, fmt.Sprint(n, "a"), with(closedAt(now+20), vars{"number": n, "created_at": at(now + 10)}))))
	}
	for i, id := range ids {
		proposal(c, id).Want("p.pullRequestRef", fmt.Sprintf(`"acme/web#%d"`, i+1)).Want("p.state", `"CLOSED"`)
	}
	move(c, "proposalReopen", ids[0]).OK().Want("m.proposal.state", `"OPEN"`)
	sender.send(pullEvent("closed", pull(9000, "a", with(mergedAt(9000), vars{"number": 2, "created_at": at(3730)}))))
	proposal(c, ids[1]).Want("p.state", `"MERGED"`)
}

func TestSearch(t *testing.T) {
	g, c := start(t)
	propose(c, nil)
	propose(c, with(inAzure, vars{"changeSetRef": "azure"}))
	newHook(t, g, c, "GITHUB").send(pushEvent(0, "0", "abc1", ""), pullEvent("closed", pull(30, "b", mergedAt(30))), runEvent(1, "failure", 15, "b", nil))
	newHook(t, g, c, "AZURE_DEVOPS").send(azurePull("created", "active", 0, "d", 0))
	for _, test := range []struct {
		filter vars
		want   string
	}{
		{vars{"commit": hash("b")}, `["first"]`}, {vars{"commit": " ABC1abc "}, `["first"]`}, {vars{"commit": "eeeeeee"}, `["first"]`},
		{vars{"commit": "https://github.com/acme/web/commit/bbbbbbb?diff=split"}, `["first"]`}, {vars{"commit": "bbb%"}, `[]`},
		{vars{"pullRequest": "Acme/Web#12"}, `["first"]`}, {vars{"pullRequest": "https://github.com/Acme/Web/pull/12/files#top"}, `["first"]`},
		{vars{"pullRequest": "https://dev.azure.com/acme/Shop/_git/Web/pullrequest/12?_a=files"}, `["azure"]`}, {vars{"pullRequest": "acme/web#1"}, `[]`},
		{vars{"mergeFlagged": true}, `["first"]`}, {vars{"mergeFlagged": false}, `["azure"]`}, {vars{"checks": []string{"FAILING"}}, `["first"]`},
		{vars{"repository": "shop/web", "branch": "fix", "states": []string{"OPEN"}}, `["azure"]`}, {vars{"during": vars{"to": at(0)}}, `[]`},
	} {
		c.Do(`query($filter: ProposalFilter) { run(id: "`+someRun+`") { proposals(filter: $filter) { nodes { changeSetRef } } } }`, vars{"filter": test.filter}).
			OK().Want("run.proposals.nodes.*.changeSetRef", test.want)
	}
	for _, filter := range []vars{{"commit": "BBBB"}, {"pullRequest": "acme/web#12"}, {"externalRunRef": "acme/web/runs/7/attempts/1"}, {"states": []string{"FAILED"}}} {
		c.Do(`query($filter: PipelineRunFilter) { pipelineRuns(filter: $filter) { totalCount } }`, vars{"filter": filter}).OK().Want("pipelineRuns.totalCount", "1")
	}
	c.Do(`{ proposals(filter: {commit: "ab"}) { totalCount } }`, nil).Failed("BAD_USER_INPUT")
}

func BenchmarkChangesPage(b *testing.B) {
	g, c := start(b)
	g.Seed(3000)
	commit := c.Do(`{ proposals(first: 1) { nodes { headCommit } } }`, nil).Text("proposals.nodes.0.headCommit")
	for name, filter := range map[string]vars{"all": nil, "commit": {"commit": commit[:7]}, "flagged": {"mergeFlagged": true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c.Do(`query($filter: ProposalFilter) { proposals(filter: $filter) { nodes { title state checks
					commits(first: 5) { nodes { commit } } pipelineRuns(first: 5) { nodes { state results { kind passed } } } } } }`, vars{"filter": filter}).OK()
			}
		})
	}
}
