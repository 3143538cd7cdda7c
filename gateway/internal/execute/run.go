package execute

import (
	"errors"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel/trace"

	"github.com/rungraph/rungraph/gateway/internal/plan"
	"github.com/rungraph/rungraph/internal/kernel/limits"
)

const (
	// maxPooledBytes keeps one huge answer from pinning its memory.
	maxPooledBytes = 1 << 20
	valueBytes     = int(unsafe.Sizeof(value{}))
	// A run may hold twice limits.response_bytes in values, but no fewer than minValues, so that a
	// small limit refuses only answers that exceed it, and no more than maxValues can index.
	minValues = 1 << 20
	maxValues = math.MaxInt32
)

var errOverLimit = errors.New("a limit is exceeded")

// run is one execution of a plan, with buffers that later runs reuse. One goroutine owns it;
// others only carry its calls.
type run struct {
	*Executor
	Request
	arena
	plan *plan.Plan
	// audience is set only for an event of a subscription.
	audience audience
	started  time.Time
	root     value
	// calls is indexed by fetch.
	calls []call
	// ready holds the fetches that wait for nothing, and held those that wait for a lull.
	ready, held []*plan.Fetch
	// unstarted counts the fetches that are neither sent nor skipped, and flying those under way.
	unstarted, flying int
	landed            chan *call
	// halted means that a mutation has made the data null.
	halted bool
	// loose holds the errors that belong to no one value.
	loose []note

	objects, merges, represented, bytes int
	valueLimit                          int
	// exceeded is the first limit that was passed. It ends the run.
	exceeded *gqlerror.Error

	seen   internTable
	writer writer
	event  []byte
	// parts is nil for a response in one piece.
	parts *parts
}

// call is a fetch in one run.
type call struct {
	fetch   *plan.Fetch
	waiting int
	batches []batchState
	// groups is set for a fetch with a context.
	groups []*contextGroup
	// flying means that another goroutine has the call, and ended that its answer is merged, or that none will come.
	flying, ended bool

	request         Call
	variables, body []byte
	err             error
	started         time.Time
	took            time.Duration
	span            trace.Span

	// causes says why the fetch's slots can be absent: it failed, or one that it needed did.
	causes []note
	result result
}

func (e *Executor) begin(p *plan.Plan, request Request) *run {
	r := e.runs.Get().(*run)
	r.Request, r.plan, r.unstarted = request, p, len(p.Fetches)
	r.objects, r.merges, r.represented, r.bytes, r.halted = 0, 0, 0, 0, false
	r.valueLimit = min(max(e.limits.ResponseBytes/valueBytes*2, minValues), maxValues)
	if request.Explain {
		r.started = time.Now()
	}
	r.reset()
	r.root = r.newObject(p.Root)
	r.calls = resize(r.calls, len(p.Fetches))
	for i, fetch := range p.Fetches {
		c := &r.calls[i]
		*c = call{fetch: fetch, waiting: len(fetch.After), batches: resize(c.batches, len(fetch.Batches)), variables: c.variables, body: c.body}
		for j := range c.batches {
			c.batches[j] = batchState{targets: c.batches[j].targets[:0]}
		}
	}
	if cap(r.landed) < len(p.Fetches) {
		r.landed = make(chan *call, len(p.Fetches))
	}
	return r
}

// resize keeps what lies beyond the old length, for its buffers.
func resize[T any](items []T, n int) []T {
	return slices.Grow(items[:cap(items)], max(0, n-cap(items)))[:n]
}

func (r *run) release() {
	size := (cap(r.values)+cap(r.pending))*valueBytes + cap(r.event) + cap(r.writer.errors) + cap(r.writer.indirect)
	for i := range cap(r.calls) {
		c := &r.calls[:cap(r.calls)][i]
		size += cap(c.body) + cap(c.variables)
		c.request, c.span, c.groups = Call{}, nil, nil
	}
	if size <= maxPooledBytes {
		r.Request, r.audience, r.plan, r.loose, r.exceeded, r.writer.out = Request{}, audience{}, nil, nil, nil, nil
		r.parts, r.writer.found = nil, nil
		r.runs.Put(r)
	}
}

func (r *run) text(scalar value) []byte { return r.calls[scalar.fetch].body[scalar.start:scalar.end] }

func (r *run) withinLimits() bool {
	if r.objects > r.limits.Objects {
		r.exceedObjects()
	}
	if max(len(r.values)+len(r.pending), r.merges, r.represented) > r.valueLimit {
		r.exceedBytes()
	}
	return r.exceeded == nil
}

func (r *run) exceedObjects() {
	if r.exceeded == nil {
		r.exceeded = limits.Exceeded("the number of objects in the answer", "objects", r.limits.Objects)
	}
}

func (r *run) exceedBytes() {
	if r.exceeded == nil {
		r.exceeded = limits.Exceeded("the size of the answer in bytes", "response_bytes", r.limits.ResponseBytes)
	}
}
