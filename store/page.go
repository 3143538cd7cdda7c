package store

import (
	"context"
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
	segments
)

// pageEach returns each parent's page, and one row more if the list goes on.
func (q selector) pageEach(ctx context.Context, list listing, size int, after string, all batch) ([][]any, error) {
	from, err := list.parseCursor(after)
	if err != nil {
		return nil, graph.BadArgument("after", "is not a cursor of this list; pass an endCursor or an edge's cursor unchanged")
	}
	q.order, q.limit = list.sortKeys(), size+1
	var arms []arm
	for _, r := range list.ranges(q.where) {
		if from != nil && r.segment < from.segment {
			continue
		}
		q.where = r.where
		if from != nil && r.segment == from.segment {
			q = q.and(list.behind(from))
		}
		arms = append(arms, arm{r.segment, q})
	}

	pages := make([][]any, len(all.keys))
	if len(arms) == 0 {
		return pages, nil
	}
	err = all.chunks(func(offset int, parents batch) error {
		read, err := readArms(ctx, arms, parents)
		for _, r := range read {
			if page := &pages[offset+r.number]; len(*page) <= size {
				*page = append(*page, r.row)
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
		where = slices.Clone(where)
		for i, cond := range where {
			if cond.op == opIfNull && cond.column == l.Newest {
				where[i] = cond.parts[map[bool]int{true: 1}[segment == segmentDated]]
			}
		}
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
