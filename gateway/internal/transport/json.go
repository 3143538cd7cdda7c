package transport

import (
	"bytes"
	"errors"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/rungraph/rungraph/gateway/internal/scan"
)

// checkJSON says why text is not one JSON value, if it is not.
func checkJSON(text []byte) error {
	if !utf8.Valid(text) {
		return errors.New("it is not UTF-8")
	}
	scanner := scan.Scanner{Data: text}
	scanner.Skip()
	return scanner.End()
}

// members yields the name and the value, as written, of each member of a JSON object.
func members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		scanner := scan.Scanner{Data: object}
		for more := scanner.Peek() == '{' && scanner.Open('}'); more; more = scanner.More('}') {
			name, value := scanner.Key(), scanner.Skip()
			if value == nil || !yield(name, value) {
				return
			}
		}
	}
}

// member returns the value of one member of a JSON object, or nil.
func member(object []byte, name string) []byte {
	for key, value := range members(object) {
		if string(key) == name {
			return value
		}
	}
	return nil
}

// unquote decodes a valid JSON string, with one allocation for the escapes that queries often hold.
func unquote(quoted []byte) string {
	rest := quoted[1 : len(quoted)-1]
	var text strings.Builder
	text.Grow(len(rest))
	for {
		before, after, found := bytes.Cut(rest, []byte(`\`))
		text.Write(before)
		if !found || len(after) == 0 {
			return text.String()
		}
		i := strings.IndexByte(`nrt"\/`, after[0])
		if i < 0 {
			return string(scan.Text(quoted))
		}
		text.WriteByte("\n\r\t\"\\/"[i])
		rest = after[1:]
	}
}

func isString(value []byte) bool { return len(value) > 0 && value[0] == '"' }
func isObject(value []byte) bool { return len(value) > 0 && value[0] == '{' }
func isAbsent(value []byte) bool { return len(value) == 0 || string(value) == "null" }

// errorsOf returns the `errors` array of a GraphQL response, as a part of it, or nil.
func errorsOf(response []byte) []byte {
	if !bytes.Contains(response, []byte(`errors"`)) {
		return nil
	}
	if list := member(response, "errors"); len(list) > len("[]") && list[0] == '[' {
		return list
	}
	return nil
}

// enclose copies a JSON value between a prefix and a suffix. Line breaks, which in JSON can only be
// white space, become blanks, because they would end an event or a part.
func enclose(prefix string, value []byte, suffix string) []byte {
	message := make([]byte, 0, len(prefix)+len(value)+len(suffix))
	message = append(append(message, prefix...), value...)
	if bytes.IndexByte(value, '\n') >= 0 || bytes.IndexByte(value, '\r') >= 0 {
		for i := len(prefix); i < len(message); i++ {
			if message[i] == '\n' || message[i] == '\r' {
				message[i] = ' '
			}
		}
	}
	return append(message, suffix...)
}
