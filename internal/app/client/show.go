package client

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rungraph/rungraph/internal/app/api"
	"github.com/rungraph/rungraph/internal/app/terminal"
)

func showCommand() *cobra.Command {
	var asJSON bool
	command := define(&cobra.Command{
		Use:   "show ID",
		Short: "Print a run or a rollout with its lineage, or a call, lease or proposal",
	}, 1, 1, func(ctx context.Context, c *call) error {
		found, err := c.find(ctx, c.args[0], runs, rollouts, calls, leases, proposals)
		if err != nil {
			return err
		}
		var root terminal.Tree
		value, err := c.describe(ctx, &root, found)
		if err != nil {
			return err
		}
		if asJSON {
			return c.out.JSON(value)
		}
		c.out.Tree(&root)
		return nil
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

// describe adds an object to a tree, and returns what was read of it.
func (c *call) describe(ctx context.Context, t *terminal.Tree, o object) (any, error) {
	switch o.kind {
	case runs:
		return c.addRun(ctx, t, o.id, true)
	case rollouts:
		return c.addRollout(ctx, t, o.id)
	case calls:
		shown, err := api.ShowCall(ctx, c.api, o.id)
		branch := addCall(t, shown.Invocation.CallRow)
		branch.Add("asked by", shown.Invocation.RequestedBy, with("in run", short(shown.Invocation.Run.Id)))
		branch.Add("arguments", string(shown.Invocation.Arguments))
		return &shown.Invocation, err
	case leases:
		shown, err := api.ShowLease(ctx, c.api, o.id)
		branch := addLease(t, shown.Lease.LeaseRow)
		for _, blocker := range shown.Lease.Wait.Blockers {
			branch.Add("waits", blocker.Message)
		}
		if shown.Lease.Wait.Preemption != "" {
			branch.Add("preemption", shown.Lease.Wait.Preemption)
		}
		return &shown.Lease, err
	}
	shown, err := api.ShowProposal(ctx, c.api, o.id)
	addProposal(t, shown.Proposal.ProposalDetail)
	return &shown.Proposal, err
}

// each adds a list's nodes, and says how many more there are.
func each[Node any](t *terminal.Tree, noun string, total int, nodes []Node, add func(Node)) {
	for _, node := range slices.Backward(nodes) {
		add(node)
	}
	if total > len(nodes) {
		t.Add(fmt.Sprintf("and %d more %ss", total-len(nodes), noun))
	}
}

func abbreviate(commit string) string { return commit[:min(len(commit), 12)] }

func addLease(t *terminal.Tree, l api.LeaseRow) *terminal.Tree {
	return t.Add("lease "+short(l.Id), words(l.State), fmt.Sprintf("%s CPU and %s GB in %s", l.Cpu, l.MemoryGb, l.PoolId), l.EndReason)
}

func addCall(t *terminal.Tree, c api.CallRow) *terminal.Tree {
	verdict := map[bool]string{true: "approved by", false: "denied by"}[c.Approval.Approved]
	return t.Add("call "+short(c.Id), words(c.State), c.ToolId+" "+c.ToolVersion, words(c.EffectiveClass), with(verdict, c.Approval.DecidedBy))
}

func addProposal(t *terminal.Tree, p api.ProposalDetail) {
	t = t.Add("proposal "+short(p.Id), words(p.State), p.Repository, p.Branch, with("checks", words(p.Checks)), with("merged as", abbreviate(p.MergedCommit)))
	each(t, "commit", p.Commits.TotalCount, p.Commits.Nodes, func(n api.CommitRow) { t.Add("commit " + abbreviate(n.Commit)) })
	for _, review := range p.Reviews {
		t.Add("review by "+review.Reviewer, words(review.Verdict), map[bool]string{true: "outdated"}[review.Outdated])
	}
	each(t, "check", p.PipelineRuns.TotalCount, p.PipelineRuns.Nodes, func(n api.CheckRow) { t.Add("check "+n.DefinitionRef, words(n.State)) })
}

func rolloutLine(r api.RolloutRow) []string {
	return []string{"rollout " + short(r.Id), words(r.State), r.ProductId, target(r), "planned by " + r.RequestedBy}
}

func (c *call) addRun(ctx context.Context, t *terminal.Tree, id string, withRollouts bool) (any, error) {
	lineage, err := api.RunLineage(ctx, c.api, id)
	r := &lineage.Run
	t = t.Add("run "+short(id), words(r.State), r.Title, with("project", r.Project.Id), with("by", r.AgentRelease.Id), cost(r.RunRow), r.EndReason)
	each(t, "lease", r.Leases.TotalCount, r.Leases.Nodes, func(n api.LeaseRow) { addLease(t, n) })
	each(t, "placement", r.Placements.TotalCount, r.Placements.Nodes, func(n api.PlacementRow) {
		t.Add("placement of "+n.DeploymentId, words(n.Outcome), with("on", n.ChosenPoolId))
	})
	each(t, "call", r.Invocations.TotalCount, r.Invocations.Nodes, func(n api.CallRow) { addCall(t, n) })
	each(t, "proposal", r.Proposals.TotalCount, r.Proposals.Nodes, func(n api.ProposalDetail) { addProposal(t, n) })
	if withRollouts {
		each(t, "rollout", r.Rollouts.TotalCount, r.Rollouts.Nodes, func(n api.RolloutRow) { t.Add(rolloutLine(n)...) })
	}
	return r, err
}

func (c *call) addRollout(ctx context.Context, t *terminal.Tree, id string) (any, error) {
	lineage, err := api.RolloutLineage(ctx, c.api, id)
	if err != nil {
		return nil, err
	}
	r := &lineage.Rollout
	t = t.Add(append(rolloutLine(r.RolloutRow), with("approved by", r.ApprovedBy))...)
	for _, note := range []string{with("halted:", r.Halt.Message), r.WaitingFor.Message} {
		if note != "" {
			t.Add(note)
		}
	}
	for _, wave := range r.Waves {
		t.Add(fmt.Sprint("wave ", wave.Index), words(wave.State), fmt.Sprintf("%d of %d healthy", wave.InstanceCounts.Healthy, wave.InstanceCounts.Total))
	}
	for _, gate := range r.Gates {
		branch := t.Add("gate "+words(gate.Kind), verdict(gate.Passed, gate.Overridden))
		for _, failure := range gate.Failures {
			branch.Add(failure.Message)
		}
	}
	ids, made := []string{r.SourceRun.Id}, []any{}
	for _, change := range r.Changes {
		if change.Run.Id == "" {
			t.Add("commit "+abbreviate(change.Commit), "not from an agent")
		} else if !slices.Contains(ids, change.Run.Id) {
			ids = append(ids, change.Run.Id)
		}
	}
	for _, id := range slices.DeleteFunc(ids, func(id string) bool { return id == "" }) {
		run, err := c.addRun(ctx, t, id, false)
		if err != nil {
			return nil, err
		}
		made = append(made, run)
	}
	return map[string]any{"rollout": r, "runs": made}, nil
}

func verdict(passed, overridden bool) string {
	switch {
	case passed:
		return "passed"
	case overridden:
		return "overridden"
	}
	return "failed"
}
