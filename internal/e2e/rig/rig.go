// Package rig runs rungraph as real processes on loopback, on the database under test.
package rig

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/app/cli"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

// programVariable makes the test binary act as rungraph. So there is nothing to build, and the go
// command knows to test again when the program changes.
const programVariable = "RIG_AS_PROGRAM"

// patience only bounds how long a failing test hangs.
const patience = 2 * time.Minute

// Specified names the five subgraphs whose tables are specified, and Services all of them.
var (
	Specified = []string{"capacity", "compute", "tools", "pipelines", "rollouts"}
	Services  = append(slices.Clone(Specified), "runs", "notifications")
)

// Main is the TestMain of a package that uses a Rig.
func Main(m *testing.M) {
	if os.Getenv(programVariable) != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

// Soak returns long when RUNGRAPH_SOAK is set, and otherwise quick.
func Soak[T any](quick, long T) T {
	if os.Getenv("RUNGRAPH_SOAK") != "" {
		return long
	}
	return quick
}

// Rig is one installation: a data directory, and a database if the one under test is a server.
type Rig struct {
	Data string
	// DB is empty for the SQLite files in Data.
	DB string
	// Env is added to the environment of each process that starts from now on.
	Env []string
	// Program is a built rungraph, for measuring. By default the test binary acts as one.
	Program string

	t testing.TB
}

// New returns an empty installation.
func New(t testing.TB) *Rig {
	t.Helper()
	r := &Rig{Data: t.TempDir(), t: t}
	if dbtest.Dialect() != ddl.SQLite {
		r.DB = dbtest.URL(t)
	}
	if err := auth.EnsureKey(r.keyPath()); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *Rig) keyPath() string { return filepath.Join(r.Data, auth.KeyFileName) }

// URL returns the address of a service's database, for package dbtest.
func (r *Rig) URL(service string) string {
	if r.DB != "" {
		return r.DB
	}
	return "sqlite:" + filepath.Join(r.Data, service+".db")
}

// File writes a file into the data directory, and returns its path.
func (r *Rig) File(name, text string) string {
	r.t.Helper()
	path := filepath.Join(r.Data, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
	return path
}

// Token returns a token that every process of the installation accepts.
func (r *Rig) Token(tenant, subject string, roles ...string) string {
	r.t.Helper()
	token, err := auth.Sign(r.keyPath(), wire.Identity{Tenant: tenant, Subject: subject, Roles: roles, Expires: time.Now().Add(24 * time.Hour)})
	if err != nil {
		r.t.Fatal(err)
	}
	return token
}

func (r *Rig) command(ctx context.Context, args []string) *exec.Cmd {
	r.t.Helper()
	program, err := os.Executable()
	if err != nil {
		r.t.Fatal(err)
	}
	command := exec.CommandContext(ctx, cmp.Or(r.Program, program), args...)
	// The developer's own settings must not lead a test to their database or their collector.
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "RUNGRAPH_") || strings.HasPrefix(v, "OTEL_")
	})
	command.Env = slices.Concat(inherited, []string{programVariable + "=1", "RUNGRAPH_DATA=" + r.Data, "RUNGRAPH_DB=" + r.DB}, r.Env)
	return command
}

// Try runs a command to its end.
func (r *Rig) Try(args ...string) (stdout, stderr string, err error) {
	r.t.Helper()
	var out, log bytes.Buffer
	command := r.command(r.t.Context(), args)
	command.Stdout, command.Stderr = &out, &log
	err = command.Run()
	return out.String(), log.String(), err
}

// Run is Try for a command that must succeed. It returns the output.
func (r *Rig) Run(args ...string) string {
	r.t.Helper()
	stdout, stderr, err := r.Try(args...)
	if err != nil {
		r.t.Fatalf("rungraph %s: %v\n%s", strings.Join(args, " "), err, stderr)
	}
	return stdout
}

// Shell runs a script that must succeed, with the program on its PATH as rungraph. It returns the output.
func (r *Rig) Shell(script string) string {
	r.t.Helper()
	var log bytes.Buffer
	shell := r.Script(r.t.TempDir(), script)
	shell.Stderr = &log
	output, err := shell.Output()
	if err != nil {
		r.t.Fatalf("the script failed: %v\n%s%s", err, output, &log)
	}
	return string(output)
}

// Script returns a shell that has not started, in a directory, with the program on its PATH as rungraph.
func (r *Rig) Script(directory, script string) *exec.Cmd {
	r.t.Helper()
	program, bin := r.command(r.t.Context(), nil), r.t.TempDir()
	if err := os.Symlink(program.Path, filepath.Join(bin, "rungraph")); err != nil {
		r.t.Fatal(err)
	}
	shell := exec.CommandContext(r.t.Context(), "sh", "-ec", script)
	shell.Dir, shell.WaitDelay = directory, time.Second
	shell.Env = append(program.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"HOME="+r.Data, "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=")
	return shell
}

// Eventually waits until something holds that no signal announces.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
