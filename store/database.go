// Package store is the one door to a database. It hides the three dialects, and offers no way to
// read or write a table without a tenant, apart from DB.AcrossTenants for background work.
//
// A row is a struct with a `bun:"Column"` tag on each field and a TableName method. Column types,
// limits and primary keys come from the migrations. Start a read with From, and a write with
// DB.Write.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// Config says how to reach a database.
type Config struct {
	// URL is postgres://…, sqlserver://…, a .NET connection string, or sqlite:PATH.
	URL string
	// Attach reads another application's database: only the specified tables, and no writes.
	Attach bool
	// Codes maps an attached database's codes. An enum that it lacks reads as UNKNOWN throughout;
	// nil means our own codes.
	Codes Codes

	// MaxConnections defaults to 20. Transactions take at most half of them.
	MaxConnections int
	// ConnectionLifetime defaults to 30 minutes.
	ConnectionLifetime time.Duration

	// Now replaces the clock.
	Now func() time.Time
	// Observe is called with each statement that is sent, with its values in place.
	Observe func(statement string)
	// ObserveAsSQLServer is called with each statement as SQL Server would be sent it, whatever
	// the database is. It lets that dialect be checked without a server. Since the size of a batch
	// depends on timing, it is called twice: with the form for one parent, and the form for several.
	ObserveAsSQLServer func(statement string)
}

// Database is a pool of connections, which any number of services can share.
type Database struct {
	config  Config
	dialect ddl.Dialect
	readers *sql.DB
	// writers is readers, except on SQLite, where it is a single connection.
	writers *sql.DB
	// writing queues transactions, so that those which wait for a lock cannot starve the reads.
	writing *turns
	// group is SQLite's open transaction, or nil. It belongs to whoever has the turn.
	group *group

	failovers atomic.Int64
	warnings  []string
	// adopted holds the codes that adoptions have stored, by service.
	adopted map[string]Mapping
}

// Open prepares a pool. It makes no connection and changes nothing; see Ping and DB.Migrate.
func Open(config Config) (*Database, error) {
	config.MaxConnections = max(2, cmp.Or(config.MaxConnections, 20))
	config.ConnectionLifetime = cmp.Or(config.ConnectionLifetime, 30*time.Minute)
	if config.Now == nil {
		config.Now = time.Now
	}
	d := &Database{config: config}
	if err := d.connect(); err != nil {
		return nil, err
	}
	d.readers.SetMaxOpenConns(config.MaxConnections)
	d.readers.SetMaxIdleConns(config.MaxConnections)
	d.readers.SetConnMaxLifetime(config.ConnectionLifetime)
	d.writing = newTurns(config.MaxConnections / 2)
	if d.writers != d.readers {
		d.writers.SetMaxOpenConns(1)
		d.writing = newTurns(1)
	}
	return d, nil
}

// Ping checks that the database answers.
func (d *Database) Ping(ctx context.Context) error { return nameFullDisk(d.readers.PingContext(ctx)) }

// Warnings says where the settings may not mean what was intended.
func (d *Database) Warnings() []string { return d.warnings }

// Stats describes the pool.
func (d *Database) Stats() sql.DBStats { return d.readers.Stats() }

// Close closes every connection.
func (d *Database) Close() error { return errors.Join(d.readers.Close(), d.writers.Close()) }

// DB is one service's tables in a database.
type DB struct {
	database *Database
	service  string
	binding  *binding
	// shadows serve Config.ObserveAsSQLServer.
	shadows []*binding
	// inserted holds the functions of OnInsert, by row type.
	inserted sync.Map
	watch    atomic.Pointer[watch]
}

// Service returns the tables of the named service.
func (d *Database) Service(name string) (*DB, error) {
	schemas, err := ddl.Schemas()
	if err != nil {
		return nil, err
	}
	if schemas[name] == nil {
		return nil, fmt.Errorf("there is no service %q", name)
	}
	db := &DB{database: d, service: name, binding: newBinding(d.dialect, name, schemas[name], d.config)}
	db.binding.adopted = d.adopted[name]
	if d.config.ObserveAsSQLServer != nil {
		for _, form := range []batchForm{formLone, formSeveral} {
			shadow := newBinding(ddl.SQLServer, name, schemas[name], d.config)
			shadow.form = form
			db.shadows = append(db.shadows, shadow)
		}
	}
	return db, nil
}

// Service returns the name of the service.
func (db *DB) Service() string { return db.service }

// Attached reports whether another application owns the tables. Tables of our own then read as empty.
func (db *DB) Attached() bool { return db.database.config.Attach }

// Now returns the time, in UTC and to the microsecond, which every dialect can store.
func (db *DB) Now() time.Time { return db.database.config.Now().UTC().Truncate(time.Microsecond) }

// NoTenant owns the rows that a service keeps about itself. No token can name it.
const NoTenant = "*"

// Empty reports whether the service has no row of any tenant.
func (db *DB) Empty(ctx context.Context) (bool, error) {
	for _, table := range db.binding.schema.Tables {
		filled, err := query(ctx, db.AcrossTenants(), table.Name, func(b *binding) (string, error) {
			return "SELECT CASE WHEN EXISTS (SELECT 1 FROM " + b.tableName(table.Name) + ` WHERE "TenantId" <> '` + NoTenant + "') THEN 1 ELSE 0 END", nil
		}, scanValue[bool])
		if err != nil || filled[0] {
			return false, err
		}
	}
	return true, nil
}
