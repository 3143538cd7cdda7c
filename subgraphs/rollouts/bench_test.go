package rollouts_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// BenchmarkFanOut times one event's way to 5,000 subscribers, 5% of them stalled, from the sending
// of its command. It leaves out the gateway and the sockets.
func BenchmarkFanOut(b *testing.B) {
	const subscribers, stalledOneIn = 5000, 20
	f := start(b, options{RealTime: true})
	r := f.running(guarded(vars{"name": "g", "max": 1}))
	request := &wire.Request{Identity: &wire.Identity{Tenant: "acme"}, Query: fmt.Sprintf(
		`subscription { rolloutProgress(id: %q) { event { sequence state message } rollout { state currentWave waves { index state } sourceRun { id } } } }`, r.id)}

	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	arrivals := make(chan time.Time, subscribers)
	for i := range subscribers {
		operation, err := f.Engine.Prepare(ctx, request)
		if err != nil {
			b.Fatal(err)
		}
		running.Go(func() {
			_ = operation.Subscribe(ctx, func([]byte) error { // ends with ctx
				if arrivals <- time.Now(); i%stalledOneIn == 0 {
					<-ctx.Done()
				}
				return nil
			})
		})
	}
	for range subscribers {
		<-arrivals
	}

	var delays []time.Duration
	for b.Loop() {
		sent := time.Now()
		r.reading("g", 0).OK()
		for range subscribers - subscribers/stalledOneIn {
			delays = append(delays, (<-arrivals).Sub(sent))
		}
	}
	slices.Sort(delays)
	b.ReportMetric(float64(delays[len(delays)*99/100].Milliseconds()), "p99-ms")
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc+memory.StackInuse)/subscribers, "B/subscriber")
}

// BenchmarkInstanceReport reports on a wave of 1,000 instances.
func BenchmarkInstanceReport(b *testing.B) {
	ids := make([]string, 1000)
	for i := range ids {
		ids[i] = fmt.Sprint("instance-", i)
	}
	r := start(b, options{}).running(vars{"waves": []vars{{"instanceIds": ids, "bakeMinutes": 60}}}).do("Pause")
	for i := 0; b.Loop(); i++ {
		r.instance(ids[i%len(ids)], i/len(ids)%2 == 0, false).OK()
	}
}

func BenchmarkSeed(b *testing.B) {
	for b.Loop() {
		start(b, options{}).Seed(3000)
	}
}
