package store_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/store"
)

func TestATenantMatchesExactly(t *testing.T) {
	db := openCapacity(t, store.Config{})
	row := newLease(nil)
	insert(t, db, "acme", row)
	ctx, keys := t.Context(), []store.Key{{"default"}, {"other"}}
	for _, tenant := range []string{"ACME", "acme ", "globex", "", "acme' OR '1'='1"} {
		q := store.From[lease](db.Tenant(tenant))
		rows := all(t, q.Where(store.Or(store.Eq("State", granted), store.Eq("State", pending))))
		each, _ := q.Each(ctx, []string{"PoolId"}, keys)
		counts, _ := q.CountEach(ctx, []string{"PoolId"}, keys)
		pages, err := q.PageEach(ctx, newestLeases, 5, "", []string{"PoolId"}, keys)
		if err != nil || len(rows)+len(each[0])+counts[0]+len(pages[0].Rows) > 0 {
			t.Errorf("%q sees %v, %v, %v, %v; error %v", tenant, rows, each, counts, pages, err)
		}
	}
	err := db.Write(ctx, "ACME", func(tx *store.Tx) error {
		locked, _ := store.LockRow[lease](ctx, tx, row.ID)
		updated, _ := store.From[lease](tx).Update(ctx, store.Set("State", released))
		deleted, err := store.From[lease](tx).Delete(ctx)
		if locked != nil || updated+deleted > 0 {
			t.Errorf("ACME locked %v, updated %d and deleted %d", locked, updated, deleted)
		}
		return err
	})
	if rows := all(t, store.From[lease](db.AcrossTenants())); err != nil || len(rows) != 1 || rows[0].State != granted || rows[0].TenantID != "acme" {
		t.Errorf("left %+v; error %v", rows, err)
	}
}

func TestOnlyATransactionWrites(t *testing.T) {
	db := openCapacity(t, store.Config{})
	if _, err := store.From[workerPool](db.AcrossTenants()).Delete(t.Context()); err == nil {
		t.Error("deleted every tenant's pools")
	}
}

