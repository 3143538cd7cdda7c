package seed

import (
	"fmt"
	"strconv"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/pipelines/internal/repo"
)

// addRun adds an attempt of the proposal's nth pipeline run.
func (c *change) addRun(commit string, nth, attempt int, state domain.PipelineRunState, span story.Span) {
	number := c.pull.Number*10 + nth
	report := &domain.RunReport{
		System: c.row.System, ProjectID: c.row.ProjectID, Ref: domain.RunRef(c.source.Repository.Path, strconv.Itoa(number), attempt),
		Stages: c.stages(state, span),
	}
	report.Stated = domain.RunHeader{
		Repository: c.source.Repository, Branch: c.source.Name, Commit: commit, Definition: ".github/workflows/ci.yml",
		URL: c.page("actions/runs", number), State: state, StartedAt: span.Start,
	}
	if c.row.System == domain.AzureDevOps {
		report.Stated.Definition = c.row.ProjectID + "-ci"
	}
	if state.Final() {
		report.Stated.CompletedAt = span.End
	}
	if state.Passed() {
		summary := fmt.Sprintf(`{"percent":%d.%d,"threshold":75}`, 76+c.dice.IntN(18), 1+c.dice.IntN(9))
		report.Results = []*domain.PipelineResult{{Kind: domain.Coverage, Passed: true, SummaryJSON: graph.JSON(summary)}}
	}

	var facts domain.RunFacts
	row := facts.Add(report, domain.PipelineRun{ID: c.dice.ID(span.Start), ProposalID: &c.row.ID}, span.End)
	for _, result := range report.Results {
		result.PipelineRunID, result.ArtifactRef = row.ID, new(fmt.Sprintf("artifacts/%d/%d/coverage.xml", number, attempt))
	}
	seeding.Add(c.b, row)
	seeding.Add(c.b, &domain.RunDetail{PipelineRunID: row.ID, FactsJSON: graph.EncodeJSON(facts)})
	seeding.Add(c.b, append(facts.ResultsOf(row), report.Results...)...)
	c.checks = append(c.checks, domain.Check{Run: row})

	subject := repo.RunSubject(row.ID)
	if !state.Final() {
		c.record(subject, span.Start, "workflow_run.requested", command.Change{To: state})
		return
	}
	c.record(subject, span.Start, "workflow_run.requested", command.Change{To: domain.Queued})
	c.record(subject, span.End, "workflow_run.completed", command.Change{From: domain.Queued, To: state})
	c.addDelivery(row, report.Stated, number, attempt)
}

// stages returns a run's stages. They pass up to the last, which ends as the run does.
func (c *change) stages(state domain.PipelineRunState, span story.Span) []*domain.PipelineStage {
	if state == domain.Queued || state == domain.Skipped || state == domain.ActionRequired {
		return nil
	}
	names := []string{"build", story.Pick(c.dice, "lint", "lint", "security scan"), "test"}
	stages := make([]*domain.PipelineStage, len(names))
	for i, name := range names {
		part := span.Part(i, len(names))
		stages[i] = &domain.PipelineStage{Key: name, Name: name, State: domain.Succeeded, StartedAt: &part.Start, CompletedAt: &part.End}
	}
	last := stages[len(stages)-1]
	if last.State = state; !state.Final() {
		last.CompletedAt = nil
	}
	return stages
}
