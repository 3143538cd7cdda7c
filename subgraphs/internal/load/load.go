// Package load is how resolvers read. Every read is limited to the caller's tenant, and reads of
// one kind are batched into one statement. Loaders live for one query, one mutation field or one
// subscription event, so what they cache is never stale or another caller's.
//
// Loaded rows are shared between resolvers: do not change them.
package load

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/graph-gophers/dataloader/v7"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/rungraph/rungraph/store"
)

// wait is how long a loader gathers keys from callers that are in no Round, such as subscribers.
const wait = time.Millisecond

type loaders struct {
	scope        store.Scope
	now, watched func() time.Time
	mu           sync.Mutex
	byName       map[name]*loader
}

// name tells loaders apart.
type name struct {
	kind    string
	columns [len(store.Key{})]string
	// query and page hold the user's values, so they stay out of spans.
	query string
	page  pageName
}

func (n name) String() string {
	table, _, _ := strings.Cut(n.query, " ")
	return strings.Join(strings.Fields("load "+n.kind+" "+table+" "+strings.Join(n.columns[:], " ")), " ")
}

type contextKey struct{}

// With returns a context with empty loaders.
func With(ctx context.Context, scope store.Scope) context.Context {
	now := sync.OnceValue(scope.Now)
	watched := sync.OnceValue(func() time.Time { return scope.Watched(now()) })
	return context.WithValue(ctx, contextKey{}, &loaders{scope: scope, now: now, watched: watched})
}

// Scope returns the caller's rows, for a read that is not worth batching.
func Scope(ctx context.Context) store.Scope { return ctx.Value(contextKey{}).(*loaders).scope }

// Now returns the one time of the response, so that its fields and filters agree, and reads that
// compare with it batch.
func Now(ctx context.Context) time.Time { return ctx.Value(contextKey{}).(*loaders).now() }

// Watched is Now for comparing with a deadline; see store.Scope.Watched.
func Watched(ctx context.Context) time.Time { return ctx.Value(contextKey{}).(*loaders).watched() }

// From starts a query on the caller's rows.
func From[T store.Row](ctx context.Context) store.Query[T] { return store.From[T](Scope(ctx)) }

// Batch returns the value of one key. Calls with the same kind share a call of the first one's
// fetch, which returns a value for each key, in their order.
func Batch[K comparable, V any](ctx context.Context, kind string, key K, fetch func(context.Context, []K) ([]V, error)) (V, error) {
	return batch(ctx, name{kind: kind}, store.Key{key}, func(ctx context.Context, boxed []store.Key) ([]V, error) {
		keys := make([]K, len(boxed))
		for i, key := range boxed {
			keys[i] = key[0].(K)
		}
		return fetch(ctx, keys)
	})
}

func batch[V any](ctx context.Context, n name, key store.Key, fetch func(context.Context, []store.Key) ([]V, error)) (V, error) {
	value, err := loadKey(ctx, n, key, func(ctx context.Context, keys []store.Key) (func(int) any, error) {
		values, err := fetch(ctx, keys)
		return func(i int) any { return &values[i] }, err
	})
	if err != nil {
		var none V
		return none, err
	}
	return *value.(*V), nil
}

// fetcher reads a batch, and returns the function that gives each key's value by its index. It has
// no type parameter, so that dataloader is compiled once and not for each kind of row.
type fetcher func(context.Context, []store.Key) (func(int) any, error)

func loadKey(ctx context.Context, n name, key store.Key, fetch fetcher) (any, error) {
	all := ctx.Value(contextKey{}).(*loaders)
	all.mu.Lock()
	l := all.byName[n]
	if l == nil {
		l = &loader{name: n, fetch: fetch, cache: dataloader.NewCache[store.Key, any]()}
		if all.byName == nil {
			all.byName = map[name]*loader{}
		}
		all.byName[n] = l
	}
	all.mu.Unlock()

	if value, asked := l.cache.Get(ctx, key); asked {
		return value()
	}
	if round, _ := ctx.Value(roundKey{}).(*Round); round != nil && round.open {
		round.want(ctx, l, key)
		return nil, errNotYet
	}
	l.once.Do(func() {
		l.timed = dataloader.NewBatchedLoader(l.read, dataloader.WithCache[store.Key, any](l.cache), dataloader.WithWait[store.Key, any](wait),
			dataloader.WithBatchCapacity[store.Key, any](store.MaxKeys), dataloader.WithInputCapacity[store.Key, any](64))
	})
	return l.timed.Load(ctx, key)()
}

// loader is one kind of read, with the keys that have been asked of it.
type loader struct {
	name  name
	fetch fetcher
	cache *dataloader.InMemoryCache[store.Key, any]
	// timed serves the callers that wait.
	timed *dataloader.Loader[store.Key, any]
	once  sync.Once
}

// read is a dataloader's batch function.
func (l *loader) read(ctx context.Context, keys []store.Key) []*dataloader.Result[any] {
	ctx = context.WithValue(ctx, roundKey{}, (*Round)(nil)) // this is not the round's goroutine
	if parent := trace.SpanFromContext(ctx); parent.IsRecording() {
		var span trace.Span
		ctx, span = parent.TracerProvider().Tracer("rungraph/load").Start(ctx, l.name.String(),
			trace.WithAttributes(attribute.Int("rungraph.batch.keys", len(keys))))
		defer span.End()
	}
	valueAt, err := l.fetch(ctx, keys)
	results, values := make([]*dataloader.Result[any], len(keys)), make([]dataloader.Result[any], len(keys))
	for i := range results {
		results[i] = &values[i]
		if values[i].Error = err; err == nil {
			values[i].Data = valueAt(i)
		}
	}
	return results
}
