package supergraph

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/rungraph/rungraph/gateway/internal/fieldset"
)

func (l *loader) readJoins(definition *ast.Definition) error {
	t := l.Types[definition.Name]
	for _, directive := range definition.Directives.ForNames(l.links.join("type")) {
		subgraph, err := l.graph(directive)
		if err != nil {
			return err
		}
		join := t.In(subgraph)
		if join == nil {
			join = &Join{Subgraph: subgraph, keyFields: map[string]bool{}}
			t.Joins = append(t.Joins, join)
		}
		join.InterfaceObject = join.InterfaceObject || text(directive, "isInterfaceObject") == "true"
		join.extension = join.extension || text(directive, "extension") == "true"
		key, err := fieldSet(directive, "key")
		if err != nil {
			return err
		}
		for _, selection := range key {
			if field, ok := selection.(*ast.Field); ok {
				join.keyFields[field.Name] = true
			}
		}
		if key != nil && text(directive, "resolvable") != "false" {
			join.Keys = append(join.Keys, key)
		}
	}
	return nil
}

// readMembers records which object types belong to which abstract ones, in each subgraph.
func (l *loader) readMembers(definition *ast.Definition) error {
	t := l.Types[definition.Name]
	if t.Kind == ast.Object {
		addMember(t, t, func(*Subgraph) bool { return true })
	}
	for _, name := range definition.Interfaces {
		abstract, err := l.named(name)
		if err != nil {
			return err
		}
		if t.Interfaces = append(t.Interfaces, abstract); t.Kind == ast.Object {
			addMember(abstract, t, l.listed(definition, "implements", "interface", name))
		}
	}
	for _, name := range definition.Types {
		member, err := l.named(name)
		if err != nil {
			return err
		}
		addMember(t, member, l.listed(definition, "unionMember", "member", name))
	}
	return nil
}

// listed tells which subgraphs a join directive lists for a name. Older versions of the
// specification have no such directive, and then every subgraph counts.
func (l *loader) listed(definition *ast.Definition, element, argument, name string) func(*Subgraph) bool {
	directives := definition.Directives.ForNames(l.links.join(element))
	return func(subgraph *Subgraph) bool {
		return len(directives) == 0 || slices.ContainsFunc(directives, func(directive *ast.Directive) bool {
			return l.graphs[text(directive, "graph")] == subgraph && text(directive, argument) == name
		})
	}
}

func addMember(t, member *Type, in func(*Subgraph) bool) {
	t.Possible = append(t.Possible, member)
	for _, join := range t.Joins {
		if member.In(join.Subgraph) != nil && in(join.Subgraph) {
			join.Possible = append(join.Possible, member)
		}
	}
}

func (l *loader) readFields(definition *ast.Definition) error {
	t := l.Types[definition.Name]
	t.fields = make(map[string]*Field, len(definition.Fields))
	for _, declared := range definition.Fields {
		field, err := l.readField(t, declared)
		if err != nil {
			return fmt.Errorf("field %s: %w", declared.Name, err)
		}
		t.Fields, t.fields[field.Name] = append(t.Fields, field), field
	}
	return nil
}

func (l *loader) readField(t *Type, declared *ast.FieldDefinition) (*Field, error) {
	named, err := l.named(declared.Type.Name())
	if err != nil {
		return nil, err
	}
	field := &Field{
		Name: declared.Name, Type: declared.Type, Named: named, Arguments: declared.Arguments,
		Rules: l.rules(declared.Directives), Signature: declared.Type.String(),
	}
	directives := declared.Directives.ForNames(l.links.join("field"))
	if len(directives) == 0 {
		for _, join := range t.Joins {
			field.Sources = append(field.Sources, &Source{Subgraph: join.Subgraph, Type: field.Type, Named: named})
		}
	}
	for _, directive := range directives {
		// With no graph, the field comes from an interface object.
		if argument(directive, "graph") == nil {
			continue
		}
		source, err := l.readSource(t, field, directive)
		if err != nil {
			return nil, err
		}
		field.Sources = append(field.Sources, source)
		if own := source.Type.String(); own != field.Type.String() {
			field.Signature += " " + source.Subgraph.Name + ":" + own
		}
	}
	return field, nil
}

