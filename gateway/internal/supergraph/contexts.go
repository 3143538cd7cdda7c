package supergraph

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/fieldset"
)

// ContextArgument is an argument that the gateway fills from an ancestor of the object.
type ContextArgument struct {
	Name string
	// Type is the argument's, as its subgraph writes it.
	Type    string
	Context string
	// Selection leads from the nearest ancestor that sets the context to the value.
	Selection ast.SelectionSet
}

// readContexts marks each type that sets a context, by itself or as a member of an abstract type.
func (l *loader) readContexts(definition *ast.Definition) error {
	t := l.Types[definition.Name]
	for _, directive := range definition.Directives.ForNames(l.links.directive("context")) {
		for _, setter := range append([]*Type{t}, t.Possible...) {
			setter.Contexts = append(setter.Contexts, text(directive, "name"))
		}
	}
	return nil
}

func contextArguments(directive *ast.Directive) (arguments []ContextArgument, err error) {
	for _, item := range items(argument(directive, "contextArguments")) {
		member := func(name string) string {
			if value := item.Children.ForName(name); value != nil {
				return value.Raw
			}
			return ""
		}
		a := ContextArgument{Name: member("name"), Type: member("type"), Context: member("context")}
		if _, err := parseType(a.Type); err != nil {
			return nil, err
		}
		if a.Selection, err = fieldset.Parse(member("selection")); err != nil {
			return nil, err
		}
		arguments = append(arguments, a)
	}
	return arguments, nil
}

func (l *loader) checkContextArgument(a ContextArgument) error {
	for _, t := range l.Composites {
		if slices.Contains(t.Contexts, a.Context) && t.Kind == ast.Object {
			if err := l.checkFieldSet(t, a.Selection); err != nil {
				return err
			}
		}
	}
	return nil
}
