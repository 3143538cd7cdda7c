// Package concern is how each service says what of its own waits for a person.
package concern

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
)

// Kind is a sort of thing that waits for a person.
type Kind string

// Concern is all that waits of one kind.
type Concern struct {
	Kind  Kind
	Title string
	// Severe is set where something has gone wrong, and not where work only waits.
	Severe bool
	Count  int
	Items  []*Item
}

// Item is one object that waits.
type Item struct {
	SubjectID    uuid.UUID
	Name, Detail string
	Since        *time.Time
	RunID        *uuid.UUID
}

// List gathers a service's concerns. It goes on past a read that fails, so that all of their reads join one round.
type List struct {
	all     []*Concern
	failure error
}

// Result returns the concerns.
func (l *List) Result() ([]*Concern, error) {
	if l.failure != nil {
		return nil, l.failure
	}
	return l.all, nil
}

// Add adds the concern of a list's rows. A list that an attached database lacks is left out.
func Add[T any](ctx context.Context, l *List, c Concern, read func() (*graph.Connection[T], error), item func(T) (Item, error)) {
	page, err := read()
	if page == nil {
		l.failure = cmp.Or(l.failure, err)
		return
	}
	if c.Count = len(page.Nodes); page.More {
		c.Count, err = page.Count(ctx)
	}
	for _, row := range page.Nodes {
		one, failure := item(row)
		c.Items, err = append(c.Items, &one), cmp.Or(err, failure)
	}
	l.all, l.failure = append(l.all, &c), cmp.Or(l.failure, err)
}

// Among returns the first page of rows that are at hand.
func Among[T any](rows []T, first *int) (*graph.Connection[T], error) {
	size, err := load.PageSize(first)
	if err != nil {
		return nil, err
	}
	count := func(context.Context) (int, error) { return len(rows), nil }
	return &graph.Connection[T]{Nodes: rows[:min(size, len(rows))], More: len(rows) > size, Count: count}, nil
}
