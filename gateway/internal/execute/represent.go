package execute

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/scan"
)

// target is an object that a batch adds to.
type target struct {
	object value
	entry  *plan.Entry
	// parts has a bit for each part of the entry whose inputs are all there.
	parts uint64
	// entity is the index of the object's representation.
	entity int
}

// batchState is a batch in one run.
type batchState struct {
	targets  []target
	entities int
	// answer is the list of entities, or the data of a root fetch.
	answer value
	// strays holds the errors of the entities that came back null.
	strays map[int][]note
}

func (b *batchState) addStray(entity int, n note) {
	if b.strays == nil {
		b.strays = map[int][]note{}
	}
	if len(b.strays[entity]) < maxNotes {
		b.strays[entity] = append(b.strays[entity], n)
	}
}

// prepare finds a call's targets and writes its variables. It reports whether there is a target.
func (r *run) prepare(c *call) (wanted bool) {
	out := append(c.variables[:0], '{')
	for i, batch := range c.fetch.Batches {
		b := &c.batches[i]
		if c.fetch.Context != nil {
			out = r.prepareGroups(c, out)
			wanted = len(b.targets) > 0
			break
		}
		r.walk(r.root, batch.Path, func(object value) {
			if variant := r.variant(object, batch.Shape); variant != nil && batch.Entries[variant.Index] != nil {
				b.targets = append(b.targets, target{object: object, entry: batch.Entries[variant.Index], parts: 1<<plan.MaxParts - 1})
			}
		})
		if batch.Name != "" {
			out = append(r.representations(appendName(out, batch.Variable), b), ',')
		}
		wanted = wanted || len(b.targets) > 0
	}
	for _, variable := range c.fetch.Variables {
		if given := r.Values.JSON(variable.Index); given != nil {
			out = append(append(appendName(out, variable.Name), given...), ',')
		}
	}
	if len(out) == 1 {
		out = out[:0]
	} else {
		out[len(out)-1] = '}'
	}
	c.variables = out
	return wanted
}

func appendName(out []byte, name string) []byte {
	return append(append(append(out, '"'), name...), '"', ':')
}

// representations appends the list that represents a batch's targets, each entity once, and drops
// the targets that cannot be represented.
func (r *run) representations(out []byte, b *batchState) []byte {
	r.seen.reset(len(b.targets))
	out = append(out, '[')
	kept := b.targets[:0]
	for _, t := range b.targets {
		start := len(out)
		if out, t.parts = r.represent(out, t); t.parts == 0 {
			out = out[:start]
			continue
		}
		if t.entity = r.seen.intern(out, start); t.entity < b.entities {
			out = out[:start]
		} else {
			out, b.entities = append(out, ','), b.entities+1
		}
		kept = append(kept, t)
	}
	b.targets = kept
	return append(bytes.TrimSuffix(out, []byte(",")), ']')
}

// represent appends one representation, and returns the parts that it has the inputs of. The slots
// of the others inherit what is wrong with the input: a subgraph must not compute from a value
// that is null only because it failed.
func (r *run) represent(out []byte, t target) (_ []byte, parts uint64) {
	out = append(append(append(out, `{"__typename":"`...), t.entry.Typename...), '"')
	written := make([]*plan.Slot, 0, 8)
	for i, part := range t.entry.Parts {
		mark, count := len(out), len(written)
		obstacle := r.nullKey(t.object, part)
		for j := 0; j < len(part.Inputs) && obstacle == nil; j++ {
			if input := &part.Inputs[j]; !slices.Contains(written, input.Slot) {
				written = append(written, input.Slot)
				out, obstacle = r.input(append(out, input.Prefix...), r.slot(t.object, input.Slot), input.Slot.Shape)
			}
		}
		if obstacle == nil {
			parts |= 1 << i
			continue
		}
		if !r.obstruct(t.object, part, obstacle) {
			return out, 0
		}
		out, written = out[:mark], written[:count]
	}
	return append(out, '}'), parts
}

