package rollouts_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestFromPlanToCompletion(t *testing.T) {
	f := start(t, options{})
	r := f.plan(nil).is("AWAITING_APPROVAL PENDING PENDING APPROVAL").
		do("Approve").is("APPROVED PENDING PENDING START").
		do("Start").is("RUNNING DEPLOYING PENDING INSTANCES")
	r.instance("b", true, false).Refused("WRONG_STATE", "input.instanceId")
	r.instance("z", true, false).Refused("NOT_FOUND", "input.instanceId")
	r.instance("a", true, true).Refused("WRONG_STATE", "input.reverted")
	r.healthy("a", "a").is("RUNNING SUCCEEDED DEPLOYING INSTANCES")
	for range 2 {
		r.report("Instance", vars{"instanceId": "b", "healthy": true, "promotionId": "p-1"}).OK().
			Want("m.rollout.waitingFor.message", `"Waiting for 1 of 2 instances in wave 1 to be healthy"`)
	}
	r.healthy("c", "c").is("COMPLETED SUCCEEDED SUCCEEDED")
	r.instance("c", false, false).Refused("WRONG_STATE", "id")

	wantWords(t, r.kinds(), `PLANNED APPROVED STARTED WAVE_DEPLOYING INSTANCE_REPORTED WAVE_BAKING WAVE_SUCCEEDED
		WAVE_DEPLOYING INSTANCE_REPORTED INSTANCE_REPORTED WAVE_BAKING WAVE_SUCCEEDED COMPLETED`)
	r.read(`approvedBy waves { promotionIdsJson } history { nodes { actor action toState reason } }`).
		Want("r.approvedBy", `"approver-1"`).Want("r.waves.*.promotionIdsJson", `[[], ["p-1"]]`).Want("r.history.nodes", `[
		{"actor": "system", "action": "complete", "toState": "COMPLETED", "reason": null},
		{"actor": "oncall-1", "action": "rolloutStart", "toState": "RUNNING", "reason": "because"},
		{"actor": "approver-1", "action": "rolloutApprove", "toState": "APPROVED", "reason": "because"},
		{"actor": "oncall-1", "action": "rolloutPlan", "toState": "AWAITING_APPROVAL", "reason": null}]`)
}

func TestEachCommandInEachState(t *testing.T) {
	f, products := start(t, options{}), 0
	for _, c := range []struct{ path, allowed string }{
		{"", "Approve:APPROVED Reject:REJECTED Abort:ABORTED"},
		{"Approve", "Start:RUNNING Abort:ABORTED"},
		{"Approve Start", "Pause:PAUSED RollBack:ROLLING_BACK Abort:ABORTED"},
		{"Approve Start Pause", "Resume:RUNNING RollBack:ROLLING_BACK Abort:ABORTED"},
		{"Approve Start halt", "Resume:RUNNING RollBack:ROLLING_BACK Abort:ABORTED"},
		{"Approve Start RollBack", "Abort:ABORTED"},
		{"Approve Start complete", "Undo:AWAITING_APPROVAL"},
		{"Reject", ""},
		{"Abort", ""},
	} {
		for i, verb := range strings.Fields("Approve Reject Start Pause Resume RollBack Abort Undo") {
			products++
			r := f.plan(vars{"productId": fmt.Sprint("p", products), "waves": waves(0, "a"), "previousReleaseId": release2})
			for step := range strings.FieldsSeq(c.path) {
				if step == "halt" || step == "complete" {
					r.instance("a", step == "complete", false).OK()
				} else {
					r.do(step)
				}
			}
			_, rest, allowed := strings.Cut(c.allowed, verb+":")
			f.Admin("acme").Do(`query($id: ID!) { rollout(id: $id) { availableActions { mutation enabled } } }`, vars{"id": r.id}).
				Want(fmt.Sprint("rollout.availableActions.", i), fmt.Sprintf(`{"mutation": "rollout%s", "enabled": %t}`, verb, allowed))
			if allowed {
				r.try(verb).OK().Want("m.rollout.state", fmt.Sprintf("%q", strings.Fields(rest)[0]))
			} else {
				r.try(verb).Refused("WRONG_STATE", "id")
			}
		}
	}
}

