package resolver

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

type use struct{}

type total = store.Total[domain.ToolInvocation]

// totalsOf groups a run's calls. The states are told apart afterwards, since a condition on them can lead a planner to their index.
func totalsOf(ctx context.Context, r *entity.Run, columns ...string) ([]*total, error) {
	return load.Batch(ctx, fmt.Sprint("totals by ", columns), r.ID, func(ctx context.Context, runs []uuid.UUID) ([][]*total, error) {
		totals := make([][]*total, len(runs))
		places := make(map[uuid.UUID]int, len(runs))
		for i, id := range runs {
			places[id] = i
		}
		for chunk := range slices.Chunk(runs, store.MaxKeys) {
			groups, err := load.From[domain.ToolInvocation](ctx).Where(store.In("RunId", chunk...)).Totals(ctx, append([]string{"RunId"}, columns...))
			if err != nil {
				return nil, err
			}
			for _, g := range groups {
				at := places[*g.Row.RunID]
				totals[at] = append(totals[at], g)
			}
		}
		return totals, nil
	})
}

func (run) ToolUses(ctx context.Context, r *entity.Run) ([]*domain.ToolUse, error) {
	groups, err := totalsOf(ctx, r, "ToolId", "ToolVersion", "State")
	uses := []*domain.ToolUse{}
	for _, g := range groups {
		switch last := len(uses) - 1; {
		case !slices.Contains(domain.Started, g.Row.State):
		case last >= 0 && uses[last].ToolID == g.Row.ToolID && uses[last].ToolVersion == g.Row.ToolVersion:
			uses[last].Calls += g.Count
		default:
			uses = append(uses, &domain.ToolUse{ToolID: g.Row.ToolID, ToolVersion: g.Row.ToolVersion, Calls: g.Count})
		}
	}
	return uses, err
}

func (run) CallTotals(ctx context.Context, r *entity.Run) ([]*domain.CallTotal, error) {
	groups, err := totalsOf(ctx, r, "State", "EffectiveClass")
	totals := []*domain.CallTotal{}
	for _, g := range groups {
		totals = append(totals, &domain.CallTotal{State: g.Row.State, EffectiveClass: g.Row.EffectiveClass, Calls: g.Count})
	}
	return totals, err
}

// grouped groups the calls that meet some conditions, once for all that ask by the same name.
func grouped(ctx context.Context, name string, columns []string, where ...store.Cond) ([]*total, error) {
	return load.Batch(ctx, name, struct{}{}, func(ctx context.Context, _ []struct{}) ([][]*total, error) {
		groups, err := load.From[domain.ToolInvocation](ctx).Where(where...).Totals(ctx, columns)
		return [][]*total{groups}, err
	})
}

// startedByRun counts the calls to a version that have started. Those of no run are under uuid.Nil.
func startedByRun(ctx context.Context, t *domain.Tool) (map[uuid.UUID]int, error) {
	columns := []string{"EffectiveClass", "RunId", "State"} // with the run first, SQLite would walk its index instead of the tool's
	groups, err := grouped(ctx, fmt.Sprintf("uses of %q %q", t.ToolID, t.Version), columns, store.Eq("ToolId", t.ToolID), store.Eq("ToolVersion", t.Version))
	calls := map[uuid.UUID]int{}
	for _, g := range groups {
		if slices.Contains(domain.Started, g.Row.State) {
			calls[*cmp.Or(g.Row.RunID, &uuid.Nil)] += g.Count
		}
	}
	return calls, err
}

func (tool) StartedCalls(ctx context.Context, t *domain.Tool) (*int, error) {
	byRun, err := startedByRun(ctx, t)
	sum := 0
	for _, calls := range byRun {
		sum += calls
	}
	return &sum, err
}

func (tool) RunUses(ctx context.Context, t *domain.Tool, first *int, after *string) (*graph.Connection[*domain.ToolRunUse], error) {
	size, err := load.PageSize(first)
	behind := uuid.Max
	if after != nil && err == nil {
		behind, err = load.GUID("after", *after)
	}
	if err != nil {
		return nil, err
	}
	byRun, err := startedByRun(ctx, t)
	delete(byRun, uuid.Nil)
	var uses []*domain.ToolRunUse
	for id, calls := range byRun {
		if after == nil || bytes.Compare(id[:], behind[:]) < 0 {
			uses = append(uses, &domain.ToolRunUse{Run: &entity.Run{ID: id}, Calls: calls})
		}
	}
	slices.SortFunc(uses, func(a, b *domain.ToolRunUse) int { return bytes.Compare(b.Run.ID[:], a.Run.ID[:]) })
	return &graph.Connection[*domain.ToolRunUse]{
		Nodes: uses[:min(size, len(uses))], More: len(uses) > size, Resumed: after != nil,
		CursorOf: func(u *domain.ToolRunUse) string { return u.Run.ID.String() },
		Count:    func(context.Context) (int, error) { return len(byRun), nil },
	}, err
}

func (workerPool) SandboxProjects(ctx context.Context, p *domain.WorkerPool) ([]*domain.SandboxProject, error) {
	groups, err := grouped(ctx, "sandboxes in "+p.ID, []string{"ProjectId"},
		store.Linked[domain.SandboxLease]("InvocationId", "InvocationId", store.Eq("PoolId", p.ID), isOpen(ctx)))
	projects := []*domain.SandboxProject{}
	for _, g := range groups {
		projects = append(projects, &domain.SandboxProject{Project: &entity.Project{ID: g.Row.ProjectID}, Calls: g.Count})
	}
	return projects, err
}

func (use) Tool(ctx context.Context, u *domain.ToolUse) (*domain.Tool, error) {
	return load.One[domain.Tool](ctx, u.ToolID, u.ToolVersion)
}
