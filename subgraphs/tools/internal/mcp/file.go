package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/textfile"
)

var eventData = regexp.MustCompile(`(?m)^data:`)

// valuesOf returns the JSON values in a file's text: one, several in a row as from a server's
// standard output, or the events of a Streamable HTTP answer.
func valuesOf(file string) ([]json.RawMessage, error) {
	// The client decoded the file to put it in a string. After a wrong guess, characters are lost for good.
	if strings.ContainsRune(file, 0) {
		return nil, errors.New("has NUL characters: the file is UTF-16 and was read as another encoding; save it as UTF-8")
	}
	if strings.HasPrefix(file, "ï»¿") {
		return nil, errors.New("begins with a garbled byte order mark: the file is UTF-8 and was read as Windows-1252; read it as UTF-8")
	}
	if before, _, lost := strings.Cut(file, "\ufffd"); lost {
		return nil, fmt.Errorf("has a replacement character in line %d: the file is not UTF-8 (it may be Windows-1252); save it as UTF-8",
			strings.Count(before, "\n")+1)
	}
	text, err := textfile.Decode([]byte(file))
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	// Files that were joined keep their byte order marks.
	text = bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n"))
	if eventData.Match(text) {
		text = withoutFraming(text)
	}
	var values []json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		switch {
		case err == nil:
			values = append(values, value)
		case errors.Is(err, io.EOF) && len(values) == 0:
			return nil, errors.New("is empty")
		case errors.Is(err, io.EOF):
			return values, nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errors.New("is not JSON: the text is cut short")
		default:
			return nil, fmt.Errorf("is not JSON: line %d: %w", faultyLine(text, int(decoder.InputOffset())), err)
		}
	}
}

// withoutFraming keeps the data of server-sent events, on the lines where it was.
func withoutFraming(stream []byte) []byte {
	var text []byte
	for line := range bytes.SplitSeq(stream, []byte("\n")) {
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			text = append(text, data...)
		}
		text = append(text, '\n')
	}
	return text
}

// faultyLine finds the syntax error in the value that begins at an offset. A decoder's own offset
// leaves out the spaces between earlier values.
func faultyLine(text []byte, start int) int {
	if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], new(json.RawMessage))); ok {
		start += max(int(fault.Offset)-1, 0)
	}
	return bytes.Count(text[:start], []byte("\n")) + 1
}
