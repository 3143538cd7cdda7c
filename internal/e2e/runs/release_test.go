package runs_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

var gateKinds = []string{"KNOWN_ORIGIN", "MERGED", "REVIEWED", "CHECKS_PASSED", "CALLS_SETTLED", "TOOLS_ACTIVE", "RUNS_NOT_STOPPED"}

var lastCommit atomic.Int64

func newCommit() string { return fmt.Sprintf("%040x", lastCommit.Add(1)) }

// change is a run's proposal, with some commits on its branch. The last is the one that it was merged as, if it was.
type change struct {
	run, proposal, tool string
	commits             []string
}

func (s site) approver() site { return s.with(s.rig.Token("acme", "approver-1", "approver")) }

// change makes one that passes every gate but the one that is named.
func (s site) change(fails string, commits int) change {
	c := change{tool: "tool-" + newCommit()[34:]}
	c.run, _ = s.start("")
	s.send(`toolRegister(input: {toolId: %q, version: "1", releaseId: "t@1", kind: CLI, sideEffectClass: DESTRUCTIVE})`, "", c.tool).OK()
	call := s.call(c.run, c.tool)
	s.approver().send(`invocationApprove(id: %q)`, "", call).OK()
	s.send(`invocationStart(id: %q)`, "", call).OK()
	if fails != "CALLS_SETTLED" {
		s.send(`invocationComplete(id: %q, input: {outcome: SUCCEEDED})`, "", call).OK()
	}
	var listed string
	for range commits {
		c.commits = append(c.commits, newCommit())
		listed += fmt.Sprintf("{commit: %q} ", c.commits[len(c.commits)-1])
	}
	c.proposal = s.send(`proposalCreate(input: {projectId: "shop", runId: %q, attemptId: %[1]q, agentReleaseId: "agent@1", changeSetRef: "c",
		system: GITHUB, repository: "acme/shop", branch: %[1]q})`, "proposal { id }", c.run).OK().Text("it.proposal.id")
	s.send(`proposalCommitsReport(id: %q, input: {commits: [%s]})`, "", c.proposal, listed).OK()
	s.send(`pipelineRunReport(input: {projectId: "shop", system: GITHUB, repository: "acme/shop", externalRunId: %q, definitionRef: "ci", commit: %q, state: %s})`,
		"", c.run, c.commits[commits-1], map[bool]string{false: "SUCCEEDED", true: "FAILED"}[fails == "CHECKS_PASSED"]).OK()
	map[bool]site{false: s.approver(), true: s}[fails == "REVIEWED"].send(`proposalReview(id: %q, input: {verdict: APPROVED})`, "", c.proposal).OK()
	if fails != "MERGED" {
		c.commits = append(c.commits, newCommit())
		s.send(`proposalMerge(id: %q, mergedCommit: %q)`, "", c.proposal, c.commits[commits]).OK()
	}
	switch fails {
	case "KNOWN_ORIGIN":
		c.commits = append(c.commits, newCommit())
	case "TOOLS_ACTIVE":
		s.send(`toolDeactivate(toolId: %q, version: "1")`, "", c.tool).OK()
	case "RUNS_NOT_STOPPED":
		s.send(`runStop(id: %q)`, "", c.run).OK()
	}
	return c
}

// plan returns an approved rollout of two waves, of a product with every gate.
func (s site) plan(product string, commits ...string) string {
	s.send(`productGatesSet(productId: %q, gates: %v)`, "", product, gateKinds).OK()
	id := s.Do(`mutation($product: String!, $commits: [String!]) { it: rolloutPlan(input: {productId: $product, kind: ASSET_RELEASE, targetAssetReleaseId: "r@2",
		previousAssetReleaseId: "r@1", commits: $commits, waves: [{instanceIds: ["a"], bakeMinutes: 0}, {instanceIds: ["b"], bakeMinutes: 0}]}) {
		rollout { id } userErrors { code message } } }`, vars{"product": product, "commits": commits}).OK().Text("it.rollout.id")
	s.approver().send(`rolloutApprove(id: %q)`, "", id).OK()
	return id
}

