//go:build unix

package cli_test

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/rungraph/rungraph/internal/app/cli"
)

// asProgram makes the test binary run as the program, so that a test can signal a real process.
const asProgram = "RUNGRAPH_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func startProcess(t *testing.T, env []string, args ...string) (process *exec.Cmd, url string, log *output) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	process, log = exec.CommandContext(t.Context(), self, append(args, "--listen", "127.0.0.1:0")...), &output{}
	process.Env, process.Stderr = append(append(os.Environ(), asProgram+"=1"), env...), log
	stdout, err := process.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = process.Wait() })
	if url = addressIn(stdout); url == "" {
		t.Fatalf("it did not start: %s", log)
	}
	return process, url, log
}

func signal(t *testing.T, process *exec.Cmd, signal os.Signal) {
	t.Helper()
	if err := process.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

func TestSignals(t *testing.T) {
	supergraph := tempFile(t, "supergraph.graphql", succeed(t, "compose", notesList(t, "type Query { note: String }")))
	process, url, log := startProcess(t, nil, "gateway", "--no-auth", "--supergraph", supergraph, "--drain-delay", "1h")

	signal(t, process, syscall.SIGHUP)
	eventually(t, "the reload", func() bool { return strings.Contains(log.String(), "reloaded the supergraph") })

	signal(t, process, syscall.SIGTERM)
	eventually(t, "readiness to fail", func() bool {
		status, _ := get(t, url+"/readyz")
		return status == http.StatusServiceUnavailable
	})
	expectAnswer(t, url, "", "{ note }", noteAnswer)

	signal(t, process, syscall.SIGTERM)
	if err := process.Wait(); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("a second signal: %v", err)
	}
}

func TestDemoLeavesNothingBehind(t *testing.T) {
	temp := t.TempDir()
	process, _, log := startProcess(t, []string{"TMPDIR=" + temp}, "demo")
	if entries, _ := os.ReadDir(temp); len(entries) != 1 {
		t.Errorf("while it runs: %v", entries)
	}
	signal(t, process, os.Interrupt)
	if err := process.Wait(); err != nil {
		t.Errorf("%v\n%s", err, log)
	}
	if entries, _ := os.ReadDir(temp); len(entries) != 0 {
		t.Errorf("afterwards: %v", entries)
	}
}
