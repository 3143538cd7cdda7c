package transport

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

func TestABurstIsQueuedAndAFloodRefused(t *testing.T) {
	const running, queued = 4, 496
	engine := newGate()
	engine.Subscribe = wiretest.Count(1, nil)
	f := serve(t, engine, func(o *Options) { o.Limits.TenantRequests, o.Limits.TenantQueue = running, queued })
	var burst sync.WaitGroup
	for range running + queued {
		burst.Go(func() { f.post(t, aMutation, nil).expect(t, 200, "done") })
	}
	f.awaitLoad(t, func(l *load) bool { return l.queue.Len() == queued })
	if started := len(engine.entered); started > running {
		t.Errorf("%d requests run at once, want %d", started, running)
	}

	refused := f.post(t, aQuery, headers{"Accept": "application/json, text/event-stream"})
	refused.expect(t, 429, "limits.tenant_queue")
	if refused.header.Get("Retry-After") == "" {
		t.Error("the 429 has no Retry-After")
	}
	f.post(t, aQuery, headers{"Authorization": "Bearer globex"}).expect(t, 200, "done")

	// A subscriber waits although the queue is full.
	socket := f.connect(t)
	socket.subscribe("1", aSubscription)
	f.awaitLoad(t, func(l *load) bool { return l.waiting[streamLane] == 1 })
	close(engine.open)
	burst.Wait()
	socket.expect(wiretest.Tick(1))
}

func TestAClientThatLeavesGivesUpItsPlace(t *testing.T) {
	engine := newGate()
	f := serve(t, engine, func(o *Options) { o.Limits.TenantRequests = 1 })
	var requests sync.WaitGroup
	defer requests.Wait()
	defer close(engine.open)
	requests.Go(func() { f.post(t, aMutation, nil).expect(t, 200, "done") })
	receive(t, engine.entered)

	ctx, leave := context.WithCancel(t.Context())
	requests.Go(func() {
		if response, err := f.request(ctx, http.MethodPost, "", strings.NewReader(aMutation), nil); err == nil {
			t.Errorf("got %s", response.Status)
			_ = response.Body.Close()
		}
	})
	f.awaitLoad(t, func(l *load) bool { return l.queue.Len() == 1 })
	leave()
	f.awaitLoad(t, func(l *load) bool { return l.queue.Len() == 0 })
}

func TestTimeLimit(t *testing.T) {
	engine := newGate()
	const limit = 200 * time.Millisecond
	engine.Subscribe = func(ctx context.Context, _ *wire.Request, emit func([]byte) error) error {
		select {
		case <-time.After(2 * limit):
			return emit([]byte(wiretest.Tick(1)))
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	f := serve(t, engine, func(o *Options) { o.Limits.Time = limit })

	got := f.post(t, aMutation, nil)
	got.expect(t, 200, `{"data":{"quick":1},"errors":[{"message":"the operation's running time`)
	got.expect(t, 200, `"setting":"limits.time"}},{"message":"interrupted"}]}`)

	f.post(t, aSubscription, headers{"Accept": "text/event-stream"}).expect(t, 200, wiretest.Tick(1))

	unfinished, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	f.do(t, http.MethodPost, "", unfinished, nil).expect(t, 408, "limits.time")
}

func TestTenantSubscriptionLimit(t *testing.T) {
	f := serve(t, &wiretest.Engine{Subscribe: wiretest.Count(1, wiretest.Idle)}, func(o *Options) { o.Limits.TenantSubscriptions = 1 })
	socket := f.connect(t)
	socket.subscribe("1", aSubscription)
	socket.expect(wiretest.Tick(1))
	socket.subscribe("2", aSubscription)
	socket.expect("limits.tenant_subscriptions")
	f.post(t, aSubscription, headers{"Accept": "text/event-stream"}).expect(t, 429, "limits.tenant_subscriptions")

	if got := protocols["sse"](t, f, "Bearer globex").next(); got.data != wiretest.Tick(1) {
		t.Errorf("another tenant got %+v", got)
	}
	socket.send(`{"type":"complete","id":"1"}`)
	f.awaitLoad(t, func(l *load) bool { return l.subscriptions == 0 })
	socket.subscribe("2", aSubscription)
	socket.expect(wiretest.Tick(1))
}

func TestABusyServerHoldsATenantToItsShareOnlyAmongOthers(t *testing.T) {
	f := serve(t, newGate())
	all := f.tenants
	var busy atomic.Bool
	busy.Store(true)
	all.crowd.share, all.crowd.longestHold, all.crowd.busy = 2, time.Hour, busy.Load
	admit := func(tenant string) {
		if refusal := all.admit(t.Context(), tenant, requestLane); refusal != nil {
			t.Error(refusal)
		}
	}
	for range 3 {
		admit("acme")
	}
	admit("globex")

	var held sync.WaitGroup
	held.Go(func() { admit("acme") })
	f.awaitLoad(t, func(l *load) bool { return l.queue.Len() == 1 })
	admit("globex")
	all.release("acme")
	f.awaitLoad(t, func(l *load) bool { return l.running == 2 && l.queue.Len() == 1 })

	busy.Store(false) // as when every request waits for a subgraph, and none ends
	held.Wait()

	busy.Store(true)
	all.mu.Lock()
	all.crowd.longestHold = time.Millisecond
	all.mu.Unlock()
	admit("acme")
	for _, tenant := range strings.Fields("acme acme acme acme globex globex") {
		all.release(tenant)
	}
}
