package domain

import (
	"strings"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// The lengths of columns that more than one input fills.
const (
	ToolIDLength  = 128
	VersionLength = 32
	serverLength  = 128
	releaseLength = 256
	refLength     = 512
	scopeLength   = 64
	wordLength    = 16
	subjectLength = 256
)

// Tool is one version of a tool. Only Active and Healthy ever change.
type Tool struct {
	ToolID                 string          `bun:"ToolId"`
	Version                string          `bun:"Version"`
	TenantID               string          `bun:"TenantId"`
	ReleaseID              string          `bun:"ReleaseId"`
	Kind                   ToolKind        `bun:"Kind"`
	SchemaRef              string          `bun:"SchemaRef"`
	SideEffectClass        SideEffectClass `bun:"SideEffectClass"`
	RiskClass              RiskClass       `bun:"RiskClass"`
	AuthorizationJSON      graph.JSON      `bun:"AuthorizationJson"`
	SecretDependenciesJSON graph.JSON      `bun:"SecretDependenciesJson"`
	TimeoutSeconds         int             `bun:"TimeoutSeconds"`
	RetryPolicyJSON        graph.JSON      `bun:"RetryPolicyJson"`
	RateLimitsJSON         graph.JSON      `bun:"RateLimitsJson"`
	AuditRequirementsJSON  graph.JSON      `bun:"AuditRequirementsJson"`
	SandboxKind            SandboxKind     `bun:"SandboxKind"`
	McpServerID            *string         `bun:"McpServerId"`
	Healthy                bool            `bun:"Healthy"`
	Active                 bool            `bun:"Active"`
}

// TableName implements store.Row.
func (Tool) TableName() string { return "ToolDescriptors" }

// Definition is what a tool version says of itself. A tool from another writer has none.
type Definition struct {
	TenantID     string     `bun:"TenantId"`
	ToolID       string     `bun:"ToolId"`
	Version      string     `bun:"Version"`
	Title        *string    `bun:"Title"`
	Description  *string    `bun:"Description"`
	InputSchema  graph.JSON `bun:"InputSchemaJson"`
	RegisteredAt time.Time  `bun:"RegisteredAt"`
}

// TableName implements store.Row.
func (Definition) TableName() string { return "ToolDefinitions" }

// ToolFilter says which tools to list.
type ToolFilter struct {
	ToolID, ToolIDPrefix, McpServerID *string
	Kinds                             []ToolKind
	SideEffectClasses                 []SideEffectClass
	RiskClasses                       []RiskClass
	Active, Healthy                   *bool
}

// Label names the version in a message.
func (t *Tool) Label() string { return t.ToolID + " " + t.Version }

// Release returns the release that the tool came with.
func (t *Tool) Release() *entity.AssetRelease { return &entity.AssetRelease{ID: t.ReleaseID} }

// NeedsApproval reports whether every call waits for an approver.
func (t *Tool) NeedsApproval() bool {
	return t.SideEffectClass.AtLeast(Read) == Destructive || (t.RiskClass != Low && t.RiskClass != Medium)
}

// Timeout is how long a call may run.
func (t *Tool) Timeout() time.Duration { return seconds(t.TimeoutSeconds) }

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// Options lists the mutations that apply to the tool.
func (t *Tool) Options() []rule.Option {
	activate, deactivate := rule.Option{Mutation: "toolActivate"}, rule.Option{Mutation: "toolDeactivate"}
	if t.Active {
		activate.Refusal = rule.Refuse(rule.WrongState, "", "the tool is already active")
	} else {
		deactivate.Refusal = rule.Refuse(rule.WrongState, "", "the tool is already inactive")
	}
	return []rule.Option{activate, deactivate, {Mutation: "toolHealthReport"}}
}

// Registration is a tool version as it is stored. Definition is nil for another writer's tool.
type Registration struct {
	Tool       *Tool
	Definition *Definition
}

// Differences names the parts, of those that never change, in which two registrations differ.
func (r Registration) Differences(other Registration) string {
	if r.Definition == nil || other.Definition == nil {
		return "origin: another application wrote it"
	}
	a, b := r.Tool, other.Tool
	sameSchema := r.Definition.InputSchema == other.Definition.InputSchema
	var names []string
	for _, part := range []struct {
		name string
		same bool
	}{
		{"releaseId", a.ReleaseID == b.ReleaseID},
		{"kind", a.Kind == b.Kind},
		{"mcpServerId", same(a.McpServerID, b.McpServerID)},
		{"title", same(r.Definition.Title, other.Definition.Title)},
		{"description", same(r.Definition.Description, other.Definition.Description)},
		{"inputSchema", sameSchema},
		{"schemaRef", a.SchemaRef == b.SchemaRef || !sameSchema},
		{"sideEffectClass", a.SideEffectClass == b.SideEffectClass},
		{"riskClass", a.RiskClass == b.RiskClass},
		{"timeoutSeconds", a.TimeoutSeconds == b.TimeoutSeconds},
		{"sandboxKind", a.SandboxKind == b.SandboxKind},
		{"authorization", a.AuthorizationJSON == b.AuthorizationJSON},
		{"secretDependencies", a.SecretDependenciesJSON == b.SecretDependenciesJSON},
		{"retryPolicy", a.RetryPolicyJSON == b.RetryPolicyJSON},
		{"rateLimits", a.RateLimitsJSON == b.RateLimitsJSON},
		{"auditRequirements", a.AuditRequirementsJSON == b.AuditRequirementsJSON},
	} {
		if !part.same {
			names = append(names, part.name)
		}
	}
	return strings.Join(names, ", ")
}

func same[T comparable](a, b *T) bool { return a == b || (a != nil && b != nil && *a == *b) }
