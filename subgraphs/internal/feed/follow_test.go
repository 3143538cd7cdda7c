package feed_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/internal/service/peers"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
	"github.com/rungraph/rungraph/subgraphs/compute"
	"github.com/rungraph/rungraph/subgraphs/internal/command"
	"github.com/rungraph/rungraph/subgraphs/internal/feed"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

// notes is a follower that keeps what it has committed, by tenant.
type notes struct {
	mu     sync.Mutex
	kept   map[string][]string
	steps  map[string][][]string
	broken bool
}

func (n *notes) keep(tenant string, texts ...string) feed.Step {
	return func(tx *command.Tx) error {
		if n.broken {
			return errors.New("broken")
		}
		// Its place is taken under the bookmark's lock, since what follows two commits can run in either order.
		n.mu.Lock()
		defer n.mu.Unlock()
		place := len(n.steps[tenant])
		n.steps[tenant] = append(n.steps[tenant], nil)
		tx.AfterCommit(func() {
			n.mu.Lock()
			defer n.mu.Unlock()
			n.steps[tenant][place] = texts
			n.kept[tenant] = slices.Concat(n.steps[tenant]...)
		})
		return nil
	}
}

// replica returns the job of a process that has just started.
func (n *notes) replica(db *store.DB, source string, peer wire.Engine) job.Job {
	return feed.Follower{
		Source: source, Fields: "subjectId",
		Read: func(_ context.Context, tenant string, entries []*feed.Entry) (feed.Step, error) {
			var ids []string
			for _, entry := range entries {
				ids = append(ids, entry.SubjectID)
			}
			return n.keep(tenant, ids...), nil
		},
		Recover: func(_ context.Context, tenant, from string) (feed.Step, string, error) {
			return n.keep(tenant, "list from "+from), map[string]string{"": "a", "a": "b"}[from], nil
		},
	}.Jobs(service.Env{DB: db, Peers: peers.New("tools", peers.InMemory(func() wire.Engine { return peer }), "")})[0]
}

func TestRacingFollowersTakeEachEntryOnceAndRecoverFromAGap(t *testing.T) {
	g := subgraphtest.Start(t, compute.New(), subgraphtest.Options{})
	db, n := dbtest.Open(t, "tools", store.Config{}), &notes{kept: map[string][]string{}, steps: map[string][][]string{}}
	race := func() {
		g.RunOnce()
		var running sync.WaitGroup
		for range 3 {
			running.Go(func() {
				if err := n.replica(db, "compute", g.Engine).Once(t.Context()); (err != nil) != n.broken {
					t.Errorf("broken is %v, and the error %v", n.broken, err)
				}
			})
		}
		running.Wait()
	}
	acme, globex := placeMany(g.Admin("acme"), 510), placeMany(g.Admin("globex"), 2)
	n.broken = true
	race()
	n.broken = false
	race()
	race()
	same(t, n.kept["acme"], acme)
	same(t, n.kept["globex"], globex)

	place(g.Admin("globex"))
	g.RunOnce()
	g.Clock.Advance(91 * 24 * time.Hour)
	purge(t, g)
	last := place(g.Admin("globex"))
	race()
	same(t, n.kept["acme"], acme)
	same(t, n.kept["globex"][2:], []string{"list from ", last, "list from a", "list from b"})

	if err := n.replica(db, "absent", g.Engine).Once(t.Context()); err != nil {
		t.Errorf("a source that is not deployed is no failure, but gave %v", err)
	}
}
