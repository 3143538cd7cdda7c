package domain

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// StatusTrigger marks the run that stands for one context's commit statuses. Each status is a stage, and the last counts.
const StatusTrigger = "status"

// Check is a pipeline run on a proposal's head commit, or for it in a merge queue.
type Check struct {
	Run     *PipelineRun
	Header  RunHeader
	Results []*PipelineResult
}

// stateAt returns what the run said at a time, or with nil says now. It is empty before the run began.
func (c Check) stateAt(t *time.Time) PipelineRunState {
	state := c.Run.State
	switch {
	case t == nil:
	case c.Run.StartedAt.After(*t):
		return ""
	case c.Header.Trigger == StatusTrigger:
		for _, status := range c.Run.Stages() {
			if !Value(status.StartedAt).After(*t) {
				state = status.State
			}
		}
		return state
	case state != Skipped && Value(c.Run.CompletedAt).After(*t):
		return Running
	}
	if state.Final() && slices.ContainsFunc(c.Results, func(r *PipelineResult) bool { return !r.Passed }) {
		return Failed
	}
	return state
}

// Judge returns a copy of the detail with what the checks say, now and at the moment of the merge.
// That moment is told by the providers' times, not by when their reports arrived.
func (d ProposalDetail) Judge(checks []Check) *ProposalDetail {
	// A queue's verdict is on the head that was queued.
	checks = slices.DeleteFunc(slices.Clone(checks), func(c Check) bool {
		return c.Run.Commit != Value(d.HeadCommit) && c.Run.StartedAt.Before(Value(d.HeadSince))
	})
	if d.Checks, d.ChecksAtMerge = latestOf(checks, nil), nil; d.MergedAt != nil {
		d.ChecksAtMerge = new(latestOf(checks, d.MergedAt))
	}
	return &d
}

// latestOf judges by each pipeline's latest run, so that a re-run that passes mends a failure. One that was
// skipped has no verdict, and replaces none.
func latestOf(checks []Check, at *time.Time) ProposalChecks {
	type pipeline struct {
		definition, trigger string
		queued              bool
	}
	newest := map[pipeline]Check{}
	for _, c := range checks {
		if state := c.stateAt(at); state == "" || state == Skipped {
			continue
		}
		key := pipeline{c.Run.DefinitionRef, c.Header.Trigger, QueuedPull(c.Header.Branch) > 0}
		if known := newest[key].Run; known == nil || c.Run.follows(known) {
			newest[key] = c
		}
	}
	var states []PipelineRunState
	for _, c := range newest {
		states = append(states, c.stateAt(at))
	}
	return checksOf(states)
}

func (r *PipelineRun) follows(other *PipelineRun) bool {
	// The repository's name, with which a reference begins, may have changed.
	number := func(ref string) string { return ref[max(0, strings.LastIndex(ref, "/runs/")):] }
	own, theirs := number(r.ExternalRunRef), number(other.ExternalRunRef)
	return cmp.Or(r.StartedAt.Compare(other.StartedAt), len(own)-len(theirs), cmp.Compare(own, theirs)) > 0 // attempt 10 follows attempt 9
}
