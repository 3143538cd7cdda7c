package main

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func TestMain(m *testing.M) { rig.Main(m) }

// script notes each change, and fails to give web-2 the release agent@2.
const script = `#!/bin/sh
echo "$1 $2" >> "$0.log"
test "$1 $2" != "web-2 agent@2"
`

func TestTheDeployerShipsHaltsAndReverts(t *testing.T) {
	server := rig.New(t).Start("serve")
	command := filepath.Join(t.TempDir(), "deploy")
	if err := os.WriteFile(command, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	bot := server.As("acme", "release-bot", "deployer")
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { deployer{bot.URL, bot.Token, "shop", command}.run(t.Context(), 20*time.Millisecond) })

	operator, approver := server.As("acme", "oncall-1", "operator"), server.As("acme", "approver-1", "approver")
	steer := func(c rig.Client, mutation, id string) {
		c.Do(`mutation($id: ID!) { `+mutation+`(id: $id) { userErrors { message } } }`, gqltest.Vars{"id": id}).OK()
	}
	ship := func(release string) string {
		id := operator.Do(`mutation($release: ID!) { rolloutPlan(input: {productId: "shop", kind: ASSET_RELEASE, targetAssetReleaseId: $release,
			waves: [{instanceIds: ["web-1"], bakeMinutes: 0}, {instanceIds: ["web-2", "web-3"], bakeMinutes: 0}]}) { rollout { id } } }`,
			gqltest.Vars{"release": release}).OK().Text("rolloutPlan.rollout.id")
		steer(approver, "rolloutApprove", id)
		steer(operator, "rolloutStart", id)
		return id
	}
	await := func(id, state string) {
		rig.Eventually(t, "the rollout is "+state, func() bool {
			return operator.Do(`query($id: ID!) { rollout(id: $id) { state } }`, gqltest.Vars{"id": id}).Text("rollout.state") == state
		})
	}

	await(ship("agent@1"), "COMPLETED")
	bad := ship("agent@2")
	await(bad, "HALTED")
	steer(operator, "rolloutRollBack", bad)
	await(bad, "ROLLED_BACK")

	const want = "web-1 agent@1\nweb-2 agent@1\nweb-3 agent@1\n" + "web-1 agent@2\nweb-2 agent@2\n" + "web-2 agent@1\nweb-3 agent@1\nweb-1 agent@1\n"
	if got, err := os.ReadFile(command + ".log"); string(got) != want {
		t.Errorf("the changes were\n%s\nwant\n%s\nerror %v", got, want, err)
	}
}
