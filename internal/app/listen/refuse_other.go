//go:build !linux

package listen

import "net"

func refuseNew(net.Listener) bool { return false }