func (s site) deployed(rollout, instance string) {
	s.send(`rolloutInstanceReport(id: %q, input: {instanceId: %q, healthy: true})`, "", rollout, instance).OK()
}

func (s site) shows(rollout, selection, text string) {
	s.T.Helper()
	rig.Eventually(s.T, "the rollout shows "+text, func() bool { return strings.Contains(s.get("rollout", rollout, selection).String(), text) })
}

func TestEachGateFailsAlone(t *testing.T) {
	s := serve(t)
	sound := s.change("", 2)
	for i, kind := range gateKinds {
		id := s.plan(kind, slices.Concat(sound.commits, s.change(kind, 1).commits)...)
		want := slices.Repeat([]bool{true}, len(gateKinds))
		want[i] = false
		s.get("rollout", id, "gates { passed }").Want("it.gates.*.passed", string(graph.EncodeJSON(want)))
		says(t, s.send(`rolloutStart(id: %q)`, "", id).Refused("WRONG_STATE", "id"), "the gate "+kind+" fails")
		const override = `rolloutGateOverride(id: %q, gate: %s, reason: "it was looked at" %s)`
		s.send(override, "", id, kind, "").Refused("NOT_ALLOWED", "id")
		s.approver().send(override, "", id, kind, `digest: "stale"`).Refused("CONFLICT", "digest")
		s.approver().send(override, "rollout { gates { overridden } }", id, kind, "").OK().Want(fmt.Sprintf("it.rollout.gates.%d.overridden", i), "true")
		s.send(`rolloutStart(id: %q)`, "", id).OK()
	}
	s.get("run", sound.run, "rollouts { totalCount } proposals { nodes { rollouts { totalCount } } }").
		Want("it", `{"rollouts": {"totalCount": 7}, "proposals": {"nodes": [{"rollouts": {"totalCount": 7}}]}}`)
	s.Do(`query($tool: String) { tool: rollouts(filter: {madeWithTool: $tool}) { totalCount } agent: rollouts(filter: {madeByRelease: "agent@1"}) { totalCount } }`,
		vars{"tool": sound.tool + "@1"}).Want("tool.totalCount", "7").Want("agent.totalCount", "7")

	// The override of TOOLS_ACTIVE was for another tool than this.
	s.send(`toolDeactivate(toolId: %q, version: "1")`, "", sound.tool).OK()
	for _, id := range s.all("rollouts", "", "id", "id") {
		s.deployed(id, "a")
		s.reaches("rollout", id, "HALTED")
		s.get("rollout", id, "halt { cause } waves { state }").Want("it", `{"halt": {"cause": "GATE"}, "waves": [{"state": "SUCCEEDED"}, {"state": "PENDING"}]}`)
		says(t, s.send(`rolloutResume(id: %q)`, "", id).Refused("WRONG_STATE", "id"), sound.tool+" 1, which has been deactivated")
	}
}

func TestAStrangerLearnsNothingFromTheSameCommits(t *testing.T) {
	s := serve(t)
	commits := s.change("MERGED", 1).commits
	s.shows(s.plan("shop", commits...), "changes { proposal { branch } } gates { failures { proposal { repository } } }", "acme/shop")
	const carriers = `{ assetRelease(id: "r@2") { rollouts(filter: {madeByRelease: "agent@1"}) { totalCount } } }`
	rig.Eventually(t, "the owner finds it", func() bool { return strings.Contains(s.Do(carriers, nil).String(), `"totalCount":1`) })

	stranger := s.with(s.rig.Token("globex", "admin-1", "admin"))
	stranger.send(`productGatesSet(productId: "shop", gates: [KNOWN_ORIGIN, MERGED])`, "").OK()
	stranger.send(`rolloutPlan(input: {productId: "shop", kind: ASSET_RELEASE, targetAssetReleaseId: "r@2", commits: [%q], waves: [{instanceIds: ["a"], bakeMinutes: 0}]})`,
		"rollout { changes { proposal { id } run { id } } gates { passed failures { proposal { id } } } }", commits[0]).OK().
		Want("it.rollout", `{"changes": [{"proposal": null, "run": null}], "gates": [{"passed": false, "failures": [{"proposal": null}]}, {"passed": true, "failures": []}]}`)
	stranger.Do(carriers, nil).Want("assetRelease.rollouts.totalCount", "0")
}

