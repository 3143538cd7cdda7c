package runs_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func loadSchema(t *testing.T) *ast.Schema {
	sdl, err := os.ReadFile("../../../graph/schema.graphql")
	if err != nil {
		t.Fatal(err)
	}
	return gqlparser.MustLoadSchema(&ast.Source{Input: string(sdl)})
}

func (s site) forProjects(subject string, projects ...string) site {
	args := []string{"token", "--tenant", "acme", "--subject", subject, "--role", "admin"}
	for _, project := range projects {
		args = append(args, "--project", project)
	}
	return s.with(strings.TrimSpace(s.rig.Run(args...)))
}

// forRun makes the token that runStart would have given, so that a seeded run can have one.
func (s site) forRun(run, project string) site {
	token, err := auth.Secret(s.rig.Data+"/"+auth.KeyFileName).Sign(auth.RunTokens,
		wire.Identity{Tenant: "acme", Subject: "admin-1", Roles: []string{"agent"}, Run: run, Projects: []string{project}, Expires: time.Now().Add(time.Hour)})
	if err != nil {
		s.T.Fatal(err)
	}
	return s.with(token)
}

// owners gives, for each list of objects that belong to someone, its field for one of them, and the links to its run and project.
var owners = map[string][2]string{
	"runs": {"run", "run: id project { project: id }"}, "leases": {"lease", "run { run: id } project { project: id }"},
	"placements": {"placement", "run { run: id }"}, "invocations": {"invocation", "run { run: id } project { project: id }"},
	"sandboxLeases": {"sandboxLease", "invocation { run { run: id } project { project: id } }"},
	"proposals":     {"proposal", "run { run: id } project { project: id }"}, "pipelineRuns": {"pipelineRun", "proposal { run { run: id } } project { project: id }"},
	"webhookEndpoints": {"webhookEndpoint", "project { project: id }"}, "webhookDeliveries": {"webhookDelivery", "endpoint { project { project: id } }"},
	"quotas": {"quota", "project { project: id }"}, "rollouts": {"rollout", "sourceRun { run: id }"},
}

var guid = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)

// sweep has a narrow token follow every link, feed and subscription. mine says whether an object of a run and a project is its own.
func (s site) sweep(t *testing.T, narrow site, mine func(run, project string) bool) {
	schema, foreign := loadSchema(t), map[string]string{}
	for list, how := range owners {
		var own []string
		for _, node := range s.Do(fmt.Sprintf("{ it: %s(first: 1000) { nodes { id %s } } }", list, how[1]), nil).OK().Get("it.nodes").([]any) {
			id := node.(vars)["id"].(string)
			if mine(strings.Join(tour.Collect(node, "run"), ""), strings.Join(tour.Collect(node, "project"), "")) {
				own = append(own, id)
			} else {
				foreign[id] = how[0]
			}
		}
		count := narrow.Do("{ it: "+list+" { totalCount } }", nil).OK().Text("it.totalCount")
		if got := narrow.all(list, "", "id", "id"); !slices.Equal(sorted(got), sorted(own)) || count != fmt.Sprint(len(own)) {
			t.Errorf("%s lists %d and counts %s, of %d of its own", list, len(got), count, len(own))
		}
	}
	hides := func(query string, r *gqltest.Response) {
		for _, id := range guid.FindAllString(r.String(), -1) {
			// A rollout or a placement is of no project, and names its run.
			if kind := foreign[id]; kind != "" && kind != "run" {
				t.Errorf("%.200s shows the %s %s", query, kind, id)
				return
			}
		}
	}
	for _, l := range tour.Links(schema) {
		hides(l.String(), narrow.Do(l.EveryField(8), nil).OK())
	}
	tried := map[string]int{}
	for id, kind := range foreign {
		if tried[kind]++; tried[kind] > 3 {
			continue
		}
		switch kind {
		case "run":
			narrow.get(kind, id, "title state cost { totalUsd } usage { totalCount } history { totalCount } leases { totalCount } invocations { totalCount } proposals { totalCount }").OK().Want("it",
				`{"title": null, "state": null, "cost": null, "usage": {"totalCount": 0}, "history": {"totalCount": 0}, "leases": {"totalCount": 0}, "invocations": {"totalCount": 0}, "proposals": {"totalCount": 0}}`)
		case "lease":
			narrow.Subscribe(fmt.Sprintf(`subscription { it: leaseChanged(id: %q) { id } }`, id), nil).Next().Want("it", "null")
		case "rollout":
			narrow.Subscribe(fmt.Sprintf(`subscription { it: rolloutProgress(id: %q) { rollout { id } } }`, id), nil).Next().Want("it.rollout", "null")
		}
		if kind != "run" {
			narrow.get(kind, id, "id").OK().Want("it", "null")
		}
	}
	for _, service := range rig.Services {
		var all, got []struct{ Cursor, RunID, ProjectID string }
		query := fmt.Sprintf("{ it: %sFeed(first: 1000) { entries { cursor runId projectId } } }", service)
		s.Do(query, nil).OK().Decode("it.entries", &all)
		narrow.Do(query, nil).OK().Decode("it.entries", &got)
		start := all[0].Cursor
		own := slices.DeleteFunc(all, func(e struct{ Cursor, RunID, ProjectID string }) bool { return !mine(e.RunID, e.ProjectID) })
		if len(got) < len(own) || !slices.Equal(got[:len(own)], own) { // it may have grown since
			t.Errorf("%sFeed has %v, want %v", service, got, own)
		}
		stream := narrow.Subscribe(fmt.Sprintf("subscription { it: %sFeed(after: %q) { cursor } }", service, start), nil)
		for _, entry := range own {
			if entry.Cursor != start {
				stream.Next().Want("it.cursor", `"`+entry.Cursor+`"`)
			}
		}
		stream.Close()
	}
}

