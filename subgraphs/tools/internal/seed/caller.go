package seed

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/seeding"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/repo"
)

// The moments of a call, as fractions of its slot.
const (
	judgedAt     = 0.2
	startedAt    = 0.21
	answeredAt   = 0.7
	reconciledAt = 0.95
)

var sandboxLimits = &domain.SandboxLimits{CPU: new(decimal.NewFromInt(2)), MemoryGB: new(decimal.NewFromInt(4)), Network: new(false)}

// caller takes one call through its life, within its slot of time.
type caller struct {
	*domain.Call
	batch *seeding.Batch
	dice  story.Dice
	run   *story.Run
	step  step
	tool  *domain.Tool
	slot  story.Span
	lease *domain.SandboxLease
}

// play makes the step's call. Previous is the attempt's call before it, or nil.
func (c *caller) play(attempt story.Attempt, key string, previous *domain.Call) error {
	if err := c.request(attempt, key, previous); err != nil {
		return err
	}
	start := c.slot.Start.Add(time.Duration(20+c.dice.IntN(60)) * time.Millisecond)
	if c.State == domain.AwaitingApproval || !start.Before(c.slot.At(startedAt)) {
		start = c.slot.At(startedAt)
	}
	switch {
	case c.State == domain.Denied || c.step.fate == waits:
		return nil
	case c.step.fate == isCancelled:
		return c.do(seeding.Agent, "invocationCancel", c.slot.At(judgedAt), c.Cancel)
	case c.State == domain.AwaitingApproval:
		if err := c.judge(); err != nil || c.State == domain.Denied {
			return err
		}
	}
	if err := c.do(seeding.Agent, "invocationStart", start, c.start); err != nil || c.step.fate == keepsRunning {
		return err
	}
	return c.finish()
}

func (c *caller) request(attempt story.Attempt, key string, previous *domain.Call) error {
	request, err := (&domain.InvocationRequestInput{
		IdempotencyKey: key, ProjectID: c.run.Project, EnvironmentID: new("staging"), CallerKind: "Agent",
		RunID: new(c.run.ID.String()), AttemptID: new(attempt.ID.String()), FencingToken: &attempt.FencingToken,
		ToolID: c.tool.ToolID, ToolVersion: c.tool.Version, DeclaredClass: cmp.Or(c.step.declared, c.tool.SideEffectClass),
		Arguments: graph.EncodeJSON(c.step.arguments),
	}).Request()
	if err != nil {
		return err
	}
	redacted, err := request.Screen(c.tool, nil)
	if err != nil {
		return err
	}
	if previous != nil && previous.RequestHash != request.RequestHash {
		previous = nil
	}
	var spent []domain.SpentLimit
	if limits := c.tool.RateLimits(); previous != nil && len(limits) > 0 { // the only limit is one call a run
		spent = []domain.SpentLimit{{ToolRateLimit: limits[0], Until: previous.StartedAt.Add(limits[0].Window())}}
	}
	at := c.slot.Start
	decision := request.Decide(c.dice.ID(at), c.tool, seeding.Agent, spent, domain.Rules{}, at)
	c.Call = request.Admit(c.dice.ID(at), c.tool, decision, seeding.Agent, previous)
	// The batch is written after the run, by when these rows have had all their changes.
	if c.run.Rollout != nil && c.State != domain.Denied {
		c.run.Tenant.Tell(c.run.ID, story.Outcome{Tool: c.ToolID + "@" + c.ToolVersion})
	}
	seeding.Add(c.batch, &c.ToolInvocation)
	seeding.Add(c.batch, &c.Details)
	seeding.Add(c.batch, decision)
	seeding.Add(c.batch, &domain.StoredArguments{InvocationID: c.ID, Redacted: redacted})
	c.batch.Record(repo.InvocationSubject(c.ID), at, seeding.Agent, "invocationRequest", command.Change{To: c.State, Detail: decision.Explanation})
	return nil
}

