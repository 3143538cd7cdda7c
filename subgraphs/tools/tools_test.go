package tools_test

import (
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/tools"
	"github.com/rungraph/rungraph/subgraphs/tools/internal/domain"
)

type vars = gqltest.Vars

const (
	runID    = "0195a000-0000-7000-8000-000000000001"
	attempt1 = "0195a000-0000-7000-8000-0000000000a1"
	attempt2 = "0195a000-0000-7000-8000-0000000000a2"

	userErrors = `userErrors { code field message }`

	toolFields = `toolId version title description release { id } kind schemaRef inputSchema sideEffectClass riskClass needsApproval
		authorizationJson authorization { subjects projectIds environmentIds callerKinds } secretDependenciesJson secretDependencies
		timeoutSeconds retryPolicyJson retryPolicy { maxTries backoffSeconds maxBackoffSeconds retryOn }
		rateLimitsJson rateLimits { calls perSeconds scope } auditRequirementsJson auditRequirements { receiptRequired redactArguments }
		sandboxKind mcpServerId healthy active registeredAt history { nodes { action actor reason detail } }
		availableActions { mutation enabled disabledReason }`

	leaseFields = `id invocationId invocation { state } kind poolId workspaceRef limitsJson limits { cpu memoryGb diskGb network }
		credentialExpiry overdue leasedAt releasedAt history { nodes { action detail } } availableActions { mutation enabled }`

	callFields = `id project { id } environmentId run { id } attempt { id } fencingToken callerKind toolId toolVersion tool { active }
		requestHash idempotencyKey declaredClass effectiveClass policyDecisionId policyDecision { id outcome rule explanation decidedAt }
		approvalId approval { id approved decidedBy decidedAt reason } state sandboxLeaseId sandboxLease { ` + leaseFields + ` }
		sandboxLeases { id releasedAt } requestedBy arguments resultRef resultHash receiptRef auditRef failureClass tryNumber
		retry { allowed notBefore explanation } reconciledBy startedAt runningSince deadline endedAt
		history { nodes { at action actor fromState toState reason } } availableActions { mutation enabled disabledReason }`

	callPayload = `{ invocation { ` + callFields + ` } ` + userErrors + ` }`
)

// world is the service with a client for each role of the tenant acme.
type world struct {
	*subgraphtest.Subgraph
	t                                testing.TB
	admin, agent, approver, operator client
}

// client names each mutation's payload "it".
type client struct{ subgraphtest.Client }

func start(t testing.TB) *world { return startWith(t, subgraphtest.Options{}) }

func startWith(t testing.TB, options subgraphtest.Options) *world {
	g := subgraphtest.Start(t, tools.New(), options)
	return &world{
		Subgraph: g, t: t,
		admin:    client{g.Admin("acme")},
		agent:    client{g.As("acme", "agent-1", "agent")},
		approver: client{g.As("acme", "approver-1", "approver")},
		operator: client{g.As("acme", "oncall-1", "operator")},
	}
}

// replica returns another process's view of the same database.
func (w *world) replica() *world {
	return startWith(w.t, subgraphtest.Options{URL: w.URL, Clock: w.Clock})
}

func with(base vars, changes ...vars) vars {
	merged := maps.Clone(base)
	for _, change := range changes {
		maps.Copy(merged, change)
	}
	return merged
}

func (c client) register(changes ...vars) *gqltest.Response {
	input := vars{"toolId": "tool", "version": "1", "releaseId": "tools@1", "kind": "HTTP", "sideEffectClass": "WRITE"}
	return c.Do(`mutation($input: ToolRegisterInput!) { it: toolRegister(input: $input) { tool { `+toolFields+` } `+userErrors+` } }`,
		vars{"input": with(input, changes...)})
}

func requestInput(key string, changes ...vars) vars {
	return vars{"input": with(vars{
		"idempotencyKey": key, "projectId": "checkout", "callerKind": "Agent",
		"toolId": "tool", "toolVersion": "1", "declaredClass": "READ", "arguments": vars{},
	}, changes...)}
}

