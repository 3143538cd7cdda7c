package databases_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/internal/testkit/released"
)

func TestAReleasedDatabaseGivesTheAnswersThatItGave(t *testing.T) {
	url, recording := released.Open(t)
	p := openProduct(t, url, false, newStatementLog())
	p.skipped.Store(int64(recording.At.Sub(epoch)))
	objects := 0
	for _, answer := range recording.Answers {
		want := gqltest.Parse(t, fmt.Appendf(nil, `{"data": %s}`, answer.Data)).Data
		body := string(graph.EncodeJSON(gqltest.Vars{"query": answer.Query}))
		got := gqltest.Parse(t, p.post(p.gateway, "/graphql", body, http.Header{"Authorization": {"admin-1@" + answer.Tenant}}).Body.Bytes()).OK()
		if diff := cmp.Diff(want, prune(got.Data, want, false)); diff != "" {
			t.Errorf("%s in %s (-then +now):\n%.3000s", answer.Query, answer.Tenant, diff)
		}
		objects += len(tour.Collect(want, "__typename"))
	}
	if objects < 1000 {
		t.Errorf("the recording has only %d objects", objects)
	}
}

// prune takes out of a value the fields that another lacks, and with differing also the leaves that differ.
func prune(value, other any, differing bool) any {
	switch value := value.(type) {
	case []any:
		others, _ := other.([]any)
		for i := range min(len(value), len(others)) {
			prune(value[i], others[i], differing)
		}
	case map[string]any:
		others, _ := other.(map[string]any)
		for name, field := range value {
			theirs, ok := others[name]
			if prune(field, theirs, differing); !ok || differing && isLeaf(field) && field != theirs {
				delete(value, name)
			}
		}
	}
	return value
}

func isLeaf(value any) bool {
	switch value.(type) {
	case string, json.Number, bool:
		return true
	}
	return false
}

// keptPull is an event of a pull request in the recording's repository.
func keptPull(number int, branch, more string) string {
	return fmt.Sprintf(`{"repository": {"id": 77, "full_name": "acme/kept"}, "pull_request": {"number": %d, %s,
		"head": {"ref": %q, "sha": %q, "repo": {"id": 77, "full_name": "acme/kept"}}}}`, number, more, branch, strings.Repeat(fmt.Sprint(number), 40))
}

func proposeKept(c rig.Client, branch string) *gqltest.Response {
	return c.Do(`mutation($branch: String!) { proposalCreate(input: {idempotencyKey: $branch, projectId: "checkout", agentReleaseId: "agent@1",
		runId: "00000000-0000-4000-8000-0000000000c1", attemptId: "00000000-0000-4000-8000-0000000000c2", changeSetRef: "c",
		system: GITHUB, repository: "acme/kept", branch: $branch}) { proposal { state pullRequestRef } userErrors { message } } }`, gqltest.Vars{"branch": branch}).OK()
}

func TestWorkGoesOnInAReleasedDatabase(t *testing.T) {
	r := rig.New(t)
	var recording *released.Recording
	r.DB, recording = released.Open(t)
	server := r.Start("serve")
	s := liveStage{t, server}

	merged := keptPull(3, "open", `"state": "closed", "merged": true, "merge_commit_sha": "`+strings.Repeat("a", 40)+`"`)
	s.Deliver(recording.GitHub.Path, tour.GitHubHeader(recording.GitHub.Secret, "pull_request", merged), merged)
	basic := &http.Request{Header: http.Header{}}
	basic.SetBasicAuth("azure", recording.Azure.Secret)
	s.Deliver(recording.Azure.Path, basic.Header, `{"eventType": "workitem.created"}`)

	// The first repeats an idempotency key, and the second claims a delivery that has waited since.
	proposeKept(server.Admin("acme"), "open").Want("proposalCreate.proposal", `{"state": "MERGED", "pullRequestRef": "acme/kept#3"}`)
	proposeKept(server.Admin("acme"), "waiting").Want("proposalCreate.proposal", `{"state": "OPEN", "pullRequestRef": "acme/kept#4"}`)
}
