package transport

import (
	"net/http"
	"slices"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// The framings of an answer in parts over multipart HTTP.
var (
	multipart2022 = multipartOf("deferSpec=20220824")
	multipartV02  = multipartOf("incrementalSpec=v0.2")
)

func multipartOf(spec string) *framing {
	next := func(part []byte) []byte { return enclose(partHead, part, partEnd) }
	return &framing{
		contentType: `multipart/mixed; boundary="graphql"; ` + spec, opening: []byte(partEnd), completion: []byte(noMorePart), next: next,
	}
}

// allowParts lets the engine defer. Clients that cannot set headers choose the format in the request's extensions.
func (c *call) allowParts(format wire.Parts) {
	if c.Parts = format; len(c.Extensions) == 0 || format != wire.Parts2022 {
		return
	}
	if spec := member(c.Extensions, "incrementalSpec"); spec != nil && isString(spec) {
		c.Parts, _ = formatOf(unquote(spec))
	}
}

// runInParts sends each part of a prepared operation, within its time limit, and ends the call.
// After a refusal the parts are incomplete.
func (c *call) runInParts(operation wire.Parter, send func(part []byte) error) (refusal *wire.Refusal) {
	var first []byte
	defer func() { c.end(first, refusal) }()
	defer c.server.rescue(c.ctx, &refusal)
	err := operation.ExecuteInParts(c.ctx, func(part []byte) error {
		if first == nil {
			first = slices.Clone(part)
		}
		return send(part)
	})
	if err != nil {
		return errCancelled
	}
	return nil
}

func (s *Server) serveParts(w http.ResponseWriter, framing *framing, c *call, operation wire.Parter) {
	if framing == multipart2022 && c.Parts == wire.PartsV02 {
		framing = multipartV02
	}
	link := &responseLink{ResponseController: http.NewResponseController(w), writer: w}
	deadline, _ := c.ctx.Deadline()
	_ = link.SetWriteDeadline(deadline.Add(s.options.timing.write)) // without one, a client that leaves still ends the call
	framing.writeHeader(w)
	_ = link.send(framing.opening, true) // the next write fails too
	if c.runInParts(operation, func(part []byte) error { return link.send(framing.next(part), false) }) != nil {
		panic(http.ErrAbortHandler) // so that the client cannot take what it has for the whole
	}
	_ = link.send(framing.completion, false) // a client that has left cannot be told
}
