package listen

import (
	"math"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// refuseNew has new connections refused, and reports whether it could. Closing the listener would
// also reset those that the kernel has set up and we have not yet accepted. Tied to an interface that
// does not exist, it matches no new handshake and keeps its queue. That needs Linux 5.7, or CAP_NET_RAW.
func refuseNew(listener net.Listener) (refused bool) {
	socket, ok := listener.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(fd uintptr) {
		refused = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_BINDTOIFINDEX, math.MaxInt32) == nil
	})
	return refused && err == nil
}
