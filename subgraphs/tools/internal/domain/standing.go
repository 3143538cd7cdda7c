package domain

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// RunApproval is an approval that holds for a tool version for the rest of a run.
type RunApproval struct {
	TenantID     string    `bun:"TenantId"`
	InvocationID uuid.UUID `bun:"InvocationId"`
	RunID        uuid.UUID `bun:"RunId"`
	ToolID       string    `bun:"ToolId"`
	Version      string    `bun:"Version"`
	ApprovedBy   string    `bun:"ApprovedBy"`
}

// TableName implements store.Row.
func (RunApproval) TableName() string { return "ToolRunApprovals" }

// ForRun returns the approval that an approved call gives to the rest of its run.
func (c *Call) ForRun() (*RunApproval, error) {
	if c.RunID == nil {
		return nil, rule.Refuse(rule.Invalid, "forRun", "the call has no run")
	}
	return &RunApproval{InvocationID: c.ID, RunID: *c.RunID, ToolID: c.ToolID, Version: c.ToolVersion, ApprovedBy: *c.Details.JudgedBy}, nil
}

// Cover lets a call that would wait go ahead, unless its requester gave the approval.
func (a *RunApproval) Cover(c *Call, d *ToolPolicyDecision, id uuid.UUID) {
	why := fmt.Sprintf("approved for the rest of the run, with the call %s", a.InvocationID)
	if c.Judge(InvocationApproval{id, true, a.ApprovedBy, d.DecidedAt, &why}) == nil {
		d.Outcome, d.Rule = Allow, ApprovedForRun
		d.Explanation = rule.Shorten(a.ApprovedBy+" has approved this tool for the rest of the run; otherwise "+d.Explanation, explanationLength)
	}
}

// Resumable reports whether a new and equal request of the subject may stand for the call.
func (c *Call) Resumable(subject string, now time.Time) bool {
	lapsed := c.Details.LapsesAt != nil && !now.Before(*c.Details.LapsesAt)
	return !lapsed && same(c.Details.RequestedBy, recorded(subject)) && (c.State == AwaitingApproval || (c.State == Authorized && c.ApprovalID != nil))
}

// RefusedRequest is the trace of a request that left no call.
type RefusedRequest struct {
	TenantID    string     `bun:"TenantId"`
	Number      int64      `bun:"Number"`
	At          time.Time  `bun:"At"`
	RequestedBy string     `bun:"RequestedBy"`
	ProjectID   string     `bun:"ProjectId"`
	RunID       *uuid.UUID `bun:"RunId"`
	ToolID      string     `bun:"ToolId"`
	Message     string     `bun:"Message"`
}

// TableName implements store.Row.
func (RefusedRequest) TableName() string { return "ToolRefusals" }

// Project returns the request's project.
func (r *RefusedRequest) Project() *entity.Project { return &entity.Project{ID: r.ProjectID} }

// Run returns the request's run, or nil.
func (r *RefusedRequest) Run() *entity.Run { return entity.RunOf(r.RunID) }

// Refused returns the request's trace, without its number. A schema's complaint may quote a secret, so of that it keeps the argument's name.
func (r *Request) Refused(refusal rule.Refusal, subject string, now time.Time) *RefusedRequest {
	message := refusal[0].Message
	if field := refusal[0].Field; len(field) > 1 && field[1] == "arguments" {
		message = strings.Join(field[1:min(len(field), 3)], ".") + " does not meet the tool's schema"
	}
	message = rule.Shorten(strings.ReplaceAll(message, "\x00", ""), explanationLength)
	return &RefusedRequest{At: now, RequestedBy: *recorded(subject), ProjectID: r.ProjectID, RunID: r.RunID, ToolID: r.ToolID, Message: message}
}
