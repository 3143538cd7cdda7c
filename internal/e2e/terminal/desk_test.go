//go:build unix

package terminal_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// desk is a directory with an admin's token, and a server with a pool of two CPUs.
type desk struct {
	*testing.T
	rig       *rig.Rig
	server    *rig.Process
	api       rig.Client
	directory string
}

func open(t *testing.T) desk {
	t.Parallel()
	r := rig.New(t)
	server := r.Start("serve")
	d := desk{t, r, server, server.Admin("acme"), t.TempDir()}
	r.Env = []string{"RUNGRAPH_URL=" + server.URL, "RUNGRAPH_TOKEN=" + d.api.Token, "APPROVER=" + r.Token("acme", "oncall-1", "approver")}
	d.write("platform.yaml", "pools:\n  - {id: default, node_cpu: 2, node_memory_gb: 8, max_size: 1}\n")
	d.sh("rungraph apply -f platform.yaml")
	return d
}

func (d desk) write(name, text string) {
	if err := os.WriteFile(filepath.Join(d.directory, name), []byte(text), 0o700); err != nil {
		d.Fatal(err)
	}
}

func (d desk) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(d.directory, name))
	return string(text)
}

// holds waits until a file has the words.
func (d desk) holds(name, words string) {
	d.Helper()
	rig.Eventually(d, name+" has "+words, func() bool { return strings.Contains(d.read(name), words) })
}

// exits runs a script that must end with the status, and returns all that it wrote.
func (d desk) exits(status int, script string) string {
	d.Helper()
	shell := d.rig.Script(d.directory, script)
	output, err := shell.CombinedOutput()
	if shell.ProcessState.ExitCode() != status {
		d.Fatalf("%s: %v, want status %d\n%s", script, err, status, output)
	}
	return string(output)
}

func (d desk) sh(script string) string {
	d.Helper()
	return d.exits(0, script)
}

// background starts one command, whose output goes to a file.
func (d desk) background(log, command string) *exec.Cmd {
	shell := d.rig.Script(d.directory, "exec "+command+" >"+log+" 2>&1")
	if err := shell.Start(); err != nil {
		d.Fatal(err)
	}
	d.Cleanup(func() { _ = shell.Wait() })
	return shell
}

func (d desk) ends(command *exec.Cmd, status int) {
	d.Helper()
	if err := command.Wait(); command.ProcessState.ExitCode() != status {
		d.Fatalf("%s: %v, want status %d\n%s", command.Args[2], err, status, d.read("log"))
	}
}

func (d desk) says(text string, words ...string) {
	d.Helper()
	for _, w := range words {
		if !strings.Contains(text, w) {
			d.Errorf("%q is not in:\n%s", w, text)
		}
	}
}

// lists waits until a list has a row with the words, and returns its id.
func (d desk) lists(kind, words string) (id string) {
	d.Helper()
	rig.Eventually(d, "the "+kind+" have "+words, func() bool {
		for line := range strings.Lines(d.sh("rungraph list " + kind)) {
			if strings.Contains(line, words) {
				id = line[:8]
			}
		}
		return id != ""
	})
	return id
}
