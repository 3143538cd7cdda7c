package ddl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// SQLiteTicks is the expression by which SQLite indexes, orders and compares a time column: 100 ns
// ticks since 1970. The text that is stored may have any offset and any number of decimals, so it
// cannot be compared as it is. Released indexes hold this expression, and a query uses them only if
// it repeats it exactly.
func SQLiteTicks(column string) string {
	return `(unixepoch(substr(` + column + `,1,19)||ltrim(substr(` + column + `,20),'.0123456789'))*10000000` +
		`+CAST(round(CAST('0'||substr(` + column + `,20) AS REAL)*10000000) AS INTEGER))`
}

// InSQLiteTicks reports whether SQLiteTicks has a string literal with that content.
func InSQLiteTicks(content string) bool { return content == "0" || content == ".0123456789" }

// Translate writes a migration's changes, just applied to their schema, for PostgreSQL or SQLite.
// A comment of the form "-- DIALECT only: STATEMENT" in the source adds a statement at the end.
func Translate(source Migration, changes []Change, dialect Dialect) string {
	var statements []string
	if dialect == SQLite {
		statements = sqliteStatements(changes)
	} else {
		statements = postgresStatements(changes)
	}
	for line := range strings.Lines(source.SQL) {
		if only, ok := strings.CutPrefix(strings.TrimSpace(line), "-- "+string(dialect)+" only: "); ok {
			statements = append(statements, strings.TrimSuffix(only, ";"))
		}
	}
	return fmt.Sprintf("-- Translated from ../sqlserver/%s by `make generate`. Do not edit.\n\n%s;\n", source.File, strings.Join(statements, ";\n"))
}

func postgresStatements(changes []Change) []string {
	var statements []string
	for _, c := range changes {
		alter := "ALTER TABLE " + quote(c.Table.Name)
		var statement string
		switch {
		case c.Data != "":
			statement = dataStatement(c.Data)
		case c.Created:
			statement = createStatement(Postgres, c.Table, c.Table.Name)
		case c.AddColumn != nil:
			statement = alter + " ADD " + columnClause(Postgres, c.AddColumn)
		case c.AddIndex != nil:
			statement = c.AddIndex.Statement(Postgres, c.Table)
		case c.DropIndex != "":
			statement = "DROP INDEX " + quote(c.DropIndex)
		case c.AddPrimaryKey != nil:
			statement = alter + " ADD " + primaryKeyClause(*c.AddPrimaryKey)
		case c.AddForeignKey != nil:
			statement = alter + " ADD " + foreignKeyClause(*c.AddForeignKey)
			if c.Unchecked {
				statement += " NOT VALID"
			}
		default:
			statement = alter + " DROP CONSTRAINT " + quote(c.DropConstraint)
		}
		statements = append(statements, statement)
	}
	return statements
}

// sqliteStatements writes each new table in its final shape, and rebuilds each older table whose
// constraints change, since SQLite cannot alter them.
func sqliteStatements(changes []Change) []string {
	var statements []string
	rewritten := map[*Table]bool{}
	for _, c := range changes {
		constrains := c.AddPrimaryKey != nil || c.AddForeignKey != nil || c.DropConstraint != ""
		if rewritten[c.Table] || (!c.Created && !constrains) {
			continue
		}
		rewritten[c.Table] = true
		if c.Created {
			statements = append(statements, createStatement(SQLite, c.Table, c.Table.Name))
		} else {
			statements = append(statements, rebuildStatements(c.Table, changes)...)
		}
		for _, index := range c.Table.Indexes {
			statements = append(statements, index.Statement(SQLite, c.Table))
		}
	}
	for _, c := range changes {
		switch {
		case c.Data != "":
			statements = append(statements, dataStatement(c.Data))
		case rewritten[c.Table]:
		case c.AddColumn != nil:
			statements = append(statements, "ALTER TABLE "+quote(c.Table.Name)+" ADD "+columnClause(SQLite, c.AddColumn))
		case c.AddIndex != nil:
			statements = append(statements, c.AddIndex.Statement(SQLite, c.Table))
		default:
			statements = append(statements, "DROP INDEX "+quote(c.DropIndex))
		}
	}
	return statements
}

// transactSQL matches a string, or what only SQL Server writes in a statement that moves data.
var transactSQL = regexp.MustCompile(`N?'(?:[^']|'')*'|\[dbo\]\.|\[\w+\]| COLLATE \w+`)

func dataStatement(statement string) string {
	return transactSQL.ReplaceAllStringFunc(statement, func(part string) string {
		switch {
		case strings.HasSuffix(part, "'"):
			return strings.TrimPrefix(part, "N")
		case strings.HasSuffix(part, "]"):
			return quote(strings.Trim(part, "[]"))
		}
		return ""
	})
}

