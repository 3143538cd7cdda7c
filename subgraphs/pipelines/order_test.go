package pipelines_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/pipelines"
)

// scenario is reports that must end in one state, whatever order they come in.
type scenario struct {
	name string
	// proposals are created in this order, among the messages. They have the names "0", "1"…
	proposals []vars
	messages  []message
	// commands are on the first proposal, so they come at any point after it is created.
	commands []func(c client, id string) *gqltest.Response
	// want is by path: p is the proposals in order, and r the pipeline runs, newest first.
	want map[string]string
}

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

// play sends each of a scenario's reports at least once, in a random order, and returns where they end.
// With more than one replica, they all go at once.
func (s scenario) play(t *testing.T, tenant string, dice *rand.Rand, replicas ...*subgraphtest.Subgraph) *gqltest.Response {
	c := replicas[0].Admin(tenant).In(t)
	system := "GITHUB"
	if s.messages[0].event == "" {
		system = "AZURE_DEVOPS"
	}
	sender := newHook(t, replicas[0], c, system)
	var steps []func()
	for i, m := range s.messages {
		for nth := range 1 + dice.IntN(2) {
			from := sender
			from.g = replicas[(i+nth)%len(replicas)]
			steps = append(steps, func() {
				r := from.request(m)
				r.Header.Set("X-GitHub-Delivery", fmt.Sprint(i, nth*i%2)) // some repeats are new deliveries
				if a := from.serve(r); a.status != 200 {
					t.Errorf("%d %s", a.status, a.body)
				}
			})
		}
	}
	dice.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })

	// The commands need the proposals, so these steps keep their order among themselves.
	var own []func()
	var ids []string
	for i := range max(1, len(s.proposals)) {
		input := vars{"changeSetRef": fmt.Sprint(i)}
		if s.proposals != nil {
			input = with(input, s.proposals[i])
		}
		own = append(own, func() { ids = append(ids, propose(c, input)) })
	}
	for _, i := range dice.Perm(len(s.commands)) {
		own = append(own, func() { s.commands[i](c, ids[0]).OK() })
	}
	var sending sync.WaitGroup
	for len(steps)+len(own) > 0 {
		switch {
		case dice.IntN(len(steps)+len(own)) < len(own):
			own[0]()
			own = own[1:]
			continue
		case len(replicas) > 1:
			sending.Go(steps[0])
		default:
			steps[0]()
		}
		steps = steps[1:]
	}
	sending.Wait()

	end := c.Do(`{ p: proposals { nodes { `+proposalFields+` } } r: pipelineRuns { nodes { `+runFields+` } } }`, nil).OK()
	ends := end.Get("p.nodes").([]any)
	slices.SortFunc(ends, func(a, b any) int {
		return strings.Compare(a.(vars)["changeSetRef"].(string), b.(vars)["changeSetRef"].(string))
	})
	end.Data = vars{"p": ends, "r": end.Get("r.nodes")}
	return end
}

func TestAnyOrderEndsInTheSameState(t *testing.T) {
	rounds := 9
	if os.Getenv("RUNGRAPH_SOAK") != "" {
		rounds = 300
	}
	g, _ := start(t)
	replica := subgraphtest.Start(t, pipelines.New(), subgraphtest.Options{URL: g.URL, Clock: g.Clock})
	for n, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			var first any
			for round := range rounds {
				replicas := []*subgraphtest.Subgraph{g}
				if round%3 == 2 {
					replicas = append(replicas, replica)
				}
				end := s.play(t, fmt.Sprint("t", n, "-", round), rand.New(rand.NewPCG(uint64(n), uint64(round))), replicas...)
				if round == 0 {
					first = end.Data
					for path, want := range s.want {
						end.Want(path, want)
					}
				}
				if diff := cmp.Diff(first, end.Data); diff != "" {
					t.Fatalf("round %d ends in another state (-first +this):\n%s", round, diff)
				}
			}
		})
	}
}
