//go:build unix

package terminal_test

import (
	"os"
	"strings"
	"testing"
)

// The directory is a lock, so a second command on one instance shows.
const deployScript = `#!/bin/sh
mkdir "busy-$1" || echo "twice $1" >>steps
echo "begin $1 $2" >>steps
while [ -e "hold-$1" ]; do sleep 0.05; done
rmdir "busy-$1"
echo "end $1 $2" >>steps
[ "$1 $2" != "c v3" ]
`

func (d desk) ship(flags string) (id string, wait func(status int)) {
	shipping := d.background("log", "rungraph ship shop --wait "+flags)
	id = d.lists("rollouts", "awaiting approval")
	d.sh(`RUNGRAPH_TOKEN=$APPROVER rungraph approve ` + id)
	return id, func(status int) { d.ends(shipping, status) }
}

func TestADeployerTakesUpItsWorkAndReverts(t *testing.T) {
	d := open(t)
	d.write("deploy.sh", deployScript)
	d.write("hold-a", "")
	first := d.background("first", "rungraph deploy shop -- ./deploy.sh")
	_, wait := d.ship("--release v2 --wave a,b --wave c")
	d.holds("steps", "begin a v2")
	d.holds("steps", "end b v2")
	_ = first.Process.Kill()
	second := d.background("second", "rungraph deploy shop -- ./deploy.sh")
	d.holds("second", "a: waiting for an earlier")
	d.sh("rm hold-a")
	wait(0)

	d.write("plan.yaml", "release: v3\nwaves:\n  - instances: [a]\n  - instances: [c]\n    bake: 1m\n")
	id, wait := d.ship("-f plan.yaml")
	wait(1)
	d.says(d.read("log"), "halted", "rungraph show "+id)
	d.sh("rungraph rollback " + id)
	d.lists("rollouts", "rolled back")
	_ = second.Process.Signal(os.Interrupt)
	d.ends(second, 0)
	if steps := d.read("steps"); strings.Contains(steps, "twice") || !strings.HasSuffix(steps, "end c v3\nbegin c v2\nend c v2\nbegin a v2\nend a v2\n") {
		t.Error(steps)
	}
}

func TestASlowInstanceIsUnhealthy(t *testing.T) {
	d := open(t)
	d.background("deployer", "rungraph deploy shop --timeout 1s -- sh -c 'sleep 600'")
	_, wait := d.ship("--release v1 --wave a")
	wait(1)
	d.says(d.read("deployer"), "took longer than 1s")
}

func TestAGateEndsTheWait(t *testing.T) {
	d := open(t)
	d.write("gates.yaml", "products: [{id: shop, gates: [known-origin]}]")
	d.sh("rungraph apply -f gates.yaml")
	_, wait := d.ship("--release v1 --wave a")
	wait(1)
	d.says(d.read("log"), "KNOWN_ORIGIN", "rungraph start")
}
