package transport

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

// bytesPerEvent bounds an outbox in bytes too: 128 KiB at the default limits.queued_events.
const bytesPerEvent = 128

var errStalled = errors.New("the client has stopped reading")

// link is the connection under an outbox.
type link interface {
	// send may hold a message back when more follow.
	send(message []byte, more bool) error
	SetWriteDeadline(deadline time.Time) error
	// drop ends the connection, after send has failed.
	drop()
}

// outbox queues one connection's messages. It has a goroutine only while it has something to send.
// A full outbox makes its writers wait, so a burst costs a client that reads nothing but time.
type outbox struct {
	link     link
	capacity int
	timing   *timing

	mu    sync.Mutex
	queue [][]byte
	bytes int
	// sending is set while pump runs, and hurried once the link's last deadline is fixed.
	sending, hurried bool
	// err is why no more messages are taken.
	err       error
	heartbeat *time.Timer
	// moved, if not nil, is closed at the next change.
	moved chan struct{}
}

func (s *Server) newOutbox(link link) *outbox {
	return &outbox{link: link, capacity: s.options.Limits.QueuedEvents, timing: &s.options.timing}
}

// post queues a message, even past the capacity. The outbox keeps the bytes and never changes them.
func (o *outbox) post(message []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.enqueue(message)
}

func (o *outbox) enqueue(message []byte) {
	if o.err != nil {
		return
	}
	o.queue = append(o.queue, message)
	o.bytes += len(message)
	if !o.sending {
		o.sending = true
		go o.pump()
	}
}

func (o *outbox) pump() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) > 0 {
		message := o.queue[0]
		o.queue[0], o.queue = nil, o.queue[1:]
		o.bytes -= len(message)
		more := len(o.queue) > 0
		if !o.hurried {
			_ = o.link.SetWriteDeadline(time.Now().Add(o.timing.write))
		}
		o.signal()

		o.mu.Unlock()
		err := o.link.send(message, more)
		o.mu.Lock()
		if err != nil {
			o.err, o.queue, o.bytes = err, nil, 0
			o.link.drop()
		}
	}
	o.queue, o.sending = nil, false
	o.signal()
}

func (o *outbox) signal() {
	if o.moved != nil {
		close(o.moved)
		o.moved = nil
	}
}

func (o *outbox) nextMove() <-chan struct{} {
	if o.moved == nil {
		o.moved = make(chan struct{})
	}
	return o.moved
}

// awaitRoom waits until the outbox is not full. It returns errStalled when nothing moves for as
// long as patience; with zero patience it waits until the link fails.
func (o *outbox) awaitRoom(ctx context.Context, patience time.Duration) error {
	for ctx.Err() == nil {
		o.mu.Lock()
		if err := o.err; err != nil || len(o.queue) < o.capacity && o.bytes/bytesPerEvent < o.capacity {
			o.mu.Unlock()
			return err
		}
		moved := o.nextMove()
		o.mu.Unlock()

		var stalled <-chan time.Time
		if patience > 0 {
			stalled = time.After(patience)
		}
		select {
		case <-moved:
		case <-ctx.Done():
		case <-stalled:
			return errStalled
		}
	}
	return ctx.Err()
}

// keepAlive sends message at intervals, so that proxies keep a quiet connection open.
func (o *outbox) keepAlive(message []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.heartbeat = time.AfterFunc(o.timing.heartbeat, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.err != nil {
			return
		}
		if !o.sending {
			o.enqueue(message)
		}
		o.heartbeat.Reset(o.timing.heartbeat)
	})
}

// hurry leaves the client only a short while more to take what is sent.
func (o *outbox) hurry() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.hurried {
		o.hurried = true
		_ = o.link.SetWriteDeadline(time.Now().Add(o.timing.farewell))
	}
}

// close queues last, unless it is nil, and returns when everything is sent or the link has failed.
// The link is not used afterwards.
func (o *outbox) close(last []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if last != nil {
		o.enqueue(last)
	}
	o.err = net.ErrClosed
	if o.heartbeat != nil {
		o.heartbeat.Stop()
	}
	for o.sending {
		moved := o.nextMove()
		o.mu.Unlock()
		<-moved
		o.mu.Lock()
	}
	o.hurried = true
}
