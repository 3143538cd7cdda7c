// Package demo simulates a platform on top of the seeded history: agents, approvers, an operator
// and a deployer, which use the public API like any other client.
package demo

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// Visitor is the subject under which the demo signs people in.
const Visitor = "oncall-1"

// project is the simulation's own, so that it leaves the seeded queue and quotas as they are.
const project = "storefront"

// Platform is the simulation of one tenant.
type Platform struct {
	// URL is that of the GraphQL endpoint.
	URL    string
	Tenant string
	Sign   func(tenant, subject, role string) (string, error)
	Log    *slog.Logger
	// Beat is the unit of every wait: about a second, for people to follow.
	Beat time.Duration

	admin, agent, approver, operator, deployer actor
	// faulty holds the ids of rollouts whose second wave will breach a guard.
	faulty  sync.Map
	running sync.WaitGroup
}

// Run simulates until ctx ends.
func (p *Platform) Run(ctx context.Context) {
	as := func(subject, role string) actor {
		return actor{p.URL, func() (string, error) { return p.Sign(p.Tenant, subject, role) }}
	}
	p.admin, p.agent = as("platform-admin", "admin"), as("coding-agent", "agent")
	p.approver, p.operator, p.deployer = as("release-approver", "approver"), as(operatorSubject, "operator"), as("fleet-deployer", "deployer")

	_, err := p.admin.create(ctx, "quotaSet", "QuotaInput", "", vars{"projectId": project, "concurrentRuns": concurrentRuns, "borrowRuns": 1})
	p.note(ctx, err)
	p.note(ctx, p.addChannel(ctx))
	p.note(ctx, p.addRules(ctx))
	p.every(ctx, 10, p.reportLoad)
	p.every(ctx, 1, p.deploy)
	p.every(ctx, 10, p.approveVisitorsPlans)
	p.startRuns(ctx)
	p.running.Wait()
}

// wait pauses for some beats, and fails if the simulation ends first.
func (p *Platform) wait(ctx context.Context, beats int) error {
	select {
	case <-time.After(time.Duration(beats) * p.Beat):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Platform) every(ctx context.Context, beats int, step func(context.Context) error) {
	p.running.Go(func() {
		for err := error(nil); err == nil; err = p.wait(ctx, beats) {
			p.note(ctx, step(ctx))
		}
	})
}

// await looks at an object once a beat until it has left the states, or the beats have passed.
func (p *Platform) await(ctx context.Context, field, id string, beats int, states ...string) (object, error) {
	selection := "id state"
	if field == "lease" {
		selection += " fencingToken"
	}
	for ; ; beats-- {
		var found object
		err := p.agent.query(ctx, `query($id: ID!) { it: `+field+`(id: $id) { `+selection+` } }`, vars{"id": id}, &found)
		if err != nil || beats == 0 || !slices.Contains(states, found.State) {
			return found, err
		}
		if err := p.wait(ctx, 1); err != nil {
			return found, err
		}
	}
}

func (p *Platform) note(ctx context.Context, err error) {
	switch {
	case err == nil || ctx.Err() != nil:
	case errors.Is(err, errRefused):
		p.Log.DebugContext(ctx, "the simulation was refused", "tenant", p.Tenant, "error", err)
	default:
		p.Log.WarnContext(ctx, "the simulation failed a step", "tenant", p.Tenant, "error", err)
	}
}
