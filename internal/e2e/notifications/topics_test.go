package notifications_test

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/e2e/interop"
	"github.com/rungraph/rungraph/internal/e2e/rig"
)

func TestEachTopicGoesFromItsCauseToAReceiver(t *testing.T) {
	s := open(t)
	past := s.call("shop")
	hook, pager := s.channel("WEBHOOK", "", nil), s.channel("PAGERDUTY", "", nil)
	narrow := s.channel("WEBHOOK", `projectIds: ["web"], productIds: ["web"]`, nil)
	raised := func(topic, id string, words ...string) {
		t.Helper()
		hook.hears(append(words, `"type":"rungraph.`+topic, `"subject":"`+id)...)
		pager.hears(`"trigger"`, topic+"/"+id)
	}
	resolved := func(topic, id string) { t.Helper(); pager.hears(`"resolve"`, topic+"/"+id) }

	call := s.call("shop")
	raised("call_awaiting_approval", call, "second person", "https://rungraph.example.com/tools/calls/"+call)
	s.approver().send(`invocationApprove(id: %q)`, "", call).OK()
	resolved("call_awaiting_approval", call)
	s.send(`invocationStart(id: %q)`, "", call).OK()
	s.send(`invocationComplete(id: %q, input: {outcome: INDETERMINATE})`, "", call).OK()
	raised("call_indeterminate", call)
	s.send(`invocationReconcile(id: %q, input: {outcome: FAILED})`, "", call).OK()
	resolved("call_indeterminate", call)

	s.send(`mcpToolsReport(input: {mcpServerId: "web", tools: [{name: "get", inputSchema: {type: "object"}}]})`, "").OK()
	held := s.Do(`{ it: heldMcpDefinitions { nodes { id } } }`, nil).Text("it.nodes.0.id")
	raised("tool_changed", held, "web/get")
	s.send(`mcpDefinitionAccept(id: %q)`, "", held).OK()
	resolved("tool_changed", held)

	commit := strings.Repeat("a", 40)
	proposal := s.send(`proposalCreate(input: {projectId: "shop", runId: %q, attemptId: %[1]q, agentReleaseId: "a", changeSetRef: "c", system: GITHUB,
		repository: "acme/shop", branch: "fix"})`, "proposal { id }", uuid.NewString()).OK().Text("it.proposal.id")
	s.send(`proposalPullRequestReport(id: %q, input: {number: 7, title: "Round prices"})`, "", proposal).OK()
	s.send(`proposalMerge(id: %q, mergedCommit: %q)`, "", proposal, commit).OK()
	raised("merge_flagged", proposal, "acme/shop#7", "missing")

	rollout := s.send(`rolloutPlan(input: {productId: "shop", kind: ASSET_RELEASE, targetAssetReleaseId: "v2", commits: [%q],
		waves: [{instanceIds: ["a"], bakeMinutes: 60}], guards: [{name: "errors", max: 1}]})`, "rollout { id }", commit).OK().Text("it.rollout.id")
	raised("rollout_awaiting_approval", rollout)
	s.approver().send(`rolloutApprove(id: %q)`, "", rollout).OK()
	resolved("rollout_awaiting_approval", rollout)
	s.send(`rolloutStart(id: %q)`, "", rollout).OK()
	s.send(`rolloutInstanceReport(id: %q, input: {instanceId: "a", healthy: true})`, "", rollout).OK()
	s.send(`rolloutGuardReport(id: %q, input: {name: "errors", value: 7.5})`, "", rollout).OK()
	raised("rollout_halted", rollout, "errors, whose latest reading is 7.5", "aaaaaaa Round prices")
	s.send(`rolloutAbort(id: %q)`, "", rollout).OK()
	resolved("rollout_halted", rollout)
	raised("rollout_finished", rollout, "shop v2 was aborted")

	s.send(`workerPoolUpsert(input: {id: "p", kind: AGENT, securityBoundary: "t", region: "r", nodeProfile: "n", nodeCpu: 1, nodeMemoryGb: 1, minSize: 0, maxSize: 1, currentSize: 0})`, "").OK()
	const request = `leaseRequest(input: {projectId: "shop", holderKind: RUN, holderId: "h", poolId: "p", cpu: 1, memoryGb: 1, ttlSeconds: 60})`
	lease := s.send(request, "lease { id }").OK().Text("it.lease.id")
	raised("lease_waiting", lease, "h still waits")
	s.send(`leaseCancel(id: %q)`, "", lease).OK()
	resolved("lease_waiting", lease)

	s.stopRun("Loop")
	raised("run_stopped", "", "The run Loop was stopped")
	narrow.hears(s.call("web"))
	if got := fmt.Sprint(narrow.messages()); len(narrow.messages()) != 2 || !strings.Contains(got, "tool_changed") {
		t.Errorf("the narrow channel heard %s", got)
	}
	if got := hook.messages(); strings.Contains(fmt.Sprint(got), past) || len(got) > 10 {
		t.Errorf("the webhook heard %d: %v", len(got), got)
	}
}

func TestAWebhookVerifiesWithTheLibraryForJavaScript(t *testing.T) {
	s := open(t)
	hook := s.channel("WEBHOOK", "", nil)
	s.stopRun("é <b>")
	m, headers := hook.hears("run_stopped"), vars{}
	for name := range m.header {
		headers[name] = m.header.Get(name)
	}
	m.json(t).Want("specversion", `"1.0"`).Want("id", `"`+m.header.Get("webhook-id")+`"`).Want("data.title", `"The run é <b> was stopped"`)
	for body, verifies := range map[string]bool{m.body: true, m.body + " ": false} {
		if interop.Ask[bool](t, "verify-webhook.mjs", vars{"secret": hook.secret, "headers": headers, "body": body}) != verifies {
			t.Errorf("%s: want %v", body, verifies)
		}
	}
}

