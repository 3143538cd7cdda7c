package listen_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/app/listen"
	"github.com/rungraph/rungraph/internal/testkit/nettest"
)

// busyListener leaves its connections in the kernel's queue until it is free.
type busyListener struct {
	*net.TCPListener
	free chan struct{}
}

func (l busyListener) Accept() (net.Conn, error) {
	<-l.free
	return l.TCPListener.Accept()
}

func TestAConnectionIsEitherRefusedOrAnswered(t *testing.T) {
	listener := busyListener{nettest.Listen(t, nettest.AnyPort).(*net.TCPListener), make(chan struct{})}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s, done := &listen.Server{Config: listen.DefaultConfig(), Logger: slog.New(slog.DiscardHandler), Listener: listener}, make(chan error)
	go func() { done <- s.Run(ctx) }()

	var queued []net.Conn
	for {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if errors.Is(err, syscall.ECONNREFUSED) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = conn.Close() }()
		_, _ = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
		queued = append(queued, conn)
		stop()
		time.Sleep(time.Millisecond)
	}
	close(listener.free)
	for _, conn := range queued {
		if answer, err := io.ReadAll(conn); !strings.HasPrefix(string(answer), "HTTP/1.1 200") {
			t.Errorf("answer = %q, error %v", answer, err)
		}
	}
	if err := <-done; err != nil {
		t.Error(err)
	}
}
