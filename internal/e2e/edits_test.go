package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func TestAnEditOfAnotherVersionChangesNothing(t *testing.T) {
	c := rig.New(t).Start("serve").Admin("acme")
	for _, edit := range []struct{ call, version string }{
		{`workerPoolUpsert(%s input: {id: "p", kind: AGENT, securityBoundary: "t", region: "r", nodeProfile: "n", nodeCpu: 1, nodeMemoryGb: 1,
			minSize: 0, maxSize: 9, currentSize: #})`, "pool { version }"},
		{`computePoolUpsert(%s input: {id: "p", kind: DEDICATED, region: "r", securityBoundary: TENANT, gpuType: "H100", gpuCount: #, vramGb: 80,
			cpuCores: 8, ramGb: 64, pricePerHourUsd: 2, coldStartSeconds: 30, endpointRef: "e"})`, "pool { version }"},
		{`quotaSet(%s input: {projectId: "shop", cpuPerAttempt: 1.50, maxPriority: #})`, "quota { version }"},
		{`toolRuleSet(%s input: {name: "r", tools: ["*"], when: "args.n == #", effect: DENY})`, "rule { version }"},
		{`productGatesSet(%s productId: "shop", gates: [@])`, "product { version: gatesVersion }"},
	} {
		send := func(expected string, n int) *gqltest.Response {
			call := strings.NewReplacer("#", fmt.Sprint(n), "@", []string{"MERGED", "REVIEWED", "KNOWN_ORIGIN"}[n]).Replace(edit.call)
			return c.Do("mutation { it: "+fmt.Sprintf(call, fmt.Sprintf("expectedVersion: %q", expected))+" { edited: "+edit.version+" userErrors { code field message } } }", nil)
		}
		send("0", 0).Refused("CONFLICT", "expectedVersion")
		first := send("none", 0).OK().Text("it.edited.version")
		send("none", 1).Refused("CONFLICT", "expectedVersion")
		second := send(first, 1).OK().Text("it.edited.version")
		send(first, 2).Refused("CONFLICT", "expectedVersion")
		send(second, 2).OK()
	}
}
