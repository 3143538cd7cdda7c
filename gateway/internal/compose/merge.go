package compose

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// merge works out the supergraph's types. Where subgraphs conflict it takes the first, and a rule reports it.
func (g *supergraph) merge() {
	for _, t := range g.types {
		t.finishUpgrade()
		g.relate(t)
		for _, local := range t.locals {
			for _, f := range local.fields {
				merged := t.field(f.name)
				merged.locals = append(merged.locals, f)
			}
		}
	}
	for _, t := range g.types {
		g.borrowFields(t)
		for _, f := range t.fields {
			g.mergeField(f)
		}
		t.members = groupMembers(t.locals, func(local *localType) []declaration { return local.members })
		if t.kind == ast.InputObject {
			g.mergeInputs(t.members)
		}
	}
	g.mergeExecutableDirectives()
	g.gatherComposedDirectives()
	g.mergeEnums()
}

func (g *supergraph) relate(t *mergedType) {
	for _, local := range t.locals {
		t.interfaces = union(t.interfaces, local.interfaces...)
		t.subtypes = union(t.subtypes, local.unionOf...)
	}
	for _, name := range t.interfaces {
		g.typeNamed[name].subtypes = append(g.typeNamed[name].subtypes, t.name)
	}
}

// field returns the field called name, adding it if it is new.
func (t *mergedType) field(name string) *mergedField {
	f := t.fieldNamed[name]
	if f == nil {
		f = &mergedField{name: name, coordinate: t.name + "." + name}
		t.fields, t.fieldNamed[name] = append(t.fields, f), f
	}
	return f
}

// borrowFields gives t the fields that an @interfaceObject adds to its interfaces.
func (g *supergraph) borrowFields(t *mergedType) {
	for _, name := range t.interfaces {
		for _, lender := range filter(g.typeNamed[name].locals, (*localType).isInterfaceObject) {
			for _, f := range lender.fields {
				merged := t.field(f.name)
				merged.lent = append(merged.lent, f)
			}
		}
	}
}

func (g *supergraph) mergeField(f *mergedField) {
	for _, taker := range f.locals {
		for _, local := range f.locals {
			if local != taker && !local.external && taker.overrides() == local.subgraph.Name {
				local.overridden = true
				local.label, taker.label = taker.overrideLabel(), taker.overrideLabel()
			}
		}
	}
	isDefined := func(local *localField) bool { return !local.external }
	if f.sources = filter(f.locals, isDefined); len(f.sources) == 0 {
		f.sources = filter(f.lent, isDefined)
	}
	if len(f.sources) == 0 {
		f.sources = slices.Concat(f.locals, f.lent)
	}
	f.places = declarations(f.sources)
	f.typ, _ = g.outputType(f.places)
	f.arguments = groupMembers(f.sources, func(local *localField) []declaration { return local.arguments })
	g.mergeInputs(f.arguments)
}

// groupMembers matches up the members of parents by name, in order of first appearance.
func groupMembers[P interface{ declared() declaration }](parents []P, membersOf func(P) []declaration) []*member {
	var members []*member
	named := map[string]*member{}
	for _, parent := range parents {
		for _, d := range membersOf(parent) {
			if named[d.name] == nil {
				named[d.name] = &member{name: d.name}
				members = append(members, named[d.name])
			}
			named[d.name].places = append(named[d.name].places, d)
		}
	}
	for _, m := range members {
		if len(m.places) == len(parents) {
			continue
		}
		for _, parent := range declarations(parents) {
			if !slices.ContainsFunc(m.places, func(d declaration) bool { return d.subgraph == parent.subgraph }) {
				m.missingFrom = append(m.missingFrom, parent.subgraph)
			}
		}
	}
	return members
}

// mergeInputs keeps what every subgraph accepts, and a default only if every subgraph has it.
func (g *supergraph) mergeInputs(inputs []*member) {
	for _, m := range inputs {
		m.kept = len(m.missingFrom) == 0
		m.typ, _ = g.inputType(m.places)
		if every(m.places, func(d declaration) bool { return d.defaultValue != nil }) {
			m.defaultValue = m.places[0].defaultValue
		}
	}
}

// mergeEnums keeps every value that a subgraph may return, and only values that all subgraphs accept.
func (g *supergraph) mergeEnums() {
	for _, f := range g.fields() {
		if t := g.typeNamed[f.typ.Name()]; t != nil {
			t.usedAsOutput = true
		}
	}
	for _, input := range g.inputs() {
		if t := g.typeNamed[input.typ.Name()]; t != nil && input.kept {
			t.usedAsInput = true
		}
	}
	for _, t := range g.types {
		if t.kind != ast.Enum {
			continue
		}
		for _, value := range t.members {
			value.kept = len(value.missingFrom) == 0 || !t.usedAsInput || t.usedAsOutput || value.isHidden()
		}
	}
}

// outputType returns the declared type that covers what every subgraph returns.
func (g *supergraph) outputType(places []declaration) (*ast.Type, bool) {
	return pickType(places, func(candidate, other *ast.Type) bool { return g.isSubtype(other, candidate) })
}

// inputType returns the declared type whose values every subgraph accepts.
func (g *supergraph) inputType(places []declaration) (*ast.Type, bool) {
	return pickType(places, g.isSubtype)
}

func pickType(places []declaration, suits func(candidate, other *ast.Type) bool) (*ast.Type, bool) {
	for _, candidate := range places {
		if every(places, func(other declaration) bool { return suits(candidate.typ, other.typ) }) {
			return candidate.typ, true
		}
	}
	return places[0].typ, false
}

func (g *supergraph) isSubtype(sub, super *ast.Type) bool {
	switch {
	case super.NonNull && !sub.NonNull:
		return false
	case sub.Elem != nil || super.Elem != nil:
		return sub.Elem != nil && super.Elem != nil && g.isSubtype(sub.Elem, super.Elem)
	case sub.NamedType == super.NamedType:
		return true
	}
	abstract := g.typeNamed[super.NamedType]
	return abstract != nil && slices.Contains(abstract.subtypes, sub.NamedType)
}

func sameTypes(places []declaration) bool {
	return every(places[1:], func(d declaration) bool { return d.typeName() == places[0].typeName() })
}
