package compose

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// access is what @authenticated, @requiresScopes and @policy demand of a caller.
type access struct {
	authenticated    bool
	scopes, policies choices
}

// choices holds alternatives: a caller needs everything in any one. It is nil without its directive.
type choices [][]string

// accessOf demands all that each of places does, so that no subgraph can loosen another's rule.
func accessOf(places []declaration) access {
	return access{anyHas(places, dirAuthenticated), choicesOf(places, dirRequiresScopes, "scopes"), choicesOf(places, dirPolicy, "policies")}
}

func choicesOf(places []declaration, directive, argument string) (demand choices) {
	for _, d := range marked(places, directive) {
		combined := choices{}
		for _, alternative := range items(d.directives.ForName(directive).Arguments.ForName(argument).Value) {
			names := each(items(alternative), func(v *ast.Value) string { return v.Raw })
			for _, earlier := range demand.alternatives() {
				combined = addAlternative(combined, union(slices.Clone(earlier), names...))
			}
		}
		demand = combined
	}
	return demand
}

func (c choices) alternatives() [][]string {
	if c == nil {
		return [][]string{nil}
	}
	return c
}

func (c choices) implies(other choices) bool {
	return every(c.alternatives(), func(held []string) bool { return admits(other.alternatives(), held) })
}

func (c choices) directives(directive, argument string) ast.DirectiveList {
	if c == nil {
		return nil
	}
	lists := each(c, func(names []string) *ast.Value { return listValue(each(names, stringValue)) })
	return ast.DirectiveList{newUse(shortName(directive)).with(argument, listValue(lists)).Directive}
}

// addAlternative keeps only the alternatives that no smaller one makes redundant.
func addAlternative(alternatives [][]string, added []string) [][]string {
	if admits(alternatives, added) {
		return alternatives
	}
	return append(filter(alternatives, func(scopes []string) bool { return !isSubset(added, scopes) }), added)
}

func admits(alternatives [][]string, held []string) bool {
	return slices.ContainsFunc(alternatives, func(scopes []string) bool { return isSubset(scopes, held) })
}

// implies reports whether every caller that a lets in is let in by b.
func (a access) implies(b access) bool {
	if b.authenticated && !a.authenticated && admits(a.scopes.alternatives(), nil) {
		return false
	}
	return a.scopes.implies(b.scopes) && a.policies.implies(b.policies)
}

func (a access) directives() ast.DirectiveList {
	var list ast.DirectiveList
	if a.authenticated {
		list = append(list, newUse(shortName(dirAuthenticated)).Directive)
	}
	return slices.Concat(list, a.scopes.directives(dirRequiresScopes, "scopes"), a.policies.directives(dirPolicy, "policies"))
}

// guards returns the declarations whose access rules go on the field. Those of an @interfaceObject
// are among them, since a client can select its fields on an implementation.
func (f *mergedField) guards() []declaration {
	return declarations(slices.Concat(f.locals, f.lent))
}