// The limits are those that Slack, Microsoft and PagerDuty publish.
func TestUsersTextArrivesAsPlainTextWithinEachProvidersLimits(t *testing.T) {
	s := open(t)
	slack, teams, pager := s.channel("SLACK", "", nil), s.channel("TEAMS", "", nil), s.channel("PAGERDUTY", "", nil)
	const markup = "<!channel> *bold* [pay](https://evil.example) <at>all</at> {{{DATE(2020-01-01T00:00:00Z)}}"
	s.stopRun(markup + strings.Repeat("&", 256-len(markup)))
	var sent struct {
		Text   string
		Blocks []struct {
			Type string
			Text struct{ Type, Text string }
		}
	}
	slack.hears("stopped").json(t).Decode("", &sent)
	for _, block := range sent.Blocks {
		text := block.Text.Text
		if len(text) > map[string]int{"header": 150, "section": 3000}[block.Type] || text == "" || strings.Contains(text, "<!") || (block.Text.Type != "plain_text" && strings.Contains(text, "bold")) {
			t.Errorf("Slack got %+v", block)
		}
	}
	if len(sent.Blocks) > 50 || sent.Text != "rungraph: Run stopped" || !strings.Contains(sent.Blocks[1].Text.Text, "&lt;!channel&gt; *bold*") {
		t.Errorf("Slack got %+v", sent)
	}

	m := teams.hears("stopped")
	card := m.json(t).Want("type", `"message"`).Want("attachments.0.contentType", `"application/vnd.microsoft.card.adaptive"`).
		Want("attachments.0.content.type", `"AdaptiveCard"`).Want("attachments.0.content.body.*.type", `["TextBlock", "RichTextBlock", "RichTextBlock", "RichTextBlock", "RichTextBlock"]`).
		Want("attachments.0.content.body.0.text", `"Run stopped"`)
	if run := card.Text("attachments.0.content.body.1.inlines.0.text"); len(m.body) > 28_000 || !strings.Contains(run, "[pay](https://evil.example)") || strings.Contains(run, "{{") {
		t.Errorf("Teams got %s", m.body)
	}

	event := pager.hears("trigger").json(t).Want("routing_key", `"`+routingKey+`"`).Want("payload.severity", `"warning"`).Want("payload.source", `"https://rungraph.example.com"`)
	if len(event.Text("payload.summary")) > 1024 || len(event.Text("dedup_key")) > 255 {
		t.Errorf("PagerDuty got %s", event)
	}
}

func TestAThousandCallsGiveAChatADigest(t *testing.T) {
	t.Parallel()
	s := open(t)
	slack := s.channel("SLACK", "", nil)
	var calling sync.WaitGroup
	for range 8 {
		calling.Go(func() {
			for range 125 {
				s.call("shop")
			}
		})
	}
	calling.Wait()
	slack.shows("deliveries { totalCount }", `"totalCount":1000`)
	rig.Eventually(t, "all are delivered", func() bool {
		return !strings.Contains(slack.shows("deliveries(first: 1000) { nodes { state } }", "DELIVERED").String(), "PENDING")
	})
	told := 0
	for _, m := range slack.messages() {
		count := 1
		if digest := regexp.MustCompile(`Call awaiting approval \((\d+)\)`).FindStringSubmatch(m.body); digest != nil {
			_, _ = fmt.Sscan(digest[1], &count)
		}
		told += count
	}
	if told != 1000 || len(slack.messages()) > 12 {
		t.Errorf("%d messages told of %d calls", len(slack.messages()), told)
	}
}

func TestTroubleThatLeavesARolloutsStateAsItIsIsTold(t *testing.T) {
	s := open(t)
	hook, pager := s.channel("WEBHOOK", "", nil), s.channel("PAGERDUTY", "", nil)
	rollout := s.send(`rolloutPlan(input: {productId: "shop", kind: ASSET_RELEASE, targetAssetReleaseId: "v2",
		waves: [{instanceIds: ["a"], bakeMinutes: 60}], guards: [{name: "errors", max: 1}]})`, "rollout { id }").OK().Text("it.rollout.id")
	s.approver().send(`rolloutApprove(id: %q)`, "", rollout).OK()
	play := func(mutations ...string) {
		for _, mutation := range mutations {
			s.send(mutation, "", rollout).OK()
		}
	}
	play(`rolloutStart(id: %q)`, `rolloutInstanceReport(id: %q, input: {instanceId: "a", healthy: true})`, `rolloutPause(id: %q)`,
		`rolloutGuardReport(id: %q, input: {name: "errors", value: 2})`)
	hook.hears("rollout_halted", "has failed while paused", "errors is 2")
	pager.hears(`"trigger"`, "rollout_halted/"+rollout)
	play(`rolloutResume(id: %q)`)
	pager.hears(`"resolve"`, "rollout_halted/"+rollout)
	play(`rolloutRollBack(id: %q)`, `rolloutInstanceReport(id: %q, input: {instanceId: "a", healthy: false, reverted: true})`)
	hook.hears("rollout_halted", "could not be reverted", "Could not revert a")
}
