package scan_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rungraph/rungraph/gateway/internal/scan"
)

func FuzzSkipAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `null`, `nul`, `true `, `falsey`, `0`, `-0`, `01`, `-`, `1.`, `.5`, `1e`, `1E+5`, `-1.5e-3`, "\x00", "1\x00",
		`""`, `"`, `"\`, `"\x"`, `"\u12"`, `"\u12g4"`, `"\uABcd"`, `"a\"b\\"`, "\"a\nb\"", "\"eight by\x1ftes on\"", `"é and more than eight bytes\n"`,
		`[]`, `[,]`, `[1,]`, `[1 2]`, `[[[]]`, `{}`, `{"a"}`, `{"a":}`, `{"a":1,}`, `{a:1}`, ` { "a" : [ 1 , { } ] } `, `{} {}`, `[}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if len(text) > scan.MaxDepth {
			t.Skip("may be nested deeper than the scanner allows")
		}
		s := scan.Scanner{Data: text}
		value := s.Skip()
		if err := s.End(); (err == nil) != json.Valid(text) {
			t.Fatalf("%q gave the error %v", text, err)
		} else if err == nil && !bytes.Equal(value, bytes.TrimSpace(text)) {
			t.Fatalf("%q gave the value %q", text, value)
		}
	})
}

func FuzzStringsRoundTrip(f *testing.F) {
	f.Add("plain")
	f.Add("\"\\\n\r\t\x00\x7f é 😀")
	f.Fuzz(func(t *testing.T, text string) {
		quoted := scan.AppendString(nil, text)
		if !json.Valid(quoted) || !utf8.Valid(quoted) || utf8.ValidString(text) && string(scan.Text(quoted)) != text {
			t.Fatalf("%q became %s", text, quoted)
		}
	})
}

func TestDeepNestingIsRefused(t *testing.T) {
	s := scan.Scanner{Data: []byte(strings.Repeat("[", 1_000_000))}
	if s.Skip(); s.Err == nil || s.Err.Error() != "the JSON is nested more than 1000 deep" {
		t.Errorf("got %v", s.Err)
	}
}
