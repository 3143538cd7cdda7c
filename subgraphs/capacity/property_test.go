package capacity_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/internal/service/story"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

func TestRandomCommandsAgreeWithTheModel(t *testing.T) {
	seeds, steps := 5, 200
	if os.Getenv("RUNGRAPH_SOAK") == "1" {
		seeds = 40
	}
	seen := map[string]bool{}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, uint64(seed), seen)
			for step := range steps {
				before := w.model.clone()
				did := w.step()
				w.compare(before)
				if t.Failed() {
					t.Fatalf("at step %d: %s", step, did)
				}
			}
		})
	}
	for _, want := range []string{
		"PENDING", "GRANTED", "RELEASED", "EXPIRED", "DENIED", "CANCELLED", "CONCURRENT_RUNS", "CONCURRENT_SANDBOXES",
		"CPU_PER_ATTEMPT", "MEMORY_PER_ATTEMPT", "EXECUTION_MINUTES", "POOL_STATE", "POOL_CPU", "POOL_MEMORY", "POOL_RESERVED",
	} {
		if !seen[want] && !t.Failed() {
			t.Errorf("the commands never led to %s", want)
		}
	}
}

// world sends each random command to both the service and the model.
type world struct {
	tenant
	g     *subgraphtest.Subgraph
	dice  story.Dice
	model *model
	// settled is unset while time has passed that no command or sweep has caught up with.
	settled bool
	seen    map[string]bool
}

var (
	modelMidnight = subgraphtest.Epoch.Truncate(24 * time.Hour)
	modelProjects = []string{"shop", "blog"}
	modelPools    = []string{"default", "other"}
)

func newWorld(t *testing.T, seed uint64, seen map[string]bool) *world {
	g, acme := start(t, modelSettings)
	acme.upsertPool(vars{"id": "other", "currentSize": 1}).OK()
	g.Clock.Advance(14*time.Hour + 20*time.Minute) // so that midnight passes
	return &world{tenant: acme, g: g, dice: story.Dice{Rand: rand.New(rand.NewPCG(seed, 0))}, seen: seen, model: &model{
		now: int(g.Clock.Now().Sub(modelMidnight).Seconds()), quotas: map[string]modelQuota{},
		pools: map[string]modelPool{"default": {size: 2}, "other": {size: 1}},
	}}
}

func (w *world) step() string {
	switch roll := w.dice.IntN(100); {
	case roll < 42 || len(w.model.leases) == 0:
		return w.requestLease()
	case roll < 62:
		i := w.someLease()
		return w.command(fmt.Sprint("release ", i), w.end("leaseRelease", w.model.leases[i].id), func(m *model) bool { return m.release(&m.leases[i]) })
	case roll < 72:
		i, ttl := w.someLease(), 1+w.dice.IntN(1500)
		return w.command(fmt.Sprint("renew ", i, ttl), w.renew(w.model.leases[i].id, ttl), func(m *model) bool { return m.renew(&m.leases[i], ttl) })
	case roll < 80:
		return w.changeQuota()
	case roll < 85:
		return w.changePool()
	}
	return w.passTime()
}

// command applies change to the model, and checks that the service agrees on whether it is refused.
func (w *world) command(what string, answer *response, change func(*model) (accepted bool)) string {
	next := w.model.clone()
	next.settle()
	accepted := change(next)
	if len(answer.Errors) > 0 || accepted != (len(answer.UserErrors()) == 0) {
		w.t.Errorf("the model's answer is %t, and the service's %s", accepted, answer)
	}
	if accepted {
		next.settle()
		w.model, w.settled = next, true
	}
	return what
}

// someLease mostly picks one that is under way.
func (w *world) someLease() int {
	for {
		i := w.dice.IntN(len(w.model.leases))
		if state := w.model.leases[i].state; state == "GRANTED" || w.dice.OneIn(200) || (state == "PENDING" && w.dice.OneIn(10)) {
			return i
		}
	}
}

func (w *world) requestLease() string {
	d := w.dice
	l := modelLease{
		state: "PENDING", project: story.Pick(d, modelProjects...), pool: story.Pick(d, modelPools...), run: d.IntN(7), sandbox: d.OneIn(3),
		cpu: story.Pick(d, 1, 1, 1, 2, 2, 3, 4, 6, 8, 9), memory: story.Pick(d, 1, 2, 2, 4, 4, 8, 16, 30), ttl: 1 + d.IntN(900),
		since: w.model.now, deadline: w.model.now + 1 + d.IntN(2400),
	}
	input := vars{"projectId": l.project, "poolId": l.pool, "cpu": l.cpu, "memoryGb": l.memory, "ttlSeconds": l.ttl, "maxWaitSeconds": l.deadline - l.since}
	if l.run != 0 {
		input["runId"] = guid(l.run)
	}
	if !d.OneIn(4) {
		l.attempt = 100 + 10*l.run
		if d.OneIn(5) {
			l.attempt = 100 + 10*d.IntN(7) // nothing ties an attempt to one run
		}
		input["attemptId"] = guid(l.attempt)
	}
	if l.sandbox {
		input["holderKind"] = "SANDBOX"
	}
	answer := w.request(input).OK()
	l.id = answer.Text("m.lease.id")
	w.command("", answer, func(m *model) bool {
		m.leases = append(m.leases, l)
		return true
	})
	var told leaseView
	answer.Decode("m.lease", &told)
	if want := w.model.views()[l.id]; told != want {
		w.t.Errorf("the request's answer is %+v, want %+v", told, want)
	}
	return fmt.Sprint("request ", input)
}

