package mcpproxy

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

// keepAlive is below the idle timeout of common proxies, and writeTime bounds a client that takes nothing.
const keepAlive, writeTime = 15 * time.Second, 30 * time.Second

// stream is one HTTP response. It is an event stream, unless it is only an error with a status of its own, or the client takes only JSON.
type stream struct {
	w http.ResponseWriter
	// sessionless gives an error the status that the protocol without sessions asks for.
	sessionless bool
	onlyJSON    bool

	mu             sync.Mutex
	begun, stopped bool
}

func (o *stream) write(contentType string, status int, text string) bool {
	control := http.NewResponseController(o.w)
	if o.stopped {
		return false
	}
	if !o.begun {
		o.w.Header().Set("Content-Type", contentType)
		o.w.Header().Set("Cache-Control", "no-cache")
		o.w.Header().Set("X-Accel-Buffering", "no")
		o.w.WriteHeader(status)
	}
	_ = control.SetWriteDeadline(time.Now().Add(writeTime)) // a writer with none needs none
	_, err := io.WriteString(o.w, text)
	o.begun, o.stopped = true, errors.Join(err, control.Flush()) != nil
	_ = control.SetWriteDeadline(time.Time{})
	return !o.stopped
}

// statuses is for the errors of a server that is a command: no such method, and the three of the protocol without sessions.
var statuses = map[string]int{"-32601": http.StatusNotFound, "-32020": http.StatusBadRequest, "-32021": http.StatusBadRequest, "-32022": http.StatusBadRequest}

func (o *stream) send(m *Message) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	status := http.StatusOK
	if o.sessionless && m.Error != nil {
		status = cmp.Or(m.status, statuses[string(objectOf(m.Error)["code"])], status)
	}
	switch {
	case !o.onlyJSON && (o.begun || status == http.StatusOK):
		return o.write(eventStream, status, "event: message\ndata: "+string(encode(m))+"\n\n")
	case m.Method != "":
		return false
	}
	defer func() { o.stopped = true }()
	return o.write("application/json", status, string(encode(m)))
}

func (o *stream) ping() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.onlyJSON {
		o.write(eventStream, http.StatusOK, ":\n\n")
	}
}

// serveStream answers a request, or with none sends what belongs to no request.
func serveStream(w http.ResponseWriter, r *http.Request, s *Session, m *Message, sessionless bool) {
	if m == nil && (r.Method != http.MethodGet || !strings.Contains(r.Header.Get("Accept"), eventStream)) {
		Refuse(w, http.StatusMethodNotAllowed, "send a message with POST, or listen with GET and Accept: "+eventStream)
		return
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{}) // the server's own would end the stream
	o, done := &stream{w: w, sessionless: sessionless, onlyJSON: !strings.Contains(r.Header.Get("Accept"), eventStream)}, s.life.Done()
	defer func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.stopped = true
	}()
	if m == nil {
		s.mu.Lock()
		s.aside = o.send
		s.mu.Unlock()
		o.ping()
	} else {
		answered := make(chan struct{})
		answer := sync.OnceFunc(func() { close(answered) })
		work := s.accept(r.Context(), sessionless, m, r.Header.Clone(), func(m *Message) bool {
			if m.Method == "" {
				defer answer()
			}
			return o.send(m)
		})
		go func() {
			defer answer()
			work()
		}()
		done = answered
	}
	for {
		select {
		case <-time.After(keepAlive):
			o.ping()
		case <-done:
			if m != nil {
				o.ping() // so that a request that was cancelled, and has no response, still gets a stream
			} else {
				s.settle(partingTime) // a client may give up at the end of this stream, before it has heard why
			}
			return
		case <-r.Context().Done():
			return
		}
	}
}
