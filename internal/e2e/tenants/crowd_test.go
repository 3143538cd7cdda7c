package tenants_test

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// Every tenant of the crowd has the same subjects, names and run. Only its marks differ.
const (
	crowdQuery = `{ viewer { tenant } run(id: ` + sharedRun + `) {
		leases { totalCount nodes { holderId pool { nodeProfile } } } placements { nodes { deploymentId } }
		invocations { nodes { callerKind } } proposals { nodes { changeSetRef } } rollouts { nodes { waves { instanceIds } } } } }`
	marksInQuery = 6

	// A subgraph shares the response to this among a tenant's subscribers, and the gateway the fetch of the leases.
	crowdSubscription = `subscription { rolloutChanged(productId: "` + sharedName + `", includeUnfinished: true) {
		event { kind } rollout { waves { instanceIds } sourceRun { leases { nodes { holderId } } } } } }`
	// The response to this depends on the subscriber's roles.
	actionsSubscription = `subscription { rolloutChanged(productId: "` + sharedName + `", includeUnfinished: true) {
		event { kind } rollout { waves { instanceIds } sourceRun { leases { nodes { holderId } } } availableActions { enabled } } } }`
	marksInEvent = 2
)

// markOf is short enough for any column, and reads the same in any collation.
func markOf(tenant string) string { return fmt.Sprintf("~%.6x~", sha256.Sum256([]byte(tenant))) }

var marks = regexp.MustCompile(`~[^~"]+~`)

// member is one tenant of the crowd.
type member struct {
	tenant, rollout string
	admin           rig.Client
	// answer is what it got for the query while it was the only one asking.
	answer  string
	streams []subscriber
}

func (m *member) checkMarks(t *testing.T, response string, count int) {
	if !slices.Equal(marks.FindAllString(response, -1), slices.Repeat([]string{markOf(m.tenant)}, count)) || strings.Contains(response, `"errors"`) {
		t.Errorf("%s got %.1500s", m.tenant, response)
	}
}

func crowdTenants() []string {
	tenants := []string{"acme", "ACME", "Acme", "acme.", "acme_", "acme-", "acme:", "ac_e", "acm", "0", "00", strings.Repeat("a", 63), strings.Repeat("a", 64)}
	for len(tenants) < 50 {
		tenants = append(tenants, fmt.Sprint("t", len(tenants)))
	}
	return tenants
}

func join(t *testing.T, s *site, tenant string) *member {
	m, mark := &member{tenant: tenant, admin: s.admin(t, tenant)}, markOf(tenant)
	c := m.admin
	addPool(c, mark)
	addLease(c, mark)
	m.rollout = addRollout(c, mark)
	c.Do(fmt.Sprintf(`mutation {
		placementDecide(input: {idempotencyKey: "k", runId: %[1]s, deploymentId: %[2]q, model: "m", vramGb: 1}) { %[3]s }
		toolRegister(input: {toolId: "t", version: "1", releaseId: "tools@1", kind: CLI, sideEffectClass: READ}) { %[3]s }
		invocationRequest(input: {idempotencyKey: "k", projectId: "p", runId: %[1]s, callerKind: %[2]q, toolId: "t", toolVersion: "1", declaredClass: READ, arguments: {}}) { %[3]s }
		proposalCreate(input: {idempotencyKey: "k", projectId: "p", runId: %[1]s, attemptId: %[1]s, agentReleaseId: "agent@1", changeSetRef: %[2]q, system: GITHUB, repository: "shop/web", branch: "fix"}) { %[3]s }
	}`, sharedRun, mark, "userErrors { code field message }"), nil).OK()
	command(s.as(t, tenant, "approver-1", "approver"), fmt.Sprintf("rolloutApprove(id: %q)", m.rollout), "")
	command(c, fmt.Sprintf("rolloutStart(id: %q)", m.rollout), "")
	return m
}

func TestCrowd(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{serve, federation} {
		t.Run(mode, func(t *testing.T) {
			r := rig.New(t)
			s := start(r, mode, "--config", r.File("config.yaml", string(graph.EncodeJSON(vars{
				"trusted_documents": vars{"documents": vars{"crowd": crowdQuery}},
			}))))
			var crowd []*member
			for _, tenant := range crowdTenants() {
				crowd = append(crowd, join(t, s, tenant))
			}
			for _, m := range crowd {
				m.answer = m.admin.Do(crowdQuery, nil).OK().Want("viewer.tenant", fmt.Sprintf("%q", m.tenant)).String()
				m.checkMarks(t, m.answer, marksInQuery)
				m.persist(t)
			}
			// For each mode. The events come evenly among the requests.
			requests, events := rig.Soak(500, 50_000), rig.Soak(2, 50)
			for _, m := range crowd {
				m.subscribe(t, s)
			}
			var running sync.WaitGroup
			for i, m := range crowd {
				running.Go(func() { m.ask(t, rand.New(rand.NewPCG(1, uint64(i))), requests/len(crowd), events) })
			}
			running.Wait()
			t.Logf("%d tenants, %d queries, %d events for each of %d streams", len(crowd), requests, events, len(crowd)*len(crowd[0].streams))
		})
	}
}

