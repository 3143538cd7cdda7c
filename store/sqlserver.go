package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/uptrace/bun"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// exactly is the collation under which SQL Server tells acme from ACME.
const exactly = " COLLATE Latin1_General_BIN2"

// collatedAs follows an expression of the given collation that is compared with the column. SQL
// Server refuses to compare two collations, and uses the column's index only under its own.
func (c clauses) collatedAs(column *column, collation string) string {
	if c.name != ddl.SQLServer || column.Collation == collation {
		return ""
	}
	return " COLLATE " + cmp.Or(column.Collation, "DATABASE_DEFAULT")
}

// sqlServerComparand leaves no conversion to the server.
func (c clauses) sqlServerComparand(column *column, value any) string {
	switch column.Type {
	case ddl.GUID: // Babelfish would compare it as text
		return "CAST(" + c.literal(value) + " AS uniqueidentifier)"
	case ddl.Decimal: // text would take the column's type, and so be rounded, or overflow
		return "CAST(" + c.literal(value) + " AS decimal(28,10))"
	case ddl.RowVersion: // a number above 2^31 is a decimal, to which the column cannot be converted
		return fmt.Sprintf("0x%016X", value)
	}
	if v := reflect.ValueOf(value); v.CanInt() && (column.codes != nil || v.Int() == 0) {
		return c.literal(value) // where the planner and a filtered index can see it
	}
	return c.literal(c.storable(value))
}

// sqlServerNumber writes a number or a bit as a string that is cast, so that it becomes a parameter.
func sqlServerNumber(v reflect.Value) (_ bun.Safe, ok bool) {
	switch {
	case v.CanInt():
		return bun.Safe("CAST(N'" + strconv.FormatInt(v.Int(), 10) + "' AS bigint)"), true
	case v.CanFloat():
		return bun.Safe("CAST(N'" + strconv.FormatFloat(v.Float(), 'e', -1, 64) + "' AS float)"), true
	case v.Kind() == reflect.Bool && v.Bool():
		return "CAST(N'1' AS bit)", true
	case v.Kind() == reflect.Bool:
		return "CAST(N'0' AS bit)", true
	}
	return "", false
}

// declared calls sp_executesql with declarations that do not depend on the values. The driver would declare each
// string at its own length, and SQL Server keeps a plan for each set of declarations.
func declared(text string, values []any) (string, []any) {
	if len(values) == 0 {
		return text, nil
	}
	declarations, args := make([]string, len(values)), make([]any, 2, 2+len(values))
	for i, value := range values {
		size := "4000"
		if len(value.(string)) > 4000 {
			size = "max"
		}
		declarations[i], args = "@p"+strconv.Itoa(i+1)+" nvarchar("+size+")", append(args, value)
	}
	args[0], args[1] = text, strings.Join(declarations, ",")
	return "sp_executesql", args
}

// maxLifted is how many strings become parameters in any case. SQL Server takes 2,100.
const maxLifted = 2000

// liftStrings turns the N'…' literals of a SQL Server statement into parameters. Equal strings
// share one only if there would be too many otherwise. T-SQL drops a backslash and newline from a literal, and compiles a new plan for
// each distinct text.
func liftStrings(text string) (string, []any) {
	var lifted strings.Builder
	var args []any
	numbers, share := map[string]int{}, strings.Count(text, "N'") > maxLifted
	for {
		start := strings.IndexByte(text, '\'')
		if start < 0 {
			return lifted.String() + text, args
		}
		end := literalEnd(text, start)
		before, isValue := strings.CutSuffix(text[:start], "N")
		content := text[start+1 : end]
		if isValue && (numbers[content] == 0 || !share) && (len(args) < maxLifted || continuesLine(content)) {
			args = append(args, strings.ReplaceAll(content, "''", "'"))
			numbers[content] = len(args)
		}
		if isValue && numbers[content] > 0 {
			lifted.WriteString(before + "@p" + strconv.Itoa(numbers[content]))
		} else {
			lifted.WriteString(text[:end+1])
		}
		text = text[end+1:]
	}
}

// literalEnd returns the place of the quote that closes the one at start.
func literalEnd(text string, start int) int {
	end := start + 1
	for end < len(text) && (text[end] != '\'' || strings.HasPrefix(text[end:], "''")) {
		if text[end] == '\'' {
			end++
		}
		end++
	}
	return min(end, len(text)-1)
}

func continuesLine(text string) bool {
	return strings.Contains(text, "\\\n") || strings.Contains(text, "\\\r")
}

const appLockMode = `SELECT APPLOCK_MODE('public', 'rungraph migrations', 'Transaction')`

// confirmAppLock is needed because sp_getapplock raises no error when it fails.
func confirmAppLock(ctx context.Context, tx *sql.Tx) error {
	var mode string
	if err := tx.QueryRowContext(ctx, appLockMode).Scan(&mode); err != nil {
		return err
	}
	if mode != "Exclusive" {
		return errors.New("SQL Server did not grant the migration lock, so nothing was changed; try again")
	}
	return nil
}
