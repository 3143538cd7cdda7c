package domain

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/arguments"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/mcp"
)

const (
	titleLength       = 256
	descriptionLength = 65_536
	maxImportedTools  = 2000

	anyObject graph.JSON = `{"type":"object"}`
)

// ToolRegisterInput is a version of a tool.
type ToolRegisterInput struct {
	rule.Intent
	ToolID, Version, ReleaseID                 string
	Kind                                       ToolKind
	SideEffectClass                            SideEffectClass
	Title, Description, SchemaRef, McpServerID *string
	InputSchema                                *graph.JSON
	Policy                                     *ToolPolicyInput
}

// Registration checks the input and returns its rows.
func (in *ToolRegisterInput) Registration() (Registration, error) {
	var check rule.Check
	check.Name("input.toolId", in.ToolID, ToolIDLength)
	check.Enum("input.kind", in.Kind)
	check.Enum("input.sideEffectClass", in.SideEffectClass)
	check.OptionalText("input.title", in.Title, titleLength)
	check.OptionalText("input.description", in.Description, descriptionLength)
	check.OptionalName("input.schemaRef", in.SchemaRef, refLength)
	check.OptionalName("input.mcpServerId", in.McpServerID, serverLength)
	tool := versionTemplate(&check, in.Version, in.ReleaseID, in.Policy)
	tool.ToolID, tool.Kind, tool.SideEffectClass, tool.McpServerID = in.ToolID, in.Kind, in.SideEffectClass, in.McpServerID
	if in.SchemaRef != nil {
		tool.SchemaRef = *in.SchemaRef
	}
	registration, err := define(tool, in.Title, in.Description, *cmp.Or(in.InputSchema, new(anyObject)))
	check.That(err == nil, "input.inputSchema", "%v", err)
	return registration, check.Err()
}

func versionTemplate(check *rule.Check, version, releaseID string, policy *ToolPolicyInput) Tool {
	check.Name("input.version", version, VersionLength)
	check.Name("input.releaseId", releaseID, releaseLength)
	tool := policy.template(check)
	tool.Version, tool.ReleaseID = version, releaseID
	return tool
}

var defaultRisks = map[SideEffectClass]RiskClass{Read: Low, IdempotentWrite: Medium, Write: Medium, Destructive: High}

// define completes a tool. Its error is about the schema.
func define(tool Tool, title, description *string, schema graph.JSON) (Registration, error) {
	document, err := arguments.Parse(schema)
	if err != nil {
		return Registration{}, err
	}
	schema = document.Text()
	if _, err := arguments.Compile(schema); err != nil {
		return Registration{}, err
	}
	tool.SchemaRef = cmp.Or(tool.SchemaRef, arguments.Hash(schema))
	tool.RiskClass = cmp.Or(tool.RiskClass, defaultRisks[tool.SideEffectClass])
	return Registration{&tool, &Definition{
		ToolID: tool.ToolID, Version: tool.Version, Title: title, Description: description, InputSchema: schema,
	}}, nil
}

// ToolImportMcpInput is an MCP server's tools.
type ToolImportMcpInput struct {
	rule.Intent
	McpServerID, Version, ReleaseID string
	ToolsList                       graph.JSON
	Policy                          *ToolPolicyInput
	SkipInvalid                     *bool
}

// SkippedTool is an entry that an import left out.
type SkippedTool struct{ Name, Reason string }

// Import is the tools of a list, each once and in its order.
type Import struct {
	Registrations []Registration
	Skipped       []*SkippedTool
	// NextCursor is set if the server has more.
	NextCursor *string
}

// Import checks the input and returns its rows.
func (in *ToolImportMcpInput) Import() (*Import, error) {
	const field = "input.toolsList"
	var check rule.Check
	check.Name("input.mcpServerId", in.McpServerID, serverLength)
	template := versionTemplate(&check, in.Version, in.ReleaseID, in.Policy)
	template.Kind, template.McpServerID = MCP, &in.McpServerID
	list, err := mcp.Parse(in.ToolsList)
	if check.That(err == nil, field, "%v", err) {
		check.That(len(list.Tools) <= maxImportedTools, field, "must have at most %d tools, not %d", maxImportedTools, len(list.Tools))
	}
	if err := check.Err(); err != nil {
		return nil, err
	}

	imported := &Import{NextCursor: list.NextCursor, Skipped: []*SkippedTool{}}
	seen := map[string]Registration{}
	for i, listed := range list.Tools {
		name := rule.Quote(listed.Name)
		registration, err := fromMCP(template, listed)
		// The protocol allows a name that is too long for our column, so that is no fault of the list.
		tooLong := rule.Length(in.McpServerID+"/"+listed.Name) > ToolIDLength
		switch {
		case err == nil:
		case tooLong || (in.SkipInvalid != nil && *in.SkipInvalid):
			imported.Skipped = append(imported.Skipped, &SkippedTool{rule.Shorten(listed.Name, titleLength), err.Error()})
			continue
		case listed.Problem != "":
			place := fmt.Sprintf("number %d", i+1)
			if listed.Name != "" {
				place += " (" + name + ")"
			}
			return nil, rule.Refuse(rule.Invalid, field, "toolsList has a malformed tool, %s: %s", place, listed.Problem)
		default:
			check.That(false, field, "has the tool %s, whose %v", name, err)
			continue
		}
		// Pages overlap when the server's list changes between them, or when one is saved twice.
		if earlier, repeated := seen[listed.Name]; repeated {
			differences := earlier.Differences(registration)
			check.That(differences == "", field, "has the tool %s twice, with another %s", name, differences)
			continue
		}
		seen[listed.Name] = registration
		imported.Registrations = append(imported.Registrations, registration)
	}
	return imported, check.Err()
}

func fromMCP(tool Tool, listed mcp.Tool) (Registration, error) {
	if listed.Problem != "" {
		return Registration{}, errors.New(listed.Problem)
	}
	tool.ToolID, tool.SideEffectClass = *tool.McpServerID+"/"+listed.Name, classOf(listed.Annotations)
	var check rule.Check
	if check.Name("name", listed.Name, ToolIDLength) {
		check.Text("id (server/name)", tool.ToolID, ToolIDLength)
	}
	registration, err := define(tool, prose(listed.Title, titleLength), prose(listed.Description, descriptionLength), graph.JSON(listed.InputSchema))
	check.That(err == nil, "inputSchema", "%v%s", err, mcp.DepthHint(string(listed.InputSchema)))
	return registration, check.Err()
}

func classOf(hints mcp.Annotations) SideEffectClass {
	switch {
	case hints.ReadOnlyHint:
		return Read
	case hints.Destructive():
		return Destructive
	case hints.IdempotentHint:
		return IdempotentWrite
	}
	return Write
}

// prose makes a server's text fit its column, since whoever imports it cannot edit the server.
func prose(text string, limit int) *string {
	return unlessEmpty(rule.Shorten(strings.ReplaceAll(text, "\x00", "\ufffd"), limit))
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
