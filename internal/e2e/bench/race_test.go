package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
)

const (
	connections = 16
	rounds      = 7
	warmUp      = 5 * time.Second
	roundTime   = 2 * time.Second
)

// contender is an endpoint, and the processes whose work counts as its own.
type contender struct {
	name, url string
	pids      []int
}

// request is what every contender is sent.
type request struct {
	token string
	body  []byte
}

func newRequest(token, query string, variables map[string]any) request {
	return request{"Bearer " + token, []byte(graph.EncodeJSON(map[string]any{"query": query, "variables": variables}))}
}

// ask returns a contender's answer, which must have no errors.
func (c contender) ask(b *testing.B, r request) (text []byte, data any) {
	text, err := post(c.url, r.token, r.body)
	var response struct{ Data, Errors any }
	if err != nil || json.Unmarshal(text, &response) != nil || response.Errors != nil || response.Data == nil {
		b.Fatalf("%s answered %.500s; error %v", c.name, text, err)
	}
	return text, response.Data
}

func (c contender) usage(b *testing.B) (total rig.Usage) {
	for _, pid := range c.pids {
		usage := rig.UsageOf(b, pid)
		total.CPU += usage.CPU
		total.PeakMB += usage.PeakMB
	}
	return total
}

// round is one spell of load. Its figures are for one request, but for perSecond.
type round struct{ cpuMicros, perSecond, fetches float64 }

// load keeps every connection busy, and fails on any answer but the expected one.
func (c contender) load(b *testing.B, r request, expected []byte, spell time.Duration, fetches *atomic.Int64) round {
	var answered atomic.Int64
	var running sync.WaitGroup
	before, fetched, start := c.usage(b), fetches.Load(), time.Now()
	for range connections {
		running.Go(func() {
			var answer bytes.Buffer
			for time.Since(start) < spell {
				// The length, since a peer's order of keys may vary from one answer to the next.
				if err := postInto(&answer, c.url, r.token, r.body); err != nil || answer.Len() != len(expected) {
					b.Errorf("under load %s answered %.500s; error %v", c.name, &answer, err)
					return
				}
				answered.Add(1)
			}
		})
	}
	running.Wait()
	if b.Failed() {
		b.FailNow()
	}
	count, elapsed := float64(answered.Load()), time.Since(start)
	return round{float64((c.usage(b).CPU - before.CPU).Microseconds()) / count, count / elapsed.Seconds(), float64(fetches.Load()-fetched) / count}
}

// race checks that the contenders agree, loads them in turn, and prints how the first compares with
// each. A ratio is the median of the rounds' ratios, so that the machine's drift cancels.
func race(b *testing.B, r request, contenders []contender, fetches *atomic.Int64) {
	_, want := contenders[0].ask(b, r)
	answers, results := make([][]byte, len(contenders)), make([][]round, len(contenders))
	for i, c := range contenders {
		var data any
		answers[i], data = c.ask(b, r)
		if diff := cmp.Diff(want, data); diff != "" {
			b.Fatalf("the answers differ (-%s +%s):\n%s", contenders[0].name, c.name, diff)
		}
		c.load(b, r, answers[i], warmUp, fetches)
	}
	for range rounds {
		for i, c := range contenders {
			results[i] = append(results[i], c.load(b, r, answers[i], roundTime, fetches))
		}
	}

	table := newTable(b, fmt.Sprintf("an answer of %d bytes", len(answers[0])), "contender\tCPU µs/request\trequests/s\tpeak MB\tcanned fetches\tour CPU ÷ its\tour rate ÷ its")
	defer table.flush()
	ours := results[0]
	for i, its := range results {
		table.row("%s\t%.0f\t%.0f\t%.0f\t%.1f\t%.2f\t%.2f", contenders[i].name,
			median(rounds, func(n int) float64 { return its[n].cpuMicros }),
			median(rounds, func(n int) float64 { return its[n].perSecond }),
			contenders[i].usage(b).PeakMB,
			median(rounds, func(n int) float64 { return its[n].fetches }),
			median(rounds, func(n int) float64 { return ours[n].cpuMicros / its[n].cpuMicros }),
			median(rounds, func(n int) float64 { return ours[n].perSecond / its[n].perSecond }))
	}
}

func median(count int, value func(int) float64) float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = value(i)
	}
	slices.Sort(values)
	return values[count/2]
}

type table struct{ writer *tabwriter.Writer }

func newTable(b *testing.B, about, heading string) table {
	fmt.Printf("\n%s, %s\n", b.Name(), about)
	t := table{tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)}
	t.row("%s", heading)
	return t
}

func (t table) row(format string, values ...any) {
	_, _ = fmt.Fprintf(t.writer, format+"\n", values...)
}
func (t table) flush() { _ = t.writer.Flush() }
