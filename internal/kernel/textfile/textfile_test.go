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
	for _, want := range []string{"", "a", "name: café 一 🚀\n\nport: 1\n"} {
		for _, mark := range []string{"", "\ufeff"} {
			for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
				saved := mark + strings.ReplaceAll(want, "\n", lineEnd)
				for _, raw := range [][]byte{[]byte(saved), toUTF16(binary.LittleEndian, saved), toUTF16(binary.BigEndian, saved)} {
					if got, err := Decode(raw); err != nil || string(got) != want {
						t.Errorf("Decode(%q) = %q, %v; want %q", raw, got, err, want)
					}
				}
			}
		}
	}
}

func TestDecodeNamesTheCause(t *testing.T) {
	for raw, want := range map[string]string{
		"a\r\ncaf\xe9":                      "line 2: byte 0xE9",
		"\xff\xfe\x00\x00a\x00\x00\x00":     "UTF-32",
		"\xff\xfea\x00b":                    "half a character",
		"\xff\xfe\n\x00\x3d\xd8":            "line 2: the UTF-16 text has an unpaired surrogate",
		"a long first line in UTF-8\nb\x00": "line 2 has a NUL byte",
		"\x1f\x8b\x08":                      "gzip",
	} {
		if _, err := Decode([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%q) fails with %v; want %q", raw, err, want)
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
