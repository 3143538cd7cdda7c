// Package pages serves the dashboard and GraphiQL, and tells them how to sign in.
package pages

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/rungraph/rungraph/internal/kernel/auth"
)

// Options says which pages are served, and how people sign in to them.
type Options struct {
	// Dashboard serves the dashboard at /. Without it, / leads to GraphiQL.
	Dashboard bool
	// TokenRequired is false when the server leaves authentication to its subgraphs.
	TokenRequired bool
	// Issuers offers the first issuer that has a client id for signing in.
	Issuers []auth.Issuer
	// DemoTokens is set by the demo alone: whoever can reach the server gets these tokens.
	DemoTokens func() ([]DemoToken, error)
}

// DemoToken signs its bearer in to one of the demo's tenants.
type DemoToken struct {
	Tenant string `json:"tenant"`
	Token  string `json:"token"`
}

// signInConfig is SignInConfig in web/src/session.ts.
type signInConfig struct {
	Required  bool        `json:"required"`
	Dashboard bool        `json:"dashboard"`
	OIDC      *oidcClient `json:"oidc"`
	Demo      []DemoToken `json:"demo"`
}

type oidcClient struct {
	Issuer   string   `json:"issuer"`
	ClientID string   `json:"clientId"`
	Audience string   `json:"audience"`
	Scopes   []string `json:"scopes"`
}

type site struct {
	options Options
	files   map[string]*file
	oidc    *oidcClient
	// dashboardPolicy and graphiqlPolicy are content security policies.
	dashboardPolicy, graphiqlPolicy string
}

// Handler serves the built pages in dist, and GET /auth/config.
func Handler(dist fs.FS, options Options) (http.Handler, error) {
	files, err := listFiles(dist)
	if err != nil {
		return nil, err
	}
	s := &site{options: options, files: files}
	connect := []string{"'self'"}
	if at := slices.IndexFunc(options.Issuers, func(i auth.Issuer) bool { return i.ClientID != "" }); at >= 0 {
		issuer := options.Issuers[at]
		s.oidc = &oidcClient{Issuer: issuer.URL, ClientID: issuer.ClientID, Audience: issuer.Audience, Scopes: issuer.Scopes}
		if len(issuer.Scopes) == 0 {
			s.oidc.Scopes = []string{"openid", "profile"}
		}
		for _, origin := range append([]string{issuer.URL}, issuer.SignInOrigins...) {
			address, err := url.Parse(origin)
			if err != nil {
				return nil, err
			}
			connect = append(connect, address.Scheme+"://"+address.Host)
		}
	}
	const common = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
	s.dashboardPolicy = common + "connect-src " + strings.Join(connect, " ")
	// Monaco writes style elements, and GraphiQL's style sheet holds its fonts.
	s.graphiqlPolicy = common + "style-src 'self' 'unsafe-inline'; font-src 'self' data:"
	return s, nil
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Content-Security-Policy", s.dashboardPolicy)

	name := strings.Trim(r.URL.Path, "/")
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		http.Error(w, "nothing is served here; the GraphQL endpoint is /graphql", http.StatusNotFound)
	case name == "auth/config":
		s.serveSignIn(w)
	case name == "graphiql":
		header.Set("Content-Security-Policy", s.graphiqlPolicy)
		s.files["graphiql.html"].serve(w, r)
	case s.files[name] != nil && path.Ext(name) != ".html":
		s.files[name].serve(w, r)
	case s.options.Dashboard && isDashboardPath(name, r):
		s.files["index.html"].serve(w, r)
	case name == "":
		http.Redirect(w, r, "/graphiql", http.StatusFound)
	default:
		http.NotFound(w, r)
	}
}

// isDashboardPath tells the dashboard's own routes from files that are missing. A route may end in
// what looks like an extension, such as a tool's version, so a browser's navigation always counts.
func isDashboardPath(name string, r *http.Request) bool {
	first, _, _ := strings.Cut(name, "/")
	if slices.Contains([]string{assetsDir, "metrics", "debug", "webhooks", ".well-known"}, first) {
		return false
	}
	return path.Ext(name) == "" || strings.Contains(r.Header.Get("Accept"), "text/html")
}

func (s *site) serveSignIn(w http.ResponseWriter) {
	config := signInConfig{Required: s.options.TokenRequired, Dashboard: s.options.Dashboard, OIDC: s.oidc, Demo: []DemoToken{}}
	if s.options.DemoTokens != nil {
		var err error
		if config.Demo, err = s.options.DemoTokens(); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(config) // fails only when the client has gone
}
