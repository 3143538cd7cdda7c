// Package seed writes the pipelines service's part of the seeded history.
package seed

import (
	"context"
	"fmt"
	"time"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/repo"
)

// Seed writes one tenant's endpoints, proposals and pipeline runs, and its latest deliveries.
func Seed(ctx context.Context, db *store.DB, tenant *story.Tenant) error {
	hooks := endpointsOf(tenant)
	return seeding.Plan{
		Before: func(b *seeding.Batch) {
			seeding.Add[domain.ChangeProposal](b)
			seeding.Add[domain.PipelineRun](b)
			hooks.add(b, tenant)
		},
		Run: func(b *seeding.Batch, run *story.Run) {
			if run.Review != nil {
				newChange(b, run, hooks[run.Project]).write()
			}
		},
	}.Write(ctx, db, tenant)
}

// fate is how a change ends, or where it stands now.
type fate struct {
	state domain.ProposalState
	// checks is the state of the last pipeline run on its head.
	checks domain.PipelineRunState
	// early is a merge that did not wait for that run.
	early bool
}

// recentFates is by a run's age. Runs that shipped are not in it, and older changes have all ended.
var recentFates = map[int]fate{
	2:  {state: domain.Open, checks: domain.Running},
	12: {state: domain.Draft, checks: domain.Queued},
	13: {state: domain.Approved, checks: domain.Succeeded},
	14: {state: domain.ChangesRequested, checks: domain.Failed},
	16: {state: domain.Open, checks: domain.TimedOut},
	18: {state: domain.Closed, checks: domain.Cancelled},
	19: {state: domain.Merged, checks: domain.Failed},
	21: {state: domain.Open, checks: domain.ActionRequired},
	22: {state: domain.Merged, checks: domain.Skipped},
	23: {state: domain.Merged, checks: domain.PartiallySucceeded},
	24: {state: domain.Merged, checks: domain.Succeeded, early: true},
}

func fateOf(run *story.Run, dice story.Dice) fate {
	recent, ok := recentFates[run.Age]
	switch {
	case ok:
		return recent
	case run.Rollout == nil && dice.OneIn(8):
		return fate{state: domain.Closed, checks: story.Pick(dice, domain.Failed, domain.Succeeded, domain.Cancelled)}
	case run.Rollout == nil && dice.OneIn(60):
		return fate{state: domain.Merged, checks: domain.Failed}
	}
	return fate{state: domain.Merged, checks: domain.Succeeded}
}

var topics = []struct{ branch, title string }{
	{"retry-timeouts", "Retry requests that time out"},
	{"cache-lookups", "Cache repeated lookups"},
	{"bump-dependencies", "Update dependencies"},
	{"fix-rounding", "Round totals once, at the end"},
	{"paginate-export", "Export in pages"},
	{"drop-legacy-flag", "Remove the legacy feature flag"},
	{"index-by-customer", "Index orders by customer"},
	{"validate-input", "Refuse malformed addresses"},
}

// change is one run's proposal as it is being told. Its rows come from the rules that live ones do.
type change struct {
	fate
	b        *seeding.Batch
	run      *story.Run
	dice     story.Dice
	endpoint *domain.WebhookEndpoint

	row    *domain.ChangeProposal
	source domain.Branch
	pull   *domain.Pull
	facts  []*domain.Fact
	checks []domain.Check
}

func newChange(b *seeding.Batch, run *story.Run, endpoint *domain.WebhookEndpoint) *change {
	c := &change{b: b, run: run, dice: run.Dice("proposal"), endpoint: endpoint}
	c.fate = fateOf(run, c.dice)
	topic, number, created := story.Pick(c.dice, topics...), 100+run.Tenant.Count-run.Age, run.Review.At(0)
	c.row = &domain.ChangeProposal{
		ID: c.dice.ID(created), ProjectID: run.Project, RunID: run.ID, AttemptID: run.Last().ID, AgentReleaseID: run.AgentRelease,
		ChangeSetRef: "sha256:" + c.dice.Hex(64), System: endpoint.System, Repository: run.Tenant.Repository(run.Project),
		Branch: fmt.Sprintf("agent/%s-%d", topic.branch, number), State: domain.Open, UpdatedAt: created,
	}
	if c.state == domain.Draft {
		c.row.State = domain.Draft
	}
	c.source = c.row.Source()
	c.pull = domain.NewPull(c.source.Repository, number, run.Review.At(0.02), topic.title, c.page("pull", number), "")
	return c
}