func TestAChangeIsLinkedWhenItsProposalComesAfterThePlan(t *testing.T) {
	s := serve(t)
	id := s.plan("shop", fmt.Sprintf("%040X", lastCommit.Load()+3))
	s.get("rollout", id, "changes { proposal { id } }").Want("it.changes", `[{"proposal": null}]`)
	c := s.change("", 1)
	s.shows(id, "changes { proposal { state } run { id } }", `[{"proposal":{"state":"MERGED"},"run":{"id":"`+c.run+`"}}]`)
}

func TestNothingPassesWhileTheToolsServiceIsDown(t *testing.T) {
	s := separate(t)
	commits := s.change("", 1).commits
	running, approved := s.plan("shop", commits...), s.plan("blog", commits...)
	s.send(`rolloutStart(id: %q)`, "", running).OK()
	s.parts["tools"].Kill()
	says(t, s.send(`rolloutStart(id: %q)`, "", approved).Refused("WRONG_STATE", "id"), "cannot be judged")
	s.approver().send(`rolloutGateOverride(id: %q, gate: TOOLS_ACTIVE, reason: "hurry")`, "", approved).Refused("WRONG_STATE", "gate")
	s.deployed(running, "a")
	s.shows(running, "waitingFor { message }", "Waiting before wave 1: the gates cannot be judged")
	s.send(`rolloutRollBack(id: %q)`, "", running).OK()
	s.send(`rolloutInstanceReport(id: %q, input: {instanceId: "a", healthy: true, reverted: true})`, "rollout { state }", running).OK().Want("it.rollout.state", `"ROLLED_BACK"`)
	s.parts["tools"].Restart()
	s.shows(approved, "gates { passed }", `[{"passed":true}`)
}

// finish starts a rollout and reports its waves, and returns its envelope.
func (s site) finish(id string) []byte {
	s.send(`rolloutStart(id: %q)`, "", id).OK()
	s.deployed(id, "a")
	s.shows(id, "waves { state }", "DEPLOYING")
	s.deployed(id, "b")
	s.shows(id, "evidence { signedAt }", "signedAt")
	var envelope json.RawMessage
	s.get("rollout", id, "evidence { envelope }").Decode("it.evidence.envelope", &envelope)
	return envelope
}

