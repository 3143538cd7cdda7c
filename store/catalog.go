package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// catalogQueries list (table, column, type, nullable, has a default) and (table, index, column), each in order.
// A term of an index that is an expression has an empty column.
var catalogQueries = map[ddl.Dialect]struct{ columns, indexes string }{
	ddl.SQLServer: {
		columns: `SELECT "TABLE_NAME", "COLUMN_NAME", CASE
			WHEN "DATA_TYPE" = 'timestamp' THEN 'rowversion'
			WHEN "CHARACTER_MAXIMUM_LENGTH" = -1 THEN CONCAT("DATA_TYPE", '(max)')
			WHEN "DATA_TYPE" LIKE '%char' THEN CONCAT("DATA_TYPE", '(', "CHARACTER_MAXIMUM_LENGTH", ')')
			WHEN "DATA_TYPE" IN ('decimal', 'numeric') THEN CONCAT("DATA_TYPE", '(', "NUMERIC_PRECISION", ',', "NUMERIC_SCALE", ')')
			ELSE "DATA_TYPE" END, CASE WHEN "IS_NULLABLE" = 'YES' THEN 1 ELSE 0 END,
				CASE WHEN "COLUMN_DEFAULT" IS NOT NULL OR "DATA_TYPE" = 'timestamp' OR EXISTS (SELECT 1 FROM "sys"."columns" AS "c"
					WHERE "c"."object_id" = OBJECT_ID(CONCAT('dbo.', QUOTENAME("TABLE_NAME"))) AND "c"."name" = "COLUMN_NAME"
					AND ("c"."is_identity" = 1 OR "c"."is_computed" = 1)) THEN 1 ELSE 0 END
			FROM "INFORMATION_SCHEMA"."COLUMNS" WHERE "TABLE_SCHEMA" = 'dbo' ORDER BY "TABLE_NAME", "ORDINAL_POSITION"`,
		indexes: `SELECT "t"."name", "i"."name", "c"."name" FROM "sys"."tables" AS "t"
			JOIN "sys"."indexes" AS "i" ON "i"."object_id" = "t"."object_id"
			JOIN "sys"."index_columns" AS "k" ON "k"."object_id" = "i"."object_id" AND "k"."index_id" = "i"."index_id"
			JOIN "sys"."columns" AS "c" ON "c"."object_id" = "k"."object_id" AND "c"."column_id" = "k"."column_id"
			WHERE "t"."schema_id" = SCHEMA_ID('dbo') AND "k"."key_ordinal" > 0 AND "i"."is_disabled" = 0
			ORDER BY "t"."name", "i"."name", "k"."key_ordinal"`,
	},
	ddl.Postgres: {
		columns: `SELECT t.relname, a.attname, format_type(a.atttypid, a.atttypmod), NOT a.attnotnull, a.atthasdef OR a.attidentity <> ''
			FROM pg_class t JOIN pg_attribute a ON a.attrelid = t.oid
			WHERE t.relkind IN ('r', 'p', 'v', 'm', 'f') AND pg_table_is_visible(t.oid) AND a.attnum > 0 AND NOT a.attisdropped
			ORDER BY t.relname, a.attnum`,
		indexes: `SELECT t.relname, n.relname, coalesce(a.attname, '')
			FROM pg_index i JOIN pg_class t ON t.oid = i.indrelid JOIN pg_class n ON n.oid = i.indexrelid
			CROSS JOIN unnest(i.indkey) WITH ORDINALITY AS k(attnum, place)
			LEFT JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = k.attnum
			WHERE pg_table_is_visible(t.oid) AND i.indisvalid AND k.place <= i.indnkeyatts ORDER BY t.relname, n.relname, k.place`,
	},
	ddl.SQLite: {
		columns: `SELECT t.name, c.name, c.type, NOT (c."notnull" OR c.pk), c.dflt_value IS NOT NULL FROM sqlite_schema t, pragma_table_info(t.name) c
			WHERE t.type IN ('table', 'view') ORDER BY t.name, c.cid`,
		indexes: `SELECT t.name, i.name, coalesce(c.name, '') FROM sqlite_schema t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
			WHERE t.type = 'table' ORDER BY t.name, i.name, c.seqno`,
	},
}

// catalog is what a database says of its own tables.
type catalog struct {
	tables []*catalogTable
	same   sameName
}

// sameName compares two names as the database does.
type sameName func(a, b string) bool

type catalogTable struct {
	name    string
	columns []catalogColumn
	// indexes holds each index's columns by its name.
	indexes map[string][]string
	same    sameName
}

type catalogColumn struct {
	name, declared   string
	nullable, filled bool
}

func (db *DB) readCatalog(ctx context.Context) (*catalog, error) {
	c := &catalog{same: strings.EqualFold}
	if db.database.dialect == ddl.Postgres {
		c.same = func(a, b string) bool { return a == b }
	}
	queries := catalogQueries[db.database.dialect]
	err := eachRow(ctx, db.database.readers, queries.columns, nil, func(rows *sql.Rows) error {
		var table string
		var column catalogColumn
		if err := rows.Scan(&table, &column.name, &column.declared, &column.nullable, &column.filled); err != nil {
			return err
		}
		if len(c.tables) == 0 || c.tables[len(c.tables)-1].name != table {
			c.tables = append(c.tables, &catalogTable{name: table, indexes: map[string][]string{}, same: c.same})
		}
		last := c.tables[len(c.tables)-1]
		last.columns = append(last.columns, column)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, eachRow(ctx, db.database.readers, queries.indexes, nil, func(rows *sql.Rows) error {
		var table, index, column string
		if err := rows.Scan(&table, &index, &column); err != nil {
			return err
		}
		if t := c.table(table); t != nil {
			t.indexes[index] = append(t.indexes[index], column)
		}
		return nil
	})
}

func (c *catalog) table(name string) *catalogTable {
	if at := slices.IndexFunc(c.tables, func(t *catalogTable) bool { return c.same(t.name, name) }); at >= 0 {
		return c.tables[at]
	}
	return nil
}

func (c *catalog) tableNames() (names []string) {
	for _, table := range c.tables {
		names = append(names, table.name)
	}
	return names
}

func (t *catalogTable) column(name string) *catalogColumn {
	if at := slices.IndexFunc(t.columns, func(c catalogColumn) bool { return t.same(c.name, name) }); at >= 0 {
		return &t.columns[at]
	}
	return nil
}

func (t *catalogTable) columnNames() (names []string) {
	for _, column := range t.columns {
		names = append(names, column.name)
	}
	return names
}

func (t *catalogTable) hasColumns(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return t.column(name) == nil })
}

// covers reports whether the table has the index, or another that begins with its columns.
func (t *catalogTable) covers(index ddl.Index) bool {
	for name, columns := range t.indexes {
		leading := columns[:min(len(columns), len(index.Columns))]
		if t.same(name, index.Name) || slices.EqualFunc(leading, index.Columns, t.same) {
			return true
		}
	}
	return false
}
