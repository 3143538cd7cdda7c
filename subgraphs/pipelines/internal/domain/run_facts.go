package domain

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rungraph/rungraph/graph"
)

// RunReport is one report about a pipeline run, whoever made it.
type RunReport struct {
	System DevOpsSystem
	Ref    string
	// Scope is the GitHub repository with whose name Ref begins, if it does.
	Scope     Repository
	ProjectID string
	RunFacts
	Stages  []*PipelineStage
	Results []*PipelineResult
}

// RunFacts is all the reports about a run, merged. Its JSON is stored, so the names stay.
type RunFacts struct {
	// Stated is what was said of the run itself. Implied is what only follows from a report, such
	// as that of a job which came before its run's; it fills the gaps.
	Stated  RunHeader `json:"stated,omitzero"`
	Implied RunHeader `json:"implied,omitzero"`
	// Reported has the kinds of result that a command gave, which stages do not override.
	Reported []PipelineResultKind `json:"reported,omitzero"`
	// KeepsProposal marks a run that another application linked to its proposal.
	KeepsProposal bool `json:"keepsProposal,omitzero"`
}

// RunHeader is what a report can say of a run as a whole. Any part may be unknown.
type RunHeader struct {
	Repository Repository `json:"repository,omitzero"`
	Branch     string     `json:"branch,omitzero"`
	Commit     string     `json:"commit,omitzero"`
	Definition string     `json:"definition,omitzero"`
	// Trigger tells apart the runs of one pipeline that a push and a pull request each started.
	Trigger     string           `json:"trigger,omitzero"`
	URL         string           `json:"url,omitzero"`
	State       PipelineRunState `json:"state,omitzero"`
	StartedAt   time.Time        `json:"startedAt,omitzero"`
	CompletedAt time.Time        `json:"completedAt,omitzero"`
}

// progress orders states: the unfinished as a run passes through them, then the final by gravity.
var progress = []PipelineRunState{"", Queued, Running, Skipped, Succeeded, PartiallySucceeded, ActionRequired, Cancelled, TimedOut, Failed}

// compareProgress says which of two reports stands: a final state, then the later one. Times count
// to the second, since Azure DevOps gives one ending with different precision in different events.
func compareProgress(a, b PipelineRunState, aEnd, bEnd time.Time) int {
	return cmp.Or(
		compareBools(a.Final(), b.Final()),
		aEnd.Truncate(time.Second).Compare(bEnd.Truncate(time.Second)),
		slices.Index(progress, a)-slices.Index(progress, b),
		aEnd.Compare(bEnd),
	)
}

// merge is commutative, associative and idempotent, since each part is a maximum or a minimum.
func (h RunHeader) merge(other RunHeader) RunHeader {
	if compareProgress(other.State, h.State, other.CompletedAt, h.CompletedAt) > 0 {
		h.State, h.CompletedAt = other.State, other.CompletedAt
	}
	mine, theirs := h.Repository, other.Repository
	if cmp.Or(len(theirs.Path)-len(mine.Path), cmp.Compare(theirs.Path, mine.Path), cmp.Compare(theirs.Host, mine.Host), cmp.Compare(theirs.ID, mine.ID)) > 0 {
		h.Repository = theirs
	}
	h.Branch, h.Commit, h.URL = max(h.Branch, other.Branch), max(h.Commit, other.Commit), max(h.URL, other.URL)
	h.Definition, h.Trigger = max(h.Definition, other.Definition), max(h.Trigger, other.Trigger)
	h.StartedAt = earliest(h.StartedAt, other.StartedAt)
	return h
}

