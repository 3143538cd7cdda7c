//go:build !linux

package server

import "net"

func refuseNew(net.Listener) bool { return false }
