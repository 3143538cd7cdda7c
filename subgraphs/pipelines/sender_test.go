package pipelines_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

// message is a request as a provider makes it. One with no event is Azure DevOps's.
type message struct{ event, body string }

var ping = message{"ping", `{"zen": "Keep it simple."}`}

// hook sends messages to one endpoint.
type hook struct {
	t          testing.TB
	g          *subgraphtest.Subgraph
	id, secret string
}

const createEndpoint = `mutation($input: WebhookEndpointInput!) { m: webhookEndpointCreate(input: $input) { endpoint { id path } secret ` + userErrors + ` } }`

func newHook(t testing.TB, g *subgraphtest.Subgraph, c client, system string) hook {
	r := c.Do(createEndpoint, vars{"input": vars{"projectId": "web", "system": system}}).OK()
	return hook{t, g, r.Text("m.endpoint.id"), r.Text("m.secret")}
}

func (h hook) request(m message) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/webhooks/"+h.id, strings.NewReader(m.body))
	r.Header.Set("Content-Type", "application/json")
	if m.event == "" {
		r.SetBasicAuth("anyone", h.secret)
		return r
	}
	mac := hmac.New(sha256.New, []byte(h.secret))
	mac.Write([]byte(m.body))
	r.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	r.Header.Set("X-GitHub-Event", m.event)
	return r
}

func (h hook) serve(r *http.Request) answer {
	mux, recorder := http.NewServeMux(), httptest.NewRecorder()
	for pattern, handler := range h.g.Routes {
		mux.Handle(pattern, handler)
	}
	mux.ServeHTTP(recorder, r)
	a := answer{t: h.t, status: recorder.Code, body: recorder.Body.String()}
	if err := json.Unmarshal(recorder.Body.Bytes(), &a); err != nil {
		h.t.Errorf("%v in %s", err, a.body)
	}
	return a
}

func (h hook) post(m message) answer { return h.serve(h.request(m)) }

// send posts messages that must be accepted.
func (h hook) send(messages ...message) {
	h.t.Helper()
	for _, m := range messages {
		if a := h.post(m); a.status != http.StatusOK {
			h.t.Errorf("%d %s for %.300s", a.status, a.body, m.body)
		}
	}
}

type answer struct {
	Delivery, Outcome string

	t      testing.TB
	status int
	body   string
}

func (a answer) want(status int, outcome string) answer {
	a.t.Helper()
	if a.status != status || a.Outcome != outcome {
		a.t.Errorf("got %d %s, want %d %s", a.status, a.body, status, outcome)
	}
	return a
}

func (a answer) says(words string) {
	a.t.Helper()
	if !strings.Contains(a.body, words) {
		a.t.Errorf("%s does not say %q", a.body, words)
	}
}

var webRepository = vars{"full_name": "Acme/Web"}

func gitHub(event string, payload vars) message {
	return message{event, string(graph.EncodeJSON(with(vars{"repository": webRepository}, payload)))}
}

// pull is pull request 12 at a moment, with the head that repeats those digits.
func pull(seconds int, head string, changes vars) vars {
	return with(vars{
		"number": 12, "state": "open", "title": "Fix it", "html_url": "https://github.com/Acme/Web/pull/12",
		"created_at": at(0), "updated_at": at(seconds), "merge_commit_sha": hash("9"),
		"head": vars{"ref": "fix", "sha": hash(head), "repo": webRepository},
	}, changes)
}

func closedAt(seconds int) vars { return vars{"state": "closed", "closed_at": at(seconds)} }

func mergedAt(seconds int) vars {
	return with(closedAt(seconds), vars{"merged": true, "merged_at": at(seconds), "merge_commit_sha": hash("e")})
}

func pullEvent(action string, pull vars) message {
	return gitHub("pull_request", vars{"action": action, "pull_request": pull})
}

func reviewEvent(id int, login, state string, seconds int, reviewed string, pull vars) message {
	action := "submitted"
	if state == "dismissed" {
		action = state
	}
	return gitHub("pull_request_review", vars{"action": action, "pull_request": pull, "review": vars{
		"id": id, "user": vars{"login": login}, "state": state, "submitted_at": at(seconds), "commit_id": hash(reviewed),
	}})
}