// tellsOfTools is open to every agent, since any may meet a definition that an admin should see. It makes nothing usable.
const tellsOfTools = "mcpToolsReport"

// stage has outsiders try each mutation at the moment when it would succeed. If an insider is not refused it for good, they send it.
type stage struct {
	site
	t         *testing.T
	outsiders []site
	insiders  map[string]site
	// confined collects the mutations that an insider has sent.
	confined map[string]bool
}

func (s stage) Mutate(m tour.Mutation) *gqltest.Response {
	for _, outsider := range s.outsiders {
		r := outsider.Do(m.Document(""), nil)
		code := strings.Join(slices.Concat(tour.Collect(r.Data, "code"), regexp.MustCompile(`FORBIDDEN`).FindAllString(r.String(), 1)), " ")
		if !slices.Contains([]string{"NOT_FOUND", "NOT_ALLOWED", "FORBIDDEN"}, code) && m.Name != tellsOfTools {
			s.t.Errorf("an outsider's %s gave %s", m.Call, r)
		}
	}
	if r := s.insiders[m.Subject].Do(m.Document(""), nil); len(r.Errors)+len(r.UserErrors()) == 0 {
		s.confined[m.Name] = true
		return r
	}
	return s.with(s.rig.Token("acme", m.Subject, "admin")).Do(m.Document(""), nil).OK()
}

func (s stage) Query(query string) *gqltest.Response     { return s.Do(query, nil).OK() }
func (s stage) Skip(time.Duration)                       {}
func (s stage) Work(_, goal string, reached func() bool) { rig.Eventually(s.t, goal, reached) }

func (s stage) Subscribe(_, query string) *gqltest.Stream {
	stream := s.Client.Subscribe(query, nil)
	stream.Next().OK()
	return stream
}

func (s stage) Deliver(path string, header http.Header, body string) {
	request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.front.URL+path, strings.NewReader(body))
	request.Header = header
	if response, err := http.DefaultClient.Do(request); err != nil || response.Body.Close() != nil {
		s.t.Fatal(err)
	}
}

