package domain

import (
	"cmp"
	"time"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

const hashLength = 128

// InvocationResultInput is how a call ended, and where the evidence is.
type InvocationResultInput struct {
	Outcome                                                   InvocationOutcome
	ResultRef, ResultHash, ReceiptRef, AuditRef, FailureClass *string
	Reason                                                    *string
}

// Check checks the input's form.
func (in *InvocationResultInput) Check() error {
	var check rule.Check
	check.OptionalName("input.resultRef", in.ResultRef, refLength)
	check.OptionalName("input.resultHash", in.ResultHash, hashLength)
	check.OptionalName("input.receiptRef", in.ReceiptRef, refLength)
	check.OptionalName("input.auditRef", in.AuditRef, refLength)
	check.OptionalName("input.failureClass", in.FailureClass, wordLength)
	check.That(in.FailureClass == nil || InvocationState(in.Outcome) != Succeeded, "input.failureClass", "must be left out of a success")
	return check.Err()
}

func (c *Call) canComplete() error { return c.needs("completed", Running) }

// Complete applies the caller's report. The tool is nil if it is not in the catalogue.
func (c *Call) Complete(in *InvocationResultInput, tool *Tool, now time.Time) error {
	state := InvocationState(in.Outcome)
	if state == Indeterminate {
		state = c.unanswered()
	}
	if c.holds(state, in) {
		return nil
	}
	if err := c.canComplete(); err != nil {
		return err
	}
	return c.conclude(state, in, tool, now)
}

func (c *Call) canReconcile() error { return c.needs("reconciled", Indeterminate) }

// Reconcile applies what an operator found out about an indeterminate call.
func (c *Call) Reconcile(in *InvocationResultInput, tool *Tool, subject string, now time.Time) error {
	state := InvocationState(in.Outcome)
	switch {
	case state == Indeterminate:
		return rule.Refuse(rule.Invalid, "input.outcome", "outcome must be SUCCEEDED or FAILED")
	case c.Details.ReconciledBy != nil && c.holds(state, in):
		return nil
	}
	err := c.canReconcile()
	if err == nil {
		err = c.conclude(state, in, tool, now)
	}
	if err == nil {
		c.Details.ReconciledBy = recorded(subject)
	}
	return err
}

// holds reports whether the call already says all that a report does.
func (c *Call) holds(state InvocationState, in *InvocationResultInput) bool {
	has := func(stored, given *string) bool { return given == nil || same(stored, given) }
	return c.State == state && has(c.ResultRef, in.ResultRef) && has(c.ResultHash, in.ResultHash) &&
		has(c.ReceiptRef, in.ReceiptRef) && has(c.AuditRef, in.AuditRef) && has(c.FailureClass, in.FailureClass)
}

func (c *Call) conclude(state InvocationState, in *InvocationResultInput, tool *Tool, now time.Time) error {
	receipt, audit := cmp.Or(in.ReceiptRef, c.ReceiptRef), cmp.Or(in.AuditRef, c.AuditRef)
	if state == Succeeded && receipt == nil && tool != nil {
		if required := tool.AuditRequirements(); required != nil && required.ReceiptRequired {
			return rule.Refuse(rule.Invalid, "input.receiptRef", "receiptRef is required of a successful call to %s", tool.Label())
		}
	}
	if err := c.canAttachAudit(audit, "input.auditRef"); err != nil {
		return err
	}
	c.ResultRef, c.ResultHash = cmp.Or(in.ResultRef, c.ResultRef), cmp.Or(in.ResultHash, c.ResultHash)
	c.ReceiptRef, c.AuditRef, c.FailureClass = receipt, audit, cmp.Or(in.FailureClass, c.FailureClass)
	if state == Succeeded {
		c.FailureClass = nil
	}
	c.enter(state, now)
	return nil
}
