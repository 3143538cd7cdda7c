package store

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"
)

// cell scans one column into the row that its reader is on.
type cell struct {
	*column
	reader *rowReader
}

func (c *cell) Scan(src any) error {
	if text, ok := src.(string); ok {
		c.reader.bytes += len(text)
	}
	if err := c.field.ScanValue(c.reader.row, src); err != nil {
		return fmt.Errorf("reading %s: %w", c.Name, err)
	}
	return nil
}

type rowReader struct {
	row   reflect.Value
	bytes int
}

// readRows runs a query whose result is the leading values and then the columns, and calls found
// with each row. The leading values are valid during that call.
func readRows[T Row](ctx context.Context, s Scope, write statement, leading []any, columns []*column, found func(*T)) error {
	t := tableOf[T](s.db.binding)
	if t.absent {
		return nil
	}
	var reader rowReader
	cells := make([]cell, len(columns))
	dest := append(make([]any, 0, len(leading)+len(columns)), leading...)
	for i, column := range columns {
		cells[i] = cell{column, &reader}
		dest = append(dest, &cells[i])
	}
	return s.query(ctx, t.Name, write, func(rows *sql.Rows) error {
		row := new(T)
		reader = rowReader{row: reflect.ValueOf(row).Elem()}
		reader.row.FieldByIndex(t.tenant.field.Index).SetString(s.tenant)
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if s.meter != nil {
			if err := s.meter(reader.bytes); err != nil {
				return err
			}
		}
		found(row)
		return nil
	})
}
