package pipelines_test

func statusEvent(id int, context, state string, seconds int, head string, changes vars) message {
	return gitHub("status", with(vars{"id": id, "context": context, "state": state, "sha": hash(head), "updated_at": at(seconds)}, changes))
}

func checkEvent(id int, app, name, state string, seconds int, head string) message {
	return gitHub("check_run", vars{"check_run": with(stateAs(state), vars{
		"id": id, "name": name, "head_sha": hash(head), "app": vars{"slug": app}, "started_at": at(id), "completed_at": at(seconds),
	})})
}

var (
	mergedLate  = pullEvent("closed", pull(90, "a", mergedAt(90)))
	lintPasses  = runEvent(1, "success", 12, "a", vars{"id": 6, "path": "lint.yml"})
	queueBranch = "gh-readonly-queue/main/pr-12-" + hash("b")
	inQueue     = vars{"id": 9, "head_branch": queueBranch, "event": "merge_group", "run_started_at": at(50)}
)

func checksAre(now, atMerge, flagged string) map[string]string {
	return map[string]string{"p.0.checks": `"` + now + `"`, "p.0.checksAtMerge": `"` + atMerge + `"`, "p.0.mergeFlagged": flagged}
}

var checkScenarios = []scenario{{
	name: "a skipped run does not hide a failure",
	messages: []message{
		opened, lintPasses, runEvent(1, "failure", 15, "a", nil), runEvent(2, "skipped", 25, "a", vars{"id": 8}), mergedLate,
	},
	want: checksAre("FAILING", "FAILING", "true"),
}, {
	name:     "a skipped run does not hide a pass",
	messages: []message{opened, runEvent(1, "success", 15, "a", nil), runEvent(2, "skipped", 25, "a", vars{"id": 8}), mergedLate},
	want:     checksAre("PASSING", "PASSING", "false"),
}, {
	name: "a commit status fails",
	messages: []message{
		opened, lintPasses, statusEvent(1, "ci/jenkins", "pending", 10, "a", nil), statusEvent(2, "CI/Jenkins", "error", 20, "a", nil), mergedLate,
	},
	want: checksAre("FAILING", "FAILING", "true"),
}, {
	name: "a commit status passes on the second try, in the second of its failure",
	messages: []message{
		opened, statusEvent(9, "ci", "failure", 20, "a", nil), statusEvent(10, "ci", "success", 20, "a", nil), mergedLate,
	},
	want: checksAre("PASSING", "PASSING", "false"),
}, {
	name:     "a commit status passes after the merge",
	messages: []message{opened, statusEvent(1, "ci", "failure", 20, "a", nil), mergedLate, statusEvent(2, "ci", "success", 95, "a", nil)},
	want:     checksAre("PASSING", "FAILING", "true"),
}, {
	name: "another app's check run fails",
	messages: []message{
		opened, lintPasses, checkEvent(11, "circleci", "build", "in_progress", 0, "a"), checkEvent(11, "circleci", "build", "failure", 20, "a"),
		checkEvent(12, "sonar", "build", "success", 21, "a"), mergedLate,
	},
	want: checksAre("FAILING", "FAILING", "true"),
}, {
	name: "a check run is run again",
	messages: []message{
		opened, checkEvent(11, "circleci", "build", "timed_out", 20, "a"), checkEvent(30, "circleci", "build", "success", 40, "a"), mergedLate,
	},
	want: checksAre("PASSING", "PASSING", "false"),
}, {
	name: "an Actions job is also a check run",
	messages: []message{
		opened, runEvent(1, "success", 15, "a", nil), jobEvent(1, 70, "flaky", "failure", 14, "a"), checkEvent(70, "github-actions", "flaky", "failure", 14, "a"),
	},
	want: map[string]string{"r.*.externalRunRef": `["acme/web/runs/7/attempts/1"]`},
}, {
	name:     "a merge queue's run fails",
	messages: []message{opened, runEvent(1, "success", 15, "a", nil), runEvent(1, "failure", 60, "c", inQueue), mergedLate},
	want:     checksAre("FAILING", "FAILING", "true"),
}, {
	name:     "only a merge queue's run passes",
	messages: []message{opened, runEvent(1, "success", 60, "c", inQueue), mergedLate},
	want:     checksAre("PASSING", "PASSING", "false"),
}, {
	name: "a commit status fails in a merge queue",
	messages: []message{
		opened, lintPasses, statusEvent(1, "ci", "failure", 60, "c", vars{"branches": []vars{{"name": queueBranch}}}), mergedLate,
	},
	want: checksAre("FAILING", "FAILING", "true"),
}, {
	name: "a merge queue's failure was on an earlier head",
	messages: []message{
		opened, runEvent(1, "failure", 60, "c", inQueue), pullEvent("synchronize", pull(70, "d", nil)),
		runEvent(8, "success", 85, "d", nil), pullEvent("closed", pull(90, "d", mergedAt(90))),
	},
	want: checksAre("PASSING", "PASSING", "false"),
}, {
	name:     "a run succeeds whose tests failed",
	messages: []message{opened, jobEvent(1, 70, "test", "failure", 14, "a"), runEvent(1, "success", 15, "a", nil), mergedLate},
	want:     checksAre("FAILING", "FAILING", "true"),
}}
