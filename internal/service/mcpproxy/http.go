package mcpproxy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/memory"
)

// Caller is whom a request to the HTTP door is from, and what it is for.
type Caller struct {
	// Key differs between any two callers that must not share a session.
	Tenant, Key string
	// Open is called when the request needs a new session.
	Open func() (*Session, error)
}

// Sessions is the door for clients on Streamable HTTP.
type Sessions struct {
	// Most is how many one tenant may have, and Idle how long one lasts without a request.
	Most int
	Idle time.Duration

	mu     sync.Mutex
	open   map[sessionKey]*Session
	closed bool
}

// sessionKey has no id for the session that serves a caller's clients of the protocol without sessions.
type sessionKey struct{ tenant, caller, id string }

// Refuse answers with a JSON-RPC error that belongs to no request.
func Refuse(w http.ResponseWriter, status int, why any) {
	respond(w, status, failure(nil, codeInternal, why))
}

func respond(w http.ResponseWriter, status int, m *Message) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(m)) // the client may have gone
}

// Serve answers one request of a caller.
func (all *Sessions) Serve(w http.ResponseWriter, r *http.Request, caller Caller, bodyBytes int) {
	key := sessionKey{caller.Tenant, caller.Key, r.Header.Get(sessionHeader)}
	var m *Message
	if r.Method == http.MethodPost {
		ctx, account := memory.Process().Open(r.Context())
		defer account.Close()
		text, err := io.ReadAll(account.Reader(ctx, http.MaxBytesReader(w, r.Body, int64(bodyBytes)), memory.PerByte))
		if _, large := errors.AsType[*http.MaxBytesError](err); large {
			Refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request's size exceeds the limit of %d (setting limits.body_bytes)", bodyBytes))
			return
		} else if err == nil {
			m, err = parse(text)
		}
		if err != nil {
			Refuse(w, http.StatusBadRequest, err)
			return
		}
	}
	sessionless := m != nil && (m.meta()[metaVersion] != nil || r.Header.Get(versionHeader) >= withoutSessions)
	switch named := r.Header.Get("Mcp-Method"); {
	case m != nil && named != m.Method && (named != "" || (m.isRequest() && r.Header.Get(versionHeader) >= withoutSessions)):
		respond(w, http.StatusBadRequest, failure(m.ID, codeHeaders, "the header Mcp-Method is not the request's method"))
		return
	case key.id != "":
	case m == nil:
		w.Header().Set("Allow", http.MethodPost)
		Refuse(w, http.StatusMethodNotAllowed, "without a session there is only POST")
		return
	case m.Method == methodInitialize && !sessionless:
		key.id = rand.Text()
	case !sessionless && m.isRequest():
		Refuse(w, http.StatusBadRequest, "the request needs an "+sessionHeader+"; send initialize first")
		return
	case !m.isRequest(): // with no session, it can be about nothing
		w.WriteHeader(http.StatusAccepted)
		return
	}
	s, status, err := all.find(key, caller, r.Header.Get(sessionHeader) == "")
	if err != nil {
		Refuse(w, status, err)
		return
	}
	if key.id != "" {
		w.Header().Set(sessionHeader, key.id)
	}
	switch {
	case r.Method == http.MethodDelete:
		all.endIf(func(other *Session) bool { return other == s })
		w.WriteHeader(http.StatusNoContent)
	case m != nil && !m.isRequest():
		s.accept(r.Context(), false, m, r.Header, nil)()
		w.WriteHeader(http.StatusAccepted)
	default:
		serveStream(w, r, s, m, key.id == "")
	}
}

func (all *Sessions) find(key sessionKey, caller Caller, mayOpen bool) (_ *Session, status int, _ error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.open[key]; s != nil && s.life.Err() == nil {
		return s, 0, nil
	} else if s != nil {
		delete(all.open, key)
		go s.Close()
	}
	count := 0
	for other := range all.open {
		if other.tenant == key.tenant {
			count++
		}
	}
	switch {
	case !mayOpen:
		return nil, http.StatusNotFound, errors.New("there is no such session; initialize again")
	case all.closed:
		return nil, http.StatusServiceUnavailable, errors.New("this server is shutting down")
	case count >= all.Most:
		return nil, http.StatusTooManyRequests, fmt.Errorf("the tenant has %d sessions (setting services.tools.mcp_sessions); end one, or try again", count)
	}
	s, err := caller.Open()
	if err != nil {
		return nil, http.StatusBadGateway, err
	}
	if all.open == nil {
		all.open = map[sessionKey]*Session{}
	}
	all.open[key] = s
	return s, 0, nil
}

func (all *Sessions) endIf(due func(*Session) bool) {
	var closing sync.WaitGroup
	all.mu.Lock()
	for key, s := range all.open {
		if due(s) {
			delete(all.open, key)
			closing.Go(s.Close)
		}
	}
	all.mu.Unlock()
	closing.Wait()
}

// Sweep ends the sessions that are idle, or whose server has failed.
func (all *Sessions) Sweep(context.Context) error {
	all.endIf(func(s *Session) bool {
		since := s.idleSince()
		return s.life.Err() != nil || (!since.IsZero() && time.Since(since) > all.Idle)
	})
	return nil
}

// Shutdown ends each session once its calls have, or at the end of ctx.
func (all *Sessions) Shutdown(ctx context.Context) {
	for left := true; left; {
		all.endIf(func(s *Session) bool { return ctx.Err() != nil || !s.isCalling() })
		all.mu.Lock()
		all.closed, left = true, len(all.open) > 0
		all.mu.Unlock()
		sleep(ctx, 20*time.Millisecond)
	}
}

func (s *Session) isCalling() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, x := range s.sent {
		if x.request.Method == methodCall {
			return true
		}
	}
	return false
}
