package bounds_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
)

// BenchmarkFlood sends Board as one tenant, one request at a time, in turns alone and while another
// tenant keeps 500 of them in flight.
func BenchmarkFlood(b *testing.B) {
	r := rig.New(b)
	r.Run("seed", "--runs", "1000")
	p := r.Start("serve")
	flooder, other, board := p.Admin("acme"), p.Admin("globex"), rig.Question("Board")
	timed := func(times []time.Duration) []time.Duration {
		for range 100 {
			time.Sleep(10 * time.Millisecond)
			start := time.Now()
			if status, _, err := other.Post(board, nil); err != nil || status != 200 {
				b.Fatalf("status %d, error %v", status, err)
			}
			times = append(times, time.Since(start))
		}
		return times
	}
	timed(nil)

	var usual, flooded []time.Duration
	for b.Loop() {
		usual = timed(usual)
		ctx, stop := context.WithCancel(b.Context())
		var flooding sync.WaitGroup
		for range 500 {
			flooding.Go(func() {
				for ctx.Err() == nil {
					if _, _, err := flooder.Post(board, nil); err != nil {
						b.Error(err)
						return
					}
				}
			})
		}
		rig.Eventually(b, "the flood queues", func() bool { return metric(b, p, "rungraph_requests_queued") > 400 })
		flooded = timed(flooded)
		stop()
		flooding.Wait()
	}
	p99 := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)*99/100].Seconds() * 1000
	}
	b.ReportMetric(p99(usual), "usual-p99-ms")
	b.ReportMetric(p99(flooded), "flooded-p99-ms")
	b.ReportMetric(p99(flooded)/p99(usual), "ratio")
}
