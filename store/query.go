package store

import (
	"context"
	"reflect"
	"slices"
)

// Query selects rows of one table. Its methods return changed copies.
type Query[T Row] struct{ selector }

// From starts a query on the rows that a scope or a transaction can see.
func From[T Row](r Reader) Query[T] { return Query[T]{newSelector(r, reflect.TypeFor[T]())} }

// Where adds conditions, all of which must hold.
func (q Query[T]) Where(conds ...Cond) Query[T] { return Query[T]{q.and(conds...)} }

// OrderBy sorts by columns, each with a leading "-" for descending order. The primary key breaks
// ties, in the direction of the last column. Dialects differ on where nulls go and on the order of GUIDs.
func (q Query[T]) OrderBy(keys ...string) Query[T] {
	q.order = keys
	return q
}

// Limit keeps the first n rows; 0 keeps none.
func (q Query[T]) Limit(n int) Query[T] {
	q.limit = max(n, 0)
	return q
}

// All returns the rows, in no particular order unless the query has one or a limit.
func (q Query[T]) All(ctx context.Context) ([]*T, error) {
	rows, err := q.all(ctx)
	return typed[T](rows), err
}

// First returns the first row, or nil if there is none.
func (q Query[T]) First(ctx context.Context) (*T, error) {
	row, err := q.Limit(1).one(ctx)
	first, _ := row.(*T)
	return first, err
}

// Get returns the row with the primary key, which is given without the tenant, or nil.
func Get[T Row](ctx context.Context, r Reader, key ...any) (*T, error) {
	row, err := newSelector(r, reflect.TypeFor[T]()).byKey(key...).one(ctx)
	found, _ := row.(*T)
	return found, err
}

// Each returns, for each key, the rows whose columns have its values. It sends one statement for
// every MaxKeys keys. A limit applies to each key by itself.
func (q Query[T]) Each(ctx context.Context, columns []string, keys []Key) ([][]*T, error) {
	lists, err := q.each(ctx, batch{columns, keys})
	found := make([][]*T, len(lists))
	for i, rows := range lists {
		found[i] = typed[T](rows)
	}
	return found, err
}

// AllIn returns the rows whose column has one of any number of values. With none it sends nothing.
func AllIn[T Row, V any](ctx context.Context, q Query[T], column string, values []V) (all []*T, _ error) {
	for chunk := range slices.Chunk(values, MaxKeys) {
		rows, err := q.Where(In(column, chunk...)).All(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

// Page is a part of a list.
type Page[T Row] struct {
	Rows []*T
	// More reports whether rows follow.
	More bool
	// Cursor returns the value of after that resumes behind one of the rows.
	Cursor func(row *T) string
}

// Page returns up to size rows behind the cursor, which may be empty. A malformed cursor is a
// graph.BadArgument for "after".
func (q Query[T]) Page(ctx context.Context, order Order, size int, after string) (Page[T], error) {
	pages, err := q.PageEach(ctx, order, size, after, nil, []Key{{}})
	if err != nil {
		return Page[T]{}, err
	}
	return pages[0], nil
}

// PageEach is Page for each key, as Each is All.
func (q Query[T]) PageEach(ctx context.Context, order Order, size int, after string, columns []string, keys []Key) ([]Page[T], error) {
	list := newListing(q.table(), order)
	lists, err := q.pageEach(ctx, list, size, after, batch{columns, keys})
	cursor := func(row *T) string { return list.cursor(row) }
	pages := make([]Page[T], len(lists))
	for i, rows := range lists {
		pages[i] = Page[T]{Rows: typed[T](rows[:min(size, len(rows))]), More: len(rows) > size, Cursor: cursor}
	}
	return pages, err
}

// Total sums up one group of rows.
type Total[T Row] struct {
	// Row holds the group's columns and the sums, each in its own field.
	Row   *T
	Count int
}

// Totals groups the rows by columns, in their order, and counts them and sums the named integer or
// decimal columns exactly. With no grouping there is one total. It ignores a limit.
func (q Query[T]) Totals(ctx context.Context, groupBy []string, sums ...string) ([]*Total[T], error) {
	read, err := q.totals(ctx, groupBy, sums)
	var totals []*Total[T]
	for _, r := range read {
		totals = append(totals, &Total[T]{r.row.(*T), r.number})
	}
	return totals, err
}

func typed[T Row](rows []any) []*T {
	if len(rows) == 0 {
		return nil
	}
	list := make([]*T, len(rows))
	for i, row := range rows {
		list[i] = row.(*T)
	}
	return list
}
