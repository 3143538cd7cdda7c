package crashes_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

var stories = []struct {
	name string
	play func(*caller)
}{
	{"leases", (*caller).leases}, {"placement", (*caller).placement}, {"call", (*caller).toolCall},
	{"proposal", (*caller).proposal}, {"build", (*caller).build}, {"rollout", (*caller).rollout},
	{"run", (*caller).run}, {"channel", (*caller).channel},
}

var (
	lease      = noun{"capacity", "lease", "lease { id fencingToken }"}
	placement  = noun{"compute", "placement", "placement { id }"}
	invocation = noun{"tools", "invocation", "invocation { id }"}
	proposal   = noun{"pipelines", "proposal", "proposal { id }"}
	rollout    = noun{"rollouts", "rollout", "rollout { id }"}
	run        = noun{"runs", "run", "run { id }"}
	channel    = noun{"notifications", "channel", "channel { id }"}
)

const (
	// Both are small, so that leases queue and models are evicted.
	quota, vramGb = 3, 80
	withReason    = "reason: $key"
)

// furnish creates what the stories need.
func (w *workload) furnish() {
	r := w.admin.Do(`mutation($quota: Int, $vram: Int!, $url: String) {
		workerPoolUpsert(input: {id: "default", kind: AGENT, securityBoundary: "Tenant", region: "eu", nodeProfile: "large",
			nodeCpu: 8, nodeMemoryGb: 64, minSize: 1, maxSize: 1, currentSize: 1}) { `+userErrors+` }
		quotaSet(input: {concurrentRuns: $quota}) { `+userErrors+` }
		computePoolUpsert(input: {id: "gpu", kind: SHARED, region: "eu", securityBoundary: TENANT, gpuType: "H100", gpuCount: 1, vramGb: $vram,
			cpuCores: 8, ramGb: 64, pricePerHourUsd: 2, coldStartSeconds: 30, endpointRef: "gpu"}) { `+userErrors+` }
		toolRegister(input: {toolId: "drop", version: "1", releaseId: "drop@1", kind: CLI, sideEffectClass: DESTRUCTIVE,
			inputSchema: {type: "object"}, policy: {sandboxKind: CONTAINER}}) { `+userErrors+` }
		notificationChannelCreate(input: {name: "stops", kind: WEBHOOK, url: $url, topics: [RUN_STOPPED]}) { `+userErrors+` }
		hook: webhookEndpointCreate(input: {projectId: "p", system: GITHUB}) { endpoint { path } secret `+userErrors+` } }`,
		vars{"quota": quota, "vram": vramGb, "url": w.receiver.URL}).OK()
	w.hook = hook{w.server.URL + r.Text("hook.endpoint.path"), r.Text("hook.secret")}
}

// leases asks for a few, so that some wait, and releases them. Now and then it leaves one to expire.
func (c *caller) leases() {
	request := func(ttlSeconds int) string {
		r := c.create(lease, "leaseRequest", "LeaseRequestInput", vars{
			"projectId": "p", "poolId": "default", "holderKind": "RUN", "holderId": c.name, "cpu": 1, "memoryGb": 1,
			"ttlSeconds": ttlSeconds, "maxWaitSeconds": 3600,
		})
		if r.Get("m.it.fencingToken") != nil {
			c.grants[r.Text("m.it.id")] = r.Text("m.it.fencingToken")
		}
		return r.Text("m.it.id")
	}
	ids := make([]string, 2+c.random.IntN(3))
	for i := range ids {
		ids[i] = request(3600)
	}
	for _, id := range ids {
		c.change(c.admin, lease, id, "leaseRelease", withReason)
	}
	if c.random.IntN(16) == 0 {
		request(1)
	}
}

func (c *caller) placement() {
	model := c.random.IntN(6)
	c.create(placement, "placementDecide", "PlacementInput", vars{"deploymentId": c.name, "model": fmt.Sprint("m", model), "vramGb": 10 + 10*model})
}

func (c *caller) toolCall() {
	id := c.create(invocation, "invocationRequest", "InvocationRequestInput", vars{
		"projectId": "p", "callerKind": "Agent", "toolId": "drop", "toolVersion": "1", "declaredClass": "DESTRUCTIVE",
		"arguments": vars{"table": strings.Repeat("t", c.random.IntN(8000))},
	}).Text("m.it.id")
	if c.random.IntN(5) == 0 {
		c.change(c.approver, invocation, id, "invocationDeny", withReason)
		return
	}
	c.change(c.approver, invocation, id, "invocationApprove", withReason)
	c.change(c.admin, invocation, id, "invocationStart", `sandbox: {poolId: "default"}, idempotencyKey: $key, reason: $key`)
	c.change(c.admin, invocation, id, "invocationComplete", `input: {outcome: SUCCEEDED, reason: $key}`)
}

