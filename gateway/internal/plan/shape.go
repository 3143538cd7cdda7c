package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// Estimates of what the parts of a plan hold in memory.
const (
	bytesPerShape  = 900
	bytesPerSlot   = 350
	bytesPerOutput = 200
	bytesPerStep   = 700
)

var (
	typenameType = ast.NonNullNamedType("String", nil)
	leafKinds    = map[string]Leaf{"String": String, "Int": Int, "Float": Float, "Boolean": Boolean, "ID": ID}
)

func newShape(parent *Slot, t *supergraph.Type) *Shape {
	s := &Shape{Type: t, parent: parent, slots: map[string]*Slot{}, variants: map[string]*Variant{}, leaves: map[[2]string][]*Slot{}}
	if parent != nil {
		s.Stage = parent.stage
	}
	if t.IsAbstract() {
		s.Typename = &Slot{Name: "__typename", Member: `"__typename":`, field: "__typename", call: "__typename", owner: s}
		s.Slots, s.slots["__typename"] = []*Slot{s.Typename}, s.Typename
	}
	return s
}

// add gives a slot its place, under the name that it would like if that is free.
func (s *Shape) add(slot *Slot, name string) {
	slot.Index, slot.owner = len(s.Slots), s
	for n := slot.Index; s.slots[name] != nil || strings.HasPrefix(name, "__"); n++ {
		name = fmt.Sprintf("_%d_%s", n, slot.field)
	}
	slot.Name, slot.Member = name, `"`+name+`":`
	s.Slots, s.slots[name] = append(s.Slots, slot), slot
}

func (s *Shape) path() (path []*Slot) {
	for ; s.parent != nil; s = s.parent.owner {
		path = append(path, s.parent)
	}
	slices.Reverse(path)
	return path
}

// layout assigns slots to the fields of one selection set. Types that select a field in the same
// way share its slot and all below it, which keeps nested abstract types from multiplying.
type layout struct {
	*planning
	into *Shape
	// sites holds the nodes where the objects can be. It is nil for a key or a requirement.
	sites []*node
	// position is nil where nothing can be deferred.
	position *operation.Position
	uses     []*use
	index    map[useKey]*use
	slots    map[*Slot]*use
}

type useKey struct {
	key, call, signature string
	// first is the first occurrence of a field that has a selection.
	first *ast.Field
	// rest tells the other occurrences apart.
	rest  string
	stage *Stage
}

// use is a slot with the types that select it.
type use struct {
	slot  *Slot
	field *supergraph.Field
	group operation.Group
	types []*supergraph.Type
	// abstract holds those of types that select the field through an interface.
	abstract []*supergraph.Type
	below    *needs
}

func (p *planning) newLayout(into *Shape, sites []*node) *layout {
	return &layout{planning: p, into: into, sites: sites, index: map[useKey]*use{}, slots: map[*Slot]*use{}}
}

func (l *layout) internal() bool { return l.sites == nil }

// shape lays out the objects at one position, and lists what they need.
func (p *planning) shape(parent *Slot, t *supergraph.Type, set ast.SelectionSet, sites []*node) (*Shape, *needs) {
	s := newShape(parent, t)
	p.bytes += bytesPerShape
	l := p.newLayout(s, sites)
	// The fields of a mutation run in their order, whatever the client defers.
	if p.InParts && !l.internal() && (parent != nil || p.Operation.Operation == ast.Query) {
		l.position = &operation.Position{}
	}
	for _, possible := range l.types() {
		variant := &Variant{Index: len(s.Variants), Type: possible}
		if variant.Refusal = l.refuseType(possible); variant.Refusal == nil {
			variant.Outputs, variant.Begun = l.outputs(possible, set)
		}
		for _, output := range variant.Outputs {
			if output.Stage != s.Stage {
				variant.Later = appendNew(variant.Later, output.Stage)
			}
		}
		s.Variants, s.variants[possible.Name] = append(s.Variants, variant), variant
		if s.Assumed == nil && (possible == t || possible.IsAbstract()) {
			s.Assumed = variant
		}
	}
	l.descend()

	vague := false
	for _, variant := range s.Variants {
		variant.Vague = variant.Type.IsAbstract() && !s.sameForAll(variant)
		vague = vague || variant.Vague
	}
	var list []need
	for _, variant := range s.Variants {
		if variant.Type.Kind == ast.Object || len(variant.Type.Possible) == 0 {
			list = append(list, need{typ: variant.Type, doubtful: l.doubts(variant.Type), revealed: vague})
			list = l.appendNeeds(list, variant.Type, variant.Outputs)
		}
	}
	return s, newNeeds(list)
}

// inputs lays out a key or a requirement among the slots that a shape has already.
func (p *planning) inputs(into *Shape, t *supergraph.Type, set ast.SelectionSet) ([]Output, *needs) {
	outputs, wanted := p.selected(into, t, set)
	return slices.DeleteFunc(outputs, func(o Output) bool { return o.Slot == nil }), wanted
}

