package feed

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

// A place is text that sorts as the entries do; see command.PlaceForm. A cursor is a place behind its service's name.

// endOf is the place behind all entries of a position.
func endOf(position int64) string { return fmt.Sprintf(command.PlaceForm, position, 1<<56-1, "z") }

// beginning lies below every place, and below every floor.
const beginning = ""

func (f *Feed) cursor(place string) string { return f.db.Service() + "." + place }

var errCursor = graph.BadArgument("after", "is not a cursor of this feed; pass the cursor of a page or an entry unchanged")

// behind returns the condition for the entries that follow a place.
func behind(place string) (store.Cond, error) {
	if place == beginning {
		return command.Numbered, nil
	}
	var position, stamp int64
	var id string
	if _, err := fmt.Sscanf(place, command.PlaceForm, &position, &stamp, &id); err != nil || position < 0 || len(id) > 36 ||
		fmt.Sprintf(command.PlaceForm, position, stamp, id) != place {
		return store.Cond{}, errCursor
	}
	later := store.Or(store.Gt("Stamp", stamp), store.And(store.Eq("Stamp", stamp), store.Gt("EntryId", id)))
	return store.And(command.Numbered, store.Ge("Position", position), store.Or(store.Gt("Position", position), later)), nil
}

func readHead(ctx context.Context, scope store.Scope) (*command.Head, error) {
	head, err := store.Get[command.Head](ctx, scope)
	return cmp.Or(head, &command.Head{}), err
}

// start returns the place that the argument "after" names, or without one that before the oldest entry that is kept.
func (f *Feed) start(after *string, head *command.Head) (string, error) {
	if after == nil {
		return max(endOf(0), *cmp.Or(head.Floor, new(string))), nil
	}
	place, ours := strings.CutPrefix(*after, f.cursor(""))
	if _, err := behind(place); err != nil || !ours || place > endOf(head.Position) {
		return "", errCursor
	}
	return place, nil
}

const mostStates = 50

// Page is a stretch of a feed.
type Page struct {
	Entries []*Entry
	// Cursor gives the entries that follow, now or later.
	Cursor  string
	HasMore bool
}

// Page resolves a service's feed as a query. It is nil in an attached database.
func (f *Feed) Page(ctx context.Context, scope store.Scope, after *string, first *int, toStates []string) (*Page, error) {
	size, err := load.PageSize(first)
	if err != nil || scope.Attached() {
		return nil, err
	}
	if len(toStates) > mostStates {
		return nil, graph.BadArgument("toStates", "must have at most %d states", mostStates)
	}
	f.catchUp(ctx, scope.TenantID())
	head, err := readHead(ctx, scope)
	if err != nil {
		return nil, err
	}
	from, err := f.start(after, head)
	if err != nil {
		return nil, err
	}
	entries, reached, err := f.read(ctx, scope, from, head.Position, size, store.IfAny("ToState", toStates))
	return &Page{entries, f.cursor(reached), reached < endOf(head.Position)}, err
}

// read returns up to size entries that follow a place, as far as a position, and the place that they reach.
func (f *Feed) read(ctx context.Context, scope store.Scope, from string, upTo int64, size int, where ...store.Cond) (entries []*Entry, reached string, err error) {
	following, err := behind(from)
	if err != nil {
		return nil, "", err
	}
	rows, err := store.From[command.HistoryEntry](scope).Where(following, store.Le("Position", upTo)).Where(where...).
		OrderBy("Position", "Stamp", "EntryId").Limit(size + 1).All(ctx)
	if err != nil {
		return nil, "", err
	}
	// The floor is read last, so that a purge which ran meanwhile is noticed.
	if head, err := readHead(ctx, scope); err != nil {
		return nil, "", err
	} else if head.Floor != nil && from < *head.Floor {
		return nil, "", errExpired
	}
	entries, reached = []*Entry{}, from
	for _, row := range rows[:min(size, len(rows))] {
		entry := f.entry(row)
		entries, reached = append(entries, entry), entry.place
	}
	if len(rows) <= size {
		reached = max(reached, endOf(upTo))
	}
	return entries, reached, nil
}

// Head is the end of one tenant's feed.
type Head struct{ Tenant, Cursor string }

// Heads lists the tenants whose feeds grew in the last seconds, or with nil all that have one.
func (f *Feed) Heads(ctx context.Context, seconds *int) ([]*Head, error) {
	stored := store.From[command.Head](f.db.AcrossTenants())
	if seconds != nil {
		stored = stored.Where(store.Ge("ChangedAt", f.db.Now().Add(-time.Duration(*seconds)*time.Second)))
	}
	rows, err := stored.All(ctx)
	heads := make([]*Head, len(rows))
	for i, row := range rows {
		heads[i] = &Head{row.TenantID, f.cursor(endOf(row.Position))}
	}
	return heads, err
}
