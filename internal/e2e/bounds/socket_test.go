package bounds_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// socket runs many subscriptions to one rollout on one WebSocket, until the test ends.
type socket struct {
	t       testing.TB
	conn    *websocket.Conn
	rollout string
}

func dial(t testing.TB, c rig.Client) socket {
	conn, _, err := websocket.Dial(t.Context(), c.URL, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}) //nolint:bodyclose // Dial does
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	s := socket{t, conn, haltedRollout(c)}
	s.send("", "connection_init", gqltest.Vars{"Authorization": "Bearer " + c.Token})
	s.receive()
	return s
}

func haltedRollout(c rig.Client) string {
	return c.Do(`{ rollouts(filter: {states: [HALTED]}, first: 1) { nodes { id } } }`, nil).OK().Text("rollouts.nodes.0.id")
}

func (s socket) send(id, kind string, payload any) {
	if err := wsjson.Write(s.t.Context(), s.conn, gqltest.Vars{"id": id, "type": kind, "payload": payload}); err != nil {
		s.t.Fatal(err)
	}
}

func (s socket) receive() (kind string, payload json.RawMessage) {
	for {
		var message struct {
			Type    string
			Payload json.RawMessage
		}
		if err := wsjson.Read(s.t.Context(), s.conn, &message); err != nil {
			s.t.Fatal(err)
		}
		if message.Type != "ping" {
			return message.Type, message.Payload
		}
	}
}

// subscribe returns the first error of that many subscriptions, or else the last one's snapshot.
func (s socket) subscribe(count int) *gqltest.Response {
	for i := range count {
		s.send(strconv.Itoa(i), "subscribe", gqltest.Vars{"query": rig.Question("Watch"), "variables": gqltest.Vars{"rollout": s.rollout}})
	}
	var kind string
	var payload []byte
	for range count {
		if kind, payload = s.receive(); kind == "error" {
			return gqltest.Parse(s.t, fmt.Appendf(nil, `{"errors": %s}`, payload))
		}
	}
	return gqltest.Parse(s.t, payload)
}

func admin(t testing.TB, p *rig.Process, path string) string {
	response, err := http.Get(p.AdminURL + path)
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

// metric adds up a metric's series.
func metric(t testing.TB, p *rig.Process, name string) (sum float64) {
	for _, series := range regexp.MustCompile(`(?m)^`+name+`(?:\{.*\})? (\S+)$`).FindAllStringSubmatch(admin(t, p, "/metrics"), -1) {
		value, err := strconv.ParseFloat(series[1], 64)
		if err != nil {
			t.Fatal(err)
		}
		sum += value
	}
	return sum
}
