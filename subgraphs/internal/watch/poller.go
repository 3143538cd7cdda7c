package watch

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/store"
)

const (
	// rest follows each poll, so that a burst of commits or of new subscribers shares the next.
	rest = 10 * time.Millisecond
	// patience is how long reads may fail before streams do. It outlasts a database's restart.
	patience    = 5 * time.Second
	pollTimeout = 20 * time.Second
)

// topic is one watched key.
type topic[V comparable] struct {
	subscribers int
	woken       bool
	// joining is what the subscribers that came since the last poll began are waiting for.
	joining *firstRead

	latest atomic.Pointer[reading[V]]
	// failingSince is the poller's own.
	failingSince time.Time
}

type firstRead struct {
	done chan struct{}
	err  error
}

type reading[V comparable] struct {
	value V
	err   error
	// outdated is closed when there is a later reading.
	outdated chan struct{}
}

func (t *topic[V]) value() (last V) {
	if latest := t.latest.Load(); latest != nil {
		return latest.value
	}
	return last
}

// publish tells subscribers what a poll found, if that is news.
func (t *topic[V]) publish(value V, err error) {
	latest := t.latest.Load()
	switch {
	case err == nil:
		t.failingSince = time.Time{}
		if latest != nil && latest.err == nil && latest.value == value {
			return
		}
	case t.failingSince.IsZero():
		t.failingSince = time.Now()
		return
	case time.Since(t.failingSince) < patience:
		return
	}
	t.latest.Store(&reading[V]{value, err, make(chan struct{})})
	if latest != nil {
		close(latest.outdated)
	}
}

// poller reads one tenant's keys, so that no tenant waits for another's poll.
type poller[K, V comparable] struct {
	hub    *Hub[K, V]
	tenant string
	topics map[K]*topic[V]
	woken  chan struct{}
	stop   context.CancelFunc
}

func startPoller[K, V comparable](hub *Hub[K, V], tenant string) *poller[K, V] {
	ctx, stop := context.WithCancel(context.Background())
	p := &poller[K, V]{hub: hub, tenant: tenant, topics: map[K]*topic[V]{}, woken: make(chan struct{}, 1), stop: stop}
	go p.run(ctx)
	if hub.Waker != nil {
		go p.listen(ctx)
	}
	return p
}

// listen runs the hub's Waker, and starts it again after it has failed.
func (p *poller[K, V]) listen(ctx context.Context) {
	for {
		p.hub.Waker(ctx, p.tenant, func(key K) { p.hub.Wake(p.tenant, key) })
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
}

func (p *poller[K, V]) wake(t *topic[V]) {
	t.woken = true
	select {
	case p.woken <- struct{}{}:
	default:
	}
}

func (p *poller[K, V]) run(ctx context.Context) {
	ticker := time.NewTicker(p.hub.interval)
	defer ticker.Stop()
	for {
		everything := false
		select {
		case <-ticker.C:
			everything = true
		case <-p.woken:
		case <-ctx.Done():
			return
		}
		for chunk := range slices.Chunk(p.due(everything), store.MaxKeys) {
			p.serve(ctx, chunk)
		}
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return
		}
	}
}

// request is a key that a poll is to read.
type request[K, V comparable] struct {
	key     K
	topic   *topic[V]
	joining *firstRead
}

func (p *poller[K, V]) due(everything bool) []request[K, V] {
	p.hub.mu.Lock()
	defer p.hub.mu.Unlock()
	var due []request[K, V]
	for key, t := range p.topics {
		if everything || t.woken {
			due = append(due, request[K, V]{key, t, t.joining})
			t.woken, t.joining = false, nil
		}
	}
	return due
}

func (p *poller[K, V]) serve(ctx context.Context, requests []request[K, V]) {
	keys, last := make([]K, len(requests)), make([]V, len(requests))
	for i, r := range requests {
		keys[i], last[i] = r.key, r.topic.value()
	}
	values, err := p.read(ctx, keys, last)
	if _, outage := errors.AsType[*graph.Error](err); err != nil && !outage && len(requests) > 1 && ctx.Err() == nil {
		// A row that cannot be read must fail only its own subscribers.
		p.serve(ctx, requests[:len(requests)/2])
		p.serve(ctx, requests[len(requests)/2:])
		return
	}
	if err != nil {
		values = last
	}
	for i, r := range requests {
		r.topic.publish(values[i], err)
		if r.joining != nil {
			r.joining.err = err
			close(r.joining.done)
		}
	}
}

func (p *poller[K, V]) read(ctx context.Context, keys []K, last []V) (values []V, err error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	values, err = p.hub.poll(ctx, p.tenant, keys, last)
	if errors.Is(err, context.DeadlineExceeded) {
		err = &graph.Error{Code: wire.CodeUnavailable, Message: "the database does not answer", Cause: errors.New(err.Error())}
	}
	return values, err
}
