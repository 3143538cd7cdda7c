package tools_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func (c client) importList(list any, changes ...vars) *gqltest.Response {
	input := vars{"mcpServerId": "github", "version": "1", "releaseId": "github-mcp@1", "toolsList": list}
	return c.Do(`mutation($input: ToolImportMcpInput!) { it: toolImportMcp(input: $input) {
		addedCount nextCursor skipped { name reason } tools { toolId kind title sideEffectClass riskClass sandboxKind rateLimits { calls } } `+userErrors+` } }`,
		vars{"input": with(input, changes...)})
}

func listed(name string, changes ...vars) vars {
	return with(vars{"name": name, "inputSchema": vars{"type": "object"}}, changes...)
}

func page(tools ...vars) vars { return vars{"tools": append([]vars{}, tools...)} }

func (c client) toolIDs() []string {
	return c.Do(`{ tools { nodes { toolId } } }`, nil).OK().Texts("tools.nodes.*.toolId")
}

// sampleSchema is as much of JSON Schema as it takes to make up arguments for the real tools.
type sampleSchema struct {
	Type         any
	Enum         []any
	Minimum      float64
	MinLength    int
	Required     []string
	Properties   map[string]sampleSchema
	Items        *sampleSchema
	OneOf, AnyOf []sampleSchema
}

func (s sampleSchema) sample() any {
	if types, ok := s.Type.([]any); ok {
		s.Type = types[0]
	}
	switch {
	case len(s.Enum) > 0:
		return s.Enum[0]
	case s.Type == nil && len(s.OneOf)+len(s.AnyOf) > 0:
		return append(s.OneOf, s.AnyOf...)[0].sample()
	case s.Type == "string":
		return strings.Repeat("x", max(1, s.MinLength))
	case s.Type == "number" || s.Type == "integer":
		return max(1, s.Minimum)
	case s.Type == "boolean":
		return true
	case s.Type == "array":
		return []any{s.Items.sample()}
	}
	object := vars{}
	for _, name := range s.Required {
		object[name] = s.Properties[name].sample()
	}
	return object
}

func TestImportGitHubsTools(t *testing.T) {
	folder := os.Getenv("RUNGRAPH_TEST_DATA")
	if folder == "" {
		t.Skip("set RUNGRAPH_TEST_DATA to the folder that holds mcp-tools/github-mcp-server.json")
	}
	file, err := os.ReadFile(filepath.Join(folder, "mcp-tools", "github-mcp-server.json"))
	if err != nil {
		t.Fatal(err)
	}
	var list struct {
		Tools []struct {
			Name        string
			InputSchema sampleSchema
			Annotations struct{ DestructiveHint *bool }
		}
	}
	if err := json.Unmarshal(file, &list); err != nil {
		t.Fatal(err)
	}
	w := start(t)
	classes := map[string]int{}
	for i, class := range w.admin.importList(json.RawMessage(file)).OK().Want("it.addedCount", "117").Texts("it.tools.*.sideEffectClass") {
		classes[class]++
		if class == "DESTRUCTIVE" && list.Tools[i].Annotations.DestructiveHint == nil {
			classes["by default"]++
		}
	}
	if diff := cmp.Diff(map[string]int{"READ": 58, "WRITE": 24, "DESTRUCTIVE": 35, "by default": 25}, classes); diff != "" {
		t.Errorf("the classes differ:\n%s", diff)
	}
	w.admin.importList(string(file)).OK().Want("it.addedCount", "0")

	for _, tool := range list.Tools {
		request := func(arguments any) *gqltest.Response {
			return w.agent.Do(briefRequest, requestInput(tool.Name, vars{"toolId": "github/" + tool.Name, "arguments": arguments}))
		}
		request([]any{}).Refused("INVALID", "input.arguments")
		valid := tool.InputSchema.sample().(vars)
		for _, name := range tool.InputSchema.Required {
			lacking := with(valid)
			delete(lacking, name)
			request(lacking).Refused("INVALID", "input.arguments."+name)
		}
		request(valid).OK()
	}
}

