package compose

import (
	"slices"

	served "github.com/rungraph/rungraph/gateway/internal/supergraph"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/fieldset"
)

// foothold is a subgraph that holds a value in the course of a query.
type foothold struct {
	local    *localType // the value's type there
	provided string     // what @provides has added to it, as a key of reach.provided
}

// origin is an object, and the foothold at which a query first meets it.
type origin struct {
	object *mergedType
	at     foothold
}

// reach works out which subgraphs a gateway can ask about an object.
type reach struct {
	graph     *supergraph
	sides     served.Sides
	provided  map[string]ast.SelectionSet
	footholds map[origin][]foothold
	unsettled []origin
	requiring map[*localField]bool // the @requires being checked, to catch cycles
}

func newReach(g *supergraph, sides served.Sides) *reach {
	return &reach{graph: g, sides: sides, provided: map[string]ast.SelectionSet{}, footholds: map[origin][]foothold{}, requiring: map[*localField]bool{}}
}

// from returns the footholds that key hops lead to from o, and o's own. A nested key makes one
// origin's hops depend on another's, even in a cycle, so all grow together until none can.
func (r *reach) from(o origin) []foothold {
	if known, ok := r.footholds[o]; ok {
		return known
	}
	r.footholds[o] = []foothold{o.at}
	if r.unsettled = append(r.unsettled, o); len(r.unsettled) > 1 {
		return r.footholds[o]
	}
	outer := r.requiring
	r.requiring = map[*localField]bool{}
	for grew := true; grew; {
		grew = false
		for i := 0; i < len(r.unsettled); i++ {
			grew = r.grow(r.unsettled[i]) || grew
		}
	}
	r.unsettled, r.requiring = nil, outer
	return r.footholds[o]
}

func (r *reach) grow(o origin) (grew bool) {
	for _, entry := range r.entries(o.object) {
		next := foothold{local: entry}
		if entry.kind == ast.Interface {
			next.local = entry.subgraph.typeNamed[o.object.name]
		}
		if held := r.footholds[o]; next.local != nil && !slices.Contains(held, next) && r.canEnter(o.object, held, entry) {
			r.footholds[o], grew = append(held, next), true
		}
	}
	return grew
}

// entries returns the types under which a subgraph may know object: its own, and its interfaces.
func (r *reach) entries(object *mergedType) []*localType {
	entries := slices.Clone(object.locals)
	for _, name := range object.interfaces {
		entries = append(entries, r.graph.typeNamed[name].locals...)
	}
	return entries
}

func (r *reach) canEnter(object *mergedType, held []foothold, entry *localType) bool {
	if entry.name == queryType || entry.name == mutationType {
		return true
	}
	if entry.name == object.name && !knowsType(held) {
		return false
	}
	return slices.ContainsFunc(entry.keys, func(k *key) bool { return k.resolvable && r.canSelect(object, held, k.selections) })
}

// knowsType reports whether a foothold can tell the object's __typename, which an @interfaceObject cannot.
func knowsType(held []foothold) bool {
	return slices.ContainsFunc(held, func(at foothold) bool { return !at.local.isInterfaceObject() })
}

// canSelect reports whether all of set can be fetched for an object that has the footholds held.
func (r *reach) canSelect(object *mergedType, held []foothold, set ast.SelectionSet) bool {
	return every(r.fieldsOn(object, set), func(field *ast.Field) bool {
		if field.Name == "__typename" {
			return true
		}
		return slices.ContainsFunc(r.follow(object, held, field.Name), func(value foothold) bool {
			return len(field.SelectionSet) == 0 || every(r.graph.objectsOf(value.local.name), func(child *mergedType) bool {
				at, possible := narrow(value, child)
				return !possible || r.canSelect(child, r.from(origin{child, at}), field.SelectionSet)
			})
		})
	})
}

// follow returns the footholds of a field's value, one for each subgraph that can resolve it.
// A built-in scalar has no local type.
func (r *reach) follow(object *mergedType, held []foothold, name string) []foothold {
	var values []foothold
	for _, at := range held {
		f := at.local.fieldNamed[name]
		if f == nil {
			continue
		}
		var below ast.SelectionSet
		provided := filter(r.fieldsOn(object, r.provided[at.provided]), func(field *ast.Field) bool { return field.Name == name })
		for _, field := range provided {
			below = append(below, field.SelectionSet...)
		}
		if len(provided) == 0 && (!f.resolvesAt(r.sides) || !r.canRequire(object, held, f)) {
			continue
		}
		if f.provides != nil {
			below = append(below, f.provides.selections...)
		}
		value := foothold{local: f.subgraph.typeNamed[f.typ.Name()], provided: fieldset.Format(below)}
		r.provided[value.provided] = below
		values = union(values, value)
	}
	return values
}

// canRequire reports whether what f requires can be fetched first, and then sent to f's subgraph.
func (r *reach) canRequire(object *mergedType, held []foothold, f *localField) bool {
	if f.requires == nil {
		return f.contextual == nil || r.canEnter(object, held, f.parent)
	}
	if r.requiring[f] {
		return false
	}
	r.requiring[f] = true
	defer delete(r.requiring, f)
	return r.canEnter(object, held, f.parent) && r.canSelect(object, held, f.requires.selections)
}

// fieldsOn returns the fields of set that apply to object.
func (r *reach) fieldsOn(object *mergedType, set ast.SelectionSet) []*ast.Field {
	var fields []*ast.Field
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			fields = append(fields, selection)
		case *ast.InlineFragment:
			if selection.TypeCondition == "" || slices.Contains(r.graph.objectsOf(selection.TypeCondition), object) {
				fields = append(fields, r.fieldsOn(object, selection.SelectionSet)...)
			}
		}
	}
	return fields
}

// narrow returns the foothold of a value that turns out to be an object, if its subgraph can return one there.
func narrow(value foothold, object *mergedType) (at foothold, possible bool) {
	if value.local.name == object.name {
		return value, true
	}
	if value.local.isInterfaceObject() {
		return value, slices.Contains(object.interfaces, value.local.name)
	}
	s := value.local.subgraph
	value.local, possible = s.typeNamed[object.name], slices.Contains(s.objectsOf(value.local.name), object.name)
	return value, possible
}
