package databases_test

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// cluster is a PostgreSQL server of one test's own, so that stopping it disturbs no other test.
type cluster struct {
	t                   *testing.T
	programs, directory string
	url                 string
}

// serverPrograms also looks where Debian keeps them, which is not on the PATH.
func serverPrograms(t *testing.T) string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl") // the pattern is well formed
	if program, err := exec.LookPath("pg_ctl"); err == nil {
		found = append(found, program)
	}
	if len(found) == 0 {
		t.Skip("PostgreSQL's server programs are not installed")
	}
	return filepath.Dir(found[len(found)-1])
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{t: t, programs: serverPrograms(t)}
	// Not t.TempDir, which only its owner can enter.
	c.directory = filepath.Join(os.TempDir(), "rungraph-"+strings.ToLower(rand.Text()))
	t.Cleanup(func() {
		_ = c.command("pg_ctl", "stop", "--mode=immediate").Run() // it may not be running
		_ = os.RemoveAll(c.directory)
	})
	free := listen(t, "127.0.0.1:0")
	c.run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8")
	settings := fmt.Appendf(nil, "listen_addresses = '127.0.0.1'\nport = %d\nunix_socket_directories = ''\nfsync = off\n", free.Addr().(*net.TCPAddr).Port)
	if err := os.WriteFile(filepath.Join(c.directory, "postgresql.auto.conf"), settings, 0o600); err != nil {
		t.Fatal(err)
	}
	c.url = "postgres://postgres@" + free.Addr().String() + "/postgres?sslmode=disable"
	_ = free.Close()
	c.start()
	return c
}

func (c *cluster) start() {
	c.run("pg_ctl", "start", "--log", filepath.Join(c.directory, "server.log"))
}

// stop is a clean shutdown in the mode "fast", and a crash in the mode "immediate".
func (c *cluster) stop(mode string) { c.run("pg_ctl", "stop", "--mode", mode) }

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	words := slices.Concat([]string{filepath.Join(c.programs, program), "--pgdata", c.directory}, args)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		words = slices.Concat([]string{"runuser", "-u", "postgres", "--"}, words)
	}
	command := exec.Command(words[0], words[1:]...)
	command.Dir = os.TempDir()
	return command
}

func (c *cluster) run(program string, args ...string) {
	c.t.Helper()
	if output, err := c.command(program, args...).CombinedOutput(); err != nil {
		c.t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
}
