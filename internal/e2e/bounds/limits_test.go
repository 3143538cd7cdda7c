package bounds_test

import (
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func TestMain(m *testing.M) { rig.Main(m) }

const capMB = 512

// capped starts a server with the soft limit that it sets itself in a container of capMB, and fails
// the test if it ever held more than the container would have let it.
func capped(t *testing.T, r *rig.Rig, args ...string) *rig.Process {
	r.Env = []string{fmt.Sprint("GOMEMLIMIT=", capMB*1_000_000/4*3)}
	p := r.Start(args...)
	t.Cleanup(func() {
		peak := rig.UsageOf(t, p.PID()).PeakMB
		if t.Logf("peak: %.0f MB", peak); peak > capMB {
			t.Errorf("the server held more than %d MB", capMB)
		}
	})
	return p
}

func repeat(count int, format string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.NewReplacer("#+1", fmt.Sprint(i+1), "#", fmt.Sprint(i)).Replace(format))
	}
	return all.String()
}

// nestedPages goes from placements to their pool and back, and ends with a selection of a Placement.
func nestedPages(levels int, last string) string {
	return `{ ` + repeat(levels-1, `placements(first: 1000) { nodes { chosenPool { `) + `placements(first: 1000) { nodes { ` + last + ` } }` + repeat(levels-1, ` } } }`) + ` }`
}

// excess is an operation, and the setting that must refuse it.
type excess struct {
	name, setting, query string
	variables            gqltest.Vars
}

var excesses = []excess{
	{"a long variable", "body_bytes", `query($id: ID!) { project(id: $id) { id } }`, gqltest.Vars{"id": strings.Repeat("x", 9<<20)}},
	{"many tokens", "tokens", `{` + repeat(60_000, ` a`) + `}`, nil},
	{"nested lists", "nesting", `{ project(id: ` + repeat(600, `[`) + repeat(600, `]`) + `) { id } }`, nil},
	{"a deep query", "depth", nestedPages(40, `id`), nil},
	{"fragments that double at each level", "fields", `{ ...F0 } fragment F60 on Query { __typename }` + repeat(60, ` fragment F# on Query { ...F#+1 ... { ...F#+1 } }`), nil},
	{"fields that double at each level", "fields", `{ computePools { nodes { ...F0 } } } fragment F30 on ComputePool { id }` +
		repeat(30, ` fragment F# on ComputePool { placements { nodes { chosenPool { ...F#+1 } } edges { node { chosenPool { ...F#+1 } } } } }`), nil},
	{"many aliases", "aliases", `{` + repeat(1001, ` a#: viewer { tenant }`) + `}`, nil},
	{"nested pages of 1,000", "objects", nestedPages(4, `id`), nil},
	{"nested pages of 1,000, thirty deep", "objects", nestedPages(30, `id`), nil},
	{"nested pages of 1,000 across services", "objects", `{ leases(first: 1000) { nodes { project { invocations(first: 1000) { nodes { project {
		proposals(first: 1000) { nodes { project { leases(first: 1000) { nodes { id } } } } } } } } } } } }`, nil},
	{"long values many times", "response_bytes", nestedPages(2, repeat(900, ` a#: candidatesJson`)), nil},
	{"short values many times", "response_bytes", nestedPages(2, repeat(900, ` a#: outcome`)), nil},
	{"a type's name many times", "response_bytes", nestedPages(2, repeat(900, ` a#: __typename`)), nil},
	{"links many times", "response_bytes", nestedPages(2, repeat(900, ` a#: chosenPool { id }`)), nil},
	{"errors many times", "response_bytes", nestedPages(2, `chosenPool {`+repeat(900, ` a#: placements(first: -1) { totalCount }`)+`}`), nil},
}

func wantRefusal(t *testing.T, r *gqltest.Response, settings ...string) {
	t.Helper()
	for _, err := range r.Errors {
		for _, setting := range settings {
			if setting = "limits." + setting; err.Extensions["code"] == "LIMIT_EXCEEDED" && err.Extensions["setting"] == setting && strings.Contains(err.Message, setting) {
				return
			}
		}
	}
	t.Errorf("want a refusal that names %v, got %.400s", settings, r)
}