// obstruct gives a part's slots what is wrong with an input. It reports false if the input's fetch
// failed, which explains the slots when the answer is written.
func (r *run) obstruct(object value, part plan.Part, obstacle *value) bool {
	if obstacle.kind == absent && obstacle.notes == 0 {
		return false
	}
	gap := value{kind: missing}
	r.annotate(&gap, moved(r.notes[obstacle.notes])...)
	for _, slot := range part.Slots {
		r.merge(r.slot(object, slot), gap, slot.Shape)
	}
	return true
}

// nullKey returns a field of a key whose fields are all null, and so identify nothing.
func (r *run) nullKey(object value, part plan.Part) (field *value) {
	for i := range part.Keys {
		v := r.slot(object, part.Inputs[i].Slot)
		if v.kind != null {
			return nil
		}
		if field == nil || v.notes != 0 {
			field = v
		}
	}
	return field
}

// input appends a value of a key or a requirement, or returns the value that stands in the way.
func (r *run) input(out []byte, v *value, shape *plan.Shape) (_ []byte, obstacle *value) {
	if r.represented++; !r.withinLimits() || len(out) > r.limits.ResponseBytes {
		r.exceedBytes()
		return out, v
	}
	switch {
	case v.kind == scalar:
		return append(out, r.text(*v)...), nil
	case v.kind < null || v.notes != 0:
		return out, v
	case v.kind == null:
		return append(out, "null"...), nil
	case v.kind == list:
		return r.inputList(out, v, shape, (*run).input)
	}
	return r.inputObject(out, *v, shape)
}

func (r *run) inputList(out []byte, v *value, shape *plan.Shape, member func(*run, []byte, *value, *plan.Shape) ([]byte, *value)) (_ []byte, obstacle *value) {
	out = append(out, '[')
	for i := v.start; i < v.end && obstacle == nil; i++ {
		if i > v.start {
			out = append(out, ',')
		}
		out, obstacle = member(r, out, &r.values[i], shape)
	}
	return append(out, ']'), obstacle
}

func (r *run) inputObject(out []byte, v value, shape *plan.Shape) (_ []byte, obstacle *value) {
	variant := r.variant(v, shape)
	if variant == nil || variant.Vague {
		return out, r.slot(v, shape.Typename)
	}
	start := len(out)
	if shape.Typename != nil {
		out = scan.AppendString(append(out, `,"__typename":`...), variant.Type.Name)
	}
	for i := 0; i < len(variant.Outputs) && obstacle == nil; i++ {
		if output := &variant.Outputs[i]; output.Slot != nil {
			out, obstacle = r.input(append(out, output.Prefix...), r.slot(v, output.Slot), output.Slot.Shape)
		} else if shape.Typename == nil {
			out = scan.AppendString(append(out, output.Prefix...), variant.Type.Name)
		}
	}
	return closeObject(out, start), obstacle
}

// closeObject finishes the members written since start, each of which began with a comma.
func closeObject(out []byte, start int) []byte {
	if len(out) == start {
		return append(out, "{}"...)
	}
	out[start] = '{'
	return append(out, '}')
}

// internTable numbers the distinct representations of a batch, without allocating.
type internTable struct {
	// buckets holds an index into spans, plus one.
	buckets []int32
	spans   [][2]int
}

var hashSeed = maphash.MakeSeed()

func (t *internTable) reset(capacity int) {
	size := 2 << bits.Len(uint(capacity))
	t.buckets, t.spans = slices.Grow(t.buckets[:0], size)[:size], t.spans[:0]
	clear(t.buckets)
}

// intern returns the number of text[start:]. Earlier entries must still be in text.
func (t *internTable) intern(text []byte, start int) int {
	mask := uint64(len(t.buckets) - 1)
	for at := maphash.Bytes(hashSeed, text[start:]); ; at++ {
		bucket := &t.buckets[at&mask]
		if *bucket == 0 {
			t.spans = append(t.spans, [2]int{start, len(text)})
			*bucket = int32(len(t.spans))
			return len(t.spans) - 1
		}
		if span := t.spans[*bucket-1]; bytes.Equal(text[span[0]:span[1]], text[start:]) {
			return int(*bucket - 1)
		}
	}
}
