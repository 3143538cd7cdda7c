package dbtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// Dump returns every value of every table, as text.
func Dump(t testing.TB, address string) string {
	t.Helper()
	tables := map[ddl.Dialect]string{
		ddl.SQLite:    `SELECT name FROM sqlite_master WHERE type = 'table'`,
		ddl.Postgres:  `SELECT table_name FROM information_schema.tables WHERE table_schema = current_schema()`,
		ddl.SQLServer: `SELECT name FROM sys.tables`,
	}[Dialect()]
	var dump strings.Builder
	for _, table := range Rows(t, address, tables) {
		dump.WriteString(strings.Join(Rows(t, address, `SELECT * FROM "`+table+`"`), "\n") + "\n")
	}
	return dump.String()
}

// Rows returns the result of a query, with a line for each row.
func Rows(t testing.TB, address, query string) (all []string) {
	t.Helper()
	db := Connect(t, address)
	defer func() { _ = db.Close() }() // only read
	rows, err := db.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = rows.Close() }() // Err tells
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		row := make([]any, len(columns))
		for i := range row {
			row[i] = new(any)
		}
		err = rows.Scan(row...)
		texts := make([]string, len(row))
		for i, value := range row {
			texts[i] = fmt.Sprintf("%s", *value.(*any))
		}
		all = append(all, strings.Join(texts, " "))
	}
	if err != nil || rows.Err() != nil {
		t.Fatal(err, rows.Err())
	}
	return all
}
