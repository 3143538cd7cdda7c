package store

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/rungraph/rungraph/internal/ddl"
)

// maxInsertValues keeps an INSERT under SQL Server's 2,100 parameters and 1,000 rows.
const maxInsertValues = 2000

// Insert adds rows, and sets their tenant to the transaction's.
func Insert[T Row](ctx context.Context, w Writer, rows ...*T) error {
	tx := w.transaction()
	t := tableOf[T](tx.db.binding)
	var names []string
	for _, column := range t.columns {
		if column.Type != ddl.RowVersion {
			names = append(names, column.Name)
		}
	}
	for _, row := range rows {
		value := reflect.ValueOf(row).Elem()
		value.FieldByIndex(t.tenant.field.Index).SetString(tx.tenant)
		for _, column := range t.columns {
			if err := column.check(column.value(value)); err != nil {
				return fmt.Errorf("%s: %w", t.Name, err)
			}
		}
	}
	for chunk := range slices.Chunk(rows, maxInsertValues/max(2, len(names))) {
		_, err := tx.exec(ctx, t.Name, func(b *binding) (string, error) {
			return b.render(b.builder.NewInsert().Model(&chunk).Column(names...).Returning(""))
		})
		if err != nil {
			return err
		}
	}
	if len(rows) == 1 {
		return refreshRowVersion(ctx, tx, rows[0])
	}
	return nil
}

// Update writes the columns in which after differs from before, a row as it was read. It is a
// compare-and-set on the enum columns that change, and on a rowversion: if another transaction
// changed them first, Write starts again.
func Update[T Row](ctx context.Context, w Writer, before, after *T) error {
	tx := w.transaction()
	if before == after {
		return errors.New("store: Update needs a changed copy of the row")
	}
	c := From[T](tx).clauses(tx.db.binding)
	was, is := reflect.ValueOf(before).Elem(), reflect.ValueOf(after).Elem()
	q := sameKey(tx, before)
	var changes []Assignment
	for _, column := range c.table.columns {
		old, next := column.value(was), column.value(is)
		switch {
		case column.Type == ddl.RowVersion:
			q = q.Where(Eq(column.Name, old))
		case column == c.table.tenant || old == next:
		case old == nil || next == nil || c.literal(old) != c.literal(next):
			changes = append(changes, Set(column.Name, next))
			if column.codes != nil {
				q = q.Where(Eq(column.Name, old))
			}
		}
	}
	if len(changes) == 0 {
		return nil
	}
	changed, err := q.Update(ctx, changes...)
	if err != nil {
		return err
	}
	if changed == 0 {
		return errStale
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
	_, err := sameKey(tx.transaction(), row).Delete(ctx)
	return err
}

func sameKey[T Row](tx *Tx, row *T) Query[T] {
	var key []any
	for _, column := range tableOf[T](tx.db.binding).key {
		key = append(key, column.value(reflect.ValueOf(row).Elem()))
	}
	return byKey[T](tx, key)
}

func (t *table) rowVersion() *column {
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return c.Type == ddl.RowVersion }); i >= 0 {
		return t.columns[i]
	}
	return nil
}

// refreshRowVersion reads back the version that the database gave a row.
func refreshRowVersion[T Row](ctx context.Context, tx *Tx, row *T) error {
	version := tableOf[T](tx.db.binding).rowVersion()
	if version == nil {
		return nil
	}
	stored, err := first(sameKey(tx, row).All(ctx))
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
func (q Query[T]) Update(ctx context.Context, changes ...Assignment) (int, error) {
	return q.update(ctx, func(c clauses) ([]string, error) {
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
func (q Query[T]) Lock(ctx context.Context) (found bool, err error) {
	changed, err := q.update(ctx, func(c clauses) ([]string, error) {
		name := c.table.cheapestColumn()
		return []string{quote(name) + " = " + quote(name)}, nil
	})
	return changed > 0, err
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

func (q Query[T]) update(ctx context.Context, assignments func(clauses) ([]string, error)) (int, error) {
	return q.scope.exec(ctx, tableOf[T](q.scope.db.binding).Name, func(b *binding) (string, error) {
		c := q.clauses(b)
		terms, err := assignments(c)
		if err != nil {
			return "", err
		}
		return b.render(b.builder.NewUpdate().Model((*T)(nil)).
			Set("?", bun.Safe(strings.Join(terms, ", "))).
			Where("?", bun.Safe(c.where(q.where))))
	})
}

// Delete removes every row of a query on a *Tx, and returns how many there were. It ignores a limit.
func (q Query[T]) Delete(ctx context.Context) (int, error) {
	return q.scope.exec(ctx, tableOf[T](q.scope.db.binding).Name, func(b *binding) (string, error) {
		return b.render(b.builder.NewDelete().Model((*T)(nil)).Where("?", bun.Safe(q.clauses(b).where(q.where))))
	})
}
