package store

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"

	"github.com/google/uuid"
)

// cell scans one column into the row that its reader is on.
type cell struct {
	*column
	reader *rowReader
}

func (c *cell) Scan(src any) error {
	switch src := src.(type) {
	case nil:
		return nil // the row is new
	case string:
		c.reader.bytes += len(src)
		if c.codes == nil && setText(c.reader.row.FieldByIndex(c.field.Index), src) {
			return nil
		}
	}
	if err := c.field.ScanValue(c.reader.row, src); err != nil {
		return fmt.Errorf("reading %s: %w", c.Name, err)
	}
	return nil
}

// setText is a short cut past bun's reflection for the commonest cells. It reports whether it applied.
func setText(field reflect.Value, text string) bool {
	var err error
	switch dest := field.Addr().Interface().(type) {
	case *string:
		*dest = text
	case **string:
		*dest = new(text)
	case *uuid.UUID:
		*dest, err = uuid.Parse(text)
	case **uuid.UUID:
		*dest = new(uuid.UUID)
		**dest, err = uuid.Parse(text)
	default:
		return false
	}
	return err == nil
}

type rowReader struct {
	row   reflect.Value
	bytes int
}

// numbered is a row with the number that its statement selects before the columns, such as its
// parent's index or a count.
type numbered struct {
	number int
	row    any
}

// read runs a query whose result is a row's columns, after a number if hasNumber is set.
func (q selector) read(ctx context.Context, write statement, hasNumber bool, columns []*column) ([]numbered, error) {
	s, t := q.scope, q.table()
	if t.absent {
		return nil, nil
	}
	var reader rowReader
	var number int
	cells := make([]cell, len(columns))
	dest := make([]any, 0, 1+len(columns))
	if hasNumber {
		dest = append(dest, &number)
	}
	for i, column := range columns {
		cells[i] = cell{column, &reader}
		dest = append(dest, &cells[i])
	}
	return query(ctx, s, t.Name, write, func(rows *sql.Rows) (numbered, error) {
		row := reflect.New(q.rowType)
		reader = rowReader{row: row.Elem()}
		reader.row.FieldByIndex(t.tenant.field.Index).SetString(s.tenant)
		err := rows.Scan(dest...)
		if err == nil && s.meter != nil {
			err = s.meter(reader.bytes)
		}
		return numbered{number, row.Interface()}, err
	})
}

// scanValue reads a row of one column.
func scanValue[V any](rows *sql.Rows) (value V, err error) {
	err = rows.Scan(&value)
	return value, err
}
