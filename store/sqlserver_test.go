package store

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/microsoft/go-mssqldb/msdsn"
)

func TestStringsBecomeParameters(t *testing.T) {
	text, args := liftStrings(`SELECT 'kept' WHERE "a" = N'it''s' AND "b" IN (N'', N'''', N'x\` + "\n" + `N') ESCAPE '!'`)
	if want := `SELECT 'kept' WHERE "a" = @p1 AND "b" IN (@p2, @p3, @p4) ESCAPE '!'`; text != want {
		t.Errorf("got %s", text)
	}
	if diff := cmp.Diff([]any{"it's", "", "'", "x\\\nN"}, args); diff != "" {
		t.Error(diff)
	}
}

func TestAStatementNeverHasTooManyParameters(t *testing.T) {
	list := "N'0'"
	for i := range 3000 {
		list += fmt.Sprintf(", N'%d'", i)
	}
	text, args := liftStrings(list + ", N'0', N'a\\\nb'")
	if len(args) != maxLifted+1 || !strings.HasPrefix(text, "@p1, @p1, @p2, ") || !strings.HasSuffix(text, ", N'2999', @p1, @p2001") {
		t.Errorf("%d parameters in %.20s…%s", len(args), text, text[len(text)-30:])
	}
}

func TestConnectionStringsAsDotNetWritesThem(t *testing.T) {
	for _, address := range []string{
		"sqlserver://app:p%3Bw@db.example:1433?database=runs&guid+conversion=false",
		`Server=tcp:db.example,1433;Initial Catalog=runs;Persist Security Info=False;User ID=app;Password="p;w";MultipleActiveResultSets=False;Encrypt=True;TrustServerCertificate=False;Connection Timeout=30;`,
		`Data Source=db.example,1433;Database=runs;UID=app;PWD='p;w';Trust Server Certificate=True;Encrypt=Mandatory`,
		` server = db.example,1433 ; database = runs ; user id = app ; password = "p;w" `,
	} {
		settings, err := readSQLServerSettings(strings.TrimSpace(address))
		config, _ := msdsn.Parse(settings.dsn)
		got := []any{config.ConnTimeout, config.Host, config.Port, config.Database, config.User, config.Password, config.Encoding.GuidConversion}
		if diff := cmp.Diff([]any{time.Duration(0), "db.example", uint64(1433), "runs", "app", "p;w", true}, got); diff != "" || err != nil {
			t.Errorf("%s: error %v\n%s", address, err, diff)
		}
	}
}

func TestABadURLDoesNotShowItsPassword(t *testing.T) {
	for _, address := range []string{"postgres://u:hunter2#@h:x/db", "postgres://u:hunter2@h/db?sslmode=maybe", "sqlserver://u:hunter2%@h", "mysql://u:hunter2@h", "Server=h;Password=hunter2;Encrypt=maybe"} {
		if _, err := Open(Config{URL: address}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestSettingsThatMayMislead(t *testing.T) {
	for address, want := range map[string]string{
		"Server=h;Database=runs;User ID=app":                             "Encrypt is not set",
		"Server=h;Database=runs;User ID=app;Encrypt=false":               "",
		"Server=h;Database=runs;Authentication=Active Directory Default": "",
		"sqlserver://app@h/runs?encrypt=true":                            "write ?database=runs",
		"Server=h;Database=runs;Integrated Security=true":                "Integrated Security",
		"Server=h;Database=runs;Trusted_Connection=yes":                  "Integrated Security",
	} {
		settings, err := readSQLServerSettings(address)
		got := strings.Join(settings.warnings, "")
		if err != nil {
			got = err.Error()
		}
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}
