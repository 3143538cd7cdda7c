// Package upstream carries the gateway's calls to subgraphs: over HTTP and graphql-transport-ws,
// or in memory to those of its own process.
package upstream

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rungraph/rungraph/gateway/internal/execute"
)

// Options configures the client of one subgraph.
type Options struct {
	Name string
	// Forward holds the canonical names of the client's headers that the subgraph gets.
	Forward []string
	// Timeout bounds one fetch with its retries, and the opening of a subscription.
	Timeout time.Duration
	// Retries is how often a query is sent again. A mutation never is.
	Retries int
	// BreakerFailures fetches that fail in a row open the breaker; zero means that none do.
	// An open breaker lets one fetch through every BreakerCooldown.
	BreakerFailures int
	BreakerCooldown time.Duration
	ResponseBytes   int
	Log             *slog.Logger

	// heartbeat and backoff are shortened by tests.
	heartbeat, backoff time.Duration
}

// maxFetches run at once against one subgraph. An event that 5,000 subscribers each join with
// another subgraph would otherwise open as many connections to it.
const maxFetches = 512

// client is what local and remote subgraphs share.
type client struct {
	Options
	slots chan struct{}
}

func newClient(options Options) client {
	options.Log = cmp.Or(options.Log, slog.Default())
	options.heartbeat = cmp.Or(options.heartbeat, 15*time.Second)
	options.backoff = cmp.Or(options.backoff, 50*time.Millisecond)
	return client{Options: options, slots: make(chan struct{}, maxFetches)}
}

// acquire waits for one of the subgraph's slots. If it returns true, release must follow.
func (c *client) acquire(ctx context.Context, deadline time.Time) bool {
	select {
	case c.slots <- struct{}{}:
		return true
	default:
	}
	select {
	case c.slots <- struct{}{}:
		return true
	case <-ctx.Done():
	case <-time.After(time.Until(deadline)):
	}
	return false
}

func (c *client) release() { <-c.slots }

// forwarded yields the client's headers that the subgraph gets. It leaves out a value that is not
// legal in a header, as one from connection_init can be.
func (c *client) forwarded(call *execute.Call, yield func(name, value string)) {
	if call.Client == nil {
		return
	}
	for _, name := range c.Forward {
		for _, value := range call.Client.Header[name] {
			if !strings.ContainsFunc(value, isControl) {
				yield(name, value)
			}
		}
	}
}

func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }

func (c *client) forwardedHeader(call *execute.Call) http.Header {
	header := make(http.Header, len(c.Forward))
	c.forwarded(call, func(name, value string) { header[name] = append(header[name], value) })
	return header
}

// ownHeaders describe the gateway's own request, so a client's values would be false there.
var ownHeaders = []string{
	"Accept", "Accept-Encoding", "Connection", "Content-Encoding", "Content-Length", "Content-Type", "Expect", "Host",
	"Keep-Alive", "Proxy-Connection", "Te", "Traceparent", "Tracestate", "Trailer", "Transfer-Encoding", "Upgrade",
}

// Forwardable checks header names and returns them as Options.Forward wants them.
func Forwardable(names []string) ([]string, error) {
	var canonical []string
	for _, name := range names {
		key := http.CanonicalHeaderKey(name)
		if key == "" || strings.ContainsFunc(key, func(r rune) bool { return !isNameRune(r) }) {
			return nil, fmt.Errorf("%q is not the name of a header", name)
		}
		if slices.Contains(ownHeaders, key) || strings.HasPrefix(key, "Sec-Websocket-") {
			return nil, fmt.Errorf("%s cannot be forwarded, because the gateway sets it", key)
		}
		if !slices.Contains(canonical, key) {
			canonical = append(canonical, key)
		}
	}
	return canonical, nil
}

func isNameRune(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' || r == '_' || r == '.'
}
