package domain

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// InvocationRetryAdvice says whether and when a caller may request a call again, under a new key.
type InvocationRetryAdvice struct {
	Allowed     bool
	NotBefore   *time.Time
	Explanation string
}

// WantsAdvice reports whether the call is over without having been seen to work or being withdrawn.
func (i *ToolInvocation) WantsAdvice() bool {
	return i.State == Failed || i.State == Denied || i.State == Indeterminate
}

// Advice is for a call that WantsAdvice. The tool and the decision may be nil, and so is the advice
// if too little is known.
func (c *Call) Advice(tool *Tool, decision *ToolPolicyDecision) *InvocationRetryAdvice {
	switch {
	case c.State == Indeterminate:
		return noRetry("the call may have had its effect; an operator must reconcile it first")
	case c.State == Failed:
		return c.adviceOnFailure(tool)
	case decision == nil:
		return nil
	case decision.RetryAt != nil:
		return &InvocationRetryAdvice{true, decision.RetryAt, decision.Explanation}
	case decision.Outcome == Deny:
		return noRetry("%s", decision.Explanation)
	}
	return noRetry("an approver denied the call")
}

func (c *Call) adviceOnFailure(tool *Tool) *InvocationRetryAdvice {
	if tool == nil || c.EndedAt == nil || c.Details.TryNumber == 0 {
		return nil
	}
	policy, try := tool.RetryPolicy(), c.Details.TryNumber
	failedWith := func(class string) bool { return c.FailureClass != nil && strings.EqualFold(class, *c.FailureClass) }
	switch {
	case policy == nil:
		return nil
	case len(policy.RetryOn) > 0 && !slices.ContainsFunc(policy.RetryOn, failedWith):
		return noRetry("the tool's retry policy covers only %s", strings.Join(policy.RetryOn, ", "))
	case try >= policy.MaxTries:
		return noRetry("this was try %d, and the tool's retry policy allows %d", try, policy.MaxTries)
	}
	wait := policy.BackoffSeconds
	for range try - 1 {
		wait = min(2*wait, policy.MaxBackoffSeconds)
	}
	return &InvocationRetryAdvice{true, new(c.EndedAt.Add(seconds(wait))), fmt.Sprintf("this was try %d of %d", try, policy.MaxTries)}
}

func noRetry(format string, args ...any) *InvocationRetryAdvice {
	return &InvocationRetryAdvice{Explanation: fmt.Sprintf(format, args...)}
}
