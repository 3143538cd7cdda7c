package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const subprotocol = "graphql-transport-ws"

// message is a graphql-transport-ws message. Its id does not matter: a socket has one subscription.
type message struct {
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

// Subscribe implements execute.Subgraph. Each subscription has a socket of its own, so that no
// caller's token serves another and no slow subscriber holds up another's events.
func (r *Remote) Subscribe(ctx context.Context, call *execute.Call, emit func([]byte) error) error {
	socket, err := r.open(ctx, call)
	if err != nil {
		return err
	}
	defer socket.close()
	for {
		received, err := socket.receive(ctx)
		if err != nil {
			return r.socketFailure(ctx, err, "ended the subscription's connection; subscribe again")
		}
		switch received.Type {
		case "next":
			if err := emit(received.Payload); err != nil {
				return err
			}
		case "complete":
			return nil
		case "error":
			var list gqlerror.List
			if json.Unmarshal(received.Payload, &list) != nil || len(list) == 0 {
				return r.unavailable("ended the subscription without a reason; subscribe again")
			}
			return r.relay(0, list)
		}
	}
}

// open connects, has the caller's headers accepted, and sends the subscription.
func (r *Remote) open(ctx context.Context, call *execute.Call) (*socket, error) {
	opening, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	conn, response, err := websocket.Dial(opening, r.socketURL, &websocket.DialOptions{ //nolint:bodyclose // Dial closes it
		HTTPClient:   r.standard,
		HTTPHeader:   r.outgoingHeader(ctx, call),
		Subprotocols: []string{subprotocol},
	})
	if err != nil {
		if response != nil && response.StatusCode/100 == 4 {
			return nil, r.relay(response.StatusCode, nil)
		}
		return nil, r.socketFailure(ctx, err, "is unavailable: no WebSocket could be opened to it")
	}
	conn.SetReadLimit(int64(r.ResponseBytes))
	s := &socket{conn: conn, interval: r.heartbeat}
	if err := s.start(opening, r.initMessage(call), call); err != nil {
		_ = conn.CloseNow()
		return nil, r.socketFailure(ctx, err, "is unavailable: it did not accept the subscription's connection")
	}
	return s, nil
}

// initMessage repeats the forwarded headers, since many servers look for a token only there.
func (r *Remote) initMessage(call *execute.Call) []byte {
	headers := map[string]string{}
	r.forwarded(call, func(name, value string) {
		if earlier, ok := headers[name]; ok {
			value = earlier + ", " + value
		}
		headers[name] = value
	})
	payload, _ := json.Marshal(headers) // strings always encode
	return append(append([]byte(`{"type":"connection_init","payload":`), payload...), '}')
}

func (r *Remote) socketFailure(ctx context.Context, err error, what string) error {
	const closeUnauthorized, closeForbidden = 4401, 4403
	var closed websocket.CloseError
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, websocket.ErrMessageTooBig):
		return r.tooLarge()
	case errors.As(err, &closed) && (closed.Code == closeUnauthorized || closed.Code == closeForbidden):
		refusal := wire.Refuse(http.StatusUnauthorized, wire.CodeUnauthenticated, "the token was refused (%d %s)", closed.Code, closed.Reason)
		return r.relay(refusal.Status, refusal.Errors)
	}
	r.warn(ctx, err)
	return r.unavailable("%s", what)
}

// socket is the connection of one subscription. It runs on the subscriber's goroutine and a timer.
type socket struct {
	conn     *websocket.Conn
	interval time.Duration

	mu        sync.Mutex
	heartbeat *time.Timer
	// listening is set during a read, and silences counts the intervals that it has lasted.
	listening bool
	silences  int
	closed    bool
}

func (s *socket) start(ctx context.Context, init []byte, call *execute.Call) error {
	if err := s.send(ctx, init); err != nil {
		return err
	}
	received, err := s.receive(ctx)
	if err != nil {
		return err
	}
	if received.Type != "connection_ack" {
		return errors.New("the subgraph did not answer connection_init with connection_ack")
	}
	if err := s.send(ctx, append(appendRequest([]byte(`{"id":"1","type":"subscribe","payload":`), call), '}')); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heartbeat = time.AfterFunc(s.interval, s.beat)
	return nil
}

func (s *socket) send(ctx context.Context, text []byte) error {
	return s.conn.Write(ctx, websocket.MessageText, text)
}

// receive returns the next message that is not a heartbeat.
func (s *socket) receive(ctx context.Context) (message, error) {
	for {
		s.listen(true)
		_, text, err := s.conn.Read(ctx)
		s.listen(false)
		if err != nil {
			return message{}, err
		}
		var received message
		if err := json.Unmarshal(text, &received); err != nil {
			return message{}, err
		}
		switch received.Type {
		case "pong":
		case "ping":
			if err := s.send(ctx, []byte(`{"type":"pong"}`)); err != nil {
				return message{}, err
			}
		default:
			return received, nil
		}
	}
}

func (s *socket) listen(listening bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listening, s.silences = listening, 0
}

// beat pings the subgraph, and drops a connection on which two pings in a row had no answer.
func (s *socket) beat() {
	s.mu.Lock()
	if s.listening {
		s.silences++
	}
	dead := s.silences > 2
	if !dead && !s.closed {
		s.heartbeat.Reset(s.interval)
	}
	s.mu.Unlock()
	if dead {
		_ = s.conn.CloseNow()
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*s.interval)
	defer cancel()
	_ = s.send(ctx, []byte(`{"type":"ping"}`)) // a failure closes the connection, which the read reports
}

// close does not wait for a closing handshake: the protocol lets a client end by disconnecting.
func (s *socket) close() {
	s.mu.Lock()
	s.closed = true
	s.heartbeat.Stop()
	s.mu.Unlock()
	_ = s.conn.CloseNow()
}
