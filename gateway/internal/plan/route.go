package plan

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// fetchCost is the cost of a fetch, where a leaf that a hop brings costs 1.
const fetchCost = 1000

// route is the cheapest way found from a node to as many of some needs as it can meet.
type route struct {
	picks []pick
	// reveal leaves an interface object for a subgraph that knows its implementations, and
	// revealed goes on from there.
	reveal   *hop
	revealed *route
	// rest holds the needs that cannot be met from the node.
	rest *needs
	// cost is zero if the route takes no hop.
	cost float64
}

// pick is an option chosen for a need. A field of a shared type can have several.
type pick struct {
	option
	from  *node
	need  need
	below *route
	// standbyFor is the hop whose failure this pick makes up for, or nil.
	standbyFor *hop
}

type routeKey struct {
	from   *node
	wanted *needs
	limit  int
}

// fullRoute is route, where it is an error to leave a required need.
func (p *planning) fullRoute(from *node, wanted *needs, limit int) *route {
	r := p.route(from, wanted, limit)
	if p.err == nil && r.rest.isRequired() {
		if need := r.rest.firstRequired(); need.slot != nil {
			p.fail("no subgraph that can be reached here resolves %s.%s", need.typ.Name, need.slot.field)
		} else {
			p.fail("no subgraph that can be reached here can tell whether a value is a %s", need.typ.Name)
		}
	}
	return r
}

// route uses only the hops of rounds before limit.
func (p *planning) route(from *node, wanted *needs, limit int) *route {
	key := routeKey{from, wanted, limit}
	if r := p.routes[key]; r != nil {
		return r
	}
	r := &router{planning: p, route: &route{}, limit: limit}
	if !p.spend(1 + len(wanted.list)) {
		return r.route
	}
	if from.opaque {
		r.rest = remainder(wanted, r.fromInterfaceObject(from, wanted.list))
	} else {
		r.rest = remainder(wanted, r.byType(from, wanted.list))
	}
	p.routes[key] = r.route
	return r.route
}

// router builds one route.
type router struct {
	*planning
	*route
	limit int
	// taken holds the hops that are paid for.
	taken []*hop
	// serves counts the needs that each hop could meet.
	serves map[*hop]int
}

func (r *router) below(o option, wanted *needs) *route {
	return r.planning.route(o.edge.to, wanted, r.limit)
}

// byType routes the needs of each type from its narrowing of a node, and returns what is left.
func (r *router) byType(from *node, list []need) (left []need) {
	for len(list) > 0 {
		end := 1
		for end < len(list) && list[end].typ == list[0].typ {
			end++
		}
		if narrowed := from.narrowings[list[0].typ]; narrowed != nil {
			left = append(left, r.fields(narrowed, list[:end])...)
		} else if list[0].doubtful {
			left = append(left, list[:end]...)
		}
		list = list[end:]
	}
	return left
}

// fromInterfaceObject meets what it can without knowing the implementation, and the rest after a
// hop that reveals it.
func (r *router) fromInterfaceObject(from *node, list []need) (left []need) {
	var common []need
	tried := map[*Slot]*needs{}
	for _, n := range list {
		if _, seen := tried[n.slot]; !seen && n.slot != nil && (n.typ == from.typ || slices.Contains(n.slot.types, from.typ)) {
			n.typ, tried[n.slot] = from.typ, n.below
			common = append(common, n)
		}
	}
	unmet := r.fields(from, common)

	var specific []need
	for _, n := range list {
		if !from.yields(n.typ) {
			if n.doubtful {
				left = append(left, n)
			}
			continue
		}
		if below, ok := tried[n.slot]; ok && below == n.below {
			i := slices.IndexFunc(unmet, func(u need) bool { return u.slot == n.slot })
			if i < 0 {
				continue
			}
			n.below, n.picked = unmet[i].below, unmet[i].picked
		}
		switch {
		case n.slot == nil && (!n.revealed || n.typ == from.typ):
		case n.typ == from.typ:
			left = append(left, n)
		default:
			specific = append(specific, n)
		}
	}
	return append(left, r.afterReveal(from, specific)...)
}

