//go:build unix

package terminal_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

const leased = "rungraph run --project shop --pool default --cpu 2 "

// lingering tells its own id and a grandchild's, and ends when the file "go" is there.
const lingering = `sh -c 'sleep 600 & echo $$ $! >pids; until [ -e go ]; do sleep 0.05; done'`

func (d desk) leftNothing() {
	d.Helper()
	for _, pid := range strings.Fields(d.read("pids")) {
		if state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output(); len(state) > 0 && state[0] != 'Z' {
			d.Errorf("the process %s is left", pid)
		}
	}
	if held := d.sh("rungraph list leases --state granted,pending"); held != "" {
		d.Errorf("leases are left:\n%s", held)
	}
}

func TestARunPassesOnInputOutputAndStatus(t *testing.T) {
	d := open(t)
	output := d.exits(7, `echo hello | `+leased+`-- sh -c 'cat; echo "{ viewer { roles runId } }" | rungraph query; echo "is $RUNGRAPH_RUN_ID"
		rungraph usage --model large --cost-usd 0.25 --key a; rungraph usage --model large --cost-usd 0.25 --key a; exit 7'`)
	_, id, _ := strings.Cut(strings.TrimSpace(output), "is ")
	d.says(output, "hello", `"runId": "`+id)
	d.says(d.sh("rungraph show "+id[28:]), "failed", "exit status 7", "$0.25 and unpriced time", "released")
	d.says(d.exits(1, "rungraph watch "+id[:13]), "exit status 7")
	d.says(d.exits(1, leased+"-- ./absent"), "./absent")
	d.says(d.exits(1, "rungraph run --project shop --pool default --cpu 3 -- true"), "the lease is denied")
	d.leftNothing()
}

func TestARunWaitsItsTurnAndSaysWhy(t *testing.T) {
	d := open(t)
	first := d.background("first", leased+lingering)
	d.holds("pids", "\n")
	impatient, second := d.background("impatient", leased+"touch never"), d.background("log", leased+"echo began")
	d.holds("log", "waiting for a lease: ")
	d.holds("impatient", "waiting for a lease: ")
	_ = impatient.Process.Signal(os.Interrupt)
	d.ends(impatient, 130)
	if log := d.read("log"); strings.Contains(log, "began") || strings.ContainsAny(log, "\r\x1b") {
		t.Errorf("it began early, or showed progress to a file: %q", log)
	}
	d.write("go", "")
	d.ends(first, 0)
	d.ends(second, 0)
	d.says(d.read("log"), "began")
	d.sh("test ! -e never")
	d.leftNothing()
}

func TestARunEndsWithAllThatItStarted(t *testing.T) {
	for name, c := range map[string]struct {
		end          func(desk, *exec.Cmd)
		status       int
		state, words string
	}{
		"Ctrl+C": {func(_ desk, run *exec.Cmd) { _ = run.Process.Signal(os.Interrupt) }, 130, "failed", ""},
		"a stop": {func(d desk, _ *exec.Cmd) { d.sh("rungraph stop --reason enough " + d.lists("runs", "active")) }, 1, "stopped", "enough"},
		"a lost lease": {func(d desk, _ *exec.Cmd) {
			id := d.api.Do(`{ leases { nodes { id } } }`, nil).Text("leases.nodes.0.id")
			d.sh(`echo 'mutation($id: ID!) { leaseRevoke(id: $id) { userErrors { message } } }' | rungraph query --var id=` + id)
		}, 1, "failed", "the lease is revoked"},
	} {
		t.Run(name, func(t *testing.T) {
			d := open(t)
			run := d.background("log", leased+lingering)
			d.holds("pids", "\n")
			c.end(d, run)
			d.ends(run, c.status)
			d.says(d.read("log"), c.words)
			d.lists("runs", c.state)
			d.leftNothing()
		})
	}
}

func TestGrandchildrenThatIgnoreSIGTERMAreKilled(t *testing.T) {
	d := open(t)
	d.sh(leased + `--ttl 5s sh -c 'trap "" TERM; sleep 600 & echo $! >pids'`)
	d.lists("leases", "released")
	d.leftNothing()
}

func TestARunOutlastsARestartOfTheServer(t *testing.T) {
	d := open(t)
	run := d.background("log", leased+lingering)
	d.holds("pids", "\n")
	d.server.Kill()
	d.sh("sleep 1.5; touch go; sleep 0.5")
	d.server.Restart()
	d.ends(run, 0)
	d.lists("runs", "succeeded")
	d.leftNothing()
}

func TestAKilledWrappersRunIsLost(t *testing.T) {
	d := open(t)
	run := d.background("log", leased+`--ttl 3s sh -c 'echo $$ >pids; until [ -e go ]; do sleep 0.05; done'`)
	d.holds("pids", "\n")
	_ = run.Process.Kill()
	d.write("go", "")
	d.lists("leases", "expired")
	d.lists("runs", "lost")
}

func TestAPreemptedJobSavesItsWorkFirst(t *testing.T) {
	d := open(t)
	d.write("batch.sh", "trap 'rungraph list leases --state granted >saved; exit 3' TERM\necho $$ >pids\nsleep 600 & wait\n")
	batch := d.background("log", leased+"--preemptible sh batch.sh")
	d.holds("pids", "\n")
	d.sh(leased + "--priority 10 test -s saved")
	d.ends(batch, 3)
	d.says(d.read("log"), "other work takes the lease")
	d.leftNothing()
}
