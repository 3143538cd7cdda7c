package store_test

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
)

func together(t *testing.T, callers int, call func(i int) error) {
	t.Helper()
	var group sync.WaitGroup
	for i := range callers {
		group.Go(func() {
			if err := call(i); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestALockAdmitsExactlyTheQuotaAcrossPools(t *testing.T) {
	url, ctx := dbtest.URL(t), t.Context()
	replicas := []*store.DB{openCapacity(t, store.Config{URL: url}), dbtest.Open(t, "capacity", store.Config{URL: url})}
	together(t, 200, func(i int) error {
		return replicas[i%2].Write(ctx, "acme", func(tx *store.Tx) error {
			if err := tx.Lock(ctx, "quota", ""); err != nil {
				return err
			}
			held, err := store.From[lease](tx).Count(ctx)
			if err != nil || held >= 10 {
				return err
			}
			return store.Insert(ctx, tx, newLease(nil))
		})
	})
	if got := len(all(t, store.From[lease](replicas[0].Tenant("acme")))); got != 10 {
		t.Errorf("%d leases were granted", got)
	}
}

func TestOneOfManyTransitionsWins(t *testing.T) {
	db, ctx, row := openCapacity(t, store.Config{}), t.Context(), newLease(nil)
	insert(t, db, "acme", row)
	var winners atomic.Int32
	together(t, 20, func(int) error {
		return db.Write(ctx, "acme", func(tx *store.Tx) error {
			before, err := store.Get[lease](ctx, tx, row.ID)
			if err != nil || before.State != granted {
				return err
			}
			after := *before
			after.State = released
			tx.AfterCommit(func() { winners.Add(1) })
			return store.Update(ctx, tx, before, &after)
		})
	})
	if winners.Load() != 1 {
		t.Errorf("%d transactions released the lease", winners.Load())
	}
}

type gpuPool struct {
	ID         string `bun:"PoolId"`
	TenantID   string `bun:"TenantId"`
	QueueDepth int    `bun:"QueueDepth"`
	Version    int64  `bun:"Version"`
}

func (gpuPool) TableName() string { return "ComputePools" }

func TestARowVersionLosesNoUpdate(t *testing.T) {
	url, ctx := dbtest.URL(t), t.Context()
	db := dbtest.Open(t, "compute", store.Config{URL: url, MaxConnections: 6})
	dbtest.Exec(t, url, `INSERT INTO "ComputePools" ("PoolId", "TenantId", "Kind", "State", "Region", "SecurityBoundary", "GpuType", "GpuCount", "VramGb", "CpuCores", "RamGb", "PricePerHourUsd", "ColdStartSeconds", "EndpointRef")
		VALUES ('gpu', 'acme', 1, 1, 'us', 1, 'A100', 1, 80, 8, 64, 2.5, 30, 'ref')`)
	together(t, 10, func(int) error {
		return db.Write(ctx, "acme", func(tx *store.Tx) error {
			before, err := store.Get[gpuPool](ctx, tx, "gpu")
			if err != nil {
				return err
			}
			after := *before
			after.QueueDepth++
			if err = store.Update(ctx, tx, before, &after); err == nil && after.Version == before.Version {
				t.Errorf("the version stayed %d", after.Version)
			}
			return err
		})
	})
	if got := all(t, store.From[gpuPool](db.Tenant("acme")))[0].QueueDepth; got != 10 {
		t.Errorf("10 increments made %d", got)
	}
}

func TestADeadlockIsRetried(t *testing.T) {
	if dbtest.Dialect() == ddl.SQLite {
		t.Skip("SQLite has one writer, so it cannot deadlock")
	}
	db, ctx, rows := openCapacity(t, store.Config{}), t.Context(), []*lease{newLease(nil), newLease(nil)}
	insert(t, db, "acme", rows...)
	var holding sync.WaitGroup
	holding.Add(2)
	var tries atomic.Int32
	together(t, 2, func(i int) error {
		hold := sync.OnceFunc(holding.Done)
		return db.Write(ctx, "acme", func(tx *store.Tx) error {
			tries.Add(1)
			_, err := store.LockRow[lease](ctx, tx, rows[i].ID)
			hold()
			if holding.Wait(); err == nil {
				_, err = store.LockRow[lease](ctx, tx, rows[1-i].ID)
			}
			return err
		})
	})
	if tries.Load() < 3 {
		t.Errorf("%d tries: there was no deadlock", tries.Load())
	}
}

func TestAFailedTransactionLeavesNothing(t *testing.T) {
	db, failure := openCapacity(t, store.Config{}), errors.New("refused")
	err := db.Write(t.Context(), "acme", func(tx *store.Tx) error {
		tx.AfterCommit(func() { t.Error("a failed transaction was announced") })
		return errors.Join(store.Insert(t.Context(), tx, newLease(nil)), failure)
	})
	if rows := all(t, store.From[lease](db.Tenant("acme"))); !errors.Is(err, failure) || len(rows) > 0 {
		t.Errorf("left %v; error %v", rows, err)
	}
}

func TestDeadConnectionsAreReplaced(t *testing.T) {
	dbtest.Need(t, ddl.Postgres)
	url, name := dbtest.URL(t), "test-"+newLease(nil).ID.String()
	db := openCapacity(t, store.Config{URL: url + "&application_name=" + name})
	for _, use := range []func() error{
		func() error { return tryInsert(t, db, "acme", newLease(nil)) },
		func() error {
			_, err := store.From[lease](db.Tenant("acme")).Count(t.Context())
			return err
		},
	} {
		together(t, 8, func(int) error { return use() })
		dbtest.Exec(t, url, `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE application_name = '`+name+`'`)
		together(t, 8, func(int) error { return use() })
	}
}

func TestAnOutageIsCodedAndShowsNoAddress(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close()
	for _, scheme := range []string{"postgres", "sqlserver"} {
		db := dbtest.Open(t, "capacity", store.Config{URL: scheme + "://user:secret@" + listener.Addr().String(), Attach: true})
		_, err := store.From[lease](db.Tenant("acme")).All(t.Context())
		if coded, ok := errors.AsType[*graph.Error](err); !ok || coded.Code != "UNAVAILABLE" || coded.Message != "the database cannot be reached" {
			t.Errorf("%s: got %v", scheme, err)
		}
	}
}

func TestNothingIsStoredAfterAStatementHasFailed(t *testing.T) {
	db, ctx := openCapacity(t, store.Config{}), t.Context()
	err := db.Write(ctx, "acme", func(tx *store.Tx) error {
		_ = store.Insert(ctx, tx, newLease(nil))
		_ = store.Insert(ctx, tx, newLease(func(l *lease) { l.PoolID = "absent" }))
		_ = store.Insert(ctx, tx, newLease(nil))
		return nil
	})
	if rows := all(t, store.From[lease](db.Tenant("acme"))); err == nil || len(rows) > 0 {
		t.Errorf("left %v; error %v", rows, err)
	}
}

func TestACancelledTransactionDoesNotSwallowTheNext(t *testing.T) {
	const rounds = 60
	url := dbtest.URL(t)
	db := openCapacity(t, store.Config{URL: url, MaxConnections: 1})
	for i := range rounds { // so that some are cancelled just as they begin
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*5*time.Microsecond)
		_ = db.Write(ctx, "acme", func(*store.Tx) error { return context.Canceled })
		cancel()
		insert(t, db, "acme", newLease(nil))
	}
	if got := len(all(t, store.From[lease](dbtest.Open(t, "capacity", store.Config{URL: url}).Tenant("acme")))); got != rounds {
		t.Errorf("%d of %d commits were stored", got, rounds)
	}
}
