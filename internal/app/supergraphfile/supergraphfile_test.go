package supergraphfile

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/gateway"
)

// write puts a supergraph file, and the files that it names, in a folder that is not the working one.
func write(t *testing.T, config string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"supergraph.yaml": config,
		"a.graphql":       "\ufefftype Query { a: ID }\r\n",
		"token":           "s3cret: #1\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "supergraph.yaml")
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestLoadReadsEverySource(t *testing.T) {
	live := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("Authorization") != "Bearer s3cret: #1" || !strings.Contains(string(body), "_service { sdl }") {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, `{"data":{"_service":{"sdl":"type Query { b: ID }"}}}`)
	})
	t.Setenv("LIVE_URL", live)
	got, err := Load(t.Context(), write(t, `
federation_version: =2.9.0
subgraphs:
  inline:
    routing_url: http://${env.UNSET_HOST:-inline.test}/graphql
    schema:
      sdl: '"Costs ${n}" type Query { c: ID }'
  live:
    schema:
      subgraph_url: ${env.LIVE_URL}
      introspection_headers:
        authorization: Bearer ${file.token}
        x-attempt: 1
  beside: # ${env.IN_A_COMMENT}
    routing_url: https://a.test
    schema:
      file: ./a.graphql
`))
	want := []gateway.Subgraph{
		{Name: "beside", URL: "https://a.test", SDL: "type Query { a: ID }\n"},
		{Name: "inline", URL: "http://inline.test/graphql", SDL: `"Costs ${n}" type Query { c: ID }`},
		{Name: "live", URL: live, SDL: "type Query { b: ID }"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatalf("%v\n%s", err, diff)
	}
}

func TestLoadReadsJSON(t *testing.T) {
	for _, version := range []string{"2", "2.3", `"=2.3.2"`, "1", "null"} {
		config := "{\n\t\"federation_version\": " + version + ",\n\t" + `"subgraphs":{"a":{"routing_url":"http:\/\/a.test","schema":{"file":"a.graphql"}}}}`
		if got, err := Load(t.Context(), write(t, config)); err != nil || got[0].URL != "http://a.test" {
			t.Errorf("version %s: %v, %v", version, got, err)
		}
	}
}

func TestLoadNamesTheMistake(t *testing.T) {
	const start = "subgraphs:\n  a:\n    routing_url: http://a.test\n"
	for config, want := range map[string]string{
		"":                                         "lists no subgraphs",
		"federation_version: 3":                    `federation_version "3"`,
		"subgraphs:\n  - a":                        "line 2:",
		"subgraphs:\n  a:\n  b:":                   `subgraph "b": schema needs exactly one`,
		start + "    shema: {}":                    `line 4: unknown field "shema"`,
		start + "    schema:\n      path: x":       `line 5: unknown field "path"`,
		start + "  a: {}":                          `line 4: mapping key "a" already defined`,
		start + "    schema: {file: a, sdl: b}":    "exactly one",
		start + "    schema: {file: gone.graphql}": "gone.graphql",
		start + "    schema: {graphref: g@main, subgraph: a}":          "graphref",
		start + "    schema: {sdl: x, introspection_headers: {a: b}}":  "only with subgraph_url",
		start + `    schema: {file: "${env.UNSET_PATH}"}`:              "UNSET_PATH is not set",
		start + `    schema: {file: "${HOME}"}`:                        "write ${env.NAME}",
		start + `    schema: {file: "${env.HOME"}`:                     "never closed",
		start + "    schema: {sdl: x}\n---\n" + start:                  "more than one YAML document",
		"subgraphs: {a: {schema: {sdl: x}}}":                           "routing_url is missing",
		"subgraphs: {a: {routing_url: 'a.test:80', schema: {sdl: x}}}": "must begin with http://",
	} {
		path := write(t, config)
		if _, err := Load(t.Context(), path); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%q fails with %v; want %q", config, err, want)
		}
	}
}

func TestIntrospectNamesTheCause(t *testing.T) {
	for _, c := range []struct {
		status               int
		body, location, want string
	}{
		{status: 401, want: "credentials"},
		{status: 308, location: "/graphql", want: "redirects to /graphql"},
		{status: 404, body: "<html>", want: "404 Not Found, and not in GraphQL's JSON"},
		{status: 422, body: `{"errors":[{"message":"no field _service"}]}`, want: "no field _service"},
		{status: 503, body: `{}`, want: "503"},
		{status: 200, body: `{"data":{"_service":null}}`, want: "no _service.sdl"},
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", c.location)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		_, err := Introspect(t.Context(), strings.Replace(url, "//", "//bot:s3cret@", 1), nil)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("status %d fails with %v; want %q and no password", c.status, err, c.want)
		}
	}
}

func TestIntrospectStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	url := serve(t, func(http.ResponseWriter, *http.Request) {
		cancel()
		<-t.Context().Done()
	})
	if _, err := Introspect(ctx, url, nil); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}
