package rollouts_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// insert adds a rollout with one wave by plain SQL. Its product is named after its id.
func (f fleet) insert(n, state, waveState int, guards, instances string) rollout {
	id := fmt.Sprintf("0A000000-0000-4000-8000-%012d", n)
	dbtest.Exec(f.t, f.URL, fmt.Sprintf(`INSERT INTO "Rollouts" ("RolloutId", "TenantId", "ProductId", "Kind", "TargetAssetReleaseId", "WavesJson", "GuardsJson", "State", "RequestedBy", "StartedAt")
		VALUES ('%s', 'acme', 'p%d', 2, 'agent@1', 'not json', '%s', %d, 'legacy', '2026-01-01T12:00:00+05:45')`, id, n, guards, state),
		fmt.Sprintf(`INSERT INTO "RolloutWaves" VALUES ('%s', 0, 'acme', '%s', '[]', 0, %d, NULL, NULL)`, id, instances, waveState))
	return rollout{f, strings.ToLower(id)}
}

func (r rollout) set(table, assignment string) {
	dbtest.Exec(r.t, r.URL, fmt.Sprintf(`UPDATE %q SET %s WHERE "RolloutId" = '%s'`, table, assignment, r.id))
}

func inBothModes(t *testing.T, test func(t *testing.T, f fleet)) {
	t.Run("owner", func(t *testing.T) { test(t, start(t, options{})) })
	t.Run("attached", func(t *testing.T) {
		url := dbtest.URL(t)
		dbtest.Specified(t, url, "rollouts")
		test(t, start(t, options{URL: url, Attach: true}))
	})
}

func TestAnotherApplicationsRowsCanBeRead(t *testing.T) {
	inBothModes(t, func(t *testing.T, f fleet) {
		f.RunWork()
		f.insert(1, 99, 99, `{"errorRate": 1}`, `{"ring": 0}`).read(everything).
			Want("r.state", `"UNKNOWN"`).Want("r.startedAt", `"2026-01-01T06:15:00Z"`).Want("r.wavesJson", `"not json"`).Want("r.guards", "null").
			Want("r.waitingFor", "null").Want("r.lastSequence", "null").Want("r.waves.0.instanceIds", "null").Want("r.waves.0.instances", "null")
		f.insert(2, 3, 3, `[{"name": "g", "max": 1}]`, `["a"]`).is("RUNNING BAKING BAKE").read(everything).
			Want("r.guards.0.verdict", "null").Want("r.waves.0.instanceIds", `["a"]`).Want("r.waves.0.bakeEndsAt", "null")
	})
}

func TestPlainSQLReachesSubscribers(t *testing.T) {
	inBothModes(t, func(t *testing.T, f fleet) {
		r := f.insert(1, 3, 2, `[]`, `["a"]`)
		progress, changes := r.watch(0), f.changes(nil)
		want := func(state, wave string) {
			t.Helper()
			for _, stream := range []*gqltest.Stream{progress, changes} {
				stream.Next().OK().Want("p.event", "null").Want("p.rollout.state", state).Want("p.rollout.waves.0.state", wave)
			}
		}
		want(`"RUNNING"`, `"DEPLOYING"`)
		r.set("RolloutWaves", `"State" = 4`)
		want(`"RUNNING"`, `"SUCCEEDED"`)
		r.set("Rollouts", `"State" = 6`)
		want(`"COMPLETED"`, `"SUCCEEDED"`)
		if rest := progress.Rest(); len(rest) > 0 {
			t.Errorf("got %v after the final state", rest)
		}

		bornFinished := f.insert(2, 7, 5, `[]`, `["a"]`)
		bornFinished.set("Rollouts", `"CompletedAt" = '`+f.Clock.Now().Format(time.RFC3339)+`'`)
		changes.Next().Want("p.rollout.id", fmt.Sprintf("%q", bornFinished.id))
	})
}

func TestPlainSQLOnOurOwnRolloutIsASnapshot(t *testing.T) {
	r := start(t, options{}).running(nil)
	stream := r.watch(nil)
	stream.Next()
	r.set("Rollouts", `"State" = 4`)
	stream.Next().Want("p.event", "null").Want("p.rollout.state", `"PAUSED"`)
	r.do("Resume")
	wantEvents(t, take(stream, 1), 5, 5)
}

