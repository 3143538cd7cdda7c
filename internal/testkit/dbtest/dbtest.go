// Package dbtest gives tests a real, empty database: SQLite, or the server that
// RUNGRAPH_TEST_POSTGRES or RUNGRAPH_TEST_SQLSERVER names.
package dbtest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/store"
)

const (
	postgresVariable  = "RUNGRAPH_TEST_POSTGRES"
	sqlServerVariable = "RUNGRAPH_TEST_SQLSERVER"
)

// Dialect returns the dialect under test.
func Dialect() ddl.Dialect {
	switch {
	case os.Getenv(sqlServerVariable) != "":
		return ddl.SQLServer
	case os.Getenv(postgresVariable) != "":
		return ddl.Postgres
	}
	return ddl.SQLite
}

// Need skips a test that is about one dialect, unless that is the one under test.
func Need(t testing.TB, dialect ddl.Dialect) {
	t.Helper()
	if Dialect() != dialect {
		t.Skipf("needs %s; set or unset %s and %s", dialect, postgresVariable, sqlServerVariable)
	}
}

// URL returns the address of a new, empty database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	name := "rungraph_" + strings.ToLower(rand.Text()[:12])
	switch Dialect() {
	case ddl.Postgres:
		return scratch(t, os.Getenv(postgresVariable), "search_path", name, "CREATE SCHEMA "+name, "DROP SCHEMA "+name+" CASCADE")
	case ddl.SQLServer:
		return scratch(t, os.Getenv(sqlServerVariable), "database", name, "CREATE DATABASE "+name, "DROP DATABASE "+name)
	}
	return "sqlite:" + filepath.Join(t.TempDir(), "test.db")
}

func scratch(t testing.TB, server, parameter, name, create, drop string) string {
	t.Helper()
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	Exec(t, server, create)
	t.Cleanup(func() {
		db := Connect(t, server)
		defer func() { _ = db.Close() }()
		// SQL Server refuses while the sessions that have just been closed are still ending.
		_, err := db.Exec(drop)
		for tries := 0; err != nil && tries < 50; tries++ {
			time.Sleep(100 * time.Millisecond)
			_, err = db.Exec(drop)
		}
		if err != nil {
			t.Errorf("%s: %v", drop, err)
		}
	})
	query := address.Query()
	query.Set(parameter, name)
	address.RawQuery = query.Encode()
	return address.String()
}

// Connect returns a plain connection, as another application would have. The caller closes it.
func Connect(t testing.TB, address string) *sql.DB {
	t.Helper()
	driver := "pgx"
	if path, ok := strings.CutPrefix(address, "sqlite:"); ok {
		driver, address = "sqlite", "file:"+path+"?_pragma=busy_timeout(30000)"
	} else if strings.HasPrefix(address, "sqlserver:") {
		driver = "sqlserver"
	}
	db, err := sql.Open(driver, address)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// Exec runs plain SQL. Names in "double quotes", and bits as '1' and '0', suit every dialect.
func Exec(t testing.TB, address string, statements ...string) {
	t.Helper()
	db := Connect(t, address)
	defer func() { _ = db.Close() }()
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// Plan returns the steps by which SQLite would run a statement.
func Plan(t testing.TB, address, statement string) (steps []string) {
	t.Helper()
	db := Connect(t, address)
	defer func() { _ = db.Close() }()
	rows, err := db.Query("EXPLAIN QUERY PLAN " + statement)
	for err == nil && rows.Next() {
		var unused int
		var step string
		err = rows.Scan(&unused, &unused, &unused, &step)
		steps = append(steps, step)
	}
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	return steps
}

// Open returns a service's tables, migrated unless the config attaches. With no URL in the config,
// they are in a new database. Whatever the dialect, each statement must also be fit for SQL Server.
func Open(t testing.TB, service string, config store.Config) *store.DB {
	t.Helper()
	if config.URL == "" {
		config.URL = URL(t)
	}
	config.ObserveAsSQLServer = checkedAsSQLServer(t, config.ObserveAsSQLServer)
	database, err := store.Open(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = database.Close() })
	db, err := database.Service(service)
	if err == nil && !config.Attach {
		err = db.Migrate(t.Context(), store.Latest)
	}
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// Specified creates a service's specified tables and nothing else, as another application would.
func Specified(t testing.TB, address, service string) {
	t.Helper()
	migrations, err := ddl.Migrations(service, Dialect())
	if err != nil {
		t.Fatal(err)
	}
	Exec(t, address, migrations[0].Statements()...)
}
