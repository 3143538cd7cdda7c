package upstream

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/rungraph/rungraph/gateway/internal/execute"
)

const (
	acceptedTypes = "application/graphql-response+json, application/json;q=0.9"
	userAgent     = "rungraph"
	// maxHeadBytes bounds the status line and headers of a response.
	maxHeadBytes = 64 << 10
)

// silence is how long an HTTP/2 connection may say nothing before it is pinged, and how long it then has to answer.
var silence = 5 * time.Second

var dialer = net.Dialer{Timeout: 5 * time.Second}

func newStandardClient() *http.Client {
	return &http.Client{
		// A redirect would take the caller's token to an address that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            dialer.DialContext,
			ForceAttemptHTTP2:      true,
			HTTP2:                  &http.HTTP2Config{SendPingTimeout: silence, PingTimeout: silence},
			TLSHandshakeTimeout:    10 * time.Second,
			MaxIdleConnsPerHost:    maxFetches,
			MaxResponseHeaderBytes: maxHeadBytes,
			// Node closes an idle connection after 5 s. A mutation that met that close on its way
			// would have an unknown outcome.
			IdleConnTimeout: 4 * time.Second,
		},
	}
}

// outgoingHeader returns the forwarded headers, with the trace context.
func (r *Remote) outgoingHeader(ctx context.Context, call *execute.Call) http.Header {
	header := r.forwardedHeader(call)
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(header))
	if header["User-Agent"] == nil {
		header.Set("User-Agent", userAgent)
	}
	return header
}

// postStandard sends a call with net/http, which speaks TLS, HTTP/2 and to proxies, and which
// notices when an idle connection closes.
func (r *Remote) postStandard(ctx context.Context, call *execute.Call, deadline time.Time, dst []byte) (int, []byte, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(traced, http.MethodPost, r.url, bytes.NewReader(appendRequest(nil, call)))
	if err != nil {
		return 0, nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	// With a way to rewind the body, net/http would by itself repeat a POST that has an Idempotency-Key.
	request.GetBody = nil
	request.Header = r.outgoingHeader(ctx, call)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", acceptedTypes)

	response, err := r.standard.Do(request)
	if err != nil {
		if !connected.Load() {
			err = fmt.Errorf("%w: %w", errUnreachable, err)
		}
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.ContentLength > int64(r.ResponseBytes) {
		return 0, nil, errTooLarge
	}
	dst, err = appendAll(dst, response.Body, r.ResponseBytes)
	return response.StatusCode, dst, err
}

// appendAll appends what is left in source, unless that is more than limit.
func appendAll(dst []byte, source io.Reader, limit int) ([]byte, error) {
	for start := len(dst); ; {
		dst = slices.Grow(dst, bytes.MinRead)
		n, err := source.Read(dst[len(dst):cap(dst)])
		dst = dst[:len(dst)+n]
		switch {
		case len(dst)-start > limit:
			return nil, errTooLarge
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a connection that broke
			return dst, nil
		case err != nil:
			return nil, err
		}
	}
}
