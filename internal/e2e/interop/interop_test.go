package interop_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/e2e/interop"
	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

var clock = gateway.Subgraph{Name: "clock", URL: "http://clock.invalid", SDL: `
	extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key"])
	type Query { run: Run }
	type Run @key(fields: "id") { id: ID! }
	type Subscription { tick: Int }`}

func compose(t testing.TB, subgraphs []gateway.Subgraph) string {
	t.Helper()
	supergraph, err := gateway.Compose(subgraphs)
	if err != nil {
		t.Fatal(err)
	}
	return supergraph
}

func newGateway(t *testing.T, supergraph string, engine *wiretest.Engine) *gateway.Gateway {
	t.Helper()
	g, err := gateway.New(supergraph, gateway.Options{
		Authenticate: wiretest.Authenticate,
		Local:        map[string]gateway.Engine{clock.Name: engine},
		Log:          slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func clockGateway(t *testing.T, ticks int, end func(context.Context) error) *gateway.Gateway {
	return newGateway(t, compose(t, []gateway.Subgraph{clock}), &wiretest.Engine{Subscribe: wiretest.Count(ticks, end)})
}

func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/graphql"
}

func ticks(url string, protocol interop.Protocol) interop.Subscription {
	return interop.Subscription{URL: url, Protocol: protocol, Token: "acme", Query: "subscription { tick }"}
}

func expect(t *testing.T, stream *interop.Stream, kind string, code int, part string) {
	t.Helper()
	if got := stream.Next(); got.Type != kind || got.Code != code || !strings.Contains(string(got.Payload), part) {
		t.Fatalf("got %s %d %s\nwant %s %d with %s", got.Type, got.Code, got.Payload, kind, code, part)
	}
}

// expectFailure checks for an error of the server's, which graphql-sse can carry only as a result.
func expectFailure(t *testing.T, stream *interop.Stream, protocol interop.Protocol, code string) {
	t.Helper()
	if protocol == interop.SSE {
		expect(t, stream, "next", 0, code)
	} else {
		expect(t, stream, "error", 0, code)
	}
}

func onEachProtocol(t *testing.T, test func(*testing.T, interop.Protocol)) {
	for _, protocol := range interop.Protocols {
		t.Run(string(protocol), func(t *testing.T) { test(t, protocol) })
	}
}

func TestGraphQLOverHTTPAudits(t *testing.T) {
	results := interop.Audit(t, listen(t, clockGateway(t, 0, nil)), "acme")
	if len(results) != 61 {
		t.Errorf("%d audits ran, want 61", len(results))
	}
	for _, result := range results {
		if result.Status != "ok" {
			t.Errorf("%s %s: %s", result.ID, result.Name, result.Reason)
		}
	}
}

func TestClientsFollowAStreamToItsEnd(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, protocol interop.Protocol) {
		stream := interop.Subscribe(t, ticks(listen(t, clockGateway(t, 100, nil)), protocol))
		for n := 1; n <= 100; n++ {
			expect(t, stream, "next", 0, wiretest.Tick(n))
		}
		expect(t, stream, "complete", 0, "")
	})
}

func TestClientsSeeWhyAStreamFailed(t *testing.T) {
	outage := func(context.Context) error { return wire.Refuse(503, wire.CodeUnavailable, "restarting") }
	onEachProtocol(t, func(t *testing.T, protocol interop.Protocol) {
		subscription := ticks(listen(t, clockGateway(t, 1, outage)), protocol)
		stream := interop.Subscribe(t, subscription)
		expect(t, stream, "next", 0, wiretest.Tick(1))
		expectFailure(t, stream, protocol, wire.CodeUnavailable)

		subscription.Query = "subscription { unknown }"
		expectFailure(t, interop.Subscribe(t, subscription), protocol, wire.CodeValidationFailed)
	})
}

func TestClientsWithoutAToken(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, protocol interop.Protocol) {
		subscription := ticks(listen(t, clockGateway(t, 1, nil)), protocol)
		subscription.Token = ""
		switch stream := interop.Subscribe(t, subscription); protocol {
		case interop.WebSocket:
			expect(t, stream, "closed", 4403, "")
		case interop.SSE:
			expect(t, stream, "error", 401, "")
		case interop.Multipart:
			expect(t, stream, "error", 0, wire.CodeUnauthenticated)
		}
	})
}

func TestClientsSurviveARestart(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, protocol interop.Protocol) {
		var current atomic.Pointer[gateway.Gateway]
		current.Store(clockGateway(t, 1, wiretest.Idle))
		subscription := ticks(listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().ServeHTTP(w, r) })), protocol)
		subscription.Retries = 1
		stream := interop.Subscribe(t, subscription)
		expect(t, stream, "next", 0, wiretest.Tick(1))

		if err := current.Swap(clockGateway(t, 1, nil)).Shutdown(t.Context()); err != nil {
			t.Fatal(err)
		}
		if protocol == interop.WebSocket {
			expect(t, stream, "closed", 1012, "")
		} else {
			expectFailure(t, stream, protocol, wire.CodeUnavailable)
		}
		// Apollo Client leaves a retry to the application.
		if protocol != interop.Multipart {
			expect(t, stream, "next", 0, wiretest.Tick(1))
			expect(t, stream, "complete", 0, "")
		}
	})
}

func post(t *testing.T, url, query string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(`{"query":"`+query+`"}`))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer acme"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func TestAnApolloSubgraphJoins(t *testing.T) {
	composers := map[string]func(testing.TB, []gateway.Subgraph) string{"our composer": compose, "The Guild's": interop.ComposeWithGuild}
	for name, composer := range composers {
		t.Run(name, func(t *testing.T) {
			notes, stop := interop.StartNotes(t)
			runs := &wiretest.Engine{Execute: func(context.Context, *wire.Request) string {
				return `{"data":{"run":{"__typename":"Run","id":"7"}}}`
			}}
			url := listen(t, newGateway(t, composer(t, []gateway.Subgraph{clock, notes}), runs))
			check := func(query, want string) {
				t.Helper()
				if got := post(t, url, query); !strings.Contains(got, want) {
					t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
				}
			}
			check(`mutation { runAddNote(id: 7, text: \"flaky\") { id } }`, `{"data":{"runAddNote":{"id":"7"}}}`)
			check(`{ run { id notes } notesAuthorized }`, `{"data":{"run":{"id":"7","notes":["flaky"]},"notesAuthorized":true}}`)

			stream := interop.Subscribe(t, interop.Subscription{
				URL: url, Protocol: interop.WebSocket, Token: "acme",
				Query: "subscription($id: ID!) { runNotes(id: $id) { notes } }", Variables: map[string]any{"id": "7"},
			})
			expect(t, stream, "next", 0, `{"data":{"runNotes":{"notes":["flaky"]}}}`)

			stop()
			expect(t, stream, "error", 0, `"code":"UNAVAILABLE","service":"notes"`)
			check(`{ run { id notes } }`, `"data":{"run":{"id":"7","notes":null}}`)
		})
	}
}
