// Package feed serves a service's history as one ordered feed a tenant, and follows the feeds of others.
//
// An entry is committed without a number, so writers share no lock. A job then numbers all of a tenant's
// committed entries at once, which is why no reader can pass one that commits late.
package feed

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/watch"
)

const (
	// numberEvery is how soon the entries of a replica that died are numbered by another.
	numberEvery = 500 * time.Millisecond
	gatherFor   = 100 * time.Millisecond
	// tailEvery is how soon a subscriber hears of what another replica numbered.
	tailEvery = 100 * time.Millisecond
)

// Types gives the GraphQL type of each kind of command.Subject.
type Types map[string]string

// Feed is one service's feeds.
type Feed struct {
	db        *store.DB
	types     Types
	tails     *watch.Hub[struct{}, *tail]
	wake      job.Signal
	gathering atomic.Bool
}

// New returns the feeds of a service's tables.
func New(db *store.DB, types Types) *Feed {
	f := &Feed{db: db, types: types, wake: job.NewSignal()}
	f.tails = watch.New(tailEvery, f.pollTail)
	store.OnInsert[command.HistoryEntry](db, f.written)
	return f
}

// written has new entries numbered at once for this process's subscribers, and otherwise together with the next ones.
func (f *Feed) written(tenant string) {
	if f.tails.Watched(tenant) {
		f.wake.Send()
	} else if !f.gathering.Swap(true) {
		time.AfterFunc(gatherFor, func() {
			f.gathering.Store(false)
			f.wake.Send()
		})
	}
}

// Entry is one change, as the feed tells of it.
type Entry struct {
	Cursor             string
	At                 time.Time
	Actor, Action      string
	SubjectType        string
	SubjectID          string
	FromState, ToState *string
	RunID              *uuid.UUID
	ProjectID          *string

	row   *command.HistoryEntry
	place string
}

// Identity lets subscribers share the response to an entry.
func (e *Entry) Identity() any { return e.Cursor }

func (f *Feed) entry(row *command.HistoryEntry) *Entry {
	place := row.Place()
	return &Entry{
		Cursor: f.cursor(place), At: row.At, Actor: row.Actor, Action: row.Action,
		SubjectType: f.types[row.Subject.Kind()], SubjectID: strings.Replace(row.Subject.ID(), "\t", "@", 1),
		FromState: row.FromState, ToState: row.ToState, RunID: row.RunID, ProjectID: row.ProjectID, row: row, place: place,
	}
}

// Numbering is the job that puts committed entries into the feed.
func (f *Feed) Numbering() job.Job {
	return job.Job{Name: "numbering the feed", Every: numberEvery, Wake: f.wake, Due: func(ctx context.Context) ([]job.Task, error) {
		tenants, err := command.Waiting(f.db.AcrossTenants()).Tenants(ctx)
		return job.PerTenant(tenants, f.number), err
	}}
}

func (f *Feed) number(ctx context.Context, tenant string) error {
	defer f.tails.Wake(tenant, struct{}{})
	return f.db.Write(ctx, tenant, func(tx *store.Tx) error { return command.Number(ctx, tx) })
}

// catchUp numbers what waits, so that a caller finds their own command in the feed. If that fails, the job will do it.
func (f *Feed) catchUp(ctx context.Context, tenant string) {
	if waiting, _ := command.Waiting(f.db.Tenant(tenant)).Count(ctx); waiting > 0 {
		_ = f.number(ctx, tenant)
	}
}

// CodeExpired is the code of the error for a cursor behind which entries are gone.
const CodeExpired = "CURSOR_EXPIRED"

var errExpired = &graph.Error{
	Code: CodeExpired, Argument: "after",
	Message: fmt.Sprintf(`the cursor is too old: entries are kept for at least %d days, and some after it are gone; read the lists again, and go on without "after"`, command.FeedDays-1),
}
