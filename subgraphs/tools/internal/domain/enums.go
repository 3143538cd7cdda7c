// Package domain holds the tools service's rows and its pure rules.
package domain

import (
	"slices"

	"github.com/rungraph/rungraph/graph"
)

// ToolKind is how a tool is reached.
type ToolKind string

// The kinds of tool.
const (
	Builtin ToolKind = "BUILTIN"
	HTTP    ToolKind = "HTTP"
	MCP     ToolKind = "MCP"
	CLI     ToolKind = "CLI"
)

// Members implements graph.Enum.
func (ToolKind) Members() []string { return graph.Members(Builtin, HTTP, MCP, CLI) }

// RiskClass is how much harm a tool could do.
type RiskClass string

// The risks, from the least.
const (
	Low      RiskClass = "LOW"
	Medium   RiskClass = "MEDIUM"
	High     RiskClass = "HIGH"
	Critical RiskClass = "CRITICAL"
)

// Members implements graph.Enum.
func (RiskClass) Members() []string { return graph.Members(Low, Medium, High, Critical) }

// SandboxKind is how a call is kept apart from its host.
type SandboxKind string

// The kinds of sandbox.
const (
	NoSandbox SandboxKind = "NONE"
	Process   SandboxKind = "PROCESS"
	Container SandboxKind = "CONTAINER"
	MicroVM   SandboxKind = "MICRO_VM"
)

// Members implements graph.Enum.
func (SandboxKind) Members() []string { return graph.Members(NoSandbox, Process, Container, MicroVM) }

// SideEffectClass is what a call does to the world.
type SideEffectClass string

// The classes, from the least.
const (
	Read            SideEffectClass = "READ"
	IdempotentWrite SideEffectClass = "IDEMPOTENT_WRITE"
	Write           SideEffectClass = "WRITE"
	Destructive     SideEffectClass = "DESTRUCTIVE"
)

// Members implements graph.Enum.
func (SideEffectClass) Members() []string {
	return graph.Members(Read, IdempotentWrite, Write, Destructive)
}

// AtLeast returns the higher of two classes. An unknown one could be anything, so it is the highest.
func (c SideEffectClass) AtLeast(other SideEffectClass) SideEffectClass {
	order := c.Members()
	a, b := slices.Index(order, string(c)), slices.Index(order, string(other))
	if a < 0 || b < 0 {
		return Destructive
	}
	return SideEffectClass(order[max(a, b)])
}

// InvocationState is how far a call has got.
type InvocationState string

// The states of a call.
const (
	AwaitingApproval InvocationState = "AWAITING_APPROVAL"
	Authorized       InvocationState = "AUTHORIZED"
	Running          InvocationState = "RUNNING"
	Succeeded        InvocationState = "SUCCEEDED"
	Failed           InvocationState = "FAILED"
	Denied           InvocationState = "DENIED"
	Cancelled        InvocationState = "CANCELLED"
	Indeterminate    InvocationState = "INDETERMINATE"
)

// FinalStates are those that a call never leaves.
var FinalStates = []InvocationState{Succeeded, Failed, Denied, Cancelled}

// Members implements graph.Enum.
func (InvocationState) Members() []string {
	return graph.Members(AwaitingApproval, Authorized, Running, Succeeded, Failed, Denied, Cancelled, Indeterminate)
}

// Final reports whether the state is one of FinalStates.
func (s InvocationState) Final() bool { return slices.Contains(FinalStates, s) }

// InvocationOutcome is the state in which a caller says that a call ended.
type InvocationOutcome string

// ToolPolicyOutcome is what was decided on a request.
type ToolPolicyOutcome string

// The outcomes of a request.
const (
	Allow           ToolPolicyOutcome = "ALLOW"
	RequireApproval ToolPolicyOutcome = "REQUIRE_APPROVAL"
	Deny            ToolPolicyOutcome = "DENY"
)

// Members implements graph.Enum.
func (ToolPolicyOutcome) Members() []string { return graph.Members(Allow, RequireApproval, Deny) }

// ToolPolicyRule is the rule that decided a request.
type ToolPolicyRule string

// The rules.
const (
	DefaultAllow    ToolPolicyRule = "DEFAULT_ALLOW"
	DestructiveCall ToolPolicyRule = "DESTRUCTIVE_CALL"
	HighRiskTool    ToolPolicyRule = "HIGH_RISK_TOOL"
	ToolInactive    ToolPolicyRule = "TOOL_INACTIVE"
	ToolUnhealthy   ToolPolicyRule = "TOOL_UNHEALTHY"
	NotAuthorized   ToolPolicyRule = "NOT_AUTHORIZED"
	RateLimited     ToolPolicyRule = "RATE_LIMITED"
	UnreadableRules ToolPolicyRule = "UNREADABLE_RULES"
	TenantRule      ToolPolicyRule = "TENANT_RULE"
	ApprovedForRun  ToolPolicyRule = "APPROVED_FOR_RUN"
)

// Members implements graph.Enum.
func (ToolPolicyRule) Members() []string {
	return graph.Members(DefaultAllow, DestructiveCall, HighRiskTool, ToolInactive, ToolUnhealthy, NotAuthorized, RateLimited, UnreadableRules, TenantRule, ApprovedForRun)
}

// ToolRateLimitScope is whose calls count together.
type ToolRateLimitScope string

// The scopes of a rate limit.
const (
	PerTenant  ToolRateLimitScope = "TENANT"
	PerProject ToolRateLimitScope = "PROJECT"
	PerRun     ToolRateLimitScope = "RUN"
)

// Members implements graph.Enum.
func (ToolRateLimitScope) Members() []string { return graph.Members(PerTenant, PerProject, PerRun) }
