package pipelines_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/pipelines"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

type (
	vars   = gqltest.Vars
	client = subgraphtest.Client
)

const (
	userErrors = `userErrors { code field message }`
	// runFields and proposalFields are all that must not depend on the order of the reports.
	runFields = `project { id } system externalRunRef definitionRef repository branch commit url state stagesJson startedAt completedAt
		results { kind passed summaryJson artifactRef } proposal { changeSetRef }`
	proposalFields = `changeSetRef state pullRequestRef pullRequestUrl title headCommit mergedCommit mergedAt checks checksAtMerge mergeFlagged
		updatedAt reviewersJson reviews { reviewer verdict commit at outdated } commits { nodes { commit authoredAt trailerJson } }`
	someRun = "0a000000-0000-4000-8000-000000000001"
)

func start(t testing.TB) (*subgraphtest.Subgraph, client) {
	g := subgraphtest.Start(t, pipelines.New(), subgraphtest.Options{})
	return g, g.Admin("acme")
}

func with(base, changes vars) vars {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	return merged
}

// hash returns a commit's hash that repeats the digits.
func hash(digits string) string { return strings.Repeat(digits, 40)[:40] }

// at returns a time so many seconds into the hour before the tests' clock starts.
func at(seconds int) string {
	return subgraphtest.Epoch.Add(time.Duration(seconds-3600) * time.Second).Format(time.RFC3339)
}

var someProposal = vars{
	"projectId": "web", "runId": someRun, "attemptId": someRun, "agentReleaseId": "agent@1", "changeSetRef": "first",
	"system": "GITHUB", "repository": "acme/web", "branch": "fix",
}

func create(c client, changes vars) *gqltest.Response {
	return c.Do(`mutation($input: ProposalInput!) { m: proposalCreate(input: $input) { proposal { id `+proposalFields+` } `+userErrors+` } }`,
		vars{"input": with(someProposal, changes)})
}

func propose(c client, changes vars) string { return create(c, changes).OK().Text("m.proposal.id") }

func proposal(c client, id string) *gqltest.Response {
	return c.Do(`query($id: ID!) { p: proposal(id: $id) { `+proposalFields+` reviewers pipelineRuns { nodes { `+runFields+` } }
		history { nodes { actor action fromState toState reason detail } } availableActions { mutation enabled } } }`, vars{"id": id}).OK()
}

const proposalPayload = `{ proposal { ` + proposalFields + ` } ` + userErrors + ` }`

func move(c client, mutation, id string) *gqltest.Response {
	return c.Do(`mutation($id: ID!) { m: `+mutation+`(id: $id, reason: "because") `+proposalPayload+` }`, vars{"id": id})
}

func merge(c client, id, commit string) *gqltest.Response {
	return c.Do(`mutation($id: ID!, $commit: String!) { m: proposalMerge(id: $id, mergedCommit: $commit) `+proposalPayload+` }`, vars{"id": id, "commit": commit})
}

func tell(c client, mutation, inputType, id string, input vars) *gqltest.Response {
	return c.Do(`mutation($id: ID!, $input: `+inputType+`!) { m: `+mutation+`(id: $id, input: $input) `+proposalPayload+` }`, vars{"id": id, "input": input})
}

func commit(c client, id, hash string) *gqltest.Response {
	return tell(c, "proposalCommitsReport", "ProposalCommitsInput", id, vars{"commits": []vars{{"commit": hash}}})
}

func review(c client, id string, input vars) *gqltest.Response {
	return tell(c, "proposalReview", "ProposalReviewInput", id, input)
}

func namePull(c client, id string, input vars) *gqltest.Response {
	return tell(c, "proposalPullRequestReport", "ProposalPullRequestInput", id, input)
}

var somePipelineRun = vars{
	"projectId": "web", "system": "GITHUB", "repository": "acme/web", "externalRunId": "7", "definitionRef": "ci.yml",
	"commit": hash("a"), "state": "SUCCEEDED",
}

func reportRun(c client, changes vars) *gqltest.Response {
	return c.Do(`mutation($input: PipelineRunInput!) { m: pipelineRunReport(input: $input) { pipelineRun { id `+runFields+` } `+userErrors+` } }`,
		vars{"input": with(somePipelineRun, changes)})
}

func reportResult(c client, id string, input vars) *gqltest.Response {
	return c.Do(`mutation($id: ID!, $input: PipelineResultInput!) { m: pipelineResultReport(id: $id, input: $input) { pipelineRun { `+runFields+` } `+userErrors+` } }`,
		vars{"id": id, "input": input})
}

func runs(c client) *gqltest.Response {
	return c.Do(`{ r: pipelineRuns { nodes { `+runFields+` stages { key name state } } } }`, nil).OK()
}

func rotate(c client, id string, grace any) *gqltest.Response {
	return c.Do(`mutation($id: ID!, $grace: Int) { r: webhookEndpointRotate(id: $id, graceSeconds: $grace) { secret endpoint { previousSecretExpiresAt } `+userErrors+` } }`,
		vars{"id": id, "grace": grace})
}

func deleteEndpoint(c client, id string) *gqltest.Response {
	return c.Do(`mutation($id: ID!) { webhookEndpointDelete(id: $id) { `+userErrors+` } }`, vars{"id": id})
}

func replay(c client, id string) *gqltest.Response {
	return c.Do(`mutation($id: ID!) { r: webhookDeliveryReplay(id: $id) { delivery { outcome } `+userErrors+` } }`, vars{"id": id})
}

func TestCodesNeverChange(t *testing.T) {
	for enum, want := range map[graph.Enum][]string{
		domain.GitHub:        {"AZURE_DEVOPS", "GITHUB"},
		domain.Open:          {"DRAFT", "OPEN", "APPROVED", "CHANGES_REQUESTED", "MERGED", "CLOSED"},
		domain.Queued:        {"QUEUED", "RUNNING", "SUCCEEDED", "FAILED", "CANCELLED", "TIMED_OUT", "SKIPPED", "ACTION_REQUIRED", "PARTIALLY_SUCCEEDED"},
		domain.Build:         {"BUILD", "TEST", "COVERAGE", "LINT", "SECURITY"},
		domain.ChecksMissing: {"MISSING", "PENDING", "PASSING", "FAILING"},
		domain.Applied:       {"APPLIED", "WAITING", "IGNORED", "REJECTED"},
	} {
		if got := enum.Members(); !slices.Equal(got, want) {
			t.Errorf("%T has %v, want %v", enum, got, want)
		}
	}
}