// proposal makes one, whose pull request, commit and pipeline run arrive by webhook, and merges it.
func (c *caller) proposal() {
	branch, commit, author := c.key(), c.commit(), uuid.NewString()
	id := c.create(proposal, "proposalCreate", "ProposalInput", vars{
		"projectId": "p", "runId": author, "attemptId": author, "agentReleaseId": "agent@1", "changeSetRef": "c",
		"system": "GITHUB", "repository": "acme/app", "branch": branch,
	}).Text("m.it.id")
	now := time.Now().UTC()
	c.deliver("pull_request", vars{"action": "opened", "pull_request": vars{
		"number": 1 + c.random.Int32N(1<<30), "state": "open", "title": branch, "created_at": now, "updated_at": now,
		"head": vars{"ref": branch, "sha": commit, "repo": repository},
	}})
	c.deliverRun(branch, commit)
	c.change(c.admin, proposal, id, "proposalMerge", fmt.Sprintf(`mergedCommit: %q, reason: $key`, c.commit()))
	c.runs.merged++
}

// build reports a pipeline run that has no proposal.
func (c *caller) build() { c.deliverRun("main", c.commit()) }

func (c *caller) commit() string { return fmt.Sprintf("%040x", c.random.Uint64()) }

func (c *caller) deliverRun(branch, commit string) {
	now := time.Now().UTC()
	c.deliver("workflow_run", vars{"workflow_run": vars{
		"id": 1 + c.random.Int64N(1<<50), "run_attempt": 1, "path": "ci.yml", "head_branch": branch, "head_sha": commit,
		"status": "completed", "conclusion": "success", "run_started_at": now, "updated_at": now,
	}})
}

// rollout takes one of two waves to an end: a rollback, or a last bake that the background work finishes.
func (c *caller) rollout() {
	id := c.create(rollout, "rolloutPlan", "RolloutPlanInput", vars{
		"productId": c.key(), "kind": "ASSET_RELEASE", "targetAssetReleaseId": "app@2",
		"waves": []vars{{"instanceIds": []string{"a"}, "bakeMinutes": 0}, {"instanceIds": []string{"b"}, "bakeMinutes": 0, "bakeSeconds": 1}},
	}).Text("m.it.id")
	c.follow(id)
	report := func(fields string) {
		c.change(c.admin, rollout, id, reportMutation, "input: {"+fields+", reason: $key}")
	}
	c.change(c.approver, rollout, id, "rolloutApprove", withReason)
	c.change(c.admin, rollout, id, "rolloutStart", withReason)
	report(`instanceId: "a", healthy: true`)
	if c.random.IntN(3) > 0 {
		report(`instanceId: "b", healthy: true`)
		return
	}
	report(`instanceId: "b", healthy: false`)
	c.change(c.admin, rollout, id, "rolloutRollBack", withReason)
	report(`instanceId: "b", healthy: true, reverted: true`)
	report(`instanceId: "a", healthy: true, reverted: true`)
}

// reportMutation leaves an event, and no history entry.
const reportMutation = "rolloutInstanceReport"

// hook is a webhook endpoint for GitHub.
type hook struct{ url, secret string }

var repository = vars{"full_name": "acme/app"}

func (c *caller) deliver(event string, payload vars) {
	payload["repository"] = repository
	key, text := c.key(), string(graph.EncodeJSON(payload))
	signature := hmac.New(sha256.New, []byte(c.hook.secret))
	signature.Write([]byte(text))
	body, tried := c.persist(func() ([]byte, error) {
		request, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, c.hook.url, strings.NewReader(text))
		if err != nil {
			return nil, err
		}
		request.Header.Set("X-GitHub-Event", event)
		request.Header.Set("X-GitHub-Delivery", key)
		request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", signature.Sum(nil)))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		if status := response.StatusCode; strings.Contains(string(body), diskFull) && status != http.StatusServiceUnavailable {
			c.t.Errorf("a delivery that was not stored got the status %d", status)
		}
		return body, err
	})
	gqltest.Parse(c.t, fmt.Appendf(nil, `{"data": %s}`, body)).Want("outcome", `"APPLIED"`)
	c.deliveries[key] = tried
}
