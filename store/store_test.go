package store_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
)

// The suite uses the real tables, through row types of its own.

type leaseState string

const (
	pending  leaseState = "PENDING"
	granted  leaseState = "GRANTED"
	released leaseState = "RELEASED"
	denied   leaseState = "DENIED"
)

func (leaseState) Members() []string { return graph.Members(pending, granted, released, denied) }

type holderKind string

func (holderKind) Members() []string { return []string{"RUN", "BUILD_STEP"} }

type workerPool struct {
	ID          string          `bun:"PoolId"`
	TenantID    string          `bun:"TenantId"`
	Kind        int             `bun:"Kind"`
	Boundary    string          `bun:"SecurityBoundary"`
	Region      string          `bun:"Region"`
	NodeProfile string          `bun:"NodeProfile"`
	MinSize     int             `bun:"MinSize"`
	MaxSize     int             `bun:"MaxSize"`
	CurrentSize int             `bun:"CurrentSize"`
	Utilization decimal.Decimal `bun:"Utilisation"`
	State       int             `bun:"State"`
}

func (workerPool) TableName() string { return "WorkerPools" }

type lease struct {
	ID         uuid.UUID       `bun:"LeaseId"`
	TenantID   string          `bun:"TenantId"`
	ProjectID  string          `bun:"ProjectId"`
	RunID      *uuid.UUID      `bun:"RunId"`
	HolderKind holderKind      `bun:"HolderKind"`
	HolderID   string          `bun:"HolderId"`
	PoolID     string          `bun:"PoolId"`
	CPU        decimal.Decimal `bun:"Cpu"`
	Memory     decimal.Decimal `bun:"MemoryGb"`
	State      leaseState      `bun:"State"`
	GrantedAt  *time.Time      `bun:"GrantedAt"`
}

func (lease) TableName() string { return "CapacityLeases" }

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func newLease(change func(*lease)) *lease {
	l := &lease{ID: uuid.New(), ProjectID: "p", HolderKind: "RUN", HolderID: "h", PoolID: "default", State: granted, GrantedAt: &noon}
	if change != nil {
		change(l)
	}
	return l
}

// openCapacity returns the capacity tables, in which acme has the pool "default".
func openCapacity(t testing.TB, config store.Config) *store.DB {
	db := dbtest.Open(t, "capacity", config)
	insert(t, db, "acme", &workerPool{ID: "default"})
	return db
}

func tryInsert[T store.Row](t testing.TB, db *store.DB, tenant string, rows ...*T) error {
	return db.Write(t.Context(), tenant, func(tx *store.Tx) error { return store.Insert(t.Context(), tx, rows...) })
}

func insert[T store.Row](t testing.TB, db *store.DB, tenant string, rows ...*T) {
	t.Helper()
	if err := tryInsert(t, db, tenant, rows...); err != nil {
		t.Fatal(err)
	}
}

func all[T store.Row](t testing.TB, q store.Query[T]) []*T {
	t.Helper()
	rows, err := q.All(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rows
}
