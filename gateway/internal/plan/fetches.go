package plan

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// fetchKey is equal for steps that can share a request: they wait for the same fetches, so
// merging them delays none.
type fetchKey struct {
	subgraph *supergraph.Subgraph
	after    string
	// root is the position of a root step, whose fields have the top of the document to themselves.
	root    *Shape
	standby bool
	stage   *Stage
	context *Context
}

// member is the steps of one fetch that represent the same objects in the same way.
type member struct {
	*selection
	typ   *supergraph.Type
	steps []*step
}

// fetches merges the steps into as few requests as can be made without waiting longer.
func (p *planning) fetches() []*Fetch {
	var (
		fetches   []*Fetch
		members   [][]*member
		ancestors []*big.Int
		index     = map[fetchKey]*Fetch{}
	)
	// A step is created after those that it waits for.
	for _, s := range p.steps {
		if len(fetches) == maxFetches {
			p.fail("the operation needs more than %d fetches", maxFetches)
		}
		if !p.spend(len(s.after)) {
			return nil
		}
		after, all := nearest(s.after, ancestors)
		key := fetchKey{subgraph: s.node.subgraph, after: string(all.Bytes()), standby: s.standby, stage: s.stage, context: s.context}
		if s.root {
			key.root = s.shape
		}
		if s.fetch = index[key]; s.fetch == nil {
			s.fetch = &Fetch{ID: len(fetches), Subgraph: key.subgraph, Kind: s.kind, After: after, Standby: s.standby, Guards: s.guards, Stage: s.stage, Context: s.context}
			for _, earlier := range after {
				earlier.Before = append(earlier.Before, s.fetch)
			}
			index[key], fetches = s.fetch, append(fetches, s.fetch)
			members, ancestors = append(members, nil), append(ancestors, all)
		}
		members[s.fetch.ID] = join(members[s.fetch.ID], s)
	}
	for _, fetch := range fetches {
		for _, m := range members[fetch.ID] {
			m.tidy()
			fetch.admit(m)
		}
		p.print(fetch)
	}
	return fetches
}

// nearest returns the fetches of some steps, without those that the others wait for already, and
// the set of all that they imply.
func nearest(steps []*step, ancestors []*big.Int) (after []*Fetch, all *big.Int) {
	all = new(big.Int)
	for _, s := range steps {
		all.Or(all, ancestors[s.fetch.ID])
	}
	for _, s := range steps {
		if all.Bit(s.fetch.ID) == 0 {
			all.SetBit(all, s.fetch.ID, 1)
			after = append(after, s.fetch)
		}
	}
	slices.SortFunc(after, func(a, b *Fetch) int { return cmp.Compare(a.ID, b.ID) })
	return after, all
}

func join(members []*member, s *step) []*member {
	for _, m := range members {
		if m.shape == s.shape && m.node == s.node && m.typ == s.typ && len(m.steps) < MaxParts && m.agrees(s) {
			m.steps, m.items = append(m.steps, s), append(m.items, s.items...)
			return members
		}
	}
	return append(members, &member{&selection{s.shape, s.node, slices.Clone(s.items)}, s.typ, []*step{s}})
}

// agrees reports whether one representation can hold a step's inputs too. It cannot if two
// requirements select the same field with other arguments or subfields.
func (m *member) agrees(s *step) bool {
	for _, other := range m.steps {
		for _, a := range other.inputs {
			if slices.ContainsFunc(s.inputs, func(b Output) bool { return a.Key == b.Key && a.Slot != b.Slot }) {
				return false
			}
		}
	}
	return true
}

// admit puts a member in the first batch of its position that can take it.
func (f *Fetch) admit(m *member) {
	i := slices.IndexFunc(f.Batches, func(b *Batch) bool {
		return b.Shape == m.shape && !slices.ContainsFunc(b.members, m.clashes)
	})
	if i < 0 {
		i = len(f.Batches)
		batch := &Batch{Shape: m.shape, Path: m.shape.path(), Entries: make([]*Entry, len(m.shape.Variants))}
		if !m.steps[0].root {
			if batch.Name = "_entities"; i > 0 {
				batch.Name = fmt.Sprintf("_entities%d", i)
			}
		}
		f.Batches = append(f.Batches, batch)
	}
	batch, entry := f.Batches[i], m.entry()
	batch.members = append(batch.members, m)
	for _, variant := range m.shape.Variants {
		if m.typ == variant.Type || slices.Contains(variant.Type.Interfaces, m.typ) {
			batch.Entries[variant.Index] = entry
		}
	}
}

// clashes reports whether two members cannot share an _entities field: an object would have two
// representations, or an interface object would be asked for another implementation's fields.
func (m *member) clashes(other *member) bool {
	return m.typ == other.typ || m.typ.IsAbstract() || other.typ.IsAbstract() ||
		m.node == other.node && !slices.Equal(m.items, other.items)
}

func (m *member) entry() *Entry {
	entry := &Entry{Typename: m.node.typ.Name}
	for _, s := range m.steps {
		part := Part{Inputs: s.inputs, Keys: s.keys}
		if s.wantsTypename() {
			part.Slots = append(part.Slots, s.shape.Typename)
		}
		s.tidy()
		for _, item := range s.items {
			part.Slots = append(part.Slots, item.slot)
		}
		part.Slots = slices.Compact(part.Slots)
		entry.Parts = append(entry.Parts, part)
	}
	return entry
}

// wantsTypename reports whether a step reveals the implementation of an interface object.
func (s *step) wantsTypename() bool { return s.node.typ.IsAbstract() && !s.node.opaque }

// tidy orders a selection by slot, as the executor expects the answer, and drops repeats.
func (s *selection) tidy() {
	slices.SortStableFunc(s.items, func(a, b item) int {
		return cmp.Or(cmp.Compare(a.slot.Index, b.slot.Index), cmp.Compare(a.on.Name, b.on.Name))
	})
	s.items = slices.Compact(s.items)
}
