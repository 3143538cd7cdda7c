package interop

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/nettest"
)

const node22Variable = "RUNGRAPH_TEST_NODE22"

// HiveFallsBack is in the warning of a Hive Gateway that ignores --hive-router-runtime.
const HiveFallsBack = "Falling back to the default runtime"

func node22(t testing.TB) string {
	t.Helper()
	if program := os.Getenv(node22Variable); program != "" {
		return program
	}
	if exec.Command("node", "-e", "process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)").Run() != nil {
		t.Skipf("Hive Gateway needs Node 22 or later: set %s to such a node", node22Variable)
	}
	return "node"
}

// StartHive runs `hive-gateway` with the arguments in a directory, until the test ends. It returns
// the URL of its endpoint, on loopback.
func StartHive(t testing.TB, directory string, args ...string) string {
	t.Helper()
	program := filepath.Join(nodeDirectory(t), "node_modules", "@graphql-hive", "gateway", "dist", "bin.js")
	node := node22(t)
	host, port, _ := net.SplitHostPort(nettest.FreeAddress(t).String())

	ctx, kill := context.WithTimeout(t.Context(), scriptTime)
	t.Cleanup(kill)
	command := exec.CommandContext(ctx, node, slices.Concat([]string{program}, args, []string{"--host", host, "--port", port})...)
	// Variables are what would turn on its usage reports and traces, so it inherits none.
	command.Dir, command.Env = directory, []string{"NO_COLOR=1"}
	output, err := command.StdoutPipe()
	if err == nil {
		command.Stderr = command.Stdout
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // the end of the test has killed it

	for lines := bufio.NewScanner(output); lines.Scan(); {
		t.Log(lines.Text())
		switch {
		case strings.Contains(lines.Text(), HiveFallsBack):
			t.Fatal("Hive Gateway ignored --hive-router-runtime")
		case strings.Contains(lines.Text(), "Listening on"):
			go func() { _, _ = io.Copy(io.Discard, output) }() // or a full pipe would stop it
			return "http://" + net.JoinHostPort(host, port) + "/graphql"
		}
	}
	t.Fatal("Hive Gateway exited")
	return ""
}
