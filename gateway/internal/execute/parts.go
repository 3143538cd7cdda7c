package execute

import (
	"context"
	"slices"

	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/plan"
)

// parts is the state of a response that is sent in parts. Every fetch starts as early as it can. A deferred
// fragment is sent once its parent has been and its fetches have ended, for all its objects at once.
type parts struct {
	// pending is indexed as Plan.Deferred is, and so is sent.
	pending [][]*pending
	sent    []bool
	tasks   []*task
	// open counts what was announced and is not complete, and ids all that was announced.
	open, ids int
	// objects and bytes are what the earlier parts have used of the limits.
	objects, bytes int
	// The lists of the next part, with a comma before each item.
	announced, incremental, completed []byte
}

// pending is a deferred fragment at one object.
type pending struct {
	*operation.Deferred
	path []pathStep
	// outer is the next in scope at the object.
	outer *pending
	// id is 0 until it is announced.
	id int
	// failure holds the errors that made one of its non-null fields null.
	failure []byte
}

func (p *pending) find(fragment *operation.Deferred) *pending {
	for p != nil && p.Deferred != fragment {
		p = p.outer
	}
	return p
}

// task is the fields of one stage of one object, which are still to be written.
type task struct {
	object  value
	variant *plan.Variant
	stage   *plan.Stage
	path    []pathStep
	scope   *pending
}

// found is a pending fragment or a task, which counts only if no null replaces what is written at an offset.
type found struct {
	at      int
	pending *pending
	task    *task
}

// ExecuteInParts runs a plan that has deferred fragments, and calls emit with each part, in the format
// that the client asked for. It stops at emit's first error.
func (e *Executor) ExecuteInParts(ctx context.Context, p *plan.Plan, request Request, emit func(part []byte) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := e.begin(p, request)
	r.parts = &parts{pending: make([][]*pending, len(p.Deferred)), sent: make([]bool, len(p.Deferred))}
	r.readyRoots()
	for r.awaits(nil) && r.advance(ctx) {
	}
	part := r.appendData(nil)
	r.keepFound()
	r.writer.out = nil
	r.announce(nil)
	part = r.appendLists(part)

	var err error
	for r.parts.open > 0 {
		// The next fetches go out before a client that reads slowly can hold them up.
		for len(r.ready) > 0 && r.advance(ctx) {
		}
		if err = emit(append(part, `,"hasNext":true}`...)); err != nil {
			break
		}
		for !r.deliver() && r.advance(ctx) {
		}
		part = r.appendLists(part[:0])
		part[0] = '{'
	}
	cancel()
	for ; r.flying > 0; r.flying-- {
		r.telemetry.end(ctx, <-r.landed)
	}
	if r.ready, r.held = r.ready[:0], r.held[:0]; err == nil {
		err = emit(append(r.appendExtensions(part), `,"hasNext":false}`...))
	}
	r.release()
	return err
}

// awaits reports whether a fetch has yet to end for a fragment or, given nil, for the first part.
func (r *run) awaits(fragment *operation.Deferred) bool {
	for i := range r.calls {
		if c := &r.calls[i]; !c.ended && (fragment == nil && c.fetch.Stage == nil || c.fetch.Stage.Has(fragment)) {
			return true
		}
	}
	return false
}

// variantOf writes an object's fields of the current stage, and notes the others.
func (w *writer) variantOf(v value, variant *plan.Variant) outcome {
	if variant.Begun == nil && variant.Later == nil {
		return w.fields(v, variant.Type.Name, variant.Outputs)
	}
	outer, path := w.scope, slices.Clone(w.path)
	for _, fragment := range variant.Begun {
		w.scope = &pending{Deferred: fragment, path: path, outer: w.scope}
		w.found = append(w.found, found{at: len(w.out), pending: w.scope})
	}
	for _, stage := range variant.Later {
		w.found = append(w.found, found{at: len(w.out), task: &task{v, variant, stage, path, w.scope}})
	}
	w.objectsWritten += len(variant.Begun)
	result := w.fields(v, variant.Type.Name, variant.Outputs)
	w.scope = outer
	return result
}

// keepFound takes over what the writer has found, and what it has used of the limits.
func (r *run) keepFound() {
	for _, f := range r.writer.found {
		if f.task != nil {
			r.parts.tasks = append(r.parts.tasks, f.task)
		} else {
			r.parts.pending[f.pending.Index] = append(r.parts.pending[f.pending.Index], f.pending)
		}
	}
	r.parts.objects, r.parts.bytes = r.writer.objectsWritten+1, r.parts.bytes+len(r.writer.out)+len(r.writer.errors)
}

// announce opens the children of a fragment that has been sent, wherever that did not fail.
func (r *run) announce(parent *operation.Deferred) {
	d := r.parts
	for _, fragment := range r.plan.Deferred {
		if fragment.Parent != parent {
			continue
		}
		for _, p := range d.pending[fragment.Index] {
			if above := p.find(parent); parent == nil || above.id != 0 && above.failure == nil {
				d.open, d.ids = d.open+1, d.ids+1
				p.id = d.ids
				r.writeAnnounced(p)
			}
		}
	}
}

// deliver writes every fragment that can be sent, and reports whether that makes a part.
func (r *run) deliver() bool {
	d := r.parts
	for _, fragment := range r.plan.Deferred {
		if d.sent[fragment.Index] || fragment.Parent != nil && !d.sent[fragment.Parent.Index] || r.awaits(fragment) {
			continue
		}
		// Writing a task can add more.
		for i := 0; i < len(d.tasks); i++ {
			if t := d.tasks[i]; t != nil && t.stage.Has(fragment) && t.scope.find(fragment).id != 0 {
				d.tasks[i] = nil
				r.perform(t, t.scope.find(fragment))
			}
		}
		for _, p := range d.pending[fragment.Index] {
			if p.id != 0 {
				d.open--
				r.writeCompleted(p)
			}
		}
		d.sent[fragment.Index] = true
		r.announce(fragment)
	}
	if d.open == 0 && len(d.incremental)+len(d.completed) == 0 {
		d.incremental = append(d.incremental, ',') // an empty list, so that the last part has a member
	}
	return len(d.incremental)+len(d.completed) > 0
}

// perform writes a task for one of its fragments. A null that would replace the object, which the client
// has already, fails all those fragments instead.
func (r *run) perform(t *task, by *pending) {
	w := r.newWriter(r.writer.out[:0])
	w.base, w.objectsWritten, w.stage, w.scope = -r.parts.bytes, r.parts.objects, t.stage, t.scope
	w.reportLoose()
	w.path = append(w.path, t.path...)
	result := failed
	if w.hasRoom() {
		result = w.fields(t.object, t.variant.Type.Name, t.variant.Outputs)
	}
	if !w.hasRoom() {
		if w.errors, w.indirect, result = w.errors[:0], w.indirect[:0], failed; by.failure != nil {
			return
		}
		w.report(note{fault: faultOf(r.exceeded)})
	}
	errs := w.allErrors()
	if result != written {
		w.out, w.found = append(w.out[:0], "null"...), nil
		for _, fragment := range t.stage.Fragments {
			p := t.scope.find(fragment)
			p.failure = append(p.failure, errs...)
		}
	}
	r.keepFound()
	r.writeIncrement(by, t.path, w.out, errs, result == written)
}
