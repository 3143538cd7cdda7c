package pipelines_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/pipelines"
)

var opened = pullEvent("opened", pull(0, "a", nil))

func TestAWrongSecretIsCountedAndRevealsNothing(t *testing.T) {
	g, c := start(t)
	gitHub, azure, deleted := newHook(t, g, c, "GITHUB"), newHook(t, g, c, "AZURE_DEVOPS"), newHook(t, g, c, "GITHUB")
	deleteEndpoint(c, deleted.id).OK()
	build := azureBuild("succeeded", 15, "a")
	unsigned, altered, anonymous := gitHub.request(opened), gitHub.request(opened), azure.request(build)
	unsigned.Header.Del("X-Hub-Signature-256")
	altered.Header.Set("X-Hub-Signature-256", gitHub.request(ping).Header.Get("X-Hub-Signature-256"))
	anonymous.Header.Del("Authorization")

	statements := g.Statements(func() {
		wrong := hook{t, g, gitHub.id, azure.secret}.post(opened).want(401, "")
		for name, a := range map[string]answer{
			"unsigned": gitHub.serve(unsigned), "another body's signature": gitHub.serve(altered), "no password": azure.serve(anonymous),
			"wrong password": hook{t, g, azure.id, "guess"}.post(build), "empty secret": hook{t, g, gitHub.id, ""}.post(opened),
			"a password for GitHub": gitHub.post(build), "a signature for Azure DevOps": azure.post(opened),
			"unknown": hook{t, g, someRun, gitHub.secret}.post(opened), "malformed id": hook{t, g, "x", ""}.post(opened), "deleted": deleted.post(opened),
		} {
			if a.status != wrong.status || a.body != wrong.body {
				t.Errorf("%s: %d %s", name, a.status, a.body)
			}
		}
	})
	for _, statement := range statements {
		if !strings.HasPrefix(statement, "SELECT") {
			t.Errorf("sent %s", statement)
		}
	}
	g.RunOnce()
	c.Do(`query($id: ID!) { e: webhookEndpoint(id: $id) { refusedRequests deliveries { totalCount } } }`, vars{"id": gitHub.id}).
		OK().Want("e", `{"refusedRequests": 5, "deliveries": {"totalCount": 0}}`)
}

func TestAzureDevOpsIsAskedToSendAgainWhenTheDatabaseFails(t *testing.T) {
	g, c := start(t)
	azure := newHook(t, g, c, "AZURE_DEVOPS")
	dbtest.Exec(t, g.URL, `DROP TABLE "WebhookPayloads"`)
	azure.post(azureBuild("succeeded", 15, "a")).want(503, "")
}

func TestMalformedPayloadsSayWhy(t *testing.T) {
	g, c := start(t)
	gitHub, azure := newHook(t, g, c, "GITHUB"), newHook(t, g, c, "AZURE_DEVOPS")
	for m, why := range map[message]string{
		{"push", `{"ref": `}:                 "not valid JSON: unexpected end of JSON input, at byte 8",
		{"star", ``}:                         "not valid JSON",
		{"ping", `[]`}:                       "must be a JSON object",
		{"push", `null`}:                     "must be a JSON object",
		{"pull_request", `{"number": "12"}`}: "field number cannot be a JSON string",
		{"pull_request", `{}`}:               "has no pull_request",
		{"workflow_job", `{}`}:               "has no repository.full_name",
		{"", "{\x00\xff"}:                    "not valid JSON",
		{"", `{}`}:                           "has no eventType",
		{"", `{"eventType": "git.push"}`}:    "Resource details to send",
		{"", `{"createdDate": "today"}`}:     "is not a time",
	} {
		sender, status := gitHub, 400
		if m.event == "" { // a failure would make Azure DevOps drop other events
			sender, status = azure, 200
		}
		sender.post(m).want(status, "REJECTED").says(why)
	}
	nameless := gitHub.request(ping)
	nameless.Header.Del("X-GitHub-Event")
	gitHub.serve(nameless).want(400, "REJECTED").says("X-GitHub-Event")
}

func TestWhatIsOfNoUseIsAcceptedAndIgnored(t *testing.T) {
	g, c := start(t)
	sender := newHook(t, g, c, "GITHUB")
	for why, m := range map[string]message{
		"ping": ping, "not one that is used": gitHub("star", nil),
		"not to a branch":      gitHub("push", vars{"ref": "refs/tags/fix", "after": hash("a")}),
		"deletes":              gitHub("push", vars{"ref": "refs/heads/fix", "before": hash("a"), "after": hash("0")}),
		"no commit of its own": gitHub("push", vars{"ref": "refs/heads/fix", "before": hash("0"), "after": hash("a")}),
	} {
		sender.post(m).want(200, "IGNORED").says(why)
	}
	newHook(t, g, c, "AZURE_DEVOPS").post(azure("workitem.created", 0, nil)).want(200, "IGNORED")
}

