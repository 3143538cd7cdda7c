package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/azuread"
)

// sqlServerConnector adds what the driver lacks: a login that can time out or be cancelled, and a way to
// retire every connection at once.
type sqlServerConnector struct {
	*mssql.Connector
	login time.Duration
	// failovers counts the errors after which the open connections may lead to a server that is no longer the primary.
	failovers *atomic.Int64
}

func (d *Database) connectSQLServer(address string) error {
	settings, err := readSQLServerSettings(address)
	if err != nil {
		return err
	}
	connector, err := azuread.NewConnector(settings.dsn)
	if err != nil {
		return fmt.Errorf("the SQL Server connection string: %w", err)
	}
	connector.Dialer = loginDialer{}
	d.readers, d.warnings = sql.OpenDB(sqlServerConnector{connector, settings.login, &d.failovers}), settings.warnings
	return nil
}

// loginKey is the context key of a function that is given each socket of a login.
type loginKey struct{}

type loginDialer struct{}

func (loginDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{KeepAlive: 30 * time.Second}).DialContext(ctx, network, address)
	if watch, ok := ctx.Value(loginKey{}).(func(net.Conn)); ok && err == nil {
		watch(conn)
	}
	return conn, err
}

func (c sqlServerConnector) Connect(caller context.Context) (driver.Conn, error) {
	// abandoned ends only if the login does not finish, and then closes its sockets.
	abandoned, abandon := context.WithCancel(context.WithoutCancel(caller))
	ctx, cancel := context.WithTimeout(caller, c.login)
	defer cancel()
	finished := context.AfterFunc(ctx, abandon)
	ctx = context.WithValue(ctx, loginKey{}, func(socket net.Conn) {
		context.AfterFunc(abandoned, func() { _ = socket.Close() }) // the login fails either way
	})
	since := c.failovers.Load()
	conn, err := c.Connector.Connect(ctx)
	switch inTime := finished(); {
	case inTime && err == nil:
		return sqlServerConn{conn.(*mssql.Conn), since, c.failovers}, nil
	case inTime:
		return nil, err
	case caller.Err() != nil:
		return nil, caller.Err()
	}
	return nil, &net.OpError{Op: "dial", Net: "tcp", Err: fmt.Errorf("SQL Server did not finish the login within %s (Connection Timeout)", c.login)}
}

type sqlServerConn struct {
	*mssql.Conn
	since     int64
	failovers *atomic.Int64
}

func (c sqlServerConn) IsValid() bool { return c.since == c.failovers.Load() && c.Conn.IsValid() }

func (c sqlServerConn) ResetSession(ctx context.Context) error {
	if !c.IsValid() {
		return driver.ErrBadConn
	}
	return c.Conn.ResetSession(ctx)
}

// noteFailover retires the open connections if an error says that the database has moved.
func (d *Database) noteFailover(err error) {
	if e, ok := errors.AsType[mssql.Error](err); ok && sqlServerFaults[e.Number] == faultDisconnected {
		d.failovers.Add(1)
	}
}
