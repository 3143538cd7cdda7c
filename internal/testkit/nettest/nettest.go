// Package nettest gives tests ports on loopback.
package nettest

import (
	"net"
	"testing"
)

// AnyPort is the address for a listener on a free port.
const AnyPort = "127.0.0.1:0"

// Listen listens until the test ends, unless the listener is closed sooner.
func Listen(t testing.TB, address string) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// FreeAddress is for a program that cannot be given a listener, and would not say which port 0 became.
func FreeAddress(t testing.TB) *net.TCPAddr {
	t.Helper()
	listener := Listen(t, AnyPort)
	_ = listener.Close()
	return listener.Addr().(*net.TCPAddr)
}
