package config_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/app/config"
	"github.com/rungraph/rungraph/internal/kernel/auth"
)

var services = []string{"compute", "tools"}

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// savedForms returns a text as different editors and shells save it.
func savedForms(t *testing.T, text string) map[string]string {
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{"plain": text, "BOM and CRLF": "\ufeff" + windows, "UTF-16": utf16, "with markers": "---\n" + text + "...\n"}
}

func expectError(t *testing.T, err error, path, want string) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), path+want) {
		t.Errorf("error = %v\nwant the file's name, then %s", err, want)
	}
}

const sample = `# A comment
Listen: ":8080"
data: state
db: &main postgres://app:p%40ss@db/rungraph
ATTACH: Yes
enums: default
limits:
  depth: 20
  objects: 1_000_000
log:
auth:
  localKey: off
  issuers:
    - url: https://login.example.com
      audience: api
      tenant: 007
purge: {every: 7d}
subgraphs:
  billing: {url: "http://billing/graphql", retries: 0, timeout: 2s}
services:
  tools:
    db: *main
`

func TestRead(t *testing.T) {
	for form, text := range savedForms(t, sample) {
		t.Run(form, func(t *testing.T) {
			path := write(t, text)
			want := config.Default(services)
			want.Listen, want.Data, want.Attach, want.Enums = ":8080", filepath.Join(filepath.Dir(path), "state"), true, "default"
			want.DB = "postgres://app:p%40ss@db/rungraph"
			want.Services["tools"].DB = want.DB
			want.Gateway.Limits.Depth, want.Gateway.Limits.Objects = 20, 1_000_000
			want.Auth = config.Auth{Issuers: []auth.Issuer{{URL: "https://login.example.com", Audience: "api", Tenant: "007"}}}
			want.Purge.Every = 7 * 24 * time.Hour
			want.Gateway.Subgraphs = map[string]gateway.SubgraphConfig{
				"billing": {URL: "http://billing/graphql", FetchPolicy: gateway.FetchPolicy{Retries: new(0), Timeout: 2 * time.Second}},
			}

			got := config.Default(services)
			if err := got.Read(path); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(config.Service{})); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAFileWithNoSettingsKeepsTheDefaults(t *testing.T) {
	for _, text := range []string{"", "\n", "# nothing yet\n", "---\n", "limits:\nservices:\n  tools:\n"} {
		got := config.Default(services)
		if err := got.Read(write(t, text)); err != nil {
			t.Errorf("%q: %v", text, err)
		}
		if diff := cmp.Diff(config.Default(services), got, cmpopts.IgnoreUnexported(config.Service{})); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	const first = "db: postgres://app:hunter2@db/rungraph\n"
	for text, want := range map[string]string{
		"lisen: x":                `:2: unknown key "lisen"; the file takes admin_listen, attach,`,
		"limits:\n  dept: 3":      `:3: unknown key "dept"; limits takes aliases,`,
		"services:\n  tool:":      `:3: unknown key "tool"; services takes compute, tools`,
		"limits:\n  depth: 1.5":   `:3: limits.depth: "1.5" is not a whole number`,
		"limits:\n  depth: -1":    `:3: limits.depth: "-1" is not a whole number of 0 or more`,
		"limits:\n  time: 30":     `:3: limits.time: "30" is not a duration with a unit`,
		"limits: 3":               ":2: limits must be a mapping",
		"attach: maybe":           `:2: attach: "maybe" is not true or false`,
		"listen: [a]":             ":2: listen must be a single value",
		"listen: “:80”":           ":2: listen is in curly quotes",
		"forward_headers: Cookie": ":2: forward_headers must be a list",
		"DB: x":                   ":2: db is set twice",
		"db: x":                   `:2: mapping key "db" already defined`,
		"data: *nowhere":          ":2: ",
		"limits:\n\tdepth: 3":     ":3: ",
		"log:\u00a0{}\nlisten: x": ":2: non-map value is specified; this file has no-break spaces",
		"---\nlisten: x":          ":3: a second YAML document",
		"auth:\n  issuers:\n  - url: https://a.example.com": ":4: auth.issuers[0]: the issuer https://a.example.com needs an audience",
	} {
		path := write(t, first+text+"\n")
		err := config.Default(services).Read(path)
		expectError(t, err, path, want)
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the password is in %q", err)
		}
	}
}

func TestAServiceReadsItsOwnSection(t *testing.T) {
	type settings struct {
		Stale   time.Duration      `yaml:"stale"`
		Weights map[string]float64 `yaml:"weights"`
	}
	path := write(t, "services:\n  compute:\n    db: sqlite:c.db\n    weights: {price: 0.5}\n  tools:\n    stael: 1s\n")
	c := config.Default(services)
	if err := c.Read(path); err != nil {
		t.Fatal(err)
	}
	got := settings{Stale: time.Minute, Weights: map[string]float64{"wait": 1}}
	if err := c.Services["compute"].Settings(&got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(settings{Stale: time.Minute, Weights: map[string]float64{"wait": 1, "price": 0.5}}, got); diff != "" {
		t.Error(diff)
	}
	expectError(t, c.Services["tools"].Settings(&got), path, `:6: unknown key "stael"; services.tools takes db, stale, weights`)
}

func TestTheDocumentedDefaultsAreTheDefaults(t *testing.T) {
	for _, page := range []string{"configuration.md", "gateway.md"} {
		text, err := os.ReadFile(filepath.Join("../../../docs", page))
		if err != nil {
			t.Fatal(err)
		}
		_, defaults, _ := strings.Cut(string(text), "defaults")
		_, block, _ := strings.Cut(defaults, "```yaml\n")
		block, _, _ = strings.Cut(block, "```")
		got := config.Default(services)
		if err := got.Read(write(t, block)); err != nil {
			t.Fatal(err)
		}
		// The pool's defaults are the store's.
		options := cmp.Options{cmpopts.IgnoreUnexported(config.Service{}), cmpopts.EquateEmpty(), cmpopts.IgnoreTypes(config.Pool{})}
		if diff := cmp.Diff(config.Default(services), got, options); block == "" || diff != "" {
			t.Errorf("%s: %s", page, diff)
		}
	}
}

func TestTheKubernetesConfigIsValid(t *testing.T) {
	c := config.Default(services)
	if err := errors.Join(c.Read("../../../deploy/kubernetes/rungraph.yaml"), c.CheckAddresses()); err != nil {
		t.Error(err)
	}
}

func TestSizesMayHaveUnits(t *testing.T) {
	for text, want := range map[string]int{"8 MiB": 8 << 20, "8Mi": 8 << 20, "1.5 kB": 1500, "1_024": 1024, "1,5 MiB": 0, "1.5": 0, "8 meg": 0, "-1": 0} {
		c := config.Default(nil)
		err := c.Read(write(t, "limits: {body_bytes: '"+text+"'}"))
		if got := c.Gateway.Limits.BodyBytes; (err != nil) != (want == 0) || (err == nil && got != want) {
			t.Errorf("%s: got %d and %v, want %d", text, got, err, want)
		}
	}
}
