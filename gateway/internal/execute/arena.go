package execute

import (
	"slices"

	"github.com/rungraph/rungraph/gateway/internal/plan"
)

type kind uint8

const (
	// absent is a slot that no fetch has answered for.
	absent kind = iota
	// missing is a slot of an entity that its subgraph does not have, or could not be asked for.
	missing
	null
	scalar
	list
	object
)

// span locates a value. A scalar is body[start:end] of its fetch. The slots of an object, or the
// items of a list, are values[start:end], and values[start-1] is their header: its start is the
// object's variant, and its end the last visit.
type span struct{ start, end uint32 }

// value is a JSON value. It holds no pointers, so the garbage collector never scans an arena, and
// no more than four fields, so the compiler keeps it in registers.
type value struct {
	span
	// notes indexes arena.notes. Zero is none.
	notes uint32
	fetch uint16
	kind  kind
}

// arena holds the merged answers of one run. The objects at one position can be shared by several
// parents, when those are the same entity.
type arena struct {
	values []value
	notes  [][]note
	// pending stacks the items of the lists that are being parsed.
	pending []value
	// visit stamps the headers that the current walk has seen.
	visit uint32
}

func (a *arena) reset() {
	clear(a.notes)
	a.values, a.notes, a.pending, a.visit = a.values[:0], append(a.notes[:0], nil), a.pending[:0], 0
}

// allocate returns an object or a list with n absent members.
func (a *arena) allocate(k kind, n int) value {
	start := len(a.values) + 1
	a.values = slices.Grow(a.values, n+1)[:start+n]
	clear(a.values[start-1:])
	return value{kind: k, span: span{uint32(start), uint32(start + n)}}
}

func (a *arena) newObject(shape *plan.Shape) value {
	v := a.allocate(object, len(shape.Slots))
	a.setVariant(v, shape.Assumed)
	return v
}

func (a *arena) slot(object value, slot *plan.Slot) *value {
	return &a.values[object.start+uint32(slot.Index)]
}

func (a *arena) members(v value) []value { return a.values[v.start:v.end] }

// variant returns nil for an object whose type is none that the shape expects.
func (a *arena) variant(object value, shape *plan.Shape) *plan.Variant {
	if index := a.values[object.start-1].start; index > 0 {
		return shape.Variants[index-1]
	}
	return nil
}

func (a *arena) setVariant(object value, variant *plan.Variant) {
	header := &a.values[object.start-1]
	if header.start = 0; variant != nil {
		header.start = uint32(variant.Index) + 1
	}
}

// walk calls found once for each object at the end of a path.
func (a *arena) walk(root value, path []*plan.Slot, found func(value)) {
	a.visit++
	a.descend(root, path, found)
}

func (a *arena) descend(v value, path []*plan.Slot, found func(value)) {
	if v.kind < list || a.values[v.start-1].end == a.visit {
		return
	}
	a.values[v.start-1].end = a.visit
	switch {
	case v.kind == list:
		for _, item := range a.members(v) {
			a.descend(item, path, found)
		}
	case len(path) == 0:
		found(v)
	default:
		a.descend(*a.slot(v, path[0]), path[1:], found)
	}
}

// annotate adds notes to a value, apart from those that it has. A list of notes never changes
// once stored, because copies of the value share it.
func (a *arena) annotate(v *value, notes ...note) {
	had := a.notes[v.notes]
	all := slices.Clip(had)
	for _, n := range notes {
		if len(all) < maxNotes && !slices.ContainsFunc(all, n.same) {
			all = append(all, n)
		}
	}
	if len(all) > len(had) {
		v.notes, a.notes = uint32(len(a.notes)), append(a.notes, all)
	}
}

// maxNotes bounds the errors that explain one value.
const maxNotes = 100