var persisted = vars{"persistedQuery": vars{"version": 1, "sha256Hash": fmt.Sprintf("%x", sha256.Sum256([]byte(crowdQuery)))}}

func (m *member) post(t *testing.T, request vars) string {
	return send(t, http.MethodPost, m.admin.URL, bearer(m.admin.Token), string(graph.EncodeJSON(request))).body
}

// persist also shows that a tenant cannot tell which queries the others have persisted.
func (m *member) persist(t *testing.T) {
	gqltest.Parse(t, []byte(m.post(t, vars{"extensions": persisted}))).Failed("PERSISTED_QUERY_NOT_FOUND")
	m.checkMarks(t, m.post(t, vars{"query": crowdQuery, "extensions": persisted}), marksInQuery)
}

// ask sends the query in every way that there is, and in between pauses and resumes its rollout.
func (m *member) ask(t *testing.T, dice *rand.Rand, requests, events int) {
	ways := []func() string{
		func() string { return m.post(t, vars{"query": crowdQuery}) },
		func() string { return m.post(t, vars{"extensions": persisted}) },
		func() string { return m.post(t, vars{"documentId": "crowd"}) },
		func() string {
			address := m.admin.URL + "?" + url.Values{"extensions": {string(graph.EncodeJSON(persisted))}}.Encode()
			return send(t, http.MethodGet, address, bearer(m.admin.Token), "").body
		},
	}
	for i := 0; i < requests && !t.Failed(); i++ {
		if got := ways[dice.IntN(len(ways))](); got != m.answer {
			t.Errorf("%s got another answer in the crowd\n%s", m.tenant, firstDifference(got, m.answer))
		}
		if every := requests / events; i%every == 0 {
			m.cause(t, i/every%2 == 0)
		}
	}
}

// cause pauses or resumes the rollout. That must be the next event of each stream.
func (m *member) cause(t *testing.T, pause bool) {
	mutation, kind := "rolloutResume", `"RESUMED"`
	if pause {
		mutation, kind = "rolloutPause", `"PAUSED"`
	}
	command(m.admin, fmt.Sprintf("%s(id: %q)", mutation, m.rollout), "")
	for _, stream := range m.streams {
		event := stream.Next().String()
		m.checkMarks(t, event, marksInEvent)
		if !strings.Contains(event, kind) || (stream.mayAct != nil && strings.Contains(event, `"enabled":true`) != *stream.mayAct) {
			t.Errorf("after %s, %s heard %s", mutation, m.tenant, event)
		}
	}
}

// subscriber is a stream, and whether its events must offer an action; nil if they do not tell.
type subscriber struct {
	*gqltest.Stream
	mayAct *bool
}

// subscribe opens two streams of each subscription, and returns when all have their snapshots.
func (m *member) subscribe(t *testing.T, s *site) {
	m.streams = []subscriber{
		{m.admin.Subscribe(crowdSubscription, nil), nil},
		{overSSE(t, m.admin, crowdSubscription), nil},
		{m.admin.Subscribe(actionsSubscription, nil), new(true)},
		{s.as(t, m.tenant, "admin-1", "viewer").Subscribe(actionsSubscription, nil), new(false)},
	}
	for _, stream := range m.streams {
		m.checkMarks(t, stream.Next().String(), marksInEvent)
	}
}

func overSSE(t *testing.T, c rig.Client, query string) *gqltest.Stream {
	return gqltest.NewStream(t, func(ctx context.Context, emit func([]byte) error) {
		header := bearer(c.Token)
		header.Set("Accept", "text/event-stream")
		response, err := open(ctx, http.MethodPost, c.URL, header, string(graph.EncodeJSON(vars{"query": query})))
		if err != nil {
			t.Error(err)
			return
		}
		defer func() { _ = response.Body.Close() }()
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok && emit([]byte(data)) != nil {
				return
			}
		}
	})
}
