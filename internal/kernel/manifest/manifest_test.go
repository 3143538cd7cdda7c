package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	const apollo = `{"format":"apollo-persisted-query-manifest","version":1,"operations":`
	cases := map[string]struct{ text, want string }{
		"Apollo":          {apollo + `[{"id":"1","body":"{a}","name":"A","type":"query"}]}`, "map[1:{a}]"},
		"Relay":           {`{"1":"{a}","operations":"{b}"}`, "map[1:{a} operations:{b}]"},
		"BOM and CRLF":    {"\ufeff{\r\n\"1\":\"{a}\"}\r\n", "map[1:{a}]"},
		"not an object":   {`[]`, "is a JSON object"},
		"not a document":  {`{"1":{}}`, `the value of "1"`},
		"another version": {`{"format":"apollo-persisted-query-manifest","version":2,"operations":[]}`, "version 1"},
		"no body":         {apollo + `[{"id":"1"}]}`, "operation 1 needs"},
		"one id twice":    {apollo + `[{"id":"1","body":"{a}"},{"id":"1","body":"{b}"}]}`, "two documents"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "manifest.json")
			if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(Read(path)); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
