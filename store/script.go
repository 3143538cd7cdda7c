package store

import (
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// Script returns statements as one transaction for the database's own shell: sqlcmd -b, psql or
// sqlite3 -bail.
func (d *Database) Script(statements []string) string {
	begin, end := []string{"BEGIN"}, ";\n"
	switch d.dialect {
	case ddl.SQLServer:
		// sqlcmd turns quoted identifiers off, and compiles a batch before its first statement has run.
		begin, end = []string{"SET QUOTED_IDENTIFIER ON", "SET XACT_ABORT ON", "BEGIN TRANSACTION"}, ";\nGO\n"
	case ddl.SQLite:
		begin = []string{"PRAGMA foreign_keys = OFF", "BEGIN"}
	}
	return strings.Join(append(append(begin, statements...), "COMMIT"), end) + end
}
