package resolver

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/runs/internal/repo"
)

func (query) Runs(ctx context.Context, filter *domain.RunFilter, first *int, after *string) (*graph.Connection[*entity.Run], error) {
	filter = cmp.Or(filter, &domain.RunFilter{})
	matching, err := idMatch(ctx, filter.IDMatch)
	if err != nil {
		return nil, err
	}
	page, err := load.Page[domain.Record](ctx, store.Order{Newest: "StartedAt"}, load.Root, first, after, matching,
		store.IfAny("State", filter.States), load.During("StartedAt", filter.During),
		store.IfSet(store.Eq, "ProjectId", filter.ProjectID), store.IfSet(store.Eq, "AgentReleaseId", filter.AgentReleaseID))
	if page == nil {
		return nil, err
	}
	runs, rows := make([]*entity.Run, len(page.Nodes)), map[uuid.UUID]*domain.Record{}
	for i, row := range page.Nodes {
		runs[i], rows[row.ID] = &entity.Run{ID: row.ID}, row
	}
	return &graph.Connection[*entity.Run]{
		Nodes: runs, More: page.More, Resumed: page.Resumed, Count: page.Count,
		CursorOf: func(run *entity.Run) string { return page.CursorOf(rows[run.ID]) },
	}, nil
}

// idMatch finds the few runs that fit by their indexes. Many are found sooner by going through the list.
func idMatch(ctx context.Context, part *string) (store.Cond, error) {
	const few = 200
	if part == nil {
		return store.Cond{}, nil
	}
	digits := domain.DigitsOf(*part)
	ways := map[string]store.Cond{"LastDigits": store.Eq("LastDigits", digits), "Digits": store.HasPrefix("Digits", digits)}
	var ids []uuid.UUID
	for _, column := range []string{"LastDigits", "Digits"} {
		found, err := load.All(ctx, load.From[domain.Record](ctx).Where(ways[column]).OrderBy(column).Limit(few), load.Root)
		if err != nil || len(found) == few {
			return store.Or(ways["LastDigits"], ways["Digits"]), err
		}
		for _, run := range found {
			ids = append(ids, run.ID)
		}
	}
	return store.In("RunId", ids...), nil
}

// of answers a field from the run's row, or with null if it has none.
func of[V any](ctx context.Context, id *entity.Run, field func(*domain.Record) V) (value V, err error) {
	row, err := load.One[domain.Record](ctx, id.ID)
	if row != nil {
		value = field(row)
	}
	return value, err
}

func (run) Title(ctx context.Context, id *entity.Run) (*string, error) {
	return of(ctx, id, func(r *domain.Record) *string { return r.Title })
}

func (run) State(ctx context.Context, id *entity.Run) (*domain.RunState, error) {
	return of(ctx, id, func(r *domain.Record) *domain.RunState { return &r.State })
}

func (run) Project(ctx context.Context, id *entity.Run) (*entity.Project, error) {
	return of(ctx, id, func(r *domain.Record) *entity.Project { return entity.ProjectOf(r.ProjectID) })
}

func (run) AgentRelease(ctx context.Context, id *entity.Run) (*entity.AssetRelease, error) {
	return of(ctx, id, func(r *domain.Record) *entity.AssetRelease { return entity.AssetReleaseOf(r.AgentReleaseID) })
}

func (run) StartedBy(ctx context.Context, id *entity.Run) (*string, error) {
	return of(ctx, id, func(r *domain.Record) *string { return r.StartedBy })
}

func (run) StartedAt(ctx context.Context, id *entity.Run) (*time.Time, error) {
	return of(ctx, id, func(r *domain.Record) *time.Time { return &r.StartedAt })
}

func (run) EndedAt(ctx context.Context, id *entity.Run) (*time.Time, error) {
	return of(ctx, id, func(r *domain.Record) *time.Time { return r.EndedAt })
}

func (run) EndReason(ctx context.Context, id *entity.Run) (*string, error) {
	return of(ctx, id, func(r *domain.Record) *string { return r.EndReason })
}

func (run) BudgetUsd(ctx context.Context, id *entity.Run) (*decimal.Decimal, error) {
	budget, err := of(ctx, id, func(r *domain.Record) *domain.Usd { return r.BudgetUsd })
	if budget == nil {
		return nil, err
	}
	return new(budget.Decimal()), nil
}

func (run) Cost(ctx context.Context, id *entity.Run) (*domain.RunCost, error) {
	row, err := load.One[domain.Record](ctx, id.ID)
	if row == nil {
		return nil, err
	}
	var held []*domain.Part
	if row.Totals.Read().Held > 0 {
		held, err = load.All(ctx, repo.Held(load.From[domain.Part](ctx)), load.By("RunId", id.ID))
	}
	return row.Cost(held, load.Now(ctx)), err
}

func (run) Usage(ctx context.Context, id *entity.Run, first *int, after *string) (*graph.Connection[*domain.RunUsage], error) {
	return load.Page[domain.RunUsage](ctx, store.Order{Newest: "ReportedAt"}, load.By("RunId", id.ID), first, after)
}

func (run) History(ctx context.Context, id *entity.Run, first *int, after *string) (*graph.Connection[*command.HistoryEntry], error) {
	// Any GUID gives a run, and an entry from before the run had a project has none.
	row, err := load.One[domain.Record](ctx, id.ID)
	if err != nil {
		return nil, err
	} else if row == nil {
		return command.History(ctx, repo.Subject(uuid.Nil), first, after)
	}
	return command.History(ctx, repo.Subject(id.ID), first, after)
}

func (run) AvailableActions(ctx context.Context, id *entity.Run) ([]*command.Action, error) {
	return of(ctx, id, func(r *domain.Record) []*command.Action { return command.Actions(ctx, r.Options(command.Caller(ctx))) })
}