func TestWhoMayDoWhat(t *testing.T) {
	f := start(t, options{})
	r := f.plan(nil)
	r.tryAs(f.As("acme", "oncall-1", "admin"), "Approve").Refused("NOT_ALLOWED", "id")
	r.tryAs(f.operator, "Approve").Failed("FORBIDDEN")
	r.do("Approve").tryAs(f.deployer, "Start").Failed("FORBIDDEN")
	r.do("Start")

	stranger := r.on(f.of("globex"))
	stranger.try("Abort").Refused("NOT_FOUND", "id")
	stranger.instance("a", true, false).Refused("NOT_FOUND", "id")
	stranger.operator.Do(`query($id: ID!, $r: [_Any!]!) { rollout(id: $id) { id } rollouts { totalCount } _entities(representations: $r) { __typename }
		rolloutProduct(id: "shop") { activeRollout { id } } }`, vars{"id": r.id, "r": []vars{{"__typename": "Rollout", "id": r.id}}}).
		Want("", `{"rollout": null, "rollouts": {"totalCount": 0}, "_entities": [null], "rolloutProduct": {"activeRollout": null}}`)
	stranger.running(nil)
	rollout{f, "7"}.try("Abort").Refused("INVALID", "id")
}

func TestOneRolloutOfAProductAtATime(t *testing.T) {
	f := start(t, options{})
	first, second := f.running(nil), f.plan(nil).do("Approve").is("APPROVED PENDING PENDING OTHER_ROLLOUT")
	for _, verb := range []string{"Pause", "RollBack"} {
		first.do(verb)
		if message := second.try("Start").Refused("CONFLICT", "id"); !strings.Contains(message, "already has a rollout under way: "+first.id) {
			t.Errorf("got %q", message)
		}
	}
	first.reverted("a")
	second.do("Start")
}

func TestABakeSurvivesARestartAndLeavesOutPauses(t *testing.T) {
	f := start(t, options{})
	r := f.running(vars{"waves": waves(10, "a", "b")}).healthy("a").is("RUNNING BAKING PENDING BAKE")
	const timers = `waves { bakeEndsAt bakeRemainingSeconds }`
	r.read(timers).Want("r.waves.0", `{"bakeEndsAt": `+f.after(10*time.Minute)+`, "bakeRemainingSeconds": 600}`)
	f.Clock.Advance(4 * time.Minute)
	r.do("Pause")
	f.Clock.Advance(5 * time.Hour)
	r.is("PAUSED BAKING PENDING RESUME").read(timers).Want("r.waves.0", `{"bakeEndsAt": null, "bakeRemainingSeconds": 360}`)
	r.do("Resume").read(timers).Want("r.waves.0", `{"bakeEndsAt": `+f.after(6*time.Minute)+`, "bakeRemainingSeconds": 360}`)

	f.Clock.Advance(6*time.Minute - time.Second)
	restarted := f.replica()
	restarted.RunWork()
	r.is("RUNNING BAKING PENDING BAKE")
	f.Clock.Advance(time.Second)
	r.on(restarted).becomes("RUNNING SUCCEEDED DEPLOYING INSTANCES").read(`waves { completedAt }`).Want("r.waves.0.completedAt", f.after(0))
}

func TestAWaveThatBecomesHealthyWhilePausedBakesOnResume(t *testing.T) {
	start(t, options{}).running(nil).do("Pause").healthy("a").is("PAUSED DEPLOYING PENDING RESUME").
		do("Resume").is("RUNNING SUCCEEDED DEPLOYING INSTANCES")
}

func TestTheDeadlineCountsFromTheLastProgress(t *testing.T) {
	f := start(t, options{})
	f.RunWork()
	r := f.running(vars{"waves": waves(0, "a b c"), "progressDeadlineSeconds": 60})
	f.Clock.Advance(50 * time.Second)
	r.instance("a", true, false).Want("m.rollout.waitingFor.until", f.after(time.Minute))
	f.Clock.Advance(50 * time.Second)
	r.instance("a", true, false).Want("m.rollout.waitingFor.until", f.after(10*time.Second))
	f.Clock.Advance(10 * time.Second)
	r.becomes("HALTED FAILED DECISION").read(outline).Want("r.halt", `{"cause": "DEADLINE", "message": "no progress for 1m0s: 1 of 3 instances healthy"}`)
	r.try("Resume").OK().Want("m.rollout.waitingFor.until", f.after(time.Minute)).Want("m.rollout.halt", "null")
}

func TestAnUnhealthyInstanceHaltsAndResumingTriesItAgain(t *testing.T) {
	r := start(t, options{}).running(nil).healthy("a", "b")
	const instances = `waves { instanceCounts { pending healthy unhealthy } instances { status } }`
	for range 2 {
		r.report("Instance", vars{"instanceId": "c", "healthy": false, "reason": "probe failed"}).OK().
			Want("m.rollout.halt", `{"cause": "INSTANCE", "message": "c is unhealthy: probe failed"}`)
	}
	r.is("HALTED SUCCEEDED FAILED DECISION").read(instances).Want("r.waves.1.instanceCounts", `{"pending": 0, "healthy": 1, "unhealthy": 1}`)
	r.do("Resume").read(instances).Want("r.waves.1",
		`{"instanceCounts": {"pending": 1, "healthy": 1, "unhealthy": 0}, "instances": [{"status": "HEALTHY"}, {"status": "PENDING"}]}`)

	// An earlier wave's instance stops the rollout too, and does so again after a resume.
	r.instance("a", false, false).OK().Want("m.rollout.state", `"HALTED"`)
	r.do("Resume", "Pause").instance("a", false, false).OK()
	r.is("PAUSED SUCCEEDED FAILED RESUME").do("Resume").healthy("c").is("COMPLETED SUCCEEDED SUCCEEDED")
}

