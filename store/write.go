package store

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// maxInsertValues keeps an INSERT under SQL Server's 2,100 parameters and 1,000 rows.
const maxInsertValues = 2000

// Insert adds rows, and sets their tenant to the transaction's.
func Insert[T Row](ctx context.Context, w Writer, rows ...*T) error {
	return insertRows(ctx, w.writer(), reflect.ValueOf(rows))
}

// OnInsert has f called after each of this process's commits that added rows of T. It replaces an earlier f.
func OnInsert[T Row](db *DB, f func(tenant string)) { db.inserted.Store(reflect.TypeFor[T](), f) }

func insertRows(ctx context.Context, tx *Tx, rows reflect.Value) error {
	if rows.Len() == 0 {
		return nil
	}
	rowType := rows.Type().Elem().Elem()
	if f, ok := tx.db.inserted.Load(rowType); ok {
		tx.AfterCommit(func() { f.(func(string))(tx.tenant) })
	}
	t := tx.db.binding.table(rowType)
	var names []string
	for _, column := range t.columns {
		if column.Type != ddl.RowVersion {
			names = append(names, column.Name)
		}
	}
	for i := range rows.Len() {
		value := rows.Index(i).Elem()
		value.FieldByIndex(t.tenant.field.Index).SetString(tx.tenant)
		for _, column := range t.columns {
			if err := column.check(column.value(value)); err != nil {
				return fmt.Errorf("%s: %w", t.Name, err)
			}
		}
	}
	for from, size := 0, maxInsertValues/max(2, len(names)); from < rows.Len(); from += size {
		chunk := reflect.New(rows.Type())
		chunk.Elem().Set(rows.Slice(from, min(from+size, rows.Len())))
		err := tx.post(ctx, t.Name, false, func(b *binding) (string, error) {
			return b.render(b.builder.NewInsert().Model(chunk.Interface()).Column(names...).Returning(""))
		})
		if err != nil {
			return err
		}
	}
	if rows.Len() == 1 {
		return refreshRowVersion(ctx, tx, rows.Index(0).Interface())
	}
	return nil
}

// Update writes the columns in which after differs from before, a row as it was read. It is a
// compare-and-set on the enum columns that change, and on a rowversion: if another transaction
// changed them first, Write starts again.
func Update[T Row](ctx context.Context, w Writer, before, after *T) error {
	return updateRow(ctx, w.writer(), before, after)
}

func updateRow(ctx context.Context, tx *Tx, before, after any) error {
	if before == after {
		return errors.New("store: Update needs a changed copy of the row")
	}
	was, is := reflect.ValueOf(before).Elem(), reflect.ValueOf(after).Elem()
	q := sameKey(tx, before)
	c := q.clauses(tx.db.binding)
	var changes []Assignment
	for _, column := range c.table.columns {
		old, next := column.value(was), column.value(is)
		switch {
		case column.Type == ddl.RowVersion:
			q = q.and(Eq(column.Name, old))
		case column == c.table.tenant || old == next:
		case old == nil || next == nil || c.literal(old) != c.literal(next):
			changes = append(changes, Set(column.Name, next))
			if column.codes != nil {
				q = q.and(Eq(column.Name, old))
			}
		}
	}
	if len(changes) == 0 {
		return nil
	}
	if err := tx.post(ctx, c.table.Name, true, q.assigning(changes)); err != nil {
		return err
	}
	return refreshRowVersion(ctx, tx, after)
}

// Save is Insert when before is nil, and otherwise Update.
func Save[T Row](ctx context.Context, tx Writer, before, after *T) error {
	if before == nil {
		return Insert(ctx, tx, after)
	}
	return Update(ctx, tx, before, after)
}

// Delete removes a row.
func Delete[T Row](ctx context.Context, tx Writer, row *T) error {
	q := sameKey(tx.writer(), row)
	return q.scope.post(ctx, q.table().Name, false, q.deleting)
}

func sameKey(tx *Tx, row any) selector {
	value := reflect.ValueOf(row).Elem()
	q := newSelector(tx, value.Type())
	for _, column := range q.table().key {
		q = q.and(Eq(column.Name, column.value(value)))
	}
	return q
}

func (t *table) rowVersion() *column {
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return c.Type == ddl.RowVersion }); i >= 0 {
		return t.columns[i]
	}
	return nil
}

