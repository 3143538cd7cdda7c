package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// Tx is a transaction on one tenant's rows.
type Tx struct {
	Scope
	now       time.Time
	committed []func()
}

// Writer is a *Tx, or a type that embeds one.
type Writer interface {
	Reader
	writer() *Tx
}

func (tx *Tx) writer() *Tx { return tx }

// Now is the transaction's one time, fixed by the first call. Call it after taking locks, so that
// times run in the order of the commits.
func (tx *Tx) Now() time.Time {
	if tx.now.IsZero() {
		tx.now = tx.db.Now()
	}
	return tx.now
}

// AfterCommit calls f once the transaction has committed.
func (tx *Tx) AfterCommit(f func()) { tx.committed = append(tx.committed, f) }

// ErrReadOnly is what Write returns on an attached database.
var ErrReadOnly error = &graph.Error{
	Code:    wire.CodeReadOnly,
	Message: "this service is read-only: it is attached to another application's database",
}

const (
	contendedTries = 20
	// A duplicate means that another transaction just wrote the row, which the next try will see.
	duplicateTries = 4
)

// Write runs work in a transaction, and commits unless work fails. It runs work again after a
// deadlock, a duplicate key, a lost compare-and-set or a dead connection, so work must have no
// effect outside tx.
func (db *DB) Write(ctx context.Context, tenant string, work func(tx *Tx) error) error {
	if db.Attached() {
		return ErrReadOnly
	}
	if tenant == "" {
		return errors.New("store: a transaction needs a tenant")
	}
	duplicates := 0
	for try := 1; ; try++ {
		tx := &Tx{Scope: db.Tenant(tenant)}
		err := tx.run(ctx, try > 1, work)
		switch fault := faultOf(err); {
		case err == nil:
			for _, f := range tx.committed {
				f()
			}
			return nil
		case fault == faultDuplicate:
			if duplicates++; duplicates == duplicateTries {
				return fmt.Errorf("%w: %w", ErrDuplicate, err)
			}
		case fault != faultContended && fault != faultDisconnected:
			return err
		case try >= contendedTries && fault == faultContended:
			return unavailable("the database is too busy; nothing was stored", err)
		case try >= max(contendedTries, db.database.config.MaxConnections):
			return err
		}
		select {
		case <-time.After(rand.N(time.Duration(try) * 2 * time.Millisecond)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (tx *Tx) run(ctx context.Context, again bool, work func(*Tx) error) error {
	d := tx.db.database
	if err := d.writing.take(ctx, tx.tenant); err != nil {
		return err
	}
	if d.dialect == ddl.SQLite {
		return tx.runInGroup(ctx, again, work)
	}
	defer d.writing.give(tx.tenant)
	begun, err := d.begin(ctx)
	if err != nil {
		return err
	}
	defer begun.close()
	if err := tx.work(ctx, begun, work); err != nil {
		return err
	}
	err = begun.Commit()
	d.noteFailover(err)
	return explainCommit(ctx, err)
}

// work returns nil if the transaction is fit to be committed.
func (tx *Tx) work(ctx context.Context, begun *transaction, work func(*Tx) error) error {
	tx.tx = &session{transaction: begun}
	if err := work(tx); err != nil {
		return err
	}
	err := cmp.Or(tx.tx.failure, ctx.Err())
	if err == nil {
		err = tx.tx.flush(ctx)
	}
	return explain(ctx, "writing", err)
}

type lockRow struct {
	TenantID string `bun:"TenantId"`
	Name     string `bun:"Name"`
}

func (lockRow) TableName() string { return "{Service}Locks" }

// lockStripes bounds the lock rows of one kind, so that they need no purging.
const lockStripes = 1024

// Lock waits until no other transaction of the tenant holds the lock of that kind and key, and
// holds it to the end. Take kinds in a fixed order. To guard one existing row, use LockRow.
func (tx *Tx) Lock(ctx context.Context, kind, key string) error {
	if tx.exclusive() {
		return nil
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(key)) // never fails
	name := fmt.Sprintf("%s:%d", kind, hash.Sum32()%lockStripes)
	if found, err := From[lockRow](tx).byKey(name).Lock(ctx); found || err != nil {
		return err
	}
	return Insert(ctx, tx, &lockRow{Name: name})
}

// LockRow is Get, and holds the row against other transactions to the end.
func LockRow[T Row](ctx context.Context, tx Writer, key ...any) (*T, error) {
	if mayExist, err := From[T](tx).byKey(key...).Hold(ctx); !mayExist {
		return nil, err
	}
	return Get[T](ctx, tx, key...)
}

// exclusive reports whether a transaction keeps out all other writers anyway.
func (s Scope) exclusive() bool { return s.db.database.dialect == ddl.SQLite }
