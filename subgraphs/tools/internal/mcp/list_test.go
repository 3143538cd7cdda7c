package mcp

import (
	"errors"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/graph"
)

const (
	toolA     = `{"name": "a", "inputSchema": {}}`
	toolB     = `{"name": "b", "inputSchema": {}, "annotations": null}`
	whole     = `{"tools": [` + toolA + `, ` + toolB + `]}`
	firstPage = `{"tools": [` + toolA + `], "nextCursor": "2"}`
	lastPage  = `{"tools": [` + toolB + `], "nextCursor": null}`
)

func response(result string) string { return `{"jsonrpc": "2.0", "id": 1, "result": ` + result + `}` }

func saved(file string) string { return string(graph.EncodeJSON(file)) }

var forms = map[string]string{
	"result":          whole,
	"response":        response(whole),
	"pages":           `[` + firstPage + `, ` + response(lastPage) + `]`,
	"tools":           `[` + toolA + `, ` + toolB + `]`,
	"other case":      `{"Tools": [{"Name": "a", "InputSchema": {}}, ` + toolB + `]}`,
	"file":            saved("\ufeff" + strings.ReplaceAll(whole, " ", "\r\n") + "\r\n"),
	"a file a page":   `[` + saved(firstPage) + `, ` + saved(lastPage) + `]`,
	"joined files":    saved("\ufeff" + firstPage + "\r\n\ufeff" + lastPage),
	"standard output": saved(response(`{"protocolVersion": "2025-06-18"}`) + "\n" + `{"method": "notifications/message"}` + "\n" + response(whole)),
	"event stream":    saved(": ping\r\nid: 1\r\ndata:\r\n\r\nevent: message\r\ndata: " + response(whole) + "\r\n\r\n"),
}

func TestEveryFormGivesTheSameList(t *testing.T) {
	for name, text := range forms {
		list, err := Parse(graph.JSON(text))
		if err != nil || len(list.Tools) != 2 || list.Tools[0].Name != "a" || list.Tools[1].Name != "b" || list.NextCursor != nil {
			t.Errorf("%s: got %+v, %v", name, list, err)
		}
	}
}

func TestNextCursorIsKeptUntilTheLastPageIsSeen(t *testing.T) {
	for text, want := range map[string]graph.JSON{firstPage: `"2"`, `{"tools": [], "nextCursor": ""}`: `""`, `[` + lastPage + `, ` + firstPage + `]`: "null"} {
		if list, err := Parse(graph.JSON(text)); err != nil || graph.EncodeJSON(list.NextCursor) != want {
			t.Errorf("%s: got %+v, %v", text, list, err)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                   `an object with "tools"`,
		`[]`:                   `an object with "tools"`,
		`7`:                    `an object with "tools"`,
		`{"tools": {}}`:        `"tools" must be a list`,
		`{"tools": [7]}`:       "it must be an object, not a JSON number",
		`{"tools": [{}]}`:      "it has no name",
		`{"tools": ["@{a=}"]}`: "-Depth 100",
		`{"error": {"code": -32601, "message": "Method not found"}}`: "the server's error, not its tools: Method not found",
		`{"tools": [` + toolA + `, {"name": "b"}]}`:                  `it needs an inputSchema`,
		`{"tools": [{"annotations": {"readOnlyHint": "true"}}]}`:     "annotations.readOnlyHint must be true or false, not a JSON string",
		saved(" \n"):                         "is empty",
		saved(whole[:20]):                    "cut short",
		saved(whole + "\n\n{\n\"tools\": ]"): "line 4",
		saved("\ufffd\ufffd{\x00}\x00"):      "UTF-16",
		saved("{\n\"caf\ufffd\": 1}"):        "line 2: the file is not UTF-8",
		saved("{\n\"tools\": [],\n}"):        "line 3: invalid character '}'",
		saved("ï»¿" + whole):                 "Windows-1252",
	} {
		list, err := Parse(graph.JSON(text))
		if err == nil {
			err = errors.New(list.Tools[len(list.Tools)-1].Problem)
		}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range forms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, form := range []string{text, saved(text)} {
			list, err := Parse(graph.JSON(form))
			if err != nil {
				continue
			}
			for _, tool := range list.Tools {
				if tool.Problem == "" && (tool.Name == "" || len(tool.InputSchema) == 0) {
					t.Errorf("%s gave the tool %+v", form, tool)
				}
			}
		}
	})
}
