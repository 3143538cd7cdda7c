package supergraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Rule is one use of @authenticated or @requiresScopes.
type Rule struct {
	// Index is the rule's place in Supergraph.Rules.
	Index int
	// Scopes is nil for @authenticated. Otherwise a caller needs every scope of one of its lists.
	Scopes [][]string
}

// Allows reports whether a caller, nil if anonymous, meets the rule.
func (r *Rule) Allows(caller *wire.Identity) bool {
	if caller == nil {
		return false
	}
	lacks := func(scope string) bool { return !slices.Contains(caller.Scopes, scope) }
	return r.Scopes == nil || slices.ContainsFunc(r.Scopes, func(all []string) bool {
		return !slices.ContainsFunc(all, lacks)
	})
}

// String says what the rule asks for, as in `the scopes "a" and "b", or "c"`.
func (r *Rule) String() string {
	if r.Scopes == nil {
		return "an authenticated caller"
	}
	choices := make([]string, len(r.Scopes))
	for i, all := range r.Scopes {
		quoted := make([]string, len(all))
		for j, scope := range all {
			quoted[j] = fmt.Sprintf("%q", scope)
		}
		choices[i] = strings.Join(quoted, " and ")
	}
	return "the scopes " + strings.Join(choices, ", or ")
}

func (l *loader) rules(directives ast.DirectiveList) []*Rule {
	var rules []*Rule
	for _, directive := range directives {
		switch directive.Name {
		case l.links.directive("authenticated"):
			rules = append(rules, l.rule(nil))
		case l.links.directive("requiresScopes"):
			rules = append(rules, l.rule(scopes(directive)))
		}
	}
	return rules
}

// scopes never returns nil, so a directive that lists no scopes admits nobody.
func scopes(directive *ast.Directive) [][]string {
	choices := [][]string{}
	for _, choice := range items(argument(directive, "scopes")) {
		var all []string
		for _, scope := range items(choice) {
			all = append(all, scope.Raw)
		}
		choices = append(choices, all)
	}
	return choices
}

func (l *loader) rule(scopes [][]string) *Rule {
	for _, rule := range l.Rules {
		if (rule.Scopes == nil) == (scopes == nil) && slices.EqualFunc(rule.Scopes, scopes, slices.Equal) {
			return rule
		}
	}
	rule := &Rule{Index: len(l.Rules), Scopes: scopes}
	l.Rules = append(l.Rules, rule)
	return rule
}
