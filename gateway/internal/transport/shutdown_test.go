package transport

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

func (f *fixture) shutDown(ctx context.Context) <-chan error {
	done := make(chan error, 1)
	go func() { done <- f.Shutdown(ctx) }()
	<-f.stopping.Done()
	return done
}

func TestShutdownEndsStreamsAsRetryable(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, protocol string, open func(*fixture, string) subscriber) {
		// Even an engine that takes its cancellation for the stream's own end completes nothing.
		f := serve(t, &wiretest.Engine{Subscribe: wiretest.Count(1, func(ctx context.Context) error {
			<-ctx.Done()
			return nil
		})})
		s := open(f, acme)
		s.expect(t, "next", wiretest.Tick(1))
		done := f.shutDown(t.Context())
		s.expectRetry(t, protocol, "1012", wire.CodeUnavailable)
		if err := receive(t, done); err != nil {
			t.Error(err)
		}
	})
}

func TestShutdownDoesNotWaitForAStalledSubscriber(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, _ string, open func(*fixture, string) subscriber) {
		sent := make(chan int, 1)
		f := serve(t, flood(sent), func(o *Options) {
			o.timing.stall, o.timing.farewell, o.timing.write = 50*time.Millisecond, 50*time.Millisecond, time.Hour
		})
		open(f, acme)
		receive(t, sent)
		if err := receive(t, f.shutDown(t.Context())); err != nil {
			t.Error(err)
		}
	})
}

func TestShutdownDrainsRequests(t *testing.T) {
	engine := newGate()
	f := serve(t, engine)
	answered := make(chan answer, 1)
	go func() { answered <- f.post(t, aMutation, nil) }()
	client := f.connect(t)
	client.subscribe("1", aMutation)
	receive(t, engine.entered)
	receive(t, engine.entered)

	done := f.shutDown(t.Context())
	f.post(t, aQuery, nil).expect(t, 200, "done")
	f.post(t, aSubscription, headers{"Accept": "text/event-stream"}).expect(t, 503, wire.CodeUnavailable)
	f.dial(t, nil, subprotocol).expectClose(1012, "restarting")
	if len(done) > 0 {
		t.Fatal("Shutdown returned with requests in flight")
	}

	close(engine.open)
	receive(t, answered).expect(t, 200, "done")
	client.expect("done")
	client.expect("complete")
	client.expectClose(1012, "restarting")
	if err := receive(t, done); err != nil {
		t.Error(err)
	}
}

func TestShutdownHoldsItsDeadline(t *testing.T) {
	engine := newGate()
	f := serve(t, engine)
	answered := make(chan answer, 1)
	go func() { answered <- f.post(t, aMutation, nil) }()
	f.connect(t).subscribe("1", aMutation)
	receive(t, engine.entered)
	receive(t, engine.entered)

	ctx, expire := context.WithCancel(t.Context())
	done := f.shutDown(ctx)
	expire()
	if err := receive(t, done); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	receive(t, answered).expect(t, 200, "interrupted")
}
