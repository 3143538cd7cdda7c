package feed

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/watch"
)

// tailLength is how many recent entries a tenant's subscribers share. One who is further behind reads for itself.
const tailLength = 500

// tail is the end of a tenant's feed: all entries that follow the place from, up to a position.
type tail struct {
	from     string
	position int64
	entries  []*Entry
}

func (f *Feed) pollTail(ctx context.Context, tenant string, _ []struct{}, last []*tail) ([]*tail, error) {
	scope, known := f.db.Tenant(tenant), last[0]
	head, err := readHead(ctx, scope)
	if err != nil || (known != nil && known.position == head.Position) {
		return last, err
	}
	next := &tail{from: endOf(head.Position), position: head.Position}
	if known == nil {
		return []*tail{next}, nil
	}
	entries, reached, err := f.read(ctx, scope, endOf(known.position), head.Position, tailLength)
	if reached == next.from {
		next.from, next.entries = known.from, slices.Concat(known.entries, entries)
		if extra := len(next.entries) - tailLength; extra > 0 {
			next.from, next.entries = next.entries[extra-1].place, next.entries[extra:]
		}
	}
	return []*tail{next}, err
}

// following returns the tail's entries behind a place that is not below its from.
func (t *tail) following(place string) []*Entry {
	at, found := slices.BinarySearchFunc(t.entries, place, func(e *Entry, place string) int { return strings.Compare(e.place, place) })
	if found {
		at++
	}
	return t.entries[at:]
}

// Subscribe fixes where a stream starts: behind the cursor, or without one now. The function that it
// returns sends the entries, until ctx ends or send reports false.
func (f *Feed) Subscribe(ctx context.Context, scope store.Scope, after *string) (func(send func(*Entry) bool) error, error) {
	if scope.Attached() {
		return nil, &graph.Error{Code: wire.CodeReadOnly, Message: "an attached database has no feed"}
	}
	f.catchUp(ctx, scope.TenantID())
	head, err := readHead(ctx, scope)
	place := endOf(head.Position)
	if after != nil && err == nil {
		place, err = f.start(after, head)
	}
	return func(send func(*Entry) bool) error {
		for t, err := range f.tails.Watch(ctx, scope.TenantID(), struct{}{}) {
			for err == nil && place < endOf(t.position) {
				var entries []*Entry
				if place < t.from {
					entries, place, err = f.read(ctx, scope, place, t.position, tailLength)
				} else {
					entries, place = t.following(place), endOf(t.position)
				}
				for _, entry := range entries {
					if scope.Reach().Sees(entry.RunID, entry.ProjectID) && !send(entry) {
						return nil
					}
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, err
}

// Waker wakes the watchers of a GraphQL type's objects on each of their entries. What it misses, a hub's own poll finds.
func (f *Feed) Waker(subjectType string) watch.Waker[uuid.UUID] {
	return func(ctx context.Context, tenant string, wake func(uuid.UUID)) {
		place := beginning
		for t, err := range f.tails.Watch(ctx, tenant, struct{}{}) {
			if err != nil {
				return
			}
			for _, entry := range t.following(place) {
				if id, err := uuid.Parse(entry.SubjectID); err == nil && entry.SubjectType == subjectType {
					wake(id)
				}
			}
			place = endOf(t.position)
		}
	}
}