func TestNarrowTokensReadAndChangeOnlyTheirOwn(t *testing.T) {
	r := rig.New(t)
	r.Run("seed", "--runs", "45")
	front := r.Start("serve")
	s := site{Client: front.Admin("acme"), rig: r, front: front}
	_, stranger := s.start("")
	play := stage{s, t, []site{s.forProjects("admin-1", "search", "CHECKOUT"), stranger}, map[string]site{}, map[string]bool{}}
	for _, subject := range []string{"admin-1", "approver-1"} {
		play.insiders[subject] = s.forProjects(subject, "new", "checkout")
	}
	for _, part := range tour.Script() {
		player := tour.NewPlayer(t, play)
		for _, line := range part.Lines {
			player.Play(line)
		}
	}
	ofAProject := regexp.MustCompile(`^(lease|quota|invocation|sandbox|proposal|pipeline|run)[A-Z]`)
	for _, mutation := range loadSchema(t).Mutation.Fields {
		if want := ofAProject.MatchString(mutation.Name) || mutation.Name == tellsOfTools; play.confined[mutation.Name] != want {
			t.Errorf("that a token for its project can call %s is not %t", mutation.Name, want)
		}
	}

	t.Run("some projects", func(t *testing.T) {
		narrow := s.forProjects("reader-1", "search", "new", "CHECKOUT")
		s.sweep(t, narrow, func(_, project string) bool { return project == "" || project == "search" || project == "new" })
		narrow.Do(`{ runReport { projects { project { id } } } capacityReport { __typename } tenantQuotaUsage { __typename } }`, nil).
			Want("runReport.projects.*.project.id", `["new", "search"]`).Want("tenantQuotaUsage", "null")
		theirs := s.all("runs", `filter: {projectId: "billing"}`, "id", "id")[0]
		narrow.send(`leaseRequest(input: {projectId: "search", runId: %q, holderKind: RUN, holderId: "h", poolId: "default", cpu: 1, memoryGb: 1, ttlSeconds: 9})`, "", theirs).
			Refused("NOT_ALLOWED", "input.runId")
	})
	shipped := s.Do(`{ rollouts(filter: {states: [HALTED]}) { nodes { sourceRun { id project { id } } } } }`, nil).OK()
	for run, project := range map[string]string{shipped.Text("rollouts.nodes.0.sourceRun.id"): shipped.Text("rollouts.nodes.0.sourceRun.project.id"), "00000000-0000-4000-8000-0000000000a1": "checkout"} {
		t.Run("a run", func(t *testing.T) {
			narrow := s.forRun(run, project)
			s.sweep(t, narrow, func(theirs, _ string) bool { return theirs == run })
			narrow.Do(`{ tools(first: 1) { nodes { __typename } } workerPool(id: "default") { region load { leases } } runReport { __typename } }`, nil).
				Want("tools.nodes.*.__typename", `["Tool"]`).Want("workerPool", `{"region": "us-east", "load": null}`).Want("runReport", "null")
		})
	}
}

func TestAWaitNamesNoLeaseOfAnotherRun(t *testing.T) {
	s := serve(t)
	theirs, _ := s.start("")
	s.lease(theirs, 3)
	urgent := s.askLease(theirs, `poolId: "main", cpu: 4, priority: 5`).OK().Text("it.lease.id")
	run, own := s.start("")
	mine := own.lease(run, 1)
	const why = "wait { blockers { message } } history { nodes { detail } }"
	says(t, s.get("lease", mine, why).OK().Text("it.wait.blockers.0.message"), urgent)
	own.get("lease", mine, why).OK().Want("it.wait.blockers.*.message", `["the pool saves its room for a more urgent lease"]`).
		Want("it.history.nodes.*.detail", `["the pool saves its room for a more urgent lease"]`)
}

func TestARunsTokenCannotWidenItself(t *testing.T) {
	s := serve(t)
	run, own := s.start("budgetUsd: 500")
	lease, call := own.lease(run, 1), own.call(run, "drop")
	own.Do(`{ viewer { runId projects roles } }`, nil).Want("viewer", `{"runId": "`+run+`", "projects": ["shop"], "roles": ["AGENT"]}`)
	own.send(`invocationApprove(id: %q)`, "", call).Failed("FORBIDDEN")
	s.send(`invocationApprove(id: %q)`, "", call).Refused("NOT_ALLOWED", "id") // nor can whoever started it
	own.send(`runStart(input: {projectId: "shop"})`, "").Failed("FORBIDDEN")
	own.send(`runBudgetSet(id: %q, budgetUsd: 9)`, "", run).Failed("FORBIDDEN")
	own.send(`placementDecide(input: {deploymentId: "d", model: "m", vramGb: 1})`, "").Refused("NOT_ALLOWED", "input.runId")

	own.send(`runFinish(id: %q, outcome: FAILED)`, "", run).OK()
	rig.Eventually(t, "it renews nothing", func() bool { return len(own.send(`leaseRenew(id: %q, ttlSeconds: 9)`, "", lease).UserErrors()) > 0 })
	own.send(`leaseRelease(id: %q)`, "", lease).OK()
	own.spend(run, "late", "1").OK()

	s.front.Stop()
	dbtest.Exec(t, s.rig.URL("capacity"), `UPDATE "CapacityEndedRuns" SET "EndedAt" = '`+time.Now().Add(-16*time.Minute).UTC().Format(time.RFC3339)+`'`)
	s.front.Restart()
	says(t, own.get("lease", lease, "id").String(), "the token has expired")
}
