package store

import (
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

const (
	// preparedPerConnection bounds the statements that each connection keeps prepared.
	preparedPerConnection = 96
	// A statement with more values, or more text beside them, is unlikely to be sent again.
	maxPreparedValues = 256
	maxPreparedBytes  = 16 << 10
)

// parameterize turns the strings that bun has written into a statement into parameters. Statements
// that differ only in those are then parsed and planned once, which costs more than running them.
func parameterize(dialect ddl.Dialect, statement string) (string, []any) {
	if dialect == ddl.SQLServer {
		return declared(liftStrings(statement))
	}
	var shape strings.Builder
	var args []any
	text := statement
	for start := strings.IndexByte(text, '\''); start >= 0 && len(args) <= maxPreparedValues; start = strings.IndexByte(text, '\'') {
		end := literalEnd(text, start)
		if content := text[start+1 : end]; ddl.InSQLiteTicks(content) {
			shape.WriteString(text[:end+1]) // an index is used only if its expression is repeated exactly
		} else {
			args = append(args, strings.ReplaceAll(content, "''", "'"))
			shape.WriteString(text[:start])
			shape.WriteString(placeholder(dialect, len(args)))
		}
		text = text[end+1:]
	}
	shape.WriteString(text)
	switch {
	case len(args) <= maxPreparedValues && shape.Len() <= maxPreparedBytes:
		return shape.String(), args
	case dialect == ddl.Postgres:
		return statement, []any{pgx.QueryExecModeExec}
	}
	return statement, nil
}

// unprepared reports whether parameterize has left a statement of PostgreSQL's as it was.
func unprepared(args []any) bool { return len(args) == 1 && args[0] == pgx.QueryExecModeExec }

func placeholder(dialect ddl.Dialect, number int) string {
	if dialect == ddl.Postgres {
		return "$" + strconv.Itoa(number)
	}
	return "?"
}
