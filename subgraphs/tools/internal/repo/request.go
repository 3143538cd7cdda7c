package repo

import (
	"cmp"
	"context"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/arguments"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// Request decides on a call and records it, or returns the call that first used its key. If a twin
// commits first, the unique index on the key has the transaction run again, and find it.
func (r Repo) Request(ctx context.Context, in *domain.InvocationRequestInput) (*domain.ToolInvocation, error) {
	request, err := in.Request()
	if err != nil {
		return nil, err
	}
	// Large arguments take a while, so this is done before any lock is held.
	redacted, unfit := r.screen(ctx, request)
	return command.Run(ctx, r.db, func(tx *command.Tx) (*domain.ToolInvocation, error) {
		firsts, err := store.From[domain.ToolInvocation](tx).
			Where(store.Eq("ProjectId", request.ProjectID), store.Eq("IdempotencyKey", request.IdempotencyKey)).All(ctx)
		switch {
		case err != nil:
			return nil, err
		case len(firsts) > 0:
			return firsts[0], request.Replays(firsts[0])
		case unfit != nil:
			return nil, unfit
		}
		return admit(ctx, tx, request, redacted)
	})
}

// screen validates and redacts the arguments, by the parts of the tool that never change.
func (r Repo) screen(ctx context.Context, request *domain.Request) (graph.JSON, error) {
	tool, err := requestedTool(ctx, load.Scope(ctx), request)
	if err != nil {
		return "", err
	}
	definition, err := store.Get[domain.Definition](ctx, load.Scope(ctx), tool.ToolID, tool.Version)
	var schema *arguments.Schema
	if definition != nil {
		schema, err = r.schemas.Compile(definition.InputSchema)
	}
	if err != nil {
		return "", err
	}
	return request.Screen(tool, schema)
}

func requestedTool(ctx context.Context, from store.Reader, request *domain.Request) (*domain.Tool, error) {
	tool, err := store.Get[domain.Tool](ctx, from, request.ToolID, request.ToolVersion)
	if tool == nil {
		return nil, cmp.Or(err, missingTool("input.toolId", request.ToolID, request.ToolVersion))
	}
	return tool, nil
}

func admit(ctx context.Context, tx *command.Tx, request *domain.Request, redacted graph.JSON) (*domain.ToolInvocation, error) {
	fence, err := lockFence(ctx, tx, &request.ToolInvocation)
	if err != nil {
		return nil, err
	}
	if err := request.CheckFence(fence, "input.fencingToken"); err != nil {
		return nil, err
	}
	tool, err := requestedTool(ctx, tx, request)
	if err != nil {
		return nil, err
	}
	spent, err := spentLimits(ctx, tx, tool, request)
	if err != nil {
		return nil, err
	}
	previous, err := previousTry(ctx, tx, request)
	if err != nil {
		return nil, err
	}

	decision := request.Decide(newID(), tool, tx.Actor, spent, tx.Now())
	call := request.Admit(newID(), tool, decision, tx.Actor, previous)
	tx.Record(InvocationSubject(call.ID), command.Change{To: call.State, Detail: decision.Explanation}.Of(call.RunID, &call.ProjectID))
	if err := store.Insert(ctx, tx, &call.ToolInvocation); err != nil {
		return nil, err
	}
	if err := store.Insert(ctx, tx, &call.Details); err != nil {
		return nil, err
	}
	if err := store.Insert(ctx, tx, &domain.StoredArguments{InvocationID: call.ID, Redacted: redacted}); err != nil {
		return nil, err
	}
	return &call.ToolInvocation, store.Insert(ctx, tx, decision)
}

// HighestToken selects the call that showed the highest fencing token. The calls themselves are a
// run's fence, so it also holds against those of another writer.
func HighestToken(calls store.Query[domain.ToolInvocation]) store.Query[domain.ToolInvocation] {
	return calls.Where(store.NotNull("FencingToken")).OrderBy("-FencingToken").Limit(1)
}

// lockFence returns the fence of the call's run, which stays as it is until the transaction ends.
func lockFence(ctx context.Context, tx *command.Tx, call *domain.ToolInvocation) (*domain.ToolInvocation, error) {
	if call.RunID == nil {
		return nil, nil
	}
	if err := tx.Lock(ctx, "fence", call.RunID.String()); err != nil {
		return nil, err
	}
	return HighestToken(store.From[domain.ToolInvocation](tx)).Where(store.Eq("RunId", call.RunID)).First(ctx)
}

// spentLimits counts the calls in each of the tool's windows, and keeps others from being admitted meanwhile.
func spentLimits(ctx context.Context, tx *command.Tx, tool *domain.Tool, request *domain.Request) ([]domain.SpentLimit, error) {
	limits := tool.RateLimits()
	if len(limits) == 0 {
		return nil, nil
	}
	if err := tx.Lock(ctx, "rate", tool.Label()); err != nil {
		return nil, err
	}
	scopes := map[domain.ToolRateLimitScope]store.Cond{
		domain.PerProject: store.Eq("ProjectId", request.ProjectID),
		domain.PerRun:     store.Eq("RunId", request.RunID),
	}
	var spent []domain.SpentLimit
	for _, limit := range limits {
		counted := store.From[domain.ToolInvocation](tx).Where(
			store.Eq("ToolId", tool.ToolID), store.Eq("ToolVersion", tool.Version), scopes[limit.Scope],
			store.Gt("StartedAt", tx.Now().Add(-limit.Window())),
			store.Not(store.In("State", domain.Denied, domain.Cancelled)))
		count, err := counted.Count(ctx)
		if err != nil {
			return nil, err
		}
		if count < limit.Calls {
			continue
		}
		oldest, err := counted.OrderBy("StartedAt").First(ctx)
		if err != nil {
			return nil, err
		}
		if oldest != nil { // unless it was cancelled just now
			spent = append(spent, domain.SpentLimit{ToolRateLimit: limit, Until: oldest.StartedAt.Add(limit.Window())})
		}
	}
	return spent, nil
}

// previousTry returns the last call that was admitted for the same request under another key, or nil.
func previousTry(ctx context.Context, tx *command.Tx, request *domain.Request) (*domain.Call, error) {
	last, err := store.From[domain.ToolInvocation](tx).
		Where(store.Eq("RequestHash", request.RequestHash), store.Not(store.In("State", domain.Denied, domain.Cancelled))).
		OrderBy("-StartedAt").First(ctx)
	if last == nil {
		return nil, err
	}
	details, err := store.Get[domain.Details](ctx, tx, last.ID)
	call := domain.CallOf(last, details)
	call.TimeOut(tx.Now())
	return call, err
}
