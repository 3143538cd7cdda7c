package upstream_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/gateway/internal/upstream"
	"github.com/rungraph/rungraph/internal/wire"
)

// numbering answers each fetch with its number, after a second.
type numbering struct {
	execute.Subgraph
	fetches atomic.Int32
}

func (n *numbering) Fetch(ctx context.Context, _ *execute.Call, dst []byte) ([]byte, error) {
	number := n.fetches.Add(1)
	select {
	case <-time.After(time.Second):
		return fmt.Append(dst, number), nil
	case <-ctx.Done():
		return dst, ctx.Err()
	}
}

func TestWhichJoinsShareAFetch(t *testing.T) {
	for name, c := range map[string]struct {
		vary func(i int, call *execute.Call, leave context.CancelFunc)
		want []string
	}{
		"those that came while one was under way share the next": {func(int, *execute.Call, context.CancelFunc) {}, []string{"1", "2", "2", "2"}},
		"queries": {func(_ int, call *execute.Call, _ context.CancelFunc) { call.ForEvent = false }, []string{"1", "2", "3", "4"}},
		"other variables": {func(i int, call *execute.Call, _ context.CancelFunc) {
			call.Variables = fmt.Append(nil, i)
		}, []string{"1", "2", "3", "4"}},
		"other tokens": {func(i int, call *execute.Call, _ context.CancelFunc) {
			call.Client.Header.Set("Authorization", fmt.Sprint(i))
		}, []string{"1", "2", "3", "4"}},
		"other tenants": {func(i int, call *execute.Call, _ context.CancelFunc) {
			call.Client.Identity = &wire.Identity{Tenant: fmt.Sprint(i)}
		}, []string{"1", "2", "3", "4"}},
		"one that leaves spoils nothing": {func(i int, _ *execute.Call, leave context.CancelFunc) {
			if i == 1 {
				time.AfterFunc(1500*time.Millisecond, leave)
			}
		}, []string{"", "1", "3", "4"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			joins, got := upstream.NewJoins(&numbering{}, []string{"Authorization"}), make([]string, 4)
			var subscribers sync.WaitGroup
			for i := range got {
				ctx, leave := context.WithCancel(t.Context())
				defer leave()
				call := &execute.Call{ForEvent: true, Query: "{a}", Client: &wire.Request{Header: http.Header{}}}
				c.vary(i, call, leave)
				subscribers.Go(func() {
					response, _ := joins.Fetch(ctx, call, nil)
					got[i] = string(response)
				})
				synctest.Wait()
			}
			subscribers.Wait()
			if slices.Sort(got); !slices.Equal(got, c.want) {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		})
	}
}
