package domain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// TimedOut is the failure class of a call that passed its deadline.
const TimedOut = "Timeout"

// Call is an invocation with its details. Its commands change it in place, and leave it as it is
// when they refuse or have already been done.
type Call struct {
	ToolInvocation
	Details Details
}

// CallOf joins copies of the rows. The details may be nil.
func CallOf(invocation *ToolInvocation, details *Details) *Call {
	return &Call{*invocation, *cmp.Or(details, &Details{InvocationID: invocation.ID})}
}

func (c *Call) enter(state InvocationState, at time.Time) {
	c.State, c.Details.DueAt = state, nil
	if state == AwaitingApproval || state == Authorized {
		c.Details.DueAt = c.Details.LapsesAt
	}
	if state.Final() {
		c.EndedAt = &at
	}
}

// CanLapse reports whether the call has not started, and has only some time to.
func (c *Call) CanLapse() bool { return c.Details.LapsesAt != nil && c.canCancel() == nil }

// Lapse cancels a call that has not started in the time that its request gave, and reports whether it did.
func (c *Call) Lapse(now time.Time) bool {
	at := c.Details.LapsesAt
	if !c.CanLapse() || now.Before(*at) {
		return false
	}
	c.FailureClass = new("Lapsed")
	c.enter(Cancelled, *at)
	return true
}

// needs refuses a command unless the call is in one of the states.
func (c *Call) needs(verb string, states ...InvocationState) error {
	if slices.Contains(states, c.State) {
		return nil
	}
	why := "its state is " + rule.Words(c.State)
	if c.FailureClass != nil && *c.FailureClass == TimedOut {
		why = "it timed out, and " + why
	}
	if c.State == Indeterminate {
		why += "; an operator can reconcile it"
	}
	return rule.Refuse(rule.WrongState, "id", "the call cannot be %s: %s", verb, why)
}

// TimeOut ends a call that is running past its deadline, as of that deadline, and reports whether it did.
func (c *Call) TimeOut(now time.Time) bool {
	if c.State != Running || c.Details.Deadline == nil || now.Before(*c.Details.Deadline) {
		return false
	}
	c.FailureClass = new(TimedOut)
	c.enter(c.unanswered(), *c.Details.Deadline)
	return true
}

// unanswered is the state of a call whose outcome nobody saw. Only a read is known to have done nothing.
func (c *Call) unanswered() InvocationState {
	if c.EffectiveClass == Read {
		return Failed
	}
	return Indeterminate
}

// Approval returns the verdict on the call, or nil.
func (c *Call) Approval() *InvocationApproval {
	d := c.Details
	if c.ApprovalID == nil || d.Approved == nil || d.JudgedBy == nil || d.JudgedAt == nil {
		return nil
	}
	return &InvocationApproval{*c.ApprovalID, *d.Approved, *d.JudgedBy, *d.JudgedAt, d.JudgedBecause}
}

func (c *Call) canApprove(subject string) error {
	if err := c.needs("approved", AwaitingApproval); err != nil {
		return err
	}
	switch requester := c.Details.RequestedBy; {
	case requester == nil:
		return rule.Refuse(rule.NotAllowed, "id", "another application wrote the call, so its requester and arguments are not known; deny it and have it requested again")
	case strings.EqualFold(*requester, *recorded(subject)):
		return rule.Refuse(rule.NotAllowed, "id", "the requester cannot approve their own call; a second person must")
	}
	return nil
}

func (c *Call) canDeny() error { return c.needs("denied", AwaitingApproval) }

