package tenants_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/e2e/tour"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// follows holds a call of every subscription. $lease, $rollout and $product are the owner's.
var follows = []string{
	`leaseChanged(id: "$lease")`,
	`rolloutProgress(id: "$rollout")`,
	`rolloutProgress(id: "$rollout", afterSequence: 0)`,
	`rolloutChanged(includeUnfinished: true)`,
	`rolloutChanged(productId: "$product", includeUnfinished: true)`,
}

const (
	sharedRun  = `"00000000-0000-4000-8000-0000000000a1"`
	sharedName = "common"
)

// addPool, addLease and addRollout make objects of the same names in any tenant. The mark goes into a text of each.
func addPool(c rig.Client, mark string) {
	command(c, fmt.Sprintf(`workerPoolUpsert(input: {id: %q, kind: AGENT, securityBoundary: "tenant", region: "us", nodeProfile: %q,
		nodeCpu: 4, nodeMemoryGb: 8, minSize: 0, maxSize: 1, currentSize: 1})`, sharedName, mark), "")
}

func addLease(c rig.Client, mark string) string {
	return command(c, fmt.Sprintf(`leaseRequest(input: {idempotencyKey: "k", projectId: %q, poolId: %[1]q, runId: %s, holderKind: RUN, holderId: %q,
		cpu: 1, memoryGb: 1, ttlSeconds: 86400})`, sharedName, sharedRun, mark), "lease { id }").Text("it.lease.id")
}

func addRollout(c rig.Client, mark string) string {
	return command(c, fmt.Sprintf(`rolloutPlan(input: {productId: %q, sourceRunId: %s, kind: ASSET_RELEASE, targetAssetReleaseId: "agent@1",
		waves: [{instanceIds: [%q], bakeMinutes: 60}]})`, sharedName, sharedRun, mark), "rollout { id }").Text("it.rollout.id")
}

// subscriptions has a stranger follow the owner's objects while they change, and then end a rollout
// of its own, which marks the end of a stream that would go on.
func (s *sweep) subscriptions(t *testing.T) {
	seen := tried{}
	for _, field := range s.schema.Subscription.Fields {
		seen[field.Name], seen[field.Name+"(after)"] = tour.IsFeed(field), tour.IsFeed(field) // see feeds
	}
	for i, call := range follows {
		subject, stranger := fmt.Sprint("hooli-", i), fmt.Sprint("HOOLI-", i)
		own := s.shared.admin(t, subject)
		addPool(own, subject)
		values := map[string]string{"lease": addLease(own, subject), "rollout": addRollout(own, subject), "product": sharedName}
		name, _, _ := strings.Cut(call, "(")
		query := "subscription { " + os.Expand(call, func(name string) string { return values[name] }) + " { " + s.eventSelection(name) + " } }"
		seen.add(t, s.schema, query)

		var heard [2]string
		var streams [2]*gqltest.Stream
		var rollouts [2]string
		sites := []*site{s.shared, s.alone}
		for i, at := range sites {
			rollouts[i] = addRollout(at.admin(t, stranger), stranger)
			streams[i] = at.admin(t, stranger).Subscribe(query, nil)
			heard[i] = streams[i].Next().String()
		}

		stream := own.Subscribe(query, nil)
		if first := stream.Next().OK().String(); !strings.Contains(first, values["lease"]) && !strings.Contains(first, values["rollout"]) {
			t.Errorf("the sweep has no way to try %s: its owner hears %s", call, first)
		}
		command(own, fmt.Sprintf("leaseRelease(id: %q)", values["lease"]), "")
		abort(own, values["rollout"])
		if changes := untilEnded(stream); !strings.Contains(changes, "ABORTED") && !strings.Contains(changes, "RELEASED") {
			t.Errorf("the sweep has no way to try %s: its owner hears of no change in %s", call, changes)
		}

		for i, at := range sites {
			abort(at.admin(t, stranger), rollouts[i])
			heard[i] = masked(heard[i]+untilEnded(streams[i]), []string{values["lease"], values["rollout"]})
		}
		if heard[0] != heard[1] {
			t.Errorf("%s: %s can tell that %s is there\n%s", call, stranger, subject, firstDifference(heard[0], heard[1]))
		}
	}
	seen.lacks(t, s.schema, s.schema.Subscription, "follows", func(string, *ast.Type) bool { return true })
}

func abort(c rig.Client, rollout string) {
	command(c, fmt.Sprintf(`rolloutAbort(id: %q, reason: "done")`, rollout), "")
}

// eventSelection is the leaves of a subscription's events, and of the objects that these link to.
func (s *sweep) eventSelection(subscription string) string {
	event := s.schema.Types[s.schema.Subscription.Fields.ForName(subscription).Type.Name()]
	selection := tour.Leaves(s.schema, event)
	for _, field := range event.Fields {
		if target := s.schema.Types[field.Type.Name()]; !target.IsLeafType() {
			selection += " " + field.Name + " { " + tour.Leaves(s.schema, target) + " }"
		}
	}
	return selection
}

// untilEnded returns what a stream sends until it ends, or tells that a rollout was aborted.
func untilEnded(stream *gqltest.Stream) (heard string) {
	defer stream.Close()
	for response := range stream.All() {
		if heard += response.String(); strings.Contains(response.String(), `"kind":"ABORTED"`) {
			break
		}
	}
	return heard
}
