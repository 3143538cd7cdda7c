package store

import (
	"database/sql"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/mssqldialect"
	"github.com/uptrace/bun/dialect/pgdialect"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	"github.com/uptrace/bun/schema"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// Row is a struct that maps to a table. It has a string field for TenantId, which the store fills.
type Row interface {
	// TableName may begin with "{Service}", for a table of which every service has its own.
	TableName() string
}

// binding is the bun dialect of one service in one database. It ties row types to the tables of
// the migrations, and cures what bun's own dialects get wrong.
type binding struct {
	schema.Dialect
	name    ddl.Dialect
	service string
	schema  *ddl.Schema
	config  Config
	// adopted is the zero value unless the specified tables were adopted.
	adopted Mapping
	form    batchForm

	// builder makes statements, and is never connected.
	builder *bun.DB
	models  *schema.Tables
	tables  sync.Map // reflect.Type to *table
}

func newBinding(name ddl.Dialect, service string, tables *ddl.Schema, config Config) *binding {
	b := &binding{name: name, service: service, schema: tables, config: config}
	switch name {
	case ddl.SQLServer:
		b.Dialect = mssqldialect.New()
	case ddl.Postgres:
		b.Dialect = pgdialect.New()
	case ddl.SQLite:
		b.Dialect = sqlitedialect.New()
	}
	b.models = schema.NewTables(b)
	b.builder = bun.NewDB(nil, b)
	return b
}

// Init replaces mssqldialect's, which queries the server.
func (b *binding) Init(*sql.DB) {}

func (b *binding) Tables() *schema.Tables { return b.models }

// AppendTime replaces mssqldialect's, which drops the zone and cuts to milliseconds.
func (b *binding) AppendTime(text []byte, t time.Time) []byte {
	instant := t.UTC().Format("2006-01-02T15:04:05.0000000Z")
	if b.name == ddl.SQLServer {
		return append(b.AppendString(append(text, "CAST("...), instant), " AS datetimeoffset)"...)
	}
	return b.AppendString(text, instant)
}

func (b *binding) tableName(name string) string { return qualified(b.name, name) }

func qualified(dialect ddl.Dialect, name string) string {
	if dialect == ddl.SQLServer {
		return `"dbo".` + quote(name)
	}
	return quote(name)
}

func quote(name string) string { return `"` + name + `"` }

// table is a row type with the table that it maps to.
type table struct {
	*ddl.Table
	// absent is set for a table of our own in an attached database.
	absent  bool
	columns []*column
	byName  map[string]*column
	tenant  *column
	// key is the primary key without the tenant.
	key      []*column
	keyNames []string
	// fingerprint is that of a query for all rows.
	fingerprint string
	ownership   graph.Ownership
}

// column is a struct field with the column that it maps to.
type column struct {
	*ddl.Column
	field *schema.Field
	// codes is set when the field is a graph.Enum.
	codes *enumCodes
}

// OnTable runs once for each row type. A type that does not fit its table is a bug, so it panics.
func (b *binding) OnTable(model *schema.Table) {
	row, ok := model.ZeroIface.(Row)
	if !ok {
		return // a struct embedded in a row
	}
	name := strings.Replace(row.TableName(), "{Service}", strings.ToUpper(b.service[:1])+b.service[1:], 1)
	t := &table{Table: b.schema.Table(name), byName: map[string]*column{}, fingerprint: name + " " + model.Type.Name()}
	if t.Table == nil {
		panic(fmt.Sprintf("store: %s has no table %s", b.service, name))
	}
	if owned, ok := row.(interface{ Ownership() graph.Ownership }); ok {
		t.ownership = owned.Ownership()
	}
	t.absent = b.config.Attach && !t.Specified()
	model.Name, model.Alias, model.SQLAlias = name, name, schema.Safe(quote(name))
	model.SQLName, model.SQLNameForSelects = schema.Safe(b.tableName(name)), schema.Safe(b.tableName(name))

	for _, field := range model.Fields {
		c := &column{Column: t.Column(field.Name), field: field}
		if c.Column == nil || c.Nullable != field.IsPtr || field.SQLDefault != "" {
			panic(fmt.Sprintf("store: %s.%s must name a column of %s, be a pointer exactly if that is nullable, and have no default",
				model.TypeName, field.GoName, name))
		}
		b.bindValues(t, c)
		t.columns = append(t.columns, c)
		t.byName[c.Name] = c
	}
	t.tenant = t.column(ddl.TenantColumn)
	for _, name := range t.PrimaryKey.Columns {
		if name != ddl.TenantColumn {
			t.key, t.keyNames = append(t.key, t.column(name)), append(t.keyNames, name)
		}
	}
	b.tables.Store(model.Type, t)
}

func (t *table) column(name string) *column {
	c := t.byName[name]
	if c == nil {
		panic(fmt.Sprintf("store: the row type of %s has no field for the column %s", t.Name, name))
	}
	return c
}

func (b *binding) table(row reflect.Type) *table {
	t, ok := b.tables.Load(row)
	if !ok {
		b.models.Get(row)
		t, _ = b.tables.Load(row)
	}
	return t.(*table)
}

// value returns the column's field in a row, following a pointer; nil for NULL.
func (c *column) value(row reflect.Value) any {
	return plain(row.FieldByIndex(c.field.Index).Interface())
}

// plain follows a pointer, and turns a nil one into nil.
func plain(value any) any {
	v := reflect.ValueOf(value)
	switch {
	case v.Kind() != reflect.Pointer:
		return value
	case v.IsNil():
		return nil
	}
	return v.Elem().Interface()
}
