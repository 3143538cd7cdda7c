package compose

import "github.com/vektah/gqlparser/v2/ast"

// inaccessibleReferences requires that nothing which clients see depends on something hidden.
func inaccessibleReferences(g *supergraph, r *report) {
	for _, t := range g.types {
		if t.isHidden() {
			continue
		}
		if t.kind == ast.InputObject {
			g.inputsVisible(t.members, r)
		}
		for _, f := range t.fields {
			if !f.isHidden() {
				g.typeVisible(f.typ, f.places, r)
				g.inputsVisible(f.arguments, r)
			}
		}
	}
	for _, directive := range g.executable {
		g.inputsVisible(directive.arguments, r)
	}
}

func (g *supergraph) typeVisible(typ *ast.Type, places []declaration, r *report) {
	if t := g.typeNamed[typ.Name()]; t != nil && t.isHidden() {
		r.across("REFERENCED_INACCESSIBLE", places, "its type %s is @inaccessible in %s. Hide both, or neither.", t.name, describePlaces(marked(t.places, dirInaccessible)))
	}
}

func (g *supergraph) inputsVisible(inputs []*member, r *report) {
	for _, m := range inputs {
		if m.isHidden() && m.isRequired() {
			r.across("REQUIRED_INACCESSIBLE", marked(m.places, dirInaccessible), "it is required, so clients must see it. Give it a default, or remove @inaccessible.")
		}
		if !m.isVisible() {
			continue
		}
		g.typeVisible(m.typ, m.places, r)
		if hidden := g.hiddenPart(m.defaultValue, m.typ); hidden != nil {
			r.across("DEFAULT_VALUE_USES_INACCESSIBLE", m.places,
				"its default uses %s, which is @inaccessible or not in every subgraph. Change the default.", hidden.places[0].coordinate)
		}
	}
}

// hiddenPart returns an enum value or input field in value that clients cannot see, or nil.
func (g *supergraph) hiddenPart(value *ast.Value, typ *ast.Type) *member {
	t := g.typeNamed[typ.Name()]
	if value == nil || t == nil {
		return nil
	}
	if m := findMember(t.members, value.Raw); m != nil && value.Kind == ast.EnumValue && !m.isVisible() {
		return m
	}
	for _, child := range value.Children {
		childType := typ
		if m := findMember(t.members, child.Name); m != nil && t.kind == ast.InputObject {
			if !m.isVisible() {
				return m
			}
			childType = m.typ
		}
		if hidden := g.hiddenPart(child.Value, childType); hidden != nil {
			return hidden
		}
	}
	return nil
}
