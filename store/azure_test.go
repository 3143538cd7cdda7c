package store_test

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/tsql"
	"github.com/rungraph/rungraph/store"
)

// These run against a mock of SQL Server's protocol.

type mockedDay struct {
	TenantID string `bun:"TenantId"`
	Day      int    `bun:"Day"`
	Project  string `bun:"ProjectId"`
	Leases   int    `bun:"Leases"`
}

func (mockedDay) TableName() string { return "CapacityDays" }

func openMock(t *testing.T, settings string, reply func(tsql.Packet) tsql.Reply) (*store.DB, *tsql.Server) {
	server := tsql.Serve(t, reply)
	database, err := store.Open(store.Config{URL: server.Address + settings, MaxConnections: 2})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = database.Close() })
	db, err := database.Service("capacity")
	if err != nil {
		t.Fatal(err)
	}
	return db, server
}

func readDays(ctx context.Context, db *store.DB) error {
	_, err := store.From[mockedDay](db.Tenant("acme")).All(ctx)
	return err
}

func isOutage(err error) bool {
	shown, ok := errors.AsType[*graph.Error](err)
	return ok && shown.Code == wire.CodeUnavailable
}

func TestTheConnectionTimeoutLimitsOnlyConnecting(t *testing.T) {
	t.Parallel()
	slow, _ := openMock(t, "Connection Timeout=1", func(p tsql.Packet) tsql.Reply {
		if !p.Login {
			time.Sleep(1500 * time.Millisecond)
		}
		return tsql.Reply{}
	})
	if err := readDays(t.Context(), slow); err != nil {
		t.Errorf("a slow statement: %v", err)
	}
	mute, _ := openMock(t, "Connection Timeout=1", func(tsql.Packet) tsql.Reply { return tsql.Reply{Silent: true} })
	if err := readDays(t.Context(), mute); !isOutage(err) {
		t.Errorf("a silent login: %v", err)
	}
}

func TestASilentServerCanBeGivenUpOn(t *testing.T) {
	for name, atLogin := range map[string]bool{"at the login": true, "at a statement": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			db, _ := openMock(t, "Connection Timeout=3600", func(p tsql.Packet) tsql.Reply {
				if p.Login && !atLogin {
					return tsql.Reply{}
				}
				cancel()
				return tsql.Reply{Silent: true}
			})
			if err := readDays(ctx, db); !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
		})
	}
}

func TestAzureFailoversAndThrottlingAreOutages(t *testing.T) {
	for number, moved := range map[int32]bool{3906: true, 4221: true, 40197: true, 40613: true, 10928: false, 10929: false, 49918: false, 49919: false, 49920: false} {
		var failing atomic.Bool
		db, server := openMock(t, "", func(p tsql.Packet) (r tsql.Reply) {
			if failing.Load() && !p.Login {
				r.Error = number
			}
			return r
		})
		failing.Store(true)
		read := readDays(t.Context(), db)
		written := db.Write(t.Context(), "acme", func(tx *store.Tx) error { return store.Insert(t.Context(), tx, &mockedDay{}) })
		failing.Store(false)
		before := server.Logins.Load()
		if err := readDays(t.Context(), db); err != nil || !isOutage(read) || !isOutage(written) || moved != (server.Logins.Load() > before) {
			t.Errorf("%d: read %v; wrote %v; then %v, with %d new logins", number, read, written, err, server.Logins.Load()-before)
		}
	}
}

func TestEntraIDSignsIn(t *testing.T) {
	logins := make(chan string, 10)
	reply := func(p tsql.Packet) tsql.Reply {
		if p.Login {
			logins <- p.Text
		}
		return tsql.Reply{}
	}
	// The mock never asks for a token, so the first two fetch none.
	for _, method := range []string{"Active Directory Default", "Active Directory Managed Identity", "ActiveDirectoryServicePrincipalAccessToken;Password=a-token"} {
		db, _ := openMock(t, "Authentication="+method, reply)
		if err := readDays(t.Context(), db); err != nil || strings.Contains(<-logins, "a-token") != strings.Contains(method, "a-token") {
			t.Errorf("%s: %v", method, err)
		}
	}
}

func TestASystemDatabaseIsNeverMigrated(t *testing.T) {
	db, _ := openMock(t, "", func(p tsql.Packet) tsql.Reply {
		switch {
		case strings.Contains(p.Text, "APPLOCK_MODE"):
			return tsql.Reply{Value: "Exclusive"}
		case strings.Contains(p.Text, "DB_NAME"):
			return tsql.Reply{Value: "master"}
		case strings.Contains(p.Text, "CREATE"):
			t.Errorf("sent %s", p.Text)
		}
		return tsql.Reply{}
	})
	if err := db.Migrate(t.Context(), store.Latest); err == nil || !strings.Contains(err.Error(), "master is a system database") {
		t.Error(err)
	}
}

func TestOtherValuesUseTheSamePlan(t *testing.T) {
	var mu sync.Mutex
	plans := map[string]bool{}
	statement := regexp.MustCompile(`(INSERT|SELECT) .*nvarchar\(\w+\)`)
	db, _ := openMock(t, "", func(p tsql.Packet) tsql.Reply {
		mu.Lock()
		defer mu.Unlock()
		if text := statement.FindString(p.Text); text != "" {
			plans[text] = true
		}
		return tsql.Reply{}
	})
	for i, project := range []string{"a", "acme", "a-longer-name"} {
		err := db.Write(t.Context(), "acme", func(tx *store.Tx) error {
			_, err := store.From[mockedDay](tx).Where(store.Eq("ProjectId", project), store.Gt("Day", 1+i*5000)).All(t.Context())
			return errors.Join(err, store.Insert(t.Context(), tx, &mockedDay{Day: i * 5000, Project: project, Leases: i}))
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(plans) != 2 {
		t.Errorf("the texts and declarations are %v", plans)
	}
}
