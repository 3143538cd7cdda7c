package crashes_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

type fault struct {
	name  string
	spoil spoiler
	// says is in the error of a query.
	says string
	// hangs needs a short timeout. entitiesOnly spares root fields and mutations.
	hangs, entitiesOnly bool
}

const shortTimeout = "200ms"

var faults = []fault{
	{name: "refuses", says: "cannot be reached"},
	{name: "resets", spoil: reset, says: "connection was lost"},
	{name: "resets midway", spoil: midway(reset), says: "connection was lost"},
	{name: "HTML 502", spoil: badGateway, says: "HTTP 502"},
	{name: "cut-off JSON", spoil: cutOff, says: "JSON"},
	{name: "short _entities", spoil: dropEntity, says: "entities", entitiesOnly: true},
	{name: "hangs", spoil: hang, says: "did not answer within " + shortTimeout, hangs: true},
	{name: "hangs midway", spoil: midway(hang), says: "did not answer within " + shortTimeout, hangs: true},
}

// everyService has a root field and an entity's field of each service, under the service's name.
// The runs come from a list of a healthy one.
const everyService = `{
	capacity: workerPools { nodes { id } } compute: computePools { nodes { id } } tools: invocations(first: 3) { nodes { id } }
	pipelines: proposals(first: 3) { nodes { id } } rollouts: rollouts(filter: {states: [COMPLETED]}) { nodes { id } }
	healthy: %s(first: 20) { nodes { run { id
		capacity: leases { nodes { id } } compute: placements { nodes { id } } tools: invocations { nodes { id } }
		pipelines: proposals { nodes { id } } rollouts: rollouts { nodes { id } } } } } }`

// creations has for each service a mutation that everyService does not show. %[1]q is its idempotency key.
var creations = map[string]string{
	"capacity":  `quotaSet(input: {idempotencyKey: %[1]q, projectId: %[1]q, concurrentRuns: 1}) { it: quota`,
	"compute":   `placementDecide(input: {idempotencyKey: %[1]q, deploymentId: "d", model: "m", vramGb: 1}) { it: placement`,
	"tools":     `toolRegister(input: {idempotencyKey: %[1]q, toolId: %[1]q, version: "1", releaseId: "r", kind: CLI, sideEffectClass: READ, inputSchema: {type: "object"}}) { it: tool`,
	"pipelines": `webhookEndpointCreate(input: {idempotencyKey: %[1]q, projectId: "p", system: GITHUB}) { it: endpoint`,
	"rollouts": `rolloutPlan(input: {idempotencyKey: %[1]q, productId: %[1]q, kind: ASSET_RELEASE, targetAssetReleaseId: "r",
		waves: [{instanceIds: ["a"], bakeMinutes: 0}]}) { it: rollout`,
}

func TestAnOutageCostsOnlyThatSubgraphsFields(t *testing.T) {
	if rig.Soak(true, false) {
		dbtest.Need(t, ddl.SQLite) // the database has little part in this, so the quick form runs on one
	}
	installation := rig.New(t)
	installation.Run("seed", "--runs", "12")
	f := installation.StartFederation()
	f.Gateway.Stop()
	// Each gateway sees one subgraph fail, so the five can be tried at once.
	var services sync.WaitGroup
	defer services.Wait()
	for _, service := range rig.Specified {
		p := startProxy(t, f.Subgraphs[service].URL)
		// Only a hang gets the short timeout, which a busy machine could pass with any other fault.
		start := func(timeout string) *rig.Process {
			config := fmt.Sprintf("subgraphs: {%s: {url: 'http://%s/graphql', timeout: %s%s}}",
				service, p.address, timeout, rig.Soak(", retries: 1, breaker_cooldown: 20ms", ""))
			return installation.Start("gateway", "--supergraph", f.Supergraph, "--config", installation.File("gateway.yaml", config))
		}
		clients := map[bool]rig.Client{false: start("30s").Admin("acme"), true: start(shortTimeout).Admin("acme")}
		services.Go(func() {
			for i, fault := range faults {
				t.Run(service+" "+fault.name, func(t *testing.T) {
					o := outage{fault: fault, t: t, service: service, proxy: p, client: clients[fault.hangs]}
					o.client.T = t
					o.run(fmt.Sprint("fault-", i))
				})
			}
		})
	}
}

