// Package mcp reads the answer of a Model Context Protocol server to tools/list.
package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rungraph/rungraph/graph"
)

// Tool is one entry of a list.
type Tool struct {
	Name, Title, Description string
	InputSchema              json.RawMessage
	Annotations              Annotations
	// Problem says why the entry is no tool. It is empty if it is one.
	Problem string `json:"-"`
}

// Annotations is what a server says of a tool's effects. Where it says nothing, the protocol
// assumes the worst: not read-only, destructive, and not idempotent.
type Annotations struct {
	Title           string
	ReadOnlyHint    bool
	DestructiveHint *bool
	IdempotentHint  bool
}

// Destructive applies the protocol's default. It means nothing for a read-only tool.
func (a Annotations) Destructive() bool { return a.DestructiveHint == nil || *a.DestructiveHint }

// List is the tools of one or more pages.
type List struct {
	Tools []Tool
	// NextCursor is set if every page says that another follows, so that the last is not among them. A cursor may be empty.
	NextCursor *string

	pages    int
	complete bool
}

// message is any object that a saved list may hold: a JSON-RPC message, a result or a tool.
type message struct {
	Result, Error, Tools, InputSchema json.RawMessage
	Method, ProtocolVersion           string
	NextCursor                        *string
	SnakeCursor                       *string `json:"next_cursor"`
}

// maxWrapping bounds the lists, responses and strings that may lie around a page.
const maxWrapping = 8

// Parse reads a result, a JSON-RPC response, a list of those or of tools, or a string with the text
// of a file that holds any of them. Its errors complete a sentence that begins with the list's name.
func Parse(text graph.JSON) (*List, error) {
	list := &List{}
	if err := list.add(json.RawMessage(text), 0); err != nil {
		return nil, err
	}
	if list.pages == 0 && len(list.Tools) == 0 {
		return nil, errNoList
	}
	if list.complete {
		list.NextCursor = nil
	}
	return list, nil
}

var errNoList = errors.New(`must be a tools/list result, which is an object with "tools", or the JSON-RPC response around one`)

func (l *List) add(value json.RawMessage, depth int) error {
	var parts []json.RawMessage
	var err error
	switch value = bytes.TrimSpace(value); {
	case len(value) == 0 || depth > maxWrapping:
		return errNoList
	case value[0] == '{':
		return l.addObject(value, depth)
	case value[0] == '[':
		err = json.Unmarshal(value, &parts)
	case value[0] == '"':
		var file string
		if err = json.Unmarshal(value, &file); err == nil {
			parts, err = valuesOf(file)
		}
	default:
		return errNoList
	}
	for i := 0; err == nil && i < len(parts); i++ {
		err = l.add(parts[i], depth+1)
	}
	return err
}

func (l *List) addObject(value json.RawMessage, depth int) error {
	var m message
	if err := json.Unmarshal(value, &m); err != nil {
		return fmt.Errorf("is malformed: %s", mismatch(err))
	}
	switch {
	case given(m.Error):
		var failure struct{ Message string }
		_ = json.Unmarshal(m.Error, &failure) // an error of another shape is shown whole
		return fmt.Errorf("is the server's error, not its tools: %s", cmp.Or(failure.Message, string(m.Error)))
	case given(m.Result):
		return l.add(m.Result, depth+1)
	case given(m.Tools):
		return l.addPage(m)
	case given(m.InputSchema):
		l.Tools = append(l.Tools, toolOf(value))
		return nil
	case m.Method != "" || m.ProtocolVersion != "":
		return nil // a saved session also holds requests, notifications and the answer to initialize
	}
	return errNoList
}

func given(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

func (l *List) addPage(page message) error {
	var tools []json.RawMessage
	if json.Unmarshal(page.Tools, &tools) != nil {
		return errors.New(`is malformed: "tools" must be a list`)
	}
	l.pages++
	l.NextCursor, l.complete = cmp.Or(page.NextCursor, page.SnakeCursor), l.complete || cmp.Or(page.NextCursor, page.SnakeCursor) == nil
	for _, tool := range tools {
		l.Tools = append(l.Tools, toolOf(tool))
	}
	return nil
}

func toolOf(value json.RawMessage) (tool Tool) {
	switch err := json.Unmarshal(value, &tool); {
	case err != nil:
		tool.Problem = mismatch(err) + DepthHint(string(value))
	case misspelled(value) != "":
		tool.Problem = fmt.Sprintf("it has %s, which the protocol spells in camel case; in Python, dump it with by_alias=True", misspelled(value))
	case tool.Name == "":
		tool.Problem = "it has no name"
	case !bytes.HasPrefix(tool.InputSchema, []byte("{")):
		tool.Problem = "it needs an inputSchema that is an object" + DepthHint(string(value))
	}
	tool.Title = cmp.Or(tool.Title, tool.Annotations.Title)
	return tool
}

// misspelled returns a key that would be passed over, so that the tool would be taken for another kind than it is.
func misspelled(value json.RawMessage) string {
	var tool struct {
		InputSchema json.RawMessage `json:"input_schema"`
		Annotations map[string]json.RawMessage
	}
	_ = json.Unmarshal(value, &tool) // it has been read once already
	bare := strings.NewReplacer("_", "", "-", "")
	for _, key := range slices.Sorted(maps.Keys(tool.Annotations)) {
		known := slices.Contains([]string{"readonlyhint", "destructivehint", "idempotenthint"}, strings.ToLower(bare.Replace(key)))
		if known && bare.Replace(key) != key && given(tool.Annotations[key]) {
			return key
		}
	}
	if given(tool.InputSchema) {
		return "input_schema"
	}
	return ""
}

// DepthHint names the cause, to follow an error, if JSON has the marks of a well-known mishap.
func DepthHint(text string) string {
	for _, mark := range []string{`"@{`, `"System.Object[]"`, `"System.Collections.`} {
		if strings.Contains(text, mark) {
			return "; PowerShell's ConvertTo-Json cut the file short, so save it again with -Depth 100"
		}
	}
	return ""
}

// mismatch words a decoding error without Go's type names.
func mismatch(err error) string {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err.Error()
	}
	steps := strings.Split(cmp.Or(wrong.Field, "it"), ".")
	for i, step := range steps {
		steps[i] = strings.ToLower(step[:1]) + step[1:]
	}
	want := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.String: "a string"}[wrong.Type.Kind()]
	return fmt.Sprintf("%s must be %s, not a JSON %s", strings.Join(steps, "."), cmp.Or(want, "an object"), wrong.Value)
}
