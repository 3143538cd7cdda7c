package domain

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// ChangeProposal is a change that a run proposed on a branch.
type ChangeProposal struct {
	ID             uuid.UUID     `bun:"ProposalId"`
	TenantID       string        `bun:"TenantId"`
	ProjectID      string        `bun:"ProjectId" for:"project"`
	RunID          uuid.UUID     `bun:"RunId" for:"run"`
	AttemptID      uuid.UUID     `bun:"AttemptId" for:"attempt"`
	AgentReleaseID string        `bun:"AgentReleaseId" for:"agentRelease"`
	ChangeSetRef   string        `bun:"ChangeSetRef" for:"changeSetRef"`
	System         DevOpsSystem  `bun:"System"`
	Repository     string        `bun:"Repository"`
	Branch         string        `bun:"Branch" for:"branch"`
	PullRequestRef *string       `bun:"PullRequestRef" for:"pullRequestRef"`
	State          ProposalState `bun:"State"`
	ReviewersJSON  *graph.JSON   `bun:"ReviewersJson" for:"reviewersJson reviewers"`
	MergedCommit   *string       `bun:"MergedCommit" for:"mergedCommit"`
	UpdatedAt      time.Time     `bun:"UpdatedAt"`
}

// TableName implements store.Row.
func (ChangeProposal) TableName() string { return "ChangeProposals" }

// IsEntity marks the type for gqlgen.
func (ChangeProposal) IsEntity() {}

// Project returns the run's project.
func (p *ChangeProposal) Project() *entity.Project { return entity.ProjectOf(&p.ProjectID) }

// Run returns the run that proposed the change.
func (p *ChangeProposal) Run() *entity.Run { return entity.RunOf(&p.RunID) }

// Attempt returns the attempt that proposed the change.
func (p *ChangeProposal) Attempt() *entity.Attempt { return entity.AttemptOf(&p.AttemptID) }

// AgentRelease returns the release that wrote the change.
func (p *ChangeProposal) AgentRelease() *entity.AssetRelease {
	return entity.AssetReleaseOf(&p.AgentReleaseID)
}

// Reviewers returns the stored logins, or nil if the column has another shape.
func (p *ChangeProposal) Reviewers() []string {
	return Value(graph.DecodeJSON[[]string](cmp.Or(Value(p.ReviewersJSON), "[]")))
}

// Source returns the branch that holds the change.
func (p *ChangeProposal) Source() Branch {
	return BranchOf(RepositoryOf(p.System, p.Repository), p.Branch)
}

// Known reports whether the row's codes can be read. Nothing changes a row whose codes cannot.
func (p *ChangeProposal) Known() bool { return p.State != graph.Unknown && p.System != graph.Unknown }

// ProposalDetail is what is known of a proposal beyond the specified columns.
type ProposalDetail struct {
	TenantID      string          `bun:"TenantId"`
	ProposalID    uuid.UUID       `bun:"ProposalId"`
	BranchKey     string          `bun:"BranchKey"`
	CreatedAt     time.Time       `bun:"CreatedAt"`
	Title         *string         `bun:"Title"`
	URL           *string         `bun:"Url"`
	HeadCommit    *string         `bun:"HeadCommit"`
	ReviewsJSON   graph.JSON      `bun:"ReviewsJson"`
	Checks        ProposalChecks  `bun:"Checks"`
	MergedAt      *time.Time      `bun:"MergedAt"`
	ChecksAtMerge *ProposalChecks `bun:"ChecksAtMerge"`
	Author        *string         `bun:"Author"`
	// HeadSince is when the head first showed. HeadAt is when it last did, and is nil if another head rivals it.
	HeadSince *time.Time `bun:"HeadSince"`
	HeadAt    *time.Time `bun:"HeadAt"`
	// MadeBy is set on a proposal that a delivery made, until an agent claims it.
	MadeBy *Maker `bun:"MadeBy"`
}

// TableName implements store.Row.
func (ProposalDetail) TableName() string { return "ProposalDetails" }

// NewDetail returns the detail of a proposal that has none yet.
func NewDetail(p *ChangeProposal) *ProposalDetail {
	return &ProposalDetail{
		ProposalID: p.ID, BranchKey: p.Source().Key(), CreatedAt: p.UpdatedAt.Truncate(time.Microsecond),
		ReviewsJSON: "[]", Checks: ChecksMissing,
	}
}

// Reviews returns each reviewer's standing review.
func (d *ProposalDetail) Reviews() []*ProposalReview {
	return Value(graph.DecodeJSON[[]*ProposalReview](d.ReviewsJSON))
}

// FlaggedChecks are the values of ChecksAtMerge that flag a merge.
var FlaggedChecks = []ProposalChecks{ChecksMissing, ChecksPending, ChecksFailing}

// Flagged reports whether the proposal was merged without passing checks.
func (d *ProposalDetail) Flagged() bool {
	return slices.Contains(FlaggedChecks, Value(d.ChecksAtMerge))
}

// ProposalCommit is a commit that was on a proposal's branch.
type ProposalCommit struct {
	ProposalID  uuid.UUID  `bun:"ProposalId"`
	Commit      string     `bun:"Commit"`
	TenantID    string     `bun:"TenantId"`
	AuthoredAt  time.Time  `bun:"AuthoredAt"`
	TrailerJSON graph.JSON `bun:"TrailerJson"`
}

// TableName implements store.Row.
func (ProposalCommit) TableName() string { return "ProposalCommits" }

// Trailers returns the typed view of TrailerJSON.
func (c *ProposalCommit) Trailers() *CommitTrailers {
	return graph.DecodeJSON[CommitTrailers](c.TrailerJSON)
}

// ProposalFilter says which proposals to list.
type ProposalFilter struct {
	rule.Picks
	States              []ProposalState
	Repository, Branch  *string
	Commit, PullRequest *string
	Checks              []ProposalChecks
	MergeFlagged        *bool
	During              *rule.TimeRange
}
