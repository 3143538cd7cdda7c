package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// Latest asks for every migration.
const Latest = 0

// recordTable has a row for each migration that was applied.
const recordTable = "RungraphMigrations"

// migrationDialects holds what migrating needs that is not a migration's own SQL.
var migrationDialects = map[ddl.Dialect]struct{ lock, tables, createRecord string }{
	ddl.SQLServer: {
		lock:         `EXEC sp_getapplock @Resource = 'rungraph migrations', @LockMode = 'Exclusive', @LockOwner = 'Transaction', @LockTimeout = -1`,
		tables:       `SELECT "name" FROM "sys"."tables" WHERE "schema_id" = SCHEMA_ID('dbo')`,
		createRecord: `CREATE TABLE "dbo"."RungraphMigrations" ("Service" nvarchar(64) NOT NULL, "Version" int NOT NULL, CONSTRAINT "PK_RungraphMigrations" PRIMARY KEY ("Service", "Version"))`,
	},
	ddl.Postgres: {
		lock:         `SELECT pg_advisory_xact_lock(hashtext('rungraph migrations'))`,
		tables:       `SELECT relname FROM pg_class WHERE relkind IN ('r', 'p', 'v') AND pg_table_is_visible(oid)`,
		createRecord: `CREATE TABLE "RungraphMigrations" ("Service" varchar(64) NOT NULL, "Version" integer NOT NULL, PRIMARY KEY ("Service", "Version"))`,
	},
	ddl.SQLite: {
		lock:         `SELECT 1`, // the transaction itself is exclusive
		tables:       `SELECT name FROM sqlite_schema WHERE type = 'table'`,
		createRecord: `CREATE TABLE "RungraphMigrations" ("Service" text NOT NULL, "Version" int NOT NULL, PRIMARY KEY ("Service", "Version"))`,
	},
}

// Pending returns the statements that would bring the service to a version, and changes nothing.
// It refuses a database that another application owns, or that a newer release has migrated.
func (db *DB) Pending(ctx context.Context, to int) (statements []string, err error) {
	// In a transaction, behind the lock, a migration that is under way is seen whole or not at all.
	err = migrating(ctx, db.database.readers, db.database.dialect, func(tx *sql.Tx) error {
		statements, err = db.pending(ctx, tx, to)
		return err
	})
	return statements, err
}

// Migrate runs the Pending statements in one transaction, so a failure or a kill leaves nothing
// half done and no lock. Any number of processes may call it at once.
func (db *DB) Migrate(ctx context.Context, to int) error {
	if db.Attached() {
		return ErrReadOnly
	}
	statements, err := db.Pending(ctx, to)
	if err != nil {
		return nameFullDisk(err)
	}
	if len(statements) == 0 {
		return db.database.alter(ctx, db.service, nil)
	}
	return db.database.alter(ctx, db.service, func(tx *sql.Tx) ([]string, error) { return db.pending(ctx, tx, to) })
}