// refreshRowVersion reads back the version that the database gave a row.
func refreshRowVersion(ctx context.Context, tx *Tx, row any) error {
	version := tx.db.binding.table(reflect.TypeOf(row).Elem()).rowVersion()
	if version == nil {
		return nil
	}
	stored, err := sameKey(tx, row).one(ctx)
	if stored != nil {
		at := version.field.Index
		reflect.ValueOf(row).Elem().FieldByIndex(at).Set(reflect.ValueOf(stored).Elem().FieldByIndex(at))
	}
	return err
}

// Assignment is one column's new value, for Query.Update.
type Assignment struct {
	column string
	value  any
}

// Set assigns a value, or NULL for nil.
func Set(column string, value any) Assignment { return Assignment{column, plain(value)} }

// Update changes every row of a query on a *Tx, and returns how many there were. It ignores a limit.
func (q selector) Update(ctx context.Context, changes ...Assignment) (int, error) {
	return q.scope.exec(ctx, q.table().Name, q.assigning(changes))
}

// Assign is Update for a caller who needs no count, which can save a round trip.
func (q selector) Assign(ctx context.Context, changes ...Assignment) error {
	return q.scope.post(ctx, q.table().Name, false, q.assigning(changes))
}

func (q selector) assigning(changes []Assignment) statement {
	return q.updating(func(c clauses) ([]string, error) {
		var terms []string
		for _, change := range changes {
			column, value := c.table.column(change.column), change.value
			if column == c.table.tenant {
				return nil, errors.New("store: a row cannot change its tenant")
			}
			if err := column.check(value); err != nil {
				return nil, err
			}
			if column.codes != nil && value != nil {
				value = column.codes.codes[reflect.ValueOf(value).String()][0]
			}
			terms = append(terms, quote(column.Name)+" = "+c.literal(c.storable(value)))
		}
		if version := c.table.rowVersion(); version != nil && c.name != ddl.SQLServer {
			terms = append(terms, fmt.Sprintf("%s = %[1]s + 1", quote(version.Name)))
		}
		return terms, nil
	})
}

// Lock holds the rows of a query on a *Tx against other transactions, and reports whether there
// were any. It is an update that changes nothing, the one way that works alike on every dialect.
func (q selector) Lock(ctx context.Context) (found bool, err error) {
	changed, err := q.scope.exec(ctx, q.table().Name, q.locking())
	return changed > 0, err
}

// Hold is Lock for a caller who reads the rows next. It sends nothing where no other writer can run.
func (q selector) Hold(ctx context.Context) (mayExist bool, err error) {
	if q.scope.exclusive() && q.scope.tx != nil {
		return true, q.scope.observeAsSQLServer(q.locking())
	}
	return q.Lock(ctx)
}

func (q selector) locking() statement {
	return q.updating(func(c clauses) ([]string, error) {
		name := c.table.cheapestColumn()
		return []string{quote(name) + " = " + quote(name)}, nil
	})
}

// cheapestColumn is the column that costs least to write. Writing a key locks the rows that refer
// to it, and writing an indexed column can rewrite its indexes.
func (t *table) cheapestColumn() string {
	name := ddl.TenantColumn
	for _, column := range t.Columns {
		if slices.Contains(t.PrimaryKey.Columns, column.Name) || column.Type == ddl.RowVersion {
			continue
		}
		name = column.Name
		indexed := slices.ContainsFunc(t.Indexes, func(index ddl.Index) bool { return slices.Contains(index.Columns, name) })
		if unbounded := column.Type == ddl.Text && column.Size == 0; !indexed && !unbounded {
			break
		}
	}
	return name
}

func (q selector) updating(assignments func(clauses) ([]string, error)) statement {
	return func(b *binding) (string, error) {
		c := q.clauses(b)
		terms, err := assignments(c)
		if err != nil {
			return "", err
		}
		return b.render(b.builder.NewUpdate().Model(q.model()).
			Set("?", bun.Safe(strings.Join(terms, ", "))).
			Where("?", bun.Safe(c.where(q.where))))
	}
}

// Delete removes every row of a query on a *Tx, and returns how many there were. It ignores a limit.
func (q selector) Delete(ctx context.Context) (int, error) {
	return q.scope.exec(ctx, q.table().Name, q.deleting)
}

func (q selector) deleting(b *binding) (string, error) {
	return b.render(b.builder.NewDelete().Model(q.model()).Where("?", bun.Safe(q.clauses(b).where(q.where))))
}