// page returns an address at a host that is reserved for examples.
func (c *change) page(kind string, number int) string {
	return fmt.Sprintf("https://git.example.com/%s/%s/%d", c.row.Repository, kind, number)
}

func (c *change) write() {
	review := *c.run.Review
	c.b.Record(repo.ProposalSubject(c.row.ID), c.row.UpdatedAt, seeding.Agent, "proposalCreate", command.Change{To: c.row.State})
	head := c.push(review.At(0.01))
	c.report("pull_request.opened", "pull request "+c.pull.Ref, &domain.Fact{At: c.pull.OpenedAt, Pull: c.pull, Status: c.row.State})
	if c.dice.OneIn(4) {
		c.addRun(head, 1, 1, domain.Failed, review.Part(1, 8))
		head = c.push(review.At(0.3))
	}
	attempt := 1
	if c.fate.checks == domain.Succeeded && c.dice.OneIn(12) { // a flaky test
		c.addRun(head, 2, attempt, domain.Failed, review.Part(3, 8))
		attempt++
	}
	c.addRun(head, 2, attempt, c.fate.checks, review.Part(4, 8))

	end := review.At(0.9)
	switch {
	case c.early:
		end = review.At(0.55)
	case c.state == domain.ChangesRequested:
		c.review(domain.ReviewObjected, head, review.At(0.7))
	case c.state == domain.Approved || c.state == domain.Merged:
		c.review(domain.ReviewApproved, head, review.At(0.7))
	}
	if c.state.Ended() {
		ending := &domain.Fact{At: end, Status: c.state}
		if c.state == domain.Merged {
			ending.MergedCommit = c.dice.Hex(40)
		}
		c.report("pull_request.closed", "", ending)
	}

	row, detail, commits := domain.Derive(c.facts).Rows(*c.row, *domain.NewDetail(c.row))
	detail = detail.Judge(c.checks)
	if detail.Flagged() {
		c.b.Record(repo.ProposalSubject(row.ID), end.Add(time.Millisecond), "", "", repo.FlagChange(*detail.ChecksAtMerge))
	}
	c.run.Tenant.Tell(row.RunID, story.Outcome{ID: row.ID, Proposed: true, Merged: row.State == domain.Merged, Commit: domain.Value(row.MergedCommit)})
	seeding.Add(c.b, row)
	seeding.Add(c.b, detail)
	seeding.Add(c.b, commits...)
}

// push adds a commit, which leaves the checks of the last one behind.
func (c *change) push(at time.Time) string {
	message := fmt.Sprintf("%s\n\nRun-Id: %s\nChange-Set-Hash: %s\nAgent-Release: %s", c.pull.Title, c.run.ID, c.row.ChangeSetRef, c.run.AgentRelease)
	commit := domain.Commit{ID: c.dice.Hex(40), AuthoredAt: at, Trailers: domain.TrailersOf(message)}
	c.report("push", "head "+commit.ID, &domain.Fact{At: at, Head: commit.ID, Commits: []domain.Commit{commit}})
	c.checks = nil
	return commit.ID
}

func (c *change) review(verdict domain.ProposalVerdict, head string, at time.Time) {
	reviewer := story.Pick(c.dice, c.run.Project+"-owner", "reviewer-1", "reviewer-2")
	c.report("pull_request_review.submitted", reviewer+": "+rule.Words(verdict),
		&domain.Fact{At: at, Reviews: []domain.Review{{Reviewer: reviewer, Verdict: verdict, Commit: head, At: at}}})
}

// azureEvents has Azure DevOps's names for GitHub's events.
var azureEvents = map[string]string{
	"push": "git.push", "pull_request.opened": "git.pullrequest.created",
	"pull_request_review.submitted": "git.pullrequest.updated", "pull_request.closed": "git.pullrequest.updated",
	"workflow_run.requested": "ms.vss-pipelines.run-state-changed-event", "workflow_run.completed": "build.complete",
}

func (c *change) record(subject command.Subject, at time.Time, event string, entry command.Change) {
	if c.endpoint.System == domain.AzureDevOps {
		event = azureEvents[event]
	}
	c.b.Record(subject, at, c.endpoint.Actor(), event, entry)
}

func (c *change) report(event, detail string, fact *domain.Fact) {
	before := domain.Derive(c.facts).State
	c.facts = append(c.facts, fact)
	entry := command.Change{Detail: detail}
	if after := domain.Derive(c.facts).State; after != before && after != c.row.State {
		entry.From, entry.To = before, after
	}
	c.record(repo.ProposalSubject(c.row.ID), fact.At, event, entry)
}
