package rollouts_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

const everything = `id productId kind targetReleaseId targetAssetRelease { id } target { releaseId assetReleaseId } previousTarget { releaseId assetReleaseId }
	undoesId undoes { id } sourceRun { id } wavesJson guardsJson approvalId approvedBy approvedAt state currentWave requestedBy plannedAt startedAt completedAt
	progressDeadlineSeconds guardIntervalSeconds lastSequence halt { cause message at waveIndex guardName instanceId }
	product { id retirement { keptUntil } activeRollout { id } availableActions { enabled } }
	waitingFor { reason message until guardNames blockedBy { id } } availableActions { mutation enabled disabledReason }
	guards { name min max query onBreach maxAgeSeconds verdict latestReading { value } readings { at observedAt value verdict waveIndex detail } }
	waves { index instanceIdsJson instanceIds promotionIdsJson promotionIds bakeMinutes bakeSeconds state startedAt completedAt bakeStartedAt bakeEndsAt
		bakeRemainingSeconds instanceCounts { total pending healthy unhealthy reverted } instances { instanceId status promotionId message reportedBy reportedAt } }
	events(first: 1000) { nodes { sequence at kind state waveIndex instanceId guardName actor message } } history { nodes { toState actor action reason } }`

func TestSeedHasEveryState(t *testing.T) {
	f := start(t, options{})
	f.Seed(150)
	r := f.operator.Do(`{ rollouts { nodes { `+everything+` } } }`, nil).OK()
	for path, members := range map[string][]string{
		"kind": domain.KindRollback.Members(), "state": domain.Running.Members(), "waves.*.state": domain.WavePending.Members(),
		"waves.*.instances.*.status": domain.InstancePending.Members(), "events.nodes.*.kind": domain.EventPlanned.Members()[:20], // no seeded product has gates
		"guards.*.readings.*.verdict": domain.Passing.Members()[:3],
	} {
		for _, member := range members {
			if !slices.Contains(r.Texts("rollouts.nodes.*."+path), member) {
				t.Errorf("no %s is %s", path, member)
			}
		}
	}
}

func TestSeedKeepsTheRules(t *testing.T) {
	f := start(t, options{})
	tenant := f.Seed(900)[0]
	var seeded []struct {
		ProductID, RequestedBy, ApprovedBy string
		State                              domain.RolloutState
		LastSequence                       int
		StartedAt, CompletedAt             *time.Time
		Events                             struct{ Nodes []domain.RolloutEvent }
		History                            struct {
			Nodes []struct{ ToState domain.RolloutState }
		}
	}
	f.operator.Do(`{ rollouts(first: 1000) { nodes { `+everything+` } } }`, nil).OK().Decode("rollouts.nodes", &seeded)
	nextStart := map[string]time.Time{}
	for _, r := range seeded {
		events := r.Events.Nodes
		r.History.Nodes = slices.DeleteFunc(r.History.Nodes, func(entry struct{ ToState domain.RolloutState }) bool { return entry.ToState == "" })
		if len(events) != r.LastSequence || events[0].State != r.State || r.History.Nodes[0].ToState != r.State || events[0].At.After(tenant.Span.End) ||
			!slices.IsSortedFunc(events, func(a, b domain.RolloutEvent) int { return b.At.Compare(a.At) }) {
			t.Errorf("the events and history do not lead to the rollout: %+v", r)
		}
		if r.ApprovedBy == r.RequestedBy || r.State.IsFinal() != (r.CompletedAt != nil) {
			t.Errorf("breaks a rule: %+v", r)
		}
		if r.StartedAt != nil {
			if next, followed := nextStart[r.ProductID]; followed && (r.CompletedAt == nil || r.CompletedAt.After(next)) {
				t.Errorf("overlaps the product's next rollout: %+v", r)
			}
			nextStart[r.ProductID] = *r.StartedAt
		}
	}
	if due, err := store.From[domain.Status](f.DB.AcrossTenants()).Where(store.Le("DueAt", tenant.Horizon)).Count(t.Context()); due > 0 || err != nil {
		t.Errorf("%d rollouts would change before the horizon; error %v", due, err)
	}
}

func TestCommandsWorkOnSeededRollouts(t *testing.T) {
	f := start(t, options{})
	f.Seed(60)
	for _, step := range []string{"APPROVED Start", "AWAITING_APPROVAL Approve", "PAUSED Resume", "HALTED RollBack", "ROLLING_BACK Abort", "COMPLETED Undo"} {
		state, verb, _ := strings.Cut(step, " ")
		id := f.operator.Do(`{ rollouts(filter: {states: [`+state+`]}) { nodes { id } } }`, nil).Text("rollouts.nodes.0.id")
		rollout{f, id}.do(verb)
	}
}

func TestStatementsDoNotGrowWithThePage(t *testing.T) {
	f := start(t, options{})
	f.Seed(300)
	count := func(first int) int {
		fewest := 1000 // timing can split a batch
		for range 5 {
			fewest = min(fewest, len(f.Statements(func() {
				f.operator.Do(`query($n: Int) { rollouts(first: $n) { nodes { waves { state } sourceRun { rollouts { nodes { id } } } } } }`, vars{"n": first}).OK()
			})))
		}
		return fewest
	}
	if few, many := count(2), count(20); few != 4 || many != few {
		t.Errorf("%d statements for 2 rollouts, and %d for 20; want 4", few, many)
	}
}

func TestFiltersAndOrder(t *testing.T) {
	f := start(t, options{})
	rejected := f.plan(nil).do("Reject")
	done := f.running(vars{"sourceRunId": release2}).healthy("a", "b", "c")
	f.Clock.Advance(time.Hour)
	asset := f.running(vars{"productId": "agents", "kind": "ASSET_RELEASE", "targetReleaseId": nil, "targetAssetReleaseId": "agent@2"})
	waiting := f.plan(vars{"targetReleaseId": release2})
	for list, want := range map[string][]rollout{
		`rollouts`: {waiting, asset, done, rejected},
		`rollouts(filter: {states: [COMPLETED, REJECTED]})`:                                      {done, rejected},
		`rollouts(filter: {kinds: [ASSET_RELEASE]})`:                                             {asset},
		`rollouts(filter: {productId: "shop"})`:                                                  {waiting, done, rejected},
		`rollouts(filter: {sourceRunId: "` + release2 + `"})`:                                    {done},
		`rollouts(filter: {targetReleaseId: "` + release2 + `"})`:                                {waiting},
		`rollouts(filter: {targetAssetReleaseId: "agent@2"})`:                                    {asset},
		`rollouts(filter: {approvalId: "` + done.read("approvalId").Text("r.approvalId") + `"})`: {done},
		`rollouts(filter: {during: {to: ` + f.after(0) + `}})`:                                   {done, rejected},
	} {
		var ids []string
		for _, r := range want {
			ids = append(ids, r.id)
		}
		if got := f.operator.Do(`{ l: `+list+` { nodes { id } } }`, nil).OK().Texts("l.nodes.*.id"); !slices.Equal(got, ids) {
			t.Errorf("%s: got %v, want %v", list, got, ids)
		}
	}
	f.operator.Do(`{ assetRelease(id: "agent@2") { rollouts { totalCount } } run(id: "`+release2+`") { rollouts { totalCount } } }`, nil).
		Want("assetRelease.rollouts.totalCount", "1").Want("run.rollouts.totalCount", "1")
	f.operator.Do(`{ rollouts(filter: {sourceRunId: "7"}) { totalCount } }`, nil).Failed("BAD_USER_INPUT")
}
