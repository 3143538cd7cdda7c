package bounds_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// held is what a process holds after a garbage collection.
type held struct{ goroutines, files, heapMB float64 }

func heldBy(t *testing.T, p *rig.Process) held {
	for range 2 { // a sync.Pool takes two
		admin(t, p, "/debug/pprof/heap?gc=1")
	}
	return held{metric(t, p, "go_goroutines"), metric(t, p, "process_open_fds"), metric(t, p, "go_memstats_heap_alloc_bytes") / 1e6}
}

const clients = 8

func inParallel(t *testing.T, count int, do func(i int) error) {
	var next atomic.Int64
	var running sync.WaitGroup
	for range clients {
		running.Go(func() {
			for i := int(next.Add(1)); i <= count; i = int(next.Add(1)) {
				if err := do(i); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	running.Wait()
}

var errEnough = errors.New("enough")

// abort drops a subscription's connection after its first response, by each protocol in turn.
func abort(ctx context.Context, c rig.Client, rollout string, turn int) error {
	variables := gqltest.Vars{"rollout": rollout}
	accept := []string{"", "text/event-stream", `multipart/mixed; subscriptionSpec="1.0"`}[turn%3]
	if accept == "" {
		if err := c.Follow(ctx, rig.Question("Watch"), variables, func([]byte) error { return errEnough }); !errors.Is(err, errEnough) {
			return fmt.Errorf("a socket ended early: %w", err)
		}
		return nil
	}
	body := graph.EncodeJSON(gqltest.Vars{"query": rig.Question("Watch"), "variables": variables})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, strings.NewReader(string(body)))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Accept": {accept}, "Content-Type": {"application/json"}, "Authorization": {"Bearer " + c.Token}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), "HALTED") {
			return nil
		}
	}
	return fmt.Errorf("a stream of %s ended early", accept)
}

func TestAbortedSubscriptionsAndDistinctQueriesLeaveNothing(t *testing.T) {
	r := rig.New(t)
	r.Run("seed", "--runs", "60")
	serve, six := r.Start("serve"), r.StartFederation()
	for name, processes := range map[string][]*rig.Process{"one process": {serve}, "six": {six.Gateway, six.Subgraphs["rollouts"], six.Subgraphs["pipelines"]}} {
		t.Run(name, func(t *testing.T) {
			c := processes[0].Admin("acme")
			rollout, sent := haltedRollout(c), 0
			load := func(subscriptions, queries int) {
				inParallel(t, subscriptions, func(i int) error { return abort(t.Context(), c, rollout, i) })
				inParallel(t, queries, func(i int) error {
					query := fmt.Sprintf(`query Q%[1]d { a%[1]d: rollouts(first: 1, filter: {productId: "p%[1]d"}) { nodes { id } } b%[1]d: proposals(first: %[2]d) { totalCount } }`, sent+i, i%7)
					if _, body, err := c.Post(query, nil); err != nil || !strings.HasPrefix(string(body), `{"data":{"a`) || strings.Contains(string(body), "errors") {
						return errors.Join(fmt.Errorf("got %s", body), err)
					}
					return nil
				})
				sent += queries
			}
			load(30, 100) // which opens the pools
			var before []held
			for _, p := range processes {
				before = append(before, heldBy(t, p))
			}

			load(rig.Soak(300, 10_000), rig.Soak(1_000, 100_000))

			// Pools of connections may have grown, and the caches of plans and documents are now full.
			const moreGoroutines, moreFiles, moreMB = 60, 60, 48
			for i, p := range processes {
				var after held
				defer func() { t.Logf("before: %+v; after: %+v", before[i], after) }()
				rig.Eventually(t, "all is given back", func() bool {
					after = heldBy(t, p)
					return after.goroutines <= before[i].goroutines+moreGoroutines && after.files <= before[i].files+moreFiles && after.heapMB <= before[i].heapMB+moreMB
				})
			}
		})
	}
}
