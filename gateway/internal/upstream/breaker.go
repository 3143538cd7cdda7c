package upstream

import (
	"sync"
	"sync/atomic"
	"time"
)

// blame says whose fetches a failure counts against.
type blame int

const (
	// blameNobody is for a fetch that says nothing of the subgraph's health.
	blameNobody blame = iota
	// blameTenant is for a failure that the query may have caused, such as a timeout.
	blameTenant
	// blameSubgraph is for a subgraph that is down, whatever it is asked.
	blameSubgraph
)

// breaker stops calls to a subgraph that keeps failing. It has one circuit for everyone and one
// for each tenant, so that one tenant's slow queries cut off only that tenant.
type breaker struct {
	threshold int
	cooldown  time.Duration
	// troubled is set while any circuit has a failure, and spares healthy calls the lock.
	troubled atomic.Bool

	mu      sync.Mutex
	shared  circuit
	tenants map[string]circuit
}

type circuit struct {
	failures int
	// nextProbe is when an open circuit lets the next call through.
	nextProbe time.Time
}

// allow reports whether a call may go, and whether it goes as the probe of an open circuit.
func (b *breaker) allow(tenant string, now time.Time) (allowed, probe bool) {
	if !b.troubled.Load() {
		return true, false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	own := b.tenants[tenant]
	if b.isOpen(own) && now.Before(own.nextProbe) || b.isOpen(b.shared) && now.Before(b.shared.nextProbe) {
		return false, false
	}
	if b.isOpen(own) {
		own.nextProbe = now.Add(b.cooldown)
		b.tenants[tenant] = own
	}
	if b.isOpen(b.shared) {
		b.shared.nextProbe = now.Add(b.cooldown)
	}
	return true, b.isOpen(own) || b.isOpen(b.shared)
}

func (b *breaker) isOpen(c circuit) bool { return c.failures >= b.threshold }

// succeed closes the circuits that a call went through, and reports whether the shared one was open.
func (b *breaker) succeed(tenant string) (recovered bool) {
	if !b.troubled.Load() {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	recovered = b.isOpen(b.shared)
	b.shared = circuit{}
	delete(b.tenants, tenant)
	b.troubled.Store(len(b.tenants) > 0)
	return recovered
}

// fail counts a failure. Callers without a tenant have no circuit of their own.
func (b *breaker) fail(tenant string, blame blame, now time.Time) {
	if b.threshold == 0 || blame == blameNobody || blame == blameTenant && tenant == "" {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.troubled.Store(true)
	if blame == blameSubgraph {
		b.shared = b.counted(b.shared, now)
		return
	}
	if b.tenants == nil {
		b.tenants = map[string]circuit{}
	}
	b.tenants[tenant] = b.counted(b.tenants[tenant], now)
}

// counted does not put off the probe of a circuit that is open already: calls that were in flight
// can go on failing long after the subgraph is back.
func (b *breaker) counted(c circuit, now time.Time) circuit {
	if c.failures++; c.failures == b.threshold {
		c.nextProbe = now.Add(b.cooldown)
	}
	return c
}
