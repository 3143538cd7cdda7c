// Package textfile turns text files, as editors and shells save them, into UTF-8 with LF line ends.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"unicode/utf16"
	"unicode/utf8"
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

// Decode accepts UTF-8 and UTF-16, each with or without a byte order mark, and LF, CRLF or CR line ends.
// It never guesses at another encoding or replaces a character, and it leaves raw unchanged.
func Decode(raw []byte) ([]byte, error) {
	if hasPrefix(raw, "\xff\xfe\x00\x00") || hasPrefix(raw, "\x00\x00\xfe\xff") {
		return nil, errors.New("the text is UTF-32; save it as UTF-8")
	}
	if hasPrefix(raw, "\x1f\x8b") {
		return nil, errors.New("this is gzip data, not text; decompress it first")
	}
	text := raw
	if order := utf16Order(raw); order != nil {
		var err error
		if text, err = fromUTF16(raw, order); err != nil {
			return nil, err
		}
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	if err := checkUTF8(text); err != nil {
		return nil, err
	}
	return text, nil
}

func hasPrefix(raw []byte, prefix string) bool {
	return bytes.HasPrefix(raw, []byte(prefix))
}

// utf16Order returns nil unless raw is UTF-16. Without a mark, that shows in its ASCII
// characters, whose zero bytes all fall on the same side.
func utf16Order(raw []byte) binary.ByteOrder {
	switch {
	case hasPrefix(raw, "\xff\xfe"):
		return binary.LittleEndian
	case hasPrefix(raw, "\xfe\xff"):
		return binary.BigEndian
	}
	var zeros [2]int
	for i, b := range raw {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case 4*max(zeros[0], zeros[1]) < len(raw):
		return nil
	case zeros[1] > 4*zeros[0]:
		return binary.LittleEndian
	case zeros[0] > 4*zeros[1]:
		return binary.BigEndian
	}
	return nil
}

func fromUTF16(raw []byte, order binary.ByteOrder) ([]byte, error) {
	if len(raw)%2 != 0 {
		return nil, errors.New("the UTF-16 text ends in half a character: it was cut short, or UTF-8 was appended to it")
	}
	text := make([]byte, 0, len(raw)/2)
	for i := 0; i < len(raw); i += 2 {
		char := rune(order.Uint16(raw[i:]))
		if utf16.IsSurrogate(char) {
			var low rune
			if i += 2; i < len(raw) {
				low = rune(order.Uint16(raw[i:]))
			}
			if char = utf16.DecodeRune(char, low); char == utf8.RuneError {
				return nil, fmt.Errorf("line %d: the UTF-16 text has an unpaired surrogate", lastLine(text))
			}
		}
		text = utf8.AppendRune(text, char)
	}
	return text, nil
}

func checkUTF8(text []byte) error {
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return fmt.Errorf("line %d has a NUL byte: the file is binary, or mixes UTF-16 with UTF-8; save it as UTF-8", lastLine(text[:at]))
	}
	for at := 0; at < len(text); {
		char, size := utf8.DecodeRune(text[at:])
		if char == utf8.RuneError && size == 1 {
			return fmt.Errorf("line %d: byte 0x%02X is not UTF-8 (the file may be Windows-1252); save it as UTF-8", lastLine(text[:at]), text[at])
		}
		at += size
	}
	return nil
}

func lastLine(text []byte) int {
	return bytes.Count(text, []byte("\n")) + 1
}
