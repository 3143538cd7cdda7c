package execute

import (
	"context"
	"sync"
)

// turns lets subscribers that need the same work, named by a K, share one doing of it. A subscriber
// shares only a turn that starts after it asked, so the answer is as fresh as its own would have been.
type turns[K comparable] struct {
	mu    sync.Mutex
	lines map[lineKey[K]]*line
}

// audience says whose turns a subscriber may share.
type audience struct {
	// caller is all that a subgraph is told of the subscriber.
	caller string
	// peers is the same for callers of one tenant with the same rights. They share what is impersonal.
	peers string
}

// product is what a turn made. Its response is not changed afterwards.
type product struct {
	response   []byte
	err        error
	impersonal bool
}

// lineKey has either a caller or peers.
type lineKey[K comparable] struct {
	work K
	audience
}

// line is the turn that is under way, and the one that gathers subscribers meanwhile.
type line struct{ running, next *turn }

type turn struct {
	product
	done   chan struct{}
	caller string
	// settled stays false if the subscriber that took the turn left, and so spoiled it.
	settled bool
}

// share returns what do returns, for this subscriber or for another.
func (s *turns[K]) share(ctx context.Context, work K, who audience, do func() product) product {
	key := lineKey[K]{work, audience{peers: who.peers}}
	for ctx.Err() == nil {
		if key.peers == "" {
			key.caller = who.caller
		}
		t, leads := s.await(key)
		if leads {
			defer s.end(key, t)
			t.product = do()
			t.caller, t.settled = who.caller, ctx.Err() == nil
			return t.product
		}
		select {
		case <-t.done:
			if t.settled && (t.impersonal || t.caller == who.caller) {
				return t.product
			}
			if t.settled {
				key.peers = ""
			}
		case <-ctx.Done():
		}
	}
	return do() // fails at once, in the subgraph's own words
}

// await returns the key's next turn. If the subscriber is to take it, it is time to.
func (s *turns[K]) await(key lineKey[K]) (t *turn, leads bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.lines[key]
	if l != nil && l.next != nil {
		return l.next, false
	}
	t = &turn{done: make(chan struct{})}
	if l == nil {
		s.lines[key] = &line{running: t}
		return t, true
	}
	l.next = t
	running := l.running
	s.mu.Unlock()
	<-running.done // bounded by the subgraphs' timeouts
	s.mu.Lock()
	l.running, l.next = t, nil
	return t, true
}

func (s *turns[K]) end(key lineKey[K], t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lines[key].next == nil {
		delete(s.lines, key)
	}
	close(t.done)
}

func newTurns[K comparable]() *turns[K] { return &turns[K]{lines: map[lineKey[K]]*line{}} }
