package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/uptrace/bun/schema"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// statement writes one SQL statement in a dialect.
type statement func(*binding) (string, error)

// render returns the SQL of a query that bun has built.
func (b *binding) render(query schema.QueryAppender) (string, error) {
	text, err := query.AppendQuery(b.builder.QueryGen(), nil)
	return string(text), err
}

// connection is a pool or a transaction.
type connection interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// sender sends a statement's text with its arguments.
type sender func(ctx context.Context, text string, args []any) error

// send writes a statement, traces it, and gives it to run. Every query and write passes through here.
func (s Scope) send(ctx context.Context, table string, write statement, run sender) (err error) {
	database := s.db.database
	text, err := write(s.db.binding)
	if err != nil {
		return err
	}
	if database.config.Observe != nil {
		database.config.Observe(text)
	}
	if err := s.observeAsSQLServer(write); err != nil {
		return err
	}
	text, args := parameterize(database.dialect, text)
	if s.tx != nil {
		if err := cmp.Or(s.tx.failure, ctx.Err()); err != nil {
			return err
		}
		defer func() { s.tx.failure = err }()
		if s.exclusive() { // where an interrupted write would undo the whole group
			ctx = context.WithoutCancel(ctx)
		}
	}
	parent := trace.SpanFromContext(ctx)
	if !parent.IsRecording() {
		return run(ctx, text, args)
	}
	// The span has no SQL text, since bun writes users' values into it.
	verb, _, _ := strings.Cut(strings.Replace(text, "WITH ", "SELECT ", 1), " ")
	_, span := parent.TracerProvider().Tracer("rungraph/store").Start(ctx, verb+" "+table,
		trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(
			attribute.String("db.system.name", systemNames[database.dialect]),
			attribute.String("db.operation.name", verb),
			attribute.String("db.collection.name", table),
		))
	defer span.End()
	if err = run(ctx, text, args); err != nil {
		span.SetStatus(codes.Error, "")
	}
	return err
}

var systemNames = map[ddl.Dialect]string{ddl.SQLServer: "microsoft.sql_server", ddl.Postgres: "postgresql", ddl.SQLite: "sqlite"}

func (s Scope) observeAsSQLServer(write statement) error {
	for _, shadow := range s.db.shadows {
		text, err := write(shadow)
		if err != nil {
			return err
		}
		text, _ = liftStrings(text)
		s.db.database.config.ObserveAsSQLServer(text)
	}
	return nil
}

// query returns what scan makes of each row. Outside a transaction it starts again after a
// connection that died, as all do when the database restarts, and after a deadlock, which on
// SQL Server can end a plain read.
func query[R any](ctx context.Context, s Scope, table string, write statement, scan func(*sql.Rows) (R, error)) ([]R, error) {
	var results []R
	err := s.send(ctx, table, write, func(ctx context.Context, text string, args []any) error {
		var conn connection = s.db.database.readers
		if s.tx != nil {
			conn = s.tx
			if err := s.tx.flush(ctx); err != nil {
				return err
			}
		}
		for tries := s.db.database.config.MaxConnections; ; tries-- {
			results = nil
			err := eachRow(ctx, conn, text, args, func(rows *sql.Rows) error {
				result, err := scan(rows)
				results = append(results, result)
				return err
			})
			if s.db.database.noteFailover(err); s.tx != nil || tries == 0 || !s.db.database.worthRereading(faultOf(err)) {
				return err
			}
		}
	})
	if err != nil {
		return nil, explain(ctx, table, err)
	}
	return results, nil
}

// worthRereading leaves out a busy SQLite, for which the read has already waited.
func (d *Database) worthRereading(f fault) bool {
	return f == faultDisconnected || (f == faultContended && d.dialect != ddl.SQLite)
}

func eachRow(ctx context.Context, conn connection, text string, args []any, scan func(*sql.Rows) error) error {
	rows, err := conn.QueryContext(ctx, text, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports what Close would
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// exec returns the number of rows that a write changed.
func (s Scope) exec(ctx context.Context, table string, write statement) (changed int, err error) {
	err = s.sendWrite(ctx, table, write, func(ctx context.Context, text string, args []any) (err error) {
		changed, err = s.tx.exec(ctx, text, args)
		return err
	})
	return changed, err
}

// post is exec for a write whose count nobody needs, unless it is required to change a row. Its error may come
// from a later statement, or from the commit.
func (s Scope) post(ctx context.Context, table string, required bool, write statement) error {
	return s.sendWrite(ctx, table, write, func(ctx context.Context, text string, args []any) error {
		if s.db.database.dialect == ddl.Postgres && !unprepared(args) {
			return s.tx.queue(ctx, text, args, required)
		}
		changed, err := s.tx.exec(ctx, text, args)
		if err == nil && required && changed == 0 {
			return errStale
		}
		return err
	})
}

func (s Scope) sendWrite(ctx context.Context, table string, write statement, run sender) error {
	if s.tx == nil {
		return errors.New("store: a write needs a transaction")
	}
	s.tx.wrote = true
	if err := s.send(ctx, table, write, run); err != nil {
		s.db.database.noteFailover(err)
		return explain(ctx, table, fmt.Errorf("writing: %w", err))
	}
	return nil
}
