package execute

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/scan"
)

// contextGroup is the entities of a call whose @fromContext arguments are the same.
type contextGroup struct {
	arguments       []string
	representations []string
	targets         []target
	// first is the number of its first entity in the call.
	first int
}

// ancestor is an object that sets a context.
type ancestor struct {
	object  value
	variant *plan.Variant
}

// prepareGroups finds the targets of a call with a plan.Context, and appends their variables.
func (r *run) prepareGroups(c *call, out []byte) []byte {
	context, batch, b := c.fetch.Context, c.fetch.Batches[0], &c.batches[0]
	groups, entities := map[string]*contextGroup{}, map[[2]string]int{}
	r.withAncestors(r.root, r.plan.Root, batch.Path, nil, func(object value, ancestors []ancestor) {
		variant := r.variant(object, batch.Shape)
		if variant == nil || batch.Entries[variant.Index] == nil {
			return
		}
		t := target{object: object, entry: batch.Entries[variant.Index]}
		arguments, obstacle := r.contextArguments(context, ancestors)
		if obstacle != nil {
			r.obstruct(t.object, t.entry.Parts[0], obstacle)
			return
		}
		var representation []byte
		if representation, t.parts = r.represent(nil, t); t.parts == 0 {
			return
		}
		key := [2]string{strings.Join(arguments, ","), string(representation)}
		g := groups[key[0]]
		if g == nil {
			g = &contextGroup{arguments: arguments}
			groups[key[0]], c.groups = g, append(c.groups, g)
		}
		if _, known := entities[key]; !known {
			entities[key], g.representations = len(g.representations), append(g.representations, key[1])
		}
		t.entity = entities[key]
		g.targets = append(g.targets, t)
	})
	for n, g := range c.groups {
		g.first, b.entities = b.entities, b.entities+len(g.representations)
		for _, t := range g.targets {
			t.entity += g.first
			b.targets = append(b.targets, t)
		}
		out = fmt.Appendf(out, `"%s%d":[%s],`, context.Prefix, n, strings.Join(g.representations, ","))
		for i, argument := range g.arguments {
			out = fmt.Appendf(out, `"%s%d_%d":%s,`, context.Prefix, n, i, argument)
		}
	}
	return out
}

// withAncestors calls found for each object at the end of a path, with the objects above it.
func (r *run) withAncestors(v value, shape *plan.Shape, path []*plan.Slot, above []ancestor, found func(value, []ancestor)) {
	switch {
	case v.kind == list:
		for i := v.start; i < v.end && r.exceeded == nil; i++ {
			r.withAncestors(r.values[i], shape, path, above, found)
		}
	case v.kind != object:
	case len(path) == 0:
		found(v, above)
	default:
		r.withAncestors(*r.slot(v, path[0]), path[0].Shape, path[1:], append(above, ancestor{v, r.variant(v, shape)}), found)
	}
}

// contextArguments returns the JSON of each argument, or the value that stands in the way.
func (r *run) contextArguments(context *plan.Context, ancestors []ancestor) (arguments []string, obstacle *value) {
	for _, argument := range context.Arguments {
		text := []byte("null")
		for _, a := range slices.Backward(ancestors) {
			if output, sets := argument.Sources[a.variant]; sets {
				if text, obstacle = r.contextField(nil, a, output); obstacle != nil {
					return nil, obstacle
				}
				break
			}
		}
		if r.bytes += len(text); r.bytes > r.limits.ResponseBytes {
			r.exceedBytes()
		}
		arguments = append(arguments, string(text))
	}
	return arguments, nil
}

func (r *run) contextField(out []byte, of ancestor, output *plan.Output) (_ []byte, obstacle *value) {
	switch {
	case output == nil:
		return append(out, "null"...), nil
	case output.Slot == nil:
		return scan.AppendString(out, of.variant.Type.Name), nil
	}
	return r.contextValue(out, r.slot(of.object, output.Slot), output.Slot.Shape)
}

// contextValue is like input, but puts the one field that is selected of an object in its place.
func (r *run) contextValue(out []byte, v *value, shape *plan.Shape) (_ []byte, obstacle *value) {
	if shape == nil || v.kind < list || v.notes != 0 {
		return r.input(out, v, shape)
	}
	if v.kind == object {
		variant := r.variant(*v, shape)
		if variant == nil || len(variant.Outputs) == 0 {
			return append(out, "null"...), nil
		}
		return r.contextField(out, ancestor{*v, variant}, &variant.Outputs[0])
	}
	return r.inputList(out, v, shape, (*run).contextValue)
}

// groupNamed returns the group that is answered under a name, or nil.
func (c *call) groupNamed(name []byte) *contextGroup {
	n, err := strconv.Atoi(string(bytes.TrimPrefix(name, []byte("_"))))
	if err != nil || n < 0 || n >= len(c.groups) {
		return nil
	}
	return c.groups[n]
}

// groups joins the lists of a call's groups into the answer of its batch, if all are there.
func (p *parser) groups(c *call) {
	b, lists := &c.batches[0], map[*contextGroup]value{}
	p.objects -= b.entities
	for more := p.Open('}'); more; more = p.More('}') {
		if g := c.groupNamed(p.Key()); g == nil {
			p.Skip()
		} else if answer := p.value(c.fetch.Batches[0].Shape, 1); answer.kind == list && len(p.members(answer)) == len(g.representations) {
			lists[g] = answer
		}
	}
	if len(lists) == len(c.groups) {
		b.answer = p.allocate(list, b.entities)
		for g, answer := range lists {
			copy(p.members(b.answer)[g.first:], p.members(answer))
		}
	}
}

// ungroup gives errors the paths that they would have in one list of entities.
func (c *call) ungroup(errs []reported) {
	for i, err := range errs {
		if len(err.path) < 2 {
			continue
		}
		if index, ok := indexOf(err.path[1]); ok && c.groupNamed(nameOf(err.path[0])) != nil {
			errs[i].path[1] = strconv.AppendInt(nil, int64(c.groupNamed(nameOf(err.path[0])).first+index), 10)
		}
	}
}

// unshared copies an answer that several targets may get, since below them it can have other contexts.
func (r *run) unshared(v value) value {
	if v.kind < list || !r.withinLimits() {
		return v
	}
	copied := v
	copied.span = r.allocate(v.kind, int(v.end-v.start)).span
	r.values[copied.start-1].start = r.values[v.start-1].start
	for i := range v.end - v.start {
		member := r.unshared(r.values[v.start+i])
		r.values[copied.start+i] = member
	}
	return copied
}
