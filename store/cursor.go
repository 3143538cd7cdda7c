package store

import (
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

// A cursor is base64url of NUL-separated fields: the format's version, the table, the segment, and
// the row's time and key. Times keep every digit, since other writers store 100 ns.
const cursorVersion = "1"

// position is a parsed cursor.
type position struct {
	segment int
	values  []any
}

var errBadCursor = errors.New("malformed cursor")

func (l listing) cursorColumns(segment int) []*column {
	if l.time == nil || segment != segmentDated {
		return l.table.key
	}
	return append([]*column{l.time}, l.table.key...)
}

func (l listing) cursor(of any) string {
	row, segment := reflect.ValueOf(of).Elem(), segmentDated
	if l.time != nil && l.time.value(row) == nil {
		segment = l.undatedSegment(l.table.column(l.Waiting.column).value(row))
	}
	fields := []string{cursorVersion, l.table.Name, strconv.Itoa(segment)}
	for _, column := range l.cursorColumns(segment) {
		value := column.value(row)
		if t, ok := value.(time.Time); ok {
			value = t.Format(time.RFC3339Nano)
		}
		fields = append(fields, fmt.Sprint(value))
	}
	return base64.RawURLEncoding.EncodeToString([]byte(strings.Join(fields, "\x00")))
}

// parseCursor returns nil for the start of the list.
func (l listing) parseCursor(cursor string) (*position, error) {
	if cursor == "" {
		return nil, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	fields := strings.Split(string(text), "\x00")
	if err != nil || !utf8.Valid(text) || len(fields) < 4 || fields[0] != cursorVersion || fields[1] != l.table.Name {
		return nil, errBadCursor
	}
	segment, err := strconv.Atoi(fields[2])
	segmented := l.time != nil && l.time.Nullable
	if err != nil || segment < segmentWaiting || segment > segmentNever || (!segmented && segment != segmentDated) {
		return nil, errBadCursor
	}
	columns := l.cursorColumns(segment)
	if len(columns) != len(fields[3:]) {
		return nil, errBadCursor
	}
	from := &position{segment: segment}
	for i, column := range columns {
		value, err := parseCursorValue(column, fields[3+i])
		if err != nil {
			return nil, errBadCursor
		}
		from.values = append(from.values, value)
	}
	return from, nil
}

func parseCursorValue(column *column, text string) (any, error) {
	switch column.Type {
	case ddl.Time:
		t, err := time.Parse(time.RFC3339Nano, text)
		if err != nil {
			return nil, err
		}
		return t, column.check(t)
	case ddl.GUID:
		return uuid.Parse(text)
	case ddl.Int, ddl.BigInt:
		return strconv.ParseInt(text, 10, 64)
	}
	return text, nil
}