// TestEveryLimitRefusesByName runs at the default limits, but for those that would take minutes to reach.
func TestEveryLimitRefusesByName(t *testing.T) {
	r := rig.New(t)
	r.Run("seed", "--runs", "400")
	p := capped(t, r, "serve")
	c, tried := p.Admin("acme"), map[string]bool{}
	try := func(name, setting string, refuse func(t *testing.T) *gqltest.Response) {
		tried[setting] = true
		t.Run(name, func(t *testing.T) {
			if setting == "objects" || setting == "response_bytes" { // work counts against both at once
				wantRefusal(t, refuse(t), "objects", "response_bytes")
			} else {
				wantRefusal(t, refuse(t), setting)
			}
			c.Do(rig.Question("Board"), nil).OK()
		})
	}
	for _, e := range excesses {
		try(e.name, e.setting, func(*testing.T) *gqltest.Response { return c.Do(e.query, e.variables) })
	}

	try("a long header", "header_bytes", func(t *testing.T) *gqltest.Response {
		return rig.Client{T: t, URL: c.URL, Token: strings.Repeat("x", 65<<10)}.Do(`{ __typename }`, nil)
	})
	try("a long webhook", "webhook_body_bytes", func(t *testing.T) *gqltest.Response {
		id := c.Do(`mutation { webhookEndpointCreate(input: {projectId: "p", system: GITHUB, name: "n"}) { endpoint { id } } }`, nil).OK().Text("webhookEndpointCreate.endpoint.id")
		response, err := http.Post(p.URL+"/webhooks/"+id, "application/json", strings.NewReader(strings.Repeat(" ", 26<<20)))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body) // a cut body does not parse
		return gqltest.Parse(t, body)
	})
	try("many subscriptions on a socket", "socket_subscriptions", func(t *testing.T) *gqltest.Response {
		return dial(t, c).subscribe(201)
	})
	try("many subscriptions of a tenant", "tenant_subscriptions", func(t *testing.T) *gqltest.Response {
		rig.Eventually(t, "earlier subscriptions have ended", func() bool { return metric(t, p, "rungraph_subscriptions_open") == 0 })
		for range 50 {
			dial(t, c).subscribe(200).OK()
		}
		return dial(t, c).subscribe(1)
	})

	try("a slow request", "time", func(t *testing.T) *gqltest.Response {
		hurried := capped(t, r, "serve", "--config", r.File("hurried.yaml", "limits: {time: 5ms, objects: 100000000}"))
		return hurried.Admin("acme").Do(nestedPages(4, `id`), nil)
	})
	try("a flood", "tenant_queue", func(t *testing.T) *gqltest.Response {
		narrow := capped(t, r, "serve", "--config", r.File("narrow.yaml", "limits: {tenant_requests: 1, tenant_queue: 2}")).Admin("acme")
		refusals := make(chan []byte, 50)
		var sending sync.WaitGroup
		for range cap(refusals) {
			sending.Go(func() {
				if status, body, _ := narrow.Post(nestedPages(2, `id`), nil); status == http.StatusTooManyRequests {
					refusals <- body
				}
			})
		}
		sending.Wait()
		close(refusals)
		return gqltest.Parse(t, <-refusals)
	})

	// The first only makes requests wait. The second needs a subscriber's kernel buffers to fill, as
	// TestASubscriberThatStopsReading arranges.
	tried["tenant_requests"], tried["queued_events"] = true, true
	for field := range reflect.TypeFor[limits.Limits]().Fields() {
		if setting := field.Tag.Get("yaml"); !tried[setting] {
			t.Errorf("nothing here passes limits.%s", setting)
		}
	}
}

func TestASubgraphBoundsItsRepresentations(t *testing.T) {
	c := capped(t, rig.New(t), "subgraph", "compute").Admin("acme")
	representations := make([]gqltest.Vars, 190_000) // nearly all that a body can hold
	for i := range representations {
		representations[i] = gqltest.Vars{"__typename": "ComputePool", "id": fmt.Sprintf("%x", i)}
	}
	refusal := c.Do(`query($r: [_Any!]!) { _entities(representations: $r) { __typename } }`, gqltest.Vars{"r": representations}).Failed("LIMIT_EXCEEDED")
	if !strings.Contains(refusal, "GOMEMLIMIT") {
		t.Errorf("the refusal does not name the budget: %s", refusal)
	}
}
