package load

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
)

// list is a list field whose items are being resolved.
type list struct {
	ctx     context.Context
	outer   *list
	items   graphql.Array
	marshal func(context.Context, int) graphql.Marshaler
	started atomic.Int64
	running sync.WaitGroup
}

type listKey struct{}

// MarshalList stands in the generated code for graphql.MarshalSliceConcurrently, which starts a
// goroutine for every item. This resolves the items one by one until one of them waits for a
// loader, and only then starts the rest, so that their keys join the batch.
func MarshalList(ctx context.Context, length int, _ int64, _ bool, marshal func(context.Context, int) graphql.Marshaler) graphql.Array {
	l := &list{items: make(graphql.Array, length), marshal: marshal}
	l.outer, _ = ctx.Value(listKey{}).(*list)
	l.ctx = context.WithValue(ctx, listKey{}, l)
	l.startRest(l.resolve)
	l.running.Wait()
	return l.items
}

// spread starts every item that waits behind the one being resolved, in its own list and the outer ones.
func spread(ctx context.Context) {
	for l, _ := ctx.Value(listKey{}).(*list); l != nil; l = l.outer {
		l.startRest(func(i int) { l.running.Go(func() { l.resolve(i) }) })
	}
}

func (l *list) startRest(start func(i int)) {
	for i := l.started.Add(1) - 1; i < int64(len(l.items)); i = l.started.Add(1) - 1 {
		start(int(i))
	}
}

func (l *list) resolve(i int) {
	ctx := graphql.WithFieldContext(l.ctx, &graphql.FieldContext{Index: &i})
	defer func() {
		if cause := recover(); cause != nil {
			graphql.AddError(ctx, graphql.Recover(ctx, cause))
			l.items[i] = graphql.Null
		}
	}()
	l.items[i] = l.marshal(ctx, i)
}
