package mcpproxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	resumeHeader  = "Last-Event-Id"
	eventStream   = "text/event-stream"
)

// A redirect could take the server's token elsewhere.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// remote is a server that speaks Streamable HTTP.
type remote struct {
	session *Session
	url     string
	token   func() (string, error)

	mu          sync.Mutex
	id, version string
}

// Remote returns the way to a server at a URL. token gives its bearer token, which may be empty.
func Remote(address string, token func() (string, error)) Dial {
	return func(s *Session) (server, error) { return &remote{session: s, url: address, token: token}, nil }
}

func (r *remote) do(ctx context.Context, method string, m *Message, header http.Header) (*http.Response, error) {
	var body []byte
	if m != nil {
		body = encode(m)
	}
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, r.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, values := range header { // the protocol's own, and never the caller's token
		if strings.HasPrefix(name, "Mcp-") && name != sessionHeader && len(values) > 0 {
			request.Header[name] = values
		}
	}
	r.mu.Lock()
	own := map[string]string{sessionHeader: r.id, versionHeader: r.version, "Content-Type": "application/json", "Accept": "application/json, " + eventStream}
	r.mu.Unlock()
	if m != nil && m.meta()[metaVersion] != nil && request.Header.Get("Mcp-Method") == "" {
		own[versionHeader], own["Mcp-Method"] = m.meta().text(metaVersion), m.Method
	}
	if method == http.MethodGet {
		own[resumeHeader] = header.Get(resumeHeader)
	}
	if token != "" {
		own["Authorization"] = "Bearer " + token
	}
	for name, value := range own {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // the URL may hold a secret
		err = failure.Err
	}
	return response, err
}

func (r *remote) send(ctx context.Context, m *Message, header http.Header) error {
	response, err := r.do(ctx, http.MethodPost, m, header)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	r.mu.Lock()
	lost := response.StatusCode == http.StatusNotFound && r.id != ""
	if m.Method == methodInitialize {
		r.id = response.Header.Get(sessionHeader)
	}
	r.mu.Unlock()
	if lost {
		r.session.fail("it has ended the session")
	}
	if m.Method == "notifications/initialized" {
		go r.listen()
	}
	if !m.isRequest() {
		return nil
	}
	errAnswered := errors.New("answered")
	var lastID string
	take := func(text []byte) error {
		answer, _ := parse(text) // receive counts what is no message
		if answer == nil || answer.Method != "" {
			return r.session.receive(text, keyOf(m.ID), response.StatusCode)
		}
		if m.Method == methodInitialize {
			r.mu.Lock()
			r.version = objectOf(answer.Result).text("protocolVersion")
			r.mu.Unlock()
		}
		return cmp.Or(r.session.receive(text, keyOf(m.ID), response.StatusCode), errAnswered)
	}
	// A server may end the stream of a long request, for the client to resume it.
	for err = read(response, &lastID, take); err == nil && lastID != ""; {
		sleep(ctx, time.Second)
		var offered bool
		if offered, err = r.follow(ctx, &lastID, take); !offered {
			break
		}
	}
	if errors.Is(err, errAnswered) {
		return nil
	}
	return cmp.Or(err, fmt.Errorf("it answered %s, with no response", response.Status))
}

func read(response *http.Response, lastID *string, f func([]byte) error) error {
	if strings.HasPrefix(response.Header.Get("Content-Type"), eventStream) {
		return eachEvent(response.Body, lastID, f)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, MostBytes+1))
	if len(text) > MostBytes {
		return errTooLarge
	}
	return cmp.Or(err, f(text))
}

// follow reads the stream that an event was of, or with no id the one for what belongs to no request.
func (r *remote) follow(ctx context.Context, lastID *string, f func([]byte) error) (offered bool, _ error) {
	response, err := r.do(ctx, http.MethodGet, nil, http.Header{resumeHeader: {*lastID}})
	if err != nil {
		return true, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), eventStream) {
		return false, nil
	}
	return true, eachEvent(response.Body, lastID, f)
}

// listen takes what the server sends outside any request, for as long as it offers that.
func (r *remote) listen() {
	var lastID string
	for ctx, offered := r.session.life, true; offered && ctx.Err() == nil; sleep(ctx, time.Second) {
		offered, _ = r.follow(ctx, &lastID, func(text []byte) error { return r.session.receive(text, "", 0) }) // after a failure it is opened again
	}
}

func (r *remote) close() {
	r.mu.Lock()
	has := r.id != ""
	r.mu.Unlock()
	if has {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		if response, err := r.do(ctx, http.MethodDelete, nil, nil); err == nil {
			_ = response.Body.Close()
		}
	}
}
