package store_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
)

type invocation struct {
	ID        uuid.UUID  `bun:"InvocationId"`
	TenantID  string     `bun:"TenantId"`
	RunID     *uuid.UUID `bun:"RunId"`
	State     leaseState `bun:"State"`
	StartedAt time.Time  `bun:"StartedAt"`
}

func (invocation) TableName() string { return "ToolInvocations" }

// planned returns a service's tables, and a function that gives SQLite's plan for the last statement.
func planned(t *testing.T, service string) (*store.DB, func() string) {
	dbtest.Need(t, ddl.SQLite)
	var sent string
	url := dbtest.URL(t)
	db := dbtest.Open(t, service, store.Config{URL: url, Observe: func(statement string) { sent = statement }})
	return db, func() string { return strings.Join(dbtest.Plan(t, url, sent), "\n") }
}

func TestSQLiteSeeksByAGUIDAndNotByAState(t *testing.T) {
	db, plan := planned(t, "tools")
	finished := store.From[invocation](db.Tenant("acme")).Where(store.Eq("State", released))
	for _, runs := range [][]store.Key{{{uuid.New()}}, {{uuid.New()}, {uuid.New()}}} {
		if _, err := finished.PageEach(t.Context(), store.Order{Newest: "StartedAt"}, 5, "", []string{"RunId"}, runs); err != nil {
			t.Fatal(err)
		}
		if got := plan(); !strings.Contains(got, "RunId=?") {
			t.Errorf("for %d runs the plan is %q", len(runs), got)
		}
	}
}

func TestSQLiteDoesNotSortEveryUndatedRow(t *testing.T) {
	db, plan := planned(t, "capacity")
	undated := store.From[lease](db.Tenant("acme")).Where(store.Eq("State", released), store.IsNull("GrantedAt"))
	if _, err := undated.OrderBy("-GrantedAt").Limit(5).All(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := plan(); strings.Contains(got, "TEMP B-TREE") {
		t.Errorf("the plan is %q", got)
	}
}
