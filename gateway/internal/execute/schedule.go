package execute

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/gateway/internal/scan"
	"github.com/rungraph/rungraph/internal/kernel/memory"
)

// drive sends each fetch as soon as those that it waits for have ended, until none is left.
func (r *run) drive(ctx context.Context) {
	for r.advance(ctx) {
	}
}

// advance starts a fetch or waits for one to end, and reports whether there was any to do that with.
func (r *run) advance(ctx context.Context) bool {
	var c *call
	switch {
	case len(r.ready) > 0:
		c = r.start(ctx)
	case len(r.held) > 0 && r.resume():
	case r.flying > 0:
		c = <-r.landed
		r.flying, c.flying = r.flying-1, false
	default:
		return false
	}
	if c != nil {
		r.absorb(ctx, c)
		r.telemetry.end(ctx, c)
		r.finish(c)
	}
	return true
}

// resume makes ready the held fetches that nothing under way can help: only the first part and their own stage can.
func (r *run) resume() bool {
	r.held = slices.DeleteFunc(r.held, func(fetch *plan.Fetch) bool {
		for i := range r.calls {
			if c := &r.calls[i]; c.flying && (c.fetch.Stage == nil || c.fetch.Stage == fetch.Stage) {
				return false
			}
		}
		r.ready = append(r.ready, fetch)
		return true
	})
	return len(r.ready) > 0
}

// start takes the next ready fetch. If nothing else could start while it is under way, it makes
// the call on this goroutine and returns it.
func (r *run) start(ctx context.Context) *call {
	c := &r.calls[r.ready[0].ID]
	r.ready = slices.Delete(r.ready, 0, 1)
	r.unstarted--
	if !r.isWanted(c) {
		r.finish(c)
		return nil
	}
	c.request = newCall(r.plan, c.fetch, r.Request, c.variables)
	if c.groups != nil {
		c.request.Query = c.fetch.Context.Document(len(c.groups))
		c.request.QueryJSON = scan.AppendString(nil, c.request.Query)
	}
	if len(r.ready) == 0 && (r.flying == 0 || r.unstarted == 0) && r.parts == nil {
		r.send(ctx, c)
		return c
	}
	r.flying, c.flying = r.flying+1, true
	go func() {
		r.send(ctx, c)
		r.landed <- c
	}()
	return nil
}

func (r *run) isWanted(c *call) bool {
	switch fetch := c.fetch; {
	case fetch.Standby:
		return r.calls[fetch.After[0].ID].result == unanswered && r.prepare(c)
	case len(fetch.Batches[0].Path) > 0 || !fetch.IsRoot():
		for _, earlier := range fetch.After {
			c.causes = append(c.causes, r.calls[earlier.ID].causes...)
		}
		c.causes = c.causes[:min(len(c.causes), maxNotes)]
	case r.halted || !r.holds(fetch.Guards):
		// The data is null whatever the later mutations would do.
		r.halted = true
		return false
	}
	return r.exceeded == nil && r.prepare(c) && r.exceeded == nil
}

func (r *run) send(ctx context.Context, c *call) {
	c.started = time.Now()
	defer func() {
		c.took = time.Since(c.started)
		if cause := recover(); cause != nil {
			c.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	body, err := r.fetch(r.telemetry.begin(ctx, c), c)
	if c.err = err; err == nil {
		c.body = body
	}
}

func (r *run) fetch(ctx context.Context, c *call) ([]byte, error) {
	if r.plan.Kind == ast.Subscription {
		return r.fetchShared(ctx, c)
	}
	return r.subgraphs[c.fetch.Subgraph.Index].Fetch(ctx, &c.request, c.body[:0])
}

// finish releases the fetches that wait for a call. After a failure they are held until all else
// has landed, since another subgraph that shares the field may yet bring their keys.
func (r *run) finish(c *call) {
	c.ended = true
	for _, next := range c.fetch.Before {
		if r.calls[next.ID].waiting--; r.calls[next.ID].waiting > 0 {
			continue
		}
		if c.result == unanswered && !next.Standby {
			r.held = append(r.held, next)
		} else {
			r.ready = append(r.ready, next)
		}
	}
}

// absorb merges a call's answer, or records why there is none.
func (r *run) absorb(ctx context.Context, c *call) {
	errs, causes := r.read(ctx, c)
	if causes != nil {
		c.result, c.causes = unanswered, causes
		return
	}
	if c.result = answered; len(errs) > 0 {
		c.result = answeredWithErrors
		r.pinErrors(c, errs)
	}
	for i, batch := range c.fetch.Batches {
		r.mergeBatch(batch, &c.batches[i])
	}
}

// bodyCopies is the memory that a byte of a subgraph's answer takes: as it came, parsed, and written again.
const bodyCopies = 4

// read returns the errors beside a call's data, or the causes of its having none that is usable.
func (r *run) read(ctx context.Context, c *call) (errs []reported, causes []note) {
	if c.err != nil {
		return nil, r.explain(ctx, c.fetch, c.err)
	}
	if r.bytes += len(c.body); r.bytes > min(r.limits.ResponseBytes, math.MaxInt32/2) {
		r.exceedBytes()
		return nil, outage(c.fetch, "sent too much")
	}
	if problem := memory.Of(ctx).Use(ctx, bodyCopies*len(c.body)); problem != nil {
		r.exceeded = problem
		return nil, outage(c.fetch, "sent too much")
	}
	if !utf8.Valid(c.body) {
		c.body = bytes.ToValidUTF8(c.body, []byte("\uFFFD"))
	}
	raw, err := r.parse(c)
	if err != nil {
		return nil, outage(c.fetch, "sent an answer that cannot be read: %v", err)
	}
	errs = readErrors(c.fetch, raw)
	c.ungroup(errs)
	for _, b := range c.batches {
		switch {
		case b.answer.kind == object:
		case b.answer.kind == list && len(r.members(b.answer)) == b.entities:
		case c.fetch.IsRoot() && slices.ContainsFunc(errs, func(err reported) bool { return len(err.path) > 0 }):
			// A non-null root field failed.
		case len(errs) > 0:
			return nil, notesOf(errs)
		case b.answer.kind == list:
			// Nothing tells which entities are left out, and a guess could show one's data as another's.
			return nil, outage(c.fetch, "returned %d entities for %d representations", len(r.members(b.answer)), b.entities)
		default:
			return nil, outage(c.fetch, "returned no data")
		}
	}
	return errs, nil
}
