package fedtest

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/fieldset"
)

// population is how many objects each type has. It is small so that entities repeat in answers.
const population = 4

// object is one of the world's objects, with what a subgraph knows of how it got there.
type object struct {
	typename string
	number   int
	parent   *object

	provided       ast.SelectionSet
	representation map[string]any
}

// world derives each field's value from its object, its arguments and the seed.
type world struct {
	schema *ast.Schema
	seed   uint64
	faults bool
	// version counts the mutations so far. It changes every leaf that is not part of a key.
	version atomic.Int64
	traits  map[coordinate]*traits
}

type coordinate struct{ typename, field string }

// traits is what the subgraphs' schemas say of a field.
type traits struct {
	key, input bool
	// strict means that a subgraph has the field as non-null and the supergraph does not.
	strict   bool
	requires ast.SelectionSet
	contexts []contextual
	// unknown holds the types that some subgraph with the field could not return for it.
	unknown []string
}

func newWorld(schema *ast.Schema, seed uint64, faults bool) *world {
	w := &world{schema: schema, seed: seed, faults: faults, traits: map[coordinate]*traits{}}
	for _, definition := range schema.Types {
		for _, field := range definition.Fields {
			w.traits[coordinate{definition.Name, field.Name}] = &traits{}
		}
	}
	return w
}

var fieldSets sync.Map

func fieldSet(directive *ast.Directive) ast.SelectionSet {
	if directive == nil {
		return nil
	}
	return parseFieldSet(directive.Arguments.ForName("fields").Value.Raw)
}

func parseFieldSet(text string) ast.SelectionSet {
	if set, ok := fieldSets.Load(text); ok {
		return set.(ast.SelectionSet)
	}
	set, err := fieldset.Parse(text)
	if err != nil {
		panic(err) // The composer has accepted it.
	}
	fieldSets.Store(text, set)
	return set
}

func concreteTypes(schema *ast.Schema, name string) (names []string) {
	for _, possible := range schema.PossibleTypes[name] {
		if possible.Kind == ast.Object {
			names = append(names, possible.Name)
		}
	}
	return names
}

func (w *world) study(subgraph *ast.Schema) {
	for _, definition := range subgraph.Types {
		if definition.Kind != ast.Object {
			continue
		}
		for _, typename := range concreteTypes(w.schema, definition.Name) {
			for _, key := range definition.Directives.ForNames("key") {
				w.mark(typename, fieldSet(key), func(t *traits) { t.key = true })
			}
			for _, field := range definition.Fields {
				if t := w.traits[coordinate{typename, field.Name}]; t != nil {
					w.studyField(subgraph, typename, field, t)
				}
			}
		}
	}
}

func (w *world) studyField(subgraph *ast.Schema, typename string, field *ast.FieldDefinition, t *traits) {
	t.strict = t.strict || field.Type.NonNull && !w.schema.Types[typename].Fields.ForName(field.Name).Type.NonNull
	if requires := fieldSet(field.Directives.ForName("requires")); requires != nil {
		t.requires = requires
		w.mark(typename, requires, func(t *traits) { t.input = true })
	}
	w.studyContexts(subgraph, field, t)
	if returned := subgraph.Types[field.Type.Name()]; returned.Directives.ForName("interfaceObject") == nil {
		for _, possible := range concreteTypes(w.schema, w.schema.Types[typename].Fields.ForName(field.Name).Type.Name()) {
			if !slices.Contains(concreteTypes(subgraph, returned.Name), possible) {
				t.unknown = append(t.unknown, possible)
			}
		}
	}
}

func (w *world) mark(typename string, set ast.SelectionSet, mark func(*traits)) {
	for _, field := range w.flatten(set, typename) {
		if field.Name == "__typename" {
			continue
		}
		mark(w.traits[coordinate{typename, field.Name}])
		for _, below := range concreteTypes(w.schema, w.schema.Types[typename].Fields.ForName(field.Name).Type.Name()) {
			w.mark(below, field.SelectionSet, mark)
		}
	}
}

// flatten returns the fields of a field set that apply to a type.
func (w *world) flatten(set ast.SelectionSet, typename string) (fields []*ast.Field) {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			fields = append(fields, selection)
		case *ast.InlineFragment:
			if applies(w.schema, selection.TypeCondition, typename) {
				fields = append(fields, w.flatten(selection.SelectionSet, typename)...)
			}
		}
	}
	return fields
}

// selected reports whether a field set has a field, and returns what it selects below.
func (w *world) selected(set ast.SelectionSet, typename, name string) (below ast.SelectionSet, found bool) {
	for _, field := range w.flatten(set, typename) {
		if field.Name == name {
			below, found = append(below, field.SelectionSet...), true
		}
	}
	return below, found
}

