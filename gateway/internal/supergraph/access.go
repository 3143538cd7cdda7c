package supergraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Rule is one use of @authenticated, @requiresScopes or @policy.
type Rule struct {
	// Index is the rule's place in Supergraph.Rules.
	Index int
	// Kind is the directive's name.
	Kind string
	// Choices holds lists of scopes or policies. A caller needs everything in one of them.
	Choices [][]string
}

// Caller is what rules ask about a request.
type Caller struct {
	// Identity is nil for an anonymous caller.
	Identity *wire.Identity
	// Policies holds the names of those that hold.
	Policies []string
}

// Allows reports whether a caller meets the rule.
func (r *Rule) Allows(caller Caller) bool {
	held := caller.Policies
	switch {
	case r.Kind == "policy":
	case caller.Identity == nil || r.Kind == "authenticated":
		return caller.Identity != nil
	default:
		held = caller.Identity.Scopes
	}
	lacks := func(name string) bool { return !slices.Contains(held, name) }
	return slices.ContainsFunc(r.Choices, func(all []string) bool { return !slices.ContainsFunc(all, lacks) })
}

// String says what the rule asks for, as in `the scopes "a" and "b", or "c"`.
func (r *Rule) String() string {
	choices := make([]string, len(r.Choices))
	for i, all := range r.Choices {
		quoted := make([]string, len(all))
		for j, name := range all {
			quoted[j] = fmt.Sprintf("%q", name)
		}
		choices[i] = strings.Join(quoted, " and ")
	}
	switch r.Kind {
	case "authenticated":
		return "an authenticated caller"
	case "policy":
		return "the policies " + strings.Join(choices, ", or ")
	}
	return "the scopes " + strings.Join(choices, ", or ")
}

func (l *loader) rules(directives ast.DirectiveList) []*Rule {
	var rules []*Rule
	for _, directive := range directives {
		switch directive.Name {
		case l.links.directive("authenticated"):
			rules = append(rules, l.rule("authenticated", nil))
		case l.links.directive("requiresScopes"):
			rules = append(rules, l.rule("requiresScopes", argument(directive, "scopes")))
		case l.links.directive("policy"):
			rules = append(rules, l.rule("policy", argument(directive, "policies")))
		}
	}
	return rules
}

func (l *loader) rule(kind string, lists *ast.Value) *Rule {
	var choices [][]string
	for _, list := range items(lists) {
		choices = append(choices, texts(list))
	}
	for _, rule := range l.Rules {
		if rule.Kind == kind && slices.EqualFunc(rule.Choices, choices, slices.Equal) {
			return rule
		}
	}
	rule := &Rule{Index: len(l.Rules), Kind: kind, Choices: choices}
	l.Rules = append(l.Rules, rule)
	if kind == "policy" {
		l.Policies = append(l.Policies, slices.Concat(choices...)...)
	}
	return rule
}
