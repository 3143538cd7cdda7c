package repo

import (
	"cmp"
	"context"
	"errors"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"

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
	unleased := r.checkLeases(ctx, &request.ToolInvocation, "input.fencingToken")
	call, err := command.Run(ctx, r.db, func(tx *command.Tx) (*domain.ToolInvocation, error) {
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
		return admit(ctx, tx, request, redacted, unleased)
	})
	if refusal, ok := errors.AsType[rule.Refusal](err); ok {
		return nil, cmp.Or(r.trace(ctx, request, refusal), err)
	}
	return call, err
}

// screening is the parts of a tool version that never change, by which arguments are validated and redacted.
type screening struct {
	tool   *domain.Tool
	schema *arguments.Schema
}

// The cache counts a screening as its schema's text, and a short one as shortestScreening.
const cachedScreeningBytes, shortestScreening = 4 << 20, 8 << 10

func (r Repo) screen(ctx context.Context, request *domain.Request) (graph.JSON, error) {
	scope := load.Scope(ctx)
	key := [3]string{scope.TenantID(), request.ToolID, request.ToolVersion}
	if known, ok := r.screenings.Get(key); ok {
		return request.Screen(known.tool, known.schema)
	}
	tool, err := requestedTool(ctx, scope, request)
	if err != nil {
		return "", err
	}
	definition, err := store.Get[domain.Definition](ctx, scope, tool.ToolID, tool.Version)
	if err != nil {
		return "", err
	}
	var schema *arguments.Schema
	if definition != nil { // without one the tool is another writer's, and may change
		if schema, err = arguments.Compile(definition.InputSchema); err != nil {
			return "", err
		}
		r.screenings.Put(key, screening{tool, schema}, max(len(definition.InputSchema), shortestScreening))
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

func admit(ctx context.Context, tx *command.Tx, request *domain.Request, redacted graph.JSON, unleased error) (*domain.ToolInvocation, error) {
	fence, err := lockFence(ctx, tx, &request.ToolInvocation)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(unlessStopped(ctx, tx, request.RunID, "input.runId"), unleased, request.CheckFence(fence, "input.fencingToken")); err != nil {
		return nil, err
	}
	previous, err := previousTry(ctx, tx, request)
	if err != nil {
		return nil, err
	}
	if request.Resume && previous != nil && previous.Resumable(tx.Actor, tx.Now()) {
		return &previous.ToolInvocation, nil
	}
	tool, err := requestedTool(ctx, tx, request)
	if err != nil {
		return nil, err
	}
	rates, err := readRates(ctx, tx, tool, request)
	if err != nil {
		return nil, err
	}
	call, decision, err := decide(ctx, tx, request, tool, rates.spent, previous)
	if err != nil {
		return nil, err
	}
	if err := rates.save(ctx, tx, call.State != domain.Denied); err != nil {
		return nil, err
	}
	tx.Record(InvocationSubject(call.ID), command.Change{To: call.State, Detail: decision.Explanation}.Of(call.RunID, &call.ProjectID))
	if request.Start && call.State == domain.Authorized && tool.SandboxKind == domain.NoSandbox {
		if _, err := call.Start(domain.Gate{Tool: tool, Fence: fence, Subject: tx.Actor}, nil, newID(), tx.Now()); err != nil {
			return nil, err
		}
		tx.Record(InvocationSubject(call.ID), command.Change{From: domain.Authorized, To: call.State}.Of(call.RunID, &call.ProjectID))
	}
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

// decide applies the rules, and then an approval for the rest of the run.
func decide(ctx context.Context, tx *command.Tx, request *domain.Request, tool *domain.Tool, spent []domain.SpentLimit, previous *domain.Call) (*domain.Call, *domain.ToolPolicyDecision, error) {
	all, err := AllRules(tx).All(ctx)
	decision := request.Decide(newID(), tool, tx.Actor, spent, domain.Rules{All: all, Used: usedBy(ctx, tx, &request.ToolInvocation, &err)}, tx.Now())
	call := request.Admit(newCallID(&request.ToolInvocation), tool, decision, tx.Actor, previous)
	if err != nil || call.State != domain.AwaitingApproval || call.RunID == nil {
		return call, decision, err
	}
	approvals, err := store.From[domain.RunApproval](tx).Where(store.Eq("RunId", call.RunID), store.Eq("ToolId", call.ToolID), store.Eq("Version", call.ToolVersion)).All(ctx)
	if len(approvals) > 0 {
		approvals[0].Cover(call, decision, newID())
	}
	return call, decision, err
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
	call.TimeOut(tx.Watched(tx.Now()))
	return call, err
}
