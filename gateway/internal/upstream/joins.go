package upstream

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rungraph/rungraph/gateway/internal/execute"
)

// Joins lets one caller's subscriptions share the fetches that complete their events, so that an
// event costs a subgraph a few fetches and not one for each subscriber. A subscriber shares only a
// fetch that starts after it asked, so the answer is as fresh as its own would have been.
type Joins struct {
	execute.Subgraph
	forward []string

	mu    sync.Mutex
	lines map[joinKey]*line
}

// joinKey is all that the subgraph is sent.
type joinKey struct{ query, variables, caller string }

// line is the fetch of a key that is under way, and the one that gathers subscribers meanwhile.
type line struct{ running, next *turn }

type turn struct {
	done     chan struct{}
	response []byte
	err      error
	// settled stays false if the subscriber that made the fetch left, and so spoiled it.
	settled bool
}

// NewJoins wraps the client of a subgraph to which these headers are forwarded.
func NewJoins(subgraph execute.Subgraph, forward []string) *Joins {
	return &Joins{Subgraph: subgraph, forward: forward, lines: map[joinKey]*line{}}
}

// Fetch implements execute.Subgraph.
func (j *Joins) Fetch(ctx context.Context, call *execute.Call, dst []byte) ([]byte, error) {
	if !call.ForEvent {
		return j.Subgraph.Fetch(ctx, call, dst)
	}
	key := joinKey{call.Query, string(call.Variables), j.caller(call)}
	for ctx.Err() == nil {
		t, leads := j.await(key)
		if leads {
			return j.lead(ctx, key, t, call, dst)
		}
		select {
		case <-t.done:
			if t.settled {
				return append(dst, t.response...), t.err
			}
		case <-ctx.Done():
		}
	}
	return j.Subgraph.Fetch(ctx, call, dst) // fails at once, in the subgraph's own words
}

func (j *Joins) caller(call *execute.Call) string {
	if call.Client == nil {
		return ""
	}
	var caller strings.Builder
	if identity := call.Client.Identity; identity != nil {
		fmt.Fprintf(&caller, "%q %q %q %q", identity.Tenant, identity.Subject, identity.Roles, identity.Scopes)
	}
	for _, name := range j.forward {
		for _, value := range call.Client.Header.Values(name) {
			caller.WriteString("\n" + name + ":" + value)
		}
	}
	return caller.String()
}

// await returns the key's next turn. If the caller is to make its fetch, it is time to.
func (j *Joins) await(key joinKey) (t *turn, leads bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	l := j.lines[key]
	if l != nil && l.next != nil {
		return l.next, false
	}
	t = &turn{done: make(chan struct{})}
	if l == nil {
		j.lines[key] = &line{running: t}
		return t, true
	}
	l.next = t
	running := l.running
	j.mu.Unlock()
	<-running.done // bounded by the subgraph's timeout
	j.mu.Lock()
	l.running, l.next = t, nil
	return t, true
}

func (j *Joins) lead(ctx context.Context, key joinKey, t *turn, call *execute.Call, dst []byte) ([]byte, error) {
	defer func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.lines[key].next == nil {
			delete(j.lines, key)
		}
		close(t.done)
	}()
	response, err := j.Subgraph.Fetch(ctx, call, dst)
	if err == nil {
		t.response = slices.Clone(response[len(dst):])
	}
	t.err, t.settled = err, ctx.Err() == nil
	return response, err
}
