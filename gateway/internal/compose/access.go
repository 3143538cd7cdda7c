package compose

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// access is what @authenticated and @requiresScopes demand of a caller.
type access struct {
	authenticated bool
	// scopes holds alternatives: a caller needs every scope of any one. It is nil without @requiresScopes.
	scopes [][]string
}

// accessOf demands all that each of places does, so that no subgraph can loosen another's rule.
func accessOf(places []declaration) access {
	demand := access{authenticated: anyHas(places, dirAuthenticated)}
	for _, d := range places {
		directive := d.directives.ForName(dirRequiresScopes)
		if directive == nil {
			continue
		}
		combined := [][]string{}
		for _, alternative := range items(directive.Arguments.ForName("scopes").Value) {
			scopes := each(items(alternative), func(v *ast.Value) string { return v.Raw })
			for _, earlier := range demand.alternatives() {
				combined = addAlternative(combined, union(slices.Clone(earlier), scopes...))
			}
		}
		demand.scopes = combined
	}
	return demand
}

func (a access) alternatives() [][]string {
	if a.scopes == nil {
		return [][]string{nil}
	}
	return a.scopes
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
	if b.authenticated && !a.authenticated && admits(a.alternatives(), nil) {
		return false
	}
	return every(a.alternatives(), func(held []string) bool { return admits(b.alternatives(), held) })
}

func (a access) directives() ast.DirectiveList {
	var list ast.DirectiveList
	if a.authenticated {
		list = append(list, newUse(shortName(dirAuthenticated)).Directive)
	}
	if a.scopes != nil {
		scopes := each(a.scopes, func(scopes []string) *ast.Value { return listValue(each(scopes, stringValue)) })
		list = append(list, newUse(shortName(dirRequiresScopes)).with("scopes", listValue(scopes)).Directive)
	}
	return list
}

// guards returns the declarations whose access rules go on the field. Those of an @interfaceObject
// are among them, since a client can select its fields on an implementation.
func (f *mergedField) guards() []declaration {
	return declarations(slices.Concat(f.locals, f.lent))
}
