// Package mcp reads the answer of a Model Context Protocol server to tools/list.
package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/rungraph/rungraph/graph"
)

// Tool is one entry of a list.
type Tool struct {
	Name, Title, Description string
	InputSchema              json.RawMessage
	Annotations              Annotations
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
	// NextCursor is set if every page says that another follows, so that the last is not among them.
	NextCursor string

	pages    int
	complete bool
}

// message is any object that a saved list may hold: a JSON-RPC message, a result or a tool.
type message struct {
	Result, Error, Tools, InputSchema json.RawMessage
	Method, ProtocolVersion           string
	NextCursor                        string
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
		list.NextCursor = ""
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
		return l.addTool(value)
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
	l.NextCursor, l.complete = page.NextCursor, l.complete || page.NextCursor == ""
	for _, tool := range tools {
		if err := l.addTool(tool); err != nil {
			return err
		}
	}
	return nil
}

func (l *List) addTool(value json.RawMessage) error {
	var tool Tool
	var problem string
	switch err := json.Unmarshal(value, &tool); {
	case err != nil:
		problem = mismatch(err)
	case tool.Name == "":
		problem = "it has no name"
	case !bytes.HasPrefix(tool.InputSchema, []byte("{")):
		problem = "it needs an inputSchema that is an object"
	default:
		tool.Title = cmp.Or(tool.Title, tool.Annotations.Title)
		l.Tools = append(l.Tools, tool)
		return nil
	}
	place := fmt.Sprintf("number %d", len(l.Tools)+1)
	if tool.Name != "" {
		place += fmt.Sprintf(" (%q)", tool.Name)
	}
	return fmt.Errorf("has a malformed tool, %s: %s%s", place, problem, DepthHint(string(value)))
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
