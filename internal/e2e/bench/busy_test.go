package bench_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

// hook is a GitHub endpoint, and the branch of one proposal.
type hook struct {
	b           *testing.B
	url, secret string
	pushes      atomic.Int64
}

func (c caller) addHook() *hook {
	var made struct {
		It struct {
			Secret   string
			Endpoint struct{ Path string }
		}
	}
	c.ask(`mutation { it: webhookEndpointCreate(input: {projectId: "shop", system: GITHUB}) { secret endpoint { path } } }`, &made)
	c.do(`mutation($id: ID!) { proposalCreate(input: {projectId: "shop", runId: $id, attemptId: $id, agentReleaseId: "a", changeSetRef: "c",
		system: GITHUB, repository: "acme/shop", branch: "fix"}) {`+problems, vars{"id": uuid.NewString()})
	return &hook{b: c.b, url: strings.TrimSuffix(c.url, "/graphql") + made.It.Endpoint.Path, secret: made.It.Secret}
}

// push delivers that many new commits, each with a message of that length, and returns the status.
func (h *hook) push(commits, messageBytes int) int {
	last := h.pushes.Add(int64(commits))
	hash := func(n int64) string { return fmt.Sprintf("%040x", n+1) }
	var list []vars
	for n := last - int64(commits) + 1; n <= last; n++ {
		list = append(list, vars{"id": hash(n), "message": strings.Repeat("m", messageBytes)})
	}
	body := string(graph.EncodeJSON(vars{
		"ref": "refs/heads/fix", "before": hash(last - int64(commits)), "after": hash(last), "commits": list,
		"repository": vars{"id": 1, "full_name": "acme/shop", "pushed_at": time.Now().Unix()},
	}))
	request, _ := http.NewRequest(http.MethodPost, h.url, strings.NewReader(body)) // the URL is the server's own
	request.Header = tour.GitHubHeader(h.secret, "push", body)
	response, err := client.Do(request)
	if err != nil {
		h.b.Error(err)
		return 0
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}

// sized lists commands whose cost must not follow a size. Each sets a tenant up, and returns the command.
var sized = []struct {
	name         string
	small, large int
	setUp        func(c, approver caller, size int) func()
}{
	{"a renewal, by leases held", 50, 5000, func(c, _ caller, size int) func() {
		c.addPool("default", 100)
		inParallel(size-1, func(int) { c.requestLease("default") })
		id := c.requestLease("default")
		return func() { c.renew(id) }
	}},
	{"an instance report, by instances", 100, 10_000, func(c, approver caller, size int) func() {
		instances := make([]string, size)
		for i := range instances {
			instances[i] = fmt.Sprintf("instance-%05d", i)
		}
		id := vars{"id": c.do(`mutation($ids: [String!]!) { rolloutPlan(input: {productId: "shop", kind: ASSET_RELEASE, targetAssetReleaseId: "a",
			waves: [{instanceIds: $ids, bakeMinutes: 60}]}) { rollout { id }`+problems, vars{"ids": instances})}
		approver.do(`mutation($id: ID!) { rolloutApprove(id: $id) {`+problems, id)
		c.do(`mutation($id: ID!) { rolloutStart(id: $id) {`+problems, id)
		report := func(instance string, healthy bool) {
			c.do(`mutation($id: ID!, $input: InstanceReportInput!) { rolloutInstanceReport(id: $id, input: $input) { rollout { state }`+problems,
				vars{"id": id["id"], "input": vars{"instanceId": instance, "healthy": healthy}})
		}
		reports := 0
		return func() { // each says something new
			report(instances[reports%100], reports/100%2 == 0)
			reports++
		}
	}},
	{"a rate-limited call, by calls in its window", 0, 10_000, func(c, _ caller, size int) func() {
		window := map[bool]int{true: 1, false: 3600}[size == 0]
		c.addTool("limited", fmt.Sprintf("{calls: 100000, perSeconds: %d}", window))
		inParallel(size, func(int) { c.requestCall("limited") })
		return func() { c.requestCall("limited") }
	}},
	{"a push of one commit, by commits", 50, 2048, func(c, _ caller, size int) func() {
		h := c.addHook()
		h.push(size, 20)
		return func() {
			if status := h.push(1, 20); status != http.StatusOK {
				c.b.Errorf("status %d", status)
			}
		}
	}},
}

// BenchmarkSize sends each command one at a time, to a small tenant and a large one in turn.
func BenchmarkSize(b *testing.B) {
	t := newTable(b, "on "+string(dbtest.Dialect()), "command\tlarge: CPU µs\tsmall\tratio\tlarge: a second\tsmall\tratio")
	defer t.flush()
	for _, row := range sized {
		b.Run(row.name, func(b *testing.B) {
			var servers [2]*rig.Process
			var commands [2]func()
			for i, size := range []int{row.large, row.small} {
				servers[i] = newRig(b).Start("serve")
				commands[i] = row.setUp(callerOf(b, servers[i], "acme", "agent"), callerOf(b, servers[i], "acme", "approver"), size)
			}
			compare(b, t, fmt.Sprintf("%s (%d, %d)", row.name, row.large, row.small), servers, 1, func(i int) { commands[i]() })
		})
	}
}

// BenchmarkNeighbour times one tenant's renewals, in turns alone and while another renews 5,000 leases with 32 clients.
func BenchmarkNeighbour(b *testing.B) {
	p := newRig(b).Start("serve")
	flooder, other := callerOf(b, p, "acme", "agent"), callerOf(b, p, "globex", "agent")
	flooder.addPool("default", 100)
	other.addPool("default", 1)
	leases, own := make([]string, 5000), other.requestLease("default")
	inParallel(len(leases), func(i int) { leases[i] = flooder.requestLease("default") })
	renewals := func(times []float64) []float64 {
		for range 200 {
			time.Sleep(5 * time.Millisecond)
			times = append(times, timed(func() { other.renew(own) }))
		}
		return times
	}
	var alone, beside []float64
	for range 5 {
		time.Sleep(settling)
		alone = renewals(alone)
		var done atomic.Bool
		var flooding sync.WaitGroup
		flooding.Go(func() {
			for !done.Load() {
				inParallel(len(leases), func(i int) {
					if !done.Load() {
						flooder.renew(leases[i])
					}
				})
			}
		})
		beside = renewals(beside)
		done.Store(true)
		flooding.Wait()
	}
	t := newTable(b, "on "+string(dbtest.Dialect()), "ms\talone\tbeside the flood\tratio")
	defer t.flush()
	for name, q := range map[string]float64{"median": 0.5, "p99": 0.99} {
		t.row("%s\t%.1f\t%.1f\t%.2f", name, quantile(alone, q), quantile(beside, q), quantile(beside, q)/quantile(alone, q))
	}
}

// BenchmarkMemory sends large requests at once to a server with GOMEMLIMIT=400MiB, and small ones meanwhile.
func BenchmarkMemory(b *testing.B) {
	r := seeded(b, "5000")
	r.Env = []string{"GOMEMLIMIT=400MiB"}
	many := func(count int, item func(int) any) (list []any) {
		for i := range count {
			list = append(list, item(i))
		}
		return list
	}
	answered := func(c caller, query string, variables vars) bool {
		r := newRequest(c.token, query, variables)
		answer, err := post(c.url, r.token, r.body)
		refused := bytes.Contains(answer, []byte(`"errors"`)) || bytes.Contains(answer, []byte(`"message"`))
		if err != nil || (refused && !bytes.Contains(answer, []byte("GOMEMLIMIT"))) {
			b.Errorf("%.300s; error %v", answer, err)
		}
		return !refused
	}
	var pages string
	for i := range 190 {
		pages += fmt.Sprintf(" p%d: invocations(first: %d) { nodes { id } }", i, 1000-i)
	}
	property := func(i int) vars { return vars{"type": "string", "description": fmt.Sprint("a value of the kind ", i)} }
	t := newTable(b, "with GOMEMLIMIT=400MiB", "requests\tat once\tanswered\tpeak MB\tsmall ones meanwhile\tthe slowest, ms")
	defer t.flush()
	for _, row := range []struct {
		name   string
		atOnce int
		send   func(caller, *hook) bool
	}{
		{"queries of 170,000 rows", 20, func(c caller, _ *hook) bool { return answered(c, "{"+pages+" }", nil) }},
		{"calls with 0.8 MB of small objects", 20, func(c caller, _ *hook) bool {
			return answered(c, requestCall, callInput("read", vars{"items": many(100_000, func(int) any { return vars{"a": 1} })}))
		}},
		{"pushes of 24 MB", 20, func(_ caller, h *hook) bool { return h.push(2000, 12_000) == http.StatusOK }},
		{"calls with 0.9 MB of text", 20, func(c caller, _ *hook) bool {
			return answered(c, requestCall, callInput("read", vars{"path": strings.Repeat("some text ", 90_000)}))
		}},
		{"an MCP import of 7.5 MB", 1, func(c caller, _ *hook) bool {
			tools := many(1000, func(i int) any {
				properties := vars{}
				for n := range 110 {
					properties[fmt.Sprint("field_", n)] = property(n)
				}
				return vars{"name": fmt.Sprint("tool_", i), "inputSchema": vars{"type": "object", "properties": properties}}
			})
			return answered(c, `mutation($list: JSON!) { toolImportMcp(input: {mcpServerId: "s", version: "1", releaseId: "r", toolsList: $list}) {`+problems, vars{"list": vars{"tools": tools}})
		}},
	} {
		p := r.Start("serve")
		c := callerOf(b, p, "acme", "agent")
		c.addTool("read", "")
		h := c.addHook()
		var running sync.WaitGroup
		var ended, succeeded atomic.Int64
		for range row.atOnce {
			running.Go(func() {
				defer ended.Add(1)
				if row.send(c, h) {
					succeeded.Add(1)
				}
			})
		}
		var small []float64
		for len(small) == 0 || int(ended.Load()) < row.atOnce {
			small = append(small, timed(func() { c.requestCall("read") }))
			time.Sleep(20 * time.Millisecond)
		}
		running.Wait()
		t.row("%s\t%d\t%d\t%.0f\t%d\t%.0f", row.name, row.atOnce, succeeded.Load(), rig.UsageOf(b, p.PID()).PeakMB, len(small), quantile(small, 1))
		p.Kill()
	}
}
