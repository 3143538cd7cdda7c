package rollouts_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/rollouts"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

type (
	vars    = gqltest.Vars
	options = subgraphtest.Options
)

const (
	userErrors = `userErrors { code field message }`
	outline    = `id state currentWave lastSequence waves { state } waitingFor { reason message until guardNames } halt { cause message }`

	release1 = "11111111-1111-4111-8111-111111111111"
	release2 = "22222222-2222-4222-8222-222222222222"
)

// fleet is a subgraph, with the callers of one tenant.
type fleet struct {
	*subgraphtest.Subgraph
	t                            testing.TB
	operator, approver, deployer subgraphtest.Client
}

func start(t testing.TB, o options) fleet {
	return fleet{Subgraph: subgraphtest.Start(t, rollouts.New(), o), t: t}.of("acme")
}

func (f fleet) of(tenant string) fleet {
	f.operator = f.As(tenant, "oncall-1", "operator")
	f.approver = f.As(tenant, "approver-1", "approver")
	f.deployer = f.As(tenant, "release-bot", "deployer")
	return f
}

func (f fleet) replica() fleet { return start(f.t, options{URL: f.URL, Clock: f.Clock}) }

// waves plans one wave for each list of instances, which spaces separate.
func waves(bakeMinutes int, lists ...string) (planned []vars) {
	for _, list := range lists {
		planned = append(planned, vars{"instanceIds": append([]string{}, strings.Fields(list)...), "bakeMinutes": bakeMinutes})
	}
	return planned
}

func (f fleet) tryPlan(changes vars) *gqltest.Response {
	input := vars{"productId": "shop", "kind": "PRODUCT_RELEASE", "targetReleaseId": release1, "waves": waves(0, "a", "b c")}
	maps.Copy(input, changes)
	return f.operator.Do(`mutation($input: RolloutPlanInput!) { m: rolloutPlan(input: $input) { rollout { `+outline+` } `+userErrors+` } }`, vars{"input": input})
}

// rollout is one rollout, as a fleet's callers see it.
type rollout struct {
	fleet
	id string
}

func (f fleet) plan(changes vars) rollout {
	f.t.Helper()
	return rollout{f, f.tryPlan(changes).OK().Text("m.rollout.id")}
}

func (f fleet) running(changes vars) rollout {
	f.t.Helper()
	return f.plan(changes).do("Approve", "Start")
}

func (r rollout) on(f fleet) rollout { return rollout{f, r.id} }

func (r rollout) tryAs(c subgraphtest.Client, verb string) *gqltest.Response {
	return c.Do(`mutation($id: ID!) { m: rollout`+verb+`(id: $id, reason: "because") { rollout { `+outline+` } `+userErrors+` } }`, vars{"id": r.id})
}

func (r rollout) try(verb string) *gqltest.Response {
	if verb == "Approve" || verb == "Reject" {
		return r.tryAs(r.approver, verb)
	}
	return r.tryAs(r.operator, verb)
}

func (r rollout) do(verbs ...string) rollout {
	r.t.Helper()
	for _, verb := range verbs {
		r.try(verb).OK()
	}
	return r
}

func (r rollout) report(kind string, input vars) *gqltest.Response {
	return r.deployer.Do(fmt.Sprintf(`mutation($id: ID!, $input: %sReportInput!) { m: rollout%[1]sReport(id: $id, input: $input) { rollout { %s } %s } }`,
		kind, outline, userErrors), vars{"id": r.id, "input": input})
}

func (r rollout) instance(id string, healthy, reverted bool) *gqltest.Response {
	return r.report("Instance", vars{"instanceId": id, "healthy": healthy, "reverted": reverted})
}

func (r rollout) healthy(ids ...string) rollout {
	r.t.Helper()
	for _, id := range ids {
		r.instance(id, true, false).OK()
	}
	return r
}

func (r rollout) reverted(ids ...string) rollout {
	r.t.Helper()
	for _, id := range ids {
		r.instance(id, true, true).OK()
	}
	return r
}

func (r rollout) reading(name string, value any) *gqltest.Response {
	return r.report("Guard", vars{"name": name, "value": value})
}

func (r rollout) read(fields string) *gqltest.Response {
	r.t.Helper()
	return r.operator.Do(`query($id: ID!) { r: rollout(id: $id) { `+fields+` } }`, vars{"id": r.id}).OK()
}

// standing is the rollout's state, its waves' states, and what it waits for.
func (r rollout) standing() string {
	r.t.Helper()
	got := r.read(outline)
	return strings.Join(slices.Concat(got.Texts("r.state"), got.Texts("r.waves.*.state"), got.Texts("r.waitingFor.reason")), " ")
}

func (r rollout) is(want string) rollout {
	r.t.Helper()
	if got := r.standing(); got != want {
		r.t.Fatalf("the rollout is %q, want %q", got, want)
	}
	return r
}

// becomes waits for the background work, by following the rollout's events.
func (r rollout) becomes(want string) rollout {
	r.t.Helper()
	stream := r.watch(nil)
	defer stream.Close()
	for stream.Next(); r.standing() != want; {
		stream.Next()
	}
	return r
}

func (r rollout) watch(afterSequence any) *gqltest.Stream {
	return r.operator.Subscribe(`subscription($id: ID!, $after: Int) { p: rolloutProgress(id: $id, afterSequence: $after) {
		event { sequence kind state } rollout { state currentWave lastSequence waves { index state } } } }`, vars{"id": r.id, "after": afterSequence})
}

func (r rollout) kinds() []string {
	kinds := r.read(`events(first: 1000) { nodes { kind } }`).Texts("r.events.nodes.*.kind")
	slices.Reverse(kinds)
	return kinds
}

func (f fleet) after(d time.Duration) string {
	return fmt.Sprintf("%q", f.Clock.Now().Add(d).Format(time.RFC3339))
}

func wantWords(t testing.TB, got []string, want string) {
	t.Helper()
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("got %v, want %v", got, strings.Fields(want))
	}
}

func TestCodesNeverChange(t *testing.T) {
	for enum, want := range map[graph.Enum]string{
		domain.KindRollback:    "PRODUCT_RELEASE ASSET_RELEASE ROLLBACK",
		domain.Running:         "AWAITING_APPROVAL APPROVED RUNNING PAUSED HALTED COMPLETED ABORTED ROLLING_BACK ROLLED_BACK REJECTED",
		domain.WavePending:     "PENDING DEPLOYING BAKING SUCCEEDED FAILED SKIPPED ROLLING_BACK ROLLED_BACK",
		domain.InstancePending: "PENDING HEALTHY UNHEALTHY REVERTED REVERT_FAILED",
		domain.Passing:         "PASSING BREACHED STALE NO_DATA",
		domain.EventPlanned: `PLANNED APPROVED REJECTED STARTED PAUSED RESUMED HALTED ABORTED COMPLETED ROLLING_BACK ROLLED_BACK WAVE_DEPLOYING
			WAVE_BAKING WAVE_BAKED WAVE_SUCCEEDED WAVE_FAILED WAVE_ROLLING_BACK WAVE_ROLLED_BACK INSTANCE_REPORTED GUARD_READ GATE_OVERRIDDEN GATES_UNJUDGED`,
	} {
		wantWords(t, enum.Members(), want)
	}
}
