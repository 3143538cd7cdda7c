// Package mcpproxy stands between an MCP client and an MCP server, and has rungraph admit and record each call of a tool.
// It relays JSON-RPC messages as they are, and reads only tools/list and tools/call. So it works with every version of the
// protocol, and loses no field that a typed SDK does not know.
package mcpproxy

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// MostBytes bounds one message.
const MostBytes = 32 << 20

// The codes of JSON-RPC errors.
const (
	codeParse         = -32700
	codeInvalidParams = -32602
	codeInternal      = -32603
	codeHeaders       = -32020
)

const (
	methodInitialize = "initialize"
	methodList       = "tools/list"
	methodCall       = "tools/call"
	methodCancelled  = "notifications/cancelled"
	methodProgress   = "notifications/progress"
	// withoutSessions is the first version of the protocol that has none.
	withoutSessions = "2026-07-28"
	metaVersion     = "io.modelcontextprotocol/protocolVersion"
)

// Message is a request, a notification or a response. What is passed on is written from this, so the server sees no member that we did not.
type Message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
	// status is that of the HTTP response in which a remote server sent it, or 0.
	status int
}

func parse(text []byte) (*Message, error) {
	var m Message
	if err := json.Unmarshal(text, &m); err != nil || m.JSONRPC != "2.0" {
		return nil, errors.New("that is not one JSON-RPC 2.0 message")
	}
	if string(m.ID) == "null" && m.Method != "" {
		m.ID = nil
	}
	return &m, nil
}

func (m *Message) isRequest() bool { return m.Method != "" && m.ID != nil }

// object is a JSON object whose values are left as they are.
type object map[string]json.RawMessage

// objectOf is empty for anything but an object.
func objectOf(text json.RawMessage) object {
	var o object
	if json.Unmarshal(text, &o) != nil || o == nil {
		return object{}
	}
	return o
}

// text is empty for anything but a string.
func (o object) text(name string) (text string) {
	_ = json.Unmarshal(o[name], &text)
	return text
}

func (m *Message) meta() object { return objectOf(objectOf(m.Params)["_meta"]) }

// keyOf is the same for every spelling of an id or a token.
func keyOf(id json.RawMessage) string {
	var text string
	if json.Unmarshal(id, &text) == nil && id != nil {
		return `"` + text
	}
	return string(id)
}

func encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // each value here was read as JSON, or is our own
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

func notification(method string, params any) *Message {
	return &Message{JSONRPC: "2.0", Method: method, Params: encode(params)}
}

func failure(id json.RawMessage, code int, why any) *Message {
	if id == nil {
		id = json.RawMessage("null")
	}
	return &Message{JSONRPC: "2.0", ID: id, Error: encode(map[string]any{"code": code, "message": fmt.Sprint("rungraph: ", why)})}
}

// refusal is a tool's result, so that the model reads it.
func refusal(request *Message, format string, args ...any) *Message {
	result := map[string]any{"isError": true, "content": []any{map[string]string{"type": "text", "text": "rungraph: " + fmt.Sprintf(format, args...)}}}
	if request.meta()[metaVersion] != nil {
		result["resultType"] = "complete"
	}
	return &Message{JSONRPC: "2.0", ID: request.ID, Result: encode(result)}
}

var errTooLarge = fmt.Errorf("a message was larger than %d MiB", MostBytes>>20)

// eachLine calls f with each line, until that or the reader fails.
func eachLine(r io.Reader, f func(line []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MostBytes)
	for lines.Scan() {
		if err := f(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errTooLarge
	}
	return lines.Err()
}

// eachEvent calls f with the data of each server-sent event that has some, and keeps the last event's id in lastID.
func eachEvent(r io.Reader, lastID *string, f func(data []byte) error) error {
	var data []byte
	return eachLine(r, func(line []byte) (err error) {
		if more, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			if data = append(append(data, more...), '\n'); len(data) > MostBytes {
				return errTooLarge
			}
		} else if id, ok := bytes.CutPrefix(line, []byte("id:")); ok {
			*lastID = string(bytes.TrimSpace(id))
		} else if len(line) == 0 {
			if len(bytes.TrimSpace(data)) > 0 {
				err = f(data)
			}
			data = nil
		}
		return err
	})
}

// only removes the members that a careless server could take for one of these names.
func (o object) only(names ...string) {
	for key := range o {
		for _, name := range names {
			if key != name && strings.EqualFold(key, name) {
				delete(o, key)
			}
		}
	}
}
