// Package domain holds the pipelines service's rows and its pure rules.
//
// Reports repeat and arrive in any order, so nothing here is a transition. A proposal is derived
// from the set of its Facts, and a pipeline run from RunFacts, which merge in any order.
package domain

import "github.com/rungraph/rungraph/graph"

// DevOpsSystem is a provider of repositories and pipelines.
type DevOpsSystem string

// The providers.
const (
	AzureDevOps DevOpsSystem = "AZURE_DEVOPS"
	GitHub      DevOpsSystem = "GITHUB"
)

// Members implements graph.Enum.
func (DevOpsSystem) Members() []string { return graph.Members(AzureDevOps, GitHub) }

// ProposalState is where a proposal stands.
type ProposalState string

// The states of a proposal.
const (
	Draft            ProposalState = "DRAFT"
	Open             ProposalState = "OPEN"
	Approved         ProposalState = "APPROVED"
	ChangesRequested ProposalState = "CHANGES_REQUESTED"
	Merged           ProposalState = "MERGED"
	Closed           ProposalState = "CLOSED"
)

// Members implements graph.Enum.
func (ProposalState) Members() []string {
	return graph.Members(Draft, Open, Approved, ChangesRequested, Merged, Closed)
}

// Ended reports whether the proposal is merged or closed.
func (s ProposalState) Ended() bool { return s == Merged || s == Closed }

// ProposalChecks is what the pipelines say of a commit.
type ProposalChecks string

// The states of a commit's checks.
const (
	ChecksMissing ProposalChecks = "MISSING"
	ChecksPending ProposalChecks = "PENDING"
	ChecksPassing ProposalChecks = "PASSING"
	ChecksFailing ProposalChecks = "FAILING"
)

// Members implements graph.Enum.
func (ProposalChecks) Members() []string {
	return graph.Members(ChecksMissing, ChecksPending, ChecksPassing, ChecksFailing)
}

// ProposalVerdict is what a reviewer said.
type ProposalVerdict string

// The verdicts.
const (
	ReviewRequested ProposalVerdict = "REQUESTED"
	ReviewCommented ProposalVerdict = "COMMENTED"
	ReviewApproved  ProposalVerdict = "APPROVED"
	ReviewObjected  ProposalVerdict = "CHANGES_REQUESTED"
	ReviewDismissed ProposalVerdict = "DISMISSED"
)

// Members implements graph.Enum. Of two verdicts given at the same moment, the later in this list stands.
func (ProposalVerdict) Members() []string {
	return graph.Members(ReviewRequested, ReviewCommented, ReviewApproved, ReviewObjected, ReviewDismissed)
}

// PipelineRunState is where a pipeline run or a stage stands.
type PipelineRunState string

// The states of a pipeline run.
const (
	Queued             PipelineRunState = "QUEUED"
	Running            PipelineRunState = "RUNNING"
	Succeeded          PipelineRunState = "SUCCEEDED"
	Failed             PipelineRunState = "FAILED"
	Cancelled          PipelineRunState = "CANCELLED"
	TimedOut           PipelineRunState = "TIMED_OUT"
	Skipped            PipelineRunState = "SKIPPED"
	ActionRequired     PipelineRunState = "ACTION_REQUIRED"
	PartiallySucceeded PipelineRunState = "PARTIALLY_SUCCEEDED"
)

// Members implements graph.Enum.
func (PipelineRunState) Members() []string {
	return graph.Members(Queued, Running, Succeeded, Failed, Cancelled, TimedOut, Skipped, ActionRequired, PartiallySucceeded)
}

// Passed reports whether the state is a pass.
func (s PipelineRunState) Passed() bool { return s == Succeeded || s == PartiallySucceeded }

// Failing reports whether the state would stop a merge.
func (s PipelineRunState) Failing() bool {
	return s == Failed || s == Cancelled || s == TimedOut || s == ActionRequired
}

// Final reports whether the run is known to be over.
func (s PipelineRunState) Final() bool { return s.Passed() || s.Failing() || s == Skipped }

// PipelineResultKind is what a result is about.
type PipelineResultKind string

// The kinds of result.
const (
	Build    PipelineResultKind = "BUILD"
	Test     PipelineResultKind = "TEST"
	Coverage PipelineResultKind = "COVERAGE"
	Lint     PipelineResultKind = "LINT"
	Security PipelineResultKind = "SECURITY"
)

// Members implements graph.Enum.
func (PipelineResultKind) Members() []string {
	return graph.Members(Build, Test, Coverage, Lint, Security)
}

// WebhookOutcome is what became of a delivery.
type WebhookOutcome string

// The outcomes of a delivery.
const (
	Applied  WebhookOutcome = "APPLIED"
	Waiting  WebhookOutcome = "WAITING"
	Ignored  WebhookOutcome = "IGNORED"
	Rejected WebhookOutcome = "REJECTED"
)

// Members implements graph.Enum.
func (WebhookOutcome) Members() []string { return graph.Members(Applied, Waiting, Ignored, Rejected) }