func (c client) request(key string, changes ...vars) *gqltest.Response {
	return c.Do(`mutation($input: InvocationRequestInput!) { it: invocationRequest(input: $input) `+callPayload+` }`, requestInput(key, changes...))
}

// requested returns the id of a new call.
func (c client) requested(key string, changes ...vars) string {
	return c.request(key, changes...).OK().Text("it.invocation.id")
}

// act sends a mutation on a call. The rest of its arguments are GraphQL text.
func (c client) act(mutation, id, rest string) *gqltest.Response {
	return c.Do(`mutation($id: ID!) { it: `+mutation+`(id: $id `+rest+`) `+callPayload+` }`, vars{"id": id})
}

// running returns the id of a new call that has started.
func (c client) running(key string, changes ...vars) string {
	id := c.requested(key, changes...)
	c.act("invocationStart", id, "").OK()
	return id
}

func (c client) call(id string) *gqltest.Response {
	return c.Do(`query($id: ID!) { it: invocation(id: $id) { `+callFields+` } }`, vars{"id": id}).OK()
}

func (c client) calls(filter vars) *gqltest.Response {
	return c.Do(`query($filter: InvocationFilter) { it: invocations(filter: $filter, first: 1000) { totalCount nodes { id state idempotencyKey } } }`,
		vars{"filter": filter}).OK()
}

func (c client) leases(filter vars) *gqltest.Response {
	return c.Do(`query($filter: SandboxLeaseFilter) { it: sandboxLeases(filter: $filter) { totalCount nodes { `+leaseFields+` } } }`,
		vars{"filter": filter}).OK()
}

// concurrently sends n operations at once, from two processes in turn.
func (w *world) concurrently(n int, send func(w *world, i int) *gqltest.Response) []*gqltest.Response {
	processes := []*world{w, w.replica()}
	responses := make([]*gqltest.Response, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { responses[i] = send(processes[i%2], i) })
	}
	group.Wait()
	return responses
}

// briefRequest is for tests that send many.
const briefRequest = `mutation($input: InvocationRequestInput!) { it: invocationRequest(input: $input) { invocation { id state } ` + userErrors + ` } }`

// tally counts the responses by the value at a path, or by the code of their user error.
func tally(responses []*gqltest.Response, path string) map[string]int {
	counts := map[string]int{}
	for _, r := range responses {
		if refusals := r.UserErrors(); len(refusals) > 0 {
			counts[refusals[0].Code]++
		} else {
			counts[r.OK().Text(path)]++
		}
	}
	return counts
}

func wantTally(t *testing.T, got, want map[string]int) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func wantText(t *testing.T, message, part string) {
	t.Helper()
	if !strings.Contains(message, part) {
		t.Errorf("%q does not say %q", message, part)
	}
}

func policy(rules vars) vars { return vars{"policy": rules} }

func TestCodesNeverChange(t *testing.T) {
	for enum, want := range map[graph.Enum]string{
		domain.MCP:          "BUILTIN HTTP MCP CLI",
		domain.Low:          "LOW MEDIUM HIGH CRITICAL",
		domain.NoSandbox:    "NONE PROCESS CONTAINER MICRO_VM",
		domain.Read:         "READ IDEMPOTENT_WRITE WRITE DESTRUCTIVE",
		domain.Running:      "AWAITING_APPROVAL AUTHORIZED RUNNING SUCCEEDED FAILED DENIED CANCELLED INDETERMINATE",
		domain.Allow:        "ALLOW REQUIRE_APPROVAL DENY",
		domain.DefaultAllow: "DEFAULT_ALLOW DESTRUCTIVE_CALL HIGH_RISK_TOOL TOOL_INACTIVE TOOL_UNHEALTHY NOT_AUTHORIZED RATE_LIMITED UNREADABLE_RULES TENANT_RULE APPROVED_FOR_RUN",
	} {
		if got := strings.Join(enum.Members(), " "); got != want {
			t.Errorf("%T has %s, want %s", enum, got, want)
		}
	}
}
