// Package scan reads JSON without decoding it, so that strings and numbers pass through the
// gateway byte for byte.
package scan

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// MaxDepth bounds the nesting of a value that is skipped.
const MaxDepth = 1000

// Scanner walks one JSON text. After the first fault Err is set, Peek returns 0 and every loop
// over members ends, so callers need only check once, at the end.
type Scanner struct {
	Data []byte
	At   int
	Err  error
}

// Fail stops the scanner with an error, unless it has one already.
func (s *Scanner) Fail(err error) {
	if s.Err == nil {
		s.Err = err
	}
	s.At = len(s.Data)
}

var errCutOff = errors.New("the JSON ends early")

func (s *Scanner) unexpected() {
	if s.At >= len(s.Data) {
		s.Fail(errCutOff)
		return
	}
	s.Fail(fmt.Errorf("the JSON is not valid at byte %d", s.At))
}

// Peek skips white space and returns the next byte, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.At < len(s.Data); s.At++ {
		if c := s.Data[s.At]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// End checks that only white space is left, and returns the scanner's error.
func (s *Scanner) End() error {
	if s.Peek(); s.At < len(s.Data) {
		s.unexpected()
	}
	return s.Err
}

// Open enters the object or array that Peek has shown, and reports whether it has a member:
//
//	for more := s.Open('}'); more; more = s.More('}') { s.Key(); s.Skip() }
func (s *Scanner) Open(closer byte) bool {
	s.At++
	if s.Peek() == closer {
		s.At++
		return false
	}
	return true
}

// More reports whether another member follows, and leaves the object or array if none does.
func (s *Scanner) More(closer byte) bool {
	switch s.Peek() {
	case ',':
		s.At++
		return true
	case closer:
		s.At++
	default:
		s.unexpected()
	}
	return false
}

// Key reads a member's name and its colon.
func (s *Scanner) Key() []byte {
	if s.Peek() != '"' {
		s.unexpected()
		return nil
	}
	start := s.At
	s.SkipString()
	end := s.At
	if s.Peek() != ':' {
		s.unexpected()
		return nil
	}
	s.At++
	return Text(s.Data[start:end])
}

// Skip checks the next value and returns its bytes, or nil after a fault.
func (s *Scanner) Skip() []byte {
	s.Peek()
	start := s.At
	if s.skip(0); s.Err != nil {
		return nil
	}
	return s.Data[start:s.At]
}

func (s *Scanner) skip(depth int) {
	if depth > MaxDepth {
		s.Fail(fmt.Errorf("the JSON is nested more than %d deep", MaxDepth))
	}
	switch s.Peek() {
	case '"':
		s.SkipString()
	case '{':
		for more := s.Open('}'); more; more = s.More('}') {
			s.Key()
			s.skip(depth + 1)
		}
	case '[':
		for more := s.Open(']'); more; more = s.More(']') {
			s.skip(depth + 1)
		}
	case 't':
		s.skipWord("true")
	case 'f':
		s.skipWord("false")
	case 'n':
		s.skipWord("null")
	default:
		s.skipNumber()
	}
}

func (s *Scanner) skipWord(word string) {
	if end := s.At + len(word); end <= len(s.Data) && string(s.Data[s.At:end]) == word {
		s.At = end
		return
	}
	s.unexpected()
}

// special marks the bytes that a string cannot hold as they are.
var special = func() (table [256]bool) {
	for c := range ' ' {
		table[c] = true
	}
	table['"'], table['\\'] = true, true
	return table
}()

// plainBytes counts the bytes at the start of a word, in little-endian order, that are not special.
func plainBytes(word uint64) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Subtracting borrows from a byte's high bit if the byte is smaller: zero, after the XOR.
	found := (word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones) | (word - ' '*ones)
	return bits.TrailingZeros64(found&^word&highs) / 8
}

// SkipString checks the string that Peek has shown.
func (s *Scanner) SkipString() {
	data, at := s.Data, s.At+1
	for {
		for plain := 8; plain == 8 && at+8 <= len(data); at += plain {
			plain = plainBytes(binary.LittleEndian.Uint64(data[at:]))
		}
		for at < len(data) && !special[data[at]] {
			at++
		}
		if at < len(data) && data[at] == '"' {
			s.At = at + 1
			return
		}
		width := escapeWidth(data[at:])
		if width == 0 {
			s.At = at
			s.unexpected()
			return
		}
		at += width
	}
}

// escapeWidth returns the length of the escape that text starts with, or 0 if there is none.
func escapeWidth(text []byte) int {
	if len(text) < 2 || text[0] != '\\' {
		return 0
	}
	switch text[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if len(text) >= 6 && !slices.ContainsFunc(text[2:6], notHex) {
			return 6
		}
	}
	return 0
}

func notHex(c byte) bool { return c-'0' > 9 && c|0x20-'a' > 5 }

func (s *Scanner) skipNumber() {
	s.accept('-')
	if !s.accept('0') {
		s.skipDigits()
	}
	if s.accept('.') {
		s.skipDigits()
	}
	if s.accept('e') || s.accept('E') {
		if !s.accept('+') {
			s.accept('-')
		}
		s.skipDigits()
	}
}

func (s *Scanner) accept(c byte) bool {
	if s.At < len(s.Data) && s.Data[s.At] == c {
		s.At++
		return true
	}
	return false
}

func (s *Scanner) skipDigits() {
	start := s.At
	for s.At < len(s.Data) && s.Data[s.At]-'0' <= 9 {
		s.At++
	}
	if s.At == start {
		s.unexpected()
	}
}

// IsNumber reports whether a valid JSON value is a number.
func IsNumber(value []byte) bool { return value[0] == '-' || value[0]-'0' <= 9 }

// Text returns the content of a valid JSON string. It copies only if there are escapes.
func Text(quoted []byte) []byte {
	content := quoted[1 : len(quoted)-1]
	for _, c := range content {
		if c == '\\' {
			return unescape(quoted)
		}
	}
	return content
}

func unescape(quoted []byte) []byte {
	var text string
	if json.Unmarshal(quoted, &text) != nil {
		return nil
	}
	return []byte(text)
}

// AppendString appends text as a string that is valid in both JSON and GraphQL.
func AppendString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = append(dst, string(r)...)
		}
	}
	return append(dst, '"')
}