// alter runs the statements that script returns under the migration lock. With no script, it only readies a SQLite file.
func (d *Database) alter(ctx context.Context, services string, script func(*sql.Tx) ([]string, error)) (err error) {
	defer func() { err = nameFullDisk(err) }()
	conn, err := d.writers.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // only returns it to the pool
	if d.dialect == ddl.SQLite {
		if err := enableWAL(ctx, conn); err != nil {
			return err
		}
		// Rebuilding a table needs foreign keys off, which cannot be done inside the transaction.
		if _, err := conn.ExecContext(ctx, "PRAGMA foreign_keys = OFF"); err != nil {
			return err
		}
		defer func() { _, _ = conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA foreign_keys = ON") }()
	}
	if script == nil {
		return nil
	}
	return migrating(ctx, conn, d.dialect, func(tx *sql.Tx) error {
		statements, err := script(tx)
		if err != nil {
			return err
		}
		for _, statement := range statements {
			if _, err := tx.ExecContext(ctx, statement); err != nil {
				first, _, _ := strings.Cut(statement, "\n")
				return fmt.Errorf("migrating %s, which is left as it was: %.200s: %w", services, first, err)
			}
		}
		return nil
	})
}

// enableWAL lets readers run beside the writer. It changes the file, so it waits until the file is
// known to be ours. SQLite does not apply its busy timeout here.
func enableWAL(ctx context.Context, conn *sql.Conn) (err error) {
	for range 500 {
		if _, err = conn.ExecContext(ctx, "PRAGMA journal_mode = WAL"); faultOf(err) != faultContended {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

type beginner interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

// migrating runs work in a transaction that holds the database's migration lock.
func migrating(ctx context.Context, conn beginner, dialect ddl.Dialect, work func(*sql.Tx) error) error {
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if _, err := tx.ExecContext(ctx, migrationDialects[dialect].lock); err != nil {
		return err
	}
	if dialect == ddl.SQLServer {
		if err := confirmAppLock(ctx, tx); err != nil {
			return err
		}
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (db *DB) pending(ctx context.Context, tx *sql.Tx, to int) ([]string, error) {
	all, err := ddl.Migrations(db.service, db.database.dialect)
	if err != nil {
		return nil, err
	}
	tables, versions, err := db.readRecord(ctx, tx)
	if err != nil {
		return nil, err
	}
	if err := refuseForeign(tables, versions); err != nil {
		return nil, err
	}
	at := versions[db.service]
	if to == Latest {
		to = len(all)
	}
	switch {
	case at > len(all):
		return nil, fmt.Errorf("the %s tables are at version %d, from a newer release; this one knows up to version %d", db.service, at, len(all))
	case to < 0:
		return nil, errors.New("versions count from 1")
	case to < at:
		return nil, fmt.Errorf("the %s tables are at version %d already, and migrations only go forward", db.service, at)
	}
	var statements []string
	if !tables[strings.ToLower(recordTable)] {
		if err := db.database.refuseSystem(ctx, tx); err != nil {
			return nil, err
		}
		statements = append(statements, migrationDialects[db.database.dialect].createRecord)
	}
	for _, migration := range all[at:min(to, len(all))] {
		statements = append(statements, migration.Statements()...)
		statements = append(statements, db.recordInsert(migration.Version))
	}
	return statements, nil
}

func (db *DB) recordInsert(version int) string {
	return fmt.Sprintf(`INSERT INTO %s ("Service", "Version") VALUES ('%s', %d)`, db.binding.tableName(recordTable), db.service, version)
}

func (db *DB) recordQuery() string {
	return `SELECT "Service", "Version" FROM ` + db.binding.tableName(recordTable)
}

// readRecord returns the database's tables, in lower case, and each service's version.
func (db *DB) readRecord(ctx context.Context, tx connection) (tables map[string]bool, versions map[string]int, err error) {
	versions = map[string]int{}
	var name string
	var version int
	tables, err = db.database.tableNames(ctx, tx)
	if err != nil || !tables[strings.ToLower(recordTable)] {
		return tables, versions, err
	}
	err = eachRow(ctx, tx, db.recordQuery(), nil, func(rows *sql.Rows) error {
		err := rows.Scan(&name, &version)
		versions[name] = max(versions[name], version)
		return err
	})
	return tables, versions, err
}

func (d *Database) tableNames(ctx context.Context, conn connection) (map[string]bool, error) {
	tables := map[string]bool{}
	return tables, eachRow(ctx, conn, migrationDialects[d.dialect].tables, nil, func(rows *sql.Rows) error {
		var name string
		err := rows.Scan(&name)
		tables[strings.ToLower(name)] = true
		return err
	})
}

// refuseSystem keeps our tables out of SQL Server's own databases, where a login lands when it names none.
func (d *Database) refuseSystem(ctx context.Context, tx *sql.Tx) error {
	if d.dialect != ddl.SQLServer {
		return nil
	}
	var name string
	if err := tx.QueryRowContext(ctx, "SELECT DB_NAME()").Scan(&name); err != nil {
		return err
	}
	if slices.Contains([]string{"master", "model", "msdb", "tempdb"}, strings.ToLower(name)) {
		return fmt.Errorf("%s is a system database, so nothing was changed; name yours with ?database=NAME in a URL, whose path is an instance, or with Database=NAME", name)
	}
	return nil
}

// refuseForeign looks at every service's tables, so that no service writes to a database in which
// another application keeps any of them.
func refuseForeign(tables map[string]bool, versions map[string]int) error {
	schemas, err := ddl.Schemas()
	if err != nil {
		return err
	}
	for _, service := range slices.Sorted(maps.Keys(schemas)) {
		for _, table := range schemas[service].Tables {
			if versions[service] == 0 && table.Specified() && tables[strings.ToLower(table.Name)] {
				return fmt.Errorf("the database has the table %s, which rungraph did not create, so nothing was changed; "+
					"to read another application's database, use --attach, and to take it over, `rungraph migrate --adopt`", table.Name)
			}
		}
	}
	return nil
}
