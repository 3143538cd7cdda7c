package databases_test

import (
	"cmp"
	"context"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/auth"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/app/assembly"
	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/service"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/store"
)

// product is the gateway and the five services in this process, on a clock that only the test moves.
type product struct {
	t         *testing.T
	gateway   *gateway.Gateway
	schema    *ast.Schema
	dbs       map[string]*store.DB
	instances map[string]*service.Instance
	routes    *http.ServeMux
	// skipped is the time since the epoch.
	skipped atomic.Int64
}

var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func openProduct(t *testing.T, url string, attach bool, log *statementLog) *product {
	secret := auth.Secret(rig.New(t).File("secret.key", strings.Repeat("s", 40)))
	p := &product{t: t, dbs: map[string]*store.DB{}, instances: map[string]*service.Instance{}, routes: http.NewServeMux()}
	options := gateway.Options{
		Local:        map[string]gateway.Engine{},
		Log:          slog.New(slog.NewTextHandler(t.Output(), nil)),
		Authenticate: func(_ context.Context, subject string) (*wire.Identity, error) { return admin(subject), nil },
	}
	for _, s := range assembly.All() {
		p.dbs[s.Name] = dbtest.Open(t, s.Name, store.Config{
			URL: url, Attach: attach, MaxConnections: 6,
			Now:                func() time.Time { return epoch.Add(time.Duration(p.skipped.Load())) },
			Observe:            log.sent,
			ObserveAsSQLServer: func(statement string) { log.asSQLServer(s.Name, statement) },
		})
		instance, err := s.Open(service.Env{
			Secret: secret, PublicURL: func() string { return "https://rungraph.example.com" },
			DB: p.dbs[s.Name], Log: options.Log, Limits: limits.Default(), Settings: func(any) error { return nil }})
		if err != nil {
			t.Fatal(err)
		}
		p.instances[s.Name], options.Local[s.Name] = instance, instance.Engine
		for pattern, handler := range instance.Routes {
			p.routes.Handle(pattern, handler)
		}
	}
	p.gateway, p.schema = newGateway(t, options)
	return p
}

// newGateway composes the five services.
func newGateway(t *testing.T, options gateway.Options) (*gateway.Gateway, *ast.Schema) {
	t.Helper()
	var subgraphs []gateway.Subgraph
	for _, s := range assembly.All() {
		subgraphs = append(subgraphs, gateway.Subgraph{Name: s.Name, URL: "http://127.0.0.1:0/graphql", SDL: s.SDL()})
	}
	supergraph, err := gateway.Compose(subgraphs)
	if err != nil {
		t.Fatal(err)
	}
	g, err := gateway.New(supergraph, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.Shutdown(t.Context()) }) // no request is under way
	return g, gqlparser.MustLoadSchema(&ast.Source{Input: g.ClientSchema()})
}

// admin is of the tenant acme, unless the subject ends in @ and another.
func admin(subject string) *wire.Identity {
	subject, tenant, _ := strings.Cut(subject, "@")
	return &wire.Identity{Tenant: cmp.Or(tenant, "acme"), Subject: subject, Roles: []string{"admin"}, Expires: time.Now().Add(time.Hour)}
}

func (p *product) post(handler http.Handler, path, body string, header http.Header) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(p.t.Context(), http.MethodPost, path, strings.NewReader(body))
	request.Header = header
	request.Header.Set("Content-Type", "application/json")
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

// as sends an operation that must succeed.
func (p *product) as(subject, query string, variables gqltest.Vars) *gqltest.Response {
	p.t.Helper()
	body := graph.EncodeJSON(gqltest.Vars{"query": query, "variables": variables})
	response := gqltest.Parse(p.t, p.post(p.gateway, "/graphql", string(body), http.Header{"Authorization": {subject}}).Body.Bytes())
	if len(response.Errors) > 0 || len(response.UserErrors()) > 0 {
		p.t.Errorf("%s\n%.500s", query, response)
	}
	return response
}

// Do is as, for a caller who does not matter.
func (p *product) Do(query string, variables gqltest.Vars) *gqltest.Response {
	p.t.Helper()
	return p.as("admin-1", query, variables)
}

// Deliver sends a webhook.
func (p *product) Deliver(path string, header http.Header, body string) {
	p.t.Helper()
	if response := p.post(p.routes, path, body, header); response.Code != http.StatusOK {
		p.t.Errorf("delivering %s: %d %s", body, response.Code, response.Body)
	}
}

// Subscribe starts a service's subscription, and returns once it has its first event.
func (p *product) Subscribe(name, query string) *gqltest.Stream {
	stream := gqltest.NewStream(p.t, func(ctx context.Context, emit func([]byte) error) {
		operation, err := p.instances[name].Engine.Prepare(ctx, &wire.Request{Query: query, Identity: admin("admin-1")})
		if err == nil {
			err = operation.Subscribe(ctx, emit)
		}
		if err != nil && ctx.Err() == nil {
			p.t.Errorf("%s: %v", query, err)
		}
	})
	stream.Next().OK()
	return stream
}

func background(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}
