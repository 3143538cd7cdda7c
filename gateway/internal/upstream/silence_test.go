package upstream

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

// muted is a connection that, once it is told to, drops what is written to it.
type muted struct {
	net.Conn
	mute *atomic.Bool
}

func (m muted) Write(data []byte) (int, error) {
	if m.mute.Load() {
		return len(data), nil
	}
	return m.Conn.Write(data)
}

func TestAnHTTP2ConnectionThatDiesInSilenceIsReplaced(t *testing.T) {
	defer func(usual time.Duration) { silence = usual }(silence)
	silence = 300 * time.Millisecond
	server := httptest.NewUnstartedServer(reply(http.StatusOK, `{"data":{}}`))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	remote := remoteAt(t, server.URL, func(o *Options) { o.Timeout, o.Retries = time.Minute, 3 })
	transport := remote.standard.Transport.(*http.Transport)
	transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	dialled := make(chan *atomic.Bool, 10)
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		m := muted{conn, new(atomic.Bool)}
		dialled <- m.mute
		return m, err
	}
	for range 2 {
		if _, err := remote.Fetch(t.Context(), callBy("acme", ast.Query), nil); err != nil || len(dialled) == 0 {
			t.Fatalf("no new connection answered: %v", err)
		}
		(<-dialled).Store(true)
	}
}
