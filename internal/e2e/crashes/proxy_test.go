package crashes_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/nettest"
)

// proxy stands before a subgraph. It passes each request on, and then its fault spoils the answer,
// so a mutation that fails has been applied.
type proxy struct {
	t               *testing.T
	address, target string
	server          *http.Server

	mu       sync.Mutex
	spoil    spoiler
	requests [][]byte
}

// spoiler answers a request, given what the subgraph said to it.
type spoiler func(w http.ResponseWriter, r *http.Request, answer []byte)

func startProxy(t *testing.T, target string) *proxy {
	p := &proxy{t: t, address: nettest.AnyPort, target: target}
	p.become(relay)
	t.Cleanup(func() { p.become(nil) })
	return p
}

// become changes the proxy's behaviour. With nil, it refuses connections.
func (p *proxy) become(spoil spoiler) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.spoil == nil && spoil != nil:
		listener, server := nettest.Listen(p.t, p.address), &http.Server{Handler: p}
		p.address, p.server = listener.Addr().String(), server
		go func() { _ = server.Serve(listener) }() // ends when it is closed
	case p.spoil != nil && spoil == nil:
		_ = p.server.Close()
	}
	p.spoil = spoil
}

// count returns how many requests have held that text.
func (p *proxy) count(text string) (count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, request := range p.requests {
		if bytes.Contains(request, []byte(text)) {
			count++
		}
	}
	return count
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	p.mu.Lock()
	spoil := p.spoil
	p.requests = append(p.requests, body)
	p.mu.Unlock()
	var answer []byte
	if err == nil {
		answer, err = p.forward(r, body)
	}
	if err != nil || spoil == nil {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	spoil(w, r, answer)
}

func (p *proxy) forward(r *http.Request, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(context.WithoutCancel(r.Context()), r.Method, p.target+r.URL.Path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = r.Header.Clone()
	request.Header.Del("Accept-Encoding")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}

func relay(w http.ResponseWriter, _ *http.Request, answer []byte) { _, _ = w.Write(answer) }

func hang(_ http.ResponseWriter, r *http.Request, _ []byte) { <-r.Context().Done() }

func reset(w http.ResponseWriter, _ *http.Request, _ []byte) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = conn.(*net.TCPConn).SetLinger(0) // so that closing sends RST
		_ = conn.Close()
	}
}

// midway sends half of the answer, and then fails.
func midway(fail spoiler) spoiler {
	return func(w http.ResponseWriter, r *http.Request, answer []byte) {
		w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
		relay(w, r, answer[:len(answer)/2])
		_ = http.NewResponseController(w).Flush()
		fail(w, r, nil)
	}
}

func badGateway(w http.ResponseWriter, r *http.Request, _ []byte) {
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(http.StatusBadGateway)
	relay(w, r, []byte("<html><body><h1>502 Bad Gateway</h1></body></html>"))
}

// cutOff ends the JSON at its first closing brace, so that it begins and ends as a whole one does.
func cutOff(w http.ResponseWriter, r *http.Request, answer []byte) {
	relay(w, r, answer[:bytes.IndexByte(answer, '}')+1])
}

// dropEntity leaves out the first of the _entities, so that each of the others is in another's place.
func dropEntity(w http.ResponseWriter, r *http.Request, answer []byte) {
	var parsed struct {
		Data map[string][]json.RawMessage `json:"data"`
	}
	if json.Unmarshal(answer, &parsed) == nil { // no other root field is a list
		for name, entities := range parsed.Data {
			parsed.Data[name] = entities[1:]
		}
		answer, _ = json.Marshal(parsed) // it was just parsed
	}
	relay(w, r, answer)
}
