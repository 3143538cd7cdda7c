package store

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"modernc.org/sqlite"
)

// maxPreparedText bounds a SQLite connection's prepared statements by the size of their text.
const maxPreparedText = 96 << 10

// openSQLite returns a pool whose connections keep their recent statements prepared, as pgx's do.
func openSQLite(address string) (*sql.DB, error) {
	connector, err := sqlite.NewConnector(address)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(preparingConnector{connector}), nil
}

type preparingConnector struct{ driver.Connector }

// sqliteConn and sqliteStmt are what database/sql uses of the driver.
type (
	sqliteConn interface {
		driver.Conn
		driver.ConnBeginTx
		driver.ConnPrepareContext
		driver.ExecerContext
		driver.QueryerContext
		driver.Pinger
		driver.SessionResetter
		driver.Validator
	}
	sqliteStmt interface {
		driver.Stmt
		driver.StmtExecContext
		driver.StmtQueryContext
	}
)

// preparingConn relies on the store reading each result to its end before it sends another statement.
type preparingConn struct {
	sqliteConn
	prepared *simplelru.LRU[string, sqliteStmt]
	bytes    int
}

func (c preparingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	plain, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &preparingConn{sqliteConn: plain.(sqliteConn)}
	conn.prepared, err = simplelru.NewLRU(preparedPerConnection, func(text string, statement sqliteStmt) {
		conn.bytes -= len(text)
		_ = statement.Close() // it only repeats the error of the statement's last run
	})
	return conn, err
}

func (c *preparingConn) statement(ctx context.Context, text string) (sqliteStmt, error) {
	if statement, ok := c.prepared.Get(text); ok {
		return statement, nil
	}
	statement, err := c.PrepareContext(ctx, text)
	if err != nil {
		return nil, err
	}
	c.prepared.Add(text, statement.(sqliteStmt))
	for c.bytes += len(text); c.bytes > maxPreparedText; {
		c.prepared.RemoveOldest()
	}
	return statement.(sqliteStmt), nil
}

func (c *preparingConn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	if len(args) == 0 {
		return c.sqliteConn.QueryContext(ctx, text, nil)
	}
	statement, err := c.statement(ctx, text)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args)
}

func (c *preparingConn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 0 {
		return c.sqliteConn.ExecContext(ctx, text, nil)
	}
	statement, err := c.statement(ctx, text)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args)
}

func (c *preparingConn) Close() error {
	c.prepared.Purge()
	return c.sqliteConn.Close()
}
