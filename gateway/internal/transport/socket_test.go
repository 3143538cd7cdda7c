package transport

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

// expectClose reads past any acknowledgement.
func (c *socketClient) expectClose(code websocket.StatusCode, reason string) {
	c.t.Helper()
	_, message, err := c.conn.Read(c.ctx)
	if string(message) == string(ackMessage) {
		_, message, err = c.conn.Read(c.ctx)
	}
	if closed, _ := errors.AsType[websocket.CloseError](err); closed.Code != code || !strings.Contains(closed.Reason, reason) {
		c.t.Fatalf("got %s, %v\nwant close %d with %q", message, err, code, reason)
	}
}

func TestCloseCodes(t *testing.T) {
	f := serve(t, &wiretest.Engine{}, func(o *Options) {
		o.Limits.BodyBytes, o.Limits.HeaderBytes = 4000, 1000
		o.Authenticate = func(ctx context.Context, authorization string) (*wire.Identity, error) {
			if authorization == "outage" {
				return nil, wire.Refuse(http.StatusServiceUnavailable, wire.CodeUnavailable, "the issuer is down")
			}
			return wiretest.Authenticate(ctx, authorization)
		}
	})
	init, long := initWith("Bearer acme"), strings.Repeat("é", 200)
	cases := map[string]struct {
		messages []string
		code     websocket.StatusCode
		reason   string
	}{
		"not JSON":           {[]string{"{"}, 4400, "not JSON"},
		"not an object":      {[]string{"[]"}, 4400, "type"},
		"unknown type":       {[]string{init, `{"type":"start"}`}, 4400, "start"},
		"a server's message": {[]string{init, `{"type":"next","id":"1","payload":{}}`}, 4400, "next"},
		"no id":              {[]string{init, `{"type":"subscribe","payload":` + aQuery + "}"}, 4400, "id"},
		"no payload":         {[]string{init, `{"type":"subscribe","id":"1"}`}, 4400, "query"},
		"list as payload":    {[]string{`{"type":"connection_init","payload":[]}`}, 4400, "payload"},
		"before init":        {[]string{subscribeMessage("1", aQuery)}, 4401, "Unauthorized"},
		"no token":           {[]string{`{"type":"connection_init"}`}, 4403, "token"},
		"bad token":          {[]string{initWith("x")}, 4403, "token"},
		"expiry when idle":   {[]string{initWith("Bearer acme 50ms")}, 4403, "expired"},
		"same id twice":      {[]string{init, subscribeMessage("a", aSubscription), subscribeMessage("a", aQuery)}, 4409, "Subscriber for a already exists"},
		"long id twice":      {[]string{init, subscribeMessage("x"+long, aSubscription), subscribeMessage("x"+long, aQuery)}, 4409, "Subscriber for"},
		"second init":        {[]string{init, init}, 4429, "Too many"},
		"issuer outage":      {[]string{initWith("outage")}, 1013, "issuer"},
		"large init":         {[]string{init + strings.Repeat(" ", 1000)}, 1009, "limits.header_bytes"},
		"large message":      {[]string{init, strings.Repeat(" ", 20_000)}, 1009, "limits.body_bytes"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			client := f.dial(t, nil, subprotocol)
			for _, message := range c.messages {
				client.send(message)
			}
			client.expectClose(c.code, c.reason)
		})
	}
	t.Run("other subprotocol", func(t *testing.T) { f.dial(t, nil, "graphql-ws").expectClose(4406, subprotocol) })
	t.Run("no init", func(t *testing.T) {
		impatient := serve(t, &wiretest.Engine{}, func(o *Options) { o.timing.initialise = time.Millisecond })
		impatient.dial(t, nil, subprotocol).expectClose(4408, "timeout")
	})
}

