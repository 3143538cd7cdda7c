package plan

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/fieldset"
	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// graph says where a value can be, and how to get from there to its fields.
type graph struct {
	super *supergraph.Supergraph
	sides supergraph.Sides
	nodes []*node
	index map[nodeKey]*node
	// roots holds where operations start: nodes in no subgraph, with a hop to each.
	roots map[ast.Operation]*node
}

type nodeKey struct {
	typ      *supergraph.Type
	subgraph *supergraph.Subgraph
	provided string
}

// node is a type in a subgraph. A @provides makes a copy of the node, with more edges.
type node struct {
	typ      *supergraph.Type
	subgraph *supergraph.Subgraph
	// opaque marks an interface object: the subgraph cannot tell which implementation it has.
	opaque bool
	edges  map[string]*edge
	// narrowings holds a node for each type that a value can have at run time.
	narrowings map[*supergraph.Type]*node
	hops       []*hop
	// met holds the round in which the @requires of an edge, of any hop's node, can be fetched.
	met map[*edge]int
}

// edge is a field that a node's subgraph resolves.
type edge struct {
	// to is nil for a leaf.
	to       *node
	requires *condition
	keyOnly  bool
}

// hop is a fetch that finds the same object in a subgraph.
type hop struct {
	to *node
	// key is nil for a root type.
	key *condition
	// round counts the fetches in a row that the hop takes, itself included. Its key can be
	// fetched by hops of earlier rounds alone, so no plan can wait for itself.
	round int
}

// condition is a key or a requirement.
type condition struct {
	set  ast.SelectionSet
	text string
	// contexts holds the arguments that a requirement takes from ancestors.
	contexts []supergraph.ContextArgument
}

func newCondition(set ast.SelectionSet) *condition {
	if len(set) == 0 {
		return nil
	}
	return &condition{set: set, text: fieldset.Format(set)}
}

func newGraph(super *supergraph.Supergraph, sides supergraph.Sides) *graph {
	g := &graph{super: super, sides: sides, index: map[nodeKey]*node{}, roots: map[ast.Operation]*node{}}
	for _, t := range super.Composites {
		for _, join := range t.Joins {
			g.node(t, join.Subgraph, nil)
		}
	}
	for kind, t := range super.Roots {
		root := &node{typ: t}
		root.narrowings, root.hops = map[*supergraph.Type]*node{t: root}, g.rootHops(root)
		g.roots[kind] = root
	}
	return g
}

func (g *graph) rootHops(from *node) (hops []*hop) {
	for _, join := range from.typ.Joins {
		if join.Subgraph != from.subgraph {
			hops = append(hops, &hop{to: g.node(from.typ, join.Subgraph, nil), round: 1})
		}
	}
	return hops
}

func (g *graph) node(t *supergraph.Type, subgraph *supergraph.Subgraph, provided ast.SelectionSet) *node {
	key := nodeKey{t, subgraph, fieldset.Format(provided)}
	if n := g.index[key]; n != nil {
		return n
	}
	n := &node{typ: t, subgraph: subgraph, edges: map[string]*edge{}, narrowings: map[*supergraph.Type]*node{}, met: map[*edge]int{}}
	g.index[key], g.nodes = n, append(g.nodes, n)

	join := t.In(subgraph)
	if join == nil {
		return n
	}
	if n.opaque = join.InterfaceObject; !n.opaque {
		for _, possible := range join.Possible {
			n.narrowings[possible] = g.node(possible, subgraph, provided)
		}
		if len(t.Possible) == 0 {
			n.narrowings[t] = n
		}
	}
	g.addEdges(n, provided)
	return n
}

func (g *graph) addEdges(n *node, provided ast.SelectionSet) {
	var collector operation.Collector
	groups := collector.Collect(provided, g.applies(n.typ))
	for _, field := range n.typ.Fields {
		source := field.In(n.subgraph)
		if source == nil {
			continue
		}
		e := &edge{requires: newCondition(source.Requires), keyOnly: source.KeyOnly}
		if source.Contexts != nil {
			// The field's name gives it a step of its own.
			e.requires = &condition{set: source.Requires, text: fieldset.Format(source.Requires) + " #" + field.Name, contexts: source.Contexts}
		}
		below := source.Provides
		if i := slices.IndexFunc(groups, func(group operation.Group) bool { return group[0].Name == field.Name }); i >= 0 {
			e, below = &edge{}, distinct(slices.Concat(below, groups[i].Selections()))
		} else if !g.resolves(n, field) {
			continue
		}
		if source.Named.IsComposite() {
			e.to = g.node(source.Named, n.subgraph, below)
		}
		n.edges[field.Name] = e
	}
}

// distinct keeps a @provides that reaches its own field from growing without end.
func distinct(set ast.SelectionSet) (once ast.SelectionSet) {
	for _, selection := range set {
		if !slices.Contains(once, selection) {
			once = append(once, selection)
		}
	}
	return once
}

// resolves reports whether a node's subgraph owns a field. An interface's field counts only if
// each implementation resolves it unaided.
func (g *graph) resolves(n *node, field *supergraph.Field) bool {
	owned := func(field *supergraph.Field) *supergraph.Source {
		if field == nil {
			return nil
		}
		if source := field.In(n.subgraph); source != nil && !source.External && source.InForce(g.sides) {
			return source
		}
		return nil
	}
	if n.typ.Kind == ast.Interface && !n.opaque {
		for _, possible := range n.typ.In(n.subgraph).Possible {
			if source := owned(possible.Field(field.Name)); source == nil || source.Requires != nil || source.Contexts != nil || source.KeyOnly {
				return false
			}
		}
	}
	return owned(field) != nil
}

// applies tests a fragment's type condition against values of one type.
func (g *graph) applies(t *supergraph.Type) func(on string) bool {
	return func(on string) bool { return on == t.Name || g.super.Types[on].Covers(t) }
}

// yields reports whether a value at the node can be of type t.
func (n *node) yields(t *supergraph.Type) bool {
	if n.opaque {
		return t == n.typ || slices.Contains(t.Interfaces, n.typ)
	}
	return n.narrowings[t] != nil
}

// reveals reports whether a hop from an interface object learns the implementation.
func (h *hop) reveals() bool { return !h.to.opaque }

// starts returns the nodes from which the fields of a value of type t at n are sought.
func (n *node) starts(t *supergraph.Type) []*node {
	if !n.yields(t) {
		return nil
	}
	if !n.opaque {
		return []*node{n.narrowings[t]}
	}
	starts := []*node{n}
	for _, hop := range n.hops {
		if narrowed := hop.to.narrowings[t]; narrowed != nil {
			starts = append(starts, narrowed)
		}
	}
	return starts
}

// option is one way to get a field: by an edge of the node itself, or after a hop.
type option struct {
	hop  *hop
	edge *edge
	// rank is the latest round that the option relies on.
	rank int
}

// options lists the ways to a slot's field that rely only on rounds before limit.
func (n *node) options(field string, internal bool, limit int) []option {
	usable := func(e *edge) bool { return e != nil && (internal || !e.keyOnly) }
	var options []option
	local := n.edges[field]
	if usable(local) && local.requires == nil {
		options = append(options, option{edge: local})
	}
	for _, hop := range n.hops {
		e := hop.to.edges[field]
		if !usable(e) {
			continue
		}
		met, ok := n.met[e]
		if e.requires == nil {
			ok = hop.to.subgraph != n.subgraph || local == nil
		}
		if rank := max(hop.round, met); ok && rank < limit {
			options = append(options, option{hop: hop, edge: e, rank: rank})
		}
	}
	return options
}
