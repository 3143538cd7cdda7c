package repo

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

// held is a call whose row a transaction has locked, with its rows as they are stored.
type held struct {
	*domain.Call
	tx         *command.Tx
	invocation *domain.ToolInvocation
	// details is nil if there is no such row.
	details *domain.Details
}

// hold returns nil if there is no such call.
func hold(ctx context.Context, tx *command.Tx, id uuid.UUID) (*held, error) {
	invocation, err := store.LockRow[domain.ToolInvocation](ctx, tx, id)
	if invocation == nil {
		return nil, err
	}
	details, err := store.Get[domain.Details](ctx, tx, id)
	if err != nil {
		return nil, err
	}
	return &held{domain.CallOf(invocation, details), tx, invocation, details}, nil
}

// Transition is the history's account of how a call changed.
func Transition(before, after *domain.ToolInvocation) command.Change {
	var change command.Change
	if before.State != after.State {
		change.From, change.To = before.State, after.State
	}
	if before.AuditRef == nil && after.AuditRef != nil {
		change.Detail = "audit reference " + *after.AuditRef
	} else if after.FailureClass != nil {
		change.Detail = "failure class " + *after.FailureClass
	}
	return change
}

// save writes and records what changed, and releases the sandboxes of a call that has just ended.
// Step is as in command.Change.
func (h *held) save(ctx context.Context, step string) error {
	was, next := h.invocation, domain.CallOf(&h.ToolInvocation, &h.Details)
	if next.ToolInvocation == *was {
		return nil
	}
	change := Transition(was, &next.ToolInvocation)
	change.Step = step
	h.record(InvocationSubject(h.ID), change)
	if err := store.Update(ctx, h.tx, was, &next.ToolInvocation); err != nil {
		return err
	}
	if err := store.Save(ctx, h.tx, h.details, &next.Details); err != nil {
		return err
	}
	h.invocation, h.details = &next.ToolInvocation, &next.Details
	if was.State.Final() || !h.State.Final() {
		return nil
	}
	if h.State == domain.Denied || h.State == domain.Cancelled {
		return forgetRates(ctx, h.tx, h.invocation)
	}
	if h.SandboxLeaseID == nil && h.Details.RequestedBy != nil { // only another writer's call can have a sandbox that it does not name
		return nil
	}
	open, err := store.From[domain.SandboxLease](h.tx).Where(store.Eq("InvocationId", h.ID)).All(ctx)
	for _, lease := range open {
		if err == nil && lease.ReleasedAt == nil {
			_, err = release(ctx, h.tx, lease, h.invocation, *h.EndedAt, step)
		}
	}
	return err
}

func (h *held) record(subject command.Subject, change command.Change) {
	h.tx.Record(subject, change.Of(h.RunID, &h.ProjectID))
}

// TimeOutStep is the action of a timeout in the history.
const TimeOutStep = "timeOut"

// timeOut stores a timeout that the sweep has not reached, so that a command acts on what reads show.
func (h *held) timeOut(ctx context.Context) error {
	if h.State == domain.Running && h.TimeOut(h.tx.Watched(h.tx.Now())) {
		return h.save(ctx, TimeOutStep)
	}
	if h.CanLapse() && h.Lapse(h.tx.Now()) {
		return h.save(ctx, "lapse")
	}
	return nil
}

func (h *held) tool(ctx context.Context) (*domain.Tool, error) {
	return store.Get[domain.Tool](ctx, h.tx, h.ToolID, h.ToolVersion)
}

// change runs a command on the call that a mutation's argument "id" names.
func change(ctx context.Context, tx *command.Tx, id string, apply func(*held) error) (*domain.ToolInvocation, error) {
	key, err := rule.GUID("id", id)
	if err != nil {
		return nil, err
	}
	h, err := hold(ctx, tx, key)
	if h == nil {
		return nil, cmp.Or(err, rule.Missing("id", "invocation", key))
	}
	if err := h.timeOut(ctx); err != nil {
		return nil, err
	}
	if err := apply(h); err != nil {
		return nil, err
	}
	err = h.save(ctx, "")
	h.Current = true
	return &h.ToolInvocation, err
}

