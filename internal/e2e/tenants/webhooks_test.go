package tenants_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/kernel/auth"
)

// provider is a sender of webhooks, with an event of each kind that changes a proposal or a pipeline run.
type provider struct {
	system, repository string
	header             func(secret, event, body string) http.Header
	// events holds a name, a space and a body.
	events []string
}

const (
	gitHubRepository = `"repository": {"full_name": "shop/web", "pushed_at": "$NOW"}`
	gitHubPull       = `"pull_request": {"number": 7, "state": "open", "created_at": "$NOW", "updated_at": "$NOW", "head": {"ref": "fix", "sha": "$HEAD", "repo": {"full_name": "shop/web"}}}`
	azureRepository  = `"repository": {"name": "web", "project": {"name": "shop"}}`
	azureEnvelope    = `"id": "$ID", "createdDate": "$NOW", "resourceContainers": {"project": {"id": ` + sharedRun + `}}`
)

var providers = []provider{
	{"GITHUB", "shop/web", tour.GitHubHeader, []string{
		`push {` + gitHubRepository + `, "ref": "refs/heads/fix", "after": "$HEAD", "commits": [{"id": "$HEAD", "distinct": true, "timestamp": "$NOW", "message": "Fix"}]}`,
		`pull_request {"action": "opened", ` + gitHubRepository + `, ` + gitHubPull + `}`,
		`pull_request_review {"action": "submitted", ` + gitHubRepository + `, ` + gitHubPull + `, "review": {"id": 1, "user": {"login": "reviewer-1"}, "state": "approved", "submitted_at": "$NOW", "commit_id": "$HEAD"}}`,
		`workflow_run {` + gitHubRepository + `, "workflow_run": {"id": 1, "run_attempt": 1, "path": "ci.yml", "status": "in_progress", "head_branch": "fix", "head_sha": "$HEAD", "run_started_at": "$NOW", "updated_at": "$NOW"}}`,
		`workflow_job {` + gitHubRepository + `, "workflow_job": {"id": 1, "run_id": 1, "run_attempt": 1, "name": "test", "workflow_name": "CI", "status": "completed", "conclusion": "failure", "head_sha": "$HEAD", "started_at": "$NOW", "completed_at": "$NOW"}}`,
	}},
	{"AZURE_DEVOPS", "shop/web", basicHeader, []string{
		`push {"eventType": "git.push", ` + azureEnvelope + `, "resource": {` + azureRepository + `, "date": "$NOW", "refUpdates": [{"name": "refs/heads/fix", "newObjectId": "$HEAD"}], "commits": [{"commitId": "$HEAD", "comment": "Fix"}]}}`,
		`pull {"eventType": "git.pullrequest.created", ` + azureEnvelope + `, "resource": {` + azureRepository + `, "pullRequestId": 7, "status": "active", "sourceRefName": "refs/heads/fix", "creationDate": "$NOW", "lastMergeSourceCommit": {"commitId": "$HEAD"}}}`,
		`run {"eventType": "ms.vss-pipelines.run-state-changed-event", ` + azureEnvelope + `, "resource": {"run": {"id": 1, "state": "inProgress", "createdDate": "$NOW", "pipeline": {"name": "ci"}, "resources": {"repositories": {"self": {"refName": "refs/heads/fix", "version": "$HEAD"}}}}}}`,
	}},
}

func basicHeader(secret, _, _ string) http.Header {
	return http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte("hook:"+secret))}}
}

// webhooks gives two tenants a proposal on the same branch of the same repository, and sends both the same deliveries.
func (s *sweep) webhooks(t *testing.T) {
	const victim, sender = "umbrella", "UMBRELLA"
	rows := tablesOf(t, s.shared.Rig, "pipelines")
	for _, p := range providers {
		type endpoint struct{ url, path, secret string }
		setUp := func(at *site, tenant string) endpoint {
			c := at.admin(t, tenant)
			command(c, fmt.Sprintf(`proposalCreate(input: {projectId: "web", runId: %s, attemptId: %[1]s, agentReleaseId: "agent@1",
				changeSetRef: "c", system: %s, repository: %q, branch: "fix"})`, sharedRun, p.system, p.repository), "")
			r := command(c, `webhookEndpointCreate(input: {projectId: "web", system: `+p.system+`})`, "secret endpoint { path }")
			return endpoint{at.url("pipelines"), r.Text("it.endpoint.path"), r.Text("it.secret")}
		}
		victims, senders, alone := setUp(s.shared, victim), setUp(s.shared, sender), setUp(s.alone, sender)

		for i, event := range p.events {
			name, body, _ := strings.Cut(strings.NewReplacer("$NOW", time.Now().UTC().Format(time.RFC3339Nano), "$HEAD", strings.Repeat("1", 40), "$ID", fmt.Sprint(i)).Replace(event), " ")
			deliver := func(to endpoint) answer {
				header := p.header(to.secret, name, body)
				header.Set("X-Github-Delivery", fmt.Sprint(i))
				return send(t, http.MethodPost, to.url+to.path, header, body)
			}
			what, before := p.system+" "+name, rows.dump(victim)
			if got, want := deliver(endpoint{senders.url, victims.path, senders.secret}), deliver(endpoint{alone.url, victims.path, alone.secret}); got != want || got.status != http.StatusUnauthorized {
				t.Errorf("%s, to another tenant's endpoint: %v, and to one that is not there: %v", what, got, want)
			}
			if got, want := deliver(senders), deliver(alone); masked(got.body, before) != masked(want.body, before) {
				t.Errorf("%s: %s can tell that %s is there\n%s", what, sender, victim, firstDifference(got.body, want.body))
			}
			rows.unchanged(victim, before, "another tenant's "+what)

			others := rows.dump(sender)
			if got := deliver(victims); !strings.Contains(got.body, "APPLIED") || slices.Equal(before, rows.dump(victim)) {
				t.Errorf("%s changes nothing at its own endpoint: %v", what, got)
			}
			rows.unchanged(sender, others, "another tenant's "+what)
		}
	}

	for _, role := range auth.Roles() {
		r := s.shared.as(t, victim, "reader-1", role).Do("{ webhookDeliveries { totalCount nodes { payload } } }", nil)
		if sees := strings.Contains(r.String(), "refs/heads/fix"); sees != (role == "admin") || r.Text("webhookDeliveries.totalCount") == "0" {
			t.Errorf("the role %s gets %.300s", role, r)
		}
	}
}
