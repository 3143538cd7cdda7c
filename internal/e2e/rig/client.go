package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// httpClient keeps its connections, so that a load does not run out of ports.
var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 512}, Timeout: patience}

// Client sends operations to one endpoint with one token. It is safe for concurrent use.
type Client struct {
	T          testing.TB
	URL, Token string
}

// As returns a caller's client.
func (p *Process) As(tenant, subject string, roles ...string) Client {
	return Client{p.rig.t, p.URL + "/graphql", p.rig.Token(tenant, subject, roles...)}
}

// Admin returns the client of a tenant's admin.
func (p *Process) Admin(tenant string) Client { return p.As(tenant, "admin-1", "admin") }

type payload struct {
	Query     string       `json:"query"`
	Variables gqltest.Vars `json:"variables,omitempty"`
}

// Post sends an operation, and leaves every kind of failure to the caller.
func (c Client) Post(query string, variables gqltest.Vars) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(c.T.Context(), http.MethodPost, c.URL, strings.NewReader(string(graph.EncodeJSON(payload{query, variables}))))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

// Do runs a query or a mutation.
func (c Client) Do(query string, variables gqltest.Vars) *gqltest.Response {
	c.T.Helper()
	_, body, err := c.Post(query, variables)
	if err != nil {
		c.T.Fatal(err)
	}
	return gqltest.Parse(c.T, body)
}

// Subscribe starts a subscription over graphql-transport-ws. If the socket closes, the last
// response has an error whose code is CLOSED_ and the close code.
func (c Client) Subscribe(query string, variables gqltest.Vars) *gqltest.Stream {
	return gqltest.NewStream(c.T, func(ctx context.Context, emit func([]byte) error) {
		if err := c.Follow(ctx, query, variables, emit); err != nil && ctx.Err() == nil {
			_ = emit(fmt.Appendf(nil, `{"errors": [{"message": %s, "extensions": {"code": "CLOSED_%d"}}]}`,
				graph.EncodeJSON(err.Error()), websocket.CloseStatus(err))) // fails only once the test has ended
		}
	})
}

type message struct {
	ID      string          `json:"id,omitempty"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

// Follow is Subscribe without the parsing. It returns when the stream ends, with nil if that was by a message.
func (c Client) Follow(ctx context.Context, query string, variables gqltest.Vars, emit func([]byte) error) error {
	conn, _, err := websocket.Dial(ctx, c.URL, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}) //nolint:bodyclose // Dial does
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	err = wsjson.Write(ctx, conn, message{Type: "connection_init", Payload: fmt.Appendf(nil, `{"Authorization": "Bearer %s"}`, c.Token)})
	for err == nil {
		var received message
		if err = wsjson.Read(ctx, conn, &received); err != nil {
			break
		}
		switch received.Type {
		case "connection_ack":
			err = wsjson.Write(ctx, conn, message{ID: "1", Type: "subscribe", Payload: []byte(graph.EncodeJSON(payload{query, variables}))})
		case "ping":
			err = wsjson.Write(ctx, conn, message{Type: "pong"})
		case "next":
			err = emit(received.Payload)
		case "error":
			return emit(fmt.Appendf(nil, `{"errors": %s}`, received.Payload))
		case "complete":
			return nil
		}
	}
	return err
}
