package nettest

import (
	"net"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"
)

// Relay stands before a server, as the network before a managed database does.
type Relay struct {
	// URL is the server's, with the relay as its host.
	URL string

	paused sync.RWMutex
}

// NewRelay passes connections on to the host of a URL, and holds back each of its answers for a delay.
func NewRelay(t testing.TB, address string, delay time.Duration) *Relay {
	t.Helper()
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	listener, host := Listen(t, AnyPort), target.Host
	target.Host = listener.Addr().String()
	r := &Relay{URL: target.String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", host)
			if err != nil {
				_ = client.Close()
				continue
			}
			go r.carry(server, client, 0)
			go r.carry(client, server, delay)
		}
	}()
	return r
}

// Pause lets nothing through for that long, and closes nothing.
func (r *Relay) Pause(d time.Duration) {
	r.paused.Lock()
	defer r.paused.Unlock()
	time.Sleep(d)
}

// carry delays each packet from its own arrival, so a long answer takes no longer than a short one.
func (r *Relay) carry(to, from net.Conn, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 256)
	go func() {
		defer func() { _ = to.Close() }()
		for p := range packets {
			time.Sleep(time.Until(p.due))
			r.paused.RLock()
			_, _ = to.Write(p.data) // the other direction notices a connection that has ended
			r.paused.RUnlock()
		}
	}()
	defer close(packets)
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		packets <- packet{slices.Clone(buffer[:n]), time.Now().Add(delay)}
	}
}
