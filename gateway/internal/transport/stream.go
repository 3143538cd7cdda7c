package transport

import (
	"context"
	"net/http"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// framing is a way to send many responses in one HTTP body.
type framing struct {
	contentType string
	opening     []byte
	heartbeat   []byte
	completion  []byte
	next        func(response []byte) []byte
	failure     func(refusal *wire.Refusal) []byte
}

// eventStream is graphql-sse, in its distinct connections mode.
var eventStream = &framing{
	contentType: "text/event-stream; charset=utf-8",
	opening:     []byte(":\n\n"),
	heartbeat:   []byte(":\n\n"),
	completion:  []byte(completeEvent),
	next:        nextEvent,
	failure: func(refusal *wire.Refusal) []byte {
		event := nextEvent(errorResponse(refusal))
		if retryable(refusal) {
			return event // clients reconnect when a stream ends without `complete`
		}
		return append(event, completeEvent...)
	},
}

// A browser's EventSource ignores an event that has no data line.
const completeEvent = "event: complete\ndata:\n\n"

func nextEvent(response []byte) []byte { return enclose("event: next\ndata: ", response, "\n\n") }

// Each part is sent with the boundary that follows it, because a client acts on a part only then.
const (
	partHead   = "\r\nContent-Type: application/json\r\n\r\n"
	partEnd    = "\r\n--graphql"
	emptyPart  = partHead + "{}" + partEnd
	noMorePart = "--\r\n"
)

// multipart is Apollo's multipart subscription protocol.
var multipart = &framing{
	contentType: `multipart/mixed; boundary="graphql"; subscriptionSpec="1.0"`,
	opening:     []byte(partEnd + emptyPart),
	heartbeat:   []byte(emptyPart),
	completion:  []byte(noMorePart),
	next: func(response []byte) []byte {
		return enclose(partHead+`{"payload":`, response, "}"+partEnd)
	},
	failure: func(refusal *wire.Refusal) []byte {
		return enclose(partHead+`{"payload":null,"errors":`, errorList(refusal), "}"+partEnd+noMorePart)
	},
}

func (f *framing) writeHeader(w http.ResponseWriter) {
	header := w.Header()
	header.Set("Content-Type", f.contentType)
	// Proxies must neither compress nor buffer, or events would wait for one another.
	header.Set("Cache-Control", "no-cache, no-store, no-transform")
	header.Set("X-Accel-Buffering", "no")
	w.WriteHeader(http.StatusOK)
}

// writeSingle sends a stream of one response.
func (f *framing) writeSingle(w http.ResponseWriter, response []byte) {
	f.writeHeader(w)
	for _, message := range [][]byte{f.opening, f.next(response), f.completion} {
		_, _ = w.Write(message) // a client that has left cannot be told
	}
}

// responseLink is the link of an HTTP response.
type responseLink struct {
	*http.ResponseController
	writer http.ResponseWriter
	cancel context.CancelCauseFunc
}

func (l *responseLink) send(message []byte, more bool) error {
	if _, err := l.writer.Write(message); err != nil || more {
		return err
	}
	return l.Flush()
}

func (l *responseLink) drop() { l.cancel(nil) }

// serveStream sends the events of a subscription that is ready to run.
func (s *Server) serveStream(w http.ResponseWriter, r *http.Request, framing *framing, c *call) {
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	out := s.newOutbox(&responseLink{ResponseController: http.NewResponseController(w), writer: w, cancel: cancel})
	framing.writeHeader(w)
	out.post(framing.opening)
	out.keepAlive(framing.heartbeat)

	defer onExpiry(c.Identity, func() { cancel(errExpired) })()
	defer context.AfterFunc(s.stopping, func() {
		cancel(errRestarting)
		out.hurry()
	})()
	last := framing.completion
	if refusal := c.stream(ctx, out, framing.next); refusal != nil {
		last = framing.failure(refusal)
	}
	out.close(last)
}
