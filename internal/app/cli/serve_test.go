package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/issuertest"
)

func TestServe(t *testing.T) {
	data := t.TempDir()
	s := start(t, "serve", "--data", data, "--db", dbtest.URL(t), "--admin-listen", "127.0.0.1:0")
	expectAnswer(t, s.url, token(t, data, "acme"), poolsQuery, noPools)
	for name, token := range map[string]string{"no token": "", "another key's token": token(t, t.TempDir(), "acme")} {
		if status, _ := ask(t, s.url, token, poolsQuery); status != http.StatusUnauthorized {
			t.Errorf("%s: status %d", name, status)
		}
	}
	for path, want := range map[string]int{"/": 200, "/graphiql": 200, "/healthz": 200, "/readyz": 200, "/metrics": 404, "/debug/pprof/": 404} {
		if status, _ := get(t, s.url+path); status != want {
			t.Errorf("%s: status %d, want %d", path, status, want)
		}
	}
	if _, config := get(t, s.url+"/auth/config"); config != `{"required":true,"dashboard":true,"oidc":null,"demo":[]}` {
		t.Errorf("/auth/config = %s", config)
	}

	_, metrics := get(t, regexp.MustCompile(`http://\S+/metrics`).FindString(s.stdout.String()))
	for _, name := range []string{"rungraph_request_duration_seconds_count", "rungraph_gateway_fetch_duration_seconds_count", "rungraph_db_connections"} {
		if !strings.Contains(metrics, "\n"+name+"{") {
			t.Errorf("/metrics lacks %s", name)
		}
	}
}

func TestServeWithAnIssuerAndNoLocalKey(t *testing.T) {
	issuer := issuertest.Start(issuertest.Claims{"sub": "oncall-1", "org": "acme", "roles": "viewer"})
	defer issuer.Close()
	data := t.TempDir()
	config := fmt.Sprintf("auth:\n  local_key: false\n  issuers: [{url: %q, audience: %s, tenant_claim: org}]\n", issuer.URL, issuertest.Audience)
	s := start(t, "serve", "--data", data, "--config", tempFile(t, "rungraph.yaml", config))
	expectAnswer(t, s.url, issuer.Token(nil), poolsQuery, noPools)
	expectAnswer(t, s.url, issuer.Token(issuertest.Claims{"roles": []string{"staff", "Viewer"}}), poolsQuery, noPools)
	if status, answer := ask(t, s.url, issuer.Token(issuertest.Claims{"roles": "staff"}), poolsQuery); status != http.StatusForbidden {
		t.Errorf("a token with none of our roles: %d %s", status, answer)
	}
	if status, answer := ask(t, s.url, token(t, data, "acme"), poolsQuery); status != http.StatusUnauthorized {
		t.Errorf("a local token: %d %s", status, answer)
	}
}

// notesSubgraph is a team's own subgraph, which has one field.
func notesSubgraph(t *testing.T) string {
	subgraph := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Query string }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
		}
		answer := `{"data":{"note":"hello"}}`
		if strings.Contains(request.Query, "_service") {
			answer = `{"data":{"_service":{"sdl":"type Query { note: String }"}}}`
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(w, answer)
	}))
	t.Cleanup(subgraph.Close)
	return subgraph.URL
}

const noteAnswer = `{"data":{"note":"hello"}}`

func notesList(t *testing.T, sdl string) string {
	return tempFile(t, "supergraph.yaml", fmt.Sprintf("subgraphs:\n  notes: {routing_url: %q, schema: {sdl: %q}}\n", notesSubgraph(t), sdl))
}

func TestServeJoinsExtraSubgraphs(t *testing.T) {
	for name, config := range map[string]string{
		"by URL":  fmt.Sprintf("subgraphs: {notes: {url: %q}}", notesSubgraph(t)),
		"by file": "extra_subgraphs: " + notesList(t, "type Query { note: String }"),
	} {
		t.Run(name, func(t *testing.T) {
			data := t.TempDir()
			s := start(t, "serve", "--data", data, "--config", tempFile(t, "rungraph.yaml", config))
			expectAnswer(t, s.url, token(t, data, "acme"), "{ note }", noteAnswer)
			expectAnswer(t, s.url, token(t, data, "acme"), poolsQuery, noPools)
		})
	}
}

func TestGatewayAndSubgraphAsSeparateServers(t *testing.T) {
	data := t.TempDir()
	compute := start(t, "subgraph", "compute", "--data", data)
	supergraph := tempFile(t, "supergraph.graphql", succeed(t, "compose", "--url", "compute="+compute.url+"/graphql"))
	g := start(t, "gateway", "--supergraph", supergraph, "--data", data)

	for _, url := range []string{g.url, compute.url} {
		expectAnswer(t, url, token(t, data, "acme"), poolsQuery, noPools)
		for _, token := range []string{"", token(t, t.TempDir(), "acme")} {
			if status, answer := ask(t, url, token, poolsQuery); status != http.StatusUnauthorized {
				t.Errorf("%s without a good token: %d %s", url, status, answer)
			}
		}
	}
	if _, answer := ask(t, compute.url, "", "{ _service { sdl } }"); !strings.HasPrefix(answer, `{"data":{"_service":{"sdl":"`) {
		t.Errorf("_service = %.200s", answer)
	}
	if status, _ := get(t, g.url+"/rollouts"); status != http.StatusNotFound {
		t.Errorf("without --web, a dashboard path answered %d", status)
	}
}

func TestGatewayFollowsItsSupergraph(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "supergraph.graphql"), filepath.Join(t.TempDir(), "data")
	succeed(t, "compose", notesList(t, "type Query { other: String }"), "--output", path)
	g := start(t, "gateway", "--supergraph", path, "--no-auth", "--data", data)

	succeed(t, "compose", notesList(t, "type Query { note: String }"), "--output", path)
	eventually(t, "the new field", func() bool {
		_, answer := ask(t, g.url, "", "{ note }")
		return answer == noteAnswer
	})
	writeFile(t, path, "type {")
	eventually(t, "the refusal", func() bool { return strings.Contains(g.log.String(), "was not reloaded") })
	expectAnswer(t, g.url, "", "{ note }", noteAnswer)

	if _, err := os.Stat(data); err == nil {
		t.Error("a gateway that needs no key made a data directory")
	}
}

func TestDemo(t *testing.T) {
	data := t.TempDir()
	var counts []string
	for range 2 {
		s := start(t, "demo", "--data", data)
		var config struct {
			Demo []struct{ Tenant, Token string }
		}
		if _, text := get(t, s.url+"/auth/config"); json.Unmarshal([]byte(text), &config) != nil || len(config.Demo) != 2 {
			t.Fatalf("/auth/config = %s", text)
		}
		_, count := ask(t, s.url, config.Demo[1].Token, "{ computePools { totalCount } }")
		counts = append(counts, count)

		if status, _ := send(t, http.MethodGet, s.url+"/auth/config", "", http.Header{"Host": {"rebound.example.com"}}); status != http.StatusForbidden {
			t.Errorf("a foreign host got %d", status)
		}
		s.stop()
	}
	if counts[0] != counts[1] || !regexp.MustCompile(`^{"data":{"computePools":{"totalCount":[1-9]\d*}}}$`).MatchString(counts[0]) {
		t.Errorf("two runs on one directory: %q", counts)
	}
}
