package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/shopspring/decimal"
	"github.com/uptrace/bun/schema"

	"github.com/uptrace/bun"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// bindValues sets how a column is read and written, where bun's own way will not do.
func (b *binding) bindValues(t *table, c *column) {
	var read func(dest reflect.Value, src any) error
	if enum, ok := reflect.Zero(c.field.IndirectType).Interface().(graph.Enum); ok {
		c.codes = b.enumCodes(t, c, enum)
		read = func(dest reflect.Value, src any) error {
			dest.SetString(c.codes.member(src))
			return nil
		}
		c.field.Append = func(gen schema.QueryGen, text []byte, v reflect.Value) []byte {
			return gen.Append(text, b.storable(c.codes.codes[reflect.Indirect(v).String()][0]))
		}
	}
	switch c.Type {
	case ddl.Time:
		read = readTime
	case ddl.RowVersion:
		read = readRowVersion
	case ddl.Int, ddl.BigInt, ddl.Float, ddl.Bit:
		if c.codes != nil || c.Type == ddl.Bit && b.name != ddl.SQLServer {
			break
		}
		c.field.Append = func(gen schema.QueryGen, text []byte, v reflect.Value) []byte {
			return gen.Append(text, b.storable(plain(v.Interface())))
		}
	}
	if read == nil {
		return
	}
	c.field.Scan = func(dest reflect.Value, src any) error {
		if src == nil {
			return nil
		}
		if c.field.IsPtr {
			dest.Set(reflect.New(c.field.IndirectType))
			dest = dest.Elem()
		}
		return read(dest, src)
	}
}

// timeLayouts are the forms in which writers put times into SQLite. One with no offset is UTC.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z07:00",
	time.DateTime, "2006-01-02T15:04:05", time.DateOnly, "2006-01-02 15:04:05 -0700 MST",
}

func readTime(dest reflect.Value, src any) error {
	t, ok := src.(time.Time)
	if text, isText := src.(string); isText {
		for _, layout := range timeLayouts {
			var err error
			t, err = time.Parse(layout, text)
			if ok = err == nil; ok {
				break
			}
		}
	}
	if !ok {
		return fmt.Errorf("%v is not a time", src)
	}
	*dest.Addr().Interface().(*time.Time) = t.UTC()
	return nil
}

// readRowVersion reads into an int64. The other dialects emulate rowversion with a counter.
func readRowVersion(dest reflect.Value, src any) error {
	switch src := src.(type) {
	case int64:
		dest.SetInt(src)
	case []byte:
		var padded [8]byte
		copy(padded[max(0, 8-len(src)):], src)
		dest.SetInt(int64(binary.BigEndian.Uint64(padded[:])))
	}
	return nil
}

// check refuses a value that the column cannot hold as it is. Commands validate their input first;
// this makes a slip fail on SQLite too, which would store anything.
func (c *column) check(value any) error {
	var fits bool
	switch v := reflect.ValueOf(value); {
	case value == nil:
		fits = c.Nullable
	case c.codes != nil:
		fits = len(c.codes.codes[v.String()]) > 0
	case c.Type == ddl.Text:
		text := v.String()
		fits = !strings.ContainsRune(text, 0) &&
			(c.Size == 0 || len(text) <= c.Size || len(utf16.Encode([]rune(text))) <= c.Size)
	case c.Type == ddl.Int:
		fits = v.Int() >= math.MinInt32 && v.Int() <= math.MaxInt32
	case c.Type == ddl.Float:
		fits = !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case c.Type == ddl.Decimal:
		d := value.(decimal.Decimal)
		fits = d.Equal(d.Truncate(int32(c.Scale))) && d.Abs().LessThan(decimal.New(1, int32(c.Size-c.Scale)))
	case c.Type == ddl.Time:
		year := value.(time.Time).UTC().Year()
		fits = year >= 1 && year <= 9999
	default:
		fits = true
	}
	if !fits {
		return fmt.Errorf("the value for %s does not fit %s", c.Name, c.TypeIn(ddl.SQLServer))
	}
	return nil
}

// compare orders two rows by the column, as SQLite does: null comes first.
func (c *column) compare(a, b reflect.Value) int {
	a, b = reflect.Indirect(a.FieldByIndex(c.field.Index)), reflect.Indirect(b.FieldByIndex(c.field.Index))
	switch {
	case !a.IsValid() || !b.IsValid():
		return cmp.Compare(a.Kind(), b.Kind())
	case c.codes != nil:
		return cmp.Compare(c.codes.place(a.String()), c.codes.place(b.String()))
	case c.Type == ddl.Time:
		return a.Addr().Interface().(*time.Time).Compare(*b.Addr().Interface().(*time.Time))
	case c.Type == ddl.Decimal:
		return a.Interface().(decimal.Decimal).Cmp(b.Interface().(decimal.Decimal))
	case a.Kind() == reflect.Array:
		return bytes.Compare(a.Bytes(), b.Bytes())
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.Kind() == reflect.Bool:
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
	}
	return cmp.Compare(a.String(), b.String())
}

// storable returns a number as its dialect is best given it.
func (b *binding) storable(value any) any {
	switch v := reflect.ValueOf(value); {
	case value == StampNow:
		return bun.Safe(clocks[b.name])
	case b.name == ddl.SQLServer:
		if number, ok := sqlServerNumber(v); ok {
			return number
		}
	case v.CanInt() && v.Int() > largestInline: // as a string it becomes a parameter
		return strconv.FormatInt(v.Int(), 10)
	}
	return value
}

// largestInline keeps codes in a statement's text, where a planner and a partial index can see them.
const largestInline = 20
