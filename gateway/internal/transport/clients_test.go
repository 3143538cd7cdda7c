package transport

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

type socketClient struct {
	t    testing.TB
	ctx  context.Context
	conn *websocket.Conn
}

func (f *fixture) dial(t testing.TB, header http.Header, subprotocols ...string) *socketClient {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 4*patience)
	t.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, f.url, &websocket.DialOptions{HTTPClient: f.client, HTTPHeader: header, Subprotocols: subprotocols}) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return &socketClient{t: t, ctx: ctx, conn: conn}
}

func initWith(authorization string) string {
	return fmt.Sprintf(`{"type":"connection_init","payload":{"Authorization":%q}}`, authorization)
}

func (f *fixture) connect(t testing.TB) *socketClient { return f.connectAs(t, "Bearer acme") }

func (f *fixture) connectAs(t testing.TB, authorization string) *socketClient {
	t.Helper()
	client := f.dial(t, nil, subprotocol)
	client.send(initWith(authorization))
	client.expect(string(ackMessage))
	return client
}

func (c *socketClient) send(message string) {
	c.t.Helper()
	if err := c.conn.Write(c.ctx, websocket.MessageText, []byte(message)); err != nil {
		c.t.Fatal(err)
	}
}

func subscribeMessage(id, payload string) string {
	return fmt.Sprintf(`{"id":%q,"type":"subscribe","payload":%s}`, id, payload)
}

func (c *socketClient) subscribe(id, payload string) { c.send(subscribeMessage(id, payload)) }

func (c *socketClient) expect(part string) {
	c.t.Helper()
	if _, message, err := c.conn.Read(c.ctx); err != nil || !strings.Contains(string(message), part) {
		c.t.Fatalf("got %s, %v\nwant %s", message, err, part)
	}
}

// event is what a subscriber learns next, whatever the protocol.
type event struct {
	// kind is next, heartbeat, error, complete, or closed for an end with no message.
	kind string
	data string
}

type subscriber struct {
	next  func() event
	leave func()
}

// protocols open a subscription. They read only when they are asked for the next event.
var protocols = map[string]func(t testing.TB, f *fixture, authorization string) subscriber{
	"websocket": func(t testing.TB, f *fixture, authorization string) subscriber {
		client := f.connectAs(t, authorization)
		client.subscribe("1", aSubscription)
		return subscriber{leave: func() { _ = client.conn.CloseNow() }, next: func() event {
			_, text, err := client.conn.Read(client.ctx)
			if err != nil {
				return event{"closed", fmt.Sprint(int(websocket.CloseStatus(err)))}
			}
			if string(text) == string(pingMessage) {
				return event{kind: "heartbeat"}
			}
			return event{unquote(member(text, "type")), string(member(text, "payload"))}
		}}
	},
	"sse": func(t testing.TB, f *fixture, authorization string) subscriber {
		return f.openStream(t, authorization, "text/event-stream", "\n\n", 1, func(text string) event {
			data, isNext := strings.CutPrefix(text, "event: next\ndata: ")
			switch {
			case text == ":":
				return event{kind: "heartbeat"}
			case text == "event: complete\ndata:":
				return event{kind: "complete"}
			case !isNext || strings.Contains(data, "\n"):
				return event{"malformed", text}
			case strings.HasPrefix(data, `{"errors"`):
				return event{"error", data}
			}
			return event{"next", data}
		})
	},
	"multipart": func(t testing.TB, f *fixture, authorization string) subscriber {
		accept := `multipart/mixed;subscriptionSpec="1.0", application/json`
		return f.openStream(t, authorization, accept, partEnd, 2, func(text string) event {
			var part struct{ Payload, Errors json.RawMessage }
			switch {
			case text == "--\r\n":
				return event{kind: "complete"}
			case json.Unmarshal([]byte(strings.TrimPrefix(text, partHead)), &part) != nil:
				return event{"malformed", text}
			case part.Errors != nil:
				return event{"error", string(part.Errors)}
			case part.Payload == nil:
				return event{kind: "heartbeat"}
			}
			return event{"next", string(part.Payload)}
		})
	},
}

// openStream splits a response at each separator, and skips the pieces that only open it.
func (f *fixture) openStream(t testing.TB, authorization, accept, separator string, opening int, decode func(string) event) subscriber {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 4*patience)
	response, err := f.request(ctx, http.MethodPost, "", strings.NewReader(aSubscription),
		headers{"Authorization": authorization, "Accept": accept, "Accept-Encoding": "gzip"})
	if err != nil {
		t.Fatal(err)
	}
	leave := func() {
		cancel()
		_ = response.Body.Close()
	}
	t.Cleanup(leave)
	if h := response.Header; response.StatusCode != 200 || h.Get("X-Accel-Buffering") != "no" || h.Get("Content-Encoding") != "" {
		t.Fatalf("got %s with %v", response.Status, h)
	}
	pieces := bufio.NewScanner(response.Body)
	pieces.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if i := strings.Index(string(data), separator); i >= 0 {
			return i + len(separator), data[:i], nil
		}
		if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	for range opening {
		if !pieces.Scan() {
			t.Fatal(io.ErrUnexpectedEOF)
		}
	}
	return subscriber{leave: leave, next: func() event {
		if !pieces.Scan() {
			return event{kind: "closed"}
		}
		return decode(pieces.Text())
	}}
}

func (s subscriber) expect(t testing.TB, kind, part string) {
	t.Helper()
	if got := s.next(); got.kind != kind || !strings.Contains(got.data, part) {
		t.Fatalf("got %s %.200s\nwant %s with %s", got.kind, got.data, kind, part)
	}
}

func dialAndSend(t testing.TB, f *fixture, text string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(f.url, "http://"))
	if err == nil {
		_, err = io.WriteString(conn, text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return conn
}
