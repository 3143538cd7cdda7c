package transport

import (
	"runtime"
	"runtime/metrics"
	"time"
)

const (
	// presentFor is how long after a request its tenant is expected to send another.
	presentFor   = 5 * time.Second
	recheckAfter = 5 * time.Millisecond
	// longestHold keeps a request that waits for a slow subgraph from stopping its tenant's others.
	longestHold = 100 * time.Millisecond
)

// crowd keeps one tenant from filling the processors while others use the server. A fixed number of
// turns cannot: requests that wait for a network need many, and requests that compute need few.
type crowd struct {
	// share is how many requests a tenant may always run.
	share       int
	longestHold time.Duration
	// busy reports whether work waits for a processor.
	busy func() bool
	// latest holds the last arrivals of two different tenants, the newer first.
	latest [2]arrival
}

type arrival struct {
	tenant string
	at     time.Time
}

func newCrowd() crowd {
	runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	return crowd{share: max(1, runtime.GOMAXPROCS(0)/2), longestHold: longestHold, busy: func() bool {
		metrics.Read(runnable)
		return runnable[0].Value.Uint64() > 0
	}}
}

func (c *crowd) arrived(tenant string) {
	if c.latest[0].tenant != tenant {
		c.latest[1] = c.latest[0]
	}
	c.latest[0] = arrival{tenant, time.Now()}
}

// holdsBack reports whether a tenant must wait to start another request.
func (c *crowd) holdsBack(tenant string, load *load) bool {
	other := c.latest[0]
	if other.tenant == tenant {
		other = c.latest[1]
	}
	return load.running >= c.share && time.Since(other.at) < presentFor && time.Since(load.lastStart) < c.longestHold && c.busy()
}
