package store

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// transaction is one of the database's, with its connection.
type transaction struct {
	*sql.Tx
	conn *sql.Conn
}

func (d *Database) begin(ctx context.Context) (*transaction, error) {
	conn, err := d.writers.Conn(ctx)
	if err != nil {
		return nil, explain(ctx, "begin", err)
	}
	lifetime := ctx
	if d.dialect != ddl.Postgres {
		// SQLite's outlives its first caller. SQL Server's driver pools a connection whose BEGIN was cancelled with
		// the transaction still open, and the next one may nest in it and never commit.
		lifetime = context.WithoutCancel(ctx)
	}
	tx, err := conn.BeginTx(lifetime, nil)
	if err != nil {
		d.noteFailover(err)
		_ = conn.Close() // only returns it to the pool
		return nil, explain(ctx, "begin", err)
	}
	return &transaction{tx, conn}, nil
}

// close undoes the transaction, unless it has been committed.
func (t *transaction) close() {
	_ = t.Rollback()
	_ = t.conn.Close()
}

// session is a Tx's use of a transaction.
type session struct {
	*transaction
	// failure is the first failed statement's error, after which nothing is sent or committed. SQL
	// Server ends a deadlocked transaction by itself, and would commit each later statement at once.
	failure error
	wrote   bool
	// queued holds PostgreSQL's writes whose results nobody waits for. They go in one round trip, before the
	// next statement or the commit. required marks those that must change a row.
	queued   pgx.Batch
	required []bool
}

// mostQueued bounds the memory of the queued writes.
const mostQueued = 1000

func (s *session) queue(ctx context.Context, text string, args []any, required bool) error {
	s.queued.Queue(text, args...)
	if s.required = append(s.required, required); len(s.required) < mostQueued {
		return nil
	}
	return s.flush(ctx)
}

func (s *session) flush(ctx context.Context) error {
	batch, required := s.queued, s.required
	if len(required) == 0 {
		return nil
	}
	s.queued, s.required = pgx.Batch{}, nil
	return s.conn.Raw(func(conn any) error {
		results := conn.(*stdlib.Conn).Conn().SendBatch(ctx, &batch)
		defer func() { _ = results.Close() }() // each result's error has been seen
		for _, must := range required {
			tag, err := results.Exec()
			if err != nil {
				return err
			}
			if must && tag.RowsAffected() == 0 {
				return errStale
			}
		}
		return results.Close()
	})
}

func (s *session) exec(ctx context.Context, text string, args []any) (changed int, err error) {
	if err := s.flush(ctx); err != nil {
		return 0, err
	}
	result, err := s.ExecContext(ctx, text, args...)
	if err != nil {
		return 0, err
	}
	count, err := result.RowsAffected()
	return int(count), err
}
