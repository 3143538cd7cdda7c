package execute

import (
	"fmt"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/scan"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// outcome is how writing a value went.
type outcome uint8

const (
	written outcome = iota
	// blank is a null that no error explains.
	blank
	// implied is a null with only indirect errors.
	implied
	// failed is a null with a direct error.
	failed
)

// writer makes the one pass that turns slots into the client's JSON, and lets nulls bubble.
type writer struct {
	*run
	// errors and indirect hold errors as JSON, each after a comma. The indirect ones below a value
	// are taken back if a direct error makes the value null.
	out, errors, indirect []byte
	path                  []pathStep
	// base is where the response starts in out. Bytes that a null replaced move it back, so that
	// they count towards the limit.
	base int
	// objectsWritten counts a shared entity each time that it appears.
	objectsWritten int

	// stage is that of the outputs that are written. The objects that have others are added to found,
	// with the deferred fragments in whose scope they are.
	stage *plan.Stage
	scope *pending
	found []found
}

// pathStep is an output, or an index into its list.
type pathStep struct {
	output *plan.Output
	index  int
}

const notAnIndex = -1

func (r *run) newWriter(dst []byte) *writer {
	r.writer = writer{run: r, out: dst, base: len(dst), errors: r.writer.errors[:0], indirect: r.writer.indirect[:0], path: r.writer.path[:0]}
	return &r.writer
}

// respond appends the response to dst.
func (r *run) respond(dst []byte) []byte {
	return append(r.appendExtensions(r.appendData(dst)), '}')
}

// appendData opens a response, and appends its data and errors.
func (r *run) appendData(dst []byte) []byte {
	w := r.newWriter(dst)
	w.reportLoose()
	w.out = append(w.out, `{"data":`...)
	start := len(w.out)
	result := w.variantOf(r.root, r.plan.Root.Variants[0])
	room := w.hasRoom()
	if !room {
		w.errors, w.indirect, result = w.errors[:0], w.indirect[:0], failed
		w.report(note{fault: faultOf(r.exceeded)})
	}
	if result != written {
		w.out, w.found = append(w.out[:start], "null"...), nil
	}
	return appendList(w.out, "errors", w.allErrors())
}

func (w *writer) reportLoose() {
	for _, n := range w.loose {
		w.report(n)
	}
	w.loose = nil
}

func (w *writer) allErrors() []byte {
	w.errors = append(w.errors, w.indirect...)
	return w.errors
}

// appendList appends a member for some values, each of which begins with a comma, unless there is none.
func appendList(dst []byte, name string, values []byte) []byte {
	if len(values) == 0 {
		return dst
	}
	dst = append(appendName(append(dst, ','), name), '[')
	return append(append(dst, values[1:]...), ']')
}

func (r *run) appendExtensions(dst []byte) []byte {
	if !r.Explain && r.Cost == "" {
		return dst
	}
	dst = append(dst, `,"extensions":`...)
	start := len(dst)
	if r.Cost != "" {
		dst = append(append(dst, `,"cost":`...), r.Cost...)
	}
	if r.Explain {
		dst = r.appendPlan(append(dst, `,"queryPlan":`...))
	}
	return closeObject(dst, start)
}

// holds reports whether some non-null root fields all have a value.
func (r *run) holds(guards []plan.Output) bool {
	return len(guards) == 0 || r.newWriter(nil).fields(r.root, r.plan.Root.Type.Name, guards) == written
}

func (w *writer) hasRoom() bool {
	if len(w.out)-w.base+len(w.errors)+len(w.indirect) > w.limits.ResponseBytes {
		w.exceedBytes()
	}
	if w.objectsWritten > w.limits.Objects {
		w.exceedObjects()
	}
	return w.exceeded == nil
}

// fields writes an object. It goes on after a failure, so that every error is reported.
func (w *writer) fields(v value, typename string, outputs []plan.Output) outcome {
	start, depth, indirect := len(w.out), len(w.path), len(w.indirect)
	w.path = append(w.path, pathStep{})
	worst := written
	for i := range outputs {
		o := &outputs[i]
		if o.Stage != w.stage {
			continue
		}
		w.out = append(w.out, o.Prefix...)
		if o.Slot != nil {
			// Most fields are a scalar with nothing wrong.
			if member := w.slot(v, o.Slot); member.kind == scalar && member.notes == 0 && w.scalar(*member, o) {
				continue
			}
		}
		w.path[depth] = pathStep{o, notAnIndex}
		mark := len(w.out)
		result := w.settle(w.field(v, typename, o), o.Type, mark)
		if result == blank && worst == written {
			result = w.reportBlank("field " + typename + "." + o.Field.Name)
		}
		worst = max(worst, result)
	}
	w.out, w.path = closeObject(w.out, start), w.path[:depth]
	return w.conclude(worst, indirect)
}

func (w *writer) reportBlank(what string) outcome {
	w.report(note{fault: fault{"Cannot return null for non-nullable " + what + ".", `{"code":"` + wire.CodeInternal + `"}`}, indirect: true})
	return implied
}

// conclude takes back the indirect errors since mark, if a direct one has made the value null.
func (w *writer) conclude(result outcome, mark int) outcome {
	if result == failed {
		w.indirect = w.indirect[:mark]
	}
	return result
}

// settle replaces what was written since mark with null if it failed, and stops the failure
// there if the type allows null.
func (w *writer) settle(result outcome, t *ast.Type, mark int) outcome {
	if result == written {
		return written
	}
	w.base -= len(w.out) - mark
	for len(w.found) > 0 && w.found[len(w.found)-1].at >= mark {
		w.found = w.found[:len(w.found)-1]
	}
	if w.out = append(w.out[:mark], "null"...); t.NonNull {
		return result
	}
	return written
}

func (w *writer) field(parent value, typename string, o *plan.Output) outcome {
	switch {
	case o.Slot != nil:
		v := *w.slot(parent, o.Slot)
		if v.kind == absent && v.notes == 0 {
			return w.reportCauses(o.Slot)
		}
		return w.value(v, o, o.Type)
	case o.Refusal != nil:
		w.report(note{fault: faultOf(o.Refusal)})
		return failed
	case o.Introspection != nil:
		w.out = w.schema.Append(w.out, o.Introspection, w.Values, w.base+w.limits.ResponseBytes)
	default:
		w.out = append(append(append(w.out, '"'), typename...), '"')
	}
	return written
}

// reportCauses explains a slot that is absent because a fetch, or one before it, failed.
func (w *writer) reportCauses(slot *plan.Slot) outcome {
	var all value
	for _, fetch := range slot.Fetches {
		w.annotate(&all, w.calls[fetch.ID].causes...)
	}
	return w.reportNotes(all)
}

func (w *writer) reportNotes(v value) outcome {
	result, mark := blank, len(w.indirect)
	for _, n := range w.notes[v.notes] {
		if w.report(n); n.indirect {
			result = max(result, implied)
		} else {
			result = failed
		}
	}
	return w.conclude(result, mark)
}

func (w *writer) value(v value, o *plan.Output, t *ast.Type) outcome {
	mark, result := len(w.indirect), written
	switch {
	case v.kind <= null:
		return w.reportNotes(v)
	case !w.hasRoom():
		return failed
	case v.kind == list:
		result = w.list(v, o, t.Elem)
	case v.kind == object:
		result = w.object(v, o.Slot.Shape)
	case !w.scalar(v, o):
		w.report(note{fault: unfit(w.plan.Fetches[v.fetch])})
		result = failed
	}
	// A value has notes if one of the subgraphs that share it failed.
	if v.notes != 0 && result != failed {
		if noted := w.reportNotes(v); result != written {
			return w.conclude(max(result, noted), mark)
		}
	}
	return result
}

func (w *writer) list(v value, o *plan.Output, item *ast.Type) outcome {
	depth, worst := len(w.path), written
	w.path, w.out = append(w.path, pathStep{}), append(w.out, '[')
	for i, member := range w.members(v) {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		w.path[depth] = pathStep{o, i}
		mark := len(w.out)
		result := w.settle(w.value(member, o, item), item, mark)
		if result == blank && worst == written {
			result = w.reportBlank("item of field " + o.Field.Name)
		}
		worst = max(worst, result)
	}
	w.out, w.path = append(w.out, ']'), w.path[:depth]
	return worst
}

func (w *writer) object(v value, shape *plan.Shape) outcome {
	w.objectsWritten++
	switch variant := w.variant(v, shape); {
	case variant == nil:
		w.report(note{fault: unfit(w.plan.Fetches[v.fetch])})
	case variant.Refusal != nil:
		w.report(note{fault: faultOf(variant.Refusal)})
	case !variant.Vague:
		return w.variantOf(v, variant)
	case w.slot(v, shape.Typename).kind == missing:
		return w.reportNotes(*w.slot(v, shape.Typename))
	default:
		return w.reportCauses(shape.Typename)
	}
	return failed
}

// report adds an error at the current path.
func (w *writer) report(n note) {
	into := &w.errors
	if n.indirect {
		into = &w.indirect
	}
	if len(*into) > w.limits.ResponseBytes {
		return
	}
	out := scan.AppendString(append(*into, `,{"message":`...), n.message)
	if n.location == (gqlerror.Location{}) && len(w.path) > 0 {
		n.location = w.path[len(w.path)-1].output.Location
	}
	if n.location.Line > 0 {
		out = fmt.Appendf(out, `,"locations":[{"line":%d,"column":%d}]`, n.location.Line, n.location.Column)
	}
	if len(w.path) > 0 || n.below != "" {
		out = appendPath(append(out, `,"path":`...), w.path, n.below)
	}
	if n.extensions != "" {
		out = append(append(out, `,"extensions":`...), n.extensions...)
	}
	*into = append(out, '}')
}

// appendPath appends a path as a JSON list. below holds further steps, each after a comma.
func appendPath(out []byte, path []pathStep, below string) []byte {
	if len(path) == 0 && below == "" {
		return append(out, "[]"...)
	}
	start := len(out)
	for _, step := range path {
		if out = append(out, ','); step.index == notAnIndex {
			out = scan.AppendString(out, step.output.Key)
		} else {
			out = strconv.AppendInt(out, int64(step.index), 10)
		}
	}
	out = append(append(out, below...), ']')
	out[start] = '['
	return out
}
