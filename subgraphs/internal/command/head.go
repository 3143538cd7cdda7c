package command

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
)

// Unnumbered is the Position of an entry that waits for its place in the feed.
const Unnumbered int64 = 0

// FeedDays is how long an entry stays in the feed at least, even if its object is purged.
const FeedDays = 8

// Head is where a tenant's feed ends.
type Head struct {
	TenantID string `bun:"TenantId"`
	// Position is that of the entries that were numbered last.
	Position int64 `bun:"Position"`
	// Floor is the Place of the last entry that the feed lacks. It is nil while it lacks none.
	Floor     *string    `bun:"Floor"`
	ChangedAt *time.Time `bun:"ChangedAt"`
}

// TableName implements store.Row.
func (Head) TableName() string { return "{Service}Feeds" }

// Ownership lets every token find the end of its feed.
func (Head) Ownership() graph.Ownership { return graph.Ownership{Shared: true} }

// PlaceForm writes a Position, a Stamp and an ID as text that sorts as they do.
const PlaceForm = "%012x.%014x.%s"

// Place returns the place of an entry that has been numbered.
func (e *HistoryEntry) Place() string { return fmt.Sprintf(PlaceForm, *e.Position, *e.Stamp, e.ID) }

// Numbered selects the entries of the feed, in the words of their index.
var Numbered = store.Gt("Position", Unnumbered)

// Waiting selects the entries that have been committed, and are not in the feed yet.
func Waiting(r store.Reader) store.Query[HistoryEntry] {
	return store.From[HistoryEntry](r).Where(store.Eq("Position", Unnumbered))
}

// Number gives all of a tenant's waiting entries the next position. Their stamps order them within it.
func Number(ctx context.Context, tx *store.Tx) error {
	stored, err := store.LockRow[Head](ctx, tx)
	if err != nil {
		return err
	}
	head := *cmp.Or(stored, &Head{})
	head.Position, head.ChangedAt = head.Position+1, new(tx.Now())
	// On SQL Server an update sees what commits while it runs, and could take an object's later entry without its earlier.
	begun := Waiting(tx).Where(store.Le("Stamp", store.StampNow))
	if count, err := begun.Update(ctx, store.Set("Position", head.Position)); count == 0 {
		return err
	}
	if stored == nil {
		return store.Insert(ctx, tx, &head)
	}
	return store.From[Head](tx).Assign(ctx, store.Set("Position", head.Position), store.Set("ChangedAt", head.ChangedAt))
}

// deleteHistory leaves the entries that the feed must keep, and raises its floor over those that go.
func deleteHistory(ctx context.Context, tx *store.Tx, theirs store.Cond) error {
	if err := Number(ctx, tx); err != nil {
		return err
	}
	going := store.From[HistoryEntry](tx).Where(theirs, store.Or(store.IsNull("Position"), store.Lt("At", tx.Now().AddDate(0, 0, -FeedDays))))
	last, err := going.Where(store.NotNull("Stamp")).OrderBy("-Position", "-Stamp", "-EntryId").First(ctx)
	if err != nil {
		return err
	}
	if last != nil {
		below := store.Or(store.IsNull("Floor"), store.Lt("Floor", last.Place()))
		if _, err := store.From[Head](tx).Where(below).Update(ctx, store.Set("Floor", last.Place())); err != nil {
			return err
		}
	}
	_, err = going.Delete(ctx)
	return err
}
