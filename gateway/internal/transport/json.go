package transport

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
)

// The functions here take apart JSON that is known to be valid, without reflection or copies.

// members yields each member of a JSON object: its name without quotes, and its value as written.
func members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		rest := skipSpace(object)
		for len(rest) > 0 && (rest[0] == '{' || rest[0] == ',') {
			rest = skipSpace(rest[1:])
			end := valueEnd(rest)
			if end < 2 || rest[0] != '"' {
				return
			}
			name := rest[1 : end-1]
			if bytes.IndexByte(name, '\\') >= 0 {
				name = []byte(unquote(rest[:end]))
			}
			_, rest, _ = bytes.Cut(rest[end:], []byte(":"))
			rest = skipSpace(rest)
			end = valueEnd(rest)
			if end == 0 || !yield(name, rest[:end]) {
				return
			}
			rest = skipSpace(rest[end:])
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

func skipSpace(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

// valueEnd returns the length of the JSON value that text starts with.
func valueEnd(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			if depth == 0 {
				return min(i+1, len(text))
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			}
			if depth--; depth == 0 {
				return i + 1
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

// unquote decodes a JSON string, leaving the escapes that queries seldom hold to encoding/json.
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
			var decoded string
			_ = json.Unmarshal(quoted, &decoded) // valid, so it cannot fail
			return decoded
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
