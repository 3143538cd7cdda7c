// Package watch lets any number of subscribers follow rows of the database for the cost of one.
// A tenant's watched keys are read together, and only while someone watches: when they are woken, and at
// an interval, so that a change is seen whichever application made it.
package watch

import (
	"context"
	"iter"
	"sync"
	"time"
)

// Poll reads the present value of up to store.MaxKeys keys of one tenant, in their order. last has
// each key's previous value, or the zero V at first; Poll returns that same value for a key that
// has not changed. Subscribers share the values, so nothing may change one afterwards.
type Poll[K, V comparable] func(ctx context.Context, tenant string, keys []K, last []V) ([]V, error)

// Waker calls wake with each of a tenant's keys that may have changed, until ctx ends or it fails.
type Waker[K comparable] func(ctx context.Context, tenant string, wake func(K))

// Hub holds the keys that are being watched. It needs no starting or stopping.
type Hub[K, V comparable] struct {
	poll     Poll[K, V]
	interval time.Duration
	// Waker, if set before the first Watch, runs while a tenant has watchers.
	Waker Waker[K]

	// mu also guards the pollers and their topics.
	mu      sync.Mutex
	pollers map[string]*poller[K, V]
}

// New returns a hub whose values come from poll.
func New[K, V comparable](interval time.Duration, poll Poll[K, V]) *Hub[K, V] {
	return &Hub[K, V]{poll: poll, interval: interval, pollers: map[string]*poller[K, V]{}}
}

// Watch yields the key's value, as read after the loop began, and then each different one, until
// ctx ends. A subscriber that is busy skips to the latest value, and holds up nobody.
//
// An error is the last thing yielded: at once if the first read fails, and later only when reads
// have failed for several seconds.
func (h *Hub[K, V]) Watch(ctx context.Context, tenant string, key K) iter.Seq2[V, error] {
	return func(yield func(V, error) bool) {
		topic, first := h.join(tenant, key)
		defer h.leave(tenant, key)
		if !await(ctx, first.done) {
			return
		}
		if first.err != nil {
			var none V
			yield(none, first.err)
			return
		}
		for {
			latest := topic.latest.Load()
			if !yield(latest.value, latest.err) || latest.err != nil || !await(ctx, latest.outdated) {
				return
			}
		}
	}
}

func await(ctx context.Context, closed <-chan struct{}) bool {
	select {
	case <-closed:
		return true
	case <-ctx.Done():
		return false
	}
}

// Watched reports whether anyone watches a key of the tenant.
func (h *Hub[K, V]) Watched(tenant string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.pollers[tenant] != nil
}

// Wake has the key read at once, if anyone watches it.
func (h *Hub[K, V]) Wake(tenant string, key K) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.pollers[tenant]; p != nil && p.topics[key] != nil {
		p.wake(p.topics[key])
	}
}

func (h *Hub[K, V]) join(tenant string, key K) (*topic[V], *firstRead) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.pollers[tenant]
	if p == nil {
		p = startPoller(h, tenant)
		h.pollers[tenant] = p
	}
	t := p.topics[key]
	if t == nil {
		t = &topic[V]{}
		p.topics[key] = t
	}
	if t.joining == nil {
		t.joining = &firstRead{done: make(chan struct{})}
	}
	t.subscribers++
	p.wake(t)
	return t, t.joining
}

func (h *Hub[K, V]) leave(tenant string, key K) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.pollers[tenant]
	if p.topics[key].subscribers--; p.topics[key].subscribers == 0 {
		delete(p.topics, key)
	}
	if len(p.topics) == 0 {
		p.stop()
		delete(h.pollers, tenant)
	}
}