func TestADeliveryWaitsForItsProposal(t *testing.T) {
	g, c := start(t)
	sender := newHook(t, g, c, "GITHUB")
	form := sender.request(message{opened.event, url.Values{"payload": {opened.body}}.Encode()})
	form.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	id := sender.serve(form).want(200, "WAITING").Delivery
	propose(g.Admin("globex"), nil)
	sender.post(opened).want(200, "WAITING")
	create(c, nil).OK().Want("m.proposal.title", `"Fix it"`)

	const query = `query($id: ID!) { d: webhookDelivery(id: $id) { event action outcome timesReceived proposal { branch } payload history { totalCount } } }`
	replay(c, id).OK().Want("r.delivery.outcome", `"APPLIED"`)
	c.Do(query, vars{"id": id}).OK().Want("d", `{"event": "pull_request", "action": "opened", "outcome": "APPLIED", "timesReceived": 2,
		"proposal": {"branch": "fix"}, "payload": `+opened.body+`, "history": {"totalCount": 1}}`)
	g.As("acme", "someone", "operator").Do(query, vars{"id": id}).OK().Want("d.payload", "null")
}

func TestRotationLosesNoDelivery(t *testing.T) {
	g, c := start(t)
	for system, m := range map[string]message{"GITHUB": ping, "AZURE_DEVOPS": azure("workitem.created", 0, nil)} {
		first := newHook(t, g, c, system)
		rotate(c, first.id, nil).OK() // its answer was lost
		second, third := first, first
		second.secret = rotate(c, first.id, nil).OK().Want("r.endpoint.previousSecretExpiresAt", `"`+g.Clock.Now().Add(24*time.Hour).Format(time.RFC3339)+`"`).Text("r.secret")
		first.send(m)
		second.send(m)
		g.Clock.Advance(24 * time.Hour)
		first.post(m).want(401, "")
		second.send(m)
		third.secret = rotate(c, first.id, 0).OK().Want("r.endpoint.previousSecretExpiresAt", "null").Text("r.secret")
		second.post(m).want(401, "")
		third.send(m)

		rotate(c, first.id, -1).Refused("INVALID", "graceSeconds")
		deleteEndpoint(c, first.id).OK()
		deleteEndpoint(c, first.id).OK()
		rotate(c, first.id, nil).Refused("WRONG_STATE", "id")
	}
	c.Do(`{ webhookEndpoints { totalCount } webhookDeliveries { totalCount } }`, nil).
		Want("", `{"webhookEndpoints": {"totalCount": 0}, "webhookDeliveries": {"totalCount": 2}}`)
}

func TestASecretIsShownOnce(t *testing.T) {
	_, c := start(t)
	input := vars{"input": vars{"projectId": "web", "system": "GITHUB", "idempotencyKey": "k"}}
	first := c.Do(createEndpoint, input).OK()
	c.Do(createEndpoint, input).OK().Want("m.secret", "null").Want("m.endpoint.path", `"/webhooks/`+first.Text("m.endpoint.id")+`"`)
}

func TestALargeBodyNamesTheSetting(t *testing.T) {
	small := limits.Default()
	small.WebhookBodyBytes = len(ping.body)
	g := subgraphtest.Start(t, pipelines.New(), subgraphtest.Options{Limits: &small})
	sender := newHook(t, g, g.Admin("acme"), "GITHUB")
	sender.send(ping)
	chunked := sender.request(opened)
	chunked.ContentLength = -1
	sender.post(opened).want(413, "").says("limits.webhook_body_bytes")
	sender.serve(chunked).want(413, "").says("limits.webhook_body_bytes")
}

