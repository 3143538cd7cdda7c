package execute

import (
	"slices"

	"github.com/rungraph/rungraph/gateway/internal/plan"
)

// mergeBatch fills the slots of a batch's targets from its answer.
func (r *run) mergeBatch(batch *plan.Batch, b *batchState) {
	for _, t := range b.targets {
		answer := b.answer
		if batch.Name != "" {
			answer = r.members(answer)[t.entity]
		}
		if r.plan.Contextual {
			answer = r.unshared(answer)
		}
		if answer.kind == object {
			r.learnType(t.object, answer, batch.Shape)
		}
		for i, part := range t.entry.Parts {
			if t.parts&(1<<i) == 0 {
				continue
			}
			if answer.kind != object {
				r.mergeNothing(t.object, batch.Shape, part.Slots, slices.Concat(b.strays[t.entity], r.notes[answer.notes]))
				continue
			}
			for _, slot := range part.Slots {
				r.merge(r.slot(t.object, slot), *r.slot(answer, slot), slot.Shape)
			}
		}
	}
}

// mergeNothing marks slots whose entity came back null, each with its own errors. One that has
// none was lost to the errors of the others.
func (r *run) mergeNothing(target value, shape *plan.Shape, slots []*plan.Slot, notes []note) {
	for _, slot := range slots {
		gap := value{kind: missing}
		for _, n := range notes {
			switch {
			case n.slot == nil || n.slot == slot:
				r.annotate(&gap, n)
			case slot == shape.Typename:
				// With no type the object itself is null, and has the errors of its fields.
				r.annotate(&gap, n.fromParent())
			}
		}
		if gap.notes == 0 {
			for _, n := range notes {
				r.annotate(&gap, note{fault: n.fault, indirect: true})
			}
		}
		r.merge(r.slot(target, slot), gap, slot.Shape)
	}
}

// merge adds what one fetch says of a slot to what others have said. The first value stands; a
// value replaces a null, since a shared field can fail in one subgraph and not in another.
func (r *run) merge(into *value, from value, shape *plan.Shape) {
	if into.kind == absent {
		*into = from
		return
	}
	if into.kind <= null && from.kind > into.kind {
		*into, from = from, *into
	}
	// Where another subgraph gave the whole of a leaf, the failure of one costs the client nothing.
	if shape == nil && into.kind > null {
		return
	}
	r.annotate(into, r.notes[from.notes]...)
	if from.kind < list || from.start == into.start {
		return
	}
	if r.merges++; !r.withinLimits() {
		return
	}
	ours, theirs := r.members(*into), r.members(from)
	if len(ours) != len(theirs) || from.kind == object && !r.learnType(*into, from, shape) {
		r.annotate(into, note{fault: disagreement(r.plan.Fetches[into.fetch], r.plan.Fetches[from.fetch])})
		return
	}
	for i := range ours {
		if from.kind == list {
			r.merge(&ours[i], theirs[i], shape)
		} else {
			r.merge(&ours[i], theirs[i], shape.Slots[i].Shape)
		}
	}
}

// learnType gives an interface object the implementation that another answer names. It reports
// false if the two name different ones.
func (r *run) learnType(into, from value, shape *plan.Shape) bool {
	ours, theirs := r.variant(into, shape), r.variant(from, shape)
	switch {
	case ours == theirs || theirs == nil || theirs.Type.IsAbstract():
	case ours == nil || ours.Type.IsAbstract():
		r.setVariant(into, theirs)
	default:
		return false
	}
	return true
}
