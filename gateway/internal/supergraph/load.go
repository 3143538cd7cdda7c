package supergraph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

type loader struct {
	*Supergraph
	links links
	// graphs holds the subgraphs by their values in the join__Graph enum.
	graphs map[string]*Subgraph
}

// Load reads supergraph SDL. It refuses one that needs a security or execution feature that the
// gateway lacks.
func Load(sdl string) (*Supergraph, error) {
	document, err := parser.ParseSchema(&ast.Source{Name: "supergraph", Input: sdl})
	if err != nil {
		return nil, err
	}
	l := &loader{
		Supergraph: &Supergraph{Types: map[string]*Type{}, Roots: map[ast.Operation]*Type{}},
		graphs:     map[string]*Subgraph{},
	}
	if l.links, err = readLinks(document); err != nil {
		return nil, err
	}
	foldExtensions(document)
	for _, pass := range []func(*ast.SchemaDocument) error{
		l.readSubgraphs, l.declareTypes, l.readRoots,
		each(l.readJoins), each(l.readMembers), each(l.readContexts), each(l.readFields), each(l.checkFieldSets),
		l.readClientSchema, l.readCosts,
	} {
		if err := pass(document); err != nil {
			return nil, err
		}
	}
	l.Percentages, l.Policies, l.Labels = distinct(l.Percentages), distinct(l.Policies), distinct(l.Labels)
	return l.Supergraph, nil
}

func distinct[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}

// each makes a pass over the composite types.
func each(read func(*ast.Definition) error) func(*ast.SchemaDocument) error {
	return func(document *ast.SchemaDocument) error {
		for _, definition := range document.Definitions {
			if !definition.IsCompositeType() {
				continue
			}
			if err := read(definition); err != nil {
				return fmt.Errorf("type %s of the supergraph: %w", definition.Name, err)
			}
		}
		return nil
	}
}

func foldExtensions(document *ast.SchemaDocument) {
	for _, extension := range document.Extensions {
		base := document.Definitions.ForName(extension.Name)
		if base == nil {
			document.Definitions = append(document.Definitions, extension)
			continue
		}
		base.Directives = append(base.Directives, extension.Directives...)
		base.Interfaces = append(base.Interfaces, extension.Interfaces...)
		base.Fields = append(base.Fields, extension.Fields...)
		base.Types = append(base.Types, extension.Types...)
		base.EnumValues = append(base.EnumValues, extension.EnumValues...)
	}
}

func (l *loader) readSubgraphs(document *ast.SchemaDocument) error {
	enum := document.Definitions.ForName(l.links.join("Graph"))
	if enum == nil || len(enum.EnumValues) == 0 {
		return fmt.Errorf("the supergraph lists no subgraphs in enum %s", l.links.join("Graph"))
	}
	for i, value := range enum.EnumValues {
		directive := value.Directives.ForName(l.links.join("graph"))
		if directive == nil || text(directive, "name") == "" {
			return fmt.Errorf("%s.%s does not name a subgraph with @%s", enum.Name, value.Name, l.links.join("graph"))
		}
		l.graphs[value.Name] = &Subgraph{Index: i, Name: text(directive, "name"), URL: text(directive, "url")}
		l.Subgraphs = append(l.Subgraphs, l.graphs[value.Name])
	}
	return nil
}

func (l *loader) declareTypes(document *ast.SchemaDocument) error {
	for _, definition := range document.Definitions {
		if l.Types[definition.Name] != nil {
			return fmt.Errorf("the supergraph declares type %s twice", definition.Name)
		}
		t := &Type{
			Name: definition.Name, Kind: definition.Kind,
			Inaccessible: l.inaccessible(definition.Directives), Rules: l.rules(definition.Directives),
		}
		if t.Kind == ast.Enum {
			t.Values = map[string]bool{}
			for _, value := range definition.EnumValues {
				t.Values[value.Name] = !l.inaccessible(value.Directives)
			}
		}
		if l.Types[t.Name] = t; t.IsComposite() {
			l.Composites = append(l.Composites, t)
		}
	}
	for _, name := range []string{"Int", "Float", "String", "Boolean", "ID"} {
		if l.Types[name] == nil {
			l.Types[name] = &Type{Name: name, Kind: ast.Scalar}
		}
	}
	return nil
}

func (l *loader) readRoots(document *ast.SchemaDocument) error {
	names := map[ast.Operation]string{}
	for _, schema := range slices.Concat(document.Schema, document.SchemaExtension) {
		for _, root := range schema.OperationTypes {
			names[root.Operation] = root.Type
		}
	}
	if len(document.Schema) == 0 && len(names) == 0 {
		names = map[ast.Operation]string{ast.Query: "Query", ast.Mutation: "Mutation", ast.Subscription: "Subscription"}
	}
	for kind, name := range names {
		if root := l.Types[name]; root != nil && root.Kind == ast.Object {
			l.Roots[kind] = root
		}
	}
	if l.Roots[ast.Query] == nil {
		return errors.New("the supergraph has no query type")
	}
	return nil
}

func (l *loader) named(name string) (*Type, error) {
	if t := l.Types[name]; t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("type %s is not declared", name)
}

func (l *loader) graph(directive *ast.Directive) (*Subgraph, error) {
	if subgraph := l.graphs[text(directive, "graph")]; subgraph != nil {
		return subgraph, nil
	}
	return nil, fmt.Errorf("@%s names the unknown graph %q", directive.Name, text(directive, "graph"))
}