func (w *world) objects(typename string) (all []*object) {
	for _, possible := range concreteTypes(w.schema, typename) {
		for number := range population {
			all = append(all, &object{typename: possible, number: number})
		}
	}
	return all
}

func (w *world) typeOf(o *object) string { return o.typename }

func (w *world) resolve(o *object, name string, arguments map[string]any) (any, error) {
	field, t := w.schema.Types[o.typename].Fields.ForName(name), w.traits[coordinate{o.typename, name}]
	if w.schema.Mutation != nil && o.typename == w.schema.Mutation.Name {
		w.version.Add(1)
	}
	if _, err := w.project(o, t.requires); err != nil {
		return nil, err
	}
	hash := fnv.New64a()
	if err := json.NewEncoder(hash).Encode([]any{o.typename, o.number, name, arguments}); err != nil {
		return nil, err
	}
	d := dice{w, rand.New(rand.NewPCG(w.seed, hash.Sum64())), o, field, t}
	// A non-null input that fails takes its neighbours with it, which no gateway can undo.
	if w.faults && !t.key && !t.strict && (!t.input || !field.Type.NonNull) && d.IntN(25) == 0 {
		return nil, fmt.Errorf("%s.%s failed", o.typename, name)
	}
	return d.value(field.Type), nil
}

// dice makes up the value of one field.
type dice struct {
	*world
	*rand.Rand
	owner  *object
	field  *ast.FieldDefinition
	traits *traits
}

func (d dice) value(t *ast.Type) any {
	if !t.NonNull && !d.traits.key && !d.traits.strict && d.IntN(12) == 0 {
		return nil
	}
	if t.Elem != nil {
		items := make([]any, []int{0, 1, 2, 2, 3}[d.IntN(5)])
		if d.traits.key {
			items = make([]any, 2)
		}
		for i := range items {
			items[i] = d.value(t.Elem)
		}
		return items
	}
	definition := d.schema.Types[t.NamedType]
	if definition.IsLeafType() {
		return d.leaf(definition)
	}
	possible := slices.DeleteFunc(concreteTypes(d.schema, t.NamedType), func(name string) bool {
		return slices.Contains(d.traits.unknown, name) || d.schema.Types[name].Directives.ForName("inaccessible") != nil
	})
	o := &object{typename: possible[d.IntN(len(possible))], number: d.IntN(population)}
	if d.traits.key {
		o.number = d.owner.number
	} else if definition == d.schema.Query {
		o.number = 0
	}
	return o
}

func (d dice) leaf(definition *ast.Definition) any {
	number := d.IntN(1000) + 1000*int(d.version.Load())
	if d.traits.key {
		number = d.owner.number
	}
	switch definition.Name {
	case "Int":
		return number
	case "Float":
		return float64(number) + 0.5
	case "Boolean":
		return number%2 == 0
	}
	if definition.Kind == ast.Enum {
		return definition.EnumValues[number%len(definition.EnumValues)].Name
	}
	return fmt.Sprintf("%s.%s.%d", d.owner.typename, d.field.Name, number)
}

// project returns the values of a field set, as a representation has them.
func (w *world) project(value any, set ast.SelectionSet) (any, error) {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i := range items {
			var err error
			if items[i], err = w.project(value[i], set); err != nil {
				return nil, err
			}
		}
		return items, nil
	case *object:
		members := map[string]any{}
		for _, field := range w.flatten(set, value.typename) {
			if field.Name == "__typename" {
				members[field.Name] = value.typename
				continue
			}
			bound := *field
			bound.Definition = w.schema.Types[value.typename].Fields.ForName(field.Name)
			below, _ := w.selected(set, value.typename, field.Name)
			resolved, err := w.resolve(value, field.Name, bound.ArgumentMap(nil))
			if err == nil {
				members[field.Name], err = w.project(resolved, below)
			}
			if err != nil {
				return nil, err
			}
		}
		return members, nil
	}
	return value, nil
}

// matches reports whether a representation has an object's true values for a field set.
func (w *world) matches(o *object, set ast.SelectionSet, representation map[string]any) bool {
	want, err := w.project(o, set)
	return err == nil && contains(representation, want)
}

func contains(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, ok := got.(map[string]any)
		for name, value := range want {
			member, found := members[name]
			ok = ok && found && contains(member, value)
		}
		return ok
	case []any:
		items, ok := got.([]any)
		return ok && slices.EqualFunc(items, want, contains)
	}
	return fmt.Sprint(got) == fmt.Sprint(want)
}
