package peers_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/e2e/interop"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func TestMain(m *testing.M) { rig.Main(m) }

// seeded skips on a database server: no peer sees the database, so once is enough.
func seeded(t *testing.T, runs string) *rig.Rig {
	dbtest.Need(t, ddl.SQLite)
	r := rig.New(t)
	r.Run("seed", "--runs", runs)
	return r
}

// documented returns the file that docs/federation.md shows under a comment with its name.
func documented(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/federation.md")
	if err != nil {
		t.Fatal(err)
	}
	block := regexp.MustCompile("(?ms)^(?://|#) " + regexp.QuoteMeta(name) + "\r?\n(.*?)^```").FindSubmatch(page)
	if block == nil {
		t.Fatalf("docs/federation.md does not show %s", name)
	}
	return string(block[1])
}

func TestPeersAnswerTheQuestionsAsWeDo(t *testing.T) {
	r := seeded(t, "150")
	f := r.StartFederation()
	ours := f.Gateway.As("acme", "reader", "viewer")
	variables := ours.QuestionVariables()
	answersAsWeDo := func(t *testing.T, url string) {
		peer := rig.Client{T: t, URL: url, Token: ours.Token}
		ours := rig.Client{T: t, URL: ours.URL, Token: ours.Token}
		for _, name := range rig.Queries {
			want, got := ours.Do(rig.Question(name), variables).OK(), peer.Do(rig.Question(name), variables).OK()
			if diff := cmp.Diff(want.Data, got.Data); diff != "" {
				t.Errorf("%s (-ours +theirs):\n%s", name, diff)
			}
		}
		watch := func(c rig.Client) any { return c.Subscribe(rig.Question("Watch"), variables).Next().OK().Data }
		if diff := cmp.Diff(watch(ours), watch(peer)); diff != "" {
			t.Errorf("Watch (-ours +theirs):\n%s", diff)
		}

		peer.Token = r.Token("globex", "reader", "viewer")
		peer.Do(rig.Question("Lineage"), variables).OK().Want("rollout", `null`)
		peer.Token = ""
		if _, body, err := peer.Post(rig.Question("Lineage"), variables); !strings.Contains(string(body), "UNAUTHENTICATED") {
			t.Errorf("with no token: %s; error %v", body, err)
		}
	}

	t.Run("our gateway on The Guild's supergraph", func(t *testing.T) {
		var subgraphs []gateway.Subgraph
		for _, name := range rig.Services {
			c := rig.Client{T: t, URL: f.Subgraphs[name].URL + "/graphql"}
			subgraphs = append(subgraphs, gateway.Subgraph{Name: name, URL: c.URL, SDL: c.Do(`{ _service { sdl } }`, nil).OK().Text("_service.sdl")})
		}
		supergraph := r.File("guild.graphql", interop.ComposeWithGuild(t, subgraphs))
		answersAsWeDo(t, r.Start("gateway", "--supergraph", supergraph).URL+"/graphql")
	})

	r.File("gateway.config.mjs", documented(t, "gateway.config.mjs"))
	t.Run("Hive Gateway on our supergraph", func(t *testing.T) {
		t.Parallel()
		answersAsWeDo(t, interop.StartHive(t, r.Data, "supergraph", f.Supergraph))
	})
	t.Run("Hive Gateway with its router runtime", func(t *testing.T) {
		t.Parallel()
		answersAsWeDo(t, interop.StartHive(t, r.Data, "supergraph", f.Supergraph, "--hive-router-runtime"))
	})
}

func TestASixthSubgraphJoinsServeByItsConfig(t *testing.T) {
	r := seeded(t, "60")
	notes, stop := interop.StartNotes(t)
	config := strings.Replace(documented(t, "rungraph.yaml"), "http://127.0.0.1:4006/graphql", notes.URL, 1)
	c := r.Start("serve", "--config", r.File("rungraph.yaml", config)).Admin("acme")

	const query = `{ rollouts(first: 1) { nodes { id sourceRun { id notes } } } }`
	first := c.Do(query, nil).OK().Want("rollouts.nodes.0.sourceRun.notes", `[]`)
	rollout, run := first.Text("rollouts.nodes.0.id"), first.Text("rollouts.nodes.0.sourceRun.id")
	c.Do(`mutation($id: ID!) { runAddNote(id: $id, text: "flaky") { rollouts { nodes { id } } } }`, gqltest.Vars{"id": run}).OK().
		Want("runAddNote.rollouts.nodes.0.id", `"`+rollout+`"`)
	c.Do(query, nil).OK().Want("rollouts.nodes.0.sourceRun.notes", `["flaky"]`)

	stop()
	c.Do(query, nil).Want("rollouts.nodes.0.sourceRun", `{"id": "`+run+`", "notes": null}`).Failed("UNAVAILABLE")
}

func TestServePassesTheGraphQLOverHTTPAudits(t *testing.T) {
	dbtest.Need(t, ddl.SQLite)
	c := rig.New(t).Start("serve").As("acme", "reader", "viewer")
	results := interop.Audit(t, c.URL, c.Token)
	if len(results) != 61 {
		t.Errorf("%d audits ran, want 61", len(results))
	}
	for _, result := range results {
		if result.Status != "ok" {
			t.Errorf("%s %s: %s", result.ID, result.Name, result.Reason)
		}
	}
}
