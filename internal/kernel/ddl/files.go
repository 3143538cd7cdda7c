package ddl

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/rungraph/rungraph/migrations"
)

// Dialect names a kind of database server, and its folder of migrations.
type Dialect string

// The supported dialects.
const (
	SQLServer Dialect = "sqlserver"
	Postgres  Dialect = "postgres"
	SQLite    Dialect = "sqlite"
)

// Migration is one file of SQL.
type Migration struct {
	Version int
	File    string
	SQL     string
}

// Statements splits the file at each semicolon that ends a line, and drops the comments. The last
// statement needs no semicolon.
func (m Migration) Statements() []string {
	var statements, lines []string
	for line := range strings.Lines(m.SQL) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || strings.HasPrefix(strings.TrimSpace(line), "--") {
			continue
		}
		line, last := strings.CutSuffix(line, ";")
		lines = append(lines, line)
		if last {
			statements = append(statements, strings.Join(lines, "\n"))
			lines = nil
		}
	}
	if len(lines) > 0 {
		statements = append(statements, strings.Join(lines, "\n"))
	}
	return statements
}

// Migrations returns a service's migrations for a dialect. The one at index i has version i+1.
func Migrations(service string, dialect Dialect) ([]Migration, error) {
	dir := path.Join(service, string(dialect))
	entries, err := fs.ReadDir(migrations.Files, dir)
	if err != nil {
		return nil, fmt.Errorf("no migrations for service %q: %w", service, err)
	}
	all := make([]Migration, len(entries))
	for i, entry := range entries {
		number, _, _ := strings.Cut(entry.Name(), "_")
		if version, err := strconv.Atoi(number); err != nil || version != i+1 {
			return nil, fmt.Errorf("%s/%s: expected version %d", dir, entry.Name(), i+1)
		}
		sql, err := fs.ReadFile(migrations.Files, path.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		all[i] = Migration{Version: i + 1, File: entry.Name(), SQL: string(sql)}
	}
	return all, nil
}

// Schemas returns each service's tables after its last migration. Callers must not change them.
var Schemas = sync.OnceValues(func() (map[string]*Schema, error) {
	services, err := fs.ReadDir(migrations.Files, ".")
	if err != nil {
		return nil, err
	}
	schemas := map[string]*Schema{}
	for _, service := range services {
		all, err := Migrations(service.Name(), SQLServer)
		if err != nil {
			return nil, err
		}
		schema := &Schema{}
		for _, migration := range all {
			if _, err := schema.Apply(migration); err != nil {
				return nil, fmt.Errorf("%s: %w", service.Name(), err)
			}
		}
		schemas[service.Name()] = schema
	}
	return schemas, nil
})
