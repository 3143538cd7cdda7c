package domain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

const mostCommits = 5000

// RolloutChange is a commit that a rollout carries.
type RolloutChange struct {
	TenantID   string     `bun:"TenantId"`
	RolloutID  uuid.UUID  `bun:"RolloutId"`
	Commit     string     `bun:"Commit"`
	Position   int        `bun:"Position"`
	Listed     bool       `bun:"Listed"`
	ProposalID *uuid.UUID `bun:"ProposalId"`
	RunID      *uuid.UUID `bun:"RunId"`
	ProjectID  *string    `bun:"ProjectId"`
}

// TableName implements store.Row.
func (RolloutChange) TableName() string { return "RolloutChanges" }

// Proposal is nil for a commit that is not from an agent.
func (c *RolloutChange) Proposal() *ChangeProposal { return proposalOf(c.ProposalID) }

// Run returns the proposal's.
func (c *RolloutChange) Run() *entity.Run { return entity.RunOf(c.RunID) }

// ChangeProposal is the pipelines service's entity, to which this one adds the rollouts.
type ChangeProposal struct{ ID uuid.UUID }

// IsEntity marks the type for gqlgen.
func (ChangeProposal) IsEntity() {}

func proposalOf(id *uuid.UUID) *ChangeProposal {
	if id == nil {
		return nil
	}
	return &ChangeProposal{*id}
}

var wholeHash = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)

// checkCommits returns each commit once.
func checkCommits(check *rule.Check, given []string) (commits []string) {
	if !check.That(len(given) <= mostCommits, "input.commits", "must have at most %d commits, not %d", mostCommits, len(given)) {
		return nil
	}
	seen := map[string]bool{}
	for i, text := range given {
		commit := strings.ToLower(strings.TrimSpace(text))
		if !check.That(wholeHash.MatchString(commit), fmt.Sprint("input.commits.", i), "must be a commit's whole hash, not %s", rule.Quote(text)) {
			return nil
		}
		if !seen[commit] {
			seen[commit], commits = true, append(commits, commit)
		}
	}
	return commits
}

// Changes returns the plan's, not yet linked to proposals.
func (p *Plan) Changes(rollout uuid.UUID) []*RolloutChange {
	changes := make([]*RolloutChange, len(p.commits))
	for i, commit := range p.commits {
		changes[i] = &RolloutChange{RolloutID: rollout, Commit: commit, Position: i, Listed: true}
	}
	return changes
}

// Maker is an agent release or a tool version that a rollout's changes were made with.
type Maker struct {
	TenantID  string    `bun:"TenantId"`
	RolloutID uuid.UUID `bun:"RolloutId"`
	Name      string    `bun:"Maker"`
}

// TableName implements store.Row.
func (Maker) TableName() string { return "RolloutMakers" }

// The beginnings of a Maker's name.
const (
	ReleaseMaker = "release "
	ToolMaker    = "tool "
)

// Dossier is what a rollout has of gates and evidence.
type Dossier struct {
	TenantID  string    `bun:"TenantId"`
	RolloutID uuid.UUID `bun:"RolloutId"`
	// Revision rises whenever DueAt is set, so that work which began earlier does not clear it.
	Revision int        `bun:"Revision"`
	DueAt    *time.Time `bun:"DueAt"`
	// Attests is set from the rollout's start until its evidence is signed.
	Attests       bool        `bun:"Attests"`
	GatesJSON     *graph.JSON `bun:"GatesJson"`
	OverridesJSON *graph.JSON `bun:"OverridesJson"`
}

// TableName implements store.Row.
func (Dossier) TableName() string { return "RolloutDossiers" }

func decodeList[T any](text *graph.JSON) []T {
	if text == nil {
		return []T{}
	}
	return *cmp.Or(graph.DecodeJSON[[]T](*text), &[]T{})
}

// Gates returns the last verdicts. The dossier may be nil.
func (d *Dossier) Gates() []*RolloutGate {
	return decodeList[*RolloutGate](cmp.Or(d, &Dossier{}).GatesJSON)
}

// Overrides returns them all, oldest first. The dossier may be nil.
func (d *Dossier) Overrides() []Override {
	return decodeList[Override](cmp.Or(d, &Dossier{}).OverridesJSON)
}