func TestCommandsOnAnotherApplicationsRows(t *testing.T) {
	f := start(t, options{})
	f.insert(1, 1, 1, `{}`, `["a"]`).do("Approve", "Start").healthy("a").is("COMPLETED SUCCEEDED")
	f.insert(2, 3, 2, `[]`, `["a"]`).do("RollBack").reverted("a").is("ROLLED_BACK ROLLED_BACK")
	f.insert(3, 99, 1, `[]`, `["a"]`).try("Abort").Refused("WRONG_STATE", "id")
	for i, odd := range [][2]string{{`{"errorRate": 1}`, `["a"]`}, {`[]`, `[1]`}, {`[]`, `[]`}, {`[null]`, `["a"]`}} {
		r := f.insert(4+i, 3, 2, odd[0], odd[1])
		r.instance("a", true, false).Refused("WRONG_STATE", "id")
		r.try("RollBack").Refused("WRONG_STATE", "id")
		r.do("Abort").is("ABORTED FAILED")
	}
}

func TestOneBadRowHoldsUpNoOther(t *testing.T) {
	f := start(t, options{})
	baking := func(product string) rollout {
		return f.running(vars{"productId": product, "waves": waves(1, "a")}).healthy("a")
	}
	odd, clashing, foreign, good := baking("odd"), baking("clashing"), f.insert(1, 3, 3, `[]`, `["a"]`), baking("good")
	odd.set("Rollouts", `"CurrentWave" = 7`)
	clashing.set("RolloutStatuses", `"LastSequence" = 1`)
	f.Clock.Advance(time.Hour)
	f.RunWork()
	good.becomes("COMPLETED SUCCEEDED")
	odd.is("RUNNING BAKING")
	foreign.is("RUNNING BAKING BAKE").read("lastSequence").Want("r.lastSequence", "null")
}

func (f fleet) product(tenant, verb, id string) *gqltest.Response {
	return f.Admin(tenant).Do(`mutation($id: String!) { m: product`+verb+`(productId: $id) { product { retirement { keptUntil } history { totalCount } } `+userErrors+` } }`, vars{"id": id})
}

func TestRetiringAProduct(t *testing.T) {
	f := start(t, options{})
	r := f.plan(nil)
	f.product("globex", "Retire", "shop").Refused("NOT_FOUND", "productId")
	f.product("acme", "Retire", "shop").Refused("WRONG_STATE", "productId")
	r.do("Abort")
	for range 2 {
		f.product("acme", "Retire", "shop").OK().Want("m.product", `{"retirement": {"keptUntil": "2033-03-02T09:00:00Z"}, "history": {"totalCount": 1}}`)
		f.Clock.Advance(time.Hour)
	}
	f.tryPlan(nil).Refused("WRONG_STATE", "input.productId")
	f.product("acme", "Reinstate", "shop").OK().Want("m.product.retirement", "null")
	f.plan(nil)
}

func rowsOf[T store.Row](f fleet) int {
	count, err := store.From[T](f.DB.AcrossTenants()).Count(f.t.Context())
	if err != nil {
		f.t.Fatal(err)
	}
	return count
}

func TestPurgeRemovesExactlyWhatIsDue(t *testing.T) {
	f := start(t, options{})
	rows := func() string {
		return fmt.Sprint(rowsOf[domain.Rollout](f), rowsOf[domain.RolloutWave](f), rowsOf[domain.Status](f), rowsOf[domain.WaveStatus](f),
			rowsOf[domain.RolloutInstance](f), rowsOf[domain.RolloutEvent](f), rowsOf[domain.RolloutGuardReading](f),
			rowsOf[domain.RolloutProductRetirement](f), rowsOf[command.HistoryEntry](f))
	}
	finish := func(f fleet, product string) {
		r := f.running(vars{"productId": product, "idempotencyKey": product, "guards": []vars{{"name": "g", "max": 1}}}).healthy("a")
		r.reading("g", 0).OK()
		r.do("Abort")
	}
	finish(f, "in-use")
	finish(f.of("globex"), "p1")
	finish(f, "retired-later")
	f.Clock.Advance(time.Second)
	f.product("acme", "Retire", "retired-later").OK()
	f.Clock.Advance(-time.Second)
	kept := rows()

	finish(f, "p1")
	f.product("acme", "Retire", "p1").OK()
	all := rows()
	f.Clock.Advance(f.Clock.Now().AddDate(7, 0, 0).Sub(f.Clock.Now()) + time.Second)
	for _, step := range []struct {
		dryRun bool
		purged int
		left   string
	}{{true, 1, all}, {false, 1, kept}, {false, 0, kept}} {
		if purged, err := f.Service.Purge(t.Context(), f.DB, step.dryRun); err != nil || purged[0].Rows != step.purged || rows() != step.left {
			t.Errorf("%+v: purged %v, left %s, error %v", step, purged, rows(), err)
		}
	}
	f.plan(vars{"productId": "p1", "idempotencyKey": "p1"})
}