func TestARollbackTakesTheWavesInReverse(t *testing.T) {
	f := start(t, options{})
	f.running(vars{"waves": waves(0, "a")}).healthy("a")
	r := f.running(vars{"targetReleaseId": release2, "waves": waves(0, "a", "b c", "d")}).healthy("a", "b").
		do("RollBack").is("ROLLING_BACK SUCCEEDED ROLLING_BACK SKIPPED REVERT")
	r.read(`previousTarget { releaseId }`).Want("r.previousTarget.releaseId", fmt.Sprintf("%q", release1))
	r.instance("b", true, false).Refused("WRONG_STATE", "input.reverted")
	r.instance("c", true, false).Refused("WRONG_STATE", "input.reverted")
	r.instance("a", true, true).Refused("WRONG_STATE", "input.reverted")
	r.reverted("b").instance("c", false, true).OK()
	r.is("ROLLING_BACK SUCCEEDED ROLLING_BACK SKIPPED REVERT").
		reverted("c", "c").is("ROLLING_BACK ROLLING_BACK ROLLED_BACK SKIPPED REVERT").
		reverted("a", "a").is("ROLLED_BACK ROLLED_BACK ROLLED_BACK SKIPPED")
}

func TestOnlyAFreshReadingFromTheBakePasses(t *testing.T) {
	f := start(t, options{})
	f.RunWork()
	r := f.running(vars{"waves": waves(10, "a", "b"), "guards": []vars{{"name": "errors", "max": 0.1}, {"name": "rate", "min": 5, "maxAgeSeconds": 3600}}})
	r.reading("errors", 0).OK()
	r.reading("errors", "NaN").Refused("INVALID", "input.value")
	r.reading("other", 0).Refused("NOT_FOUND", "input.name")
	r.report("Guard", vars{"name": "rate", "value": 9, "observedAt": f.Clock.Now().Add(time.Hour)}).Refused("INVALID", "input.observedAt")
	r.healthy("a").report("Guard", vars{"name": "rate", "value": 9, "observedAt": f.Clock.Now().Add(-time.Second)}).OK()
	r.read(`guards { verdict }`).Want("r.guards.*.verdict", `["NO_DATA", "STALE"]`)

	r.reading("errors", 0.1).OK()
	r.reading("rate", 5).OK()
	r.is("RUNNING BAKING PENDING BAKE")
	f.Clock.Advance(10 * time.Minute)
	r.becomes("RUNNING BAKING PENDING GUARDS").read(outline).Want("r.waitingFor.guardNames", `["errors"]`)
	r.reading("errors", 0.05).OK()
	r.is("RUNNING SUCCEEDED DEPLOYING INSTANCES").read(`guards { readings(last: 2) { value } }`).Want("r.guards.0.readings.*.value", `[0.1, 0.05]`)

	stream := r.healthy("b").watch(nil)
	stream.Next()
	f.Clock.Advance(10 * time.Minute)
	stream.Next().Want("p.event.kind", `"WAVE_BAKED"`)
	f.Clock.Advance(30 * time.Minute)
	r.becomes("HALTED SUCCEEDED FAILED DECISION").read(outline).Want("r.halt.cause", `"DEADLINE"`)
}

func TestABreachHaltsOrRollsBack(t *testing.T) {
	r := start(t, options{}).running(vars{"waves": waves(5, "a", "b"),
		"guards": []vars{{"name": "latency", "min": 1, "max": 400}, {"name": "errors", "max": 0.1, "onBreach": "ROLL_BACK"}}}).healthy("a")
	r.reading("latency", 401).OK().Want("m.rollout.halt", `{"cause": "GUARD", "message": "latency is 401, and must be from 1 to 400"}`)
	r.is("HALTED FAILED PENDING DECISION").do("Resume").is("RUNNING BAKING PENDING BAKE")
	r.reading("errors", 0.2).OK()
	r.is("ROLLING_BACK ROLLING_BACK SKIPPED REVERT").reading("errors", 0.3).OK()
	r.reverted("a").is("ROLLED_BACK ROLLED_BACK SKIPPED").read(outline).Want("r.halt.message", `"errors is 0.2, and must be at most 0.1"`)
	r.reading("errors", 0).Refused("WRONG_STATE", "id")
}
