package store

import (
	"context"
	"database/sql"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// keyQueries list (table, kind, name, more). The kinds are p for a primary key, u for a unique index, f for a foreign key,
// where more is the table that it refers to, and s for what SQLite drops with its table, where more is the SQL that makes it.
var keyQueries = map[ddl.Dialect]string{
	ddl.SQLServer: `SELECT OBJECT_NAME("parent_object_id"), 'p', "name", CAST('' AS nvarchar(128)) FROM "sys"."key_constraints" WHERE "type" = 'PK' AND "schema_id" = SCHEMA_ID('dbo')
		UNION ALL SELECT OBJECT_NAME("parent_object_id"), 'f', "name", OBJECT_NAME("referenced_object_id") FROM "sys"."foreign_keys" WHERE "schema_id" = SCHEMA_ID('dbo')
		UNION ALL SELECT "t"."name", 'u', "i"."name", CAST('' AS nvarchar(128)) FROM "sys"."tables" AS "t" JOIN "sys"."indexes" AS "i" ON "i"."object_id" = "t"."object_id"
			WHERE "i"."is_unique" = 1 AND "t"."schema_id" = SCHEMA_ID('dbo')`,
	ddl.Postgres: `SELECT t.relname, c.contype::text, c.conname, coalesce(r.relname, '') FROM pg_constraint c JOIN pg_class t ON t.oid = c.conrelid
			LEFT JOIN pg_class r ON r.oid = c.confrelid WHERE c.contype IN ('p', 'f') AND pg_table_is_visible(t.oid)
		UNION ALL SELECT t.relname, 'u', n.relname, '' FROM pg_index i JOIN pg_class t ON t.oid = i.indrelid JOIN pg_class n ON n.oid = i.indexrelid
			WHERE i.indisunique AND pg_table_is_visible(t.oid)`,
	ddl.SQLite: `SELECT t.name, 'u', i.name, '' FROM sqlite_schema t, pragma_index_list(t.name) i WHERE t.type = 'table' AND i."unique"
		UNION ALL SELECT tbl_name, 's', name, sql FROM sqlite_schema WHERE type IN ('index', 'trigger') AND sql IS NOT NULL`,
}

type catalogKey struct{ table, kind, name, more string }

// Adoption is how a service's specified tables, which another application made, become ours.
type Adoption struct {
	// Problems would make the adoption or later writes fail, or lose data.
	Problems []string

	db         *DB
	statements []string
	found      *catalog
	keys       []catalogKey
	// rebuilt holds the tables that SQLite makes anew, since it cannot alter their keys.
	rebuilt []string
}

// Owned reports whether the service's tables are ours already.
func (db *DB) Owned(ctx context.Context) (bool, error) {
	_, versions, err := db.readRecord(ctx, db.database.readers)
	return versions[db.service] > 0, err
}

// PlanAdoption fits the migrations to tables that Check has no problem with. The mapping must be complete. It changes nothing.
func (db *DB) PlanAdoption(ctx context.Context, mapping Mapping, rows []Row) (a *Adoption, err error) {
	a = &Adoption{db: db, statements: append(db.codeInserts(mapping, rows), db.recordInsert(1))}
	if a.found, err = db.readCatalog(ctx); err != nil {
		return nil, err
	}
	err = eachRow(ctx, db.database.readers, keyQueries[db.database.dialect], nil, func(rows *sql.Rows) error {
		var key catalogKey
		err := rows.Scan(&key.table, &key.kind, &key.name, &key.more)
		a.keys = append(a.keys, key)
		return err
	})
	if err != nil {
		return nil, err
	}
	migrations, err := ddl.Migrations(db.service, db.database.dialect)
	if err != nil {
		return nil, err
	}
	for _, migration := range migrations {
		for _, statement := range migration.Statements() {
			// Of the first, only an index can be missing.
			if migration.Version > 1 || createsIndex.MatchString(statement) {
				a.add(statement)
			}
		}
		if migration.Version > 1 {
			a.statements = append(a.statements, db.recordInsert(migration.Version))
		}
	}
	a.restoreRebuilt()
	a.checkColumns()
	return a, nil
}

const sqlName, sqlTable = `["\[](\w+)["\]]`, `(?:\[dbo\]\.)?` + sqlName

var (
	createsIndex    = regexp.MustCompile(`^CREATE (UNIQUE )?INDEX ` + sqlName + ` ON ` + sqlTable)
	dropsConstraint = regexp.MustCompile(`^(ALTER TABLE ` + sqlTable + ` DROP CONSTRAINT )` + sqlName)
	dropsTable      = regexp.MustCompile(`^DROP TABLE ` + sqlName)
)

// add takes a migration's statement, allowing for keys with other names, and for indexes that are there already.
func (a *Adoption) add(statement string) {
	if parts := dropsTable.FindStringSubmatch(statement); parts != nil && a.found.table(parts[1]) != nil {
		a.rebuilt = append(a.rebuilt, parts[1])
	}
	if parts := dropsConstraint.FindStringSubmatch(statement); parts != nil {
		table, kind, refers := a.db.binding.schema.Table(parts[2]), "p", ""
		if i := slices.IndexFunc(table.ForeignKeys, func(key ddl.ForeignKey) bool { return key.Name == parts[3] }); i >= 0 {
			kind, refers = "f", table.ForeignKeys[i].Table
		}
		for _, key := range a.keysOf(table.Name, kind) {
			if a.found.same(key.more, refers) {
				a.statements = append(a.statements, parts[1]+quoteAny(key.name))
			}
		}
		return
	}
	if parts := createsIndex.FindStringSubmatch(statement); parts != nil && a.found.table(parts[3]) != nil && !slices.Contains(a.rebuilt, parts[3]) {
		ours := a.db.binding.schema.Table(parts[3]).Indexes
		at := slices.IndexFunc(ours, func(index ddl.Index) bool { return index.Name == parts[2] })
		for name, columns := range a.found.table(parts[3]).indexes {
			enough := parts[1] == "" || slices.ContainsFunc(a.keysOf(parts[3], "u"), func(key catalogKey) bool { return key.name == name })
			// Babelfish lists an index under another name than it was given.
			alike := a.db.database.dialect == ddl.SQLServer && slices.EqualFunc(columns, ours[at].Columns, a.found.same)
			if named := a.found.same(name, parts[2]); enough && (named || alike) {
				return
			} else if !named {
				continue
			}
			// Check advises a unique index without its uniqueness.
			drop := "DROP INDEX " + quoteAny(name)
			if a.db.database.dialect == ddl.SQLServer {
				drop += " ON " + a.db.binding.tableName(parts[3])
			}
			a.statements = append(a.statements, drop)
		}
	}
	a.statements = append(a.statements, statement)
}

func quoteAny(name string) string { return quote(strings.ReplaceAll(name, `"`, `""`)) }

func (a *Adoption) keysOf(table, kind string) []catalogKey {
	return slices.DeleteFunc(slices.Clone(a.keys), func(key catalogKey) bool { return key.kind != kind || !a.found.same(key.table, table) })
}

// restoreRebuilt brings back the application's own indexes and triggers, and lets its views outlive their tables' absence.
func (a *Adoption) restoreRebuilt() {
	if a.rebuilt == nil {
		return
	}
	for _, table := range a.rebuilt {
		for _, key := range a.keysOf(table, "s") {
			if !slices.ContainsFunc(a.statements, func(statement string) bool { return strings.Contains(statement, "INDEX "+quote(key.name)+" ON") }) {
				a.statements = append(a.statements, key.more)
			}
		}
	}
	a.statements = slices.Concat([]string{"PRAGMA legacy_alter_table = ON"}, a.statements, []string{"PRAGMA legacy_alter_table = OFF"})
}

// checkColumns finds the differences that reading survives, and writing does not.
func (a *Adoption) checkColumns() {
	for _, table := range a.db.binding.schema.Tables {
		actual := a.found.table(table.Name)
		if !table.Specified() {
			if actual != nil {
				a.Problems = append(a.Problems, "the table "+actual.name+" has a name that rungraph needs; rename it")
			}
			continue
		}
		rebuilt := slices.Contains(a.rebuilt, table.Name)
		for _, got := range actual.columns {
			problem := ""
			switch at := slices.IndexFunc(table.Columns, func(c *ddl.Column) bool { return a.found.same(c.Name, got.name) }); {
			case at < 0 && rebuilt:
				problem = "is not specified, and would be lost when SQLite rebuilds the table; move it to a table of its own"
			case at < 0 && !got.nullable && !got.filled:
				problem = "is not specified, so rungraph would not fill it; give it a default, or let it be NULL"
			case at >= 0 && table.Columns[at].Nullable && !got.nullable && !rebuilt:
				problem = "must allow NULL"
			case at >= 0 && a.db.database.dialect != ddl.SQLite && tooShort(got.declared, table.Columns[at]):
				problem = "is too short; make it " + table.Columns[at].TypeIn(a.db.database.dialect)
			}
			if problem != "" {
				a.Problems = append(a.Problems, "the column "+table.Name+"."+got.name+" "+problem)
			}
		}
	}
}

func tooShort(declared string, want *ddl.Column) bool {
	_, size := parseType(declared)
	length, err := strconv.Atoi(size)
	return want.Type == ddl.Text && err == nil && (want.Size == 0 || length < want.Size)
}

// AdoptionScript returns the statements of some adoptions, which are all in this database.
func (d *Database) AdoptionScript(adoptions []*Adoption) (statements []string) {
	found := adoptions[0].found
	if found.table(recordTable) == nil {
		statements = append(statements, migrationDialects[d.dialect].createRecord)
	}
	if found.table(codesTable) == nil {
		statements = append(statements, createCodes(d.dialect))
	}
	for _, a := range adoptions {
		statements = append(statements, a.statements...)
	}
	return statements
}

// Adopt runs that script in one transaction, so a failure or a kill leaves the database as it was.
func (d *Database) Adopt(ctx context.Context, adoptions []*Adoption) error {
	return d.alter(ctx, "the adopted database", func(tx *sql.Tx) ([]string, error) {
		return d.AdoptionScript(adoptions), d.refuseSystem(ctx, tx)
	})
}
