package domain

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// ToolPolicyDecision is the decision on a request.
type ToolPolicyDecision struct {
	TenantID    string            `bun:"TenantId"`
	ID          uuid.UUID         `bun:"DecisionId"`
	Outcome     ToolPolicyOutcome `bun:"Outcome"`
	Rule        ToolPolicyRule    `bun:"PolicyRule"`
	Explanation string            `bun:"Explanation"`
	// RetryAt is when a rate limit that denied the request has room again.
	RetryAt   *time.Time `bun:"RetryAt"`
	DecidedAt time.Time  `bun:"DecidedAt"`
	// RuleName and RuleWhen are those of the tenant's rule that decided.
	RuleName *string `bun:"RuleName"`
	RuleWhen *string `bun:"RuleCondition"`
}

// TableName implements store.Row.
func (ToolPolicyDecision) TableName() string { return "ToolPolicyDecisions" }

// SpentLimit is a rate limit with no room until a time.
type SpentLimit struct {
	*ToolRateLimit
	Until time.Time
}

// Decide applies the tool's rules to a request, and unless one of those denies it, the tenant's.
func (r *Request) Decide(id uuid.UUID, tool *Tool, subject string, spent []SpentLimit, rules Rules, now time.Time) *ToolPolicyDecision {
	d := &ToolPolicyDecision{ID: id, DecidedAt: now}
	switch obstacle, explanation := tool.obstacle(&r.ToolInvocation, subject); {
	case obstacle != "":
		d.Outcome, d.Rule, d.Explanation = Deny, obstacle, explanation
	case len(spent) > 0:
		limit := slices.MaxFunc(spent, func(a, b SpentLimit) int { return a.Until.Compare(b.Until) })
		d.Outcome, d.Rule, d.RetryAt = Deny, RateLimited, &limit.Until
		d.Explanation = fmt.Sprintf("the %s has used up its limit of %d in %d s", rule.Words(limit.Scope), limit.Calls, limit.PerSeconds)
	default:
		rules.judge(d, &r.ToolInvocation, r.arguments, tool, subject)
	}
	return d
}

// obstacle returns the rule, if any, that keeps the subject from requesting or starting the call.
func (t *Tool) obstacle(call *ToolInvocation, subject string) (ToolPolicyRule, string) {
	if !t.Active {
		return ToolInactive, t.Label() + " is not active"
	}
	if part := t.unreadable(); part != "" {
		return UnreadableRules, fmt.Sprintf("the %s of %s cannot be enforced as it is stored; register a new version", part, t.Label())
	}
	who := t.Authorization()
	for _, list := range []struct {
		noun    string
		allowed []string
		value   *string
	}{
		{"subject", who.Subjects, &subject},
		{"project", who.ProjectIDs, &call.ProjectID},
		{"environment", who.EnvironmentIDs, call.EnvironmentID},
		{"caller kind", who.CallerKinds, &call.CallerKind},
	} {
		switch {
		case len(list.allowed) == 0:
		case list.value == nil:
			return NotAuthorized, fmt.Sprintf("%s may not be called with no %s", t.Label(), list.noun)
		case !slices.Contains(list.allowed, *list.value):
			return NotAuthorized, fmt.Sprintf("the %s %s may not call %s", list.noun, rule.Quote(*list.value), t.Label())
		}
	}
	if !t.Healthy {
		return ToolUnhealthy, t.Label() + " is not healthy"
	}
	return "", ""
}

// unreadable names a rule that another writer stored in a form of its own. Ignoring it could
// admit a call that it was meant to stop.
func (t *Tool) unreadable() string {
	switch {
	case t.Authorization() == nil:
		return "authorizationJson"
	case t.RateLimits() == nil:
		return "rateLimitsJson"
	case t.AuditRequirements() == nil:
		return "auditRequirementsJson"
	case t.SandboxKind == graph.Unknown:
		return "sandboxKind"
	case t.TimeoutSeconds <= 0:
		return "timeoutSeconds"
	}
	return ""
}
