package rig

import (
	"regexp"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// Queries names the questions that are not subscriptions.
var Queries = []string{"Lineage", "DrainImpact", "ToolBlastRadius", "ReleaseBlastRadius", "Gates", "Carriers", "Waiting", "DestructiveCalls", "Board"}

// Question returns one operation of graph.Questions, as it is written there.
func Question(name string) string {
	return regexp.MustCompile(`(?ms)^(query|subscription) ` + name + `\b.*?^}`).FindString(graph.Questions)
}

// QuestionVariables returns values for every question's variables, from the caller's seeded history.
func (c Client) QuestionVariables() gqltest.Vars {
	c.T.Helper()
	return QuestionVariables(c.Do)
}

// QuestionVariables is Client.QuestionVariables for any way of sending a query.
func QuestionVariables(do func(string, gqltest.Vars) *gqltest.Response) gqltest.Vars {
	r := do(`{
		rollouts(filter: {states: [HALTED]}, first: 1) { nodes { id sourceRun {
			invocations(first: 1) { nodes { toolId toolVersion } }
			proposals(first: 1) { nodes { agentRelease { id } } } } } }
		leases(filter: {states: [PENDING]}, first: 1) { nodes { poolId project { id } } } }`, nil).OK()
	const run = "rollouts.nodes.0.sourceRun."
	return gqltest.Vars{
		"rollout":       r.Text("rollouts.nodes.0.id"),
		"toolId":        r.Text(run + "invocations.nodes.0.toolId"),
		"version":       r.Text(run + "invocations.nodes.0.toolVersion"),
		"toolAtVersion": r.Text(run+"invocations.nodes.0.toolId") + "@" + r.Text(run+"invocations.nodes.0.toolVersion"),
		"release":       r.Text(run + "proposals.nodes.0.agentRelease.id"),
		"pool":          r.Text("leases.nodes.0.poolId"),
		"project":       r.Text("leases.nodes.0.project.id"),
	}
}
