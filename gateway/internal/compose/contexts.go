package compose

import (
	"regexp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// contextArgument is an argument with @fromContext, which the gateway fills and clients do not see.
type contextArgument struct {
	declaration
	context, selection string
	// reads holds the fields that the selection names, on any type that sets the context.
	reads []*localField
}

// contextReference is the argument of @fromContext: a context's name after a $, and a selection.
var contextReference = regexp.MustCompile(`^(?:[\s,]|#.*\n)*\$(?:[\s,]|#.*\n)*([A-Za-z_]\w*)((?s).*)$`)

// takeContextArguments moves those of a field out of its arguments.
func (f *localField) takeContextArguments() {
	for _, d := range marked(f.arguments, dirFromContext) {
		a := &contextArgument{declaration: d}
		if parts := contextReference.FindStringSubmatch(argument(d.directives.ForName(dirFromContext), "field")); parts != nil {
			a.context, a.selection = parts[1], parts[2]
		}
		f.contextual = append(f.contextual, a)
	}
	f.arguments = filter(f.arguments, func(d declaration) bool { return !d.has(dirFromContext) })
}

// qualified is the name that a subgraph's context has in the supergraph.
func (s *subgraph) qualified(context string) string { return s.Name + "__" + context }

// contextsOf returns the qualified names of the contexts that some declarations of a type set.
func contextsOf(places []declaration) (names []string) {
	for _, d := range places {
		for _, directive := range d.directives.ForNames(dirContext) {
			names = union(names, d.subgraph.qualified(argument(directive, "name")))
		}
	}
	return names
}

// contextsSetBy includes those of the interfaces and unions that an object belongs to.
func (g *supergraph) contextsSetBy(object *mergedType) (names []string) {
	for _, t := range g.contextTypes {
		if t == object || slices.Contains(t.subtypes, object.name) {
			names = union(names, contextsOf(t.places)...)
		}
	}
	return names
}

func contextDirectives(places []declaration) ast.DirectiveList {
	return each(contextsOf(places), func(name string) *ast.Directive { return newUse("context").with("name", stringValue(name)).Directive })
}

func (a *contextArgument) value() *ast.Value {
	return &ast.Value{Kind: ast.ObjectValue, Children: ast.ChildValueList{
		{Name: "context", Value: stringValue(a.subgraph.qualified(a.context))},
		{Name: "name", Value: stringValue(a.name)},
		{Name: "type", Value: stringValue(a.typeName())},
		{Name: "selection", Value: stringValue(a.selection)},
	}}
}