func (r Repo) change(ctx context.Context, id string, apply func(*held) error) (*domain.ToolInvocation, error) {
	return command.Run(ctx, r.db, func(tx *command.Tx) (*domain.ToolInvocation, error) { return change(ctx, tx, id, apply) })
}

// Judge approves or denies a call that waits.
func (r Repo) Judge(ctx context.Context, id string, approved, forRun bool) (*domain.ToolInvocation, error) {
	return r.change(ctx, id, func(h *held) error {
		err := h.Judge(domain.InvocationApproval{ID: newID(), Approved: approved, DecidedBy: h.tx.Actor, DecidedAt: h.tx.Now(), Reason: h.tx.Reason})
		if err != nil || !forRun {
			return err
		}
		approval, err := h.ForRun()
		if err != nil {
			return err
		}
		if stored, err := store.Get[domain.RunApproval](ctx, h.tx, h.ID); stored != nil || err != nil {
			return err
		}
		h.record(InvocationSubject(h.ID), command.Change{Detail: "approved for the rest of the run"})
		return store.Insert(ctx, h.tx, approval)
	})
}

// Cancel withdraws a call.
func (r Repo) Cancel(ctx context.Context, id string) (*domain.ToolInvocation, error) {
	return r.change(ctx, id, func(h *held) error { return h.Cancel(h.tx.Now()) })
}

// AttachAudit notes the evidence that refers to a call.
func (r Repo) AttachAudit(ctx context.Context, id, ref string) (*domain.ToolInvocation, error) {
	return r.change(ctx, id, func(h *held) error { return h.AttachAudit(ref) })
}

// Start claims a call, and opens its sandbox.
func (r Repo) Start(ctx context.Context, id string, sandbox *domain.SandboxInput) (*domain.ToolInvocation, error) {
	unleased := r.checkLeasesOf(ctx, id)
	return command.Run(ctx, r.db, func(tx *command.Tx) (*domain.ToolInvocation, error) {
		return command.Once(ctx, tx, command.ByKey[domain.ToolInvocation](ctx, tx), func() (*domain.ToolInvocation, command.Subject, error) {
			started, err := change(ctx, tx, id, func(h *held) error { return h.start(ctx, sandbox, unleased) })
			if err != nil {
				return nil, "", err
			}
			return started, InvocationSubject(started.ID), nil
		})
	})
}

func (h *held) start(ctx context.Context, sandbox *domain.SandboxInput, unleased error) (err error) {
	gate := domain.Gate{Subject: h.tx.Actor}
	if gate.Fence, err = lockFence(ctx, h.tx, h.invocation); err != nil {
		return err
	}
	if unleased != nil {
		return unleased
	}
	if gate.Tool, err = h.tool(ctx); err != nil {
		return err
	}
	lease, err := h.Start(gate, sandbox, newID(), h.tx.Now())
	if lease == nil {
		return err
	}
	h.record(SandboxSubject(lease.ID), SandboxOpened)
	return store.Insert(ctx, h.tx, lease)
}

// Complete stores the caller's report of how a call ended.
func (r Repo) Complete(ctx context.Context, id string, in *domain.InvocationResultInput) (*domain.ToolInvocation, error) {
	return r.conclude(ctx, id, in, func(h *held, tool *domain.Tool, now time.Time) error { return h.Complete(in, tool, now) })
}

// Reconcile settles an indeterminate call.
func (r Repo) Reconcile(ctx context.Context, id string, in *domain.InvocationResultInput) (*domain.ToolInvocation, error) {
	return r.conclude(ctx, id, in, func(h *held, tool *domain.Tool, now time.Time) error { return h.Reconcile(in, tool, h.tx.Actor, now) })
}

func (r Repo) conclude(ctx context.Context, id string, in *domain.InvocationResultInput, apply func(*held, *domain.Tool, time.Time) error) (*domain.ToolInvocation, error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	return r.change(ctx, id, func(h *held) error {
		if known, ok := r.screenings.Get([3]string{h.tx.TenantID(), h.ToolID, h.ToolVersion}); ok {
			return apply(h, known.tool, h.tx.Now()) // a version's audit requirements never change
		}
		tool, err := h.tool(ctx)
		if err != nil {
			return err
		}
		return apply(h, tool, h.tx.Now())
	})
}
