package demo

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/service/story"
)

const (
	// More runs start than the quota admits, so some always wait.
	concurrentRuns = 2
	runsAtOnce     = 4
	// approvalBeats is how long a visitor has to decide before the simulated approver does.
	approvalBeats = 12
	untilDone     = -1
	budgetUsd     = 5
)

// run is one run of the simulated agent.
type run struct {
	*Platform
	number      int
	id, attempt string
	dice        story.Dice
	lease       object
}

func (p *Platform) startRuns(ctx context.Context) {
	turns := make(chan struct{}, runsAtOnce)
	for number := 0; ; number++ {
		select {
		case turns <- struct{}{}:
		case <-ctx.Done():
			return
		}
		r := &run{Platform: p, number: number, attempt: uuid.Must(uuid.NewV7()).String()}
		r.dice = story.NewDice(r.attempt)
		p.running.Go(func() {
			err := r.live(ctx)
			<-turns
			// The first runs all ship, so that every kind of rollout shows soon after the start.
			if err == nil {
				err = r.propose(ctx, number < len(products) || number%2 == 0)
			}
			p.note(ctx, err)
		})
		if p.wait(ctx, 3) != nil {
			return
		}
	}
}

// live starts the run, does its work and finishes it. Now and then one spends its budget, and is stopped.
func (r *run) live(ctx context.Context) error {
	started, err := r.agent.create(ctx, "runStart", "RunStartInput", "object: run { id }", vars{
		"projectId": project, "title": changes[r.number%len(changes)], "agentReleaseId": story.AgentReleases[len(story.AgentReleases)-1], "budgetUsd": budgetUsd,
	})
	if err != nil {
		return err
	}
	r.id = started.ID
	outcome := "SUCCEEDED"
	if err = r.work(ctx); err != nil {
		outcome = "FAILED"
	}
	finished, failure := r.agent.command(ctx, "$id: ID!, $outcome: RunOutcome!", "runFinish(id: $id, outcome: $outcome)", "object: run { state }", vars{"id": r.id, "outcome": outcome})
	if finished.State == "STOPPED" {
		return fmt.Errorf("the rest of the run was %w", errRefused)
	}
	return cmp.Or(err, failure)
}

// think reports what the model cost before a call.
func (r *run) think(ctx context.Context, step string) error {
	tokens := 20_000 + r.dice.IntN(60_000)
	if r.number%9 == 7 {
		tokens *= 40
	}
	return r.agent.report(ctx, "runUsageReport", r.id, "RunUsageInput", vars{
		"idempotencyKey": step, "model": "frontier-large", "inputTokens": tokens, "outputTokens": tokens / 20, "costUsd": fmt.Sprintf("%de-8", tokens*375),
	})
}

// work holds a lease while it places a model and calls tools.
func (r *run) work(ctx context.Context) (err error) {
	r.lease, err = r.agent.create(ctx, "leaseRequest", "LeaseRequestInput", "object: lease { id }", vars{
		"projectId": project, "runId": r.id, "attemptId": r.attempt, "holderKind": "RUN", "holderId": fmt.Sprint("agent-worker-", r.number%runsAtOnce+1),
		"poolId": story.AgentPools[0], "cpu": 2, "memoryGb": 4, "ttlSeconds": 90, "maxWaitSeconds": 300,
		"preemptible": r.number%3 == 2, "priority": map[bool]int{true: 10}[r.number%7 == 6],
	})
	if err == nil {
		r.lease, err = r.await(ctx, "lease", r.lease.ID, untilDone, "PENDING")
	}
	if err != nil || r.lease.State != "GRANTED" {
		return cmp.Or(err, fmt.Errorf("the lease was %w", errRefused))
	}
	defer func() { err = cmp.Or(err, r.agent.act(ctx, "leaseRelease", r.lease.ID, "The run is over")) }()

	model, vram := "coder-32b", 68
	if r.dice.OneIn(3) {
		model, vram = "reviewer-14b", 30
	}
	_, err = r.agent.create(ctx, "placementDecide", "PlacementInput", "", vars{"deploymentId": project + "/" + model, "runId": r.id, "model": model, "vramGb": vram})
	calls := []call{
		{"workspace/read_file", "1.0.0", "READ", vars{"path": "cart/lookup.go"}, false},
		{"workspace/write_file", "1.0.0", "IDEMPOTENT_WRITE", vars{"path": "cart/lookup.go", "content": "package cart\n"}, false},
		{"shell/run_tests", "1.5.0", "IDEMPOTENT_WRITE", vars{"command": "go test ./cart/..."}, true},
	}
	if r.number%3 == 1 {
		calls = append(calls, call{"github/delete_branch", "0.9.0", "DESTRUCTIVE", vars{"repository": r.repository(), "branch": "agent/stale-" + r.dice.Hex(6)}, false})
	}
	for _, c := range calls {
		if err == nil {
			err = cmp.Or(r.think(ctx, c.tool), r.call(ctx, c))
		}
	}
	return err
}

type call struct {
	tool, version, class string
	arguments            vars
	sandboxed            bool
}

func (r *run) call(ctx context.Context, c call) error {
	invocation, err := r.agent.create(ctx, "invocationRequest", "InvocationRequestInput", "object: invocation { id }", vars{
		"idempotencyKey": r.id + "/" + c.tool, "projectId": project, "runId": r.id, "attemptId": r.attempt, "fencingToken": r.lease.FencingToken,
		"callerKind": "Agent", "toolId": c.tool, "toolVersion": c.version, "declaredClass": c.class, "arguments": c.arguments,
	})
	if err == nil {
		invocation, err = r.await(ctx, "invocation", invocation.ID, approvalBeats, "AWAITING_APPROVAL")
	}
	if err == nil && invocation.State == "AWAITING_APPROVAL" {
		invocation.State, err = "AUTHORIZED", r.approver.act(ctx, "invocationApprove", invocation.ID, "The branch is merged")
	}
	if err != nil || invocation.State != "AUTHORIZED" {
		return err // a denied call does not end the run
	}
	start := vars{"id": invocation.ID}
	if c.sandboxed {
		start["sandbox"] = vars{"poolId": story.SandboxPools[0], "limits": vars{"cpu": 2, "memoryGb": 4, "network": false}}
	}
	if _, err := r.agent.command(ctx, "$id: ID!, $sandbox: SandboxInput", "invocationStart(id: $id, sandbox: $sandbox)", "", start); err != nil {
		return err
	}
	if err := r.wait(ctx, 2+rand.IntN(3)); err != nil {
		return err
	}
	return r.agent.report(ctx, "invocationComplete", invocation.ID, "InvocationResultInput", vars{"outcome": "SUCCEEDED", "resultHash": "sha256:" + r.dice.Hex(64)})
}
