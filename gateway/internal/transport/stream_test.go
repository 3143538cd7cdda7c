package transport

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

const acme = "Bearer acme"

func onEachProtocol(t *testing.T, test func(t *testing.T, protocol string, open func(*fixture, string) subscriber)) {
	for protocol, open := range protocols {
		t.Run(protocol, func(t *testing.T) {
			test(t, protocol, func(f *fixture, authorization string) subscriber { return open(t, f, authorization) })
		})
	}
}

// expectRetry checks for the end that makes a protocol's client subscribe again.
func (s subscriber) expectRetry(t *testing.T, protocol, closeCode, errorCode string) {
	t.Helper()
	if protocol == "websocket" {
		s.expect(t, "closed", closeCode)
		return
	}
	s.expect(t, "error", errorCode)
	if protocol == "sse" {
		s.expect(t, "closed", "")
	}
}

func TestABurstLongerThanTheQueueArrivesWhole(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, _ string, open func(*fixture, string) subscriber) {
		const events = 2000
		s := open(serve(t, &wiretest.Engine{Subscribe: wiretest.Count(events, nil)}, func(o *Options) { o.Limits.QueuedEvents = 4 }), acme)
		for n := 1; n <= events; n++ {
			s.expect(t, "next", wiretest.Tick(n))
		}
		s.expect(t, "complete", "")
	})
}

func TestLineBreaksInAnEvent(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, _ string, open func(*fixture, string) subscriber) {
		s := open(serve(t, &wiretest.Engine{Subscribe: func(_ context.Context, _ *wire.Request, emit func([]byte) error) error {
			return emit([]byte("{\"data\":\r\n\n{}}"))
		}}), acme)
		s.expect(t, "next", `{"data":   {}}`)
	})
}

func TestAFailedStreamEndsWithAnError(t *testing.T) {
	ends := map[string]func(context.Context) error{
		wire.CodeUnavailable: func(context.Context) error { return wire.Refuse(503, wire.CodeUnavailable, "restarting") },
		wire.CodeInternal:    func(context.Context) error { return errors.New("secret") },
		"internal error":     func(context.Context) error { panic("secret") },
	}
	onEachProtocol(t, func(t *testing.T, protocol string, open func(*fixture, string) subscriber) {
		for want, end := range ends {
			s := open(serve(t, &wiretest.Engine{Subscribe: wiretest.Count(1, end)}), acme)
			s.expect(t, "next", wiretest.Tick(1))
			s.expect(t, "error", want)
			if protocol == "sse" && want == wire.CodeUnavailable {
				s.expect(t, "closed", "")
			}
			s.leave()
		}
	})
}

func TestHeartbeats(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, _ string, open func(*fixture, string) subscriber) {
		s := open(serve(t, &wiretest.Engine{}, func(o *Options) { o.timing.heartbeat = 5 * time.Millisecond }), acme)
		for range 3 {
			s.expect(t, "heartbeat", "")
		}
	})
}

func TestATokenExpiresOnAnIdleSubscription(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, protocol string, open func(*fixture, string) subscriber) {
		open(serve(t, &wiretest.Engine{}), acme+" 200ms").expectRetry(t, protocol, "4403", wire.CodeUnauthenticated)
	})
}

// flood sends 4 KiB events to tenant acme until emit fails, and reports how many it sent.
// Other tenants get three ticks.
func flood(sent chan<- int) *wiretest.Engine {
	padding := strings.Repeat("x", 4<<10)
	return &wiretest.Engine{Subscribe: func(ctx context.Context, request *wire.Request, emit func([]byte) error) error {
		if request.Identity.Tenant != "acme" {
			return wiretest.Count(3, nil)(ctx, request, emit)
		}
		for n := 0; ; n++ {
			if emit(fmt.Appendf(nil, `{"data":{"tick":%d,"padding":"%s"}}`, n+1, padding)) != nil {
				sent <- n
				return nil // an engine that hides the failure must not make it a completion
			}
		}
	}}
}

func TestASubscriberThatStopsReading(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, _ string, open func(*fixture, string) subscriber) {
		sent := make(chan int, 1)
		f := serve(t, flood(sent), func(o *Options) { o.timing.stall = 200 * time.Millisecond })
		stalled := open(f, acme)
		events := receive(t, sent)

		healthy := open(f, "Bearer globex")
		for n := 1; n <= 3; n++ {
			healthy.expect(t, "next", wiretest.Tick(n))
		}
		for n := 1; n <= events; n++ {
			stalled.expect(t, "next", fmt.Sprintf(`"tick":%d,`, n))
		}
		stalled.expect(t, "error", "limits.queued_events")
	})
}

func TestAConnectionThatTakesNothingIsDropped(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, _ string, open func(*fixture, string) subscriber) {
		sent := make(chan int, 1)
		s := open(serve(t, flood(sent), func(o *Options) { o.timing.stall, o.timing.write = time.Hour, 300*time.Millisecond }), acme)
		receive(t, sent)
		last := s.next()
		for last.kind == "next" {
			last = s.next()
		}
		if last.kind == "complete" {
			t.Error("the stream completed")
		}
	})
}

func TestSSEWithoutASubscription(t *testing.T) {
	f := serve(t, &wiretest.Engine{})
	sse := headers{"Accept": "text/event-stream"}
	f.post(t, aQuery, sse).expect(t, 200, "event: next\ndata: {\"data\":{\"query\":\"{a}\",\"tenant\":\"acme\"}}\n\n"+completeEvent)
	f.post(t, `{"query":"{"}`, sse).expect(t, 200, `"GRAPHQL_PARSE_FAILED"}}]}`+"\n\n"+completeEvent)
	f.post(t, aSubscription, headers{"Accept": "text/event-stream", "Authorization": ""}).expect(t, 401, wire.CodeUnauthenticated)
	f.do(t, http.MethodGet, "?query=mutation%7Ba%7D", nil, sse).expect(t, 405, "POST")
}

func TestAbortedSubscriptionsLeaveNothing(t *testing.T) {
	rounds := 100
	if os.Getenv("RUNGRAPH_SOAK") != "" {
		rounds = 3400
	}
	f := serve(t, &wiretest.Engine{Subscribe: wiretest.Count(2, wiretest.Idle)})
	before := goleak.IgnoreCurrent()
	for round := range rounds {
		for _, open := range protocols {
			s := open(t, f, acme+" 1h")
			if round%2 == 0 {
				s.expect(t, "next", wiretest.Tick(1))
			}
			s.leave()
		}
	}
	f.awaitLoad(t, func(l *load) bool { return l.subscriptions == 0 && l.running == 0 })
	f.client.CloseIdleConnections()
	goleak.VerifyNone(t, before)
}
