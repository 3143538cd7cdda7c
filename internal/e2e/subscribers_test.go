package e2e_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
)

// BenchmarkSubscribers holds 5,000 sockets on one `serve`, each running Watch, and one in twenty
// of them stalled. An iteration is one event, timed from the sending of its command, so before the
// commit, to its arrival at each healthy subscriber.
func BenchmarkSubscribers(b *testing.B) {
	for _, rollouts := range []int{1, 50} {
		b.Run(fmt.Sprint("rollouts=", rollouts), func(b *testing.B) { benchmarkSubscribers(b, rollouts) })
	}
}

func benchmarkSubscribers(b *testing.B, count int) {
	const subscribers, stalledOneIn = 5000, 20
	server := rig.New(b).Start("serve")
	rollouts := make([]rollout, count)
	for i := range rollouts {
		rollouts[i] = planRollout(server, fmt.Sprint("app-", i), 3600, vars{"name": "errors", "max": 1}).start().healthy("a")
	}

	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	arrivals := make(chan time.Time, subscribers)
	for i := range subscribers {
		r, stalls, last := rollouts[i%count], i/count%stalledOneIn == 0, 0
		running.Go(func() {
			err := r.operator.Follow(ctx, rig.Question("Watch"), vars{"rollout": r.id}, func(response []byte) error {
				arrived := time.Now()
				sequence := sequenceIn(response)
				if (last != 0 && sequence != last+1) || !bytes.Contains(response, []byte("acme/app")) {
					b.Errorf("after event %d came %s", last, response)
				}
				last = sequence
				if arrivals <- arrived; stalls {
					<-ctx.Done()
				}
				return nil
			})
			if ctx.Err() == nil {
				b.Errorf("a stream ended: %v", err)
				stop()
			}
		})
		await(ctx, b, arrivals)
	}

	var delays []time.Duration
	for i := 0; b.Loop(); i++ {
		r, sent := rollouts[i%count], time.Now()
		r.operator.Do(`mutation($id: ID!) { rolloutGuardReport(id: $id, input: {name: "errors", value: 0}) { `+userErrors+` } }`, vars{"id": r.id}).OK()
		for range (subscribers - subscribers/stalledOneIn) / count {
			delays = append(delays, await(ctx, b, arrivals).Sub(sent))
		}
	}
	slices.Sort(delays)
	b.ReportMetric(float64(delays[len(delays)*99/100].Microseconds())/1000, "p99-ms")
	b.ReportMetric(rig.UsageOf(b, server.PID()).PeakMB, "peak-MB")
}

func await(ctx context.Context, b *testing.B, arrivals <-chan time.Time) time.Time {
	select {
	case at := <-arrivals:
		return at
	case <-ctx.Done():
		b.FailNow()
		return time.Time{}
	}
}

// sequenceIn is 0 for a snapshot. Parsing each response would make the client the bottleneck.
func sequenceIn(response []byte) int {
	_, rest, _ := strings.Cut(string(response), `"sequence":`)
	digits, _, _ := strings.Cut(rest, ",")
	sequence, _ := strconv.Atoi(digits)
	return sequence
}
