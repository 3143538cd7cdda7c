package provider_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/provider"
)

var now = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// read takes a message with no event for Azure DevOps's.
func read(event, body string) *domain.Reading {
	system := domain.GitHub
	if event == "" {
		system = domain.AzureDevOps
	}
	return provider.Read(provider.Message{System: system, Event: event, Payload: provider.Unwrap([]byte(body)), ReceivedAt: now})
}

const (
	repository = `"repository": {"full_name": "acme/web"}`
	project    = `"resourceContainers": {"project": {"id": "p"}}`
)

func gitHubRun(status, conclusion string) string {
	return `{` + repository + `, "workflow_run": {"id": 7, "head_sha": "a", "status": "` + status + `", "conclusion": "` + conclusion + `"}}`
}

func azureBuild(status, result string) string {
	return `{"eventType": "build.complete", ` + project + `, "resource": {"id": 7, "status": "` + status + `", "result": "` + result + `"}}`
}

func TestStatesOfRuns(t *testing.T) {
	for want, bodies := range map[domain.PipelineRunState][]string{
		domain.Queued:             {gitHubRun("requested", ""), gitHubRun("waiting", ""), gitHubRun("pending", ""), azureBuild("notStarted", "")},
		domain.Running:            {gitHubRun("in_progress", ""), azureBuild("inProgress", "none"), azureBuild("cancelling", "")},
		domain.Succeeded:          {gitHubRun("completed", "success"), gitHubRun("completed", "neutral"), azureBuild("completed", "Succeeded"), azureBuild("succeeded", "")},
		domain.Failed:             {gitHubRun("completed", "failure"), gitHubRun("completed", "startup_failure"), azureBuild("completed", "failed"), azureBuild("completed", "new")},
		domain.Cancelled:          {gitHubRun("completed", "cancelled"), gitHubRun("completed", "stale"), azureBuild("completed", "canceled"), azureBuild("stopped", "")},
		domain.TimedOut:           {gitHubRun("completed", "timed_out")},
		domain.Skipped:            {gitHubRun("completed", "skipped")},
		domain.ActionRequired:     {gitHubRun("completed", "action_required")},
		domain.PartiallySucceeded: {azureBuild("completed", "partiallySucceeded")},
	} {
		for _, body := range bodies {
			event := "workflow_run"
			if strings.Contains(body, "eventType") {
				event = ""
			}
			if got := read(event, body); got.Run == nil || got.Run.Stated.State != want {
				t.Errorf("%s reads as %+v, want %s", body, got, want)
			}
		}
	}
}

const (
	gitHubPush = `{` + repository + `, "ref": "refs/heads/fix", "before": "1", "after": "c", "commits": [
		{"id": "a", "distinct": true, "message": "Fix\n\nRun-Id: 1"}, {"id": "b", "distinct": false}, {"id": "c", "distinct": false}]}`
	azurePush = `{"eventType": "git.push", "resource": {"repository": {"name": "web"}, "commits": [{"commitId": "a"}, {"commitId": "b"}, {"commitId": "c"}],
		"refUpdates": [{"name": "refs/heads/one", "newObjectId": "b"}, {"name": "refs/tags/v1", "newObjectId": "a"}, {"name": "refs/heads/two", "newObjectId": "c"}]}}`
)

func TestAPushHasOnlyItsBranchsCommits(t *testing.T) {
	got := map[string][]string{}
	for _, fact := range append(read("push", gitHubPush).Facts, read("", azurePush).Facts...) {
		for _, commit := range fact.Commits {
			got[fact.Branch.Name] = append(got[fact.Branch.Name], commit.ID)
		}
	}
	if diff := cmp.Diff(map[string][]string{"fix": {"a", "c"}, "one": {"b"}, "two": {"c"}}, got); diff != "" {
		t.Error(diff)
	}
}

