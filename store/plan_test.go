package store_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/dbtest"
	"github.com/rungraph/rungraph/internal/ddl"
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

func TestSQLiteSeeksByAGUIDAndNotByAState(t *testing.T) {
	dbtest.Need(t, ddl.SQLite)
	var sent string
	url := dbtest.URL(t)
	db := dbtest.Open(t, "tools", store.Config{URL: url, Observe: func(statement string) { sent = statement }})
	plain := dbtest.Connect(t, url)
	defer func() { _ = plain.Close() }()

	finished := store.From[invocation](db.Tenant("acme")).Where(store.Eq("State", released))
	for _, runs := range [][]store.Key{{{uuid.New()}}, {{uuid.New()}, {uuid.New()}}} {
		if _, err := finished.PageEach(t.Context(), store.Order{Newest: "StartedAt"}, 5, "", []string{"RunId"}, runs); err != nil {
			t.Fatal(err)
		}
		rows, err := plain.Query("EXPLAIN QUERY PLAN " + sent)
		var plan []string
		for err == nil && rows.Next() {
			var unused int
			var step string
			err = rows.Scan(&unused, &unused, &unused, &step)
			plan = append(plan, step)
		}
		if err != nil || !strings.Contains(strings.Join(plan, "\n"), "RunId=?") {
			t.Errorf("for %d runs the plan is %q, error %v", len(runs), plan, err)
		}
	}
}
