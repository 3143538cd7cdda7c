package crashes_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
)

// The operating system keeps what a killed process wrote, so this is no test of a power cut.
func TestKillsLoseNothingAndRepeatNothing(t *testing.T) {
	w, random := startWorkload(t, newRig(t)), rand.New(rand.NewPCG(seed, seed))
	kills := rig.Soak(8, 220)
	for range kills {
		w.awaitAnswers(1 + random.IntN(80))
		time.Sleep(time.Duration(random.Int64N(int64(2 * time.Millisecond)))) // not always just after an answer
		w.server.Kill()
		// Before any command is sent again, since that might mend a half-written one.
		w.paused(func() {
			w.server.Restart()
			w.checkInvariants()
		})
	}
	w.awaitProgress()
	w.finish()
	t.Logf("%d kills", kills)
}

// Each start lives a little longer than the last, so the kills fall all over the migrations.
func TestKillsDuringTheFirstStartLeaveADatabaseThatWorks(t *testing.T) {
	installation, kills := newRig(t), 0
	for life := 10 * time.Millisecond; !installation.KillAfter(life, "serve", "--listen", "127.0.0.1:0"); life += life / rig.Soak[time.Duration](4, 30) {
		kills++
	}
	w := startWorkload(t, installation)
	w.awaitProgress()
	w.finish()
	t.Logf("%d kills", kills)
}
