package bench_test

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

const runsPage = `{ runs(first: 50) { nodes { id title state startedAt project { id } agentRelease { id } cost { totalUsd } } } }`

// history is a server on a history of one length.
type history struct {
	contender
	token     string
	variables map[string]any
}

// BenchmarkGrowth times each question, one request at a time, on histories that grow tenfold from 5,000 runs
// up to RUNGRAPH_BENCH_RUNS.
func BenchmarkGrowth(b *testing.B) {
	setting := cmp.Or(os.Getenv("RUNGRAPH_BENCH_RUNS"), "50000")
	longest, err := strconv.Atoi(setting)
	if err != nil || longest < 50_000 {
		b.Fatalf("RUNGRAPH_BENCH_RUNS is %q, which is not a number from 50000 up", setting)
	}
	var histories []history
	for runs := 5_000; runs <= longest; runs *= 10 {
		r := seeded(b, strconv.Itoa(runs))
		if dbtest.Dialect() == ddl.Postgres {
			dbtest.Exec(b, r.DB, "VACUUM ANALYZE") // which autovacuum would otherwise do during the timing
		}
		p := r.Start("serve")
		reader := p.As("acme", "reader", "viewer")
		histories = append(histories, history{contender{fmt.Sprint(runs), reader.URL, []int{p.PID()}}, reader.Token, reader.QuestionVariables()})
	}

	table := newTable(b, "on "+string(dbtest.Dialect()), "question\truns\tms\tbytes\tstep\tstep, at equal size\tpeak MB")
	defer table.flush()
	for _, question := range append([]string{"a page of runs"}, rig.Queries...) {
		const turns = 201
		times, sizes := make([][turns]float64, len(histories)), make([]float64, len(histories))
		for turn := range turns {
			for i, h := range histories {
				r, start := newRequest(h.token, cmp.Or(rig.Question(question), runsPage), h.variables), time.Now()
				answer, err := post(h.url, r.token, r.body)
				if times[i][turn] = time.Since(start).Seconds() * 1000; turn == 0 {
					answer, _ = h.ask(b, r)
					sizes[i] = float64(len(answer))
				}
				if err != nil || float64(len(answer)) < sizes[i]/2 {
					b.Fatalf("%s on %s runs: %.500s; error %v", question, h.name, answer, err)
				}
			}
		}
		for i, h := range histories {
			shorter := max(0, i-1)
			step := median(turns, func(n int) float64 { return times[i][n] / times[shorter][n] })
			// A longer answer excuses a step in proportion; a shorter one earns nothing.
			table.row("%s\t%s\t%.2f\t%.0f\t%.2f\t%.2f\t%.0f", question, h.name, median(turns, func(n int) float64 { return times[i][n] }),
				sizes[i], step, step/max(1, sizes[i]/sizes[shorter]), h.usage(b).PeakMB)
		}
	}
}
