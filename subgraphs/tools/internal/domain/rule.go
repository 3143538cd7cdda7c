package domain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/arguments"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/condition"
)

// MostRules is how many a tenant may have.
const MostRules = 200

// ToolRuleEffect is the outcome that a rule gives.
type ToolRuleEffect string

// Members implements graph.Enum. Each beats those before it.
func (ToolRuleEffect) Members() []string { return graph.Members(Allow, RequireApproval, Deny) }

// ToolRule is one of a tenant's own.
type ToolRule struct {
	TenantID  string         `bun:"TenantId"`
	Name      string         `bun:"Name"`
	ToolsJSON graph.JSON     `bun:"ToolsJson"`
	When      string         `bun:"Condition"`
	Effect    ToolRuleEffect `bun:"Effect"`
	Message   *string        `bun:"Message"`
}

// TableName implements store.Row.
func (ToolRule) TableName() string { return "ToolRules" }

// Tools returns the patterns of the ids that the rule is for.
func (r *ToolRule) Tools() []string {
	return *cmp.Or(graph.DecodeJSON[[]string](r.ToolsJSON), &[]string{"*"})
}

// Version returns a token of the rule, which may be nil.
func (r *ToolRule) Version() string {
	if r == nil {
		return rule.NoVersion
	}
	return rule.VersionOf(r.Tools(), r.When, r.Effect, r.Message)
}

// IsFor reports whether the rule is for a tool.
func (r *ToolRule) IsFor(toolID string) bool {
	return slices.ContainsFunc(r.Tools(), func(pattern string) bool { return matches(pattern, toolID) })
}

func matches(pattern, id string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(id, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// ToolRuleInput is a rule as an admin gives it.
type ToolRuleInput struct {
	Name, When      string
	Tools           []string
	Effect          ToolRuleEffect
	Message, Reason *string
}

// Rule checks the input and returns its row.
func (in *ToolRuleInput) Rule() (*ToolRule, error) {
	const mostTools, conditionLength, messageLength = 25, 4000, 500
	var check rule.Check
	check.Name("input.name", in.Name, nameLength)
	check.OptionalText("input.message", in.Message, messageLength)
	tools := graph.EncodeJSON(in.Tools)
	if check.That(len(in.Tools) >= 1 && len(in.Tools) <= mostTools, "input.tools", "must have from 1 to %d ids; * stands for every tool", mostTools) {
		checkNames(&check, "input.tools", in.Tools, ToolIDLength)
		check.Text("input.tools", string(tools), conditionLength)
	}
	if check.Text("input.when", in.When, conditionLength) {
		err := condition.Check(in.When)
		check.That(err == nil, "input.when", "cannot be used: %v", err)
	}
	return &ToolRule{Name: in.Name, ToolsJSON: tools, When: in.When, Effect: in.Effect, Message: in.Message}, check.Err()
}

// Rules is a tenant's, with what they may ask of a call's run.
type Rules struct {
	All []*ToolRule
	// Used returns the ids of the tools that the run has called. It is nil for a call with no run.
	Used func() ([]string, error)
}

// judge sets the outcome of a call that nothing else denies: by the strongest rule that applies, or else by the tool.
func (rules Rules) judge(d *ToolPolicyDecision, call *ToolInvocation, args arguments.Document, tool *Tool, subject string) {
	class := call.DeclaredClass.AtLeast(tool.SideEffectClass)
	facts := &condition.Call{
		Tool: tool.ToolID, Name: tool.ToolID, Class: string(class), Project: call.ProjectID, Environment: *cmp.Or(call.EnvironmentID, new("")),
		Caller: subject, Args: sync.OnceValue(args.Native), Used: rules.Used,
	}
	if tool.McpServerID != nil {
		facts.Server, facts.Name = *tool.McpServerID, strings.TrimPrefix(tool.ToolID, *tool.McpServerID+"/")
	}
	var unsure string
	for _, outcome := range []ToolPolicyOutcome{Deny, RequireApproval, Allow} {
		for _, r := range rules.All {
			if r.Effect != ToolRuleEffect(outcome) || !r.IsFor(tool.ToolID) {
				continue
			}
			switch holds, err := condition.Holds(r.When, facts); {
			case err != nil && outcome == Allow:
				unsure = fmt.Sprintf("; the rule %s could not be evaluated (%s), so it allows nothing", rule.Quote(r.Name), condition.Why(r.When, err))
			case err != nil || holds:
				d.Outcome, d.Rule, d.RuleName, d.RuleWhen, d.Explanation = outcome, TenantRule, &r.Name, &r.When, r.explain(err)
				return
			}
		}
	}
	switch {
	case class == Destructive:
		d.Outcome, d.Rule, d.Explanation = RequireApproval, DestructiveCall, "a destructive call needs a second person's approval"
		if call.DeclaredClass != Destructive {
			d.Explanation += fmt.Sprintf("; it was declared as %s, but the tool's class is %s", rule.Words(call.DeclaredClass), rule.Words(tool.SideEffectClass))
		}
	case tool.NeedsApproval():
		d.Outcome, d.Rule = RequireApproval, HighRiskTool
		d.Explanation = fmt.Sprintf("a tool of %s risk needs a second person's approval", rule.Words(tool.RiskClass))
	default:
		d.Outcome, d.Rule, d.Explanation = Allow, DefaultAllow, "no rule stands in the way"
	}
	d.Explanation = rule.Shorten(d.Explanation+unsure, explanationLength)
}

const explanationLength = 1000

func (r *ToolRule) explain(failure error) string {
	text := "the rule " + rule.Quote(r.Name)
	if failure != nil {
		text += " could not be evaluated (" + condition.Why(r.When, failure) + "), so it"
	}
	text += map[ToolPolicyOutcome]string{Allow: " allows the call", RequireApproval: " asks for a second person's approval", Deny: " denies the call"}[ToolPolicyOutcome(r.Effect)]
	if r.Message != nil {
		text += ": " + *r.Message
	}
	return rule.Shorten(text, explanationLength)
}

// ToolRulePreview is what a rule would have changed.
type ToolRulePreview struct {
	Examined    int
	Differences []*ToolRuleDifference
}

// ToolRuleDifference is a call that a rule would change.
type ToolRuleDifference struct {
	Invocation    *ToolInvocation
	Without, With ToolPolicyOutcome
	Explanation   string
}

// Examine judges a call again under both sets of rules.
func (p *ToolRulePreview) Examine(call *ToolInvocation, stored graph.JSON, tool *Tool, subject string, without, with Rules) {
	args, err := arguments.Parse(stored)
	if err != nil {
		return
	}
	var before, after ToolPolicyDecision
	without.judge(&before, call, args, tool, subject)
	with.judge(&after, call, args, tool, subject)
	if p.Examined++; before.Outcome != after.Outcome {
		p.Differences = append(p.Differences, &ToolRuleDifference{call, before.Outcome, after.Outcome, after.Explanation})
	}
}
