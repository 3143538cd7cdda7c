package pipelines_test

import (
	"slices"
	"testing"

	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
)

func TestSeedHasEveryState(t *testing.T) {
	g, c := start(t)
	g.Seed(60)
	r := c.Do(`{ proposals(first: 1000) { nodes { system state checks checksAtMerge } }
		pipelineRuns(first: 1000) { nodes { state results { kind } } }
		webhookDeliveries(first: 1000) { nodes { outcome } } }`, nil).OK()
	for path, members := range map[string][]string{
		"proposals.nodes.*.system": domain.GitHub.Members(), "proposals.nodes.*.state": domain.Open.Members(),
		"proposals.nodes.*.checks": domain.ChecksMissing.Members(), "proposals.nodes.*.checksAtMerge": domain.ChecksMissing.Members(),
		"pipelineRuns.nodes.*.state": domain.Queued.Members(), "pipelineRuns.nodes.*.results.*.kind": domain.Build.Members(),
		"webhookDeliveries.nodes.*.outcome": domain.Applied.Members(),
	} {
		for _, member := range members {
			if !slices.Contains(r.Texts(path), member) {
				t.Errorf("no %s is %s", path, member)
			}
		}
	}
}

func TestSeedKeepsTheRules(t *testing.T) {
	g, c := start(t)
	acme := g.Seed(150)[0]
	shipped := map[string]bool{}
	for run := range acme.Runs() {
		shipped[run.ID.String()] = run.Rollout != nil
	}
	var proposals []struct {
		Run                             struct{ ID string }
		State, MergedCommit, HeadCommit string
		MergeFlagged                    bool
		Commits                         struct {
			Nodes []struct {
				Commit   string
				Trailers struct{ RunID string }
			}
		}
		PipelineRuns struct {
			Nodes []struct {
				State       domain.PipelineRunState
				Commit      string
				CompletedAt *string
			}
		}
	}
	c.Do(`{ proposals(first: 1000) { nodes { run { id } state mergedCommit headCommit mergeFlagged
		commits { nodes { commit trailers { runId } } } pipelineRuns { nodes { state commit completedAt } } } } }`, nil).OK().Decode("proposals.nodes", &proposals)
	for _, p := range proposals {
		head, last := p.Commits.Nodes[0], p.PipelineRuns.Nodes[0]
		switch {
		case (p.State == "MERGED") != (p.MergedCommit != ""):
			t.Errorf("only a merged proposal has a merged commit: %+v", p)
		case shipped[p.Run.ID] && (p.State != "MERGED" || p.MergeFlagged):
			t.Errorf("what shipped was merged with passing checks: %+v", p)
		case head.Commit != p.HeadCommit || head.Trailers.RunID != p.Run.ID || last.Commit != p.HeadCommit:
			t.Errorf("the head names the run, and was checked last: %+v", p)
		case last.State.Final() != (last.CompletedAt != nil):
			t.Errorf("only a final run has completed: %+v", p)
		}
	}
}

func TestCommandsWorkOnTheSeed(t *testing.T) {
	g, c := start(t)
	g.Seed(60)
	const everything = `{ proposals(first: 1000) { nodes { ` + proposalFields + ` } } pipelineRuns(first: 1000) { nodes { ` + runFields + ` } } }`
	before := c.Do(everything, nil).OK().String()
	for _, id := range c.Do(`{ webhookDeliveries { nodes { id } } }`, nil).Texts("webhookDeliveries.nodes.*.id") {
		replay(c, id).OK()
	}
	for _, id := range c.Do(`{ proposals(filter: {states: [OPEN, APPROVED, CHANGES_REQUESTED]}) { nodes { id } } }`, nil).Texts("proposals.nodes.*.id") {
		move(c, "proposalMarkReady", id).OK()
	}
	if after := c.Do(everything, nil).String(); after != before {
		t.Errorf("what says nothing new changed the seed:\n%s\n%s", before, after)
	}

	approved := c.Do(`{ proposals(filter: {states: [APPROVED]}) { nodes { id } } }`, nil).Text("proposals.nodes.0.id")
	merge(c, approved, hash("f")).OK().Want("m.proposal.state", `"MERGED"`).Want("m.proposal.mergeFlagged", "false")
	endpoint := c.Do(`{ project(id: "checkout") { webhookEndpoints { nodes { id } } } }`, nil).Text("project.webhookEndpoints.nodes.0.id")
	sender := hook{t, g, endpoint, ""}
	sender.post(ping).want(401, "")
	sender.secret = rotate(c, endpoint, nil).OK().Text("r.secret")
	sender.post(ping).want(200, "IGNORED")
}