func (l *loader) readSource(t *Type, field *Field, directive *ast.Directive) (source *Source, err error) {
	source = &Source{Type: field.Type}
	if source.Subgraph, err = l.graph(directive); err != nil {
		return nil, err
	}
	join := t.In(source.Subgraph)
	if join == nil {
		return nil, fmt.Errorf("subgraph %s does not declare the type", source.Subgraph.Name)
	}
	if own := text(directive, "type"); own != "" {
		if source.Type, err = parseType(own); err != nil {
			return nil, err
		}
	}
	if source.Named, err = l.named(source.Type.Name()); err != nil {
		return nil, err
	}
	if source.Requires, err = fieldSet(directive, "requires"); err != nil {
		return nil, err
	}
	if source.Provides, err = fieldSet(directive, "provides"); err != nil {
		return nil, err
	}
	if source.Contexts, err = contextArguments(directive); err != nil {
		return nil, err
	}
	// Federation 1 had an extension mark its key fields @external, though it returns them.
	source.External = text(directive, "external") == "true" && (!join.extension || !join.keyFields[field.Name])

	if label := text(directive, "overrideLabel"); label != "" {
		l.readLabel(source, label, text(directive, "override") != "")
	} else if text(directive, "usedOverridden") == "true" {
		source.KeyOnly = join.keyFields[field.Name]
		source.External = !source.KeyOnly
	}
	return source, nil
}

func parseType(text string) (*ast.Type, error) {
	document, err := parser.ParseSchema(&ast.Source{Input: "type T { f: " + text + " }"})
	if err != nil || len(document.Definitions) != 1 || len(document.Definitions[0].Fields) != 1 {
		return nil, fmt.Errorf("%q is not a type", text)
	}
	return document.Definitions[0].Fields[0].Type, nil
}

func fieldSet(directive *ast.Directive, name string) (ast.SelectionSet, error) {
	value := argument(directive, name)
	if value == nil {
		return nil, nil
	}
	return fieldset.Parse(value.Raw)
}

// checkFieldSets lets the planner trust every name in a key, a @requires or a @provides.
func (l *loader) checkFieldSets(definition *ast.Definition) error {
	t := l.Types[definition.Name]
	for _, join := range t.Joins {
		if err := l.checkFieldSet(t, slices.Concat(join.Keys...)); err != nil {
			return fmt.Errorf("key in subgraph %s: %w", join.Subgraph.Name, err)
		}
	}
	for _, field := range t.Fields {
		for _, source := range field.Sources {
			if err := l.checkFieldSet(t, source.Requires); err != nil {
				return fmt.Errorf("@requires of %s: %w", field.Name, err)
			}
			if err := l.checkFieldSet(source.Named, source.Provides); err != nil {
				return fmt.Errorf("@provides of %s: %w", field.Name, err)
			}
			for _, a := range source.Contexts {
				if err := l.checkContextArgument(a); err != nil {
					return fmt.Errorf("@fromContext of %s: %w", field.Name, err)
				}
			}
		}
	}
	return nil
}

func (l *loader) checkFieldSet(t *Type, set ast.SelectionSet) error {
	for _, selection := range set {
		var err error
		switch selection := selection.(type) {
		case *ast.Field:
			switch field := t.Field(selection.Name); {
			case selection.Name == "__typename":
			case field == nil:
				err = fmt.Errorf("%s has no field %s", t.Name, selection.Name)
			case field.Named.IsComposite() && len(selection.SelectionSet) == 0:
				err = fmt.Errorf("%s.%s needs a selection", t.Name, selection.Name)
			default:
				err = l.checkFieldSet(field.Named, selection.SelectionSet)
			}
		case *ast.InlineFragment:
			on := t
			if selection.TypeCondition != "" {
				on, err = l.named(selection.TypeCondition)
			}
			if err == nil {
				err = l.checkFieldSet(on, selection.SelectionSet)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