// outage is one fault of one subgraph.
type outage struct {
	fault
	t       *testing.T
	service string
	proxy   *proxy
	client  rig.Client
}

func (o outage) run(prefix string) {
	healthy := o.untilOK(o.query)
	o.proxy.become(o.spoil)
	defer o.proxy.become(relay)

	keys, outcomes := make([]string, rig.Soak(4, 30)), make([]any, rig.Soak(4, 30))
	mutate := func(i int) {
		if keys[i] = fmt.Sprintf("%s-caller-%03d", prefix, i); !o.entitiesOnly {
			outcomes[i] = o.wantFailed(o.create(keys[i]))
		}
	}
	// The first caller meets the fault itself. The crowd after it opens the circuit breaker.
	if message := o.wantPartial(healthy, o.query()); !strings.Contains(message, o.says) {
		o.t.Errorf("%q does not say %q", message, o.says)
	}
	mutate(0)
	var crowd sync.WaitGroup
	for i := 1; i < len(keys); i++ {
		crowd.Go(func() { o.wantPartial(healthy, o.query()) })
		crowd.Go(func() { mutate(i) })
	}
	crowd.Wait()

	o.proxy.become(relay)
	o.untilOK(o.query).Want("", string(graph.EncodeJSON(healthy.Data)))
	if o.entitiesOnly {
		return
	}
	// On a busy machine, a short timeout can pass before the request has left.
	if want := map[bool]string{true: "NOT_SENT", false: "UNKNOWN"}[o.spoil == nil]; outcomes[0] != want && !o.hangs {
		o.t.Errorf("the first mutation's outcome is %v, want %s", outcomes[0], want)
	}
	for i, key := range keys {
		most, known := map[any]int{"NOT_SENT": 0, "UNKNOWN": 1}[outcomes[i]]
		if sent := o.proxy.count(key); !known || sent > most || (sent < most && !o.hangs) {
			o.t.Errorf("a mutation with the outcome %v was sent %d times", outcomes[i], sent)
		}
		// With its key, the client can send it again whatever the outcome.
		o.untilOK(func() *gqltest.Response { return o.create(key) }).Want("m.it.history.totalCount", "1")
	}
}

func (o outage) query() *gqltest.Response {
	list := "leases"
	if o.service == "capacity" {
		list = "proposals"
	}
	return o.client.Do(fmt.Sprintf(everyService, list), nil)
}

func (o outage) create(key string) *gqltest.Response {
	return o.client.Do("mutation { m: "+fmt.Sprintf(creations[o.service], key)+" { history { totalCount } } "+userErrors+" } }", nil)
}

func (o outage) untilOK(send func() *gqltest.Response) (r *gqltest.Response) {
	rig.Eventually(o.t, "the gateway has recovered", func() bool {
		r = send()
		return len(r.Errors) == 0
	})
	return r.OK()
}

// wantNamed checks that there are errors, each of which names the subgraph and not its address.
func (o outage) wantNamed(r *gqltest.Response) (message string) {
	message = r.Failed("UNAVAILABLE")
	for _, err := range r.Errors {
		if err.Extensions["service"] != o.service || !strings.Contains(err.Message, o.service) || strings.Contains(err.Message, "127.0.0.1") {
			o.t.Fatalf("got the error %q with %v", err.Message, err.Extensions)
		}
	}
	return message
}

// wantPartial checks that the data is the healthy data, less the subgraph's fields.
func (o outage) wantPartial(healthy, r *gqltest.Response) (message string) {
	want := without(healthy.Data, o.service).(map[string]any)
	if o.entitiesOnly {
		want[o.service] = healthy.Get(o.service)
	}
	return o.wantNamed(r.Want("", string(graph.EncodeJSON(want))))
}

func (o outage) wantFailed(r *gqltest.Response) (outcome any) {
	o.wantNamed(r.Want("m", "null"))
	return r.Errors[0].Extensions["outcome"]
}

// without copies a JSON value, with null for every field of that name.
func without(value any, name string) any {
	switch value := value.(type) {
	case map[string]any:
		object := map[string]any{}
		for key, field := range value {
			if object[key] = nil; key != name {
				object[key] = without(field, name)
			}
		}
		return object
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = without(item, name)
		}
		return list
	}
	return value
}
