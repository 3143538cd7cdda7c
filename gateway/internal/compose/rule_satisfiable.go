package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// visit is a point in a query: an object, and the footholds among which a planner may choose for it.
type visit struct {
	object   *mergedType
	choices  []foothold
	held     [][]foothold // where each choice leads
	contexts []string     // those that the objects above have set

	// How the query got here. A root has no parent.
	parent *visit
	field  *mergedField
}

// explorer tries every path that a client can write, shortest first.
type explorer struct {
	*reach
	report   *report
	queue    []*visit
	seen     map[*mergedType][]*visit
	reported map[*mergedField]bool
}

// satisfiable requires that every query which the client schema allows can be planned,
// on either side of each progressive override.
func satisfiable(g *supergraph, r *report) {
	reported := map[*mergedField]bool{}
	for _, sides := range g.sides() {
		e := &explorer{reach: newReach(g, sides), report: r, seen: map[*mergedType][]*visit{}, reported: reported}
		e.run()
	}
}

func (e *explorer) run() {
	for _, root := range roots {
		if t := e.graph.typeNamed[root.name]; t != nil {
			e.enqueue(&visit{object: t, choices: each(t.locals, func(local *localType) foothold { return foothold{local: local} })})
		}
	}
	for i := 0; i < len(e.queue); i++ {
		for _, f := range e.queue[i].object.fields {
			if !f.isHidden() {
				e.explore(e.queue[i], f)
			}
		}
	}
}

// enqueue skips a visit that has all the choices and contexts of an earlier one: it can fail only where that one does.
func (e *explorer) enqueue(v *visit) {
	if len(v.choices) == 0 || v.object.isHidden() ||
		slices.ContainsFunc(e.seen[v.object], func(earlier *visit) bool {
			return isSubset(earlier.choices, v.choices) && isSubset(earlier.contexts, v.contexts)
		}) {
		return
	}
	e.seen[v.object] = append(e.seen[v.object], v)
	v.held = each(v.choices, func(choice foothold) []foothold { return e.from(origin{v.object, choice}) })
	if v.parent != nil && !slices.ContainsFunc(v.held, knowsType) {
		e.fail("SATISFIABILITY_ERROR", v.field, "it returns an @interfaceObject, and no subgraph can be asked for its real type, as in the query\n%s\n"+
			"Give the interface %s a resolvable @key that matches the @interfaceObject's.", e.example(v.parent, v.field), v.choices[0].local.name)
		return
	}
	e.queue = append(e.queue, v)
}

func (e *explorer) explore(v *visit, f *mergedField) {
	for _, local := range slices.Concat(f.locals, f.lent) {
		for _, a := range local.contextual {
			if !slices.Contains(v.contexts, a.subgraph.qualified(a.context)) {
				e.fail("SATISFIABILITY_ERROR", f, "it needs the context %q, which nothing above it sets in the query\n%s\n"+
					"Add @context(name: %q) to a type on that path.", a.context, e.example(v, f), a.context)
			}
		}
	}
	objects := e.graph.objectsOf(f.typ.Name())
	var values []foothold
	for _, held := range v.held {
		if values = union(values, e.follow(v.object, held, f.name)...); len(values) > 0 && len(objects) == 0 {
			return // nothing lies below a leaf, so one way to it is enough
		}
	}
	if len(values) == 0 {
		e.fail("SATISFIABILITY_ERROR", f, "it cannot be reached from %s, as in the query\n%s\n%s",
			quoteNames(subgraphsOf(v.choices)), e.example(v, f), strings.Join(e.obstacles(v, f), "\n"))
		return
	}
	if !shareAnObject(values) {
		e.fail("SHAREABLE_HAS_MISMATCHED_RUNTIME_TYPES", f,
			"a shared field must give the same answer everywhere, but these subgraphs have no type of %s in common. Give them the same types.", f.typ.Name())
	}
	for _, object := range objects {
		next := &visit{object: object, parent: v, field: f, contexts: union(e.graph.contextsSetBy(v.object), v.contexts...)}
		for _, value := range values {
			if at, possible := narrow(value, object); possible {
				next.choices = union(next.choices, at)
			}
		}
		e.enqueue(next)
	}
}

func (e *explorer) fail(code string, f *mergedField, format string, args ...any) {
	if !e.reported[f] {
		e.reported[f] = true
		e.report.add(code, f.coordinate, f.places, format, args...)
	}
}

// shareAnObject reports whether some object type can come from all the subgraphs that can return any.
func shareAnObject(values []foothold) bool {
	if len(values) == 1 {
		return true
	}
	var common []string
	for _, value := range values {
		objects := value.local.subgraph.objectsOf(value.local.name)
		switch {
		case value.local.isInterfaceObject() || len(objects) == 0:
		case common == nil:
			common = objects
		default:
			if common = intersection(common, objects); len(common) == 0 {
				return false
			}
		}
	}
	return true
}

func subgraphsOf(footholds []foothold) []*subgraph {
	return union(nil, each(footholds, func(at foothold) *subgraph { return at.local.subgraph })...)
}

// obstacles says, for each subgraph that has f, why it cannot be asked.
func (e *explorer) obstacles(v *visit, f *mergedField) []string {
	held := slices.Concat(v.held...)
	return each(slices.Concat(f.locals, f.lent), func(local *localField) string {
		t := local.parent
		isHeld := slices.ContainsFunc(held, func(at foothold) bool { return at.local == t })
		var why string
		switch {
		case local.external:
			why = "marks it @external."
		case local.label != "" && !local.resolvesAt(e.sides):
			why = fmt.Sprintf("resolves it only for some requests, because of the @override label %q.", local.label)
		case !local.resolvesAt(e.sides):
			why = "has lost it to an @override."
		case len(t.keys) == 0:
			why = fmt.Sprintf("has no @key on %s. Add one, or define the field wherever %s is returned.", t.name, t.name)
		case !t.isResolvable():
			why = fmt.Sprintf("has only keys with resolvable: false on %s. Make one resolvable.", t.name)
		case isHeld && local.requires != nil:
			why = fmt.Sprintf("requires %q, which cannot be fetched first. Make those fields reachable without this one.", local.requires.text)
		default:
			keys := each(filter(t.keys, func(k *key) bool { return k.resolvable }), func(k *key) string { return fmt.Sprintf("%q", k.text) })
			why = fmt.Sprintf("needs the key %s, which cannot be fetched from %s. Give the subgraphs a key of %s in common.",
				strings.Join(keys, " or "), quoteNames(subgraphsOf(held)), t.name)
		}
		return fmt.Sprintf("%q %s", t.subgraph.Name, why)
	})
}

// example writes the operation that leads to v and selects f.
func (e *explorer) example(v *visit, f *mergedField) string {
	text := call(f)
	if t := e.graph.typeNamed[f.typ.Name()]; t != nil && t.kind != ast.Scalar && t.kind != ast.Enum {
		text += " { __typename }"
	}
	for ; v.parent != nil; v = v.parent {
		if v.field.typ.Name() != v.object.name {
			text = fmt.Sprintf("... on %s { %s }", v.object.name, text)
		}
		text = fmt.Sprintf("%s { %s }", call(v.field), text)
	}
	return fmt.Sprintf("  %s { %s }", strings.ToLower(v.object.name), text)
}

// call writes a field with a variable for each required argument.
func call(f *mergedField) string {
	required := filter(f.arguments, func(m *member) bool { return m.isRequired() })
	if len(required) == 0 {
		return f.name
	}
	return f.name + "(" + strings.Join(each(required, func(m *member) string { return m.name + ": $" + m.name }), ", ") + ")"
}
