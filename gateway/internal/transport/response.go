package transport

import (
	"bytes"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const (
	// compressFrom is about one packet: a smaller response would arrive no sooner.
	compressFrom = 1400
	// maxPooledBuffer keeps one huge response from staying in memory.
	maxPooledBuffer = 1 << 20
)

// Header values that every response shares.
var (
	plainJSON  = []string{"application/json; charset=utf-8"}
	modernJSON = []string{"application/graphql-response+json; charset=utf-8"}
	noStore    = []string{"no-store"}
	gzipCoding = []string{"gzip"}
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func getBuffer() *[]byte { return buffers.Get().(*[]byte) }

func putBuffer(buffer *[]byte) {
	if cap(*buffer) <= maxPooledBuffer {
		buffers.Put(buffer)
	}
}

type compressor struct {
	writer *gzip.Writer
	output bytes.Buffer
}

var compressors = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // only an unknown level fails
	return &compressor{writer: writer}
}}

// compress returns bytes that are valid until release.
func (c *compressor) compress(body []byte) []byte {
	c.output.Reset()
	c.writer.Reset(&c.output)
	_, _ = c.writer.Write(body) // a bytes.Buffer takes everything
	_ = c.writer.Close()
	return c.output.Bytes()
}

func (c *compressor) release() {
	if c.output.Cap() <= maxPooledBuffer {
		compressors.Put(c)
	}
}

func (s *Server) respond(w http.ResponseWriter, r *http.Request, accept accept, status int, body []byte) {
	header := w.Header()
	header["Content-Type"] = plainJSON
	if accept.modern {
		header["Content-Type"] = modernJSON
	}
	if r.Method == http.MethodGet {
		header["Cache-Control"] = noStore
	}
	if s.options.Compression && len(body) >= compressFrom {
		header["Vary"] = append(header["Vary"], "Accept-Encoding")
		if acceptsGzip(r.Header) {
			compressor := compressors.Get().(*compressor)
			defer compressor.release()
			body = compressor.compress(body)
			header["Content-Encoding"] = gzipCoding
		}
	}
	if len(body) > smallBody {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(max(s.options.timing.write, s.options.Limits.Time)))
	}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has left cannot be told
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, accept accept, refusal *wire.Refusal) {
	status := refusal.Status
	if (status == 0 || status == http.StatusOK) && !accept.json && accept.single() != nil {
		// Clients of a stream read no body of another type, so they are told inside one.
		accept.single().writeSingle(w, errorResponse(refusal))
		return
	}
	switch status {
	case 0:
		status = http.StatusOK
		if accept.modern {
			status = http.StatusBadRequest
		}
	case http.StatusUnauthorized:
		challenge := "Bearer"
		if first(r.Header, "Authorization") != "" {
			challenge += ` error="invalid_token"`
		}
		w.Header().Set("WWW-Authenticate", challenge)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	s.respond(w, r, accept, status, errorResponse(refusal))
}
