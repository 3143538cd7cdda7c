package store_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
)

func TestValuesComeBackAsTheyWentIn(t *testing.T) {
	db := openCapacity(t, store.Config{})
	kathmandu := time.Date(2026, 1, 1, 12, 0, 0, 123456000, time.FixedZone("", 5*3600+45*60))
	for _, text := range []string{"line\\\nbreak", `it's "quoted" N'x' ? ?0 $1 @p1 -- /* \`, "naïve 😀", "", strings.Repeat("😀", 64)} {
		want := newLease(func(l *lease) {
			l.HolderID, l.HolderKind, l.GrantedAt = text, "BUILD_STEP", &kathmandu
			l.CPU, l.RunID = decimal.RequireFromString("9999.99"), new(uuid.New())
		})
		insert(t, db, "acme", want)
		got := all(t, store.From[lease](db.Tenant("acme")).Where(store.Eq("HolderId", text), store.Eq("GrantedAt", kathmandu)))
		if diff := cmp.Diff([]*lease{want}, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

// A round trip would hide a driver that swaps a GUID's bytes both ways.
func TestAnotherWritersValuesAreReadRight(t *testing.T) {
	url := dbtest.URL(t)
	db := openCapacity(t, store.Config{URL: url})
	dbtest.Exec(t, url, `INSERT INTO "CapacityLeases" ("LeaseId", "TenantId", "ProjectId", "HolderKind", "HolderId", "PoolId", "Cpu", "MemoryGb", "State", "GrantedAt")
		VALUES ('00112233-4455-6677-8899-AABBCCDDEEFF', 'acme', 'p', 'BuildStep', 'h', 'default', 0.10, 2, 77, '2026-01-01 17:45:00+05:45')`)
	want := newLease(func(l *lease) {
		l.ID, l.TenantID, l.HolderKind, l.State = uuid.MustParse("00112233-4455-6677-8899-aabbccddeeff"), "acme", "BUILD_STEP", "UNKNOWN"
		l.CPU, l.Memory = decimal.RequireFromString("0.1"), decimal.NewFromInt(2)
	})
	got, err := store.Get[lease](t.Context(), db.Tenant("acme"), want.ID)
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

type toolFlags struct {
	ToolID        string `bun:"ToolId"`
	Version       string `bun:"Version"`
	TenantID      string `bun:"TenantId"`
	Release       string `bun:"ReleaseId"`
	Kind          int    `bun:"Kind"`
	Schema        string `bun:"SchemaRef"`
	SideEffect    string `bun:"SideEffectClass"`
	Risk          int    `bun:"RiskClass"`
	Authorization string `bun:"AuthorizationJson"`
	Secrets       string `bun:"SecretDependenciesJson"`
	Timeout       int    `bun:"TimeoutSeconds"`
	Retry         string `bun:"RetryPolicyJson"`
	Rate          string `bun:"RateLimitsJson"`
	Audit         string `bun:"AuditRequirementsJson"`
	Sandbox       int    `bun:"SandboxKind"`
	Healthy       bool   `bun:"Healthy"`
	Active        bool   `bun:"Active"`
}

func (toolFlags) TableName() string { return "ToolDescriptors" }

func TestFalseIsStoredWhereTheDefaultIsTrue(t *testing.T) {
	db := dbtest.Open(t, "tools", store.Config{})
	insert(t, db, "acme", &toolFlags{ToolID: "t", Version: "1", Active: true})
	got := all(t, store.From[toolFlags](db.Tenant("acme")).Where(store.Eq("Healthy", false)))
	if len(got) != 1 || got[0].Healthy || !got[0].Active {
		t.Errorf("got %+v", got)
	}
}

func TestWhatAColumnCannotHoldIsRefused(t *testing.T) {
	db := openCapacity(t, store.Config{})
	for column, change := range map[string]func(*lease){
		"HolderId":  func(l *lease) { l.HolderID = strings.Repeat("😀", 65) },
		"ProjectId": func(l *lease) { l.ProjectID = "a\x00b" },
		"Cpu":       func(l *lease) { l.CPU = decimal.RequireFromString("0.001") },
		"MemoryGb":  func(l *lease) { l.Memory = decimal.NewFromInt(10000) },
		"State":     func(l *lease) { l.State = "UNKNOWN" },
	} {
		if err := tryInsert(t, db, "acme", newLease(change)); err == nil || !strings.Contains(err.Error(), column) {
			t.Errorf("%s: got %v", column, err)
		}
	}
	if rows := all(t, store.From[lease](db.Tenant("acme")).Where(store.Or(store.Eq("HolderId", "a\x00b"), store.Eq("RunId", "no GUID")))); len(rows) > 0 {
		t.Errorf("impossible values matched %v", rows)
	}
}

func TestSumsAreExact(t *testing.T) {
	db := openCapacity(t, store.Config{})
	var rows []*lease
	for i := range 3000 {
		rows = append(rows, newLease(func(l *lease) {
			l.CPU, l.State = decimal.RequireFromString("9999.07"), []leaseState{granted, released, released}[i%3]
		}))
	}
	insert(t, db, "acme", rows...)
	totals, err := store.From[lease](db.Tenant("acme")).Totals(t.Context(), []string{"State"}, "Cpu")
	if err != nil || len(totals) != 2 {
		t.Fatalf("got %v, %v", totals, err)
	}
	if got := totals[1]; got.Row.State != released || got.Count != 2000 || got.Row.CPU.String() != "19998140" {
		t.Errorf("got %d of %+v", got.Count, got.Row)
	}
}

type quota struct {
	ID        uuid.UUID       `bun:"QuotaId"`
	TenantID  string          `bun:"TenantId"`
	ProjectID *string         `bun:"ProjectId"`
	Runs      int             `bun:"ConcurrentRuns"`
	Sandboxes int             `bun:"ConcurrentSandboxes"`
	CPU       decimal.Decimal `bun:"CpuPerAttempt"`
	Memory    decimal.Decimal `bun:"MemoryGbPerAttempt"`
	Minutes   int             `bun:"ExecutionMinutesPerDay"`
	Source    string          `bun:"Source"`
}

func (quota) TableName() string { return "Quotas" }

func TestATenantHasOneQuotaOfItsOwn(t *testing.T) {
	db := openCapacity(t, store.Config{})
	insert(t, db, "acme", &quota{ID: uuid.New()}, &quota{ID: uuid.New(), ProjectID: new("p")})
	insert(t, db, "globex", &quota{ID: uuid.New()})
	if err := tryInsert(t, db, "acme", &quota{ID: uuid.New()}); !errors.Is(err, store.ErrDuplicate) {
		t.Errorf("got %v", err)
	}
}

func TestALeaseCannotNameAnotherTenantsPool(t *testing.T) {
	db := openCapacity(t, store.Config{})
	if err := tryInsert(t, db, "globex", newLease(nil)); err == nil || !strings.Contains(strings.ToLower(err.Error()), "foreign key") {
		t.Errorf("got %v", err)
	}
}

func TestADecimalIsComparedAsItIsWhateverTheColumnHolds(t *testing.T) {
	db := openCapacity(t, store.Config{})
	insert(t, db, "acme", newLease(func(l *lease) { l.CPU = decimal.RequireFromString("2.5") }))
	for bound, want := range map[string]int{"2.499": 0, "2.5": 1, "123456789": 1} {
		if got := all(t, store.From[lease](db.Tenant("acme")).Where(store.Le("Cpu", decimal.RequireFromString(bound)))); len(got) != want {
			t.Errorf("%d leases of 2.5 are at most %s", len(got), bound)
		}
	}
}
