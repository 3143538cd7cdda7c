package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	mssql "github.com/microsoft/go-mssqldb"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// ErrDuplicate is what Write returns when a row's key is taken, and stays so on a second look.
var ErrDuplicate = errors.New("a row with this key already exists")

// errStale means that a compare-and-set lost. Write runs the transaction again.
var errStale = errors.New("the row changed since it was read")

// fault is a kind of database error, the same on every dialect.
type fault int

const (
	faultOther fault = iota
	faultDuplicate
	// faultContended is a deadlock, a busy database or a lost compare-and-set.
	faultContended
	// faultDisconnected is a connection that was made and then lost.
	faultDisconnected
	faultUnreachable
	faultDiskFull
)

func faultOf(err error) fault {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return faultOther
	}
	if errors.Is(err, errStale) {
		return faultContended
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && (!connecting || postgresFault(e) == faultDiskFull) {
		return postgresFault(e)
	}
	if connecting {
		return faultUnreachable
	}
	if _, fatal := errors.AsType[mssql.ServerError](err); fatal { // the server has closed the connection
		return faultDisconnected
	}
	if e, ok := errors.AsType[mssql.Error](err); ok {
		return sqlServerFaults[e.Number]
	}
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return sqliteFault(e.Code())
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	_, isStream := errors.AsType[mssql.StreamError](err)
	switch {
	case isNetwork && network.Op == "dial":
		return faultUnreachable
	case isNetwork, isStream, errors.Is(err, driver.ErrBadConn), errors.Is(err, io.EOF),
		errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, pgconn.ErrConnClosed), pgconn.SafeToRetry(err):
		return faultDisconnected
	}
	return faultOther
}

func postgresFault(e *pgconn.PgError) fault {
	switch code := e.Code; {
	case code == "23505":
		return faultDuplicate
	case code == "40001" || code == "40P01":
		return faultContended
	// A new session may have to write that cache. PostgreSQL 15 gives the failure no code of its own.
	case code == "53100" || code == "XX000" && strings.HasPrefix(e.Message, "could not write init file"):
		return faultDiskFull
	case strings.HasPrefix(code, "08") || strings.HasPrefix(code, "57P"):
		return faultDisconnected
	}
	return faultOther
}

var sqlServerFaults = map[int32]fault{
	2601: faultDuplicate, 2627: faultDuplicate,
	1205: faultContended, 3960: faultContended,
	1101: faultDiskFull, 1105: faultDiskFull, 9002: faultDiskFull,
	4060: faultUnreachable, 6005: faultUnreachable,
	// Azure SQL is failing over. What was the primary may keep its connections, and refuse their writes with 3906.
	3906: faultDisconnected, 4221: faultDisconnected, 40197: faultDisconnected, 40613: faultDisconnected,
	// It is at a limit of its resources.
	10928: faultUnreachable, 10929: faultUnreachable, 40501: faultUnreachable,
	49918: faultUnreachable, 49919: faultUnreachable, 49920: faultUnreachable,
}

func sqliteFault(code int) fault {
	switch code {
	case sqlitelib.SQLITE_CONSTRAINT_PRIMARYKEY, sqlitelib.SQLITE_CONSTRAINT_UNIQUE:
		return faultDuplicate
	case sqlitelib.SQLITE_FULL, sqlitelib.SQLITE_IOERR_WRITE, sqlitelib.SQLITE_IOERR_SHMSIZE:
		return faultDiskFull
	}
	if primary := code & 0xff; primary == sqlitelib.SQLITE_BUSY || primary == sqlitelib.SQLITE_LOCKED {
		return faultContended
	}
	return faultOther
}

const diskFull = "the database's disk is full or cannot be written"

// explain gives an outage words that a client may see. Other errors keep the driver's, for the log.
func explain(ctx context.Context, table string, err error) error {
	if _, explained := errors.AsType[*graph.Error](err); explained || err == nil {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	switch faultOf(err) {
	case faultDisconnected, faultUnreachable:
		return unavailable("the database cannot be reached", err)
	case faultDiskFull:
		return unavailable(diskFull+"; nothing was stored", err)
	}
	return fmt.Errorf("%s: %w", table, err)
}

// explainCommit is explain for a commit, which a database may have stored just before it went down.
func explainCommit(ctx context.Context, err error) error {
	message := "the database was lost during the commit, so the outcome is unknown"
	e, isPostgres := errors.AsType[*pgconn.PgError](err)
	switch fault := faultOf(err); {
	case fault == faultDiskFull && isPostgres && e.SeverityUnlocalized == "PANIC": // its log of writes has no room
		message = diskFull + "; " + message
	case fault != faultDisconnected:
		return explain(ctx, "commit", err)
	}
	// The cause goes as text alone, so that Write does not take it for a reason to try again.
	return unavailable(message, errors.New(err.Error()))
}

// nameFullDisk is for an operator's errors. SQLite calls some of a full disk's only "disk I/O error".
func nameFullDisk(err error) error {
	if faultOf(err) == faultDiskFull {
		return fmt.Errorf("%s: %w", diskFull, err)
	}
	return err
}

func unavailable(message string, cause error) error {
	return &graph.Error{Code: wire.CodeUnavailable, Message: message, Cause: cause}
}