// Header returns the best that is known of the run, which is nothing if there are no facts.
func (f *RunFacts) Header() RunHeader {
	if f == nil {
		return RunHeader{}
	}
	h, implied := f.Stated, f.Implied
	if h.Repository.Path == "" {
		h.Repository = cmp.Or(implied.Repository, h.Repository)
	}
	h.Branch, h.Commit, h.URL = cmp.Or(h.Branch, implied.Branch), cmp.Or(h.Commit, implied.Commit), cmp.Or(h.URL, implied.URL)
	h.Definition, h.StartedAt = cmp.Or(h.Definition, implied.Definition), cmp.Or(h.StartedAt, implied.StartedAt)
	if !h.State.Final() && compareProgress(implied.State, h.State, time.Time{}, time.Time{}) > 0 {
		h.State = implied.State
	}
	h.CompletedAt = cmp.Or(h.CompletedAt, implied.CompletedAt)
	return h
}

// FactsOf returns what the rows of a run that another application wrote say.
func FactsOf(run *PipelineRun, results []*PipelineResult) *RunFacts {
	facts := &RunFacts{KeepsProposal: run.ProposalID != nil, Stated: RunHeader{
		Commit: run.Commit, Definition: run.DefinitionRef, StartedAt: run.StartedAt, CompletedAt: Value(run.CompletedAt),
	}}
	if run.State != graph.Unknown {
		facts.Stated.State = run.State
	}
	facts.NoteReported(results)
	return facts
}

// NoteReported keeps stages from overriding these results.
func (f *RunFacts) NoteReported(results []*PipelineResult) {
	for _, result := range results {
		f.Reported = append(f.Reported, result.Kind)
	}
	slices.Sort(f.Reported)
	f.Reported = slices.Compact(f.Reported)
}

// Add merges a report into the facts, and returns the run's row as they now have it. A time that
// no report has given is taken to be now.
func (f *RunFacts) Add(report *RunReport, run PipelineRun, now time.Time) *PipelineRun {
	f.Stated, f.Implied = f.Stated.merge(report.Stated), f.Implied.merge(report.Implied)
	f.NoteReported(report.Results)
	h := f.Header()
	if h.State.Final() && h.CompletedAt.IsZero() {
		f.Implied.State, f.Implied.CompletedAt = h.State, latest(now, h.StartedAt)
	}
	if h.StartedAt.IsZero() {
		f.Implied.StartedAt = earliest(now, h.CompletedAt)
	}
	h = f.Header()

	run.System, run.ExternalRunRef = report.System, report.Ref
	// Endpoints of two projects may report one run.
	run.ProjectID = min(cmp.Or(run.ProjectID, report.ProjectID), report.ProjectID)
	run.DefinitionRef, run.Commit, run.State = h.Definition, h.Commit, cmp.Or(h.State, Queued)
	run.StartedAt, run.CompletedAt = h.StartedAt, Optional(h.CompletedAt)
	run.StagesJSON = cmp.Or(run.StagesJSON, "[]")
	if known := run.Stages(); known != nil { // another application's shape is left as it is
		run.StagesJSON = graph.EncodeJSON(mergeStages(slices.Concat(known, report.Stages)))
	}
	if statuses := run.Stages(); h.Trigger == StatusTrigger && len(statuses) > 0 { // where pending may follow a verdict
		last := statuses[len(statuses)-1]
		run.State, run.CompletedAt = last.State, last.CompletedAt
	}
	return &run
}

// mergeStages keeps the furthest report of each stage.
func mergeStages(reports []*PipelineStage) []*PipelineStage {
	furthest := map[string]*PipelineStage{}
	for _, stage := range reports {
		known := furthest[stage.Key]
		if known == nil || cmp.Or(
			compareProgress(stage.State, known.State, Value(stage.CompletedAt), Value(known.CompletedAt)),
			Value(stage.StartedAt).Compare(Value(known.StartedAt)),
			cmp.Compare(stage.Name, known.Name),
			cmp.Compare(Value(stage.URL), Value(known.URL)),
		) > 0 {
			furthest[stage.Key] = stage
		}
	}
	stages := slices.AppendSeq([]*PipelineStage{}, maps.Values(furthest))
	slices.SortFunc(stages, func(a, b *PipelineStage) int {
		return cmp.Or(compareBools(a.StartedAt == nil, b.StartedAt == nil), Value(a.StartedAt).Compare(Value(b.StartedAt)), cmp.Compare(a.Key, b.Key))
	})
	return stages
}
