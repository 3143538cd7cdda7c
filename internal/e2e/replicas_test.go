package e2e_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

const userErrors = `userErrors { code field message }`

// twoReplicas returns an admin's clients of two processes on one database.
func twoReplicas(t *testing.T) []rig.Client {
	r := rig.New(t)
	return []rig.Client{r.Start("serve").Admin("acme"), r.Start("serve").Admin("acme")}
}

// atOnce sends the operation that many times, to each replica in turn, and returns the values at the path.
func atOnce(replicas []rig.Client, times int, operation, path string) []string {
	responses := make([]*gqltest.Response, times)
	var callers sync.WaitGroup
	for i := range responses {
		callers.Go(func() { responses[i] = replicas[i%len(replicas)].Do(operation, vars{"i": fmt.Sprint(i)}) })
	}
	callers.Wait()
	values := make([]string, times)
	for i, response := range responses {
		values[i] = response.OK().Text(path)
	}
	slices.Sort(values)
	return values
}

func TestTwoProcessesGrantExactlyTheQuota(t *testing.T) {
	replicas := twoReplicas(t)
	replicas[0].Do(`mutation {
		workerPoolUpsert(input: {id: "default", kind: AGENT, securityBoundary: "Tenant", region: "eu", nodeProfile: "large",
			nodeCpu: 64, nodeMemoryGb: 256, minSize: 1, maxSize: 10, currentSize: 10}) { `+userErrors+` }
		quotaSet(input: {concurrentRuns: 10}) { `+userErrors+` } }`, nil).OK()
	states := atOnce(replicas, 200, `mutation($i: String!) { r: leaseRequest(input: {projectId: "p", holderKind: RUN, holderId: $i,
		poolId: "default", cpu: 1, memoryGb: 1, ttlSeconds: 3600}) { lease { state } `+userErrors+` } }`, "r.lease.state")
	if want := slices.Concat(slices.Repeat([]string{"GRANTED"}, 10), slices.Repeat([]string{"PENDING"}, 190)); !slices.Equal(states, want) {
		t.Errorf("got %v", states)
	}
}

func TestTwoProcessesMakeOneInvocationOfOneKey(t *testing.T) {
	replicas := twoReplicas(t)
	replicas[0].Do(`mutation { toolImportMcp(input: {mcpServerId: "files", version: "1", releaseId: "files@1",
		toolsList: {tools: [{name: "read", inputSchema: {type: "object", required: []}, annotations: {readOnlyHint: true}}]}}) { `+userErrors+` } }`, nil).OK()
	ids := atOnce(replicas, 100, `mutation { r: invocationRequest(input: {idempotencyKey: "k", projectId: "p", callerKind: "Agent", toolId: "files/read",
		toolVersion: "1", declaredClass: READ, arguments: {offset: 12345678901234567890.5, paths: []}}) { invocation { id } `+userErrors+` } }`, "r.invocation.id")
	if distinct := slices.Compact(ids); len(distinct) != 1 {
		t.Errorf("one key gave %v", distinct)
	}
	replicas[1].Do(`{ invocations { totalCount nodes { arguments } } }`, nil).
		Want("invocations", `{"totalCount": 1, "nodes": [{"arguments": {"offset": 12345678901234567890.5, "paths": []}}]}`)
}
