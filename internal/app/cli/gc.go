package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
)

// How much garbage may gather between collections. The subgraphs allocate far more than the gateway.
const (
	gatewayHeadroom  = 8 << 20
	servicesHeadroom = 64 << 20
)

// tuneGC lets a small heap grow by about headroom between collections. At Go's default it would be
// collected many times a second, while a fixed high GOGC would multiply a large heap too.
func (p *program) tuneGC(headroom uint64) {
	if !p.ownsProcess || os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	if text, err := os.ReadFile("/sys/fs/cgroup/memory.max"); err == nil {
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			debug.SetMemoryLimit(limit / 4 * 3)
		}
	}
	retuneGC(headroom)
}

// retuneGC runs again after each collection, when its unreachable marker is cleaned up.
func retuneGC(headroom uint64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(samples)
	var live uint64
	for _, sample := range samples {
		live += sample.Value.Uint64()
	}
	debug.SetGCPercent(gcPercent(live, headroom))
	runtime.AddCleanup(new(*byte), retuneGC, headroom)
}

func gcPercent(live, headroom uint64) int {
	const smallestHeap = 4 << 20 // the runtime scales this floor by the percentage too
	return int(max(100, 100*headroom/max(live, smallestHeap)))
}
