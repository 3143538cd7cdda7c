package pages_test

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rungraph/rungraph/internal/app/pages"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"github.com/rungraph/rungraph/web"
)

var dist = fstest.MapFS{
	"index.html":        {Data: []byte("dashboard")},
	"graphiql.html":     {Data: []byte("graphiql")},
	"assets/app-1a2.js": {Data: []byte("script")},
}

type answer struct {
	status   int
	header   http.Header
	body     string
	unzipped bool
}

func get(t *testing.T, files fs.FS, options pages.Options, path string, header http.Header) answer {
	t.Helper()
	handler, err := pages.Handler(files, options)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	if header != nil {
		request.Header = header
	}
	response, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header, strings.TrimSpace(string(body)), response.Uncompressed}
}

func TestRoutes(t *testing.T) {
	const missing = "404 page not found"
	browser := http.Header{"Accept": {"text/html,*/*"}}
	cases := []struct {
		path               string
		header             http.Header
		with, withoutBoard string
	}{
		{"/", nil, "dashboard", "graphiql"},
		{"/graphiql?query=x", nil, "graphiql", "graphiql"},
		{"/rollouts/42", nil, "dashboard", missing},
		{"/tools/deploy/1.2.0", browser, "dashboard", missing},
		{"/assets/app-1a2.js", nil, "script", "script"},
		{"/assets/app-old.js", browser, missing, missing},
		{"/favicon.ico", nil, missing, missing},
		{"/metrics", nil, missing, missing},
		{"/debug/pprof/", browser, missing, missing},
	}
	for _, c := range cases {
		for dashboard, want := range map[bool]string{true: c.with, false: c.withoutBoard} {
			got := get(t, dist, pages.Options{Dashboard: dashboard}, c.path, c.header)
			if got.body != want || (got.status == http.StatusNotFound) != (want == missing) {
				t.Errorf("%s with dashboard=%t: %d %q, want %q", c.path, dashboard, got.status, got.body, want)
			}
		}
	}
}

func TestCachingAndCompression(t *testing.T) {
	options := pages.Options{Dashboard: true}
	asset := get(t, dist, options, "/assets/app-1a2.js", nil)
	if !asset.unzipped || asset.header.Get("Cache-Control") != "public, max-age=31536000, immutable" {
		t.Errorf("asset = %+v", asset)
	}
	page := get(t, dist, options, "/", http.Header{"Accept-Encoding": {"gzip;q=0"}})
	if page.body != "dashboard" || page.header.Get("Cache-Control") != "no-cache" {
		t.Errorf("page = %+v", page)
	}
	if again := get(t, dist, options, "/", http.Header{"If-None-Match": {page.header.Get("ETag")}}); again.status != http.StatusNotModified {
		t.Errorf("an unchanged page answered %d", again.status)
	}
}

func TestSignIn(t *testing.T) {
	options := pages.Options{Dashboard: true, TokenRequired: true, Issuers: []auth.Issuer{
		{URL: "https://ci.example.com", Audience: "api"},
		{URL: "https://login.example.com/acme", Audience: "api", ClientID: "pages", SignInOrigins: []string{"https://tokens.example.com"}},
	}}
	const want = `{"required":true,"dashboard":true,"oidc":{"issuer":"https://login.example.com/acme",` +
		`"clientId":"pages","audience":"api","scopes":["openid","profile"]},"demo":[]}`
	if got := get(t, dist, options, "/auth/config", nil).body; got != want {
		t.Errorf("config = %s", got)
	}
	policy := get(t, dist, options, "/", nil).header.Get("Content-Security-Policy")
	if !strings.HasSuffix(policy, "connect-src 'self' https://login.example.com https://tokens.example.com") {
		t.Errorf("policy = %s", policy)
	}
}

func TestBuiltPagesNeedOnlyEmbeddedFiles(t *testing.T) {
	options := pages.Options{Dashboard: true}
	for _, page := range []string{"/", "/graphiql"} {
		links := regexp.MustCompile(`(?:src|href)="([^"]+)"`).FindAllStringSubmatch(get(t, web.Files(), options, page, nil).body, -1)
		if len(links) == 0 {
			t.Errorf("%s loads nothing", page)
		}
		for _, link := range links {
			if _, err := fs.Stat(web.Files(), strings.TrimPrefix(link[1], "/")); err != nil {
				t.Errorf("%s loads %s: %v", page, link[1], err)
			}
		}
	}
}
