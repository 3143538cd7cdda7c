package mcpproxy

import (
	"bytes"
	"encoding/json"
	"testing"
)

// Whatever either side sends, what is passed on is one line of JSON that reads the same again.
func FuzzMessages(f *testing.F) {
	f.Add([]byte("event: message\r\ndata: {\"jsonrpc\":\"2.0\",\"id\":1,\ndata: \"result\":{\"a\":1,\"a\":2e999}}\n\n"))
	f.Add([]byte(`{"jsonrpc":"2.0","id":null,"Method":"tools/call","params":{"arguments":"\ud800"}}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		check := func(text []byte) error {
			m, err := parse(text)
			if err != nil {
				return nil
			}
			line := encode(m)
			if again, err := parse(line); err != nil || bytes.ContainsAny(line, "\r\n") || !bytes.Equal(encode(again), line) {
				t.Errorf("%q is passed on as %q", text, line)
			}
			if once := canonical(m.Params); !json.Valid(once) || !bytes.Equal(canonical(once), once) {
				t.Errorf("%q becomes %q", m.Params, once)
			}
			return nil
		}
		_ = eachLine(bytes.NewReader(input), check)
		_ = eachEvent(bytes.NewReader(input), new(string), check)
	})
}
