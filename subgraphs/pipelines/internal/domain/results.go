package domain

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rungraph/rungraph/graph"
)

// stageWords are the words in a stage's name that tell what kind of result it gives.
var stageWords = []struct {
	kind  PipelineResultKind
	words []string
}{
	{Build, []string{"build", "builds", "compile"}},
	{Test, []string{"test", "tests", "e2e"}},
	{Coverage, []string{"coverage"}},
	{Lint, []string{"lint", "linter", "linters", "linting"}},
	{Security, []string{"security", "codeql", "sast"}},
}

// ResultsOf returns the results that a run's stages give, for the kinds that no command reported.
// A kind fails once one of its stages does, and passes once all have.
func (f *RunFacts) ResultsOf(run *PipelineRun) []*PipelineResult {
	const mostNamed, nameLength = 10, 80 // so that the summary fits its column
	var results []*PipelineResult
	stages := lastAttempts(run.Stages())
	if f.Stated.Trigger == StatusTrigger {
		stages = stages[max(0, len(stages)-1):]
	}
	for _, entry := range stageWords {
		var names []string
		var states []PipelineRunState
		for _, stage := range stages {
			if stage.mentions(entry.words) && stage.State != Skipped && stage.State != Cancelled {
				names, states = append(names, Prose(stage.Name, nameLength)), append(states, stage.State)
			}
		}
		checks := checksOf(states)
		if (checks == ChecksPassing || checks == ChecksFailing) && !slices.Contains(f.Reported, entry.kind) {
			summary := map[string][]string{"stages": names[:min(len(names), mostNamed)]}
			results = append(results, &PipelineResult{
				PipelineRunID: run.ID, Kind: entry.kind, Passed: checks == ChecksPassing, SummaryJSON: graph.EncodeJSON(summary),
			})
		}
	}
	return results
}

const retrySeparator = "/attempts/"

// StageKey returns the key of one attempt of a stage that can be retried within its run.
func StageKey(name string, attempt int) string {
	const suffixLength = 32
	key := Fit(name, RefLength-suffixLength)
	if attempt > 1 {
		key += retrySeparator + strconv.Itoa(attempt)
	}
	return key
}

// lastAttempts leaves out the stages that were retried.
func lastAttempts(stages []*PipelineStage) []*PipelineStage {
	split := func(s *PipelineStage) (string, int) {
		name, suffix, _ := strings.Cut(s.Key, retrySeparator)
		attempt, _ := strconv.Atoi(suffix) // 0 for the first
		return name, attempt
	}
	last := map[string]int{}
	for _, stage := range stages {
		name, attempt := split(stage)
		last[name] = max(last[name], attempt)
	}
	return slices.DeleteFunc(stages, func(s *PipelineStage) bool {
		name, attempt := split(s)
		return attempt < last[name]
	})
}

func (s *PipelineStage) mentions(words []string) bool {
	name := strings.FieldsFunc(strings.ToLower(s.Name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(name, func(word string) bool { return slices.Contains(words, word) })
}

func checksOf(states []PipelineRunState) ProposalChecks {
	switch {
	case slices.ContainsFunc(states, PipelineRunState.Failing):
		return ChecksFailing
	case slices.ContainsFunc(states, func(s PipelineRunState) bool { return !s.Final() }):
		return ChecksPending
	case slices.ContainsFunc(states, PipelineRunState.Passed):
		return ChecksPassing
	}
	return ChecksMissing
}
