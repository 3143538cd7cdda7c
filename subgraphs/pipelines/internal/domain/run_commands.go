package domain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// PipelineRunInput is what a command knows of one attempt of a pipeline.
type PipelineRunInput struct {
	rule.Intent
	ProjectID                 string
	System                    DevOpsSystem
	Repository, ExternalRunID string
	Attempt                   *int
	AzureProjectID            *string
	DefinitionRef, Commit     string
	Branch, URL               *string
	State                     PipelineRunState
	StartedAt, CompletedAt    *time.Time
	Stages                    []*PipelineStageInput
	Results                   []*PipelineResultInput
}

// PipelineStageInput is a job or a stage.
type PipelineStageInput struct {
	Key                    *string
	Name                   string
	State                  PipelineRunState
	StartedAt, CompletedAt *time.Time
	URL                    *string
}

// PipelineResultInput is what a pipeline run found.
type PipelineResultInput struct {
	Kind        PipelineResultKind
	Passed      bool
	Summary     *graph.JSON
	ArtifactRef *string
}

// Report checks the input, and returns it as a webhook would have reported it.
func (in *PipelineRunInput) Report(now time.Time) (*RunReport, error) {
	c := check{now: now}
	c.Name("input.projectId", in.ProjectID, ProjectLength)
	c.Enum("input.system", in.System)
	c.Name("input.repository", in.Repository, RefLength)
	c.Name("input.externalRunId", in.ExternalRunID, LabelLength)
	c.OptionalInt("input.attempt", in.Attempt, 1, rule.MaxInt)
	c.Name("input.definitionRef", in.DefinitionRef, RefLength)
	c.OptionalName("input.branch", in.Branch, RefLength)
	repository := RepositoryOf(in.System, in.Repository)
	scope := repository.Path
	if project := c.OptionalGUID("input.azureProjectId", in.AzureProjectID); project != nil {
		c.That(in.System == AzureDevOps, "input.azureProjectId", "is only for the system %s", AzureDevOps)
		scope = project.String()
	}
	report := &RunReport{System: in.System, ProjectID: in.ProjectID, Ref: RunRef(scope, in.ExternalRunID, max(1, Value(in.Attempt)))}
	report.Stated = RunHeader{
		Repository: repository, Branch: BranchOf(repository, Value(in.Branch)).Name, Commit: c.commit("input.commit", in.Commit),
		Definition: in.DefinitionRef, URL: c.url("input.url", in.URL), State: in.State,
	}
	report.Stated.StartedAt, report.Stated.CompletedAt = c.span("input.", in.State, in.StartedAt, in.CompletedAt)

	c.That(len(in.Stages) <= mostItems, "input.stages", "must have at most %d stages", mostItems)
	keys := map[string]bool{}
	for i, given := range in.Stages {
		prefix := fmt.Sprintf("input.stages.%d.", i)
		stage := given.stage(&c, prefix)
		c.That(!keys[stage.Key], prefix+"key", "must differ from that of every other stage; it is the name by default")
		keys[stage.Key] = true
		report.Stages = append(report.Stages, stage)
	}
	for i, given := range in.Results {
		prefix := fmt.Sprintf("input.results.%d.", i)
		repeats := slices.ContainsFunc(report.Results, func(r *PipelineResult) bool { return r.Kind == given.Kind })
		if c.That(!repeats, prefix+"kind", "must differ from that of every other result") {
			report.Results = append(report.Results, given.result(&c, prefix))
		}
	}
	return report, c.Err()
}

// span checks the state and times of a run or a stage.
func (c *check) span(prefix string, state PipelineRunState, started, completed *time.Time) (start, end time.Time) {
	start, end = c.moment(prefix+"startedAt", started), c.moment(prefix+"completedAt", completed)
	if c.Enum(prefix+"state", state) && !end.IsZero() {
		c.That(state.Final(), prefix+"completedAt", "is only for a final state")
		c.That(!end.Before(start), prefix+"completedAt", "must not be before startedAt")
	}
	return start, end
}

func (in *PipelineStageInput) stage(c *check, prefix string) *PipelineStage {
	c.OptionalName(prefix+"key", in.Key, RefLength)
	c.Name(prefix+"name", in.Name, RefLength)
	start, end := c.span(prefix, in.State, in.StartedAt, in.CompletedAt)
	return &PipelineStage{cmp.Or(Value(in.Key), in.Name), in.Name, in.State, Optional(start), Optional(end), Optional(c.url(prefix+"url", in.URL))}
}

// Result checks the input of pipelineResultReport.
func (in *PipelineResultInput) Result() (*PipelineResult, error) {
	var c check
	result := in.result(&c, "input.")
	return result, c.Err()
}

func (in *PipelineResultInput) result(c *check, prefix string) *PipelineResult {
	summary := cmp.Or(Value(in.Summary), "{}")
	c.Enum(prefix+"kind", in.Kind)
	c.Text(prefix+"summary", string(summary), jsonLength)
	c.OptionalName(prefix+"artifactRef", in.ArtifactRef, longRefLength)
	return &PipelineResult{Kind: in.Kind, Passed: in.Passed, SummaryJSON: summary, ArtifactRef: in.ArtifactRef}
}

// Contradiction refuses a command's report that would rewrite an attempt, instead of adding to it.
func (f *RunFacts) Contradiction(report *RunReport) error {
	known, given := f.Stated, report.Stated
	switch {
	case known.Commit != "" && lower(known.Commit) != given.Commit:
		return rule.Refuse(rule.Conflict, "input.commit", "%s ran on the commit %s", report.Ref, known.Commit)
	case known.State.Final() && given.State.Final() && known.State != given.State:
		return rule.Refuse(rule.WrongState, "input.state", "%s already ended as %s; report a re-run as the next attempt", report.Ref, known.State)
	}
	return nil
}
