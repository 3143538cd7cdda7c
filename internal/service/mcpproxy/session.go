package mcpproxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// mostInFlight bounds a session's requests, and floodRate the messages a second that a server may send unasked.
	mostInFlight, floodRate = 256, 5000
	// answerTime bounds a request that is no call and no stream.
	answerTime = 2 * time.Minute
)

// server is the way to an MCP server. What that sends goes to Session.receive.
type server interface {
	// send returns once the message has gone. For a request it may last until the response has been received.
	send(ctx context.Context, m *Message, header http.Header) error
	close()
}

// Dial starts or reaches a server for a session.
type Dial func(*Session) (server, error)

// Sink takes messages for the client, and reports whether it could.
type Sink func(*Message) bool

// Session is one client's use of one server.
type Session struct {
	Gate
	server server
	// life ends with the session, and its cause says why.
	life context.Context
	end  context.CancelCauseFunc

	mu sync.Mutex
	// received has the client's requests that have no response yet, by the client's id, and sent those that the server has, by its id.
	received map[string]*exchange
	sent     map[string]*exchange
	inFlight int
	// aside takes what belongs to no request. It may be nil.
	aside Sink
	// tools is nil until the list has been read, and once the server says that it has changed.
	tools map[string]standing
	// paused has the calls whose server has asked for more input.
	paused     map[string]string
	usedAt     time.Time
	floodSince time.Time
	flood      int
}

// exchange is a request on its way.
type exchange struct {
	request *Message
	header  http.Header
	sink    Sink
	since   time.Time
	// ctx ends when the client cancels, and heard also when it stops listening.
	ctx, heard context.Context
	cancel     context.CancelFunc
	progress   string
	response   chan *Message
}

// Open begins a session.
func Open(gate Gate, dial Dial) (*Session, error) {
	s := &Session{Gate: gate, received: map[string]*exchange{}, sent: map[string]*exchange{}, paused: map[string]string{}, usedAt: time.Now()}
	s.life, s.end = context.WithCancelCause(context.Background())
	var err error
	if s.server, err = dial(s); err != nil {
		return nil, fmt.Errorf("the server %s cannot be started: %w", gate.Server, err)
	}
	return s, nil
}

// Close ends the session, and the server's process if it has one.
func (s *Session) Close() {
	s.end(errors.New("the session has ended"))
	s.server.close()
}

func (s *Session) fail(why any) { s.end(fmt.Errorf("the server %s failed: %v", s.Server, why)) }

// accept takes a client's message. For a request it returns the work that answers it; whatever else it passes on at once.
// The client listens for as long as heard lasts. If bound is set, its leaving also cancels.
func (s *Session) accept(heard context.Context, bound bool, m *Message, header http.Header, sink Sink) (work func()) {
	s.mu.Lock()
	s.usedAt = time.Now()
	if !m.isRequest() {
		cancelled := s.received[keyOf(objectOf(m.Params)["requestId"])]
		s.mu.Unlock()
		switch {
		case m.Method == methodCancelled && cancelled != nil:
			cancelled.cancel()
		case m.Method == "" || (strings.HasPrefix(m.Method, "notifications/") && m.Method != methodCancelled):
			ctx, cancel := context.WithTimeout(s.life, answerTime)
			defer cancel()
			_ = s.server.send(ctx, m, header) // the next request will show what is wrong
		}
		return func() {}
	}
	defer s.mu.Unlock()
	if s.inFlight >= mostInFlight {
		return func() {
			sink(failure(m.ID, codeInternal, fmt.Sprint("a session may have ", mostInFlight, " requests at once")))
		}
	}
	x := &exchange{request: m, header: header, sink: sink, since: time.Now(), progress: keyOf(m.meta()["progressToken"])}
	x.ctx, x.cancel = context.WithCancel(s.life)
	var leave context.CancelFunc
	x.heard, leave = context.WithCancel(x.ctx)
	if bound {
		leave = x.cancel
	}
	s.received[keyOf(m.ID)], s.inFlight = x, s.inFlight+1
	return func() {
		defer context.AfterFunc(heard, leave)()
		defer s.forget(x)
		s.answer(x)
	}
}

func (s *Session) forget(x *exchange) {
	x.cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inFlight, s.usedAt = s.inFlight-1, time.Now(); s.received[keyOf(x.request.ID)] == x {
		delete(s.received, keyOf(x.request.ID))
	}
}

