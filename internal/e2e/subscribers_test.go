package e2e_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func TestPeopleShareTheJoinsOfAnEvent(t *testing.T) {
	const people = 200
	r := rig.New(t)
	watched := planRollout(r.Start("serve"), "app", 3600, vars{"name": "errors", "max": 1}).start()
	var reads atomic.Int64
	c := observed(t, r, func(service, _ string) {
		if service == "pipelines" {
			reads.Add(1)
			time.Sleep(20 * time.Millisecond) // so that the others arrive meanwhile, on any machine
		}
	})
	var streams []*gqltest.Stream
	for i := range people {
		c.Token = fmt.Sprint("person-", i)
		streams = append(streams, c.Subscribe(rig.Question("Watch"), vars{"rollout": watched.id}))
	}
	next := func() {
		for _, stream := range streams {
			stream.Next().OK().Want("rolloutProgress.rollout.sourceRun.proposals.nodes.0.repository", `"acme/app"`)
		}
	}
	next()
	reads.Store(0)
	watched.healthy("a")
	if next(); reads.Load() == 0 || reads.Load() > people/4 {
		t.Errorf("%d reads of proposals for %d people", reads.Load(), people)
	}
}

// BenchmarkSubscribers holds 5,000 sockets on one `serve`, each of another person and running Watch,
// and one in twenty of them stalled. An iteration is one event, timed from the sending of its command,
// so before the commit, to its arrival at each healthy subscriber.
func BenchmarkSubscribers(b *testing.B) {
	for _, rollouts := range []int{1, 50} {
		b.Run(fmt.Sprint("rollouts=", rollouts), func(b *testing.B) { benchmarkSubscribers(b, rollouts) })
	}
}

func benchmarkSubscribers(b *testing.B, count int) {
	const subscribers, stalledOneIn = 5000, 20
	installation := rig.New(b)
	installation.Program = os.Getenv("RUNGRAPH_BINARY")
	server := installation.Start("serve")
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
		person := server.As("acme", fmt.Sprint("viewer-", i), "viewer")
		running.Go(func() {
			err := person.Follow(ctx, rig.Question("Watch"), vars{"rollout": r.id}, func(response []byte) error {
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
