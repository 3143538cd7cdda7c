package load

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/graph-gophers/dataloader/v7"

	"github.com/rungraph/rungraph/store"
)

// batchesAtOnce keeps one response from taking every connection.
const batchesAtOnce = 4

// errNotYet is what a read gives in place of waiting. Its caller runs again, so no client sees it.
var errNotYet = errors.New("not loaded yet")

// Round gathers the keys that one goroutine's resolvers ask for, so that they are read together with
// no timer. Between Begin and End, a read of what is not loaded yet fails at once.
type Round struct {
	open, missed bool
	wanted       []*wanted
	byLoader     map[*loader]*wanted
	turns        chan struct{}
}

// wanted is the keys that a round will read through one loader.
type wanted struct {
	ctx    context.Context
	loader *loader
	keys   []store.Key
	has    map[store.Key]bool
}

type roundKey struct{}

// In returns a context whose reads can join the round.
func (r *Round) In(ctx context.Context) context.Context { return context.WithValue(ctx, roundKey{}, r) }

// Begin comes before a call that can be made again.
func (r *Round) Begin() { r.open = true }

// Missed reports whether the call has asked for something that is not loaded yet.
func (r *Round) Missed() bool { return r.missed }

// End reports whether the call found all that it read. If not, discard its result, and call it again after Send.
func (r *Round) End() (complete bool) {
	complete = !r.missed
	r.open, r.missed = false, false
	return complete
}

func (r *Round) want(ctx context.Context, l *loader, key store.Key) {
	r.missed = true
	w := r.byLoader[l]
	if w == nil {
		if r.byLoader == nil {
			r.byLoader, r.turns = map[*loader]*wanted{}, make(chan struct{}, batchesAtOnce)
		}
		w = &wanted{ctx: ctx, loader: l, has: map[store.Key]bool{}}
		r.byLoader[l], r.wanted = w, append(r.wanted, w)
	}
	if !w.has[key] {
		w.has[key], w.keys = true, append(w.keys, key)
	}
}

// Keys returns the number of keys that Send would read.
func (r *Round) Keys() (count int) {
	for _, w := range r.wanted {
		count += len(w.keys)
	}
	return count
}

// Send starts to read the keys. A read of one of them then waits for its batch.
func (r *Round) Send() {
	for _, w := range r.wanted {
		for keys := range slices.Chunk(w.keys, store.MaxKeys) {
			r.turns <- struct{}{}
			read := func(ctx context.Context, keys []store.Key) []*dataloader.Result[any] {
				defer func() { <-r.turns }()
				return w.loader.read(ctx, keys)
			}
			// A dataloader sends a batch as soon as it is full, which this one will be.
			full := dataloader.NewBatchedLoader(read, dataloader.WithCache[store.Key, any](&dataloader.NoCache[store.Key, any]{}),
				dataloader.WithBatchCapacity[store.Key, any](len(keys)), dataloader.WithInputCapacity[store.Key, any](len(keys)),
				dataloader.WithWait[store.Key, any](time.Hour))
			for _, key := range keys {
				w.loader.cache.Set(w.ctx, key, full.Load(w.ctx, key))
			}
		}
	}
	r.wanted = nil
	clear(r.byLoader)
}
