package repo

import (
	"cmp"
	"context"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// Registered is what adding to the catalogue gave.
type Registered struct {
	// Tools has the new ones and those that were there already.
	Tools []*domain.Tool
	Added int
}

// Register adds a version of a tool.
func (r Repo) Register(ctx context.Context, in *domain.ToolRegisterInput) (*domain.Tool, error) {
	registration, err := in.Registration()
	if err != nil {
		return nil, err
	}
	registered, err := r.register(ctx, ToolSubject(registration.Tool), registration)
	if err != nil {
		return nil, err
	}
	return registered.Tools[0], nil
}

// Import adds an MCP server's tools, and also returns what the list held.
func (r Repo) Import(ctx context.Context, in *domain.ToolImportMcpInput) (*Registered, *domain.Import, error) {
	imported, err := in.Import()
	if err != nil {
		return nil, nil, err
	}
	registered, err := r.register(ctx, command.SubjectOf("server", in.McpServerID), imported.Registrations...)
	return registered, imported, err
}

func (r Repo) register(ctx context.Context, subject command.Subject, wanted ...domain.Registration) (*Registered, error) {
	return command.Run(ctx, r.db, func(tx *command.Tx) (*Registered, error) {
		// Tools never change or go, so adding them again is a faithful replay.
		replay := func(string) (*Registered, error) { return addMissing(ctx, tx, wanted) }
		return command.Once(ctx, tx, replay, func() (*Registered, command.Subject, error) {
			registered, err := addMissing(ctx, tx, wanted)
			return registered, subject, err
		})
	})
}

func addMissing(ctx context.Context, tx *command.Tx, wanted []domain.Registration) (*Registered, error) {
	if err := tx.Lock(ctx, "catalogue", ""); err != nil {
		return nil, err
	}
	stored, err := storedAs(ctx, tx, wanted)
	if err != nil {
		return nil, err
	}
	var tools []*domain.Tool
	var definitions []*domain.Definition
	var conflicts rule.Refusal
	all := make([]*domain.Tool, len(wanted))
	for i, want := range wanted {
		all[i] = cmp.Or(stored[i].Tool, want.Tool)
		if stored[i].Tool == nil {
			want.Definition.RegisteredAt = tx.Now()
			tools, definitions = append(tools, want.Tool), append(definitions, want.Definition)
			tx.Record(ToolSubject(want.Tool), command.Change{})
		} else if differences := stored[i].Differences(want); differences != "" {
			conflicts = append(conflicts, &rule.UserError{Code: rule.Conflict, Field: []string{"input", "version"},
				Message: want.Tool.Label() + " exists with another " + differences + "; a version never changes, so give a new one"})
		}
	}
	if len(conflicts) > 0 {
		return nil, conflicts
	}
	if err := store.Insert(ctx, tx, tools...); err != nil {
		return nil, err
	}
	return &Registered{all, len(tools)}, store.Insert(ctx, tx, definitions...)
}

// storedAs returns, for each registration, what the catalogue holds under its id and version.
func storedAs(ctx context.Context, tx *command.Tx, wanted []domain.Registration) ([]domain.Registration, error) {
	columns, keys := []string{"ToolId", "Version"}, make([]store.Key, len(wanted))
	for i, want := range wanted {
		keys[i] = store.Key{want.Tool.ToolID, want.Tool.Version}
	}
	tools, err := store.From[domain.Tool](tx).Each(ctx, columns, keys)
	if err != nil {
		return nil, err
	}
	definitions, err := store.From[domain.Definition](tx).Each(ctx, columns, keys)
	if err != nil {
		return nil, err
	}
	stored := make([]domain.Registration, len(wanted))
	for i := range stored {
		stored[i] = domain.Registration{Tool: cmp.Or(tools[i]...), Definition: cmp.Or(definitions[i]...)}
	}
	return stored, nil
}

// SetActive activates or deactivates a version.
func (r Repo) SetActive(ctx context.Context, toolID, version string, active bool) (*domain.Tool, error) {
	return r.changeTool(ctx, toolID, version, "", func(t *domain.Tool) { t.Active = active })
}

// ReportHealth stores whether a version works. Only a change enters the history.
func (r Repo) ReportHealth(ctx context.Context, toolID, version string, healthy bool) (*domain.Tool, error) {
	detail := "unhealthy"
	if healthy {
		detail = "healthy"
	}
	return r.changeTool(ctx, toolID, version, detail, func(t *domain.Tool) { t.Healthy = healthy })
}

func (r Repo) changeTool(ctx context.Context, toolID, version, detail string, change func(*domain.Tool)) (*domain.Tool, error) {
	return command.Run(ctx, r.db, func(tx *command.Tx) (*domain.Tool, error) {
		tool, err := store.LockRow[domain.Tool](ctx, tx, toolID, version)
		if tool == nil {
			return nil, cmp.Or(err, missingTool("toolId", toolID, version))
		}
		changed := *tool
		if change(&changed); changed != *tool {
			tx.Record(ToolSubject(tool), command.Change{Detail: detail})
		}
		return &changed, store.Update(ctx, tx, tool, &changed)
	})
}

func missingTool(field, toolID, version string) error {
	return rule.Refuse(rule.NotFound, field, "there is no tool %s with the version %s", rule.Quote(toolID), rule.Quote(version))
}
