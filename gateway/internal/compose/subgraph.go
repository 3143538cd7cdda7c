package compose

import (
	"slices"

	served "github.com/rungraph/rungraph/gateway/internal/supergraph"

	"github.com/vektah/gqlparser/v2/ast"
)

// subgraph is a valid schema, without the definitions that federation adds, and with standard root names.
type subgraph struct {
	Source
	federation *link // nil in Federation 1
	links      []*link
	schema     *ast.Schema
	directives ast.DirectiveDefinitionList // its own
	types      []*localType
	typeNamed  map[string]*localType

	hasInvalidFieldSet bool // so it is not known which fields are used
}

// declaration is what one subgraph says of a type, field, argument or enum value.
type declaration struct {
	subgraph     *subgraph
	name         string
	coordinate   string
	description  string
	directives   ast.DirectiveList
	position     *ast.Position
	typ          *ast.Type
	defaultValue *ast.Value
}

// localType is a type of one subgraph, with its extensions folded in.
type localType struct {
	declaration
	kind       ast.DefinitionKind
	hasBase    bool // it is not only extended
	keys       []*key
	fields     []*localField // of an object or interface
	fieldNamed map[string]*localField
	members    []declaration // input fields or enum values
	interfaces []string
	unionOf    []string
}

type localField struct {
	declaration
	parent             *localType
	arguments          []declaration
	contextual         []*contextArgument
	requires, provides *fieldSet
	external           bool // the subgraph cannot resolve it, except where provided
	provided           bool // it is external, and some @provides selects it
	shareable          bool
	used               bool   // a field set or an interface of the subgraph needs it
	overridden         bool   // another subgraph has taken it over
	label              string // on both ends of an @override that moves only some requests
}

// fieldSet is the argument of @key, @requires or @provides. Its selections are nil if it is invalid.
type fieldSet struct {
	text       string
	selections ast.SelectionSet
}

type key struct {
	fieldSet
	resolvable  bool
	onExtension bool
}

// place makes a declaration that serves only to locate a problem.
func (s *subgraph) place(coordinate string, position *ast.Position) declaration {
	return declaration{subgraph: s, coordinate: coordinate, position: position}
}

func (s *subgraph) fields() []*localField {
	var fields []*localField
	for _, t := range s.types {
		fields = append(fields, t.fields...)
	}
	return fields
}

// objectsOf names the object types that a value of type name can have in this subgraph.
func (s *subgraph) objectsOf(name string) []string {
	objects := filter(s.schema.PossibleTypes[name], func(d *ast.Definition) bool { return d.Kind == ast.Object })
	return each(objects, func(d *ast.Definition) string { return d.Name })
}

func (d declaration) has(directive string) bool { return d.directives.ForName(directive) != nil }

func (d declaration) declared() declaration { return d }

func (d declaration) isRequired() bool { return d.typ.NonNull && d.defaultValue == nil }

func (d declaration) typeName() string { return d.typ.String() }

func declarations[T interface{ declared() declaration }](locals []T) []declaration {
	return each(locals, T.declared)
}

func anyHas(places []declaration, directive string) bool {
	return slices.ContainsFunc(places, func(d declaration) bool { return d.has(directive) })
}

func (t *localType) isInterfaceObject() bool { return t.has(dirInterfaceObject) }

func (t *localType) isResolvable() bool {
	return slices.ContainsFunc(t.keys, func(k *key) bool { return k.resolvable })
}

// resolves reports whether the subgraph answers for the field on every path.
func (f *localField) resolves() bool { return !f.external && !f.overridden }

// resolvesAt is resolves for a request on some sides of the progressive overrides.
func (f *localField) resolvesAt(sides served.Sides) bool {
	if f.label == "" {
		return f.resolves()
	}
	return sides.HasMoved(f.label) != f.overridden
}

func (f *localField) overrideLabel() string {
	return argument(f.directives.ForName(dirOverride), "label")
}

func (f *localField) overrides() string { return argument(f.directives.ForName(dirOverride), "from") }

func marked(places []declaration, directive string) []declaration {
	return filter(places, func(d declaration) bool { return d.has(directive) })
}
