package crashes_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/rungraph/rungraph/internal/dbtest"
	"github.com/rungraph/rungraph/internal/ddl"
	"github.com/rungraph/rungraph/internal/e2e/rig"
)

const diskBytes = 128 << 20

// disk is a small file system in memory, which gives the true ENOSPC.
type disk struct {
	t    *testing.T
	path string
}

// openDirectory is t.TempDir for a directory that PostgreSQL's user can use too.
func openDirectory(t *testing.T) string {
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

func mountDisk(t *testing.T) disk {
	d := disk{t, openDirectory(t)}
	if err := syscall.Mount("tmpfs", d.path, "tmpfs", 0, fmt.Sprint("size=", diskBytes)); err != nil {
		t.Skipf("needs to mount a tmpfs, as root may: %v", err)
	}
	t.Cleanup(func() {
		if err := syscall.Unmount(d.path, syscall.MNT_DETACH); err != nil {
			t.Error(err)
		}
	})
	return d
}

func (d disk) ballast() string { return filepath.Join(d.path, "ballast") }

func (d disk) fill() {
	if err := os.WriteFile(d.ballast(), make([]byte, diskBytes), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatalf("filling the disk: %v", err)
	}
}

func (d disk) makeRoom() {
	if err := os.Remove(d.ballast()); err != nil {
		d.t.Fatal(err)
	}
}

// startPostgres returns the URL of a new server whose tables are on the disk. Its log of writes is
// not, because PostgreSQL shuts down when that has no room.
func (d disk) startPostgres() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl") // the pattern is well formed
	if len(found) == 0 {
		d.t.Skip("needs PostgreSQL's server programs, where Debian keeps them")
	}
	elsewhere := openDirectory(d.t)
	control := func(args ...string) {
		command := exec.Command("runuser", slices.Concat([]string{"-u", "postgres", "--", found[len(found)-1], "-D", filepath.Join(d.path, "postgres")}, args)...)
		command.Dir = elsewhere
		if output, err := command.CombinedOutput(); err != nil {
			d.t.Fatalf("pg_ctl %v: %v\n%s", args, err, output)
		}
	}
	control("init", "-o", "--no-sync --auth=trust --encoding=UTF8 --waldir="+filepath.Join(elsewhere, "wal"))
	free := listen(d.t, "127.0.0.1:0")
	_ = free.Close()
	control("start", "-l", filepath.Join(elsewhere, "log"), "-o",
		fmt.Sprintf("-h 127.0.0.1 -p %d -k %s -c fsync=off", free.Addr().(*net.TCPAddr).Port, elsewhere))
	d.t.Cleanup(func() { control("stop", "-m", "immediate") })
	return "postgres://postgres@" + free.Addr().String() + "/postgres?sslmode=disable"
}

// onDisk returns an installation whose database is on a disk of its own.
func onDisk(t *testing.T) (*rig.Rig, disk) {
	installation, d := newRig(t), mountDisk(t)
	if dbtest.Dialect() == ddl.Postgres {
		installation.DB = d.startPostgres()
		return installation, d
	}
	if err := os.CopyFS(d.path, os.DirFS(installation.Data)); err != nil {
		t.Fatal(err)
	}
	installation.Data = d.path
	return installation, d
}

// whileFull fills the disk until every caller has been told so, runs f, and makes room again.
func (w *workload) whileFull(d disk, f func()) {
	w.diskMayBeFull.Store(true)
	d.fill()
	w.awaitEach("is told that the disk is full", func(c *caller) *atomic.Int64 { return &c.refused })
	f()
	r := w.admin.Do(`{ leases { totalCount } placements { totalCount } invocations { totalCount } proposals { totalCount } rollouts { totalCount } }`, nil).OK()
	for list := range r.Data.(map[string]any) {
		if r.Text(list+".totalCount") == "0" {
			w.t.Errorf("with a full disk, there are no %s", list)
		}
	}
	w.paused(func() {
		w.checkInvariants()
		d.makeRoom()
	})
	w.awaitProgress()
	w.diskMayBeFull.Store(false)
}

func TestAFullDiskIsAClearErrorAndLosesNothing(t *testing.T) {
	installation, d := onDisk(t)
	w := startWorkload(t, installation)
	w.awaitProgress()
	for range rig.Soak(1, 20) {
		w.whileFull(d, func() {})
		w.awaitAnswers(rig.Soak(20, 200))
	}
	// A server that dies meanwhile starts again on the full disk.
	w.whileFull(d, func() {
		w.server.Kill()
		w.paused(w.server.Restart)
	})
	w.finish()
}
