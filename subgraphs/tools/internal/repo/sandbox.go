package repo

import (
	"cmp"
	"context"
	"time"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// The changes in a sandbox lease's history.
var (
	SandboxOpened   = command.Change{Detail: "opened"}
	SandboxReleased = command.Change{Detail: "released"}
)

// ReleaseSandbox records that a sandbox has been torn down.
func (r Repo) ReleaseSandbox(ctx context.Context, id string) (*domain.SandboxLease, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	return command.Run(ctx, r.db, func(tx *command.Tx) (*domain.SandboxLease, error) {
		read := func() (*domain.SandboxLease, error) {
			lease, err := store.Get[domain.SandboxLease](ctx, tx, key)
			if lease == nil {
				return nil, cmp.Or(err, rule.Missing("id", "sandbox lease", key))
			}
			return lease, nil
		}
		lease, err := read()
		if err != nil {
			return nil, err
		}
		// The call's row guards its leases, so the lease is read again behind that lock.
		var call *domain.ToolInvocation
		h, err := hold(ctx, tx, lease.InvocationID)
		if h != nil {
			call, err = &h.ToolInvocation, h.timeOut(ctx)
		}
		if err != nil {
			return nil, err
		}
		if lease, err = read(); err != nil || lease.ReleasedAt != nil {
			return lease, err
		}
		if err := lease.CanRelease(call, tx.Now()); err != nil {
			return nil, err
		}
		return release(ctx, tx, lease, call, tx.Now(), "")
	})
}

// release ends the lease of a call, which is nil if it is gone.
func release(ctx context.Context, tx *command.Tx, lease *domain.SandboxLease, call *domain.ToolInvocation, at time.Time, step string) (*domain.SandboxLease, error) {
	released, change := *lease, SandboxReleased
	released.ReleasedAt, change.Step = &at, step
	if call != nil {
		change = change.Of(call.RunID, &call.ProjectID)
	}
	tx.Record(SandboxSubject(lease.ID), change)
	return &released, store.Update(ctx, tx, lease, &released)
}
