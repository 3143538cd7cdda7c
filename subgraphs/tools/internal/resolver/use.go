package resolver

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

type use struct{}

func (run) ToolUses(ctx context.Context, r *entity.Run) ([]*domain.ToolUse, error) {
	return load.Batch(ctx, "tool uses", r.ID, func(ctx context.Context, runs []uuid.UUID) ([][]*domain.ToolUse, error) {
		byRun := map[uuid.UUID][]*domain.ToolUse{}
		for chunk := range slices.Chunk(runs, store.MaxKeys) {
			// The states are told apart here, since a condition on them can lead a planner to their index.
			groups, err := load.From[domain.ToolInvocation](ctx).Where(store.In("RunId", chunk...)).Totals(ctx, []string{"RunId", "ToolId", "ToolVersion", "State"})
			if err != nil {
				return nil, err
			}
			for _, g := range groups {
				uses := byRun[*g.Row.RunID]
				switch last := len(uses) - 1; {
				case !slices.Contains(domain.Started, g.Row.State):
				case last >= 0 && uses[last].ToolID == g.Row.ToolID && uses[last].ToolVersion == g.Row.ToolVersion:
					uses[last].Calls += g.Count
				default:
					byRun[*g.Row.RunID] = append(uses, &domain.ToolUse{ToolID: g.Row.ToolID, ToolVersion: g.Row.ToolVersion, Calls: g.Count})
				}
			}
		}
		uses := make([][]*domain.ToolUse, len(runs))
		for i, id := range runs {
			uses[i] = append([]*domain.ToolUse{}, byRun[id]...)
		}
		return uses, nil
	})
}

func (use) Tool(ctx context.Context, u *domain.ToolUse) (*domain.Tool, error) {
	return load.One[domain.Tool](ctx, u.ToolID, u.ToolVersion)
}
