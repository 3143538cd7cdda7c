package upstream

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

func TestBreakerOpensProbesAndCloses(t *testing.T) {
	b := breaker{threshold: 2, cooldown: time.Second}
	at := func(seconds float64) time.Time { return time.UnixMilli(int64(seconds * 1000)) }
	expect := func(seconds float64, wantAllowed, wantProbe bool) {
		t.Helper()
		if allowed, probe := b.allow("acme", at(seconds)); allowed != wantAllowed || probe != wantProbe {
			t.Errorf("at %vs: got allowed %v, probe %v", seconds, allowed, probe)
		}
	}
	b.fail("globex", blameSubgraph, at(0))
	b.succeed("globex")
	b.fail("globex", blameSubgraph, at(0))
	expect(0, true, false)
	b.fail("globex", blameSubgraph, at(0))
	expect(0.5, false, false)
	b.fail("globex", blameSubgraph, at(0.9))
	expect(1, true, true)
	expect(1.5, false, false)
	expect(2, true, true) // although the first probe has not come back
	b.succeed("acme")
	expect(2, true, false)
}

func TestOneTenantsSlowQueriesCutOffOnlyThatTenant(t *testing.T) {
	var down atomic.Bool
	remote := remoteOf(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Header.Get("Authorization") == "Bearer acme":
			hang(w, r)
		default:
			reply(200, fine)(w, r)
		}
	}, func(o *Options) { o.Timeout, o.BreakerFailures, o.BreakerCooldown = 300*time.Millisecond, 2, time.Hour })
	fetch := func(tenant string) error {
		_, err := remote.Fetch(t.Context(), callBy(tenant, ast.Query), nil)
		return err
	}

	expectRefusal(t, fetch("acme"), wire.CodeUnavailable, "did not answer")
	expectRefusal(t, fetch("acme"), wire.CodeUnavailable, "did not answer")
	expectRefusal(t, fetch("acme"), wire.CodeUnavailable, "breaker")
	remote.Timeout = time.Minute
	if err := fetch("globex"); err != nil {
		t.Fatal(err)
	}

	down.Store(true)
	expectRefusal(t, fetch("globex"), wire.CodeUnavailable, "HTTP 503")
	expectRefusal(t, fetch("globex"), wire.CodeUnavailable, "HTTP 503")
	expectRefusal(t, fetch("initech"), wire.CodeUnavailable, "breaker")
}

func TestProbesOfASubgraphThatHangsDoNotPileUp(t *testing.T) {
	arrived := make(chan struct{}, patientProbes+1)
	remote := remoteOf(t, func(w http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		hang(w, r)
	}, func(o *Options) { o.Timeout, o.BreakerFailures, o.BreakerCooldown = time.Hour, 1, time.Nanosecond })
	remote.breaker.fail("acme", blameTenant, time.Time{})

	ctx, cancel := context.WithCancel(t.Context())
	var patient sync.WaitGroup
	defer patient.Wait()
	defer cancel()
	for range patientProbes {
		patient.Go(func() { _, _ = remote.Fetch(ctx, callBy("acme", ast.Query), nil) })
		<-arrived
	}
	_, err := remote.Fetch(ctx, callBy("acme", ast.Query), nil)
	expectRefusal(t, err, wire.CodeUnavailable, "breaker")
}
