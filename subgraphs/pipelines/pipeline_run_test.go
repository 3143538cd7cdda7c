package pipelines_test

import (
	"testing"
	"time"
)

func TestARunByCommands(t *testing.T) {
	g, c := start(t)
	failing := vars{"state": "FAILED", "stages": []vars{{"name": "Unit tests", "state": "FAILED"}}}
	reportRun(c, vars{"state": "RUNNING", "stages": []vars{{"name": "build", "state": "SUCCEEDED"}, {"name": "Unit tests", "state": "RUNNING"}}}).OK().
		Want("m.pipelineRun.proposal", "null").Want("m.pipelineRun.results.*.kind", `["BUILD"]`)
	g.Clock.Advance(time.Minute)
	first := reportRun(c, failing).OK().Want("m.pipelineRun.startedAt", `"`+at(3600)+`"`).Want("m.pipelineRun.completedAt", `"`+at(3660)+`"`).
		Want("m.pipelineRun.results.1", `{"kind": "TEST", "passed": false, "summaryJson": {"stages": ["Unit tests"]}, "artifactRef": null}`)
	g.Clock.Advance(time.Minute)
	for _, late := range []vars{failing, {"state": "QUEUED"}} {
		if again := reportRun(c, late); again.String() != first.String() {
			t.Errorf("a late report changed the run:\n%s\n%s", first, again)
		}
	}
	reportRun(c, nil).Refused("WRONG_STATE", "input.state")
	reportRun(c, with(failing, vars{"commit": hash("b")})).Refused("CONFLICT", "input.commit")

	id := propose(c, nil)
	commit(c, id, hash("A")).OK().Want("m.proposal.checks", `"FAILING"`)
	reportRun(c, vars{"attempt": 2}).OK().Want("m.pipelineRun.proposal.changeSetRef", `"first"`)
	reportRun(c, vars{"repository": "acme/other", "state": "FAILED"}).OK().Want("m.pipelineRun.proposal", "null")
	proposal(c, id).Want("p.checks", `"PASSING"`).Want("p.pipelineRuns.nodes.*.state", `["SUCCEEDED", "FAILED"]`)
	commit(c, id, hash("b")).OK().Want("m.proposal.checks", `"MISSING"`)
}

func TestAReportedResultOutranksTheStages(t *testing.T) {
	g, c := start(t)
	id := reportRun(c, vars{"state": "RUNNING", "results": []vars{{"kind": "COVERAGE", "passed": false}}}).OK().Text("m.pipelineRun.id")
	reportResult(c, id, vars{"kind": "TEST", "passed": true, "summary": vars{"flaky": 1}, "artifactRef": "junit.xml"}).OK()
	newHook(t, g, c, "GITHUB").send(jobEvent(1, 70, "test (linux)", "failure", 15, "a"), jobEvent(1, 71, "lint", "success", 15, "a"))
	reportResult(c, id, vars{"kind": "COVERAGE", "passed": true}).OK().Want("m.pipelineRun.results", `[
		{"kind": "TEST", "passed": true, "summaryJson": {"flaky": 1}, "artifactRef": "junit.xml"},
		{"kind": "COVERAGE", "passed": true, "summaryJson": {}, "artifactRef": null},
		{"kind": "LINT", "passed": true, "summaryJson": {"stages": ["lint"]}, "artifactRef": null}]`)
}

func TestAnAzurePipelineChecksAGitHubProposal(t *testing.T) {
	g, c := start(t)
	id := propose(c, nil)
	commit(c, id, hash("a")).OK()
	newHook(t, g, c, "AZURE_DEVOPS").send(azureRun("inProgress", "", 10, nil), azure("build.complete", 15, vars{
		"id": 7, "status": "completed", "result": "failed", "repository": vars{"type": "GitHub", "id": "Acme/Web"},
		"sourceVersion": hash("9"), "triggerInfo": vars{"pr.sourceSha": hash("a")},
	}))
	proposal(c, id).Want("p.checks", `"FAILING"`).Want("p.pipelineRuns.nodes.*.system", `["AZURE_DEVOPS"]`)
}
