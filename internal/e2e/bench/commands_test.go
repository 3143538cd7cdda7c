package bench_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/nettest"
)

// settling is long enough for the feeds' followers to finish, so that their work is counted.
const settling = 700 * time.Millisecond

// spell has some clients repeat a cycle, and returns the server's CPU for each and their rate.
func spell(b *testing.B, p *rig.Process, clients int, length time.Duration, cycle func()) round {
	var cycles atomic.Int64
	var running sync.WaitGroup
	before, start := rig.UsageOf(b, p.PID()), time.Now()
	for range clients {
		running.Go(func() {
			for time.Since(start) < length && !b.Failed() {
				cycle()
				cycles.Add(1)
			}
		})
	}
	running.Wait()
	count, elapsed := float64(cycles.Load()), time.Since(start)
	if time.Sleep(settling); b.Failed() {
		b.FailNow()
	}
	return round{cpuMicros: float64((rig.UsageOf(b, p.PID()).CPU - before.CPU).Microseconds()) / count, perSecond: count / elapsed.Seconds()}
}

// compare gives two servers spells in turn, and adds a row with the first's figures, the second's, and their ratios.
func compare(b *testing.B, t table, name string, servers [2]*rig.Process, clients int, cycle func(server int)) {
	const turns = 5
	var results [2][turns + 1]round
	for turn := range turns + 1 { // the last place is for the warm-up
		for i, p := range servers {
			results[i][(turn+turns)%(turns+1)] = spell(b, p, clients, 1500*time.Millisecond, func() { cycle(i) })
		}
	}
	first, second := results[0], results[1]
	t.row("%s\t%.0f\t%.0f\t%.2f\t%.0f\t%.0f\t%.2f", name,
		median(turns, func(n int) float64 { return first[n].cpuMicros }), median(turns, func(n int) float64 { return second[n].cpuMicros }),
		median(turns, func(n int) float64 { return first[n].cpuMicros / second[n].cpuMicros }),
		median(turns, func(n int) float64 { return first[n].perSecond }), median(turns, func(n int) float64 { return second[n].perSecond }),
		median(turns, func(n int) float64 { return first[n].perSecond / second[n].perSecond }))
}

const againstTheFirst = "work\tCPU µs\tfirst release\tratio\ta second\tfirst release\tratio"

// BenchmarkCommands compares `serve` with the first release's, on 5,000 runs in SQLite.
func BenchmarkCommands(b *testing.B) {
	var servers [2]*rig.Process
	var callers [2]caller
	until := time.Now().UTC().Format(time.RFC3339)
	for i, r := range bothReleases(b) {
		r.DB = ""
		r.Run("seed", "--runs", "5000", "--until", until)
		servers[i] = r.Start("serve")
		callers[i] = callerOf(b, servers[i], "acme", "agent")
		callers[i].addPool("default", 10)
		callers[i].addTool("read", "")
		callers[i].do(`mutation { quotaSet(input: {concurrentRuns: 1000, executionMinutesPerDay: 1000000}) {`+problems, nil)
	}
	t := newTable(b, "16 clients", againstTheFirst)
	defer t.flush()
	for name, cycle := range map[string]func(caller){
		"Board": func(c caller) {
			r := newRequest(c.token, rig.Question("Board"), nil)
			if answer, err := post(c.url, r.token, r.body); err != nil || len(answer) < 20_000 {
				b.Errorf("%.500s; error %v", answer, err)
			}
		},
		"lease": caller.leaseCycle, "call": caller.callCycle,
	} {
		b.Run(name, func(b *testing.B) { compare(b, t, name, servers, connections, func(i int) { cycle(callers[i]) }) })
	}
}

// distant puts 2 ms between an installation and its PostgreSQL.
func distant(b *testing.B, r *rig.Rig) *rig.Rig {
	dbtest.Need(b, ddl.Postgres)
	r.DB = nettest.NewRelay(b, r.DB, 2*time.Millisecond).URL
	return r
}

// BenchmarkDistant measures one tenant's leases on a database that is as far away as a managed one.
func BenchmarkDistant(b *testing.B) {
	var servers [2]*rig.Process
	var callers [2]caller
	for i, r := range bothReleases(b) {
		servers[i] = distant(b, r).Start("serve")
		callers[i] = callerOf(b, servers[i], "acme", "agent")
		callers[i].addPool("default", 10)
	}
	t := newTable(b, "32 clients", againstTheFirst)
	compare(b, t, "lease", servers, 32, func(i int) { callers[i].leaseCycle() })
	t.flush()

	const waiters = 5000
	c := callers[0]
	c.addPool("empty", 0)
	held := c.requestLease("default")
	inParallel(waiters, func(int) { c.requestLease("empty") })
	var renewals []float64
	var growing sync.WaitGroup
	start := time.Now()
	growing.Go(func() { c.do(`mutation { workerPoolResize(id: "empty", currentSize: 100) {`+problems, nil) })
	for queue := (struct{ LeaseQueue struct{ TotalCount int } }{}); len(renewals) == 0 || queue.LeaseQueue.TotalCount > 0; {
		renewals = append(renewals, timed(func() { c.renew(held) }))
		c.ask(`{ leaseQueue { totalCount } }`, &queue)
	}
	growing.Wait()
	t = newTable(b, "a pool grows for 5,000 waiters", "seconds\trenewals meanwhile\ttheir median, ms\tthe slowest, ms")
	t.row("%.1f\t%d\t%.0f\t%.0f", time.Since(start).Seconds(), len(renewals), quantile(renewals, 0.5), quantile(renewals, 1))
	t.flush()
}

// inParallel calls f with each number below count, from 32 clients.
func inParallel(count int, f func(int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for range 32 {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				f(i)
			}
		})
	}
	running.Wait()
}

// timed returns milliseconds.
func timed(f func()) float64 {
	start := time.Now()
	f()
	return time.Since(start).Seconds() * 1000
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1))]
}
