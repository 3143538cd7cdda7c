package transport

import (
	"container/list"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// tenants shares the server out, so that one tenant cannot starve the rest.
type tenants struct {
	limits    limits.Limits
	telemetry *telemetry

	mu sync.Mutex
	// loads has an entry only while the tenant has something open.
	loads map[string]*load
	crowd crowd
}

type load struct {
	running       int
	subscriptions int
	// queue holds a channel for each waiting request, closed when its turn has come.
	queue list.List
	// waiting counts the queue by lane.
	waiting [2]int
	// rechecking is set while a timer will look at the queue again.
	rechecking bool
	lastStart  time.Time
}

func (l *load) start() { l.running, l.lastStart = l.running+1, time.Now() }

// lane says whose allowance a waiting request uses. Thousands of subscribers reconnect at once
// after a restart, and must neither be refused nor fill the queue for ordinary requests.
type lane int

const (
	requestLane lane = iota
	streamLane
)

func newTenants(limits limits.Limits, telemetry *telemetry) *tenants {
	return &tenants{limits: limits, telemetry: telemetry, loads: map[string]*load{}, crowd: newCrowd()}
}

// tenantOf returns whose share a request uses. Where nobody is authenticated, each Authorization
// value counts as a tenant.
func tenantOf(request *wire.Request) string {
	if request.Identity != nil {
		return request.Identity.Tenant
	}
	return "\x00" + first(request.Header, "Authorization")
}

// admit waits for the tenant's turn. Unless it refuses, release must follow.
func (t *tenants) admit(ctx context.Context, tenant string, lane lane) *wire.Refusal {
	t.mu.Lock()
	load := t.load(tenant)
	t.crowd.arrived(tenant)
	if load.queue.Len() == 0 && t.hasRoom(tenant, load) {
		load.start()
		t.mu.Unlock()
		return nil
	}
	if refusal := t.checkQueue(load, lane); refusal != nil {
		t.mu.Unlock()
		return refusal
	}
	turn := make(chan struct{})
	place := load.queue.PushBack(turn)
	load.waiting[lane]++
	t.recheckSoon(tenant, load)
	t.mu.Unlock()

	t.telemetry.queued.add(ctx, 1)
	defer t.telemetry.queued.add(ctx, -1)
	select {
	case <-turn:
	case <-ctx.Done():
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	load.waiting[lane]--
	select {
	case <-turn:
		return nil
	default:
		load.queue.Remove(place)
		return &wire.Refusal{Status: http.StatusTooManyRequests, Errors: interruption(ctx).Errors}
	}
}

func (t *tenants) checkQueue(load *load, lane lane) *wire.Refusal {
	switch {
	case lane == requestLane && load.waiting[lane] >= t.limits.TenantQueue:
		return exceeded(http.StatusTooManyRequests, "the number of this tenant's waiting requests", "tenant_queue", t.limits.TenantQueue)
	case lane == streamLane && load.waiting[lane] >= t.limits.TenantSubscriptions:
		return t.tooManySubscriptions()
	}
	return nil
}

// release hands a request's turn to the one that has waited longest.
func (t *tenants) release(tenant string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	load := t.loads[tenant]
	load.running--
	t.promote(tenant, load)
	t.forgetIdle(tenant, load)
}

func (t *tenants) hasRoom(tenant string, load *load) bool {
	return load.running < t.limits.TenantRequests && !t.crowd.holdsBack(tenant, load)
}

func (t *tenants) promote(tenant string, load *load) {
	for load.queue.Len() > 0 && t.hasRoom(tenant, load) {
		load.start()
		close(load.queue.Remove(load.queue.Front()).(chan struct{}))
	}
	t.recheckSoon(tenant, load)
}

// recheckSoon serves a queue that is held back although no request may end to release it.
func (t *tenants) recheckSoon(tenant string, load *load) {
	if load.rechecking || load.queue.Len() == 0 || load.running == t.limits.TenantRequests {
		return
	}
	load.rechecking = true
	time.AfterFunc(recheckAfter, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		load.rechecking = false
		t.promote(tenant, load)
	})
}

// subscribe counts a subscription. Unless it refuses, unsubscribe must follow.
func (t *tenants) subscribe(tenant string) *wire.Refusal {
	t.mu.Lock()
	defer t.mu.Unlock()
	load := t.load(tenant)
	if load.subscriptions >= t.limits.TenantSubscriptions {
		return t.tooManySubscriptions()
	}
	load.subscriptions++
	return nil
}

func (t *tenants) unsubscribe(tenant string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	load := t.loads[tenant]
	load.subscriptions--
	t.forgetIdle(tenant, load)
}

func (t *tenants) tooManySubscriptions() *wire.Refusal {
	return exceeded(http.StatusTooManyRequests, "the number of this tenant's subscriptions", "tenant_subscriptions", t.limits.TenantSubscriptions)
}

func (t *tenants) load(tenant string) *load {
	found := t.loads[tenant]
	if found == nil {
		found = &load{}
		t.loads[tenant] = found
	}
	return found
}

func (t *tenants) forgetIdle(tenant string, load *load) {
	if load.running == 0 && load.subscriptions == 0 {
		delete(t.loads, tenant)
	}
}
