package compose

import (
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// supergraph holds each element together with all that the subgraphs declare of it.
type supergraph struct {
	subgraphs    []*subgraph
	types        []*mergedType // by name
	typeNamed    map[string]*mergedType
	contextTypes []*mergedType // those with @context
	executable   []*executableDirective
	composed     []*composedDirective
}

type mergedType struct {
	name       string
	kind       ast.DefinitionKind
	locals     []*localType
	places     []declaration // those of locals
	interfaces []string
	subtypes   []string // what implements an interface, or belongs to a union
	fields     []*mergedField
	fieldNamed map[string]*mergedField
	members    []*member

	usedAsInput, usedAsOutput bool
}

type mergedField struct {
	name       string
	coordinate string
	locals     []*localField // on the type itself
	lent       []*localField // on an @interfaceObject that stands for the type
	sources    []*localField // those that decide its signature
	places     []declaration // those of sources
	typ        *ast.Type
	arguments  []*member
}

// member is an argument, an input field or an enum value.
type member struct {
	name         string
	places       []declaration
	missingFrom  []*subgraph // those that declare its parent without it
	kept         bool        // it is in the supergraph
	typ          *ast.Type
	defaultValue *ast.Value
}

// gather groups the subgraphs' types by name.
func gather(subgraphs []*subgraph) *supergraph {
	g := &supergraph{subgraphs: subgraphs, typeNamed: map[string]*mergedType{}}
	for _, s := range subgraphs {
		for _, local := range s.types {
			t := g.typeNamed[local.name]
			if t == nil {
				t = &mergedType{name: local.name, kind: local.mergedKind(), fieldNamed: map[string]*mergedField{}}
				g.typeNamed[t.name] = t
			}
			t.locals, t.places = append(t.locals, local), append(t.places, local.declaration)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.typeNamed)) {
		g.types = append(g.types, g.typeNamed[name])
	}
	g.contextTypes = filter(g.types, func(t *mergedType) bool { return anyHas(t.places, dirContext) })
	return g
}

func (t *localType) mergedKind() ast.DefinitionKind {
	if t.isInterfaceObject() {
		return ast.Interface
	}
	return t.kind
}

func (g *supergraph) fields() []*mergedField {
	var fields []*mergedField
	for _, t := range g.types {
		fields = append(fields, t.fields...)
	}
	return fields
}

// labels returns the distinct labels of the progressive overrides.
func (g *supergraph) labels() []string {
	var labels []string
	for _, f := range g.fields() {
		for _, local := range f.locals {
			if local.label != "" {
				labels = union(labels, local.label)
			}
		}
	}
	return labels
}

// inputs returns all arguments and input fields, kept or not.
func (g *supergraph) inputs() []*member {
	var inputs []*member
	for _, t := range g.types {
		if t.kind == ast.InputObject {
			inputs = append(inputs, t.members...)
		}
		for _, f := range t.fields {
			if len(f.locals) > 0 {
				inputs = append(inputs, f.arguments...)
			}
		}
	}
	for _, directive := range g.executable {
		inputs = append(inputs, directive.arguments...)
	}
	return inputs
}

// objectsOf returns the object types that a value of the named type can have; none for a leaf.
func (g *supergraph) objectsOf(name string) []*mergedType {
	t := g.typeNamed[name]
	if t == nil {
		return nil
	}
	candidates := each(append([]string{name}, t.subtypes...), func(name string) *mergedType { return g.typeNamed[name] })
	return filter(candidates, func(t *mergedType) bool { return t.kind == ast.Object })
}

func (t *mergedType) isHidden() bool  { return anyHas(t.places, dirInaccessible) }
func (f *mergedField) isHidden() bool { return anyHas(f.places, dirInaccessible) }
func (m *member) isHidden() bool      { return anyHas(m.places, dirInaccessible) }

func (m *member) isKept() bool     { return m.kept }
func (m *member) isVisible() bool  { return m.kept && !m.isHidden() }
func (m *member) isRequired() bool { return m.kept && m.typ.NonNull && m.defaultValue == nil }

func findMember(members []*member, name string) *member {
	if at := slices.IndexFunc(members, func(m *member) bool { return m.name == name }); at >= 0 {
		return members[at]
	}
	return nil
}
