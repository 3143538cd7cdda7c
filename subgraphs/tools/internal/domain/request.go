package domain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/arguments"
)

const keyLength = 128

// InvocationRequestInput is a call that an agent wants to make.
type InvocationRequestInput struct {
	IdempotencyKey, ProjectID       string
	EnvironmentID, RunID, AttemptID *string
	FencingToken                    *int64
	CallerKind, ToolID, ToolVersion string
	DeclaredClass                   SideEffectClass
	Arguments                       graph.JSON
	Reason                          *string
	ApprovalSeconds                 *int
	Resume, Start                   *bool
}

// Request is a well-formed request: the columns that it fixes, and its arguments.
type Request struct {
	ToolInvocation
	Resume, Start   bool
	arguments       arguments.Document
	approvalSeconds *int
}

// Request checks the input's form.
func (in *InvocationRequestInput) Request() (*Request, error) {
	var check rule.Check
	check.Name("input.idempotencyKey", in.IdempotencyKey, keyLength)
	check.Name("input.projectId", in.ProjectID, scopeLength)
	check.OptionalName("input.environmentId", in.EnvironmentID, scopeLength)
	check.Name("input.callerKind", in.CallerKind, wordLength)
	check.Name("input.toolId", in.ToolID, ToolIDLength)
	check.Name("input.toolVersion", in.ToolVersion, VersionLength)
	check.Enum("input.declaredClass", in.DeclaredClass)
	check.OptionalInt("input.approvalSeconds", in.ApprovalSeconds, 1, maxTimeoutSeconds)
	if in.FencingToken != nil {
		check.That(*in.FencingToken >= 0, "input.fencingToken", "must not be negative")
		check.That(in.RunID != nil, "input.fencingToken", "needs runId, since tokens are compared within a run")
	}
	document, err := arguments.Parse(in.Arguments)
	check.That(err == nil, "input.arguments", "%v", err)
	r := &Request{arguments: document, ToolInvocation: ToolInvocation{
		IdempotencyKey: in.IdempotencyKey, ProjectID: in.ProjectID, EnvironmentID: in.EnvironmentID,
		RunID: check.OptionalGUID("input.runId", in.RunID), AttemptID: check.OptionalGUID("input.attemptId", in.AttemptID),
		FencingToken: in.FencingToken, CallerKind: in.CallerKind,
		ToolID: in.ToolID, ToolVersion: in.ToolVersion, DeclaredClass: in.DeclaredClass,
	}}
	if err := check.Err(); err != nil {
		return nil, err
	}
	r.RequestHash, r.approvalSeconds = r.hash(), in.ApprovalSeconds
	r.Resume, r.Start = same(in.Resume, new(true)), same(in.Start, new(true))
	return r, nil
}

// envelope is all that makes two requests different, apart from their arguments. What is absent is
// left out, so that stored hashes stay good when the request gains an optional field.
func (i *ToolInvocation) envelope() map[string]string {
	parts := map[string]string{
		"projectId": i.ProjectID, "callerKind": i.CallerKind,
		"toolId": i.ToolID, "toolVersion": i.ToolVersion, "declaredClass": string(i.DeclaredClass),
	}
	setIfGiven(parts, "environmentId", i.EnvironmentID)
	setIfGiven(parts, "runId", i.RunID)
	setIfGiven(parts, "attemptId", i.AttemptID)
	setIfGiven(parts, "fencingToken", i.FencingToken)
	return parts
}

func setIfGiven[T any](parts map[string]string, name string, value *T) {
	if value != nil {
		parts[name] = fmt.Sprint(*value)
	}
}

func (r *Request) hash() string {
	return arguments.Hash("[" + graph.EncodeJSON(r.envelope()) + "," + r.arguments.Text() + "]")
}

// Replays returns nil if the request is the one that first used its key, and otherwise the conflict.
func (r *Request) Replays(first *ToolInvocation) error {
	if first.RequestHash == r.RequestHash {
		return nil
	}
	var differing []string
	was, is := first.envelope(), r.envelope()
	for _, parts := range []map[string]string{was, is} {
		for name := range parts {
			if was[name] != is[name] {
				differing = append(differing, name)
			}
		}
	}
	slices.Sort(differing)
	difference := "other arguments"
	if len(differing) > 0 {
		difference = "another " + strings.Join(slices.Compact(differing), ", ")
	}
	return rule.Refuse(rule.Conflict, "input.idempotencyKey", "the idempotency key %s was already used with %s, by the invocation %s",
		rule.Quote(r.IdempotencyKey), difference, first.ID)
}

// Screen validates the arguments, and returns them without their secrets. A tool from another
// writer has no schema.
func (r *Request) Screen(tool *Tool, schema *arguments.Schema) (graph.JSON, error) {
	const mostProblems, longestMessage = 20, 500
	var problems []arguments.Problem
	if schema != nil {
		problems = schema.Validate(r.arguments)
	}
	if len(problems) == 0 {
		return arguments.Redact(r.arguments, schema, tool.secretNames()), nil
	}
	var refusal rule.Refusal
	for _, problem := range problems[:min(len(problems), mostProblems)] {
		// A key may hold a dot, so the path does not go through rule.Refuse.
		path := slices.Concat([]string{"input", "arguments"}, problem.Path)
		message := rule.Shorten(strings.Join(path[1:], ".")+": "+problem.Message, longestMessage)
		refusal = append(refusal, &rule.UserError{Code: rule.Invalid, Field: path, Message: message})
	}
	return "", refusal
}

// Admit returns the call that a decision makes of the request. Previous is the last call with the
// same hash, or nil.
func (r *Request) Admit(id uuid.UUID, tool *Tool, decision *ToolPolicyDecision, subject string, previous *Call) *Call {
	call := &Call{ToolInvocation: r.ToolInvocation, Details: Details{InvocationID: id, TryNumber: 1, RequestedBy: recorded(subject)}}
	call.ID, call.StartedAt, call.PolicyDecisionID = id, decision.DecidedAt, &decision.ID
	call.ToolID, call.ToolVersion = tool.ToolID, tool.Version
	call.EffectiveClass = r.DeclaredClass.AtLeast(tool.SideEffectClass)
	if previous != nil && previous.State == Failed {
		call.Details.TryNumber = previous.Details.TryNumber + 1
	}
	if r.approvalSeconds != nil && decision.Outcome == RequireApproval {
		call.Details.LapsesAt = new(decision.DecidedAt.Add(seconds(*r.approvalSeconds)))
	}
	states := map[ToolPolicyOutcome]InvocationState{Allow: Authorized, RequireApproval: AwaitingApproval, Deny: Denied}
	call.enter(states[decision.Outcome], decision.DecidedAt)
	return call
}

// recorded is a subject as its column holds it.
func recorded(subject string) *string { return new(rule.Shorten(subject, subjectLength)) }

// CheckFence refuses a call from an attempt that has lost its run. Fence is a call of the same run
// with the highest token, or nil if the run has shown none.
func (i *ToolInvocation) CheckFence(fence *ToolInvocation, field string) error {
	switch {
	case fence == nil:
		return nil
	case i.FencingToken == nil:
		return rule.Refuse(rule.NotAllowed, field, "the run has shown a fencing token, so each of its calls needs one")
	case *i.FencingToken >= *fence.FencingToken:
		return nil
	case i.AttemptID != nil && same(i.AttemptID, fence.AttemptID):
		return nil // an attempt can hold several leases, each with a token of its own
	}
	return rule.Refuse(rule.NotAllowed, field, "the fencing token %d is stale: another attempt of the run has shown %d",
		*i.FencingToken, *fence.FencingToken)
}
