// Package load is how resolvers read. Every read is limited to the caller's tenant, and reads of
// one kind are batched into one statement. Loaders live for one query, one mutation field or one
// subscription event, so what they cache is never stale or another caller's.
//
// Loaded rows are shared between resolvers: do not change them.
package load

import (
	"context"
	"sync"
	"time"

	"github.com/graph-gophers/dataloader/v7"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/rungraph/rungraph/store"
)

// wait is how long a loader gathers keys. Every level of a query pays it; none at all stops batching.
const wait = time.Millisecond

type loaders struct {
	scope  store.Scope
	now    func() time.Time
	mu     sync.Mutex
	byName map[name]any
}

// name tells loaders apart. The kind holds none of the user's values, so it can name a span.
type name struct{ kind, variant string }

type contextKey struct{}

// With returns a context with empty loaders.
func With(ctx context.Context, scope store.Scope) context.Context {
	return context.WithValue(ctx, contextKey{}, &loaders{scope: scope, now: sync.OnceValue(scope.Now)})
}

// Scope returns the caller's rows, for a read that is not worth batching.
func Scope(ctx context.Context) store.Scope { return ctx.Value(contextKey{}).(*loaders).scope }

// Now returns the one time of the response, so that its fields and filters agree, and reads that
// compare with it batch.
func Now(ctx context.Context) time.Time { return ctx.Value(contextKey{}).(*loaders).now() }

// From starts a query on the caller's rows.
func From[T store.Row](ctx context.Context) store.Query[T] { return store.From[T](Scope(ctx)) }

// Batch returns the value of one key. Calls with the same kind share a call of the first one's
// fetch, which returns a value for each key, in their order.
func Batch[K comparable, V any](ctx context.Context, kind string, key K, fetch func(context.Context, []K) ([]V, error)) (V, error) {
	return batch(ctx, name{kind: kind}, key, fetch)
}

func batch[K comparable, V any](ctx context.Context, n name, key K, fetch func(context.Context, []K) ([]V, error)) (V, error) {
	all := ctx.Value(contextKey{}).(*loaders)
	all.mu.Lock()
	loader, ok := all.byName[n].(*dataloader.Loader[K, V])
	if !ok {
		loader = dataloader.NewBatchedLoader(batchFunc(n.kind, fetch),
			dataloader.WithWait[K, V](wait),
			dataloader.WithBatchCapacity[K, V](store.MaxKeys),
			dataloader.WithInputCapacity[K, V](64))
		if all.byName == nil {
			all.byName = map[name]any{}
		}
		all.byName[n] = loader
	}
	all.mu.Unlock()
	return loader.Load(ctx, key)()
}

func batchFunc[K comparable, V any](kind string, fetch func(context.Context, []K) ([]V, error)) dataloader.BatchFunc[K, V] {
	return func(ctx context.Context, keys []K) []*dataloader.Result[V] {
		if parent := trace.SpanFromContext(ctx); parent.IsRecording() {
			var span trace.Span
			ctx, span = parent.TracerProvider().Tracer("rungraph/load").Start(ctx, "load "+kind,
				trace.WithAttributes(attribute.Int("rungraph.batch.keys", len(keys))))
			defer span.End()
		}
		values, err := fetch(ctx, keys)
		results := make([]*dataloader.Result[V], len(keys))
		for i := range results {
			results[i] = &dataloader.Result[V]{Error: err}
			if err == nil {
				results[i].Data = values[i]
			}
		}
		return results
	}
}