func TestLongAndOddValuesStayApart(t *testing.T) {
	g, c := start(t)
	sender, id := newHook(t, g, c, "GITHUB"), propose(c, nil)
	long := strings.Repeat("😀\"", 1500)
	names := []string{long + "1", long + "2", "a\x00b", "a\x01b", "a", "a ", "BYTE-FE", "BYTE-FF"}
	stray := strings.NewReplacer("BYTE-FE", "\xfe", "BYTE-FF", "\xff")
	for i, name := range names {
		run := vars{"id": 7, "path": name, "head_branch": name, "head_sha": name, "html_url": "javascript:alert(1)", "run_started_at": at(i)}
		for _, m := range []message{
			gitHub("workflow_run", vars{"repository": vars{"full_name": "acme/" + name}, "workflow_run": run}),
			reviewEvent(i, name, "commented", i, "a", pull(i, "a", vars{"title": name})),
			pushEvent(i, "f", fmt.Sprint(i+1), "Subject\n\nRun-Id: "+name+"\nChange-Set-Hash: "+name+"\nAgent-Release: "+name),
		} {
			sender.send(message{m.event, stray.Replace(m.body)})
		}
	}
	sender.send(message{long, "{}"})

	r, p := runs(c), proposal(c, id)
	for path, values := range map[string][]string{
		"externalRunRef": r.Texts("r.nodes.*.externalRunRef"), "definitionRef": r.Texts("r.nodes.*.definitionRef"),
		"commit": r.Texts("r.nodes.*.commit"), "reviewers": p.Texts("p.reviewers"),
	} {
		distinct := map[string]bool{}
		for _, value := range values {
			distinct[value] = true
		}
		if len(distinct) != len(names) {
			t.Errorf("%s has %d values, want %d: %q", path, len(distinct), len(names), values)
		}
	}
	if links := r.Texts("r.nodes.*.url"); len(links) > 0 {
		t.Errorf("kept the links %q", links)
	}
	c.Do(`query($commit: String) { pipelineRuns(filter: {commit: $commit}) { totalCount } }`, vars{"commit": names[1]}).OK().Want("pipelineRuns.totalCount", "1")
	c.Do(`{ webhookDeliveries { nodes { detail payload } } }`, nil).OK()
}

func TestRealPayloads(t *testing.T) {
	data := os.Getenv("RUNGRAPH_TEST_DATA")
	if data == "" {
		t.Skip("set RUNGRAPH_TEST_DATA to a folder with github-webhooks and azure-devops-webhooks")
	}
	g, c := start(t)
	closed := propose(c, vars{"repository": "Codertocat/Hello-World", "branch": "changes"})
	merged := propose(c, with(inAzure, vars{"repository": "Fabrikam/Fabrikam", "branch": "mytopic"}))
	pushed := propose(c, with(inAzure, vars{"repository": "Fabrikam-Fiber-Git", "branch": "main"}))
	for system, folder := range map[string]string{"GITHUB": "github-webhooks", "AZURE_DEVOPS": "azure-devops-webhooks"} {
		sender := newHook(t, g, c, system)
		files, _ := filepath.Glob(filepath.Join(data, folder, "*.json"))
		for _, file := range files {
			body, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			m := message{body: string(body)}
			if system == "GITHUB" {
				m.event, _, _ = strings.Cut(filepath.Base(file), ".")
			}
			sender.send(m)
		}
	}
	proposal(c, closed).Want("p.state", `"CLOSED"`).Want("p.mergedCommit", "null").Want("p.reviewers", `["Codertocat", "octocat"]`)
	proposal(c, merged).Want("p.mergedCommit", `"eef717f69257a6333f221566c1c987dc94cc0d72"`).Want("p.checksAtMerge", `"MISSING"`)
	proposal(c, pushed).Want("p.headCommit", `"33b55f7cb7e7e245323987634f960cf4a6e6bc74"`)
	runs(c).Want("r.nodes.*.state", `["RUNNING", "SUCCEEDED", "SUCCEEDED"]`).Want("r.nodes.0.stages.*.state", `["FAILED"]`).
		Want("r.nodes.2.commit", `"600c52d2d5b655caa111abfd863e5a9bd304bb0e"`)
}

func BenchmarkDelivery(b *testing.B) {
	g, c := start(b)
	sender := newHook(b, g, c, "GITHUB")
	propose(c, nil)
	sender.send(opened)
	b.Run("pull request", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			b.StopTimer()
			branch := fmt.Sprint("fix-", i)
			propose(c, vars{"branch": branch})
			b.StartTimer()
			sender.send(pullEvent("opened", pull(0, "a", vars{"number": i + 100, "head": vars{"ref": branch, "sha": fmt.Sprintf("%040x", i+1)}})))
		}
	})
	b.Run("workflow run", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			sender.send(runEvent(1, "success", 15, "a", vars{"id": i + 1, "head_sha": fmt.Sprintf("%040x", i+1)}))
		}
	})
}
