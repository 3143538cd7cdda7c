package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/e2e/rig"
)

type vars = map[string]any

// caller sends one tenant's commands. It parses no answer, which would make the client the bottleneck.
type caller struct {
	b          *testing.B
	url, token string
}

func callerOf(b *testing.B, p *rig.Process, tenant, subject string) caller {
	c := p.As(tenant, subject, "admin")
	return caller{b, c.URL, c.Token}
}

var firstID = regexp.MustCompile(`"id":"([^"]+)"`)

// do sends a mutation that must succeed, and returns the first id in its answer.
func (c caller) do(query string, variables vars) (id string) {
	r := newRequest(c.token, query, variables)
	answer, err := post(c.url, r.token, r.body)
	if err != nil || bytes.Contains(answer, []byte(`"errors"`)) || !bytes.Contains(answer, []byte(`"userErrors":[]`)) {
		c.b.Errorf("%.60s: %.500s; error %v", query, answer, err)
	}
	if found := firstID.FindSubmatch(answer); found != nil {
		id = string(found[1])
	}
	return id
}

func (c caller) ask(query string, into any) {
	r := newRequest(c.token, query, nil)
	answer, err := post(c.url, r.token, r.body)
	if err != nil || json.Unmarshal(answer, &struct{ Data any }{into}) != nil {
		c.b.Fatalf("%.60s: %.500s; error %v", query, answer, err)
	}
}

const problems = ` userErrors { message } } }`

func (c caller) addPool(id string, nodes int) {
	c.do(`mutation($id: ID!, $nodes: Int!) { workerPoolUpsert(input: {id: $id, kind: AGENT, securityBoundary: "t", region: "r", nodeProfile: "n",
		nodeCpu: 100, nodeMemoryGb: 100, minSize: 0, maxSize: 1000, currentSize: $nodes}) {`+problems, vars{"id": id, "nodes": nodes})
}

func (c caller) requestLease(pool string) string {
	return c.do(`mutation($input: LeaseRequestInput!) { leaseRequest(input: $input) { lease { id state fencingToken }`+problems, vars{"input": vars{
		"idempotencyKey": uuid.NewString(), "projectId": "shop", "runId": uuid.NewString(), "attemptId": uuid.NewString(),
		"holderKind": "RUN", "holderId": "agent", "poolId": pool, "cpu": 1, "memoryGb": 1, "ttlSeconds": 3600,
	}})
}

func (c caller) renew(id string) {
	c.do(`mutation($id: ID!) { leaseRenew(id: $id, ttlSeconds: 3600) { lease { expiresAt }`+problems, vars{"id": id})
}

func (c caller) leaseCycle() {
	id := c.requestLease("default")
	c.renew(id)
	c.do(`mutation($id: ID!) { leaseRelease(id: $id) { lease { state }`+problems, vars{"id": id})
}

func (c caller) addTool(id, rateLimits string) {
	c.do(fmt.Sprintf(`mutation { toolRegister(input: {toolId: %q, version: "1", releaseId: "r", kind: CLI, sideEffectClass: READ,
		inputSchema: {type: "object", properties: {path: {type: "string"}}}, policy: {riskClass: LOW, rateLimits: [%s]}}) {`, id, rateLimits)+problems, nil)
}

const requestCall = `mutation($input: InvocationRequestInput!) { invocationRequest(input: $input) { invocation { id state }` + problems

func callInput(tool string, arguments any) vars {
	return vars{"input": vars{
		"idempotencyKey": uuid.NewString(), "projectId": "shop", "runId": uuid.NewString(), "attemptId": uuid.NewString(),
		"callerKind": "Agent", "toolId": tool, "toolVersion": "1", "declaredClass": "READ", "arguments": arguments,
	}}
}

func (c caller) requestCall(tool string) string {
	return c.do(requestCall, callInput(tool, vars{"path": "src/main.go"}))
}

func (c caller) callCycle() {
	id := vars{"id": c.requestCall("read")}
	c.do(`mutation($id: ID!) { invocationStart(id: $id) { invocation { state }`+problems, id)
	c.do(`mutation($id: ID!) { invocationComplete(id: $id, input: {outcome: SUCCEEDED}) { invocation { state }`+problems, id)
}

// bothReleases returns an installation of this program, and one of the first release.
func bothReleases(b *testing.B) [2]*rig.Rig {
	first := newRig(b)
	if first.Program = os.Getenv("RUNGRAPH_FIRST_RELEASE"); first.Program == "" {
		b.Skip("needs the first release's program: run `make bench`")
	}
	return [2]*rig.Rig{newRig(b), first}
}
