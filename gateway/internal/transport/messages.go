package transport

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

var (
	ackMessage  = []byte(`{"type":"connection_ack"}`)
	pingMessage = []byte(`{"type":"ping"}`)
	pongMessage = []byte(`{"type":"pong"}`)
)

// socketOperation is an operation that a socket's client has not yet seen the end of.
type socketOperation struct {
	id string
	// head starts each of its messages, up to the value of "type".
	head   string
	cancel context.CancelFunc
	// streaming is guarded by the socket's mutex.
	streaming bool
}

func (o *socketOperation) failure(refusal *wire.Refusal) []byte {
	return enclose(o.head+`"error","payload":`, errorList(refusal), "}")
}

// handle acts on one graphql-transport-ws message from the client.
func (k *socket) handle(message []byte) {
	if checkJSON(message) != nil {
		k.reject(closeBadRequest, "Invalid message: not JSON")
		return
	}
	var kind string
	var id, payload []byte
	for name, value := range members(message) {
		switch {
		case string(name) == "type" && isString(value):
			kind = unquote(value)
		case string(name) == "id" && isString(value) && len(value) > len(`""`):
			id = value
		case string(name) == "payload" && !isAbsent(value):
			payload = value
		}
	}
	switch {
	case payload != nil && !isObject(payload):
		k.reject(closeBadRequest, `Invalid message: "payload" must be an object`)
	case id == nil && (kind == "subscribe" || kind == "complete"):
		k.reject(closeBadRequest, `Invalid message: "id" must be a string that is not empty`)
	case kind == "connection_init":
		k.initialise(payload)
	case kind == "subscribe":
		k.subscribe(id, payload)
	case kind == "complete":
		k.complete(unquote(id))
	case kind == "ping":
		k.reply(pongMessage)
	case kind != "pong":
		k.reject(closeBadRequest, `Invalid message: unknown "type" `+kind)
	}
}

// reply holds up the reading of a client that does not read its own answers.
func (k *socket) reply(message []byte) {
	if k.out.awaitRoom(k.ctx, 0) == nil {
		k.out.post(message)
	}
}

func (k *socket) initialise(payload []byte) {
	if k.acknowledged {
		k.reject(closeDuplicateInit, "Too many initialisation requests")
		return
	}
	k.stopTimer()
	k.header = k.header.Clone()
	// Some clients nest the token under "headers".
	if authorization := cmp.Or(authorizationIn(payload), authorizationIn(member(payload, "headers"))); authorization != "" {
		k.header.Set("Authorization", authorization)
	}
	ctx, cancel := context.WithTimeout(k.ctx, k.server.options.Limits.Time)
	defer cancel()
	identity, refusal := k.server.authenticate(ctx, k.header)
	switch {
	case refusal == nil:
		k.identity, k.acknowledged = identity, true
		k.out.post(ackMessage)
		k.out.keepAlive(pingMessage)
		k.stopTimer = onExpiry(identity, func() { k.finish(closeForbidden, errExpired.Error()) })
	case refusal.Status >= http.StatusInternalServerError:
		k.reject(websocket.StatusTryAgainLater, refusal.Error())
	default:
		k.reject(closeForbidden, refusal.Error())
	}
}

func authorizationIn(object []byte) string {
	for name, value := range members(object) {
		if bytes.EqualFold(name, []byte("authorization")) && isString(value) {
			return strings.TrimSpace(unquote(value))
		}
	}
	return ""
}

func (k *socket) subscribe(quotedID, payload []byte) {
	if !k.acknowledged {
		k.reject(closeUnauthorized, "Unauthorized")
		return
	}
	request := params{Request: wire.Request{Header: k.header, Identity: k.identity}}
	if refusal := request.decodeObject(payload); refusal != nil {
		k.reject(closeBadRequest, "Invalid message: "+refusal.Error())
		return
	}
	operation := &socketOperation{id: unquote(quotedID), head: `{"id":` + string(quotedID) + `,"type":`}
	limit := k.server.options.Limits.SocketSubscriptions

	k.mu.Lock()
	duplicate, full := k.operations[operation.id] != nil, len(k.operations) >= limit
	if !duplicate && !full && !k.closing {
		var ctx context.Context
		ctx, operation.cancel = context.WithCancel(k.ctx)
		k.operations[operation.id] = operation
		k.running.Go(func() { k.operate(ctx, operation, request) })
	}
	k.mu.Unlock()

	if duplicate {
		k.reject(closeDuplicateID, "Subscriber for "+operation.id+" already exists")
	} else if full {
		k.reply(operation.failure(exceeded(0, "the number of this socket's subscriptions", "socket_subscriptions", limit)))
	}
}

func (k *socket) complete(id string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if operation := k.operations[id]; operation != nil {
		operation.cancel()
		delete(k.operations, id)
	}
}

// operate runs one operation to its end, and tells the client how it ended.
func (k *socket) operate(ctx context.Context, operation *socketOperation, request params) {
	defer operation.cancel()
	c := k.server.begin(ctx, k.header)
	c.params = request
	c.allowParts(wire.Parts2022)
	nextHead := operation.head + `"next","payload":`
	next := func(response []byte) []byte { return enclose(nextHead, response, "}") }

	var response []byte
	refusal := c.prepare(streamLane)
	if inParts, ok := c.operation.(wire.Parter); ok {
		refusal = c.runInParts(inParts, func(part []byte) error {
			err := k.out.awaitRoom(ctx, k.server.options.timing.stall)
			if err == nil {
				k.out.post(next(part))
			}
			return err
		})
	} else {
		if refusal == nil {
			response, refusal = c.run(nil)
		}
		c.end(response, refusal)
	}
	if refusal == nil && c.isSubscription() {
		k.markStreaming(operation)
		refusal = c.stream(ctx, k.out, next)
	}
	switch {
	case refusal == errRestarting:
		return // the close code says so, and makes the client subscribe again
	case refusal != nil && refusal.Status == http.StatusUnauthorized && (k.identity == nil || hasExpired(k.identity)):
		// The token is the socket's, so only a new socket can bring a better one.
		k.finish(closeForbidden, refusal.Error())
		return
	}

	// The id is free before the client hears of the end, since it may use it again at once.
	if k.out.awaitRoom(ctx, 0) != nil || !k.forget(operation) {
		return
	}
	if refusal != nil {
		k.out.post(operation.failure(refusal))
		return
	}
	if response != nil {
		k.out.post(next(response))
	}
	k.out.post([]byte(operation.head + `"complete"}`))
}

func (k *socket) markStreaming(operation *socketOperation) {
	k.mu.Lock()
	defer k.mu.Unlock()
	operation.streaming = true
	if k.closing {
		operation.cancel()
	}
}

// forget frees an operation's id, and reports whether the client still waits for it.
func (k *socket) forget(operation *socketOperation) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.operations[operation.id] != operation {
		return false
	}
	delete(k.operations, operation.id)
	return true
}
