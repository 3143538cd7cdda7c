package pipelines_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/pipelines"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

const (
	foreignProposal = "0b000000-0000-4000-8000-000000000001"
	unknownProposal = "0b000000-0000-4000-8000-000000000002"
	foreignRun      = "0c000000-0000-4000-8000-000000000001"
)

// writeForeignRows stores what another application might: an approved proposal with a run, and one with unknown codes.
func writeForeignRows(t *testing.T, url string) {
	const proposal = `INSERT INTO "ChangeProposals" VALUES ('%s', 'acme', 'web', '` + someRun + `', '` + someRun + `', 'agent@1', 'theirs', %s)`
	dbtest.Exec(t, url,
		fmt.Sprintf(proposal, foreignProposal, `2, 'Acme/Web', 'fix', 'https://github.com/Acme/Web/pull/12', 3, '[{"id": 1}]', NULL, '2026-01-01T12:00:00+05:45'`),
		fmt.Sprintf(proposal, unknownProposal, `2, 'Acme/Web', 'fix', NULL, 99, 'not json', NULL, '2026-01-01T06:00:00Z'`),
		`INSERT INTO "ProposalCommits" VALUES ('`+foreignProposal+`', '`+hash("a")+`', 'acme', '2026-01-01T05:00:00Z', '{"run": 1}')`,
		`INSERT INTO "PipelineRuns" VALUES ('`+foreignRun+`', 'acme', 'web', 2, 'build-7', 'ci', '`+foreignProposal+`', '`+hash("a")+`', 3,
		 '[{"stage": "x"}]', '2026-01-01T05:00:00Z', '2026-01-01T05:10:00Z')`,
		`INSERT INTO "PipelineResults" VALUES ('`+foreignRun+`', 42, 'acme', '1', 'ok', NULL)`)
}

func TestAttachedToAnotherApplicationsRows(t *testing.T) {
	url := dbtest.URL(t)
	dbtest.Specified(t, url, "pipelines")
	writeForeignRows(t, url)
	g := subgraphtest.Start(t, pipelines.New(), subgraphtest.Options{URL: url, Attach: true})
	c := g.Admin("acme")

	proposal(c, foreignProposal).Want("p.state", `"APPROVED"`).Want("p.updatedAt", `"2026-01-01T06:15:00Z"`).
		Want("p.pullRequestUrl", `"https://github.com/Acme/Web/pull/12"`).Want("p.reviewers", "null").Want("p.checks", "null").Want("p.history", "null").
		Want("p.pipelineRuns.nodes.0.results", `[{"kind": "UNKNOWN", "passed": true, "summaryJson": "ok", "artifactRef": null}]`)
	proposal(c, unknownProposal).Want("p.state", `"UNKNOWN"`).Want("p.reviewersJson", `"not json"`)
	runs(c).Want("r.nodes.0.stages", "null").Want("r.nodes.0.repository", "null")
	c.Do(`{ a: proposals(filter: {commit: "AAAA", pullRequest: "https://github.com/Acme/Web/pull/12/files"}) { totalCount }
		b: proposals(filter: {mergeFlagged: true}) { totalCount } webhookEndpoints { totalCount } webhookDeliveries { totalCount } }`, nil).OK().
		Want("", `{"a": {"totalCount": 1}, "b": {"totalCount": 0}, "webhookEndpoints": null, "webhookDeliveries": null}`)
	create(c, nil).Failed("READ_ONLY")
	hook{t, g, someRun, "secret"}.post(ping).want(403, "").says("attached")
}

func TestReportsAddToAnotherApplicationsRows(t *testing.T) {
	g, c := start(t)
	writeForeignRows(t, g.URL)
	move(c, "proposalClose", unknownProposal).Refused("WRONG_STATE", "id")
	reportResult(c, foreignRun, vars{"kind": "TEST", "passed": true}).OK().
		Want("m.pipelineRun.results.*.kind", `["TEST", "UNKNOWN"]`).Want("m.pipelineRun.stagesJson", `[{"stage": "x"}]`)

	sender := newHook(t, g, c, "GITHUB")
	sender.send(pullEvent("edited", pull(0, "a", nil)))
	proposal(c, foreignProposal).Want("p.state", `"APPROVED"`).Want("p.title", `"Fix it"`).Want("p.checks", `"PASSING"`)
	sender.send(pushEvent(5, "a", "b", ""))
	proposal(c, foreignProposal).Want("p.state", `"OPEN"`).Want("p.reviewersJson", `[{"id": 1}]`).
		Want("p.commits.nodes.*.trailerJson", `[{}, {"run": 1}]`).Want("p.pipelineRuns.nodes.*.externalRunRef", `["build-7"]`)
	proposal(c, unknownProposal).Want("p.state", `"UNKNOWN"`).Want("p.commits.nodes", "[]")
}

