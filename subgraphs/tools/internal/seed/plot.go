package seed

import (
	"fmt"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// fate is what becomes of a call, unless a rule denies it.
type fate int

const (
	succeeds fate = iota
	fails
	// hangs times out, and so fails or stays indeterminate.
	hangs
	// isReconciled hangs, and an operator then finds that it worked.
	isReconciled
	isRejected
	isCancelled
	// waits goes no further than its request.
	waits
	keepsRunning
)

// step is one call of an attempt.
type step struct {
	toolID    string
	arguments map[string]string
	fate      fate
	// declared is the tool's class and version the one in force, unless they are set.
	declared domain.SideEffectClass
	version  string
}

var topics = []string{"retries", "pagination", "timeouts", "caching", "validation", "logging"}

// plot returns an attempt's calls, in order.
func plot(run *story.Run, attempt story.Attempt, dice story.Dice) []step {
	repository, topic := run.Tenant.Repository(run.Project), story.Pick(dice, topics...)
	file := fmt.Sprintf("internal/%s/%s.go", run.Project, topic)
	arguments := map[string]map[string]string{
		readFile:     {"path": file},
		writeFile:    {"path": file, "content": "package " + run.Project + "\n"},
		searchCode:   {"repository": repository, "query": topic},
		runTests:     {"command": "go test ./internal/" + run.Project + "/..."},
		soakTest:     {"target": run.Project + "-staging"},
		openPull:     {"repository": repository, "title": "Improve " + topic + " in " + run.Project},
		deleteBranch: {"repository": repository, "branch": "experiments/" + topic},
		migrate:      {"database": run.Project + "-staging", "migration": "add_" + topic + "_index", "password": dice.Hex(16)},
		readSecret:   {"path": "production/" + run.Project},
		postMessage:  {"channel": "#" + run.Project, "text": "A change to " + topic + " is on its way."},
		createTicket: {"summary": "Follow up on " + topic},
	}
	steps := []step{{toolID: story.Pick(dice, readFile, searchCode)}}
	switch {
	case attempt.ID != run.Last().ID:
		steps = append(steps, step{toolID: writeFile, fate: isCancelled})
	case run.Phase == story.Working:
		steps = append(append(steps, step{toolID: writeFile}), underWay[run.Age]...)
	default:
		steps = append(append(steps, incidents[run.Age%incidentCycle]...), step{toolID: runTests})
		if run.Review != nil {
			steps = append(steps, step{toolID: openPull})
		}
	}
	for i := range steps {
		steps[i].arguments = arguments[steps[i].toolID]
	}
	return steps
}

// underWay is what the runs that are still working do now, by their age.
var underWay = map[int][]step{
	1: {{toolID: soakTest, fate: keepsRunning}, {toolID: deleteBranch, declared: domain.Read, fate: waits}},
	4: {{toolID: runTests, fate: waits}, {toolID: migrate, fate: waits}},
	9: {{toolID: migrate, fate: hangs}, {toolID: postMessage, fate: hangs}},
}

const incidentCycle = 40

// incidents are what sets a finished run apart, by its age within the cycle.
var incidents = map[int][]step{
	0:  {{toolID: writeFile}, {toolID: deleteBranch}},
	2:  {{toolID: runTests, fate: fails}},
	5:  {{toolID: migrate, fate: isReconciled}},
	7:  {{toolID: deleteBranch, declared: domain.Write, fate: isRejected}},
	10: {{toolID: postMessage}, {toolID: postMessage}},
	12: {{toolID: readSecret}},
	13: {{toolID: runTests, version: oldRunner}},
	14: {{toolID: createTicket}},
	15: {{toolID: searchCode, fate: hangs}, {toolID: searchCode}},
	20: {{toolID: migrate}},
	25: {{toolID: deleteBranch}},
	28: {{toolID: runTests, fate: fails}, {toolID: writeFile}},
	33: {{toolID: deleteBranch, fate: isCancelled}},
}