// selected is inputs, with __typename among them.
func (p *planning) selected(into *Shape, t *supergraph.Type, set ast.SelectionSet) ([]Output, *needs) {
	l := p.newLayout(into, nil)
	outputs, _ := l.outputs(t, set)
	l.descend()
	return outputs, newNeeds(l.appendNeeds(nil, t, outputs))
}

func (l *layout) appendNeeds(list []need, t *supergraph.Type, outputs []Output) []need {
	doubtful := l.doubts(t)
	for _, output := range outputs {
		if slot := output.Slot; slot != nil {
			list = append(list, need{typ: t, slot: slot, below: l.slots[slot].below, doubtful: doubtful, internal: l.internal()})
		}
	}
	return list
}

// sameForAll reports whether an interface's variant writes what each implementation's does.
func (s *Shape) sameForAll(vague *Variant) bool {
	same := func(a, b Output) bool { return a.Key == b.Key && a.Slot == b.Slot && a.Slot != nil }
	for _, variant := range s.Variants {
		if vague.Type.Covers(variant.Type) && (variant.Refusal != nil || !slices.EqualFunc(vague.Outputs, variant.Outputs, same)) {
			return false
		}
	}
	return true
}

func (l *layout) outputs(t *supergraph.Type, set ast.SelectionSet) ([]Output, []*operation.Deferred) {
	groups, begun := l.collector.CollectAt(l.position, set, l.applies(t))
	if !l.spend(len(groups)) {
		return nil, nil
	}
	l.bytes += len(groups) * bytesPerOutput
	outputs := make([]Output, len(groups))
	for i, group := range groups {
		first, output := group[0], &outputs[i]
		*output = Output{Key: group.Key(), Prefix: `,"` + group.Key() + `":`, Type: typenameType, Field: t.Field(first.Name), Stage: l.stageOf(group)}
		if !l.internal() {
			output.Location = gqlerror.Location{Line: first.Position.Line, Column: first.Position.Column}
		}
		switch {
		case operation.IsIntrospection(first.Name):
			output.Type, output.Introspection = first.Definition.Type, group
		case output.Field != nil:
			output.Type, output.Leaf = output.Field.Type, leafKinds[output.Field.Named.Name]
			if output.Field.Named.Kind == ast.Enum {
				output.Leaf = Enum
			}
			if output.Refusal = l.refuseField(t, output.Field, group); output.Refusal == nil {
				output.Slot = l.slot(t, output, group)
			}
		}
	}
	return outputs, begun
}

func (l *layout) slot(t *supergraph.Type, output *Output, group operation.Group) *Slot {
	field := output.Field
	call := operation.Printer{Text: []byte(field.Name)}
	call.Arguments(group[0].Arguments)
	call.Directives(group[0].Directives)
	key := useKey{key: output.Key, call: string(call.Text), signature: field.Signature, stage: output.Stage}
	l.spend(len(key.call) / bytesPerWork)
	if field.Named.IsComposite() {
		key.first = group[0]
		var rest []byte
		for _, occurrence := range group[1:] {
			rest = fmt.Appendf(rest, "%p", occurrence)
		}
		key.rest = string(rest)
	}

	u := l.index[key]
	if u == nil {
		u = &use{slot: l.newSlot(t, key, output, call.Variables), field: field, group: group}
		l.index[key], l.slots[u.slot], l.uses = u, u, append(l.uses, u)
	}
	u.types, u.slot.types = append(u.types, t), appendNew(u.slot.types, t)
	if slices.ContainsFunc(group, func(f *ast.Field) bool { return f.ObjectDefinition != nil && f.ObjectDefinition.IsAbstractType() }) {
		u.abstract = append(u.abstract, t)
	}
	return u.slot
}

// newSlot lets a key or a requirement share a leaf with the client. It never shares an object,
// which an error in one of the client's fields could turn to null.
func (l *layout) newSlot(t *supergraph.Type, key useKey, output *Output, variables []string) *Slot {
	leaf := [2]string{key.call, key.signature}
	for _, shared := range l.into.leaves[leaf] {
		if l.internal() && (shared.Key == "" || slices.Contains(shared.types, t)) {
			return shared
		}
	}
	slot := &Slot{field: output.Field.Name, call: key.call, variables: variables, Location: output.Location, stage: output.Stage}
	for t := output.Type; t.Elem != nil; t = t.Elem {
		slot.Lists++
	}
	if !l.internal() {
		slot.Key = output.Key
	}
	if key.first == nil {
		l.into.leaves[leaf] = append(l.into.leaves[leaf], slot)
	}
	l.into.add(slot, output.Key)
	l.spend(workPerSlot)
	l.bytes += bytesPerSlot + len(key.call)
	return slot
}

// descend lays out what lies below each slot.
func (l *layout) descend() {
	for _, u := range l.uses {
		l.checkOneSource(u)
		if u.field.Named.IsComposite() && l.err == nil {
			u.slot.Shape, u.below = l.shape(u.slot, u.field.Named, u.group.Selections(), l.sitesOf(u))
		}
	}
}
