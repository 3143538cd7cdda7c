package router_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/gateway/internal/router"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// numbering answers each fetch with its number as the price, after a second. A stream of it has an
// event with nothing to join, and then the item that the subscriber's headers describe.
type numbering struct {
	impersonal bool
	fetches    atomic.Int32
}

func (n *numbering) Fetch(ctx context.Context, call *execute.Call, dst []byte) ([]byte, error) {
	number := n.fetches.Add(1)
	select {
	case <-time.After(time.Second):
		call.Impersonal = n.impersonal
		return fmt.Appendf(dst, `{"data": {"_entities": [{"price": %d}]}}`, number), nil
	case <-ctx.Done():
		return dst, ctx.Err()
	}
}

func (n *numbering) Subscribe(_ context.Context, call *execute.Call, emit func([]byte) error) error {
	if err := emit([]byte(`{"data": {"added": null}}`)); err != nil {
		return err
	}
	header := call.Client.Header
	return emit(fmt.Appendf(nil, `{"data": {"added": {"__typename": "Item", "id": %q, "name": %q}}}`, header.Get("Id"), header.Get("Name")))
}

func TestWhichSubscribersShareAJoin(t *testing.T) {
	type variation = func(i string, r *wire.Request, leave context.CancelFunc)
	header := func(name string) variation {
		return func(i string, r *wire.Request, _ context.CancelFunc) { r.Header.Set(name, i) }
	}
	subjects := func(i string, r *wire.Request, _ context.CancelFunc) { r.Identity.Subject = i }
	// Those that came while the first was under way share the next.
	const shared, apart = "1222", "1234"
	supergraph, price := compose(t, shop...), regexp.MustCompile(`"price":(\d)`)
	for name, c := range map[string]struct {
		vary                 variation
		personal, impersonal string
	}{
		"one caller":     {header("Not-Forwarded"), shared, shared},
		"other events":   {header("Name"), shared, shared},
		"other entities": {header("Id"), apart, apart},
		"other tokens":   {header("Authorization"), apart, shared},
		"other subjects": {subjects, apart, shared},
		"other subjects at other events": {func(i string, r *wire.Request, _ context.CancelFunc) {
			r.Identity.Subject, r.Header["Name"] = i, []string{i}
		}, apart, shared},
		"other tenants": {func(i string, r *wire.Request, _ context.CancelFunc) { r.Identity.Tenant = i }, apart, apart},
		"other roles":   {func(i string, r *wire.Request, _ context.CancelFunc) { r.Identity.Roles = []string{i} }, apart, apart},
		"other scopes":  {func(i string, r *wire.Request, _ context.CancelFunc) { r.Identity.Scopes = []string{i} }, apart, apart},
		"unverified tokens": {func(i string, r *wire.Request, _ context.CancelFunc) {
			r.Identity, r.Header["Authorization"] = nil, []string{i}
		}, apart, apart},
		"one that leaves spoils nothing": {func(i string, _ *wire.Request, leave context.CancelFunc) {
			if i == "1" {
				time.AfterFunc(1500*time.Millisecond, leave)
			}
		}, "134", "134"},
	} {
		for impersonal, want := range map[bool]string{false: c.personal, true: c.impersonal} {
			synctest.Test(t, func(t *testing.T) {
				subgraph := &numbering{impersonal: impersonal}
				e := newEngine(t, supergraph, func(string, string) (execute.Subgraph, error) { return subgraph, nil },
					func(o *router.Options) { o.ForwardHeaders = []string{"Authorization"} })
				prices := make([][]byte, 4)
				var subscribers sync.WaitGroup
				for i := range prices {
					ctx, leave := context.WithCancel(t.Context())
					defer leave()
					request := &wire.Request{Query: `subscription { added { name price } }`, Header: http.Header{}, Identity: &wire.Identity{Tenant: "acme"}}
					c.vary(fmt.Sprint(i), request, leave)
					subscribers.Go(func() {
						response, _ := answer(ctx, e, request)
						if found := price.FindSubmatch(response); found != nil {
							prices[i] = found[1]
							if own := fmt.Sprintf(`{"data":{"added":{"name":%q,%s}}}`, request.Header.Get("Name"), found[0]); string(response) != own {
								t.Errorf("%s: got %s, want %s", name, response, own)
							}
						}
					})
					synctest.Wait()
				}
				subscribers.Wait()
				if got := slices.Sorted(slices.Values(slices.Concat(prices...))); string(got) != want {
					t.Errorf("%s, impersonal %t: got %s, want %s", name, impersonal, got, want)
				}
			})
		}
	}
}
