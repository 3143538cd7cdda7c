package plan

import "slices"

// spread routes a query's shared root field through each subgraph that has some of its subfields,
// so that they run side by side and none depends on another being up. A list is left to one
// subgraph and keys, which do not rely on the subgraphs agreeing on an order.
func (r *router) spread(from *node, n need, options []option) bool {
	if n.below == nil || n.slot.Lists > 0 || len(n.below.list) == 0 {
		return false
	}
	best := make([][]int, len(n.below.list))
	free := make([]bool, len(best))
	chosen := make([]bool, len(options))
	for i, subfield := range n.below.list {
		var route *route
		if best[i], route = r.cheapest(options, subfield); route.rest.isRequired() {
			return false
		}
		free[i] = route.cost == 0 && subfield.below == nil
		if len(best[i]) == 1 && !subfield.isLater() {
			chosen[best[i][0]] = true
		}
	}
	choose := func(candidates []int) {
		if !slices.ContainsFunc(candidates, func(j int) bool { return chosen[j] }) {
			chosen[slices.MinFunc(candidates, func(a, b int) int { return int(r.price(options[a]) - r.price(options[b])) })] = true
		}
	}
	for i, subfield := range n.below.list {
		if !subfield.isLater() {
			choose(best[i])
		}
	}
	// A deferred subfield goes by key from a subgraph that is asked anyway, since its own might be slow.
	for i, subfield := range n.below.list {
		if subfield.isLater() {
			for j, o := range options {
				if chosen[j] && r.below(o, newNeeds([]need{subfield})).rest == nil {
					best[i] = []int{j}
					break
				}
			}
			choose(best[i])
		}
	}

	// A leaf that costs nothing, such as the key, is asked of each subgraph that is asked anyway.
	shares := make([][]need, len(options))
	for i, subfield := range n.below.list {
		for _, j := range best[i] {
			if chosen[j] {
				if shares[j] = append(shares[j], subfield); !free[i] {
					break
				}
			}
		}
	}
	for j, share := range shares {
		if share != nil {
			r.add(pick{option: options[j], from: from, need: n, below: r.below(options[j], newNeeds(share))})
		}
	}
	return true
}

// cheapest returns the indices of the options that serve one subfield best, and one's route.
func (r *router) cheapest(options []option, subfield need) (best []int, least *route) {
	alone := newNeeds([]need{subfield})
	for j, o := range options {
		route := r.below(o, alone)
		if least == nil || compareRoutes(route, least) < 0 {
			best, least = nil, route
		}
		if compareRoutes(route, least) == 0 {
			best = append(best, j)
		}
	}
	return best, least
}

// standBy adds a pick that runs if the only subgraph asked for a shared root field is down. It
// takes what another subgraph has at hand: for a list, everything or nothing.
func (r *router) standBy(primary pick, options []option) {
	var best *pick
	most := -1
	for _, o := range options {
		if o.hop == primary.hop {
			continue
		}
		candidate := &pick{option: o, from: primary.from, need: primary.need, below: &route{}, standbyFor: primary.hop}
		var share []need
		if wanted := primary.need.below; wanted != nil {
			for _, subfield := range wanted.list {
				if route := r.below(o, newNeeds([]need{subfield})); route.cost == 0 && route.rest == nil {
					share = append(share, subfield)
				}
			}
			if len(share) == 0 || primary.need.slot.Lists > 0 && len(share) < len(wanted.list) {
				continue
			}
			candidate.below = r.below(o, newNeeds(share))
		}
		if len(share) > most {
			best, most = candidate, len(share)
		}
	}
	if best != nil {
		r.picks = append(r.picks, *best)
	}
}
