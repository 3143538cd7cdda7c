package store

import (
	"context"
	"reflect"
	"slices"

	"github.com/rungraph/rungraph/graph"
)

// Order is the order of a list. The zero Order is by primary key.
type Order struct {
	// Newest names the time column by which the list runs newest first, and then by key.
	Newest string
	// Descending reverses a list by primary key.
	Descending bool
	// Waiting is needed when Newest is nullable. It is an In on the state column: rows with no time
	// and one of those states come first, and other rows with no time last.
	Waiting Cond
}

// The segments of a list whose time is nullable. Any other list has only the second.
const (
	segmentWaiting = iota
	segmentDated
	segmentNever
)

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
	list := newListing(tableOf[T](q.scope.db.binding), order)
	from, err := list.parseCursor(after)
	if err != nil {
		return nil, graph.BadArgument("after", "is not a cursor of this list; pass an endCursor or an edge's cursor unchanged")
	}
	q.order, q.limit = list.sortKeys(), size+1
	var arms []arm[T]
	for _, r := range list.ranges(flatten(q.where)) {
		if from != nil && r.segment < from.segment {
			continue
		}
		q.where = r.where
		if from != nil && r.segment == from.segment {
			q = q.Where(list.behind(from))
		}
		arms = append(arms, arm[T]{r.segment, q})
	}

	pages := make([]Page[T], len(keys))
	cursor := func(row *T) string { return list.cursor(reflect.ValueOf(row).Elem()) }
	for i := range pages {
		pages[i].Cursor = cursor
	}
	if len(arms) == 0 {
		return pages, nil
	}
	err = batch{columns, keys}.chunks(func(offset int, parents batch) error {
		read, err := readArms(ctx, arms, parents)
		for _, r := range read {
			page := &pages[offset+r.number]
			if page.More = len(page.Rows) == size; !page.More {
				page.Rows = append(page.Rows, r.row)
			}
		}
		return err
	})
	return pages, err
}

// listing is an Order on a table.
type listing struct {
	Order
	table *table
	// time is nil for a list by key.
	time *column
}

func newListing(t *table, order Order) listing {
	l := listing{Order: order, table: t}
	if order.Newest != "" {
		l.time, l.Descending = t.column(order.Newest), true
	}
	return l
}

func (l listing) sortKeys() []string {
	switch {
	case l.time != nil:
		return []string{"-" + l.Newest}
	case !l.Descending:
		return nil
	}
	keys := make([]string, len(l.table.key))
	for i, column := range l.table.key {
		keys[i] = "-" + column.Name
	}
	return keys
}

// indexRange is rows that one index holds side by side, in the list's order.
type indexRange struct {
	segment int
	where   []Cond
}

// ranges splits the rows that meet the conditions into index ranges: one for each member of an
// enum filter, since an IN would read all their rows before it sorted them, and one for each segment.
func (l listing) ranges(where []Cond) []indexRange {
	if l.time == nil {
		return []indexRange{{segmentDated, where}}
	}
	var ranges []indexRange
	add := func(segment int, where []Cond, more ...Cond) {
		ranges = append(ranges, indexRange{segment, slices.Concat(where, more)})
	}
	for _, where := range l.byMember(where) {
		if !l.time.Nullable {
			add(segmentDated, where)
			continue
		}
		add(segmentDated, where, NotNull(l.Newest))
		undated := IsNull(l.Newest)
		if i := slices.IndexFunc(where, l.fixesState); i >= 0 {
			add(l.undatedSegment(where[i].values[0]), where, undated)
			continue
		}
		for _, state := range l.Waiting.values {
			add(segmentWaiting, where, undated, Eq(l.Waiting.column, state))
		}
		add(segmentNever, where, undated, Not(l.Waiting))
	}
	return ranges
}

// byMember returns one copy of the conditions for each member that their first enum filter lists.
func (l listing) byMember(where []Cond) [][]Cond {
	at := slices.IndexFunc(where, func(c Cond) bool { return c.op == opIn && l.table.column(c.column).codes != nil })
	if at < 0 {
		return [][]Cond{where}
	}
	var copies [][]Cond
	var seen []any
	for _, member := range where[at].values {
		if !slices.Contains(seen, member) {
			seen = append(seen, member)
			copies = append(copies, slices.Concat(where[:at], []Cond{Eq(where[at].column, member)}, where[at+1:]))
		}
	}
	return copies
}

func (l listing) fixesState(c Cond) bool {
	return c.op == opIn && c.column == l.Waiting.column && len(c.values) == 1
}

func (l listing) undatedSegment(state any) int {
	if slices.Contains(l.Waiting.values, state) {
		return segmentWaiting
	}
	return segmentNever
}

// behind holds for the rows of the position's segment that follow it. The form
// a <= x AND (a < x OR …) lets every dialect seek straight to the position.
func (l listing) behind(from *position) Cond {
	reached, passed := Ge, Gt
	if l.Descending {
		reached, passed = Le, Lt
	}
	columns := l.cursorColumns(from.segment)
	last := len(columns) - 1
	cond := passed(columns[last].Name, from.values[last])
	for i := last - 1; i >= 0; i-- {
		cond = And(reached(columns[i].Name, from.values[i]), Or(passed(columns[i].Name, from.values[i]), cond))
	}
	return cond
}