func (w *world) changeQuota() string {
	scope, input := story.Pick(w.dice, "", "shop", "blog"), vars{}
	if scope != "" {
		input["projectId"] = scope
	}
	limit := func(name string, least, most int) int {
		if w.dice.OneIn(2) {
			return noLimit
		}
		value := least + w.dice.IntN(most-least+1)
		input[name] = value
		return value
	}
	taken := w.model.secondsTaken(scope, w.model.now/secondsPerDay) / 60
	quota := modelQuota{
		limit("concurrentRuns", 0, 5), limit("concurrentSandboxes", 0, 3), limit("cpuPerAttempt", 4, 10), limit("memoryGbPerAttempt", 12, 32),
		limit("executionMinutesPerDay", max(taken-5, 0), taken+40),
	}
	return w.command(fmt.Sprint("quota ", input), w.setQuota(input), func(m *model) bool {
		m.quotas[scope] = quota
		return true
	})
}

func (w *world) changePool() string {
	id := story.Pick(w.dice, modelPools...)
	pool := w.model.pools[id]
	var answer *response
	switch {
	case pool.draining:
		pool.draining, answer = false, w.movePool("workerPoolActivate", id)
	case w.dice.OneIn(4):
		pool.draining, answer = true, w.movePool("workerPoolDrain", id)
	default:
		pool.size = story.Pick(w.dice, 0, 1, 1, 1, 2, 2, 3)
		answer = w.resize(id, pool.size)
	}
	return w.command(fmt.Sprint("pool ", id, pool), answer, func(m *model) bool {
		m.pools[id] = pool
		return true
	})
}

func (w *world) passTime() string {
	seconds := 1 + w.dice.IntN(200)
	w.g.Clock.Advance(time.Duration(seconds) * time.Second)
	w.model.now += seconds
	// The sweep looks at a queue at least once a minute.
	if w.settled = seconds >= 60 && w.dice.OneIn(2); w.settled {
		policy := domain.Policy{MaxOvertakes: modelOvertakes, ReserveAfter: modelReserveAfter * time.Second}
		if err := repo.New(w.g.DB, policy).Sweeping().Once(w.t.Context()); err != nil {
			w.t.Error(err)
		}
		w.model.settle()
	}
	return fmt.Sprint(seconds, " seconds pass; swept: ", w.settled)
}

// leaseView is what a caller sees of a lease, with zero for null.
type leaseView struct {
	State, FencingToken, ExpiresAt string
	QueuePosition                  int
}

func (m *model) views() map[string]leaseView {
	views, waiting := map[string]leaseView{}, map[string]int{}
	for _, l := range m.leases {
		view := leaseView{State: l.state}
		if l.token != 0 {
			view.FencingToken = strconv.Itoa(l.token)
		}
		switch {
		case l.state == "PENDING":
			waiting[l.pool]++
			view.QueuePosition = waiting[l.pool]
		case l.state == "GRANTED" && l.end <= m.now:
			view.State = "EXPIRED"
		case l.state == "GRANTED":
			view.ExpiresAt = modelMidnight.Add(time.Duration(l.end) * time.Second).Format(time.RFC3339)
		}
		views[l.id] = view
	}
	return views
}

func (w *world) compare(before *model) {
	r := w.Do(`{ tenantQuotaUsage { executionMinutesToday } leaseQueue(first: 1000) { nodes { blockers { limit } } }
		leases(first: 1000) { nodes { id state fencingToken expiresAt queuePosition } } }`, nil).OK()
	var leases []struct {
		ID string
		leaseView
	}
	r.Decode("leases.nodes", &leases)
	got := map[string]leaseView{}
	for _, l := range leases {
		if l.State != "GRANTED" {
			l.ExpiresAt = ""
		}
		got[l.ID], w.seen[l.State] = l.leaseView, true
	}
	if diff := cmp.Diff(w.model.views(), got); diff != "" {
		w.t.Errorf("the leases differ (-model +service):\n%s", diff)
	}
	seconds := decimal.NewFromInt(int64(w.model.secondsTaken("", w.model.now/secondsPerDay)))
	r.Want("tenantQuotaUsage.executionMinutesToday", `"`+seconds.DivRound(decimal.NewFromInt(60), 2).String()+`"`)

	var waits []struct{ Blockers []struct{ Limit string } }
	r.Decode("leaseQueue.nodes", &waits)
	for _, wait := range waits {
		if w.settled && len(wait.Blockers) == 0 {
			w.t.Errorf("a lease waits for no reason")
		}
		for _, blocker := range wait.Blockers {
			w.seen[blocker.Limit] = true
		}
	}
	w.checkNewGrants(before, got)
}

// checkNewGrants holds what the service says is granted against the limits, whatever the order of
// the queue. A step may catch up under the old limits before it lowers them, so either set will do.
func (w *world) checkNewGrants(before *model, got map[string]leaseView) {
	observed := w.model.clone()
	for i := range observed.leases {
		observed.leases[i].state = got[observed.leases[i].id].State
	}
	underOld := observed.clone()
	underOld.pools, underOld.quotas = before.pools, before.quotas
	for _, l := range observed.leases {
		if l.state != "GRANTED" || l.token <= before.lastToken {
			continue
		}
		l.ttl = 0 // its minutes are among those taken
		if !slices.ContainsFunc([]*model{observed, underOld}, func(m *model) bool { return !m.overQuota(l) && !m.overPool(l) }) {
			w.t.Errorf("a grant passes a quota or its pool: %+v", l)
		}
	}
}
