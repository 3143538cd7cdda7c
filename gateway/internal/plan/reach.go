package plan

import (
	"math"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// unlimited lets a route use every hop.
const unlimited = math.MaxInt

// door is a node that a subgraph resolves by key.
type door struct {
	to   *node
	keys []*condition
}

// connect finds every hop, and every @requires that can be met. A key's own fields may take hops
// to fetch, so it works in rounds, each on what the earlier ones found, until one finds nothing.
func (g *graph) connect() {
	doors := map[*supergraph.Type][]door{}
	for _, t := range g.super.Composites {
		doors[t] = g.doors(t)
	}
	for _, n := range g.nodes {
		if n.typ == g.super.Roots[ast.Query] {
			n.hops = g.rootHops(n)
		}
	}
	survey := surveyor{planning: &planning{graph: g, budget: unlimited}, wanted: map[conditionKey]*needs{}}
	for round, found := 1, true; found; round++ {
		found, survey.routes = false, map[routeKey]*route{}
		for _, n := range g.nodes {
			if n.opaque || n.narrowings[n.typ] != nil {
				found = survey.openDoors(n, doors[n.typ], round) || found
				found = survey.meetRequirements(n, round) || found
			}
		}
	}
}

// doors lists where a value of type t can be looked up: as itself, or as an interface object.
func (g *graph) doors(t *supergraph.Type) (doors []door) {
	for _, as := range append([]*supergraph.Type{t}, t.Interfaces...) {
		for _, join := range as.Joins {
			if len(join.Keys) == 0 || as != t && !join.InterfaceObject {
				continue
			}
			d := door{to: g.node(as, join.Subgraph, nil)}
			for _, key := range join.Keys {
				d.keys = append(d.keys, newCondition(key))
			}
			doors = append(doors, d)
		}
	}
	return doors
}

type conditionKey struct {
	typ  *supergraph.Type
	text string
}

// surveyor routes conditions as a plan would, so that the graph promises only what plans can do.
type surveyor struct {
	*planning
	wanted map[conditionKey]*needs
}

// cost returns the cost of fetching a condition from n, and whether that is possible.
func (s surveyor) cost(n *node, c *condition, round int) (float64, bool) {
	key := conditionKey{n.typ, c.text}
	if s.wanted[key] == nil {
		_, s.wanted[key] = s.inputs(newShape(nil, n.typ), n.typ, c.set)
	}
	route := s.route(n, s.wanted[key], round)
	return route.cost, route.rest == nil
}

func (s surveyor) openDoors(n *node, doors []door, round int) (found bool) {
	for _, d := range doors {
		if slices.ContainsFunc(n.hops, func(h *hop) bool { return h.to == d.to }) {
			continue
		}
		var cheapest *condition
		least := math.Inf(1)
		for _, key := range d.keys {
			if cost, ok := s.cost(n, key, round); ok && cost < least {
				cheapest, least = key, cost
			}
		}
		if cheapest != nil {
			n.hops, found = append(n.hops, &hop{to: d.to, key: cheapest, round: round}), true
		}
	}
	return found
}

func (s surveyor) meetRequirements(n *node, round int) (found bool) {
	for _, hop := range n.hops {
		for _, field := range hop.to.typ.Fields {
			e := hop.to.edges[field.Name]
			if e == nil || e.requires == nil || hop.key == nil || n.met[e] != 0 {
				continue
			}
			if _, ok := s.cost(n, e.requires, round); ok {
				n.met[e], found = round, true
			}
		}
	}
	return found
}