func TestConditions(t *testing.T) {
	db := openCapacity(t, store.Config{})
	insert(t, db, "acme", &workerPool{ID: "a_b"}, &workerPool{ID: "a%"}, &workerPool{ID: "axb"})
	insert(t, db, "globex", &workerPool{ID: "axb"})
	insert(t, db, "acme", newLease(nil), newLease(func(l *lease) { l.PoolID, l.State = "a_b", released }))
	insert(t, db, "globex", newLease(func(l *lease) { l.PoolID = "axb" }))
	acme, everyone := store.From[workerPool](db.Tenant("acme")), store.From[workerPool](db.AcrossTenants())
	inUse := store.Eq("State", granted)
	for name, c := range map[string]struct {
		query store.Query[workerPool]
		want  []string
	}{
		"limit 0":           {acme.Limit(0), nil},
		"limit, no order":   {acme.Where(store.Gt("PoolId", "b")).Limit(5), []string{"acme/default"}},
		"in nothing":        {acme.Where(store.In[string]("PoolId")), nil},
		"unset filters":     {acme.Where(store.IfAny[string]("PoolId", nil), store.IfSet[string](store.Eq, "Region", nil), store.Ge("PoolId", "d")), []string{"acme/default"}},
		"prefix is literal": {acme.Where(store.Or(store.HasPrefix("PoolId", "a_"), store.HasPrefix("PoolId", "a%"))), []string{"acme/a%", "acme/a_b"}},
		"like is literal":   {acme.Where(store.Or(store.Like("PoolId", "A_B"), store.Like("PoolId", "A%", ""), store.Like("PoolId", "[d]", ""))), []string{"acme/a%", "acme/a_b"}},
		"like too long":     {acme.Where(store.Like("PoolId", strings.Repeat("_", 60_000))), nil},
		"having":            {acme.Where(store.Having[lease]("PoolId", "PoolId", inUse)), []string{"acme/default"}},
		"linked":            {acme.Where(store.Linked[lease]("PoolId", "PoolId", inUse)), []string{"acme/default"}},
		"unlinked":          {acme.Where(store.Unlinked[lease]("PoolId", "PoolId")), []string{"acme/a%", "acme/axb"}},
		"linked twice": {everyone.Where(store.Linked[workerPool]("Region", "Region", store.Linked[lease]("PoolId", "PoolId", store.Eq("State", released)))),
			[]string{"acme/a%", "acme/a_b", "acme/axb", "acme/default"}},
		"linked, everyone": {everyone.Where(store.Linked[lease]("PoolId", "PoolId", inUse)), []string{"acme/default", "globex/axb"}},
	} {
		var got []string
		for _, pool := range all(t, c.query) {
			got = append(got, pool.TenantID+"/"+pool.ID)
		}
		if slices.Sort(got); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestABatchOfManyKeysIsChunked(t *testing.T) {
	statements := 0
	db := openCapacity(t, store.Config{Observe: func(string) { statements++ }})
	var rows []*lease
	var keys []store.Key
	for i := range 1201 {
		run := uuid.New()
		keys = append(keys, store.Key{run, fmt.Sprint("p", i)})
		for range i % 3 {
			rows = append(rows, newLease(func(l *lease) { l.RunID, l.ProjectID = &run, fmt.Sprint("p", i) }))
		}
	}
	insert(t, db, "acme", rows...)

	statements = 0
	q, columns := store.From[lease](db.Tenant("acme")), []string{"RunId", "ProjectId"}
	found, err := q.Each(t.Context(), columns, keys)
	if err != nil || statements != 3 {
		t.Fatalf("%d statements; error %v", statements, err)
	}
	counts, err := q.CountEach(t.Context(), columns, keys)
	if err != nil {
		t.Fatal(err)
	}
	for i, key := range keys {
		if len(found[i]) != i%3 || counts[i] != i%3 || (i%3 > 0 && *found[i][0].RunID != key[0]) {
			t.Fatalf("key %d has %d rows and a count of %d", i, len(found[i]), counts[i])
		}
	}
}

// shape is a row of our own, whose text has another collation than a pool's on SQL Server.
type shape struct {
	TenantID string          `bun:"TenantId"`
	PoolID   string          `bun:"PoolId"`
	CPU      decimal.Decimal `bun:"Cpu"`
	Memory   decimal.Decimal `bun:"MemoryGb"`
}

func (shape) TableName() string { return "CapacityNodeShapes" }

func TestSpecifiedTablesAndOursCanBeLinked(t *testing.T) {
	db := openCapacity(t, store.Config{})
	insert(t, db, "acme", &shape{PoolID: "default"}, &shape{PoolID: "gone"})
	insert(t, db, "ACME", &shape{PoolID: "default"})
	for _, scope := range []store.Scope{db.Tenant("acme"), db.AcrossTenants()} {
		pools := all(t, store.From[workerPool](scope).Where(store.Linked[shape]("PoolId", "PoolId")))
		shapes := all(t, store.From[shape](scope).Where(store.Linked[workerPool]("PoolId", "PoolId")))
		if len(pools) != 1 || len(shapes) != 1 || shapes[0].TenantID != "acme" {
			t.Errorf("linked %v and %v", pools, shapes)
		}
	}
	each, err := store.From[shape](db.Tenant("acme")).Each(t.Context(), []string{"PoolId"}, []store.Key{{"DEFAULT"}, {"gone"}})
	if err != nil || len(each[0]) != 0 || len(each[1]) != 1 {
		t.Errorf("found %v; error %v", each, err)
	}
}

func TestTenantsThatDifferInCaseAreCountedApart(t *testing.T) {
	db := openCapacity(t, store.Config{})
	insert(t, db, "ACME", &workerPool{ID: "a"}, &workerPool{ID: "b"})
	got, err := store.From[workerPool](db.AcrossTenants()).Tenants(t.Context())
	if err != nil || !maps.Equal(got, map[string]int{"acme": 1, "ACME": 2}) {
		t.Errorf("got %v; error %v", got, err)
	}
}