func TestEvidenceVerifiesAndOutlastsItsLineage(t *testing.T) {
	s := serve(t)
	c := s.change("CHECKS_PASSED", 2)
	id := s.plan("shop", c.commits...)
	s.approver().send(`rolloutGateOverride(id: %q, gate: CHECKS_PASSED, reason: "the test is flaky")`, "", id).OK()
	s.finish(id)

	other := site{Client: s.front.Admin("globex"), rig: s.rig}
	foreign := other.send(`rolloutPlan(input: {productId: "p", kind: ASSET_RELEASE, targetAssetReleaseId: "r", waves: [{instanceIds: ["a"], bakeMinutes: 0}, {instanceIds: ["b"], bakeMinutes: 0}]})`, "rollout { id }").Text("it.rollout.id")
	other.with(s.rig.Token("globex", "approver-1", "approver")).send(`rolloutApprove(id: %q)`, "", foreign).OK()
	other.finish(foreign)

	s.front.Stop()
	old := time.Now().AddDate(-2, 0, 0).UTC().Format(time.RFC3339)
	dbtest.Exec(t, s.rig.URL("tools"), `UPDATE "ToolInvocations" SET "EndedAt" = '`+old+`'`)
	dbtest.Exec(t, s.rig.URL("pipelines"), `UPDATE "ChangeProposals" SET "UpdatedAt" = '`+old+`'`, `UPDATE "PipelineRuns" SET "CompletedAt" = '`+old+`'`)
	s.rig.Run("purge")
	s.front.Restart()
	s.get("run", c.run, "proposals { totalCount } invocations { totalCount }").Want("it", `{"proposals": {"totalCount": 0}, "invocations": {"totalCount": 0}}`)
	s.get("rollout", id, "changes { proposal { state } }").Want("it.changes.0.proposal", "null")

	s.rig.Env = []string{"RUNGRAPH_URL=" + s.front.URL, "RUNGRAPH_TOKEN=" + s.Token}
	text := s.rig.Run("evidence", "export", id[28:])
	file, key := s.rig.File("evidence.json", text), s.rig.File("key.pem", s.rig.Run("evidence", "keys"))
	s.front.Stop()
	printed := s.rig.Run("evidence", "verify", file, "--key", key)
	for _, words := range []string{"shop", "approved by approver-1", "the test is flaky", c.commits[0][:12], c.tool + " 1", "agent@1"} {
		says(t, printed, words)
	}
	s.front.Restart()
	var envelope struct{ Payload []byte }
	if err := json.Unmarshal([]byte(text), &envelope); err != nil {
		t.Fatal(err)
	}
	forged := s.rig.File("forged.json", strings.Replace(text, base64.StdEncoding.EncodeToString(envelope.Payload),
		base64.StdEncoding.EncodeToString([]byte(strings.Replace(string(envelope.Payload), "approver-1", "approver-2", 1))), 1))
	foreignKey := s.rig.File("globex.pem", other.Do(`{ evidenceKeys { publicKeyPem } }`, nil).Text("evidenceKeys.0.publicKeyPem"))
	cosign, err := exec.LookPath("cosign")
	if err != nil {
		t.Log("cosign is not installed")
	}
	deadEnd := httptest.NewServer(http.NotFoundHandler()) // cosign needs no network, and gets none
	defer deadEnd.Close()
	for files, verifies := range map[[2]string]bool{{file, key}: true, {forged, key}: false, {file, foreignKey}: false} {
		if _, stderr, err := s.rig.Try("evidence", "verify", files[0], "--key", files[1]); (err == nil) != verifies {
			t.Errorf("%v: %v %s", files, err, stderr)
		}
		if cosign != "" {
			check := exec.CommandContext(t.Context(), cosign, "verify-blob-attestation", "--key", files[1], "--signature", files[0], "--type", "urn:rungraph:rollout:v1",
				"--insecure-ignore-tlog", "--offline", s.rig.File("target", "r@2"))
			check.Env = append(os.Environ(), "HOME="+t.TempDir(), "HTTPS_PROXY="+deadEnd.URL)
			if output, err := check.CombinedOutput(); (err == nil) != verifies {
				t.Errorf("cosign on %v: %v %s", files, err, output)
			}
		}
	}
}

// BenchmarkGates judges all seven gates of a rollout whose commits come five from two runs.
func BenchmarkGates(b *testing.B) {
	for _, runs := range []int{200, 2000} {
		r := rig.New(b)
		s := furnish(r, r.Start("serve"), nil)
		made := make([][]string, runs)
		var making sync.WaitGroup
		for worker := range 8 {
			making.Go(func() {
				for i := worker; i < runs; i += 8 {
					made[i] = s.change("", 1+i%2).commits
				}
			})
		}
		making.Wait()
		id := s.plan("shop", slices.Concat(made...)...)
		time.Sleep(2 * time.Second) // for the followers
		b.Run(fmt.Sprint(len(slices.Concat(made...)), " commits"), func(b *testing.B) {
			for b.Loop() {
				s.get("rollout", id, "gates { passed }").Want("it.gates.*.passed", "[true, true, true, true, true, true, true]")
			}
		})
	}
}
