package gqltest

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"testing"
	"time"
)

// patience only bounds how long a failing test hangs.
const patience = time.Minute

// Stream is the responses of a subscription. If it fails, the last has the errors.
type Stream struct {
	t      testing.TB
	events chan []byte
	stop   context.CancelFunc
}

// NewStream runs subscribe until it returns, the stream is closed, or the test ends.
func NewStream(t testing.TB, subscribe func(ctx context.Context, emit func([]byte) error)) *Stream {
	ctx, stop := context.WithCancel(context.Background())
	s := &Stream{t: t, events: make(chan []byte), stop: stop}
	go func() {
		defer close(s.events)
		subscribe(ctx, func(event []byte) error {
			select {
			case s.events <- bytes.Clone(event):
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	t.Cleanup(s.Close)
	return s
}

// Close unsubscribes, and waits for that to take effect.
func (s *Stream) Close() {
	s.stop()
	for range s.events {
	}
}

func (s *Stream) receive() *Response {
	s.t.Helper()
	select {
	case event, ok := <-s.events:
		if !ok {
			return nil
		}
		return Parse(s.t, event)
	case <-time.After(patience):
		s.t.Fatal("the subscription neither sent an event nor ended")
		return nil
	}
}

// Next waits for a response, and stops the test if the stream ends first.
func (s *Stream) Next() *Response {
	s.t.Helper()
	response := s.receive()
	if response == nil {
		s.t.Fatal("the subscription ended early")
	}
	return response
}

// All yields each response up to the stream's end.
func (s *Stream) All() iter.Seq[*Response] {
	return func(yield func(*Response) bool) {
		s.t.Helper()
		for response := s.receive(); response != nil && yield(response); {
			response = s.receive()
		}
	}
}

// Rest returns every response up to the stream's end.
func (s *Stream) Rest() []*Response {
	s.t.Helper()
	return slices.Collect(s.All())
}
