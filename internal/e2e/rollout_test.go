package e2e_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/interop"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// rollout is a planned rollout with two waves, of the instances a and b, whose source run has one proposal.
type rollout struct {
	id               string
	operator, second rig.Client
}

func planRollout(p *rig.Process, product string, bakeSeconds int, guards ...vars) rollout {
	r := rollout{operator: p.Admin("acme"), second: p.As("acme", "release-approver", "approver")}
	run := fmt.Sprintf("00000000-0000-4000-8000-%012x", time.Now().UnixMicro()&(1<<48-1))
	r.id = r.operator.Do(`mutation($run: ID!, $product: String!, $bake: Int!, $guards: [GuardInput!]) {
		proposalCreate(input: {projectId: "p", runId: $run, attemptId: $run, agentReleaseId: "agent@1", changeSetRef: "c",
			system: GITHUB, repository: "acme/app", branch: $product}) { `+userErrors+` }
		rolloutPlan(input: {productId: $product, kind: ASSET_RELEASE, targetAssetReleaseId: "app@2", sourceRunId: $run, guards: $guards,
			waves: [{instanceIds: ["a"], bakeMinutes: 0, bakeSeconds: $bake}, {instanceIds: ["b"], bakeMinutes: 0}]}) { rollout { id } `+userErrors+` } }`,
		vars{"run": run, "product": product, "bake": bakeSeconds, "guards": guards}).OK().Text("rolloutPlan.rollout.id")
	return r
}

func (r rollout) start() rollout {
	r.second.Do(`mutation($id: ID!) { rolloutApprove(id: $id) { `+userErrors+` } }`, vars{"id": r.id}).OK()
	r.operator.Do(`mutation($id: ID!) { rolloutStart(id: $id) { `+userErrors+` } }`, vars{"id": r.id}).OK()
	return r
}

func (r rollout) healthy(instance string) rollout {
	r.operator.Do(`mutation($id: ID!, $instance: String!) { rolloutInstanceReport(id: $id, input: {instanceId: $instance, healthy: true}) { `+userErrors+` } }`,
		vars{"id": r.id, "instance": instance}).OK()
	return r
}

func (r rollout) read(selection string) *gqltest.Response {
	return r.operator.Do(`query($id: ID!) { rollout(id: $id) { `+selection+` } }`, vars{"id": r.id}).OK()
}

func (r rollout) awaitSecondWave(t *testing.T) {
	rig.Eventually(t, "the second wave deploys", func() bool { return r.read(`waves { state }`).Text("rollout.waves.1.state") == "DEPLOYING" })
}

// wantEvents checks that the responses hold exactly the rollout's events after a sequence.
func (r rollout) wantEvents(t *testing.T, after int, responses []*gqltest.Response) {
	t.Helper()
	var got, want []string
	for _, response := range responses {
		got = append(got, response.OK().Texts("rolloutProgress.event.sequence")...)
	}
	last, _ := strconv.Atoi(r.read(`lastSequence`).Text("rollout.lastSequence"))
	for sequence := after + 1; sequence <= last; sequence++ {
		want = append(want, strconv.Itoa(sequence))
	}
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got the events %v, want %v", got, want)
	}
}

func TestTheReferenceClientsFollowARolloutToCompletion(t *testing.T) {
	for name, start := range map[string]func(*rig.Rig) *rig.Process{
		"one process": func(r *rig.Rig) *rig.Process { return r.Start("serve") },
		"six":         func(r *rig.Rig) *rig.Process { return r.StartFederation().Gateway },
	} {
		t.Run(name, func(t *testing.T) {
			r := planRollout(start(rig.New(t)), "app", 0)
			streams := map[interop.Protocol]*interop.Stream{}
			for _, protocol := range interop.Protocols {
				streams[protocol] = interop.Subscribe(t, interop.Subscription{
					URL: r.operator.URL, Protocol: protocol, Token: r.operator.Token,
					Query: rig.Question("Watch"), Variables: vars{"rollout": r.id, "afterSequence": 0},
				})
			}
			for _, stream := range streams {
				gqltest.Parse(t, stream.Next().Payload).OK().Want("rolloutProgress.event", `null`).Want("rolloutProgress.rollout.state", `"AWAITING_APPROVAL"`)
			}
			r.start().healthy("a")
			proposal := r.read(`sourceRun { proposals { nodes { id } } }`).Text("rollout.sourceRun.proposals.nodes.0.id")
			r.operator.Do(`mutation($id: ID!) { proposalClose(id: $id) { `+userErrors+` } }`, vars{"id": proposal}).OK()
			r.healthy("b")

			for protocol, stream := range streams {
				var responses []*gqltest.Response
				event := stream.Next()
				for ; event.Type == "next"; event = stream.Next() {
					responses = append(responses, gqltest.Parse(t, event.Payload))
				}
				if event.Type != "complete" {
					t.Fatalf("%s ended with %+v", protocol, event)
				}
				r.wantEvents(t, 0, responses)
				responses[len(responses)-1].Want("rolloutProgress.event.state", `"COMPLETED"`).
					Want("rolloutProgress.rollout.sourceRun.proposals.nodes.*.state", `["CLOSED"]`)
			}
		})
	}
}

