package job_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service/job"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
)

func start(t *testing.T, j job.Job, db *store.DB, log *slog.Logger) (_ *job.Runner, stop func()) {
	runner := job.NewRunner(j, db, log)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { runner.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return runner, stop
}

var quiet = slog.New(slog.DiscardHandler)

func TestAFailingTaskBacksOffIsGivenUpVisiblyAndCanRecover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		var tries atomic.Int32
		var mended atomic.Bool
		runner, stop := start(t, job.Job{Name: "mend", Every: time.Second, Due: job.Always(func(context.Context) error {
			if tries.Add(1); !mended.Load() {
				panic("broken")
			}
			return nil
		})}, nil, slog.New(slog.NewTextHandler(&log, nil)))
		time.Sleep(4 * time.Minute)
		if tries.Load() != 8 || runner.Stalled() != 1 {
			t.Errorf("%d tries, %d stalled", tries.Load(), runner.Stalled())
		}
		mended.Store(true)
		time.Sleep(2 * time.Minute)
		stop()
		for _, message := range []string{"work failed", "has stalled", "recovered"} {
			if strings.Count(log.String(), message) != 1 || runner.Stalled() != 0 {
				t.Errorf("%d stalled; want %q once in\n%s", runner.Stalled(), message, &log)
			}
		}
	})
}

func TestAnOutageNeverStallsATask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tries atomic.Int32
		runner, _ := start(t, job.Job{Every: time.Hour, Due: job.Always(func(context.Context) error {
			tries.Add(1)
			return &graph.Error{Code: wire.CodeUnavailable}
		})}, nil, quiet)
		time.Sleep(time.Minute)
		if tries.Load() < 100 || runner.Stalled() != 0 {
			t.Errorf("%d tries, %d stalled", tries.Load(), runner.Stalled())
		}
	})
}

func TestATenantsTasksTakeTurnsAndHoldUpNoOtherTenant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var started []string
		todo := []string{"a1", "a2", "a3", "b1"}
		wake := job.NewSignal()
		start(t, job.Job{Every: time.Hour, AtOnce: 2, Wake: wake, Due: func(context.Context) (tasks []job.Task, _ error) {
			mu.Lock()
			defer mu.Unlock()
			for _, key := range todo {
				tasks = append(tasks, job.Task{Tenant: key[:1], Key: key, Do: func(context.Context) error {
					mu.Lock()
					started = append(started, key)
					mu.Unlock()
					time.Sleep(time.Minute)
					mu.Lock()
					defer mu.Unlock()
					todo = slices.DeleteFunc(todo, func(other string) bool { return other == key })
					return nil
				}})
			}
			return tasks, nil
		}}, nil, quiet)
		after := func(d time.Duration, want string) {
			t.Helper()
			time.Sleep(d)
			mu.Lock()
			defer mu.Unlock()
			if got := strings.Join(slices.Sorted(slices.Values(started)), " "); got != want {
				t.Errorf("started %s, want %s", got, want)
			}
			todo = append(todo, "c1")
		}
		after(time.Second, "a1 a2 b1")
		wake.Send()
		after(time.Second, "a1 a2 b1 c1")
		after(time.Minute-time.Second, "a1 a2 a3 b1 c1")
	})
}

func TestAClaimedTaskRunsOnOneReplicaUntilItsClaimLapses(t *testing.T) {
	var skipped, looks atomic.Int64
	db := dbtest.Open(t, "compute", store.Config{Now: func() time.Time { return time.Now().Add(time.Duration(skipped.Load())) }})
	began := make(chan string)
	replica := func(name string) (stop func()) {
		due := job.Always(func(ctx context.Context) error {
			select {
			case began <- name:
			case <-ctx.Done():
			}
			<-ctx.Done()
			return errors.New("stopped")
		})
		_, stop = start(t, job.Job{Name: "long", Every: time.Millisecond, Claim: time.Hour, Due: func(ctx context.Context) ([]job.Task, error) {
			looks.Add(1)
			return due(ctx)
		}}, db, quiet)
		return stop
	}
	replica("first")
	<-began
	stopSecond := replica("second")
	for until := looks.Load() + 20; looks.Load() < until; {
		select {
		case name := <-began:
			t.Fatalf("%s began a task that is claimed", name)
		case <-time.After(time.Millisecond):
		}
	}
	skipped.Store(int64(2 * time.Hour))
	if name := <-began; name != "second" {
		t.Errorf("%s took over", name)
	}
	stopSecond() // which gives its claim back
	replica("third")
	if name := <-began; name != "third" {
		t.Errorf("%s took over", name)
	}
}
