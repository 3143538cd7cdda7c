package e2e_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/app/assembly"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
)

// observed serves a rig's databases from this process, with no background work, so that a test can
// see the SQL that each service sends. A token is the name of one of acme's admins.
func observed(t testing.TB, r *rig.Rig, observe func(service, statement string)) rig.Client {
	options := gateway.Options{Config: gateway.DefaultConfig(), Local: map[string]gateway.Engine{}}
	options.Authenticate = func(_ context.Context, authorization string) (*wire.Identity, error) {
		return &wire.Identity{Tenant: "acme", Subject: strings.TrimPrefix(authorization, "Bearer "), Roles: []string{"admin"}, Expires: time.Now().Add(time.Hour)}, nil
	}
	for _, s := range assembly.All() {
		db := dbtest.Open(t, s.Name, store.Config{URL: r.URL(s.Name), Observe: func(statement string) { observe(s.Name, statement) }})
		instance, err := s.Open(service.Env{DB: db, Log: slog.Default(), Limits: limits.Default(), Settings: func(any) error { return nil }})
		if err != nil {
			t.Fatal(err)
		}
		options.Local[s.Name] = instance.Engine
	}
	g, err := gateway.New(r.Run("compose"), options)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(g)
	t.Cleanup(server.Close)
	return rig.Client{T: t, URL: server.URL, Token: "any"}
}

func TestBoardSendsAsManyStatementsForTwentyRolloutsAsForTwo(t *testing.T) {
	var statements atomic.Int64
	c := observed(t, seeded(t), func(string, string) { statements.Add(1) })
	for _, rollouts := range []int{2, 20} {
		statements.Store(0)
		r := c.Do(strings.Replace(rig.Question("Board"), "rollouts(first: 20)", fmt.Sprintf("rollouts(first: %d)", rollouts), 1), nil).OK()
		const tables = 9 // rollouts, waves, leases, worker pools, placements, compute pools, invocations, proposals, pipeline runs
		if got := len(r.Texts("rollouts.nodes.*.id")); got != rollouts || statements.Load() != tables {
			t.Errorf("%d statements for %d rollouts, want %d for %d", statements.Load(), got, tables, rollouts)
		}
	}
}

// BenchmarkBoard is for profiling the subgraphs and the store. `make bench` measures the product.
func BenchmarkBoard(b *testing.B) {
	r := rig.New(b)
	r.Run("seed", "--runs", "5000")
	c, board := observed(b, r, func(string, string) {}), rig.Question("Board")
	b.SetBytes(int64(len(c.Do(board, nil).OK().String())))
	b.ReportAllocs()
	b.SetParallelism(4)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, _, err := c.Post(board, nil); err != nil {
				b.Error(err)
			}
		}
	})
}
