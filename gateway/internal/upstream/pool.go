package upstream

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// sweepEvery is how often the connections that nothing needed in that time are closed.
const sweepEvery = 30 * time.Second

// pool holds the idle connections of postDirect. They have no goroutine, so nothing notices when
// the subgraph closes one: only a call that may be sent again can use them.
type pool struct {
	address string
	// head is the start of every request.
	head string

	mu sync.Mutex
	// idle is a stack, of which the first unused entries have not been taken since the last sweep.
	idle    []*connection
	unused  int
	sweeper *time.Timer
}

type connection struct {
	net.Conn
	reader *bufio.Reader
	// request and body are kept between calls for their memory.
	request, body []byte
	// interrupt makes any read or write fail at once.
	interrupt func()
}

// newPool returns nil for a target that takes more than plain HTTP/1.1.
func newPool(target *url.URL) *pool {
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: target})
	unusual := func(r rune) bool { return r <= ' ' || r > '~' }
	if target.Scheme != "http" || target.User != nil || proxy != nil || err != nil || strings.ContainsFunc(target.Host+target.RequestURI(), unusual) {
		return nil
	}
	return &pool{
		address: net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), "80")),
		head: "POST " + target.RequestURI() + " HTTP/1.1\r\nHost: " + target.Host +
			"\r\nContent-Type: application/json\r\nAccept: " + acceptedTypes + "\r\n",
	}
}

func (p *pool) dial(ctx context.Context, deadline time.Time) (*connection, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	conn, err := dialer.DialContext(ctx, "tcp", p.address)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	return &connection{
		Conn:      conn,
		reader:    bufio.NewReaderSize(conn, 16<<10),
		interrupt: func() { _ = conn.SetDeadline(time.Unix(1, 0)) },
	}, nil
}

// take returns the connection that was used last, or nil.
func (p *pool) take() *connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return nil
	}
	conn := p.idle[last]
	p.idle[last], p.idle = nil, p.idle[:last]
	p.unused = min(p.unused, last)
	return conn
}

func (p *pool) put(conn *connection) {
	const maxKept = 32 << 10
	if cap(conn.request) > maxKept {
		conn.request, conn.body = nil, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, conn)
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(sweepEvery, p.sweep)
	}
}

func (p *pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeOldest(p.unused)
	if len(p.idle) == 0 {
		p.sweeper = nil
	} else {
		p.sweeper.Reset(sweepEvery)
	}
	p.unused = len(p.idle)
}

func (p *pool) closeIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeOldest(len(p.idle))
	p.unused = 0
}

func (p *pool) closeOldest(n int) {
	for _, conn := range p.idle[:n] {
		_ = conn.Close() // nothing was being written
	}
	p.idle = slices.Delete(p.idle, 0, n)
}
