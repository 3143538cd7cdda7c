package upstream

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"os"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/rungraph/rungraph/gateway/internal/execute"
)

var (
	errMalformed = errors.New("the response is not well-formed HTTP/1")
	// errUnanswered wraps an error that came before the first byte of an answer.
	errUnanswered = errors.New("no answer")
)

// postDirect sends a query over plain HTTP/1.1, on the caller's goroutine. This is the gateway's
// hottest path, and net/http spends two more goroutines and many allocations on each call;
// BenchmarkFetch compares them.
func (r *Remote) postDirect(ctx context.Context, call *execute.Call, deadline time.Time, dst []byte) (int, []byte, error) {
	if conn := r.direct.take(); conn != nil {
		status, response, err := r.exchange(ctx, conn, call, deadline, dst)
		if !errors.Is(err, errUnanswered) || errors.Is(err, os.ErrDeadlineExceeded) {
			return status, response, err
		}
		// The subgraph has closed this connection, and so most likely the older ones too.
		r.direct.closeIdle()
	}
	conn, err := r.direct.dial(ctx, deadline)
	if err != nil {
		return 0, nil, err
	}
	return r.exchange(ctx, conn, call, deadline, dst)
}

// exchange makes one call on conn, and then returns it to the pool or closes it.
func (r *Remote) exchange(ctx context.Context, conn *connection, call *execute.Call, deadline time.Time, dst []byte) (int, []byte, error) {
	r.encode(ctx, conn, call)
	_ = conn.SetDeadline(deadline) // if the connection is closed, the write says so
	stop := context.AfterFunc(ctx, conn.interrupt)

	// A subgraph can refuse a long request before it has read it, so a failed write is still read.
	_, writeErr := conn.Write(conn.request)
	head, dst, err := readResponse(conn.reader, dst, r.ResponseBytes)

	if stop() && writeErr == nil && err == nil && !head.last && conn.reader.Buffered() == 0 {
		r.direct.put(conn)
	} else {
		_ = conn.Close()
	}
	return head.status, dst, err
}

func (r *Remote) encode(ctx context.Context, conn *connection, call *execute.Call) {
	request := append(conn.request[:0], r.direct.head...)
	add := func(name, value string) {
		request = append(append(append(append(request, name...), ": "...), value...), "\r\n"...)
	}
	r.forwarded(call, add)
	if !slices.Contains(r.Forward, "User-Agent") {
		add("User-Agent", userAgent)
	}
	if trace.SpanContextFromContext(ctx).IsValid() {
		carrier := propagation.MapCarrier{}
		propagation.TraceContext{}.Inject(ctx, carrier)
		for name, value := range carrier {
			add(name, value)
		}
	}
	conn.body = appendRequest(conn.body[:0], call)
	request = strconv.AppendInt(append(request, "Content-Length: "...), int64(len(conn.body)), 10)
	conn.request = append(append(request, "\r\n\r\n"...), conn.body...)
}

// head is what the status line and headers of a response say of its body.
type head struct {
	status int
	// length is negative when it is not given.
	length  int
	chunked bool
	// last is set when the connection carries nothing after this response.
	last bool
}

// readResponse reads one response, and appends its body to dst.
func readResponse(reader *bufio.Reader, dst []byte, limit int) (head, []byte, error) {
	if _, err := reader.Peek(1); err != nil {
		return head{}, nil, fmt.Errorf("%w: %w", errUnanswered, err)
	}
	lines := lineReader{reader: reader, left: maxHeadBytes}
	h, err := lines.head()
	for err == nil && h.status < http.StatusOK {
		h, err = lines.head()
	}
	switch {
	case err != nil:
	case h.status == http.StatusRequestTimeout:
		// Some servers say this to an idle connection as they close it.
		err = fmt.Errorf("%w: HTTP %d", errUnanswered, h.status)
	case h.status == http.StatusNoContent || h.status == http.StatusNotModified:
	case h.chunked:
		dst, err = appendAll(dst, httputil.NewChunkedReader(reader), limit)
		for more := err == nil; more; { // trailers
			var line []byte
			line, err = lines.next()
			more = len(line) > 0
		}
	case h.length > limit:
		err = errTooLarge
	case h.length >= 0:
		start := len(dst)
		dst = slices.Grow(dst, h.length)[:start+h.length]
		_, err = io.ReadFull(reader, dst[start:])
	default:
		h.last = true
		dst, err = appendAll(dst, reader, limit)
	}
	return h, dst, err
}

// lineReader reads the lines of a response outside its body, up to a total size.
type lineReader struct {
	reader *bufio.Reader
	left   int
}

// next returns a line that is valid until the next read.
func (l *lineReader) next() ([]byte, error) {
	var long []byte
	for {
		line, err := l.reader.ReadSlice('\n')
		if l.left -= len(line); l.left < 0 {
			return nil, errMalformed
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			long = append(long, line...)
			continue
		case err != nil:
			return nil, err
		case long != nil:
			line = append(long, line...)
		}
		return bytes.TrimSuffix(line[:len(line)-1], []byte("\r")), nil
	}
}

func (l *lineReader) head() (head, error) {
	line, err := l.next()
	if err != nil {
		return head{}, err
	}
	version, rest, _ := bytes.Cut(line, []byte(" "))
	code, _, _ := bytes.Cut(rest, []byte(" "))
	old := string(version) == "HTTP/1.0"
	h := head{status: digits(code), length: -1, last: old}
	if h.status < 100 || len(code) != 3 || !old && string(version) != "HTTP/1.1" {
		return h, errMalformed
	}
	for {
		if line, err = l.next(); len(line) == 0 {
			if h.chunked && (h.length >= 0 || old) {
				err = errMalformed // its end is ambiguous
			}
			return h, err
		}
		if !h.note(line) {
			return h, errMalformed
		}
	}
}

// note takes in one header line, and reports whether it is acceptable.
func (h *head) note(line []byte) bool {
	name, value, found := bytes.Cut(line, []byte(":"))
	is := func(text []byte, want string) bool {
		return len(text) == len(want) && bytes.EqualFold(text, []byte(want))
	}
	value = bytes.Trim(value, " \t")
	switch {
	case !found || len(name) == 0 || name[0] <= ' ' || name[len(name)-1] <= ' ':
		return false
	case is(name, "Content-Length"):
		earlier := h.length
		h.length = digits(value)
		return h.length >= 0 && (earlier < 0 || earlier == h.length)
	case is(name, "Transfer-Encoding"):
		h.chunked = is(value, "chunked")
		return h.chunked
	case is(name, "Connection"):
		h.last = h.last || !is(value, "keep-alive")
	}
	return true
}

// digits returns the value of a decimal number without a sign, or -1.
func digits(text []byte) int {
	n, err := strconv.ParseUint(string(text), 10, strconv.IntSize-1)
	if err != nil {
		return -1
	}
	return int(n)
}
