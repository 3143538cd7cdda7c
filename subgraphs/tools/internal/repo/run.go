package repo

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/ended"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/load"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// StopStep is the history's name for the end of a stopped run's call.
const StopStep = "runStop"

// StopRun cancels the calls of a run that have not started. Those that run can still be completed.
func (r Repo) StopRun(ctx context.Context, run *ended.Run) error {
	// Whatever takes the run's fence after this sees the stop, and whatever had it before is found below.
	err := r.db.Write(ctx, run.TenantID, func(tx *store.Tx) error { return tx.Lock(ctx, "fence", run.ID.String()) })
	waiting := store.From[domain.ToolInvocation](r.db.Tenant(run.TenantID)).
		Where(store.Eq("RunId", run.ID), store.In("State", domain.AwaitingApproval, domain.Authorized)).Limit(sweepBatch)
	for more := true; more && err == nil; {
		var calls []*domain.ToolInvocation
		if calls, err = waiting.All(ctx); len(calls) == 0 {
			break
		}
		more = len(calls) == sweepBatch
		err = command.Background(ctx, r.db, run.TenantID, command.System, StopStep, func(tx *command.Tx) error {
			tx.Reason = new(rule.Shorten(run.Why(), 1000))
			for _, call := range calls {
				h, err := hold(ctx, tx, call.ID)
				if h != nil && h.Cancel(tx.Now()) == nil {
					err = h.save(ctx, "")
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return err
}

// unlessStopped is for a transaction that holds the run's fence.
func unlessStopped(ctx context.Context, tx *command.Tx, run *uuid.UUID, field string) error {
	if run == nil {
		return nil
	}
	stopped, err := ended.AreStopped(ctx, tx, *run)
	if stopped[*run] != nil {
		return stopped[*run].Refusal(field)
	}
	return err
}

func isLeased(call *domain.ToolInvocation) bool {
	return call.RunID != nil && entity.WasStarted(*call.RunID) && (call.AttemptID != nil || call.FencingToken != nil)
}

// leasedMark is in the id of each call that isLeased, so that starting any other needs no read before its transaction.
var leasedMark = [2]byte{0x1e, 0xa5}

func newCallID(call *domain.ToolInvocation) uuid.UUID {
	id := newID()
	if isLeased(call) {
		copy(id[9:], leasedMark[:])
	}
	return id
}

// checkLeases holds a call in a started run to that run's leases. While the capacity service is away, calls go on,
// except for one that would raise the run's fence.
func (r Repo) checkLeases(ctx context.Context, call *domain.ToolInvocation, field string) error {
	if r.Peers == nil || !isLeased(call) {
		return nil
	}
	tenant := command.Caller(ctx).Tenant
	leases, err := r.leasesOf(ctx, tenant, *call.RunID)
	if err == nil {
		return call.CheckLeases(leases, field)
	}
	if peers.IsAbsent(err) || call.FencingToken == nil {
		return nil
	}
	shown := store.From[domain.ToolInvocation](r.db.Tenant(tenant)).Where(store.Eq("RunId", call.RunID), store.Eq("FencingToken", call.FencingToken))
	if earlier, failure := shown.First(ctx); earlier == nil {
		return errors.Join(err, failure)
	}
	return nil
}

func (r Repo) leasesOf(ctx context.Context, tenant string, run uuid.UUID) (all []*domain.RunLease, _ error) {
	const query = `query RunLeases($id: ID!, $after: String) { leases(filter: {runId: $id}, first: 1000, after: $after) {
		nodes { state fencingToken attempt { id } } pageInfo { hasNextPage endCursor } } }`
	for variables := (peers.Variables{"id": run}); ; {
		var answer struct {
			Leases struct {
				Nodes    []*domain.RunLease
				PageInfo graph.PageInfo
			}
		}
		if err := r.Peers.AskAsService(ctx, tenant, query, variables, &answer); err != nil {
			return nil, fmt.Errorf("the run's leases: %w", err)
		}
		if all = append(all, answer.Leases.Nodes...); !answer.Leases.PageInfo.HasNextPage {
			return all, nil
		}
		variables["after"] = answer.Leases.PageInfo.EndCursor
	}
}

// checkLeasesOf is checkLeases for the call that a mutation names. What is wrong with the id, the command itself will say.
func (r Repo) checkLeasesOf(ctx context.Context, id string) error {
	key, ok := rule.ParseGUID(id)
	if r.Peers == nil || !ok || [2]byte(key[9:]) != leasedMark {
		return nil
	}
	call, err := store.Get[domain.ToolInvocation](ctx, load.Scope(ctx), key)
	if call == nil || call.State != domain.Authorized {
		return err
	}
	return r.checkLeases(ctx, call, "id")
}
