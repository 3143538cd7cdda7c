package router

import (
	"errors"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

var errAbandoned = errors.New("the request that was preparing this operation failed")

// cache keeps the most recently used values, up to a total of bytes. Concurrent misses of one key
// wait for a single build. Failures are not kept.
type cache[K comparable, V any] struct {
	mutex           sync.Mutex
	kept            *simplelru.LRU[K, *entry[V]]
	building        map[K]*entry[V]
	bytes, capacity int
}

type entry[V any] struct {
	built chan struct{}
	value V
	bytes int
	err   error
}

func newCache[K comparable, V any](capacity int) (*cache[K, V], error) {
	c := &cache[K, V]{building: map[K]*entry[V]{}, capacity: capacity}
	var err error
	c.kept, err = simplelru.NewLRU(math.MaxInt, func(_ K, e *entry[V]) { c.bytes -= e.bytes })
	return c, err
}

func (c *cache[K, V]) get(key K, build func() (value V, bytes int, err error)) (V, error) {
	c.mutex.Lock()
	if e, ok := c.kept.Get(key); ok {
		c.mutex.Unlock()
		return e.value, nil
	}
	if e := c.building[key]; e != nil {
		c.mutex.Unlock()
		<-e.built
		return e.value, e.err
	}
	// The error stands if build panics.
	e := &entry[V]{built: make(chan struct{}), err: errAbandoned}
	c.building[key] = e
	c.mutex.Unlock()

	defer c.keep(key, e)
	e.value, e.bytes, e.err = build()
	return e.value, e.err
}

func (c *cache[K, V]) keep(key K, e *entry[V]) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.building, key)
	close(e.built)
	// One giant must not push out everything else.
	if e.err != nil || e.bytes > c.capacity/2 {
		return
	}
	c.kept.Add(key, e)
	for c.bytes += e.bytes; c.bytes > c.capacity; {
		c.kept.RemoveOldest()
	}
}