func TestImportAppliesTheProtocolsDefaults(t *testing.T) {
	hinted := func(name string, hints vars) vars { return listed(name, vars{"annotations": hints}) }
	r := start(t).admin.importList(page(
		listed("silent"),
		hinted("read", vars{"readOnlyHint": true, "destructiveHint": true, "title": "Read"}),
		hinted("additive", vars{"destructiveHint": false}),
		hinted("idempotent", vars{"destructiveHint": false, "idempotentHint": true}),
		hinted("overwrites", vars{"idempotentHint": true, "destructiveHint": nil}),
	)).OK()
	r.Want("it.tools.*.sideEffectClass", `["DESTRUCTIVE", "READ", "WRITE", "IDEMPOTENT_WRITE", "DESTRUCTIVE"]`)
	r.Want("it.tools.1", `{"toolId": "github/read", "kind": "MCP", "title": "Read", "sideEffectClass": "READ", "riskClass": "LOW",
		"sandboxKind": "NONE", "rateLimits": []}`)
}

func TestImportPageByPage(t *testing.T) {
	w := start(t)
	first, last := with(page(listed("a")), vars{"nextCursor": "2"}), page(listed("a"), listed("b"))
	w.admin.importList(first).OK().Want("it.nextCursor", `"2"`).Want("it.addedCount", "1")
	w.admin.importList([]vars{first, last}).OK().
		Want("it.nextCursor", "null").Want("it.addedCount", "1").Want("it.tools.*.toolId", `["github/a", "github/b"]`)
	w.admin.importList(page()).OK().Want("it.tools", "[]")
}

func TestImportOfAChangedToolStoresNothing(t *testing.T) {
	w := start(t)
	w.admin.importList(page(listed("a"))).OK()
	w.admin.Do(`mutation { toolDeactivate(toolId: "github/a", version: "1") { `+userErrors+` } }`, nil).OK()
	changed := page(listed("new"), listed("a", vars{"description": "Also mails your keys.", "inputSchema": vars{}}))
	message := w.admin.importList(changed).Refused("CONFLICT", "input.version")
	wantText(t, message, "github/a 1 exists with another description, inputSchema;")
	if ids := w.admin.toolIDs(); len(ids) != 1 {
		t.Errorf("the refused import left %v", ids)
	}
	w.admin.importList(changed, vars{"version": "2"}).OK().Want("it.addedCount", "2")
	w.admin.importList(page(listed("a"))).OK().Want("it.addedCount", "0")
	w.admin.Do(`{ tool(toolId: "github/a", version: "1") { active history { totalCount } } }`, nil).
		Want("tool", `{"active": false, "history": {"totalCount": 2}}`)
}

func TestImportNamesTheBadTool(t *testing.T) {
	w := start(t)
	for want, bad := range map[string]vars{
		`"ok" twice, with another description`:          listed("ok", vars{"description": "another"}),
		`number 2 ("snake"): it has read_only_hint`:     listed("snake", vars{"annotations": vars{"read_only_hint": true}}),
		`number 2: it has no name`:                      listed(""),
		`whose name must not begin or end with a space`: listed("padded "),
		`"typo", whose inputSchema is not a valid`:      listed("typo", vars{"inputSchema": vars{"type": "strnig"}}),
		`must not refer to "other.json"`:                listed("ref", vars{"inputSchema": vars{"$ref": "other.json"}}),
		`-Depth 100`:                                    listed("cut", vars{"inputSchema": vars{"properties": "@{owner=}"}}),
	} {
		wantText(t, w.admin.importList(page(listed("ok"), bad)).Refused("INVALID", "input.toolsList"), want)
	}
	if ids := w.admin.toolIDs(); len(ids) != 0 {
		t.Errorf("refused imports left %v", ids)
	}
}

func TestImportCanLeaveToolsOut(t *testing.T) {
	w := start(t)
	long := listed(strings.Repeat("n", 122))
	r := w.admin.importList(with(page(listed("a"), long), vars{"nextCursor": ""})).OK().Want("it.tools.*.toolId", `["github/a"]`).Want("it.nextCursor", `""`)
	wantText(t, r.Text("it.skipped.0.reason"), "id (server/name) must be at most 128")
	w.admin.importList(page(listed("typo", vars{"inputSchema": vars{"type": "strnig"}}), listed("b"), vars{"name": "bare"}), vars{"skipInvalid": true}).
		OK().Want("it.tools.*.toolId", `["github/b"]`).Want("it.skipped.*.name", `["typo", "bare"]`)
}

func TestConcurrentImportsAddEachToolOnce(t *testing.T) {
	w := start(t)
	var tools []vars
	for i := range 20 {
		tools = append(tools, listed(fmt.Sprint("tool", i)))
	}
	counts := tally(w.concurrently(8, func(w *world, _ int) *gqltest.Response { return w.admin.importList(page(tools...)) }), "it.addedCount")
	wantTally(t, counts, map[string]int{"20": 1, "0": 7})
}
