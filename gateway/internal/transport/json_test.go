package transport

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// FuzzMembers holds members and unquote to what encoding/json reads.
func FuzzMembers(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` { "a" : 1 , "b":[{"c":"]}"}], "":null}`, `{"query":"a\"b\\\n\/\t","\u0061":"\ud83d\ude00\b"}`,
		`{"a":-1.5e3,"a":true}`, `["a",1]`, `"a"`, `{"a":`, `{"a`, `,"a":1`, "{\"a\":\"\\",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		_ = new(params).decodeBody(text) // whatever it is given, it must not panic
		got := map[string]json.RawMessage{}
		for name, value := range members(text) {
			got[string(name)] = value
		}
		want := map[string]json.RawMessage{}
		if checkJSON(text) != nil || json.Unmarshal(text, &want) != nil || want == nil {
			return
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
		for _, value := range got {
			var decoded string
			if isString(value) && json.Unmarshal(value, &decoded) == nil && unquote(value) != decoded {
				t.Fatalf("unquote(%s) = %q, want %q", value, unquote(value), decoded)
			}
		}
	})
}
