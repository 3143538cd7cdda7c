package transport

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"go.opentelemetry.io/otel/trace"

	"github.com/rungraph/rungraph/internal/kernel/memory"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// call is one request on any protocol, from its arrival until it is answered or its stream begins.
type call struct {
	params
	server   *Server
	ctx      context.Context
	cancel   context.CancelFunc
	unlink   func() bool
	span     trace.Span
	began    time.Time
	admitted bool
	memory   *memory.Account
	// reservedText is the bytes of the body whose memory was reserved as they were read.
	reservedText int
	operation    wire.Operation
}

// begin starts the clock and the span of a request. end must follow.
func (s *Server) begin(ctx context.Context, header http.Header) *call {
	c := &call{server: s, began: time.Now()}
	c.Header = header
	ctx, c.span = s.telemetry.startSpan(ctx, header)
	ctx, c.memory = memory.Process().Open(ctx)
	c.ctx, c.cancel = context.WithDeadlineCause(ctx, c.began.Add(s.options.Limits.Time), s.outOfTime)
	c.unlink = context.AfterFunc(s.aborted, c.cancel)
	return c
}

// end records the outcome: a response, a refusal, or neither for a stream that begins.
func (c *call) end(response []byte, refusal *wire.Refusal) {
	if c.admitted {
		c.server.tenants.release(tenantOf(&c.Request))
	}
	c.server.telemetry.record(c, response, refusal)
	c.memory.Close()
	c.unlink()
	c.cancel()
}

func (s *Server) authenticate(ctx context.Context, header http.Header) (identity *wire.Identity, refusal *wire.Refusal) {
	if s.options.Authenticate == nil {
		return nil, nil
	}
	defer s.rescue(ctx, &refusal)
	identity, err := s.options.Authenticate(ctx, first(header, "Authorization"))
	if err == nil {
		return identity, nil
	}
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return nil, refusal
	}
	return nil, wire.Refuse(http.StatusUnauthorized, wire.CodeUnauthenticated, "%v", err)
}

// reserve waits for memory.
func (c *call) reserve(bytes int) *wire.Refusal { return outOfMemory(c.memory.Reserve(c.ctx, bytes)) }

func outOfMemory(problem *gqlerror.Error) *wire.Refusal {
	if problem == nil {
		return nil
	}
	return &wire.Refusal{Status: http.StatusServiceUnavailable, Errors: gqlerror.List{problem}}
}

// admit waits for the tenant's turn, unless the call already has it.
func (c *call) admit(lane lane) *wire.Refusal {
	if c.admitted {
		return nil
	}
	refusal := c.server.tenants.admit(c.ctx, tenantOf(&c.Request), lane)
	c.admitted = refusal == nil
	return refusal
}

// prepare finds the request's document and has the engine check it, in the tenant's turn.
func (c *call) prepare(lane lane) (refusal *wire.Refusal) {
	if refusal := c.admit(lane); refusal != nil {
		return refusal
	}
	text := max(0, len(c.Query)+len(c.Variables)-c.reservedText)
	if refusal := c.reserve(text*memory.PerByte + memory.OfJSON(c.Variables)); refusal != nil {
		return refusal
	}
	persistAs, refusal := c.server.documents.resolve(&c.params)
	if refusal != nil {
		return refusal
	}
	defer c.server.rescue(c.ctx, &refusal)
	operation, err := c.server.engine.Prepare(c.ctx, &c.Request)
	if err != nil {
		return c.server.refusalOf(c.ctx, err)
	}
	c.operation = operation
	if persistAs != "" {
		c.server.documents.persist(&c.params, persistAs)
	}
	return nil
}

// run answers a prepared query or mutation by appending to dst. For a subscription it returns no
// response, and takes one of the tenant's places, which stream gives back.
func (c *call) run(dst []byte) (response []byte, refusal *wire.Refusal) {
	if c.isSubscription() {
		if c.server.stopping.Err() != nil {
			return nil, errRestarting
		}
		return nil, c.server.tenants.subscribe(tenantOf(&c.Request))
	}
	defer c.server.rescue(c.ctx, &refusal)
	response = c.operation.Execute(c.ctx, dst)
	if c.ctx.Err() != nil && interruption(c.ctx) == c.server.outOfTime {
		response = withError(response, c.server.outOfTime)
	}
	return response, nil
}

func (c *call) isSubscription() bool { return c.operation.Kind() == ast.Subscription }

// withError adds a limit's error to a response that has errors, none of which names that limit.
func withError(response []byte, limit *wire.Refusal) []byte {
	list := errorsOf(response)
	setting, _ := limit.Errors[0].Extensions["setting"].(string)
	if list == nil || bytes.Contains(list, []byte(setting)) {
		return response
	}
	addition := errorList(limit)[1:]
	addition[len(addition)-1] = ','
	return slices.Insert(response, cap(response)-cap(list)+1, addition...)
}

// stream runs a subscription, and posts each response as frame wraps it. It returns nil only when
// the stream reached its own end with every event posted.
func (c *call) stream(ctx context.Context, out *outbox, frame func(response []byte) []byte) (refusal *wire.Refusal) {
	s := c.server
	defer s.tenants.unsubscribe(tenantOf(&c.Request))
	s.telemetry.subscriptions.add(ctx, 1)
	defer s.telemetry.subscriptions.add(ctx, -1)
	defer s.rescue(ctx, &refusal)

	var undelivered error
	err := c.operation.Subscribe(ctx, func(response []byte) error {
		if undelivered == nil {
			undelivered = out.awaitRoom(ctx, s.options.timing.stall)
		}
		if undelivered == nil {
			out.post(frame(response))
		}
		return undelivered
	})
	switch {
	case ctx.Err() != nil:
		return interruption(ctx)
	case errors.Is(undelivered, errStalled):
		return exceeded(0, "the subscriber stopped reading, and its backlog", "queued_events", s.options.Limits.QueuedEvents)
	case undelivered != nil:
		return errCancelled
	case err != nil:
		return s.refusalOf(ctx, err)
	}
	return nil
}

// onExpiry calls expire when the identity's token runs out, unless stop is called first.
func onExpiry(identity *wire.Identity, expire func()) (stop func() bool) {
	if identity == nil || identity.Expires.IsZero() {
		return func() bool { return true }
	}
	return time.AfterFunc(time.Until(identity.Expires), expire).Stop
}

func hasExpired(identity *wire.Identity) bool {
	return !identity.Expires.IsZero() && !time.Now().Before(identity.Expires)
}
