package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/rungraph/rungraph/internal/service/story"
)

var changes = []string{"Retry the cart lookup once", "Cache the price list", "Drop the unused coupon column", "Page the order history", "Trim the search index"}

func (r *run) repository() string { return r.Tenant + "/" + project }

// propose opens a change and has it checked. One that is to ship passes, and is merged.
func (r *run) propose(ctx context.Context, ships bool) error {
	title, commit := changes[r.number%len(changes)], r.dice.Hex(40)
	branch := "agent/" + strings.ReplaceAll(strings.ToLower(title), " ", "-") + "-" + commit[:6]
	release := story.AgentReleases[len(story.AgentReleases)-1]
	proposal, err := r.agent.create(ctx, "proposalCreate", "ProposalInput", "object: proposal { id }", vars{
		"projectId": project, "runId": r.id, "attemptId": r.attempt, "agentReleaseId": release,
		"changeSetRef": "changesets/" + r.dice.Hex(16), "system": "GITHUB", "repository": r.repository(), "branch": branch,
	})
	if err != nil {
		return err
	}
	passes := ships || !r.dice.OneIn(3)
	check := func(state string, results ...vars) func() error {
		return func() error {
			_, err := r.deployer.create(ctx, "pipelineRunReport", "PipelineRunInput", "", vars{
				"projectId": project, "system": "GITHUB", "repository": r.repository(), "externalRunId": r.id,
				"definitionRef": ".github/workflows/ci.yml", "commit": commit, "branch": branch, "state": state, "results": results,
			})
			return err
		}
	}
	steps := []func() error{
		func() error {
			// The clock numbers pull requests, so that a demo that is started again reuses none.
			number := int(time.Now().UnixMilli() / 100 % 1_000_000)
			return r.agent.report(ctx, "proposalPullRequestReport", proposal.ID, "ProposalPullRequestInput", vars{"number": number, "title": title})
		},
		func() error {
			message := fmt.Sprintf("%s\n\nRun-Id: %s\nAgent-Release: %s", title, r.id, release)
			return r.agent.report(ctx, "proposalCommitsReport", proposal.ID, "ProposalCommitsInput", vars{"commits": []vars{{"commit": commit, "message": message}}})
		},
		check("RUNNING"),
		func() error { return r.wait(ctx, 4) },
		check(map[bool]string{true: "SUCCEEDED", false: "FAILED"}[passes], vars{"kind": "BUILD", "passed": true}, vars{"kind": "TEST", "passed": passes}),
	}
	if passes {
		steps = append(steps,
			func() error {
				return r.approver.report(ctx, "proposalReview", proposal.ID, "ProposalReviewInput", vars{"verdict": "APPROVED"})
			},
			func() error {
				_, err := r.agent.command(ctx, "$id: ID!, $commit: String!", "proposalMerge(id: $id, mergedCommit: $commit)", "", vars{"id": proposal.ID, "commit": r.dice.Hex(40)})
				return err
			})
	} else {
		steps = append(steps,
			func() error { return r.wait(ctx, 60) },
			func() error { return r.agent.act(ctx, "proposalClose", proposal.ID, "The tests fail") })
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	if ships {
		return r.ship(ctx)
	}
	return nil
}
