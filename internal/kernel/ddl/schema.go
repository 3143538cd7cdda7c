// Package ddl reads the SQL Server migrations, which are the one description of every table. The
// store takes column types and limits from them, and the other dialects are translated from them.
package ddl

import "slices"

// Type is a SQL Server column type, without its size.
type Type string

// The column types that migrations may use.
const (
	Text       Type = "nvarchar"
	GUID       Type = "uniqueidentifier"
	Int        Type = "int"
	BigInt     Type = "bigint"
	Decimal    Type = "decimal"
	Float      Type = "float"
	Bit        Type = "bit"
	Time       Type = "datetimeoffset"
	RowVersion Type = "rowversion"
)

// TenantColumn is in every table.
const TenantColumn = "TenantId"

// Column is a column of a table.
type Column struct {
	Name string
	Type Type
	// Size is the length of Text in UTF-16 units (0 for no limit), or the precision of Decimal.
	Size     int
	Scale    int
	Nullable bool
	Default  string
	// Collation is empty where SQL Server uses the database's own.
	Collation string
}

// Key is a named primary key.
type Key struct {
	Name    string
	Columns []string
}

// ForeignKey is a named reference to another table.
type ForeignKey struct {
	Key
	Table      string
	References []string
}

// Index is an index on a table.
type Index struct {
	Key
	Unique bool
	// Where is the filter of a partial index, with [bracketed] columns.
	Where string
	// Since is the version of the migration that creates it.
	Since int
}

// Table is a table as it stands after some migration.
type Table struct {
	Name        string
	Columns     []*Column
	PrimaryKey  Key
	ForeignKeys []ForeignKey
	Indexes     []Index
	// Since is the version of the migration that creates it. Version 1 holds the specified tables.
	Since int
}

// Specified reports whether an attached database has the table too.
func (t *Table) Specified() bool { return t.Since == 1 }

// Column returns the named column, or nil.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Name == name }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// Schema is the tables of one service, in the order of their creation.
type Schema struct {
	Tables []*Table
}

// Table returns the named table, or nil.
func (s *Schema) Table(name string) *Table {
	if i := slices.IndexFunc(s.Tables, func(t *Table) bool { return t.Name == name }); i >= 0 {
		return s.Tables[i]
	}
	return nil
}