// Judge applies an approver's verdict.
func (c *Call) Judge(verdict InvocationApproval) error {
	judge := recorded(verdict.DecidedBy)
	if same(c.Details.Approved, &verdict.Approved) && same(c.Details.JudgedBy, judge) && c.State != Cancelled {
		return nil
	}
	state, err := Denied, c.canDeny()
	if verdict.Approved {
		state, err = Authorized, c.canApprove(verdict.DecidedBy)
	}
	if err != nil {
		return err
	}
	c.ApprovalID = &verdict.ID
	c.Details.Approved, c.Details.JudgedBy = &verdict.Approved, judge
	c.Details.JudgedAt, c.Details.JudgedBecause = &verdict.DecidedAt, verdict.Reason
	c.enter(state, verdict.DecidedAt)
	return nil
}

func (c *Call) canCancel() error { return c.needs("cancelled", AwaitingApproval, Authorized) }

// Cancel withdraws a call that has not started.
func (c *Call) Cancel(now time.Time) error {
	if c.State == Cancelled {
		return nil
	}
	err := c.canCancel()
	if err == nil {
		c.enter(Cancelled, now)
	}
	return err
}

// Gate is what may have changed since a call was authorized, and is looked at again when it starts.
type Gate struct {
	// Tool is nil if it is not in the catalogue.
	Tool *Tool
	// Fence is as for CheckFence.
	Fence   *ToolInvocation
	Subject string
}

func (c *Call) canStart(gate Gate) error {
	if err := cmp.Or(c.needs("started", Authorized), c.CheckFence(gate.Fence, "id")); err != nil {
		return err
	}
	if gate.Tool == nil {
		return rule.Refuse(rule.WrongState, "id", "the call cannot be started: its tool is not in the catalogue")
	}
	if obstacle, explanation := gate.Tool.obstacle(&c.ToolInvocation, gate.Subject); obstacle != "" {
		return rule.Refuse(rule.NotAllowed, "id", "the call cannot be started: %s", explanation)
	}
	return nil
}

// Start claims the call, and returns its new sandbox lease if the tool needs one. Unlike the other
// commands it cannot be repeated, since two workers would then both run the tool.
func (c *Call) Start(gate Gate, sandbox *SandboxInput, leaseID uuid.UUID, now time.Time) (*SandboxLease, error) {
	if err := c.canStart(gate); err != nil {
		return nil, err
	}
	lease, err := sandbox.lease(leaseID, c.ID, gate.Tool, now)
	if err != nil {
		return nil, err
	}
	if lease != nil {
		c.SandboxLeaseID = &lease.ID
	}
	c.enter(Running, now)
	deadline := now.Add(gate.Tool.Timeout())
	c.Details.RunningSince, c.Details.Deadline, c.Details.DueAt = &now, &deadline, &deadline
	return lease, nil
}

func (c *Call) canAttachAudit(ref *string, field string) error {
	if c.AuditRef == nil || same(c.AuditRef, ref) {
		return nil
	}
	return rule.Refuse(rule.Conflict, field, "the call already has the audit reference %s", rule.Quote(*c.AuditRef))
}

// AttachAudit notes the evidence that refers to the call.
func (c *Call) AttachAudit(ref string) error {
	var check rule.Check
	check.Name("auditRef", ref, refLength)
	if err := check.Err(); err != nil {
		return err
	}
	err := c.canAttachAudit(&ref, "auditRef")
	if err == nil {
		c.AuditRef = cmp.Or(c.AuditRef, &ref)
	}
	return err
}

// Options lists the mutations that apply to the call. The gate needs only its subject, unless the
// call is authorized.
func (c *Call) Options(gate Gate) []rule.Option {
	return []rule.Option{
		{Mutation: "invocationApprove", Refusal: c.canApprove(gate.Subject)},
		{Mutation: "invocationDeny", Refusal: c.canDeny()},
		{Mutation: "invocationCancel", Refusal: c.canCancel()},
		{Mutation: "invocationStart", Refusal: c.canStart(gate)},
		{Mutation: "invocationComplete", Refusal: c.canComplete()},
		{Mutation: "invocationReconcile", Refusal: c.canReconcile()},
		{Mutation: "invocationAuditAttach", Refusal: c.canAttachAudit(nil, "auditRef")},
	}
}
