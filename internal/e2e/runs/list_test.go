package runs_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/testkit/released"
)

// all pages through a list, and returns a path's values.
func (s site) all(field, arguments, selection, path string) (values []string) {
	for variables := (vars{}); ; {
		r := s.Do(fmt.Sprintf(`query($after: String) { it: %s(first: 25, after: $after %s) { nodes { %s } pageInfo { hasNextPage endCursor } } }`, field, arguments, selection), variables).OK()
		for _, node := range r.Get("it.nodes").([]any) {
			values = append(values, tour.Collect(node, path)...)
		}
		if r.Get("it.pageInfo.hasNextPage") != true {
			return values
		}
		variables["after"] = r.Text("it.pageInfo.endCursor")
	}
}

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }

func TestEveryRunIsListedOnce(t *testing.T) {
	inEachMode(t, func(t *testing.T, s site) {
		started, _ := s.start(`title: "Fix it", agentReleaseId: "agent@1"`)
		s.call(started, "read")
		want := []string{started}
		for i := range 60 {
			run := uuid.NewString()
			if want = append(want, run); i%2 == 0 {
				s.lease(run, 1)
			}
			if i%3 != 0 || i%2 == 1 {
				s.call(run, "read")
			}
		}
		placed := uuid.NewString()
		s.send(`placementDecide(input: {runId: %q, deploymentId: "d", model: "m", vramGb: 1})`, "", placed).OK()
		rig.Eventually(t, "all are listed", func() bool { return slices.Equal(sorted(s.all("runs", "", "id", "id")), sorted(append(want, placed))) })

		s.get("run", started, "title state startedBy project { id } agentRelease { id }").
			Want("it", `{"title": "Fix it", "state": "ACTIVE", "startedBy": "admin-1", "project": {"id": "shop"}, "agentRelease": {"id": "agent@1"}}`)
		s.get("run", want[2], "state startedBy project { id }").Want("it", `{"state": "OBSERVED", "startedBy": null, "project": {"id": "shop"}}`)
		s.get("run", uuid.NewString(), "state cost { totalUsd }").Want("it", `{"state": null, "cost": null}`)
		for _, part := range []string{want[7][28:], "…" + strings.ToUpper(want[7][28:]), want[7][:13], want[7]} {
			if got := s.all("runs", fmt.Sprintf("filter: {idMatch: %q}", part), "id", "id"); !slices.Equal(got, want[7:8]) {
				t.Errorf("%s finds %v", part, got)
			}
		}
		says(t, s.send(`runStart(input: {projectId: "Shop"})`, "").Refused("CONFLICT", "input.projectId"), "only in letter case")
	})
}

func TestCostIsExactAndByThePriceWhenGranted(t *testing.T) {
	s := serve(t)
	s.pool("free", "null")
	run, own := s.start(`agentReleaseId: "agent@1"`)
	priced := own.lease(run, 1)
	unpriced := own.askLease(run, `poolId: "free", cpu: 1`).OK().Text("it.lease.id")
	s.pool("main", "1")
	for i := range 3 {
		own.spend(run, fmt.Sprint(i), "0.1").OK()
	}
	own.spend(run, "0", "0.10").OK().Want("it.run.cost", `{"modelUsd": "0.3", "inputTokens": "30"}`)
	own.spend(run, "0", "0.2").Refused("CONFLICT", "input.idempotencyKey")
	own.spend(run, "x", "-1").Refused("INVALID", "input.costUsd")

	seconds := func(lease string) decimal.Decimal {
		var times struct{ GrantedAt, ReleasedAt time.Time }
		own.send(`leaseRelease(id: %q)`, "lease { grantedAt releasedAt }", lease).OK().Decode("it.lease", &times)
		return decimal.New(times.ReleasedAt.Sub(times.GrantedAt).Microseconds(), -6)
	}
	capacity, free := seconds(priced).Div(decimal.NewFromInt(4)), seconds(unpriced) // a quarter of a node, at a dollar a second
	total := capacity.Add(decimal.New(3, -1))
	own.send(`runFinish(id: %q, outcome: SUCCEEDED)`, "", run).OK()
	own.send(`runFinish(id: %q, outcome: FAILED)`, "", run).Refused("WRONG_STATE", "id")
	card := fmt.Sprintf(`{"runs":1,"succeeded":1,"costUsd":"%s","unpricedSeconds":"%s","costPerMergedUsd":null}`, total, free)
	rig.Eventually(t, "the scorecard is "+card, func() bool {
		return strings.Contains(s.get("assetRelease", "agent@1", "scorecard { runs succeeded costUsd unpricedSeconds costPerMergedUsd }").String(), card)
	})
	s.get("run", run, "cost { totalUsd capacityUsd }").Want("it.cost", fmt.Sprintf(`{"totalUsd": "%s", "capacityUsd": "%s"}`, total, capacity))
	s.get("project", "shop", `scorecard(during: {to: "2020-01-01T00:00:00Z"}) { runs }`).Want("it.scorecard.runs", "0")
}

