package capacity_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/testkit/contest"
	"github.com/rungraph/rungraph/subgraphs/capacity"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

// arena sends each command to one of two replicas, and checks the rules after it.
type arena struct {
	t        *testing.T
	replicas [2]*subgraphtest.Subgraph
	dice     *rand.Rand
	leases   contest.Leases
}

func inEachArena(t *testing.T, test func(*arena)) {
	seeds := 6
	if os.Getenv("RUNGRAPH_SOAK") != "" {
		seeds = 150
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := subgraphtest.Start(t, capacity.New(), subgraphtest.Options{})
			a := &arena{t: t, dice: rand.New(rand.NewPCG(uint64(seed), 22))}
			a.replicas = [2]*subgraphtest.Subgraph{g, subgraphtest.Start(t, capacity.New(), subgraphtest.Options{URL: g.URL, Clock: g.Clock})}
			contest.SetUp(a.send)
			test(a)
		})
	}
}

func (a *arena) send(query string) *response {
	return a.replicas[a.dice.IntN(2)].Admin("acme").Do(query, nil)
}

func (a *arena) after(step func()) {
	before := a.leases
	step()
	a.leases = contest.Read(a.send)
	a.leases.Check(a.t)
	a.leases.CheckStep(a.t, before)
}

func (a *arena) request(l contest.Lease) { a.after(func() { a.send(l.Request(604800)).OK() }) }

func (a *arena) pass(seconds int) {
	a.after(func() { pass(a.replicas[a.dice.IntN(2)], time.Duration(seconds)*time.Second) })
}

func TestRandomContestsKeepTheRules(t *testing.T) {
	warned, borrowed := 0, 0
	inEachArena(t, func(a *arena) {
		for range 150 {
			switch roll := a.dice.IntN(10); {
			case roll < 5 && len(a.leases) < 9, len(a.leases) == 0:
				a.request(contest.Random(a.dice))
			case roll < 8:
				a.after(func() {
					a.send(fmt.Sprintf(`mutation { leaseRelease(id: %q) { userErrors { message } } }`, a.leases[a.dice.IntN(len(a.leases))].ID)).OK()
				})
			default:
				a.pass(1 + a.dice.IntN(40))
			}
			warned, borrowed = warned+len(a.leases.Victims()), borrowed+len(a.leases.Where(func(l contest.Lease) bool { return l.Borrowed }))
		}
	})
	if warned < 50 || borrowed < 50 {
		t.Errorf("the commands led to only %d warnings and %d loans", warned, borrowed)
	}
}

// Each victim asks again at once, as a scheduler would have it.
func TestAFixedSetOfRequestsSettles(t *testing.T) {
	inEachArena(t, func(a *arena) {
		for range 14 {
			a.request(contest.Random(a.dice))
		}
		for round := 0; len(a.leases.Victims()) > 0; round++ {
			if round == 20 {
				a.t.Fatalf("leases still preempt each other: %+v", a.leases)
			}
			victims := a.leases.Victims()
			a.pass(30)
			for _, victim := range victims {
				if !slices.ContainsFunc(a.leases, func(l contest.Lease) bool { return l.ID == victim.ID }) {
					a.request(victim)
				}
			}
		}
	})
}

// BenchmarkDay replays a generated day on one pool of 64 CPU, a minute a step: a night's batch that fills it, and urgent runs at random.
// A batch run that is preempted asks again, and starts over.
func BenchmarkDay(b *testing.B) {
	for _, fields := range []string{"without", "with"} {
		b.Run(fields, func(b *testing.B) {
			var waits []time.Duration
			var used, lost int
			for b.Loop() {
				waits, used, lost = replayDay(b, fields == "with")
			}
			slices.Sort(waits)
			b.ReportMetric(waits[len(waits)/2].Minutes(), "urgent-median-min")
			b.ReportMetric(waits[len(waits)*95/100].Minutes(), "urgent-p95-min")
			b.ReportMetric(100*float64(used)/(64*24*60), "%used")
			b.ReportMetric(100*float64(lost)/(64*24*60), "%lost")
		})
	}
}

type dayJob struct {
	urgent       bool
	minutes, ran int
	asked        time.Time
}

// replayDay returns the urgent runs' waits, the CPU minutes that were leased, and those of them that preemption threw away.
func replayDay(b *testing.B, ranked bool) (waits []time.Duration, used, lost int) {
	const cpu = 4
	g, acme := start(b, "")
	acme.resize("default", 8).OK()
	acme.setQuota(vars{"projectId": "batch", "concurrentRuns": 12, "borrowRuns": map[bool]int{true: 4}[ranked]}).OK()
	dice, jobs := rand.New(rand.NewPCG(1, 1)), map[string]*dayJob{}
	ask := func(job *dayJob) {
		input := vars{"projectId": "batch", "cpu": cpu, "ttlSeconds": 86400, "maxWaitSeconds": 86400, "preemptible": ranked}
		if job.urgent {
			input = with(input, vars{"projectId": "oncall", "preemptible": false, "priority": map[bool]int{true: 10}[ranked]})
		}
		job.asked, jobs[acme.request(input).OK().Text("m.lease.id")] = g.Clock.Now(), job
	}
	for minute := range 24 * 60 {
		for range map[bool]int{true: 120}[minute%(6*60) == 0] {
			ask(&dayJob{minutes: 20 + dice.IntN(40)})
		}
		for range map[bool]int{true: 1 + dice.IntN(8)}[dice.IntN(40) == 0] { // as after an incident
			ask(&dayJob{urgent: true, minutes: 5 + dice.IntN(15)})
		}
		pass(g, 30*time.Second)
		pass(g, 30*time.Second)
		var leases []struct {
			ID, State string
			GrantedAt time.Time
		}
		acme.Do(`{ leases(first: 1000, filter: {states: [GRANTED, REVOKED]}) { nodes { id state grantedAt } } }`, nil).Decode("leases.nodes", &leases)
		for _, l := range leases {
			job := jobs[l.ID]
			switch {
			case job == nil:
				continue
			case l.State == "REVOKED":
				lost, job.ran = lost+cpu*job.ran, 0
				delete(jobs, l.ID)
				ask(job)
				continue
			case job.urgent && job.ran == 0:
				waits = append(waits, l.GrantedAt.Sub(job.asked))
			}
			if used, job.ran = used+cpu, job.ran+1; job.ran == job.minutes {
				acme.release(l.ID)
			}
		}
	}
	return waits, used, lost
}