func (r *router) afterReveal(from *node, list []need) (left []need) {
	if len(list) == 0 {
		return nil
	}
	wanted := newNeeds(list)
	for _, hop := range from.hops {
		if !hop.reveals() || hop.round >= r.limit {
			continue
		}
		if route := r.planning.route(hop.to, wanted, r.limit); r.reveal == nil || compareRoutes(route, r.revealed) < 0 {
			r.reveal, r.revealed = hop, route
		}
	}
	if r.reveal == nil {
		return list
	}
	r.cost += r.price(option{hop: r.reveal, edge: &edge{}, rank: r.reveal.round}) + 1 + r.revealed.cost
	if r.revealed.rest == nil {
		return nil
	}
	return r.revealed.rest.list
}

// fields routes needs of one type. Those with a single option go first, so that the others can
// share their hops.
func (r *router) fields(from *node, list []need) (left []need) {
	options := make([][]option, len(list))
	for i, n := range list {
		if n.slot == nil {
			continue
		}
		options[i] = from.options(n.slot.field, n.internal, r.limit)
		if n.isLater() {
			options[i] = from.apart(options[i])
		}
		r.spend(len(options[i]))
		for _, o := range options[i] {
			if o.hop != nil && len(options[i]) > 1 {
				if r.serves == nil {
					r.serves = map[*hop]int{}
				}
				r.serves[o.hop]++
			}
		}
		if len(options[i]) == 1 {
			r.take(options[i][0])
		}
	}
	for i, n := range list {
		if n.slot == nil {
			continue
		}
		first, met := len(r.picks), false
		shared := from == r.roots[ast.Query] && len(options[i]) > 1
		if !shared || !r.spread(from, n, options[i]) {
			if n.below, met = r.field(from, n, options[i]); !met {
				n.picked = n.picked || len(r.picks) > first
				left = append(left, n)
			}
		}
		if shared && len(r.picks) == first+1 {
			r.standBy(r.picks[first], options[i])
		}
	}
	return left
}

// field picks the best option for a need, then more while some of its leaves lack a route. It
// returns what the need still lacks below it.
func (r *router) field(from *node, n need, options []option) (rest *needs, met bool) {
	// A mutation or a subscription must not run in two subgraphs.
	once := from.subgraph == nil && from != r.roots[ast.Query]
	rest = n.below
	for picked := false; ; picked = true {
		var best *pick
		for _, o := range options {
			candidate := &pick{option: o, from: from, need: n, below: &route{}}
			if rest != nil {
				if candidate.below = r.below(o, rest); candidate.below.rest == rest && (picked || rest.required) {
					continue
				}
			}
			if best == nil || r.comparePicks(candidate, best) < 0 {
				best = candidate
			}
		}
		if best == nil {
			return rest, false
		}
		r.add(*best)
		if rest = best.below.rest; !rest.isRequired() || once {
			return rest, rest == nil
		}
	}
}

func (r *router) add(p pick) {
	r.take(p.option)
	r.cost += r.burden(&p)
	r.picks = append(r.picks, p)
}

// take pays for an option's hop, once. A @requires has a fetch of its own, and is never paid off.
func (r *router) take(o option) {
	if o.hop != nil && o.edge.requires == nil && !slices.Contains(r.taken, o.hop) {
		r.cost += r.price(o)
		r.taken = append(r.taken, o.hop)
	}
}

// price is what an option adds in fetches.
func (r *router) price(o option) float64 {
	switch {
	case o.edge.requires != nil:
		return float64(o.rank+1) * fetchCost
	case o.hop == nil || slices.Contains(r.taken, o.hop):
		return 0
	}
	return float64(o.rank) * fetchCost
}

// burden is all that a pick adds to the cost of a route.
func (r *router) burden(p *pick) float64 {
	if p.hop == nil {
		return p.below.cost
	}
	return r.price(p.option) + p.need.leaves() + p.below.cost
}

func (r *router) comparePicks(a, b *pick) int {
	return cmp.Or(
		compareRests(a.below, b.below),
		cmp.Compare(r.burden(a), r.burden(b)),
		cmp.Compare(r.serves[b.hop], r.serves[a.hop]),
	)
}

func compareRoutes(a, b *route) int {
	return cmp.Or(compareRests(a, b), cmp.Compare(a.cost, b.cost))
}

func compareRests(a, b *route) int {
	switch {
	case a.rest.isRequired() == b.rest.isRequired():
		return cmp.Compare(a.rest.size(), b.rest.size())
	case a.rest.isRequired():
		return 1
	}
	return -1
}
