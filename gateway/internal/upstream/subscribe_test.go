package upstream

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// peer is a subgraph's end of a socket.
type peer struct{ *websocket.Conn }

func (p peer) hear() string {
	_, text, _ := p.Read(context.Background())
	return string(text)
}

func (p peer) say(text string) {
	_ = p.Write(context.Background(), websocket.MessageText, []byte(text))
}

func (p peer) awaitEnd() {
	for p.hear() != "" {
		continue
	}
}

// subgraphThat accepts one subscription, sends one event, and then runs script.
func subgraphThat(t *testing.T, script func(peer), adjust ...func(*Options)) *Remote {
	return remoteOf(t, func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}})
		if err != nil {
			t.Error(err)
			return
		}
		defer func() { _ = conn.CloseNow() }()
		p := peer{conn}
		if got := p.hear(); got != `{"type":"connection_init","payload":{"Authorization":"Bearer acme","Idempotency-Key":"1"}}` || r.Header.Get("Authorization") != "Bearer acme" {
			t.Errorf("got %s with %v", got, r.Header)
		}
		p.say(`{"type":"connection_ack"}`)
		if got := p.hear(); got != `{"id":"1","type":"subscribe","payload":{"query":"subscription{a}"}}` {
			t.Errorf("got %s", got)
		}
		p.say(`{"id":"1","type":"next","payload":` + fine + `}`)
		script(p)
	}, adjust...)
}

func collect(t *testing.T, remote *Remote) error {
	var events []string
	err := remote.Subscribe(t.Context(), callBy("acme", ast.Subscription), func(event []byte) error {
		events = append(events, string(event))
		return nil
	})
	if !slices.Equal(events, []string{fine}) {
		t.Errorf("got the events %q", events)
	}
	return err
}

func TestHowASubscriptionEnds(t *testing.T) {
	closing := func(code websocket.StatusCode) func(peer) { return func(p peer) { _ = p.Close(code, "bye") } }
	saying := func(text string) func(peer) {
		return func(p peer) {
			p.say(text)
			p.awaitEnd()
		}
	}
	cases := map[string]struct {
		script     func(peer)
		code, want string
	}{
		"complete":      {saying(`{"id":"1","type":"complete"}`), "", ""},
		"error":         {saying(`{"id":"1","type":"error","payload":[{"message":"no","extensions":{"code":"FORBIDDEN"}}]}`), wire.CodeForbidden, "no"},
		"empty error":   {saying(`{"id":"1","type":"error"}`), wire.CodeUnavailable, "without a reason"},
		"not JSON":      {saying(`<html>`), wire.CodeUnavailable, "subscribe again"},
		"large event":   {saying(strings.Repeat(" ", 100_002)), wire.CodeLimitExceeded, "limits.response_bytes"},
		"crash":         {func(peer) {}, wire.CodeUnavailable, "subscribe again"},
		"restart":       {closing(websocket.StatusServiceRestart), wire.CodeUnavailable, "subscribe again"},
		"normal close":  {closing(websocket.StatusNormalClosure), wire.CodeUnavailable, "subscribe again"},
		"expired token": {closing(4403), wire.CodeUnauthenticated, "bye"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if err := collect(t, subgraphThat(t, c.script)); c.code != "" {
				expectRefusal(t, err, c.code, c.want)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestHeartbeatsFindASilentSubgraph(t *testing.T) {
	const ping, pong = `{"type":"ping"}`, `{"type":"pong"}`
	answered := make(chan int, 1)
	remote := subgraphThat(t, func(p peer) {
		p.say(ping)
		heard := map[string]int{}
		for heard[ping] < 4 && heard[""] == 0 {
			heard[p.hear()]++
			p.say(pong)
		}
		answered <- heard[ping] + heard[pong]
		p.awaitEnd()
	}, func(o *Options) { o.heartbeat = 150 * time.Millisecond })
	expectRefusal(t, collect(t, remote), wire.CodeUnavailable, "subscribe again")
	if got := <-answered; got != 5 {
		t.Errorf("the subgraph heard %d heartbeats while it answered, want four pings and a pong", got)
	}
}

func TestTheSubscriberEndsASubscription(t *testing.T) {
	ended := make(chan struct{})
	remote := subgraphThat(t, func(p peer) {
		p.awaitEnd()
		ended <- struct{}{}
	})
	full := errors.New("full")
	if err := remote.Subscribe(t.Context(), callBy("acme", ast.Subscription), func([]byte) error { return full }); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	<-ended

	ctx, cancel := context.WithCancel(t.Context())
	err := remote.Subscribe(ctx, callBy("acme", ast.Subscription), func([]byte) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-ended
}

func TestARefusedUpgrade(t *testing.T) {
	err := remoteOf(t, reply(401, "")).Subscribe(t.Context(), callBy("acme", ast.Subscription), nil)
	expectRefusal(t, err, wire.CodeUnauthenticated, "HTTP 401")
}
