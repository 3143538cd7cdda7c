package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// Enum is an enum that the specified tables store as codes.
type Enum struct {
	Name    string
	Members []string
	// Columns are written as Table.Column.
	Columns []string
	// Text is set when one of the columns holds text instead of integers.
	Text bool
}

// CodeUse counts the rows of one column that hold one code.
type CodeUse struct {
	Enum string
	Code string
	Text bool
	// Member is what the code reads as under Config.Codes, or empty if it is unmapped.
	Member string
	Rows   int
}

// Enums lists, by name, the enums of the given rows of each service.
func Enums(rows map[string][]Row) ([]Enum, error) {
	schemas, err := ddl.Schemas()
	if err != nil {
		return nil, err
	}
	enums := map[string]Enum{}
	for _, service := range slices.Sorted(maps.Keys(rows)) {
		for t, c := range newBinding(ddl.SQLite, service, schemas[service], Config{}).enumColumns(rows[service]) {
			enum := enums[c.codes.enum]
			enum.Name, enum.Text = c.codes.enum, enum.Text || c.Type == ddl.Text
			enum.Columns = append(enum.Columns, t.Name+"."+c.Name)
			for _, member := range reflect.Zero(c.field.IndirectType).Interface().(graph.Enum).Members() {
				if !slices.Contains(enum.Members, member) {
					enum.Members = append(enum.Members, member)
				}
			}
			enums[enum.Name] = enum
		}
	}
	return slices.SortedFunc(maps.Values(enums), func(a, b Enum) int { return cmp.Compare(a.Name, b.Name) }), nil
}

func (b *binding) enumColumns(rows []Row) iter.Seq2[*table, *column] {
	return func(yield func(*table, *column) bool) {
		for _, row := range rows {
			t := b.table(reflect.Indirect(reflect.ValueOf(row)).Type())
			for _, c := range t.columns {
				if c.codes != nil && t.Specified() && !yield(t, c) {
					return
				}
			}
		}
	}
}

// CodesInUse counts every tenant's codes in the enum columns of the given rows' tables, which it
// scans. It skips the columns that the database lacks.
func (db *DB) CodesInUse(ctx context.Context, rows []Row) ([]CodeUse, error) {
	found, err := db.readCatalog(ctx)
	if err != nil {
		return nil, err
	}
	var uses []CodeUse
	for t, c := range db.binding.enumColumns(rows) {
		if actual := found.table(t.Name); actual == nil || actual.column(c.Name) == nil {
			continue
		}
		counted, err := query(ctx, db.AcrossTenants(), t.Name, func(b *binding) (string, error) {
			return fmt.Sprintf(`SELECT %s, COUNT(*) FROM %s WHERE %[1]s IS NOT NULL GROUP BY %[1]s ORDER BY %[1]s`, quote(c.Name), b.tableName(t.Name)), nil
		}, func(result *sql.Rows) (CodeUse, error) {
			use := CodeUse{Enum: c.codes.enum, Text: c.Type == ddl.Text}
			var code any
			if err := result.Scan(&code, &use.Rows); err != nil {
				return use, err
			}
			if text, ok := code.([]byte); ok {
				code = string(text)
			}
			use.Code = fmt.Sprint(code)
			if member := c.codes.member(code); member != graph.Unknown {
				use.Member = member
			}
			return use, nil
		})
		if err != nil {
			return nil, err
		}
		uses = append(uses, counted...)
	}
	return uses, nil
}