func addSamples(f *testing.F) {
	const pull = `"pull_request": {"number": 1, "title": "x", "updated_at": "2026-01-01T00:00:00Z", "head": {"ref": "fix", "sha": "a"}, "requested_reviewers": [null]}`
	f.Add("pull_request", `{`+repository+`, `+pull+`}`)
	f.Add("pull_request_review", `{`+repository+`, `+pull+`, "review": {"state": "approved", "user": {"login": "a\u0000"}, "submitted_at": 99999999999999999}}`)
	f.Add("push", gitHubPush)
	f.Add("push", "payload=%7B%7D")
	f.Add("workflow_run", gitHubRun("completed", "success"))
	f.Add("workflow_job", `{`+repository+`, "workflow_job": {"id": 1, "run_id": 7, "name": "test", "status": "completed"}}`)
	f.Add("", azurePush)
	f.Add("", azureBuild("completed", "failed"))
	f.Add("", `{"eventType": "git.pullrequest.updated", "resource": {"pullRequestId": 1, "status": "completed", "sourceRefName": "refs/heads/fix",
		"repository": {"name": "web"}, "reviewers": [{"uniqueName": "a", "vote": 10}], "closedDate": "0001-01-01T00:00:00"}}`)
	f.Add("", `{"eventType": "ms.vss-pipelines.stage-state-changed-event", "resource": {"run": {"url": "https://h/o/p/_apis/Pipelines/1/runs/11"},
		"stage": {"name": "Build", "attempt": 2}, "repositories": [{"url": "https://h/o/p/_git/web"}]}}`)
	if data := os.Getenv("RUNGRAPH_TEST_DATA"); data != "" {
		files, _ := filepath.Glob(filepath.Join(data, "*-webhooks", "*.json"))
		for _, file := range files {
			body, err := os.ReadFile(file)
			if err != nil {
				f.Fatal(err)
			}
			event, _, _ := strings.Cut(filepath.Base(file), ".")
			if !strings.Contains(file, "github-webhooks") {
				event = ""
			}
			f.Add(event, string(body))
		}
	}
}

// FuzzRead holds that any payload is either refused with a reason, or gives rows that their columns can hold.
func FuzzRead(f *testing.F) {
	addSamples(f)
	f.Fuzz(func(t *testing.T, event, body string) {
		fits := func(limit int, values ...string) {
			t.Helper()
			for _, value := range values {
				if rule.Length(value) > limit || !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
					t.Fatalf("%q does not fit a column of %d", value, limit)
				}
			}
		}
		reading := read(event, body)
		delivery := reading.Describe(domain.WebhookDelivery{})
		if delivery.Detail == nil {
			t.Fatal("the delivery has no detail")
		}
		fits(1000, *delivery.Detail)
		fits(128, delivery.Event, domain.Value(delivery.ExternalID))
		fits(64, reading.Name(), domain.Value(delivery.Action))

		for _, fact := range reading.Facts {
			stored, err := fact.Stored(now).Fact()
			if diff := cmp.Diff(fact, stored); err != nil || diff != "" {
				t.Fatalf("the fact does not survive storage: %v\n%s", err, diff)
			}
			row, detail, commits := domain.Derive([]*domain.Fact{fact}).Rows(domain.ChangeProposal{}, domain.ProposalDetail{})
			fits(64, domain.Value(row.MergedCommit), domain.Value(detail.HeadCommit))
			fits(256, domain.Value(row.PullRequestRef))
			fits(512, domain.Value(detail.Title))
			fits(1000, domain.Value(detail.URL))
			fits(2000, string(domain.Value(row.ReviewersJSON)))
			for _, commit := range commits {
				fits(64, commit.Commit)
				fits(512, string(commit.TrailerJSON))
			}
		}
		if reading.Run != nil {
			var facts domain.RunFacts
			row := facts.Add(reading.Run, domain.PipelineRun{}, now)
			fits(64, row.Commit)
			fits(256, row.ExternalRunRef, row.DefinitionRef)
			if row.State.Final() != (row.CompletedAt != nil) || row.StartedAt.IsZero() || row.Stages() == nil {
				t.Fatalf("the run is not whole: %+v", row)
			}
			for _, result := range facts.ResultsOf(row) {
				fits(2000, string(result.SummaryJSON))
			}
		}
	})
}
