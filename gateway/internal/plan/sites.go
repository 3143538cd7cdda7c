package plan

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// types lists the types that the objects can have, and the interfaces that they can come as.
func (l *layout) types() []*supergraph.Type {
	t := l.into.Type
	if !t.IsAbstract() {
		return t.Possible
	}
	if l.internal() {
		if len(t.Possible) == 0 || slices.ContainsFunc(t.Joins, func(j *supergraph.Join) bool { return j.InterfaceObject }) {
			return append(slices.Clone(t.Possible), t)
		}
		return t.Possible
	}
	var types []*supergraph.Type
	for _, possible := range t.Possible {
		if slices.ContainsFunc(l.sites, func(site *node) bool { return site.yields(possible) }) {
			types = append(types, possible)
		}
	}
	for _, site := range l.sites {
		if site.typ.IsAbstract() && site.yields(site.typ) && !slices.Contains(types, site.typ) {
			types = append(types, site.typ)
		}
	}
	return types
}

// doubts reports whether some subgraph that can return the objects does not know them as type t.
// Subgraphs that share a field must agree on its value, so t is not expected to occur.
func (l *layout) doubts(t *supergraph.Type) bool {
	return slices.ContainsFunc(l.sites, func(site *node) bool { return !site.yields(t) })
}

// sitesOf returns the nodes where the value of a field can be, by any route.
func (l *layout) sitesOf(u *use) []*node {
	if l.internal() {
		return nil
	}
	sites := []*node{}
	for _, t := range u.types {
		for _, site := range l.sites {
			for _, option := range l.optionsAt(site, t, u) {
				if !slices.Contains(sites, option.edge.to) {
					sites = append(sites, option.edge.to)
				}
			}
		}
	}
	return sites
}

func (l *layout) optionsAt(site *node, t *supergraph.Type, u *use) (options []option) {
	for _, start := range site.starts(t) {
		options = append(options, start.options(u.field.Name, false, unlimited)...)
	}
	l.spend(1 + len(options))
	return options
}

// checkOneSource refuses an interface's field if each subgraph that can return the objects has an
// implementation with no route to it. Which one to ask would depend on the answer.
func (l *layout) checkOneSource(u *use) {
	if len(l.sites) < 2 {
		return
	}
	for _, site := range l.sites {
		stranded := func(t *supergraph.Type) bool { return site.yields(t) && len(l.optionsAt(site, t, u)) == 0 }
		if !slices.ContainsFunc(u.abstract, stranded) {
			return
		}
	}
	l.fail("no one subgraph that returns %s here can reach its field %s for every implementation", l.into.Type.Name, u.field.Name)
}

// refuseType returns the error that a client gets instead of an object of type t, if any.
func (l *layout) refuseType(t *supergraph.Type) *gqlerror.Error {
	switch {
	case l.internal() || !l.into.Type.IsAbstract():
		return nil
	case t.Inaccessible:
		return coded(wire.CodeInternal, "the value has a type that is not in the schema")
	}
	return l.deny(t.Name, t.Rules)
}

// refuseField returns the error that a client gets instead of a field, which is then not fetched.
func (l *layout) refuseField(t *supergraph.Type, field *supergraph.Field, group operation.Group) *gqlerror.Error {
	if l.internal() {
		return nil
	}
	if l.into.Type.Kind == ast.Union && l.doubts(t) {
		return coded(CodeUnplannable, "%s is not a member of %s in every subgraph that shares this field", t.Name, l.into.Type.Name)
	}
	if argument := l.Values.Misplaced(group[0]); argument != nil {
		return coded(wire.CodeBadUserInput, "argument %q of %s.%s got null from a variable, where null is not allowed", argument.Name, t.Name, field.Name)
	}
	if len(l.super.Rules) == 0 {
		return nil
	}
	owners := []*supergraph.Type{t}
	for _, occurrence := range group {
		owners = append(owners, l.super.Types[occurrence.ObjectDefinition.Name])
	}
	for _, abstract := range t.Interfaces {
		if declared := abstract.Field(field.Name); declared != nil && slices.ContainsFunc(declared.Sources, func(s *supergraph.Source) bool {
			return abstract.In(s.Subgraph).InterfaceObject
		}) {
			owners = append(owners, abstract)
		}
	}
	rules := field.Named.Rules
	for _, owner := range owners {
		rules = slices.Concat(rules, owner.Rules, owner.Field(field.Name).Rules)
	}
	return l.deny(t.Name+"."+field.Name, rules)
}

func (l *layout) deny(what string, rules []*supergraph.Rule) *gqlerror.Error {
	for _, rule := range rules {
		if !rule.Allows(l.Caller) {
			code := wire.CodeForbidden
			if l.Caller.Identity == nil {
				code = wire.CodeUnauthenticated
			}
			return coded(code, "%s needs %s", what, rule)
		}
	}
	return nil
}
