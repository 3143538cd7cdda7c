package fedtest

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// contextual is an argument with @fromContext.
type contextual struct {
	name string
	// setters holds the object types that set its context.
	setters   []string
	selection ast.SelectionSet
}

func (w *world) studyContexts(subgraph *ast.Schema, field *ast.FieldDefinition, t *traits) {
	for _, argument := range field.Arguments {
		directive := argument.Directives.ForName("fromContext")
		if directive == nil {
			continue
		}
		context, selection, _ := strings.Cut(directive.Arguments[0].Value.Raw[1:], " ")
		c := contextual{name: argument.Name, selection: parseFieldSet(selection)}
		for _, definition := range subgraph.Types {
			if set := definition.Directives.ForName("context"); set != nil && set.Arguments[0].Value.Raw == context {
				c.setters = append(c.setters, concreteTypes(w.schema, definition.Name)...)
			}
		}
		for _, setter := range c.setters {
			w.mark(setter, c.selection, func(t *traits) { t.input = true })
		}
		t.contexts = append(t.contexts, c)
	}
}

// unfederated is the world as one server has it, which knows the objects above each.
type unfederated struct{ *world }

func (u unfederated) resolve(o *object, name string, arguments map[string]any) (any, error) {
	for _, c := range u.traits[coordinate{o.typename, name}].contexts {
		above := o.parent
		for !slices.Contains(c.setters, above.typename) {
			above = above.parent
		}
		value, err := u.project(above, c.selection)
		if err != nil {
			return nil, err
		}
		arguments[c.name] = leafOf(value)
	}
	value, err := u.world.resolve(o, name, arguments)
	eachObject(value, func(child *object) { child.parent = o })
	return value, err
}

// leafOf puts the one member of each object in its place.
func leafOf(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			return leafOf(member)
		}
		return nil
	case []any:
		for i := range value {
			value[i] = leafOf(value[i])
		}
	}
	return value
}

// addContexts gives two entities a meter, whose readings depend on the nearest of them above it. Another
// subgraph links meters to each other, so that the same meter is met below different entities.
func (s *splitter) addContexts() {
	reader, linker := s.IntN(s.ordinary), s.IntN(s.ordinary)
	for _, subgraph := range []int{reader, linker} {
		s.putKey(subgraph, "Meter", 0, "")
	}
	s.mention(reader, "Edge")
	for _, entity := range s.entities[:2] {
		s.putKey(reader, entity, s.someKey[entity], "")
		d := s.subgraphs[reader][entity]
		d.directives = append(d.directives, `@context(name: "owner")`)
		s.put(reader, entity, field{name: "unit", typ: "String"}, "")
		s.put(reader, entity, field{name: "scales", typ: "[Edge]"}, "")
		s.put(reader, entity, s.newField("Meter"), "")
	}
	for _, arguments := range []string{
		`(unit: String @fromContext(field: "$owner { unit }"))`,
		`(first: Int = 3, filter: Filter, kind: String @fromContext(field: "$owner ... on E0 { __typename } ... on E1 { unit }"),
		  scales: [Float] @fromContext(field: "$owner { scales { next { weight } } }"))`,
	} {
		f := s.newField(pick(s.Rand, []string{"String", "Meter"}))
		f.arguments = arguments
		s.put(reader, "Meter", f, "")
	}
	s.put(linker, "Meter", s.newField("Meter"), "")
	s.put(linker, "Meter", s.newField("E0"), "")
}
