package command

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Subject names an object that has a history. It is stored, so a kind's name never changes.
type Subject string

// SubjectOf returns the subject of the object of that kind and id.
func SubjectOf(kind string, id any) Subject { return Subject(fmt.Sprint(kind, "/", id)) }

// Kind returns the kind of object.
func (s Subject) Kind() string {
	kind, _, _ := strings.Cut(string(s), "/")
	return kind
}

// ID returns the object's id.
func (s Subject) ID() string {
	_, id, _ := strings.Cut(string(s), "/")
	return id
}

// HistoryEntry is one change to an object.
type HistoryEntry struct {
	TenantID string  `bun:"TenantId"`
	Subject  Subject `bun:"Subject"`
	// ID is a version 7 GUID, kept as text so that it sorts by time on every dialect.
	ID        string    `bun:"EntryId"`
	At        time.Time `bun:"At"`
	Actor     string    `bun:"Actor"`
	Action    string    `bun:"Action"`
	FromState *string   `bun:"FromState"`
	ToState   *string   `bun:"ToState"`
	Reason    *string   `bun:"Reason"`
	Detail    *string   `bun:"Detail"`
	Owner
	// Position, Stamp and ID are the entry's place in the feed. An entry that is not in it has no Position.
	Position *int64       `bun:"Position"`
	Stamp    *store.Stamp `bun:"Stamp"`
}

// Owner is the run and the project that an object belongs to.
type Owner struct {
	RunID     *uuid.UUID `bun:"RunId"`
	ProjectID *string    `bun:"ProjectId"`
}

// TableName implements store.Row.
func (HistoryEntry) TableName() string { return "{Service}History" }

// Change is what a service says of a change. Every field is optional.
type Change struct {
	From, To graph.Enum
	Detail   string
	// Step names a change that the service made by itself in the wake of the command, such as
	// admitting a waiter after a release. The entry then has this action, the actor System and no reason.
	Step  string
	owner Owner
}

// Of returns the change as one to an object of that run and project, either of which may be nil.
func (c Change) Of(run *uuid.UUID, project *string) Change {
	c.owner = Owner{run, project}
	return c
}

// Entry returns the history entry of a change.
func (c Change) Entry(subject Subject, id uuid.UUID, at time.Time, actor, action string, reason *string) *HistoryEntry {
	if c.Step != "" {
		actor, action, reason = System, c.Step, nil
	}
	entry := &HistoryEntry{Subject: subject, ID: id.String(), At: at, Actor: rule.Shorten(actor, 256), Action: action, Reason: reason, Owner: c.owner}
	if c.From != nil {
		entry.FromState = new(fmt.Sprint(c.From))
	}
	if c.To != nil {
		entry.ToState = new(fmt.Sprint(c.To))
	}
	if c.Detail != "" {
		entry.Detail = new(rule.Shorten(c.Detail, reasonLength))
	}
	return entry
}

// Record adds an entry to the subject's history and to the feed, with the command's actor, time and
// reason. Call it under the lock that guards the subject, which is what keeps its entries in order.
func (tx *Tx) Record(subject Subject, change Change) {
	entry := change.Entry(subject, uuid.Must(uuid.NewV7()), tx.Now(), tx.Actor, tx.Action, tx.Reason)
	entry.Position, entry.Stamp = new(Unnumbered), new(store.StampNow)
	tx.history = append(tx.history, entry)
}

// History resolves an object's history field, newest first.
func History(ctx context.Context, subject Subject, first *int, after *string) (*graph.Connection[*HistoryEntry], error) {
	return load.Page[HistoryEntry](ctx, store.Order{Descending: true}, load.By("Subject", subject), first, after)
}

// Forget deletes the history and idempotency keys of up to store.MaxKeys objects that are being purged.
func Forget(ctx context.Context, tx *store.Tx, subjects ...Subject) error {
	theirs := store.In("Subject", subjects...)
	if err := deleteHistory(ctx, tx, theirs); err != nil {
		return err
	}
	_, err := store.From[usedKey](tx).Where(theirs).Delete(ctx)
	return err
}

// ForgetEach is Forget for the objects with these ids.
func ForgetEach[K any](ctx context.Context, tx *store.Tx, ids []K, subject func(K) Subject) error {
	subjects := make([]Subject, len(ids))
	for i, id := range ids {
		subjects[i] = subject(id)
	}
	return Forget(ctx, tx, subjects...)
}
