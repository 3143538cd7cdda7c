package mcpproxy

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"
)

// partingTime is how long the requests of a client that has closed its output may still take.
const partingTime = 5 * time.Second

// ServeStdio is the door for one client on standard input and output. It returns when either side has left.
func ServeStdio(ctx context.Context, gate Gate, dial Dial, in io.Reader, out io.Writer) error {
	var writing sync.Mutex
	sink := func(m *Message) bool {
		writing.Lock()
		defer writing.Unlock()
		_, err := out.Write(append(encode(m), '\n'))
		return err == nil
	}
	s, err := Open(gate, func(s *Session) (server, error) {
		s.aside = sink
		return dial(s)
	})
	if err != nil {
		return err
	}
	read := make(chan error, 1)
	go func() {
		read <- eachLine(in, func(line []byte) error {
			m, err := parse(line)
			switch {
			case len(bytes.TrimSpace(line)) == 0:
			case err != nil:
				sink(failure(nil, codeParse, err))
			case m.Method == methodInitialize: // which a script may not wait for
				s.accept(ctx, true, m, nil, sink)()
			default:
				go s.accept(ctx, true, m, nil, sink)()
			}
			return nil
		})
	}()
	select {
	case err = <-read:
		s.settle(partingTime)
	case <-s.life.Done():
		err = context.Cause(s.life)
	case <-ctx.Done():
	}
	s.Close()
	s.settle(partingTime)
	return err
}

// settle waits a while for the requests that are in flight, and for their records.
func (s *Session) settle(most time.Duration) {
	for deadline := time.Now().Add(most); s.idleSince().IsZero() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
}

// idleSince is zero while a request is in flight.
func (s *Session) idleSince() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inFlight > 0 {
		return time.Time{}
	}
	return s.usedAt
}
