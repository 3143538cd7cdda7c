package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

const connectTimeout = 10 * time.Second

var dotNetServer = regexp.MustCompile(`(?i)(^|;)\s*(server|data source|address|addr|network address)\s*=`)

// connect sets the dialect and the pools. Its errors never repeat the URL, which holds a password.
func (d *Database) connect() (err error) {
	address := strings.TrimSpace(d.config.URL)
	scheme, rest, _ := strings.Cut(address, ":")
	switch scheme = strings.ToLower(scheme); {
	case scheme == "sqlite":
		d.dialect = ddl.SQLite
		return d.connectSQLite(strings.TrimPrefix(rest, "//"))
	case scheme == "postgres" || scheme == "postgresql":
		d.dialect = ddl.Postgres
		d.readers, err = connectPostgres(scheme + ":" + rest)
	case scheme == "sqlserver":
		d.dialect = ddl.SQLServer
		err = d.connectSQLServer(scheme + ":" + rest)
	case dotNetServer.MatchString(address):
		d.dialect = ddl.SQLServer
		err = d.connectSQLServer(address)
	default:
		err = errors.New("a database is postgres://…, sqlserver://…, sqlite:PATH or a .NET connection string (Server=…;Database=…)")
	}
	d.writers = d.readers
	return err
}

func (d *Database) connectSQLite(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	options := "_pragma=busy_timeout(30000)&_pragma=foreign_keys(1)&_pragma=synchronous(FULL)"
	if d.config.Attach {
		options += "&mode=ro"
		_, err = os.Stat(path)
	} else {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	if d.readers, err = openSQLite(file.String() + "&_pragma=query_only(1)"); err != nil {
		return err
	}
	// An immediate transaction waits for its turn at the start; a deferred one fails midway.
	// A statement that changes several rows would otherwise keep its undo log in a file.
	d.writers, err = openSQLite(file.String() + "&_txlock=immediate&_pragma=temp_store(MEMORY)")
	return err
}

func connectPostgres(address string) (*sql.DB, error) {
	if _, err := url.Parse(address); err != nil {
		return nil, errors.New("the PostgreSQL URL is malformed; percent-encode any punctuation in its password")
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, fmt.Errorf("the PostgreSQL URL: %w", err) // pgx redacts the password
	}
	config.StatementCacheCapacity = min(config.StatementCacheCapacity, preparedPerConnection)
	// bun's string literals are safe only when a backslash is an ordinary character.
	config.RuntimeParams["standard_conforming_strings"] = "on"
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "rungraph"
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	return stdlib.OpenDB(*config), nil
}