// reply sends the response, unless the client has cancelled.
func (s *Session) reply(x *exchange, response *Message) {
	if response.ID = x.request.ID; x.ctx.Err() == nil || s.life.Err() != nil {
		x.sink(response)
	}
}

func (s *Session) answer(x *exchange) {
	var response *Message
	var err error
	switch method := x.request.Method; {
	case method == methodCall:
		s.call(x)
		return
	case method == methodList:
		response, _, err = s.list(x)
	case strings.HasPrefix(strings.ToLower(strings.TrimSpace(method)), "tools/"):
		err = fmt.Errorf("there is no method %q", method)
	case method == "subscriptions/listen" || method == "tasks/result":
		response, err = s.ask(x.heard, x, x.request)
	default:
		ctx, cancel := s.within(x.ctx, answerTime)
		defer cancel()
		response, err = s.ask(ctx, x, x.request)
	}
	if err != nil {
		response = failure(nil, codeInternal, err)
	}
	s.reply(x, response)
}

func (s *Session) within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the server %s did not answer within %s", s.Server, limit))
}

// ask sends the server a request on behalf of an exchange, and returns its response.
func (s *Session) ask(ctx context.Context, of *exchange, request *Message) (*Message, error) {
	x, m := *of, *request
	x.response = make(chan *Message, 1)
	s.mu.Lock()
	if m.ID == nil || s.sent[keyOf(m.ID)] != nil { // clients with no session may use the same ids
		m.ID = encode(rand.Text())
	}
	s.sent[keyOf(m.ID)] = &x
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.sent, keyOf(m.ID))
	}()
	failed := make(chan error, 1)
	go func() {
		if err := s.server.send(ctx, &m, x.header); err != nil {
			failed <- err
		}
	}()
	var err error
	select {
	case response := <-x.response:
		return response, nil
	case err = <-failed:
	case <-ctx.Done():
	}
	if len(x.response) > 0 {
		return <-x.response, nil
	}
	if ctx.Err() == nil {
		return nil, fmt.Errorf("the server %s failed: %w", s.Server, err)
	}
	go func() {
		ctx, cancel := context.WithTimeout(s.life, answerTime)
		defer cancel()
		_ = s.server.send(ctx, notification(methodCancelled, object{"requestId": m.ID}), nil) // it may have gone
	}()
	return nil, context.Cause(ctx)
}

// receive takes what the server has sent. If it came in answer to an HTTP request, during is that one's id, and status the answer's.
func (s *Session) receive(text []byte, during string, status int) error {
	m, err := parse(text)
	s.mu.Lock()
	if m != nil && m.Method == "" {
		// A server that could not read a request answers it with no id.
		if x := cmp.Or(s.sent[keyOf(m.ID)], s.sent[during]); x != nil && len(x.response) == 0 {
			m.status = status
			x.response <- m
			s.mu.Unlock()
			return nil
		}
	}
	if now := time.Now(); now.Sub(s.floodSince) > time.Second {
		s.floodSince, s.flood = now, 0
	}
	if s.flood += 1 + len(text)/(MostBytes/floodRate*4); s.flood > floodRate {
		s.mu.Unlock()
		return errors.New("it floods its output")
	}
	var sinks []Sink
	if err == nil && m.Method != "" { // many servers print a greeting or a log among their messages
		sinks = s.route(m, during)
	}
	s.mu.Unlock()
	for _, sink := range sinks {
		if sink != nil && sink(m) {
			break
		}
	}
	return nil
}

// route returns the ways to the client for a server's own message, the best first.
func (s *Session) route(m *Message, during string) (sinks []Sink) {
	if m.Method == "notifications/tools/list_changed" {
		s.tools = nil
	}
	token := keyOf(objectOf(m.Params)["progressToken"])
	own := cmp.Or(s.sent[during], s.sent[keyOf(m.meta()["io.modelcontextprotocol/subscriptionId"])])
	for _, x := range slices.SortedFunc(maps.Values(s.sent), func(a, b *exchange) int { return b.since.Compare(a.since) }) {
		if sinks = append(sinks, x.sink); own == nil && token != "" && x.progress == token {
			own = x
		}
	}
	switch {
	case own != nil:
		return []Sink{own.sink, s.aside}
	case m.isRequest() || m.Method == "notifications/message":
		return append(sinks, s.aside)
	}
	return append([]Sink{s.aside}, sinks...)
}
