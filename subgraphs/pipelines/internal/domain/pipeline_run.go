package domain

import (
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// PipelineRun is one attempt of a pipeline on one commit.
type PipelineRun struct {
	ID             uuid.UUID        `bun:"PipelineRunId"`
	TenantID       string           `bun:"TenantId"`
	ProjectID      string           `bun:"ProjectId" for:"project"`
	System         DevOpsSystem     `bun:"System" for:"system"`
	ExternalRunRef string           `bun:"ExternalRunRef" for:"externalRunRef"`
	DefinitionRef  string           `bun:"DefinitionRef" for:"definitionRef"`
	ProposalID     *uuid.UUID       `bun:"ProposalId"`
	Commit         string           `bun:"Commit" for:"commit"`
	State          PipelineRunState `bun:"State"`
	StagesJSON     graph.JSON       `bun:"StagesJson" for:"stagesJson stages"`
	StartedAt      time.Time        `bun:"StartedAt"`
	CompletedAt    *time.Time       `bun:"CompletedAt" for:"completedAt"`
}

// TableName implements store.Row.
func (PipelineRun) TableName() string { return "PipelineRuns" }

// IsEntity marks the type for gqlgen.
func (PipelineRun) IsEntity() {}

// Project returns the project that the run was reported for.
func (r *PipelineRun) Project() *entity.Project { return entity.ProjectOf(&r.ProjectID) }

// Stages returns the typed view of StagesJSON.
func (r *PipelineRun) Stages() []*PipelineStage {
	stages := Value(graph.DecodeJSON[[]*PipelineStage](r.StagesJSON))
	for _, stage := range stages {
		if stage == nil || stage.Key == "" || !graph.IsMember(stage.State) {
			return nil
		}
		stage.URL = Optional(WebURL(Value(stage.URL)))
	}
	return stages
}

// Options returns the run's mutations.
func (r *PipelineRun) Options() []rule.Option {
	return []rule.Option{{Mutation: "pipelineResultReport"}}
}

// PipelineStage is a GitHub job, or an Azure Pipelines stage.
type PipelineStage struct {
	Key         string           `json:"key"`
	Name        string           `json:"name"`
	State       PipelineRunState `json:"state"`
	StartedAt   *time.Time       `json:"startedAt,omitzero"`
	CompletedAt *time.Time       `json:"completedAt,omitzero"`
	URL         *string          `json:"url,omitzero"`
}

// PipelineResult is what a pipeline run found.
type PipelineResult struct {
	PipelineRunID uuid.UUID          `bun:"PipelineRunId"`
	Kind          PipelineResultKind `bun:"Kind"`
	TenantID      string             `bun:"TenantId"`
	Passed        bool               `bun:"Passed"`
	SummaryJSON   graph.JSON         `bun:"SummaryJson"`
	ArtifactRef   *string            `bun:"ArtifactRef"`
}

// TableName implements store.Row.
func (PipelineResult) TableName() string { return "PipelineResults" }

// Same reports whether another result of the kind, which may be nil, says the same.
func (r *PipelineResult) Same(other *PipelineResult) bool {
	return other != nil && r.Passed == other.Passed && r.SummaryJSON == other.SummaryJSON && Value(r.ArtifactRef) == Value(other.ArtifactRef)
}

func (r *PipelineResult) String() string {
	if r.Passed {
		return rule.Words(r.Kind) + " passed"
	}
	return rule.Words(r.Kind) + " failed"
}

// RunDetail holds the merged reports from which a run's row is derived.
type RunDetail struct {
	TenantID      string     `bun:"TenantId"`
	PipelineRunID uuid.UUID  `bun:"PipelineRunId"`
	FactsJSON     graph.JSON `bun:"FactsJson"`
	// QueuedPull is the number of the pull request for which a merge queue ran it.
	QueuedPull *int `bun:"QueuedPull"`
}

// TableName implements store.Row.
func (RunDetail) TableName() string { return "PipelineRunDetails" }

// Facts returns what is stored, or nil if there is no row or it cannot be read.
func (d *RunDetail) Facts() *RunFacts {
	var facts RunFacts
	if d == nil || json.Unmarshal([]byte(d.FactsJSON), &facts) != nil {
		return nil
	}
	return &facts
}

// PipelineRunFilter says which pipeline runs to list.
type PipelineRunFilter struct {
	rule.Picks
	URL                                 *string
	States                              []PipelineRunState
	Commit, PullRequest, ExternalRunRef *string
	During                              *rule.TimeRange
}
