package rollouts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

func shares(instances string, percents ...int) vars {
	var percentages []vars
	for _, percent := range percents {
		percentages = append(percentages, vars{"percent": percent, "bakeMinutes": 0, "bakeSeconds": 90})
	}
	return vars{"waves": nil, "instanceIds": strings.Fields(instances), "percentages": percentages}
}

func guarded(guards ...vars) vars { return vars{"guards": guards} }

func TestABadPlanIsRefusedAndStoresNothing(t *testing.T) {
	var manyGuards []vars
	for i := range 100 {
		manyGuards = append(manyGuards, vars{"name": fmt.Sprint("guard-", i), "max": 1})
	}
	f := start(t, options{})
	for _, c := range []struct {
		changes     vars
		field, says string
	}{
		{vars{"waves": waves(0, "a b", "c a")}, "waves.1.instanceIds.1", `overlaps wave 0, which already has the instance "a"`},
		{vars{"waves": waves(0, "a a")}, "waves.0.instanceIds.1", "repeats"},
		{vars{"waves": waves(0, "a", "")}, "waves.1.instanceIds", "must not be empty"},
		{vars{"waves": waves(0, strings.Repeat("😀", 129))}, "waves.0.instanceIds.0", "at most 256"},
		{vars{"waves": nil}, "waves", "at least one wave"},
		{vars{"waves": waves(-1, "a")}, "waves.0.bakeMinutes", "at least 0"},
		{vars{"waves": waves(1<<31-1, "a")}, "waves.0.bakeMinutes", "at most 43200"},
		{vars{"waves": []vars{{"instanceIds": []string{"a"}, "bakeMinutes": 1, "bakeSeconds": 5}}}, "waves.0.bakeSeconds", "replaces bakeMinutes"},
		{vars{"targetAssetReleaseId": "agent@1"}, "targetAssetReleaseId", "exactly one target"},
		{vars{"targetReleaseId": nil}, "targetReleaseId", "exactly one target"},
		{vars{"targetReleaseId": "v2"}, "targetReleaseId", "GUID"},
		{vars{"kind": "ASSET_RELEASE"}, "kind", "needs targetAssetReleaseId"},
		{vars{"kind": "UNKNOWN"}, "kind", "must be one of"},
		{vars{"productId": "a\x00b"}, "productId", "NUL"},
		{vars{"productId": strings.Repeat("p", 129)}, "productId", "at most 128"},
		{vars{"progressDeadlineSeconds": 0}, "progressDeadlineSeconds", "at least 1"},
		{vars{"instanceIds": []string{"z"}}, "waves", "cannot be given with"},
		{shares("a b c", 10, 20, 100), "percentages.1.percent", "empty wave"},
		{shares("a b c", 50, 50), "percentages.1.percent", "must be above"},
		{shares("a b c", 50), "percentages", "end at 100"},
		{shares("a b a", 100), "instanceIds.2", "repeats"},
		{guarded(vars{"name": "g"}), "guards.0", "needs min, max or both"},
		{guarded(vars{"name": "g", "min": 2, "max": 1}), "guards.0.min", "above max"},
		{guarded(vars{"name": "g", "max": "NaN"}), "guards.0.max", "finite"},
		{guarded(vars{"name": "g", "max": 1}, vars{"name": "g", "max": 2}), "guards.1.name", "repeats"},
		{guarded(vars{"name": "g", "max": 1, "query": "up"}), "guards.0.query", "needs a Prometheus"},
		{guarded(manyGuards...), "guards", "must fit 2000 characters"},
	} {
		if message := f.tryPlan(c.changes).Refused("INVALID", "input."+c.field); !strings.Contains(message, c.says) {
			t.Errorf("%s: got %q, want it to say %q", c.field, message, c.says)
		}
	}
	if stored, err := store.From[domain.Rollout](f.DB.AcrossTenants()).Count(t.Context()); stored > 0 || err != nil {
		t.Errorf("%d rollouts were stored; error %v", stored, err)
	}
}

func TestPercentagesRoundUp(t *testing.T) {
	start(t, options{}).plan(shares("a b c d e f g", 1, 50, 100)).read(`waves { instanceIds bakeMinutes bakeSeconds }`).Want("r.waves", `[
		{"instanceIds": ["a"], "bakeMinutes": 1, "bakeSeconds": 90}, {"instanceIds": ["b", "c", "d"], "bakeMinutes": 1, "bakeSeconds": 90},
		{"instanceIds": ["e", "f", "g"], "bakeMinutes": 1, "bakeSeconds": 90}]`)
}

func TestAPlanCanBeSentAgain(t *testing.T) {
	f := start(t, options{})
	if first, again := f.plan(vars{"idempotencyKey": "k"}), f.plan(vars{"idempotencyKey": "k"}); first.id != again.id {
		t.Errorf("one key made %s and %s", first.id, again.id)
	}
	f.tryPlan(vars{"idempotencyKey": "k", "productId": "other"}).Refused("CONFLICT", "input.idempotencyKey")
}

func TestUndoingACompletedRollout(t *testing.T) {
	f := start(t, options{})
	first := f.running(nil).healthy("a", "b", "c")
	first.try("Undo").Refused("WRONG_STATE", "id")
	second := f.running(vars{"targetReleaseId": release2}).healthy("a", "b", "c")
	first.try("Undo").Refused("CONFLICT", "id")

	undo := rollout{f, second.try("Undo").OK().Text("m.rollout.id")}.is("AWAITING_APPROVAL PENDING PENDING APPROVAL")
	undo.read(`kind targetReleaseId previousTarget { releaseId } undoes { id } waves { instanceIds }`).Want("r", fmt.Sprintf(`{"kind": "ROLLBACK",
		"targetReleaseId": %q, "previousTarget": {"releaseId": %q}, "undoes": {"id": %q}, "waves": [{"instanceIds": ["b", "c"]}, {"instanceIds": ["a"]}]}`,
		release1, release2, second.id))
	second.read(`undoneBy { id }`).Want("r.undoneBy.id", fmt.Sprintf("%q", undo.id))
	second.try("Undo").Refused("CONFLICT", "id")
	undo.do("Reject")
	second.read(`undoneBy { id }`).Want("r.undoneBy", "null")
	second.try("Undo").OK()
	f.plan(vars{"kind": "ROLLBACK"}).read(`undoesId`).Want("r.undoesId", fmt.Sprintf("%q", second.id))
}
