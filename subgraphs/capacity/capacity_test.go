package capacity_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/capacity"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

type (
	vars     = gqltest.Vars
	response = gqltest.Response
)

const (
	userErrors  = `userErrors { code field message }`
	leaseFields = `id state grantedAt expiresAt releasedAt fencingToken queuePosition endReason`
)

// tenant is an admin's client, with the commands that tests send most.
type tenant struct {
	subgraphtest.Client
	t testing.TB
}

func adminOf(t testing.TB, g *subgraphtest.Subgraph, id string) tenant {
	return tenant{g.Admin(id).In(t), t}
}

// start returns a subgraph in which acme has the pool "default", of 2 nodes with 8 CPU and 32 GB each.
func start(t testing.TB, settings string) (*subgraphtest.Subgraph, tenant) {
	g := subgraphtest.Start(t, capacity.New(), subgraphtest.Options{Settings: settings})
	acme := adminOf(t, g, "acme")
	acme.upsertPool(nil).OK()
	return g, acme
}

func with(base, changes vars) vars {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	return merged
}

func guid(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

var somePool = vars{
	"id": "default", "kind": "AGENT", "securityBoundary": "Tenant", "region": "us-east", "nodeProfile": "general",
	"nodeCpu": 8, "nodeMemoryGb": 32, "minSize": 1, "maxSize": 10, "currentSize": 2,
}

func (c tenant) upsertPool(changes vars) *response {
	return c.Do(`mutation($input: WorkerPoolInput!) { m: workerPoolUpsert(input: $input) { pool { id state utilization } `+userErrors+` } }`,
		vars{"input": with(somePool, changes)})
}

func (c tenant) movePool(mutation, id string) *response {
	return c.Do(`mutation($id: ID!) { m: `+mutation+`(id: $id, reason: "maintenance") { pool { state } `+userErrors+` } }`, vars{"id": id})
}

func (c tenant) resize(id string, size int) *response {
	return c.Do(`mutation($id: ID!, $size: Int!) { m: workerPoolResize(id: $id, currentSize: $size) { pool { currentSize utilization } `+userErrors+` } }`,
		vars{"id": id, "size": size})
}

func (c tenant) setQuota(input vars) *response {
	return c.Do(`mutation($input: QuotaInput!) { m: quotaSet(input: $input) { quota { id } `+userErrors+` } }`, vars{"input": input})
}

func (c tenant) deleteQuota(id string) *response {
	return c.Do(`mutation($id: ID!) { m: quotaDelete(id: $id) { quota { id } `+userErrors+` } }`, vars{"id": id})
}

var someRequest = vars{
	"projectId": "shop", "holderKind": "RUN", "holderId": "agent-1", "poolId": "default", "cpu": 1, "memoryGb": 1, "ttlSeconds": 600,
}

func (c tenant) request(changes vars) *response {
	return c.Do(`mutation($input: LeaseRequestInput!) { m: leaseRequest(input: $input) { lease { `+leaseFields+` } `+userErrors+` } }`,
		vars{"input": with(someRequest, changes)})
}

// lease requests a lease that must come out in the state, and returns its id.
func (c tenant) lease(state string, changes vars) string {
	c.t.Helper()
	answer := c.request(changes).OK()
	if got := answer.Text("m.lease.state"); got != state {
		c.t.Fatalf("the request %v is %s, want %s", changes, got, state)
	}
	return answer.Text("m.lease.id")
}

func (c tenant) end(mutation, id string) *response {
	return c.Do(`mutation($id: ID!) { m: `+mutation+`(id: $id, reason: "done") { lease { `+leaseFields+` } `+userErrors+` } }`, vars{"id": id})
}

func (c tenant) release(id string) {
	c.t.Helper()
	c.end("leaseRelease", id).OK()
}

func (c tenant) renew(id string, ttlSeconds int) *response {
	return c.Do(`mutation($id: ID!, $ttl: Int!) { m: leaseRenew(id: $id, ttlSeconds: $ttl) { lease { `+leaseFields+` } `+userErrors+` } }`,
		vars{"id": id, "ttl": ttlSeconds})
}

// read returns the fields of a lease, under "lease".
func (c tenant) read(id, fields string) *response {
	c.t.Helper()
	return c.Do(`query($id: ID!) { lease(id: $id) { `+fields+` } }`, vars{"id": id}).OK()
}

func (c tenant) wantState(state string, ids ...string) {
	c.t.Helper()
	for i, id := range ids {
		if got := c.read(id, "state").Text("lease.state"); got != state {
			c.t.Errorf("lease %d of %d is %s, want %s", i+1, len(ids), got, state)
		}
	}
}

func TestCodesNeverChange(t *testing.T) {
	for enum, want := range map[graph.Enum][]string{
		domain.AgentPool: {"AGENT", "SANDBOX", "BUILD"},
		domain.Active:    {"ACTIVE", "DRAINING", "OFFLINE", "RETIRED"},
		domain.Pending:   {"PENDING", "GRANTED", "RELEASED", "EXPIRED", "DENIED", "REVOKED", "CANCELLED"},
		domain.RunHolder: {"RUN", "SANDBOX", "PIPELINE"},
	} {
		if got := enum.Members(); !slices.Equal(got, want) {
			t.Errorf("%T has %v, want %v", enum, got, want)
		}
	}
}
