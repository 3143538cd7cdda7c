package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func toUTF16(order binary.AppendByteOrder, text string) (raw []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return raw
}

func TestDecodeAcceptsEveryWayOfSaving(t *testing.T) {
	for _, want := range []string{"", "a", "name: café 一 🚀\n\nport: 1\n", strings.Repeat("é🚀\n", 9000)} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			saved := strings.ReplaceAll(want, "\n", lineEnd)
			marked := "\ufeff" + saved
			for _, raw := range [][]byte{[]byte(saved), []byte(marked), toUTF16(binary.LittleEndian, marked), toUTF16(binary.BigEndian, marked)} {
				if got, err := Decode(raw); err != nil || string(got) != want {
					t.Errorf("Decode(%.40q) = %.40q, %v; want %.40q", raw, got, err, want)
				}
			}
		}
	}
}

func TestDecodeNamesTheCause(t *testing.T) {
	for raw, want := range map[string]string{
		"a\r\ncaf\xe9":         "line 2 is not UTF-8",
		"\ufeffa\ncaf\xe9 b\n": "line 2 is not UTF-8",
		strings.Repeat("a line\n", 9000) + "caf\xe9\n": "line 9001 is not UTF-8",
		"a\x00b\x00":                        "UTF-16 with no byte order mark",
		"\x00a\x00\xe9":                     "UTF-16 with no byte order mark",
		"\xff\xfe\x00\x00a\x00\x00\x00":     "line 1 has a NUL byte",
		"\xff\xfea\x00b":                    "line 1 is damaged UTF-16",
		"\xff\xfe\n\x00\x3d\xd8":            "line 2 is damaged UTF-16",
		"a long first line in UTF-8\nb\x00": "line 2 has a NUL byte",
		"\x1f\x8b\x08":                      "line 1 is not UTF-8",
	} {
		if _, err := Decode([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%.40q) fails with %v; want %q", raw, err, want)
		}
	}
}

func TestReadNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	if _, err := Read(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file fails with %v", err)
	}
	if err := os.WriteFile(path, []byte("caf\xe9"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.HasPrefix(err.Error(), path) {
		t.Errorf("a Windows-1252 file fails with %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("a\r\nb"))
	f.Add(toUTF16(binary.BigEndian, "\ufeff🚀\r\n"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		text, err := Decode(raw)
		if err == nil && (!utf8.Valid(text) || bytes.ContainsAny(text, "\r\x00")) {
			t.Fatalf("Decode(%q) = %q", raw, text)
		}
	})
}