func TestAnotherReplicaSeesEveryEventAndAResumeOnlyWhatWasMissed(t *testing.T) {
	installation := rig.New(t)
	r, other := planRollout(installation.Start("serve"), "app", 1), installation.Start("serve").Admin("acme")
	watch := func(after int) *gqltest.Stream {
		return other.Subscribe(rig.Question("Watch"), vars{"rollout": r.id, "afterSequence": after})
	}
	live := watch(0)
	live.Next().OK()
	r.start().healthy("a").awaitSecondWave(t)
	r.healthy("b")
	r.wantEvents(t, 0, live.Rest())
	r.wantEvents(t, 3, watch(3).Rest())
	kinds := r.read(`events { nodes { kind } }`).Texts("rollout.events.nodes.*.kind")
	if advances := slices.DeleteFunc(kinds, func(kind string) bool { return kind != "WAVE_SUCCEEDED" }); len(advances) != 2 {
		t.Errorf("two waves advanced %d times", len(advances))
	}
}

func TestAKillInMidBakeDoesNotMoveItsEnd(t *testing.T) {
	server := rig.New(t).Start("serve")
	r := planRollout(server, "app", 4).start().healthy("a")
	var ends, ended time.Time
	r.read(`waves { bakeEndsAt }`).Decode("rollout.waves.0.bakeEndsAt", &ends)
	server.Kill()
	server.Restart()

	var wave struct {
		State      string
		BakeEndsAt time.Time
	}
	if r.read(`waves { state bakeEndsAt }`).Decode("rollout.waves.0", &wave); wave.State == "BAKING" && !wave.BakeEndsAt.Equal(ends) {
		t.Errorf("the bake was to end at %s, and now at %s", ends, wave.BakeEndsAt)
	}
	r.awaitSecondWave(t)
	r.read(`waves { completedAt }`).Decode("rollout.waves.0.completedAt", &ended)
	if t.Logf("the wave ended %s after its bake", ended.Sub(ends)); ended.Before(ends) {
		t.Error("the wave ended early")
	}
}

func TestPlainSQLReachesASubscriberThroughTheGateway(t *testing.T) {
	installation := rig.New(t)
	r := planRollout(installation.Start("serve"), "app", 0).start()
	stream := r.operator.Subscribe(rig.Question("Watch"), vars{"rollout": r.id})
	stream.Next().OK().Want("rolloutProgress.rollout.state", `"RUNNING"`)
	dbtest.Exec(t, installation.URL("rollouts"), `UPDATE "Rollouts" SET "State" = 4`)
	written := time.Now()
	stream.Next().OK().Want("rolloutProgress.event", `null`).Want("rolloutProgress.rollout.state", `"PAUSED"`)
	t.Logf("it arrived after %s", time.Since(written))
}

func TestARestartMidStreamIsNeverACompletion(t *testing.T) {
	f := rig.New(t).StartFederation()
	r, subgraph := planRollout(f.Gateway, "app", 0), f.Subgraphs["rollouts"]
	for _, c := range []struct {
		process *rig.Process
		end     func()
		code    string
	}{{subgraph, subgraph.Stop, "UNAVAILABLE"}, {subgraph, subgraph.Kill, "UNAVAILABLE"}, {f.Gateway, f.Gateway.Stop, "CLOSED_1012"}} {
		var stream *gqltest.Stream
		rig.Eventually(t, "a subscription starts", func() bool {
			stream = r.operator.Subscribe(rig.Question("Watch"), vars{"rollout": r.id})
			return len(stream.Next().Errors) == 0
		})
		c.end()
		stream.Next().Failed(c.code)
		c.process.Restart()
	}
}