func TestWhereASocketsTokenCanBe(t *testing.T) {
	f := serve(t, &wiretest.Engine{Execute: func(_ context.Context, request *wire.Request) string {
		return `{"data":"` + request.Identity.Tenant + "," + request.Header.Get("Authorization") + `"}`
	}})
	for payload, tenant := range map[string]string{
		`{"Authorization":"Bearer acme"}`:             "acme",
		`{"authorization":"Bearer acme\n"}`:           "acme",
		`{"headers":{"AUTHORIZATION":"Bearer acme"}}`: "acme",
		`null`: "globex",
	} {
		client := f.dial(t, http.Header{"Authorization": {"Bearer globex"}}, subprotocol)
		client.send(`{"type":"connection_init","payload":` + payload + "}")
		client.expect("connection_ack")
		client.subscribe("1", aQuery)
		client.expect(`"` + tenant + ",Bearer " + tenant + `"`)
	}
}

func TestASocketFromAnotherOriginIsRefused(t *testing.T) {
	f := serve(t, &wiretest.Engine{}, func(o *Options) { o.CORS.Origins = []string{"https://app.example.com"} })
	f.dial(t, http.Header{"Origin": {"https://app.example.com"}}, subprotocol)
	f.dial(t, http.Header{"Origin": {f.url}}, subprotocol)
	f.do(t, http.MethodGet, "", nil, headers{"Origin": "https://other.example.com", "Connection": "Upgrade", "Upgrade": "websocket"}).
		expect(t, 403, "cors.origins")
}

func TestOperationsOnASocket(t *testing.T) {
	client := serve(t, &wiretest.Engine{}).connect(t)
	client.send(`{"type":"pong"}`)
	client.send(`{"type":"complete","id":"unknown"}`)
	client.send(`{"type":"ping"}`)
	client.expect(string(pongMessage))
	// An id can be used again as soon as its operation has ended.
	for range 50 {
		client.subscribe(`"`, aMutation)
		client.expect(`{"id":"\"","type":"next","payload":{"data":{"query":"mutation{a}","tenant":"acme"}}}`)
		client.expect(`{"id":"\"","type":"complete"}`)
		client.subscribe(`"`, `{"query":"{"}`)
		client.expect(`{"id":"\"","type":"error","payload":[{"message":"the query does not parse"`)
	}
}

func TestSocketSubscriptionLimit(t *testing.T) {
	engine := &wiretest.Engine{Subscribe: wiretest.Count(1, wiretest.Idle)}
	client := serve(t, engine, func(o *Options) { o.Limits.SocketSubscriptions = 1 }).connect(t)
	client.subscribe("1", aSubscription)
	client.expect(wiretest.Tick(1))
	client.subscribe("2", aSubscription)
	client.expect("limits.socket_subscriptions")
	client.send(`{"type":"complete","id":"1"}`)
	client.subscribe("1", aSubscription)
	client.expect(wiretest.Tick(1))
}

func TestASubgraphsRefusalOfTheTokenClosesTheSocket(t *testing.T) {
	refuse := func(context.Context) error { return wire.Refuse(401, wire.CodeUnauthenticated, "expired there") }
	client := serve(t, &wiretest.Engine{Subscribe: wiretest.Count(0, refuse)}, func(o *Options) { o.Authenticate = nil }).connect(t)
	client.subscribe("1", aSubscription)
	client.expectClose(4403, "expired there")
}

func TestAMutationOutlivesItsToken(t *testing.T) {
	engine := newGate()
	ended := make(chan struct{})
	engine.Subscribe = wiretest.Count(0, func(ctx context.Context) error {
		defer close(ended)
		return wiretest.Idle(ctx)
	})
	client := serve(t, engine).connectAs(t, "Bearer acme 1s")
	client.subscribe("1", aSubscription)
	client.subscribe("2", aMutation)
	receive(t, ended)
	close(engine.open)
	client.expect(`"done"`)
	client.expect(`{"id":"2","type":"complete"}`)
	client.expectClose(4403, "expired")
}
