package transport

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const subprotocol = "graphql-transport-ws"

// The close codes of graphql-transport-ws.
const (
	closeBadRequest    websocket.StatusCode = 4400
	closeUnauthorized  websocket.StatusCode = 4401
	closeForbidden     websocket.StatusCode = 4403
	closeSubprotocol   websocket.StatusCode = 4406
	closeInitTimeout   websocket.StatusCode = 4408
	closeDuplicateID   websocket.StatusCode = 4409
	closeDuplicateInit websocket.StatusCode = 4429
)

// maxCloseReason is what a close frame has room for.
const maxCloseReason = 123

// socket is one WebSocket. It costs a goroutine, and one more for each operation.
type socket struct {
	// Conn is the connection under ws: its deadlines are cheaper than a context a message.
	net.Conn
	ws     *websocket.Conn
	server *Server
	out    *outbox
	// ctx ends with the connection, and ends every operation.
	ctx    context.Context
	cancel context.CancelFunc

	// These belong to the reading goroutine, and do not change once acknowledged is set.
	header       http.Header
	identity     *wire.Identity
	acknowledged bool
	// stopTimer stops the wait for connection_init, or later for the token's expiry.
	stopTimer func() bool

	mu         sync.Mutex
	operations map[string]*socketOperation
	closing    bool
	running    sync.WaitGroup
}

// hijackRecorder notes the connection that the WebSocket library takes over, and gives it smaller
// buffers than net/http's: a socket lives long, and its client says little.
type hijackRecorder struct {
	http.ResponseWriter
	conn net.Conn
}

func (h *hijackRecorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	const readBuffer, writeBuffer = 256, 2048
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.conn = conn
	// The library keeps only what the reader has in its buffer, and then reads conn itself.
	early := buffered.Reader.Buffered()
	reader := bufio.NewReaderSize(buffered.Reader, max(early, readBuffer))
	_, err = reader.Peek(early)
	return conn, bufio.NewReadWriter(reader, bufio.NewWriterSize(conn, writeBuffer)), err
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	recorder := &hijackRecorder{ResponseWriter: w}
	// The origin was checked with that of every other request.
	ws, err := websocket.Accept(recorder, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered
	}
	ws.SetReadLimit(-1) // readMessage has its own, which names the setting

	k := &socket{Conn: recorder.conn, ws: ws, server: s, header: r.Header, operations: map[string]*socketOperation{}}
	k.ctx, k.cancel = context.WithCancel(context.WithoutCancel(r.Context()))
	k.out = s.newOutbox(k)
	// Returning frees the request, the response and the deep stack that net/http has for them.
	counted := s.enter()
	go func() {
		if counted {
			defer s.active.Done()
		}
		k.serve()
	}()
}

// serve reads the client's messages until the connection ends.
func (k *socket) serve() {
	s := k.server
	s.telemetry.sockets.add(k.ctx, 1)
	defer s.telemetry.sockets.add(k.ctx, -1)

	k.stopTimer = time.AfterFunc(s.options.timing.initialise, func() {
		k.reject(closeInitTimeout, "Connection initialisation timeout")
	}).Stop
	defer context.AfterFunc(s.stopping, func() { k.finish(websocket.StatusServiceRestart, errRestarting.Error()) })()
	defer context.AfterFunc(s.aborted, k.drop)()
	defer k.tearDown()

	if k.ws.Subprotocol() == "" {
		k.reject(closeSubprotocol, "Subprotocol not acceptable: use "+subprotocol)
	}
	for {
		message, err := k.readMessage()
		if err != nil {
			return
		}
		// A closing socket is still read, for the client's half of the closing handshake.
		if !k.isClosing() {
			k.handle(message)
		}
	}
}

func (k *socket) readMessage() ([]byte, error) {
	_, reader, err := k.ws.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	limit, setting := k.server.options.Limits.BodyBytes, "body_bytes"
	if !k.acknowledged {
		limit, setting = k.server.options.Limits.HeaderBytes, "header_bytes"
	}
	message, err := io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	if len(message) > limit {
		k.reject(websocket.StatusMessageTooBig, exceeded(0, wire.CodeLimitExceeded+": the message's size", setting, limit).Error())
		_, err = io.Copy(io.Discard, reader)
		return nil, err
	}
	return message, err
}

func (k *socket) send(message []byte, _ bool) error {
	return k.ws.Write(context.Background(), websocket.MessageText, message)
}

func (k *socket) drop() {
	k.cancel()
	_ = k.Close() // it may be closed already
}

func (k *socket) isClosing() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.closing
}

// finish ends the subscriptions, lets queries and mutations answer, and then closes the socket.
// It does not wait for that.
func (k *socket) finish(code websocket.StatusCode, reason string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closing {
		return
	}
	k.closing = true
	for _, operation := range k.operations {
		if operation.streaming {
			operation.cancel()
		}
	}
	go func() {
		k.running.Wait()
		k.out.hurry()
		k.out.close(nil)
		_ = k.SetDeadline(time.Now().Add(k.server.options.timing.farewell))
		_ = k.ws.Close(code, strings.ToValidUTF8(reason[:min(len(reason), maxCloseReason)], "")) // the client may have left
	}()
}

// reject closes the socket of a client that broke the protocol, and cancels all that it runs.
func (k *socket) reject(code websocket.StatusCode, reason string) {
	k.finish(code, reason)
	k.cancel()
}

func (k *socket) tearDown() {
	k.mu.Lock()
	k.closing = true
	k.mu.Unlock()
	k.stopTimer()
	k.drop()
	k.running.Wait()
	k.out.close(nil)
	_ = k.ws.CloseNow() // only frees the library's buffers by now
}