func count[T store.Row](t *testing.T, g *subgraphtest.Subgraph) int {
	rows, err := store.From[T](g.DB.AcrossTenants()).Count(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// wantPurged checks that a dry run counts what a real one then deletes, and that nothing is due after that.
func wantPurged(t *testing.T, g *subgraphtest.Subgraph, runs, proposals, deliveries, unclaimed, endpoints int) {
	t.Helper()
	want := []int{runs, proposals, deliveries, unclaimed, endpoints}
	for i, want := range [][]int{want, want, make([]int, len(want))} {
		report, err := g.Service.Purge(t.Context(), g.DB, i == 0)
		var got []int
		for _, purged := range report {
			got = append(got, purged.Rows)
		}
		if err != nil || !cmp.Equal(got, want) {
			t.Errorf("purge %d gave %v, want %v; error %v", i, report, want, err)
		}
	}
}

func TestPurgeTakesARunsProposalsTogetherAndAfterTheirPipelineRuns(t *testing.T) {
	g, c := start(t)
	// add makes a closed proposal of one of the agent's runs, with a pipeline run in that state.
	add := func(run int, name, state string) string {
		id := propose(c, vars{"runId": fmt.Sprintf("%032d", run), "changeSetRef": name, "branch": name, "idempotencyKey": name})
		commit(c, id, hash(name)).OK()
		reportRun(c, vars{"externalRunId": name, "commit": hash(name), "state": state, "results": []vars{{"kind": "TEST", "passed": true}}}).OK()
		move(c, "proposalClose", id).OK()
		return id
	}
	add(1, "1a", "SUCCEEDED")
	add(1, "1b", "FAILED")
	add(2, "2a", "SUCCEEDED")
	add(2, "2b", "RUNNING")
	add(3, "3a", "SUCCEEDED")
	move(c, "proposalReopen", add(3, "3b", "SUCCEEDED")).OK()
	add(4, "4a", "SUCCEEDED")
	g.Clock.Advance(time.Minute)
	add(4, "4b", "SUCCEEDED")
	g.Clock.Advance(365 * 24 * time.Hour)

	wantPurged(t, g, 6, 2, 0, 0, 0)
	c.Do(`{ proposals { totalCount } pipelineRuns { nodes { proposal { changeSetRef } } } }`, nil).
		Want("proposals.totalCount", "6").Want("pipelineRuns.nodes.*.proposal.changeSetRef", `["4b", "2b"]`)
	got := []int{
		count[domain.ProposalDetail](t, g), count[domain.ProposalCommit](t, g), count[domain.StoredFact](t, g),
		count[domain.RunDetail](t, g), count[domain.PipelineResult](t, g), count[command.HistoryEntry](t, g),
	}
	if want := []int{6, 6, 6*3 + 1, 2, 2, 6*3 + 1 + 2*2}; !cmp.Equal(got, want) {
		t.Errorf("the children's tables have %v rows, want %v", got, want)
	}
	create(c, vars{"idempotencyKey": "1a"}).OK()
}

func TestPurgeOfDeliveriesLeavesWhatTheyReported(t *testing.T) {
	g, c := start(t)
	id, sender, deleted := propose(c, nil), newHook(t, g, c, "GITHUB"), newHook(t, g, c, "GITHUB")
	deleted.send(opened, pullEvent("opened", with(pull(0, "f", nil), forked)))
	deleteEndpoint(c, deleted.id).OK()
	g.Clock.Advance(time.Second)
	sender.send(ping)
	g.Clock.Advance(30 * 24 * time.Hour)

	wantPurged(t, g, 0, 0, 2, 1, 1)
	if payloads := count[domain.WebhookPayload](t, g); payloads != 1 {
		t.Errorf("%d payloads are left, want the ping's", payloads)
	}
	move(c, "proposalMarkDraft", id).OK().Want("m.proposal.title", `"Fix it"`)
}
