package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/nettest"
)

// Postgres is a server of one test's own, so that stopping it disturbs no other test. It stays down after a crash.
type Postgres struct {
	URL string

	t                               testing.TB
	program, tables, home, settings string
}

// OpenDirectory is t.TempDir for a directory that PostgreSQL's user can use too.
func OpenDirectory(t testing.TB) string {
	t.Helper()
	path, err := os.MkdirTemp("", "rungraph-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(path) })
	if err := os.Chmod(path, os.ModeSticky|0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

// StartPostgres keeps the server's tables in one open directory, and its log of writes in another.
func StartPostgres(t testing.TB, tables, writes string) Postgres {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl") // where Debian keeps it, which is not on the PATH
	if program, err := exec.LookPath("pg_ctl"); err == nil {
		found = append(found, program)
	}
	if len(found) == 0 {
		t.Skip("PostgreSQL's server programs are not installed")
	}
	address := nettest.FreeAddress(t)
	p := Postgres{
		URL: "postgres://postgres@" + address.String() + "/postgres?sslmode=disable",
		t:   t, program: found[len(found)-1], tables: filepath.Join(tables, "tables"), home: OpenDirectory(t),
	}
	// Spare files for the log would put off a full disk, and after an autovacuum a server with one may take no new connections.
	p.settings = fmt.Sprintf("-h %s -p %d -k %s -c fsync=off -c restart_after_crash=off -c wal_recycle=off -c autovacuum=off", address.IP, address.Port, p.home)
	p.must("init", "-o", "--no-sync --auth=trust --username=postgres --encoding=UTF8 --wal-segsize=1 --waldir="+filepath.Join(writes, "wal"))
	t.Cleanup(func() { _ = p.control("stop", "--mode", "immediate") }) // it may be down
	p.Start()
	return p
}

// Start returns once the server takes connections.
func (p Postgres) Start() { p.must("start", "--log", filepath.Join(p.home, "log"), "-o", p.settings) }

// Stop is a clean shutdown in the mode "fast", and a crash in the mode "immediate".
func (p Postgres) Stop(mode string) { p.must("stop", "--mode", mode) }

// IsDown holds after a stop or a crash.
func (p Postgres) IsDown() bool { return p.control("status") != nil }

func (p Postgres) must(args ...string) {
	p.t.Helper()
	if err := p.control(args...); err != nil {
		p.t.Fatal(err)
	}
}

func (p Postgres) control(args ...string) error {
	words := slices.Concat([]string{p.program, "--pgdata", p.tables}, args)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		words = slices.Concat([]string{"runuser", "-u", "postgres", "--"}, words)
	}
	command := exec.Command(words[0], words[1:]...)
	command.Dir = p.home
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("pg_ctl %v: %w: %s", args, err, output)
	}
	return nil
}
