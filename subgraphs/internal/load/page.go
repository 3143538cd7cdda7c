package load

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// The sizes of a page.
const (
	DefaultPageSize = 50
	MaxPageSize     = 1000
)

type pageName struct {
	newest     string
	descending bool
	size       int
	cursor     string
	omitted    uint64
}

// Page returns a page of the parent's rows that meet the conditions, for a field's arguments first
// and after. It is nil if an attached database lacks the table.
func Page[T store.Row](ctx context.Context, order store.Order, parent Parent, first *int, after *string, where ...store.Cond) (*graph.Connection[*T], error) {
	size, err := PageSize(first)
	if err != nil {
		return nil, err
	}
	cursor := ""
	if after != nil {
		if cursor = *after; cursor == "" {
			return nil, graph.BadArgument("after", "is empty; leave it out, or pass null, for the first page")
		}
	}
	columns, omitted := unasked(ctx, reflect.TypeFor[T]())
	q := store.From[T](Scope(ctx).Without(columns...)).Where(where...)
	if q.Absent() {
		return nil, nil
	}

	n := parent.name("page", q.Fingerprint())
	n.page = pageName{order.Newest, order.Descending, size, cursor, omitted}
	page, err := batch(ctx, n, parent.key, func(ctx context.Context, keys []store.Key) ([]store.Page[T], error) {
		return q.PageEach(ctx, order, size, cursor, parent.columns, keys)
	})
	if err != nil {
		return nil, err
	}
	return &graph.Connection[*T]{
		Nodes: page.Rows, More: page.More, Resumed: cursor != "", CursorOf: page.Cursor,
		Count: func(ctx context.Context) (int, error) { return Count(ctx, q, parent) },
	}, nil
}

// PageSize reads a field's argument first.
func PageSize(first *int) (int, error) {
	size := *cmp.Or(first, new(DefaultPageSize))
	if size < 0 || size > MaxPageSize {
		return 0, graph.BadArgument("first", "must be between 0 and %d, not %d", MaxPageSize, size)
	}
	return size, nil
}

// During is the condition for a filter's optional time range.
func During(column string, span *rule.TimeRange) store.Cond {
	if span == nil {
		return store.Cond{}
	}
	return store.And(store.IfSet(store.Ge, column, span.From), store.IfSet(store.Lt, column, span.To))
}

// Picked is the condition for a filter's ids and its part of an id, which may also be that of another column.
func Picked(picks rule.Picks, column string, others ...string) store.Cond {
	var among, alike []store.Cond
	for chunk := range slices.Chunk(picks.IDs, store.MaxKeys) {
		among = append(among, store.In(column, chunk...))
	}
	if picks.IDMatch != nil {
		const shown = 8
		part := strings.TrimSpace(*picks.IDMatch)
		for _, name := range append(others, column) {
			if alike = append(alike, store.Like(name, part, "")); len(part) == shown {
				alike = append(alike, store.Like(name, "", part))
			}
		}
	}
	var all []store.Cond
	for _, ways := range [][]store.Cond{among, alike} {
		if ways != nil {
			all = append(all, store.Or(ways...))
		}
	}
	return store.And(all...)
}

// DuringOr is During for rows that may never have begun. One that has not goes by a time of its row of U, which has its key.
func DuringOr[U store.Row](column, key, otherwise string, span *rule.TimeRange) store.Cond {
	if span == nil {
		return store.Cond{}
	}
	return store.IfNull(column, store.Having[U](key, key, During(otherwise, span)), During(column, span))
}

// Spelled is the condition for a filter's optional name. If no row of T has it in that letter case, it stands for one that a row has.
func Spelled[T store.Row](ctx context.Context, column string, name *string, of func(*T) string) (store.Cond, error) {
	if name == nil {
		return store.Cond{}, nil
	}
	found, err := First(ctx, From[T](ctx).Where(store.Eq(column, name)).OrderBy(column).Limit(1), Root)
	if found == nil && err == nil {
		if found, err = First(ctx, From[T](ctx).Where(store.Like(column, *name)).Limit(1), Root); found != nil {
			return store.Eq(column, of(found)), nil
		}
	}
	return store.Eq(column, name), err
}