func TestAHostedAgentsPullRequestBecomesARun(t *testing.T) {
	s := serve(t)
	endpoint := s.send(`webhookEndpointCreate(input: {projectId: "shop", system: GITHUB, agentLogins: ["helper"]})`, "secret endpoint { path }").OK()
	const body = `{"action": "closed", "repository": {"full_name": "acme/shop"}, "pull_request": {"number": 7, "state": "closed", "merged": true,
		"user": {"login": "helper[bot]"}, "updated_at": "2026-01-01T00:00:00Z", "head": {"ref": "fix", "sha": "1111111111111111111111111111111111111111"}}}`
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.front.URL+endpoint.Text("it.endpoint.path"), strings.NewReader(body))
	request.Header = tour.GitHubHeader(endpoint.Text("it.secret"), "pull_request", body)
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil {
		t.Fatal(err)
	}
	rig.Eventually(t, "the run is listed", func() bool { return len(s.all("runs", "", "id", "id")) > 0 })
	s.Do(`{ runs { nodes { state project { scorecard { proposals merged } } agentRelease { id } proposals { nodes { state } } } } }`, nil).OK().Want("runs.nodes",
		`[{"state": "OBSERVED", "project": {"scorecard": {"proposals": 1, "merged": 1}}, "agentRelease": {"id": "helper[bot]"}, "proposals": {"nodes": [{"state": "MERGED"}]}}]`)
}

// agrees waits until the runs and their sums are those that the other services' lists give.
func (s site) agrees() {
	var named []string
	for field, link := range map[string]string{"leases": "run", "placements": "run", "invocations": "run", "proposals": "run", "rollouts": "sourceRun"} {
		named = append(named, s.all(field, "", link+" { id }", "id")...)
	}
	named = slices.Compact(sorted(named))
	sums := fmt.Sprintf(`{"runs":%d,"proposals":%d,"merged":%d}`, len(named), len(s.all("proposals", "", "id", "id")), len(s.all("proposals", "filter: {states: [MERGED]}", "id", "id")))
	rig.Eventually(s.T, "the sums are "+sums, func() bool {
		return strings.Contains(s.Do(`{ runReport { total { runs proposals merged } } }`, nil).String(), sums)
	})
	if listed := sorted(s.all("runs", "", "id", "id")); len(named) == 0 || !slices.Equal(listed, named) {
		s.T.Errorf("listed %v, want %v", listed, named)
	}
}

func TestTheRunsOfTheFirstReleaseAreListed(t *testing.T) {
	r := rig.New(t)
	r.DB, _ = released.Open(t)
	front := r.Start("serve")
	site{Client: front.Admin("acme")}.agrees()
}

func TestSeededRunsAgreeWithTheirRows(t *testing.T) {
	r := rig.New(t)
	r.Run("seed", "--runs", "90")
	s := site{Client: r.Start("serve").Admin("acme")}
	s.agrees()
	if states := slices.Compact(sorted(s.all("runs", "", "state", "state"))); len(states) != 6 {
		t.Errorf("the seeded runs are only %v", states)
	}
}

func TestTheFiveWorkAlone(t *testing.T) {
	r := rig.New(t)
	s := furnish(r, r.StartSpecified().Gateway, nil)
	run := uuid.NewString()
	s.lease(run, 1)
	s.call(run, "read")
	s.get("run", run, "leases { totalCount } invocations { totalCount }").OK().Want("it", `{"leases": {"totalCount": 1}, "invocations": {"totalCount": 1}}`)
	s.Do(`{ runs { totalCount } }`, nil).Failed("GRAPHQL_VALIDATION_FAILED")
}
