package runs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func TestMain(m *testing.M) { rig.Main(m) }

type vars = gqltest.Vars

// site is a tenant with a priced pool of one node, a tool that runs at once, and one that waits for a person.
type site struct {
	rig.Client
	rig   *rig.Rig
	front *rig.Process
	// parts is nil under serve.
	parts map[string]*rig.Process
}

func inEachMode(t *testing.T, test func(*testing.T, site)) {
	t.Run("serve", func(t *testing.T) { test(t, serve(t)) })
	t.Run("separate processes", func(t *testing.T) { test(t, separate(t)) })
}

func serve(t *testing.T) site {
	r := rig.New(t)
	return furnish(r, r.Start("serve"), nil)
}

func separate(t *testing.T) site {
	r := rig.New(t)
	f := r.StartConnected()
	return furnish(r, f.Gateway, f.Subgraphs)
}

func furnish(r *rig.Rig, front *rig.Process, parts map[string]*rig.Process) site {
	s := site{front.Admin("acme"), r, front, parts}
	s.pool("main", "3600")
	s.send(`toolRegister(input: {toolId: "read", version: "1", releaseId: "t@1", kind: CLI, sideEffectClass: READ})`, "").OK()
	s.send(`toolRegister(input: {toolId: "drop", version: "1", releaseId: "t@1", kind: CLI, sideEffectClass: DESTRUCTIVE})`, "").OK()
	return s
}

func (s site) pool(id, price string) {
	s.send(`workerPoolUpsert(input: {id: %q, kind: AGENT, securityBoundary: "t", region: "us", nodeProfile: "n", nodeCpu: 4, nodeMemoryGb: 16,
		minSize: 0, maxSize: 1, currentSize: 1, nodePricePerHourUsd: %s})`, "", id, price).OK()
}

func (s site) with(token string) site {
	s.Token = token
	return s
}

// send runs one mutation under the alias it.
func (s site) send(call, selection string, values ...any) *gqltest.Response {
	s.T.Helper()
	return s.Do("mutation { it: "+fmt.Sprintf(call, values...)+" { "+selection+" userErrors { code field message } } }", nil)
}

func (s site) get(field, id, selection string) *gqltest.Response {
	s.T.Helper()
	return s.Do(fmt.Sprintf("{ it: %s(id: %q) { %s } }", field, id, selection), nil)
}

// reaches waits for an object's state.
func (s site) reaches(field, id, state string) {
	s.T.Helper()
	rig.Eventually(s.T, "the "+field+" is "+state, func() bool { return strings.Contains(s.get(field, id, "state").String(), `"`+state+`"`) })
}

// start returns a new run and its own token's client.
func (s site) start(input string) (string, site) {
	r := s.send(`runStart(input: {projectId: "shop" %s})`, "run { id } token", input).OK()
	return r.Text("it.run.id"), s.with(r.Text("it.token"))
}

func (s site) askLease(run, input string) *gqltest.Response {
	return s.send(`leaseRequest(input: {projectId: "shop", runId: %q, holderKind: RUN, holderId: "h", ttlSeconds: 600, memoryGb: 1 %s})`,
		"lease { id state fencingToken }", run, input)
}

func (s site) lease(run string, cpu int) string {
	return s.askLease(run, fmt.Sprintf(`poolId: "main", cpu: %d`, cpu)).OK().Text("it.lease.id")
}

func (s site) askCall(run, tool, input string) *gqltest.Response {
	return s.send(`invocationRequest(input: {idempotencyKey: %q, projectId: "shop", runId: %q, callerKind: "Agent", toolId: %q, toolVersion: "1",
		declaredClass: READ, arguments: {} %s})`, "invocation { id }", uuid.NewString(), run, tool, input)
}

func (s site) call(run, tool string) string {
	return s.askCall(run, tool, "").OK().Text("it.invocation.id")
}

func (s site) spend(run, key, usd string) *gqltest.Response {
	return s.send(`runUsageReport(id: %q, input: {idempotencyKey: %q, model: "large", inputTokens: 10, costUsd: %s})`, "run { state cost { modelUsd inputTokens } }", run, key, usd)
}

func says(t *testing.T, message, words string) {
	t.Helper()
	if !strings.Contains(message, words) {
		t.Errorf("%q does not say %q", message, words)
	}
}
