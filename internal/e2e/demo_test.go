package e2e_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/app/demo"
	"github.com/rungraph/rungraph/internal/e2e/rig"
)

func TestTheDemoIsLiveUnlessToldNotToBe(t *testing.T) {
	const query = `{ project(id: "storefront") { leases { totalCount } } }`
	r := rig.New(t)
	r.DB = "" // the demo refuses a database that it only inherits
	still := r.Start("demo", "--live=false")
	still.Admin("acme").Do(query, nil).Want("project.leases.totalCount", `0`)
	still.Stop()

	live := r.Start("demo")
	for _, tenant := range []string{"acme", "globex"} {
		rig.Eventually(t, tenant+" has a run", func() bool { return live.Admin(tenant).Do(query, nil).Text("project.leases.totalCount") != "0" })
	}
	live.Stop()
}

func TestTheSimulationShowsEveryKindOfActivity(t *testing.T) {
	r := seeded(t)
	server := r.Start("serve")
	var log strings.Builder
	platform := &demo.Platform{
		URL: server.URL + "/graphql", Tenant: "acme", Beat: 50 * time.Millisecond, Log: slog.New(slog.NewTextHandler(&log, nil)),
		Sign: func(tenant, subject, role string) (string, error) { return r.Token(tenant, subject, role), nil },
	}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { platform.Run(ctx) })
	defer func() {
		stop()
		if running.Wait(); log.Len() > 0 {
			t.Errorf("the simulation logged:\n%s", &log)
		}
	}()

	const history = `history { nodes { toState } }`
	rig.Eventually(t, "every kind of activity has happened", func() bool {
		seen := server.Admin("acme").Do(`{ project(id: "storefront") {
			leases { nodes { `+history+` run { rollouts { nodes { `+history+` } } } } }
			invocations(first: 200) { nodes { `+history+` } } } }`, nil).OK()
		for path, states := range map[string][]string{
			"leases":                      {"PENDING", "GRANTED", "RELEASED"},
			"invocations":                 {"AWAITING_APPROVAL", "SUCCEEDED"},
			"leases.nodes.*.run.rollouts": {"COMPLETED", "HALTED", "ROLLED_BACK"},
		} {
			reached := seen.Texts("project." + path + ".nodes.*.history.nodes.*.toState")
			if slices.ContainsFunc(states, func(state string) bool { return !slices.Contains(reached, state) }) {
				return false
			}
		}
		return true
	})
}
