package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// Report says how a database differs from a service's specified tables.
type Report struct {
	// Problems make queries fail: a table or column that is missing, or a column of another type.
	Problems []string
	// Notes are differences that reading survives.
	Notes []string
	// Indexes holds a statement for each index that the queries want and the database lacks.
	Indexes []string
}

// Check compares the database with the service's specified tables. It reads only the catalog.
func (db *DB) Check(ctx context.Context) (Report, error) {
	dialect := db.database.dialect
	found, err := db.readCatalog(ctx)
	if err != nil {
		return Report{}, err
	}
	var report Report
	for _, table := range db.binding.schema.Tables {
		if !table.Specified() {
			continue
		}
		actual := found.table(table.Name)
		if actual == nil {
			report.Problems = append(report.Problems, "the table "+table.Name+" is missing"+caseHint(found.tableNames(), table.Name))
			continue
		}
		report.compareColumns(dialect, table, actual)
		for _, index := range table.Indexes {
			if !actual.covers(index) && actual.hasColumns(index.Columns) {
				// A unique index could refuse the other application's writes, and reads do not need one.
				index.Unique = false
				report.Indexes = append(report.Indexes, index.Statement(dialect, table))
			}
		}
	}
	return report, nil
}

func (r *Report) compareColumns(dialect ddl.Dialect, table *ddl.Table, actual *catalogTable) {
	for _, want := range table.Columns {
		name := table.Name + "." + want.Name
		got := actual.column(want.Name)
		if got == nil {
			r.Problems = append(r.Problems, "the column "+name+" is missing"+caseHint(actual.columnNames(), want.Name))
			continue
		}
		wantType := want.TypeIn(dialect)
		gotKind, gotSize := parseType(got.declared)
		wantKind, wantSize := parseType(wantType)
		difference := fmt.Sprintf("the column %s is %s, not %s", name, got.declared, wantType)
		switch {
		case !readable(gotKind, wantKind) && gotKind != want.Type:
			r.Problems = append(r.Problems, difference)
		case dialect != ddl.SQLite && (gotKind != wantKind || gotSize != wantSize): // SQLite enforces neither
			r.Notes = append(r.Notes, difference)
		}
		if got.nullable && !want.Nullable {
			r.Notes = append(r.Notes, "the column "+name+" allows NULL, and is specified as NOT NULL")
		} else if !got.nullable && want.Nullable {
			r.Notes = append(r.Notes, "the column "+name+" is NOT NULL, and is specified to allow NULL")
		}
	}
	for _, got := range actual.columns {
		if !slices.ContainsFunc(table.Columns, func(c *ddl.Column) bool { return strings.EqualFold(c.Name, got.name) }) {
			r.Notes = append(r.Notes, "the column "+table.Name+"."+got.name+" is not specified, and is ignored")
		}
	}
}

// caseHint explains a name that PostgreSQL folded to lower case because it was created unquoted.
func caseHint(names []string, missing string) string {
	if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, missing) }); at >= 0 {
		return "; there is " + names[at] + ", but the letter case must match"
	}
	return ""
}

// typeKinds maps what the three catalogs call a type to the specified type that it can hold.
var typeKinds = map[string]ddl.Type{
	"varchar": ddl.Text, "character varying": ddl.Text, "text": ddl.Text, "ntext": ddl.Text,
	"char": ddl.Text, "nchar": ddl.Text, "character": ddl.Text, "citext": ddl.Text, "json": ddl.Text, "jsonb": ddl.Text,
	"github.com/google/uuid": ddl.GUID, "integer": ddl.Int, "smallint": ddl.Int, "tinyint": ddl.Int, "numeric": ddl.Decimal,
	"double precision": ddl.Float, "double": ddl.Float, "real": ddl.Float, "boolean": ddl.Bit, "bool": ddl.Bit,
	"timestamptz": ddl.Time, "timestamp with time zone": ddl.Time,
}

// parseType splits a declaration such as "character varying(64)" into its kind and its size.
func parseType(declared string) (kind ddl.Type, size string) {
	name, rest, _ := strings.Cut(strings.ToLower(declared), "(")
	size, suffix, _ := strings.Cut(rest, ")")
	name = strings.TrimSpace(name + suffix)
	if kind = typeKinds[name]; kind == "" {
		kind = ddl.Type(name)
	}
	return kind, strings.ReplaceAll(size, " ", "")
}

func readable(got, want ddl.Type) bool {
	integer := func(kind ddl.Type) bool { return kind == ddl.Int || kind == ddl.BigInt }
	return got == want || integer(got) && integer(want)
}
