package plan

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// step is a hop for the objects of one type at one position, with what it selects there.
type step struct {
	*selection
	typ *supergraph.Type
	// after holds the steps that bring the objects and the inputs.
	after  []*step
	inputs []Output
	keys   int

	kind          ast.Operation
	root, standby bool
	guards        []Output
	stage         *Stage
	context       *Context
	fetch         *Fetch
}

// selection is a selection set of a subgraph document. Several parents can share one.
type selection struct {
	shape *Shape
	node  *node
	items []item
}

// item selects a slot on a type.
type item struct {
	on    *supergraph.Type
	slot  *Slot
	below *selection
}

// place is a position as some steps return it.
type place struct {
	*selection
	steps []*step
	// parent is the place of the objects that hold these, or nil at the root.
	parent *place
	// peers holds the places where other subgraphs return the same shared root field.
	peers      []*place
	hops       map[stepKey]*step
	conditions map[stagedCondition]fetched
}

type stepKey struct {
	typ        *supergraph.Type
	hop        *hop
	requires   string
	standbyFor *hop
	stage      *Stage
}

type stagedCondition struct {
	conditionKey
	stage *Stage
}

// fetched is a condition whose fields are in the plan.
type fetched struct {
	inputs []Output
	by     []*step
}

func newPlace(shape *Shape, n *node, steps []*step) *place {
	return &place{selection: &selection{shape: shape, node: n}, steps: steps}
}

// follow adds a route to the plan, and returns the steps that it relies on. stage is that of the
// objects, or of the fields for which a key or a requirement is fetched.
func (p *planning) follow(at *place, r *route, stage *Stage) (used []*step) {
	if !p.spend(len(r.picks)) {
		return nil
	}
	type descent struct {
		slot  *Slot
		to    *node
		route *route
		stage *Stage
	}
	var order []descent
	places := map[descent]*place{}
	for _, pick := range r.picks {
		into, on, steps := at.selection, pick.from.typ, at.steps
		own := stage
		if !pick.need.internal {
			own = pick.need.slot.stage
		}
		if pick.hop != nil {
			s := p.step(at, pick, own)
			into, on, steps = s.selection, s.node.typ, []*step{s}
			used = appendNew(used, s)
		}
		added := item{on: on, slot: pick.need.slot}
		if pick.edge.to != nil {
			d := descent{pick.need.slot, pick.edge.to, pick.below, own}
			if places[d] == nil {
				places[d], order = newPlace(d.slot.Shape, d.to, nil), append(order, d)
				places[d].parent = at
			}
			places[d].steps = appendNew(places[d].steps, steps...)
			added.below = places[d].selection
		} else if pick.hop == nil && pick.need.internal {
			at.shareWithPeers(added)
		}
		into.items = append(into.items, added)
	}
	for i, d := range order {
		// The picks of one field are neighbours.
		for j := i - 1; at.node.subgraph == nil && j >= 0 && order[j].slot == d.slot; j-- {
			one, other := places[d], places[order[j]]
			one.peers, other.peers = append(one.peers, other), append(other.peers, one)
		}
	}
	for _, d := range order {
		used = appendNew(used, p.follow(places[d], d.route, d.stage)...)
	}
	if r.reveal != nil {
		s := p.step(at, pick{option: option{hop: r.reveal, edge: &edge{}, rank: r.reveal.round}, from: at.node}, stage)
		used = appendNew(used, s)
		used = appendNew(used, p.follow(&place{selection: s.selection, steps: []*step{s}, parent: at.parent}, r.revealed, stage)...)
	}
	return used
}

// shareWithPeers selects a key's leaf in each subgraph that returns the object, so that the hop
// can be taken whichever of them answers.
func (at *place) shareWithPeers(leaf item) {
	for _, peer := range at.peers {
		if narrowed := peer.node.narrowings[leaf.on]; narrowed != nil {
			if e := narrowed.edges[leaf.slot.field]; e != nil && e.requires == nil {
				peer.items = append(peer.items, leaf)
			}
		}
	}
}

// step returns the step that takes a pick's hop from a place, and plans its inputs if it is new.
func (p *planning) step(at *place, pick pick, stage *Stage) *step {
	key := stepKey{typ: pick.from.typ, hop: pick.hop, standbyFor: pick.standbyFor, stage: stage}
	if pick.edge.requires != nil {
		key.requires = pick.edge.requires.text
	}
	if s := at.hops[key]; s != nil {
		return s
	}
	s := &step{selection: &selection{shape: at.shape, node: pick.hop.to}, typ: key.typ, after: at.steps, kind: ast.Query, stage: stage}
	switch {
	case pick.hop.key != nil:
		condition := p.condition(at, pick, stage)
		s.inputs, s.keys = condition.inputs, min(len(pick.hop.key.set), len(condition.inputs))
		s.after = appendNew(slices.Clone(at.steps), condition.by...)
		if requires := pick.edge.requires; requires != nil && requires.contexts != nil && p.spend(workPerStep) {
			context, by := p.context(at, requires.contexts, stage)
			s.context, s.after = context, appendNew(s.after, by...)
		}
	case pick.standbyFor != nil:
		s.root, s.standby, s.after = true, true, []*step{at.hops[stepKey{typ: key.typ, hop: pick.standbyFor, stage: stage}]}
	case at.node.subgraph == nil:
		s.root, s.kind = true, p.Operation.Operation
	default:
		s.root = true
	}
	if at.hops == nil {
		at.hops = map[stepKey]*step{}
	}
	at.hops[key], p.steps = s, append(p.steps, s)
	p.spend(workPerStep)
	p.bytes += bytesPerStep
	return s
}

// condition plans the key of a pick's hop, together with what its field requires.
func (p *planning) condition(at *place, pick pick, stage *Stage) fetched {
	set, key := pick.hop.key.set, stagedCondition{conditionKey{pick.from.typ, pick.hop.key.text}, stage}
	if requires := pick.edge.requires; requires != nil {
		set, key.text = slices.Concat(set, requires.set), key.text+" "+requires.text
	}
	if known, ok := at.conditions[key]; ok {
		return known
	}
	inputs, wanted := p.inputs(at.shape, key.typ, set)
	condition := fetched{inputs, p.follow(at, p.fullRoute(pick.from, wanted, pick.rank), stage)}
	if at.conditions == nil {
		at.conditions = map[stagedCondition]fetched{}
	}
	at.conditions[key] = condition
	return condition
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
