package transport

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/internal/kernel/memory"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// smallBody is the most that a request may hold in memory while it waits for its turn.
const smallBody = 64 << 10

// mediumBody is the most that it may hold while it waits for memory.
const mediumBody = 1 << 20

// serveRequest answers GraphQL over HTTP, with one response or with a stream.
func (s *Server) serveRequest(w http.ResponseWriter, r *http.Request) {
	accept := parseAccept(r.Header)
	buffer := getBuffer()
	defer putBuffer(buffer)

	c := s.begin(r.Context(), r.Header)
	var response []byte
	refusal := c.receive(w, r, accept, buffer)
	if operation, ok := c.operation.(wire.Parter); ok && refusal == nil {
		s.serveParts(w, accept.parts, c, operation)
		return
	}
	if refusal == nil {
		response, refusal = c.run((*buffer)[:0])
	}
	c.end(response, refusal)
	if response != nil {
		*buffer = response
	}

	switch {
	case refusal != nil:
		s.refuseUnread(w, r, accept, refusal)
	case c.isSubscription():
		*buffer = nil // a stream is long, and has no use for it
		s.serveStream(w, r, accept.stream, c)
	case accept.json:
		s.respond(w, r, accept, http.StatusOK, response)
	default:
		accept.single().writeSingle(w, response)
	}
}

// receive takes an HTTP request as far as a prepared operation.
func (c *call) receive(w http.ResponseWriter, r *http.Request, accept accept, buffer *[]byte) (refusal *wire.Refusal) {
	if !c.server.options.AllowAnonymous || first(r.Header, "Authorization") != "" {
		if c.Identity, refusal = c.server.authenticate(c.ctx, r.Header); refusal != nil {
			return refusal
		}
	}
	if !accept.json && accept.single() == nil {
		return wire.Refuse(http.StatusNotAcceptable, wire.CodeBadRequest,
			"the Accept header must allow application/graphql-response+json or application/json")
	}
	// Some clients offer to take an event stream with every query, so that alone says nothing.
	lane := requestLane
	if !accept.json && accept.stream != nil || accept.stream == multipart {
		lane = streamLane
	}

	if r.Method == http.MethodGet {
		refusal = c.decodeURL(r.URL.RawQuery)
	} else if refusal = c.readBody(w, r, lane, buffer); refusal == nil {
		refusal = c.decodeBody(*buffer)
	}
	if refusal != nil {
		return refusal
	}
	c.allowParts(accept.format)
	if refusal := c.prepare(lane); refusal != nil {
		return refusal
	}

	switch kind := c.operation.Kind(); {
	case kind == ast.Mutation && r.Method == http.MethodGet:
		w.Header().Set("Allow", http.MethodPost)
		return wire.Refuse(http.StatusMethodNotAllowed, wire.CodeBadRequest, "send mutations with POST")
	case kind == ast.Subscription && accept.stream == nil:
		return wire.Refuse(http.StatusNotAcceptable, wire.CodeBadRequest,
			"a subscription needs a WebSocket, or an Accept header with text/event-stream or multipart/mixed;subscriptionSpec=1.0")
	}
	return nil
}

func (c *call) readBody(w http.ResponseWriter, r *http.Request, lane lane, buffer *[]byte) *wire.Refusal {
	// A page of another site can send forms and plain text without asking first, but not JSON.
	mediaType, parameters := splitEntry(first(r.Header, "Content-Type"))
	charset := strings.ToLower(parameter(parameters, "charset"))
	if mediaType != "application/json" || charset != "" && charset != "utf-8" && charset != "utf8" {
		return wire.Refuse(http.StatusUnsupportedMediaType, wire.CodeBadRequest, "the Content-Type must be application/json, in UTF-8")
	}
	if coding := first(r.Header, "Content-Encoding"); coding != "" && !strings.EqualFold(coding, "identity") {
		return wire.Refuse(http.StatusUnsupportedMediaType, wire.CodeBadRequest, "the body must not be compressed")
	}
	limit := int64(c.server.options.Limits.BodyBytes)
	if r.ContentLength > limit {
		return c.server.bodyTooLarge()
	}
	if r.ContentLength < 0 || r.ContentLength > smallBody {
		if refusal := c.admit(lane); refusal != nil {
			return refusal
		}
	}

	var source io.Reader = r.Body
	if r.ContentLength < 0 {
		source, c.reservedText = c.memory.Reader(c.ctx, http.MaxBytesReader(w, r.Body, limit), memory.PerByte), int(limit)
	} else if r.ContentLength > mediumBody {
		c.reservedText = int(r.ContentLength)
		if refusal := c.reserve(c.reservedText * memory.PerByte); refusal != nil {
			return refusal
		}
	}
	// net/http clears this deadline at the end of the body.
	deadline, _ := c.ctx.Deadline()
	_ = http.NewResponseController(w).SetReadDeadline(deadline)
	body := bytes.NewBuffer((*buffer)[:0])
	_, err := body.ReadFrom(source)
	*buffer = body.Bytes()
	if err == nil {
		return nil
	}
	if errors.As(err, new(*http.MaxBytesError)) {
		return c.server.bodyTooLarge()
	}
	if problem, ok := errors.AsType[*gqlerror.Error](err); ok {
		return outOfMemory(problem)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &wire.Refusal{Status: http.StatusRequestTimeout, Errors: c.server.outOfTime.Errors}
	}
	return badRequest("the body was cut short")
}

func (s *Server) bodyTooLarge() *wire.Refusal {
	return exceeded(http.StatusRequestEntityTooLarge, "the request's size", "body_bytes", s.options.Limits.BodyBytes)
}

// refuseUnread answers at once, and then reads on in a large body for a short while. Many clients
// read nothing until they have sent everything, and would see only a broken connection.
func (s *Server) refuseUnread(w http.ResponseWriter, r *http.Request, accept accept, refusal *wire.Refusal) {
	if r.ContentLength >= 0 && r.ContentLength <= smallBody {
		s.refuse(w, r, accept, refusal)
		return
	}
	if r.ProtoMajor == 1 {
		w.Header().Set("Connection", "close") // which also stops net/http from waiting for the body first
	}
	s.refuse(w, r, accept, refusal)
	controller := http.NewResponseController(w)
	if controller.Flush() == nil && controller.SetReadDeadline(time.Now().Add(s.options.timing.farewell)) == nil {
		_, _ = io.Copy(io.Discard, r.Body) // however it ends, the answer has gone out
	}
}
