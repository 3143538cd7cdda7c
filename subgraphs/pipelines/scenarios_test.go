package pipelines_test

import "github.com/rungraph/rungraph/internal/testkit/gqltest"

var (
	forked     = vars{"number": 13, "head": vars{"ref": "fix", "sha": hash("f"), "repo": vars{"full_name": "other/web"}}}
	secondPull = vars{"number": 14, "created_at": at(200)}
	inAzure    = vars{"system": "AZURE_DEVOPS", "repository": "shop/web"}
)

var scenarios = []scenario{{
	name: "reviewed, re-run and merged",
	messages: []message{
		pushEvent(0, "0", "a", "Fix it\n\nRun-Id: "+someRun),
		pullEvent("opened", pull(0, "a", vars{"draft": true})),
		pullEvent("ready_for_review", pull(0, "a", nil)),
		pushEvent(5, "a", "B", "More"),
		pullEvent("synchronize", pull(5, "b", nil)),
		runEvent(1, "queued", 10, "b", nil), jobEvent(1, 70, "test", "queued", 0, "b"), jobEvent(1, 70, "test", "in_progress", 0, "b"),
		runEvent(1, "in_progress", 15, "b", nil), jobEvent(1, 70, "test", "failure", 15, "b"), runEvent(1, "failure", 15, "b", nil),
		jobEvent(2, 71, "test", "success", 25, "b"), runEvent(2, "success", 25, "B", nil),
		reviewEvent(1, "reviewer-1", "approved", 30, "b", pull(30, "b", nil)),
		pullEvent("closed", pull(30, "b", mergedAt(30))),
		runEvent(3, "in_progress", 40, "e", vars{"id": 8, "head_branch": "main"}),
	},
	want: map[string]string{
		"p.*.state": `["MERGED"]`, "p.0.mergedCommit": `"` + hash("e") + `"`, "p.0.pullRequestRef": `"acme/web#12"`,
		"p.0.checksAtMerge": `"PASSING"`, "p.0.mergeFlagged": "false", "p.0.reviewersJson": `["reviewer-1"]`,
		"p.0.commits.nodes.*.trailerJson": `[{}, {"runId": "` + someRun + `"}]`,
		"r.*.state":                       `["RUNNING", "SUCCEEDED", "FAILED"]`, "r.*.proposal.changeSetRef": `["0", "0", "0"]`,
		"r.2.externalRunRef": `"acme/web/runs/7/attempts/1"`, "r.*.results.*.passed": `[[], [true], [false]]`,
	},
}, {
	name: "closed without a merge",
	messages: []message{
		pullEvent("opened", pull(0, "a", nil)), pullEvent("converted_to_draft", pull(9, "a", vars{"draft": true})), pullEvent("closed", pull(9, "a", closedAt(9))),
	},
	want: map[string]string{"p.0.state": `"CLOSED"`, "p.0.mergedCommit": "null", "p.0.mergeFlagged": "false"},
}, {
	name:     "closed and reopened in one second",
	messages: []message{pullEvent("opened", pull(0, "a", nil)), pullEvent("closed", pull(9, "a", closedAt(9))), pullEvent("reopened", pull(9, "a", nil))},
	want:     map[string]string{"p.0.state": `"OPEN"`},
}, {
	name: "reopened and closed again in one second",
	messages: []message{
		pullEvent("closed", pull(5, "a", closedAt(5))), pullEvent("reopened", pull(9, "a", nil)), pullEvent("closed", pull(9, "a", closedAt(9))),
	},
	want: map[string]string{"p.0.state": `"CLOSED"`},
}, {
	name: "a new commit clears approval, in the same second too",
	messages: []message{
		pushEvent(0, "0", "c", ""), reviewEvent(1, "reviewer-1", "approved", 5, "c", pull(5, "c", nil)),
		pushEvent(5, "c", "b", ""), pushEvent(5, "b", "a", ""),
	},
	want: map[string]string{"p.0.state": `"OPEN"`, "p.0.headCommit": `"` + hash("a") + `"`, "p.0.reviews.*.outdated": "[true]"},
}, {
	name: "an objection outlasts commits and comments",
	messages: []message{
		reviewEvent(1, "reviewer-1", "changes_requested", 1, "a", pull(1, "a", nil)), pullEvent("synchronize", pull(2, "b", nil)),
		reviewEvent(2, "reviewer-1", "commented", 3, "b", pull(3, "b", nil)), reviewEvent(3, "reviewer-2", "approved", 3, "b", pull(3, "b", nil)),
	},
	want: map[string]string{"p.0.state": `"CHANGES_REQUESTED"`},
}, {
	name: "a dismissed objection",
	messages: []message{
		reviewEvent(1, "reviewer-1", "changes_requested", 1, "a", pull(1, "a", nil)), reviewEvent(2, "reviewer-2", "approved", 2, "a", pull(2, "a", nil)),
		reviewEvent(1, "reviewer-1", "dismissed", 1, "a", pull(3, "a", nil)),
	},
	want: map[string]string{"p.0.state": `"APPROVED"`, "p.0.reviews.*.verdict": `["DISMISSED", "APPROVED"]`},
}, {
	name: "merged before the checks passed",
	messages: []message{
		pullEvent("closed", pull(12, "a", mergedAt(12))), runEvent(1, "in_progress", 10, "a", nil), runEvent(1, "success", 15, "a", nil),
	},
	want: map[string]string{"p.0.checks": `"PASSING"`, "p.0.checksAtMerge": `"PENDING"`, "p.0.mergeFlagged": "true"},
}, {
	name: "a fork with the same branch name",
	messages: []message{
		pullEvent("opened", pull(0, "a", nil)), pullEvent("closed", with(pull(9, "f", mergedAt(9)), forked)),
		jobEvent(1, 70, "deploy", "failure", 15, "a"), runEvent(1, "failure", 15, "a", vars{"head_repository": vars{"full_name": "other/web"}}),
	},
	want: map[string]string{"p.0.state": `"OPEN"`, "p.0.checks": `"MISSING"`, "r.*.proposal": "[null]"},
}, {
	name:      "a branch that a later proposal uses again",
	proposals: []vars{nil, {"repository": "ACME/web", "branch": "refs/heads/fix"}},
	messages: []message{
		pushEvent(0, "0", "a", ""), pullEvent("opened", pull(0, "a", nil)), pullEvent("closed", pull(100, "a", mergedAt(100))),
		pushEvent(190, "0", "b", ""), pullEvent("opened", pull(200, "b", secondPull)), runEvent(1, "failure", 250, "b", nil),
	},
	want: map[string]string{
		"p.*.state": `["MERGED", "OPEN"]`, "p.*.pullRequestRef": `["acme/web#12", "acme/web#14"]`, "p.*.checks": `["MISSING", "FAILING"]`,
		"p.*.commits.nodes.*.commit": `[["` + hash("a") + `"], ["` + hash("b") + `"]]`, "r.*.proposal.changeSetRef": `["1"]`,
	},
}, {
	name:      "a proposal that names its pull request",
	proposals: []vars{{"pullRequestNumber": 14}},
	messages:  []message{pullEvent("closed", pull(100, "a", mergedAt(100))), pullEvent("opened", pull(200, "b", secondPull))},
	want:      map[string]string{"p.0.state": `"OPEN"`, "p.0.headCommit": `"` + hash("b") + `"`},
}, {
	name: "commands and webhooks report the same",
	messages: []message{
		pushEvent(0, "0", "a", ""), runEvent(1, "success", 15, "a", nil),
		reviewEvent(1, "reviewer-1", "approved", 20, "a", pull(20, "a", nil)), pullEvent("closed", pull(30, "a", mergedAt(30))),
	},
	commands: []func(client, string) *gqltest.Response{
		func(c client, _ string) *gqltest.Response { return reportRun(c, vars{"repository": "ACME/WEB"}) },
		func(c client, id string) *gqltest.Response {
			return review(c, id, vars{"verdict": "APPROVED", "reviewer": "reviewer-1", "at": at(20)})
		},
		func(c client, id string) *gqltest.Response {
			return c.Do(`mutation($id: ID!, $commit: String!, $at: DateTime) { proposalMerge(id: $id, mergedCommit: $commit, at: $at) { `+userErrors+` } }`,
				vars{"id": id, "commit": hash("E"), "at": at(30)})
		},
	},
	want: map[string]string{"p.0.state": `"MERGED"`, "p.0.mergeFlagged": "false", "r.*.completedAt": `["` + at(15) + `"]`},
}, {
	name:      "Azure DevOps, merged",
	proposals: []vars{inAzure},
	messages: []message{
		azurePull("created", "active", 0, "a", 0), azurePull("updated", "active", 20, "a", 10), azurePull("updated", "completed", 30, "a", 10),
		azureRun("inProgress", "", 10, nil), azureRun("inProgress", "", 11, vars{"name": "Test", "state": "inProgress"}),
		azureRun("inProgress", "", 12, vars{"name": "Test", "state": "completed", "result": "failed"}),
		azureRun("inProgress", "", 14, vars{"name": "Test", "attempt": 2, "state": "completed", "result": "succeededWithIssues"}),
		azureRun("completed", "succeeded", 15, nil), azureBuild("partiallySucceeded", 15, "a"),
	},
	want: map[string]string{
		"p.0.state": `"MERGED"`, "p.0.checksAtMerge": `"PASSING"`, "p.0.reviewersJson": `["reviewer-1"]`,
		"p.0.pullRequestUrl": `"https://dev.azure.com/acme/Shop/_git/Web/pullrequest/12"`,
		"r.*.state":          `["PARTIALLY_SUCCEEDED"]`, "r.0.stagesJson.*.state": `["FAILED", "PARTIALLY_SUCCEEDED"]`, "r.0.results.*.passed": "[true]",
	},
}, {
	name:      "Azure DevOps, a trial merge and a vote from before the last commit",
	proposals: []vars{with(inAzure, vars{"repository": "Web"})},
	messages:  []message{azurePull("updated", "active", 5, "a", 10), azurePull("merged", "active", 9, "b", 10)},
	want:      map[string]string{"p.0.state": `"OPEN"`, "p.0.mergedCommit": "null", "p.0.reviews.*.outdated": "[true]"},
}}