func pushEvent(seconds int, before, after, text string) message {
	return gitHub("push", vars{
		"ref": "refs/heads/fix", "before": hash(before), "after": hash(after), "repository": with(webRepository, vars{"pushed_at": at(seconds)}),
		"commits": []vars{{"id": hash(after), "distinct": true, "timestamp": at(seconds - 1), "message": text}},
	})
}

// stateAs returns GitHub's status and conclusion for one word.
func stateAs(word string) vars {
	if word == "queued" || word == "in_progress" {
		return vars{"status": word}
	}
	return vars{"status": "completed", "conclusion": word}
}

// runEvent is of an attempt of run 7, which starts ten seconds after the one before.
func runEvent(attempt int, state string, seconds int, head string, changes vars) message {
	return gitHub("workflow_run", vars{"workflow_run": with(with(stateAs(state), vars{
		"id": 7, "run_attempt": attempt, "path": "ci.yml", "head_branch": "fix", "head_sha": hash(head),
		"run_started_at": at(10 * attempt), "updated_at": at(seconds),
	}), changes)})
}

func jobEvent(attempt, id int, name, state string, seconds int, head string) message {
	return gitHub("workflow_job", vars{"workflow_job": with(stateAs(state), vars{
		"id": id, "run_id": 7, "run_attempt": attempt, "name": name, "workflow_name": "CI", "head_sha": hash(head),
		"started_at": at(10*attempt + 1), "completed_at": at(seconds),
	})})
}

func azure(eventType string, seconds int, resource vars) message {
	return message{body: string(graph.EncodeJSON(vars{
		"eventType": eventType, "createdDate": at(seconds), "resource": resource, "resourceContainers": vars{"project": vars{"id": someRun}},
	}))}
}

var azureRepository = vars{"name": "Web", "project": vars{"name": "Shop"}, "webUrl": "https://dev.azure.com/acme/Shop/_git/Web"}

func azurePull(eventType, status string, seconds int, head string, vote int) message {
	return azure("git.pullrequest."+eventType, seconds, vars{
		"repository": azureRepository, "pullRequestId": 12, "status": status, "sourceRefName": "refs/heads/fix",
		"creationDate": at(0), "closedDate": "0001-01-01T00:00:00",
		"lastMergeSourceCommit": vars{"commitId": hash(head)}, "lastMergeCommit": vars{"commitId": hash("e")},
		"reviewers": []vars{{"uniqueName": "reviewer-1", "displayName": "A Name", "vote": vote}, {"uniqueName": "team", "isContainer": true, "vote": vote}},
	})
}

// azureRun is of run 7, which builds the trial merge of a pull request.
func azureRun(state, result string, seconds int, stage vars) message {
	resource := vars{"run": vars{
		"id": 7, "state": state, "result": result, "createdDate": at(10), "finishedDate": at(seconds), "pipeline": vars{"name": "web-ci"},
		"resources": vars{"repositories": vars{"self": vars{"refName": "refs/pull/12/merge", "version": hash("9")}}},
	}}
	if stage == nil {
		return azure("ms.vss-pipelines.run-state-changed-event", seconds, resource)
	}
	return azure("ms.vss-pipelines.stage-state-changed-event", seconds, with(resource, vars{
		"stage": stage, "repositories": []vars{{"url": "https://acme@dev.azure.com/acme/Shop/_git/Web"}},
	}))
}

func azureBuild(result string, seconds int, head string) message {
	return azure("build.complete", seconds, vars{
		"id": 7, "status": "completed", "result": result, "queueTime": at(10), "finishTime": at(seconds), "definition": vars{"name": "web-ci"},
		"repository": vars{"type": "TfsGit", "name": "Web"}, "sourceBranch": "refs/pull/12/merge", "sourceVersion": hash("9"),
		"parameters": `{"system.pullRequest.sourceCommitId": "` + hash(head) + `"}`,
	})
}
