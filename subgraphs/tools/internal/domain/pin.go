package domain

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/arguments"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/mcp"
)

// McpDefinitionState is whether a definition may be used.
type McpDefinitionState string

// The states of a definition.
const (
	Held      McpDefinitionState = "HELD"
	Accepted  McpDefinitionState = "ACCEPTED"
	Dismissed McpDefinitionState = "DISMISSED"
)

// Members implements graph.Enum.
func (McpDefinitionState) Members() []string { return graph.Members(Held, Accepted, Dismissed) }

// McpDefinition is what an MCP server has said of one tool.
type McpDefinition struct {
	TenantID   string             `bun:"TenantId"`
	ID         uuid.UUID          `bun:"DefinitionId"`
	ServerID   string             `bun:"ServerId"`
	ToolID     string             `bun:"ToolId"`
	Version    string             `bun:"Version"`
	Definition graph.JSON         `bun:"DefinitionJson"`
	State      McpDefinitionState `bun:"State"`
	SeenBy     string             `bun:"SeenBy"`
	SeenAt     time.Time          `bun:"SeenAt"`
	AcceptedAt *time.Time         `bun:"AcceptedAt"`
}

// TableName implements store.Row.
func (McpDefinition) TableName() string { return "McpDefinitions" }

// McpToolsInput is what a server lists.
type McpToolsInput struct {
	McpServerID string
	Tools       graph.JSON
	Reason      *string
}

// McpToolStanding is whether a listed tool may be used. Seen is nil if its definition cannot be read.
type McpToolStanding struct {
	Name             string
	Version, Problem *string
	TimeoutSeconds   *int
	Seen             *McpDefinition
}

// Standings checks the input, and returns each tool with its definition, as held.
func (in *McpToolsInput) Standings(tenant, subject string, now time.Time) ([]*McpToolStanding, error) {
	var check rule.Check
	var listed []map[string]json.RawMessage
	check.Name("input.mcpServerId", in.McpServerID, serverLength)
	check.That(json.Unmarshal([]byte(in.Tools), &listed) == nil && len(listed) <= maxImportedTools, "input.tools", "must be a list of at most %d objects", maxImportedTools)
	if err := check.Err(); err != nil {
		return nil, err
	}
	standings, names := []*McpToolStanding{}, map[string]int{}
	for _, members := range listed {
		s := &McpToolStanding{}
		_ = json.Unmarshal(members["name"], &s.Name) // a tool with no name is refused below
		delete(members, "_meta")
		var err error
		if s.Seen, err = definitionOf(tenant, in.McpServerID, s.Name, members); err != nil {
			s.Problem = new(err.Error())
		} else {
			s.Seen.SeenBy, s.Seen.SeenAt = *recorded(subject), now
		}
		standings = append(standings, s)
		names[s.Name]++
	}
	for _, s := range standings {
		if names[s.Name] > 1 {
			s.Seen, s.Problem = nil, new("the server lists it more than once")
		}
	}
	return standings, nil
}

func definitionOf(tenant, server, name string, members map[string]json.RawMessage) (*McpDefinition, error) {
	const mostBytes = 256 << 10
	var check rule.Check
	if check.Name("name", name, ToolIDLength) {
		check.Text("id (server/name)", server+"/"+name, ToolIDLength)
	}
	document, err := arguments.Parse(graph.EncodeJSON(members))
	if check.That(err == nil, "definition", "%v", err) {
		check.That(len(document.Text()) <= mostBytes, "definition", "must have at most %d bytes", mostBytes)
	}
	if err := check.Err(); err != nil {
		return nil, err
	}
	d := &McpDefinition{ServerID: server, ToolID: server + "/" + name, Definition: document.Text(), State: Held}
	d.Version = fmt.Sprintf("%.16x", sha256.Sum256([]byte(d.Definition)))
	d.ID = uuid.NewHash(sha256.New(), uuid.Nil, fmt.Appendf(nil, "%q %q %s", tenant, d.ToolID, d.Version), 8)
	return d, nil
}

// Registration returns the tool version that the definition makes. It has the policy of the previous one, which may be nil.
func (d *McpDefinition) Registration(previous *Tool) (Registration, error) {
	list, err := mcp.Parse(`{"tools": [` + d.Definition + `]}`)
	if err != nil || len(list.Tools) != 1 || d.ServerID+"/"+list.Tools[0].Name != d.ToolID {
		return Registration{}, cmp.Or(err, errors.New("it is not one tool"))
	}
	template := versionTemplate(&rule.Check{}, d.Version, d.ServerID+"@"+d.Version[:8], nil)
	if previous != nil {
		template = *previous
		template.Version, template.ReleaseID, template.SchemaRef, template.RiskClass = d.Version, d.ServerID+"@"+d.Version[:8], "", ""
		template.Active, template.Healthy = true, true
	}
	template.Kind, template.McpServerID = MCP, &d.ServerID
	registration, err := fromMCP(template, list.Tools[0])
	// A risk that was raised above its class's stays.
	if risks := RiskClass("").Members(); err == nil && previous != nil && previous.RiskClass != defaultRisks[previous.SideEffectClass] &&
		slices.Index(risks, string(previous.RiskClass)) > slices.Index(risks, string(registration.Tool.RiskClass)) {
		registration.Tool.RiskClass = previous.RiskClass
	}
	return registration, err
}

// CanDismiss refuses to dismiss a definition that is in use.
func (d *McpDefinition) CanDismiss() error {
	if d.State == Accepted {
		return rule.Refuse(rule.WrongState, "id", "the definition has been accepted; deactivate its tool version instead")
	}
	return nil
}

// Options returns the definition's mutations.
func (d *McpDefinition) Options() []rule.Option {
	return []rule.Option{{Mutation: "mcpDefinitionAccept"}, {Mutation: "mcpDefinitionDismiss", Refusal: d.CanDismiss()}}
}
