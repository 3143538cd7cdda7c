package e2e_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func TestMain(m *testing.M) { rig.Main(m) }

type vars = gqltest.Vars

func seeded(t *testing.T) *rig.Rig {
	r := rig.New(t)
	r.Run("seed", "--runs", "150")
	return r
}

// evidence is, for each question, a path that holds something only if the services were joined.
var evidence = map[string]string{
	"Lineage":            "rollout.sourceRun.placements.nodes.*.chosenPool.cachedModels.*.model",
	"DrainImpact":        "workerPool.leases.nodes.*.project.id",
	"ToolBlastRadius":    "tool.invocations.nodes.*.run.proposals.nodes.*.mergedCommit",
	"ReleaseBlastRadius": "assetRelease.authoredProposals.nodes.*.run.rollouts.nodes.*.state",
	"Gates":              "rollout.changes.*.proposal.repository",
	"Carriers":           "madeByRelease.nodes.*.productId",
	"Waiting":            "project.queued.nodes.*.queuePosition",
	"DestructiveCalls":   "invocations.nodes.*.attempt.leases.nodes.*.grantedAt",
	"Board":              "rollouts.nodes.*.sourceRun.proposals.nodes.*.pipelineRuns.nodes.*.state",
}

func TestOneProcessAndSixGiveTheSameAnswers(t *testing.T) {
	r := seeded(t)
	one, six := r.Start("serve").As("acme", "reader", "viewer"), r.StartFederation().Gateway.As("acme", "reader", "viewer")
	variables := one.QuestionVariables()
	for _, name := range rig.Queries {
		want, got := one.Do(rig.Question(name), variables).OK(), six.Do(rig.Question(name), variables).OK()
		if diff := cmp.Diff(want.Data, got.Data); diff != "" {
			t.Errorf("%s (-one +six):\n%s", name, diff)
		}
		if len(got.Texts(evidence[name])) == 0 {
			t.Errorf("%s has nothing at %s", name, evidence[name])
		}
	}
	for _, c := range []rig.Client{one, six} {
		c.Subscribe(rig.Question("Watch"), variables).Next().OK().
			Want("rolloutProgress.event", `null`).
			Want("rolloutProgress.rollout.state", `"HALTED"`).
			Want("rolloutProgress.rollout.sourceRun.proposals.nodes.*.state", `["MERGED"]`)
	}
}

func TestNoTokenIsA401Everywhere(t *testing.T) {
	f := rig.New(t).StartFederation()
	f.Subgraphs["gateway"] = f.Gateway
	for name, process := range f.Subgraphs {
		anonymous := rig.Client{T: t, URL: process.URL + "/graphql"}
		if status, body, err := anonymous.Post(`{ viewer { tenant } }`, nil); status != http.StatusUnauthorized {
			t.Errorf("%s answered %d, %s; error %v", name, status, body, err)
		}
		if name != "gateway" {
			anonymous.Do(`{ _service { sdl } }`, nil).OK()
		}
	}
}

func TestAnyOneSubgraphCanStop(t *testing.T) {
	f := seeded(t).StartSpecified()
	c := f.Gateway.Admin("acme")
	run := c.Do(`{ rollouts(first: 1) { nodes { sourceRun { id } } } }`, nil).Text("rollouts.nodes.0.sourceRun.id")
	fields := map[string]string{"capacity": "leases", "compute": "placements", "tools": "invocations", "pipelines": "proposals", "rollouts": "rollouts"}
	var selection string
	for _, field := range fields {
		selection += " " + field + "(first: 1) { nodes { id } }"
	}
	query := `query($id: ID!) { run(id: $id) { id` + selection + ` } bare: run(id: $id) { id }` + selection + ` }`

	for stopped, process := range f.Subgraphs {
		process.Stop()
		r := c.Do(query, vars{"id": run}).Want("run.id", `"`+run+`"`).Want("bare.id", `"`+run+`"`)
		r.Failed("UNAVAILABLE")
		var paths []string
		for _, err := range r.Errors {
			paths = append(paths, err.Path.String())
			if !strings.Contains(err.Message, stopped) || err.Extensions["service"] != stopped {
				t.Errorf("with %s stopped, an error does not name it: %v", stopped, err)
			}
		}
		if slices.Sort(paths); !slices.Equal(paths, slices.Sorted(slices.Values([]string{fields[stopped], "run." + fields[stopped]}))) {
			t.Errorf("with %s stopped, the errors are at %v", stopped, paths)
		}
		for service, field := range fields {
			for _, path := range []string{field, "run." + field} {
				if answered := r.Get(path+".nodes.0.id") != nil; answered == (service == stopped) {
					t.Errorf("with %s stopped, %s is %v", stopped, path, r.Get(path))
				}
			}
		}
		process.Restart()
		rig.Eventually(t, stopped+" is used again", func() bool { return len(c.Do(query, vars{"id": run}).Errors) == 0 })
	}
}

func TestAMalformedArgumentIsNamedThroughTheGateway(t *testing.T) {
	c := rig.New(t).Start("serve").Admin("acme")
	for field, argument := range map[string]string{
		`rollout(id: "7") { id }`: "id",
		`run(id: "7") { id leases { totalCount } rollouts { totalCount } }`: "id",
		`leases(after: "7") { totalCount }`:                                 "after",
		`project(id: "p") { invocations(first: 1001) { totalCount } }`:      "first",
		`proposals(first: -1) { totalCount }`:                               "first",
	} {
		if r := c.Do(`{ `+field+` }`, nil); !strings.Contains(r.Failed("BAD_USER_INPUT"), `"`+argument+`"`) || len(r.Errors) != 1 {
			t.Errorf("%s: got %s", field, r)
		}
	}
}

func TestSeedIsDeterministic(t *testing.T) {
	var answers []any
	for range 2 {
		r := rig.New(t)
		r.Run("seed", "--runs", "60", "--until", "2026-01-31T00:00:00Z")
		answers = append(answers, r.Start("serve", "--attach", "--enums", "default").Admin("globex").Do(rig.Question("Board"), nil).OK().Data)
	}
	if diff := cmp.Diff(answers[0], answers[1]); diff != "" {
		t.Error(diff)
	}
}