// Lineage is what the other services say of a rollout's commits. Its JSON is a part of the evidence, so the names stay.
type Lineage struct {
	Origins []*Origin `json:"changes"`
	// Unknown is the commits that no proposal has.
	Unknown []string `json:"commitsWithoutProposal"`
}

// Origin is a proposal, and the commits of it that a rollout carries.
type Origin struct {
	Commits  []string `json:"commits"`
	Proposal Proposal `json:"proposal"`
}

type named struct {
	ID string `json:"id"`
}

// Proposal has the fields that were asked for.
type Proposal struct {
	ID             uuid.UUID `json:"id"`
	Project        named     `json:"project"`
	AgentRelease   named     `json:"agentRelease"`
	Title          string    `json:"title,omitzero"`
	Repository     string    `json:"repository"`
	Branch         string    `json:"branch"`
	PullRequestRef string    `json:"pullRequestRef,omitzero"`
	State          string    `json:"state"`
	HeadCommit     string    `json:"headCommit,omitzero"`
	MergedCommit   string    `json:"mergedCommit,omitzero"`
	Author         string    `json:"author,omitzero"`
	CreatedBy      string    `json:"createdBy,omitzero"`
	Checks         string    `json:"checks,omitzero"`
	Reviews        []Review  `json:"reviews"`
	Run            Run       `json:"run"`
}

// Review is where one reviewer stands.
type Review struct {
	Reviewer string     `json:"reviewer"`
	Verdict  string     `json:"verdict"`
	Commit   string     `json:"commit,omitzero"`
	At       *time.Time `json:"at,omitzero"`
	Outdated bool       `json:"outdated"`
}

// Run is a proposal's.
type Run struct {
	ID       uuid.UUID `json:"id"`
	State    string    `json:"state,omitzero"`
	ToolUses []struct {
		ToolID      string `json:"toolId"`
		ToolVersion string `json:"toolVersion"`
		Calls       int    `json:"calls"`
		Tool        *struct {
			Active bool `json:"active"`
		} `json:"tool,omitzero"`
	} `json:"toolUses,omitzero"`
	Unsettled Calls `json:"unsettled,omitzero"`
	// Writes is the calls that were not reads.
	Writes Calls `json:"writes,omitzero"`
}

// Calls is a page of them. It never has arguments.
type Calls struct {
	Nodes []struct {
		ID             uuid.UUID       `json:"id"`
		ToolID         string          `json:"toolId"`
		ToolVersion    string          `json:"toolVersion,omitzero"`
		State          string          `json:"state"`
		EffectiveClass string          `json:"effectiveClass,omitzero"`
		RequestHash    string          `json:"requestHash,omitzero"`
		ResultHash     string          `json:"resultHash,omitzero"`
		Approval       json.RawMessage `json:"approval,omitzero"`
	} `json:"nodes"`
	PageInfo struct {
		HasNextPage bool   `json:"hasNextPage,omitzero"`
		EndCursor   string `json:"endCursor,omitzero"`
	} `json:"pageInfo,omitzero"`
}

// Link returns the rollout's changes with what the lineage says of them. A link outlasts its proposal.
func (l *Lineage) Link(rollout uuid.UUID, stored []*RolloutChange) (changes []*RolloutChange) {
	byCommit := map[string]*RolloutChange{}
	for _, was := range stored {
		byCommit[was.Commit] = new(*was)
		changes = append(changes, byCommit[was.Commit])
	}
	for _, origin := range l.Origins {
		for _, commit := range origin.Commits {
			if byCommit[commit] == nil {
				byCommit[commit] = &RolloutChange{RolloutID: rollout, Commit: commit, Position: len(changes)}
				changes = append(changes, byCommit[commit])
			}
			change, p := byCommit[commit], &origin.Proposal
			change.ProposalID, change.RunID, change.ProjectID = &p.ID, &p.Run.ID, &p.Project.ID
		}
	}
	return changes
}

// Makers returns the name of each Maker once.
func (l *Lineage) Makers() (names []string) {
	for _, origin := range l.Origins {
		names = append(names, ReleaseMaker+origin.Proposal.AgentRelease.ID)
		for _, use := range origin.Proposal.Run.ToolUses {
			names = append(names, ToolMaker+use.ToolID+"@"+use.ToolVersion)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