func rebuildStatements(t *Table, changes []Change) []string {
	var kept []string
	for _, column := range t.Columns {
		if !slices.ContainsFunc(changes, func(c Change) bool { return c.AddColumn == column }) {
			kept = append(kept, column.Name)
		}
	}
	name, next := quote(t.Name), t.Name+"_next"
	return []string{
		createStatement(SQLite, t, next),
		fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM %s", quote(next), quote(kept...), name),
		"DROP TABLE " + name,
		"ALTER TABLE " + quote(next) + " RENAME TO " + name,
	}
}

func createStatement(dialect Dialect, t *Table, name string) string {
	var clauses []string
	for _, column := range t.Columns {
		clauses = append(clauses, columnClause(dialect, column))
	}
	clauses = append(clauses, primaryKeyClause(t.PrimaryKey))
	if dialect == SQLite {
		for _, key := range t.ForeignKeys {
			clauses = append(clauses, foreignKeyClause(key))
		}
	}
	return fmt.Sprintf("CREATE TABLE %s (\n    %s\n)", quote(name), strings.Join(clauses, ",\n    "))
}

// TypeIn returns the column's type as a dialect declares it.
func (c *Column) TypeIn(dialect Dialect) string {
	switch {
	case c.Type == Decimal:
		return fmt.Sprintf("decimal(%d,%d)", c.Size, c.Scale)
	case c.Type == Text && dialect == SQLServer && c.Size == 0:
		return "nvarchar(max)"
	case c.Type == Text && dialect == SQLServer:
		return fmt.Sprintf("nvarchar(%d)", c.Size)
	case c.Type == Text && dialect == Postgres && c.Size > 0:
		return fmt.Sprintf("varchar(%d)", c.Size)
	case dialect == Postgres:
		return postgresTypes[c.Type]
	case dialect == SQLite:
		return sqliteTypes[c.Type]
	}
	return string(c.Type)
}

var (
	postgresTypes = map[Type]string{
		Text: "text", GUID: "uuid", Int: "integer", BigInt: "bigint", Float: "double precision",
		Bit: "boolean", Time: "timestamptz", RowVersion: "bigint",
	}
	sqliteTypes = map[Type]string{
		Text: "text", GUID: "text", Int: "int", BigInt: "bigint", Float: "real",
		Bit: "boolean", Time: "text", RowVersion: "bigint",
	}
)

func columnClause(dialect Dialect, c *Column) string {
	clause := quote(c.Name) + " " + c.TypeIn(dialect)
	switch {
	case c.Type == Text && dialect == Postgres:
		clause += ` COLLATE "C"` // keys list in the same order as on SQLite, whatever the locale
	case c.Type == GUID && dialect == SQLite:
		clause += " COLLATE NOCASE" // other writers may use capitals
	}
	if !c.Nullable {
		clause += " NOT NULL"
	}
	switch {
	case c.Type == RowVersion:
		clause += " DEFAULT 1"
	case c.Type == Bit && c.Default != "":
		clause += fmt.Sprint(" DEFAULT ", c.Default != "0")
	case c.Default != "":
		clause += " DEFAULT " + strings.TrimPrefix(c.Default, "N")
	}
	return clause
}

func primaryKeyClause(key Key) string {
	return fmt.Sprintf("CONSTRAINT %s PRIMARY KEY (%s)", quote(key.Name), quote(key.Columns...))
}

func foreignKeyClause(key ForeignKey) string {
	return fmt.Sprintf("CONSTRAINT %s FOREIGN KEY (%s) REFERENCES %s (%s)",
		quote(key.Name), quote(key.Columns...), quote(key.Table), quote(key.References...))
}

// Statement returns the SQL that creates the index on its table.
func (i Index) Statement(dialect Dialect, t *Table) string {
	terms := make([]string, len(i.Columns))
	nullable := false
	for n, name := range i.Columns {
		terms[n] = quote(name)
		column := t.Column(name)
		nullable = nullable || column.Nullable
		// The specified indexes keep their specified columns.
		if column.Type == Time && dialect == SQLite && i.Since > 1 {
			terms[n] = SQLiteTicks(terms[n])
		}
	}
	kind, table := "INDEX", quote(t.Name)
	if i.Unique {
		kind = "UNIQUE INDEX"
	}
	if dialect == SQLServer {
		table = `"dbo".` + table
	}
	statement := fmt.Sprintf("CREATE %s %s ON %s (%s)", kind, quote(i.Name), table, strings.Join(terms, ", "))
	if i.Unique && nullable && dialect == Postgres {
		statement += " NULLS NOT DISTINCT"
	}
	if i.Where != "" {
		statement += " WHERE " + strings.NewReplacer("[", `"`, "]", `"`).Replace(i.Where)
	}
	return statement
}

func quote(names ...string) string {
	return `"` + strings.Join(names, `", "`) + `"`
}
