package crashes_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
)

const diskBytes = 128 << 20

// disk is a small file system in memory, which gives the true ENOSPC.
type disk struct {
	t    *testing.T
	path string
}

func mountDisk(t *testing.T) disk {
	d := disk{t, rig.OpenDirectory(t)}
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

// onDisk returns an installation whose database is on a disk of its own.
func onDisk(t *testing.T) (*rig.Rig, disk) {
	installation, d := newRig(t), mountDisk(t)
	if dbtest.Dialect() == ddl.Postgres {
		installation.DB = rig.StartPostgres(t, d.path, rig.OpenDirectory(t)).URL
		return installation, d
	}
	if err := os.CopyFS(d.path, os.DirFS(installation.Data)); err != nil {
		t.Fatal(err)
	}
	installation.Data = d.path
	return installation, d
}

func (w *workload) awaitRefusals() {
	w.awaitEach("is refused", func(c *caller) *atomic.Int64 { return &c.refused })
}

// whileFull fills the disk until every caller has been told so, runs f, and makes room again.
func (w *workload) whileFull(d disk, f func()) {
	w.diskMayBeFull.Store(true)
	d.fill()
	w.awaitRefusals()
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

// SQLite needs a little room even to read a database that was closed cleanly, and PostgreSQL for a
// database's first session.
func TestAStartThatAFullDiskPreventsNamesTheCause(t *testing.T) {
	installation, d := onDisk(t)
	databases := []string{"new"}
	if installation.DB == "" {
		databases = append(databases, "migrated")
	}
	for _, database := range databases {
		d.fill()
		for _, args := range [][]string{{"serve", "--listen", "127.0.0.1:0"}, {"migrate"}} {
			if _, said, err := installation.Try(args...); err == nil || !strings.Contains(said, diskFull) {
				t.Errorf("%s on a %s database: %v, %s", args[0], database, err, said)
			}
		}
		d.makeRoom()
		installation.Start("serve").Stop()
	}
}

// PostgreSQL crashes when its log of writes has no room, perhaps just after it has stored a commit.
func TestPostgresCrashingOnAFullDiskLosesNothing(t *testing.T) {
	dbtest.Need(t, ddl.Postgres)
	if rig.Soak(true, false) {
		t.Skip("is slow; set RUNGRAPH_SOAK")
	}
	installation, d := newRig(t), mountDisk(t)
	server := rig.StartPostgres(t, rig.OpenDirectory(t), d.path)
	installation.DB = server.URL
	w := startWorkload(t, installation)
	w.databaseMayBeDown.Store(true)
	for range 10 {
		w.awaitProgress()
		d.fill()
		db := dbtest.Connect(t, server.URL)
		_, _ = db.Exec("SELECT pg_switch_wal()") // hastens the crash, and may meet it
		_ = db.Close()
		w.awaitRefusals()
		rig.Eventually(t, "PostgreSQL is down", server.IsDown)
		d.makeRoom()
		w.paused(func() {
			server.Start()
			w.checkInvariants()
		})
	}
	w.awaitProgress()
	w.finish()
	// The process that finds no room may be one of PostgreSQL's own, and then no command hears of it.
	for line := range strings.Lines(w.server.Log()) {
		if strings.Contains(line, "PANIC") && !strings.Contains(line, diskFull) {
			t.Errorf("this does not name the cause: %s", line)
		}
	}
}