// do applies a command, and records it as the repository would.
func (c *caller) do(actor, action string, at time.Time, apply func(time.Time) error) error {
	before := c.ToolInvocation
	if err := apply(at); err != nil {
		return err
	}
	c.batch.Record(repo.InvocationSubject(c.ID), at, actor, action, repo.Transition(&before, &c.ToolInvocation))
	if c.lease != nil && c.State.Final() {
		c.lease.ReleasedAt = c.EndedAt
		c.batch.Record(repo.SandboxSubject(c.lease.ID), at, actor, action, repo.SandboxReleased)
	}
	return nil
}

func (c *caller) judge() error {
	action, verdict := "invocationApprove", domain.InvocationApproval{Approved: true, DecidedBy: seeding.Approver, DecidedAt: c.slot.At(judgedAt)}
	if c.step.fate == isRejected {
		action, verdict.Approved, verdict.Reason = "invocationDeny", false, new("The branch has commits that were never merged.")
	}
	verdict.ID = c.dice.ID(verdict.DecidedAt)
	return c.do(seeding.Approver, action, verdict.DecidedAt, func(time.Time) error { return c.Judge(verdict) })
}

func (c *caller) start(at time.Time) (err error) {
	var sandbox *domain.SandboxInput
	if c.tool.SandboxKind != domain.NoSandbox {
		sandbox = &domain.SandboxInput{PoolID: c.run.SandboxPool, WorkspaceRef: new("workspaces/" + c.run.ID.String()), Limits: sandboxLimits}
		if c.step.fate == hangs { // the credentials run out within the slot, so that the sandbox is overdue
			sandbox.CredentialTTLSeconds = new(max(1, min(c.tool.TimeoutSeconds, int(c.slot.End.Sub(at).Seconds()))))
		}
	}
	if c.lease, err = c.Start(domain.Gate{Tool: c.tool, Subject: seeding.Agent}, sandbox, c.dice.ID(at), at); c.lease != nil {
		seeding.Add(c.batch, c.lease)
		c.batch.Record(repo.SandboxSubject(c.lease.ID), at, seeding.Agent, "invocationStart", repo.SandboxOpened)
	}
	return err
}

func (c *caller) finish() error {
	deadline, latest := *c.Details.Deadline, c.slot.At(answeredAt)
	running := story.Span{Start: *c.Details.RunningSince, End: slices.MinFunc([]time.Time{deadline, latest}, time.Time.Compare)}
	complete := func(result *domain.InvocationResultInput) error {
		return c.do(seeding.Agent, "invocationComplete", running.At(0.1+0.8*c.dice.Float64()),
			func(at time.Time) error { return c.Complete(result, c.tool, at) })
	}
	var err error
	switch {
	case c.step.fate == succeeds:
		return complete(c.success())
	case c.step.fate == fails:
		return complete(&domain.InvocationResultInput{Outcome: domain.InvocationOutcome(domain.Failed), FailureClass: new("TestsFailed")})
	case deadline.Before(latest):
		err = c.do(command.System, repo.TimeOutStep, deadline, func(at time.Time) error {
			c.TimeOut(at)
			return nil
		})
	default: // the slots of a long history are too short to wait out a timeout
		err = complete(&domain.InvocationResultInput{Outcome: domain.InvocationOutcome(domain.Indeterminate), FailureClass: new("ConnectionLost")})
	}
	if err != nil || c.step.fate != isReconciled {
		return err
	}
	return c.do(seeding.Operator, "invocationReconcile", c.slot.At(reconciledAt),
		func(at time.Time) error { return c.Reconcile(c.success(), c.tool, seeding.Operator, at) })
}

func (c *caller) success() *domain.InvocationResultInput {
	result := &domain.InvocationResultInput{
		Outcome: domain.InvocationOutcome(domain.Succeeded), ResultRef: new("results/" + c.ID.String()), ResultHash: new("sha256:" + c.dice.Hex(64)),
	}
	if c.EffectiveClass == domain.Write || c.EffectiveClass == domain.Destructive {
		result.ReceiptRef = new("receipts/" + c.dice.Hex(12))
	}
	if c.ApprovalID != nil {
		result.AuditRef = new("audit/" + c.ApprovalID.String())
	}
	return result
}
