// Package cache keeps the most recently used values, up to a total size.
package cache

import (
	"errors"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

var errAbandoned = errors.New("the request that was preparing this value failed")

// Cache is safe for concurrent use. Sizes are in any one unit, usually bytes. A value of more than
// half the capacity is not kept, so that one giant cannot push out everything else.
type Cache[K comparable, V any] struct {
	mu             sync.Mutex
	kept           *simplelru.LRU[K, entry[V]]
	building       map[K]*pending[V]
	size, capacity int
}

type entry[V any] struct {
	value V
	size  int
}

type pending[V any] struct {
	entry[V]
	err  error
	done chan struct{}
}

// New returns an empty cache.
func New[K comparable, V any](capacity int) *Cache[K, V] {
	c := &Cache[K, V]{building: map[K]*pending[V]{}, capacity: capacity}
	c.kept, _ = simplelru.NewLRU(math.MaxInt, func(_ K, e entry[V]) { c.size -= e.size }) // fails only for a length below 1
	return c
}

// Get returns the key's value, if it is kept.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.kept.Get(key)
	return e.value, ok
}

// Put keeps a value in place of the key's last one.
func (c *Cache[K, V]) Put(key K, value V, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.put(key, entry[V]{value, size})
}

func (c *Cache[K, V]) put(key K, e entry[V]) {
	c.kept.Remove(key)
	if e.size > c.capacity/2 {
		return
	}
	c.kept.Add(key, e)
	for c.size += e.size; c.size > c.capacity; {
		c.kept.RemoveOldest()
	}
}

// GetOrBuild returns the key's value, and builds it if it is not kept. Concurrent misses of one key
// share a single build and its error. Failures are not kept.
func (c *Cache[K, V]) GetOrBuild(key K, build func() (value V, size int, err error)) (V, error) {
	c.mu.Lock()
	if e, ok := c.kept.Get(key); ok {
		c.mu.Unlock()
		return e.value, nil
	}
	if p := c.building[key]; p != nil {
		c.mu.Unlock()
		<-p.done
		return p.value, p.err
	}
	// The error stands if build panics.
	p := &pending[V]{done: make(chan struct{}), err: errAbandoned}
	c.building[key] = p
	c.mu.Unlock()

	defer c.finish(key, p)
	p.value, p.size, p.err = build()
	return p.value, p.err
}

func (c *Cache[K, V]) finish(key K, p *pending[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.building, key)
	close(p.done)
	if p.err == nil {
		c.put(key, p.entry)
	}
}
