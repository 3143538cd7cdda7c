// Package textfile turns text files, as editors and shells save them, into UTF-8 with LF line ends.
package textfile

import (
	"bytes"
	"fmt"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the decoded content of the file at path. Its errors name the path.
func Read(path string) ([]byte, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Decode accepts UTF-8, and UTF-16 with a byte order mark, with LF, CRLF or CR line ends. It never
// guesses at an encoding or replaces a character.
func Decode(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), raw)
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, notText(text[:at], "has a NUL byte, as binary files and UTF-16 with no byte order mark do")
	}
	if err != nil {
		return nil, notText(text, "is not UTF-8")
	}
	// The UTF-16 decoder marks what it cannot read, and reports no error.
	if at := bytes.IndexRune(text, utf8.RuneError); at >= 0 && !utf8.Valid(raw) {
		return nil, notText(text[:at], "is damaged UTF-16")
	}
	return text, nil
}

func notText(before []byte, problem string) error {
	return fmt.Errorf("line %d %s; save the file as UTF-8 text", bytes.Count(before, []byte("\n"))+1, problem)
}
