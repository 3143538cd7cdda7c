package tsql

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf16"
)

// Server is a mock that speaks just enough of SQL Server's protocol to log in and to end each request.
type Server struct {
	// Address is a .NET connection string for it.
	Address string
	// Logins counts the connections that have logged in.
	Logins atomic.Int64
}

// Packet is what a client sent: a login, or a request. Its Text is the printable part of its UTF-16.
type Packet struct {
	Login bool
	Text  string
}

// Reply is what the mock does with a packet. The zero value succeeds.
type Reply struct {
	Silent bool
	Error  int32
	// Value is the one cell of a result, if it is not empty.
	Value string
}

// Serve starts a mock on loopback, until the test ends.
func Serve(t testing.TB, reply func(Packet) Reply) *Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	s := &Server{Address: "Server=" + strings.Replace(listener.Addr().String(), ":", ",", 1) + ";Encrypt=disable;"}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			t.Cleanup(func() { _ = conn.Close() })
			go s.talk(conn, reply)
		}
	}()
	return s
}

// The kinds of packet, and the token that ends an answer.
const (
	transactionPacket = 14
	loginPacket       = 16
	preloginPacket    = 18
	done              = "\xfd\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
)

func (s *Server) talk(conn net.Conn, reply func(Packet) Reply) {
	for {
		var body []byte
		var header [8]byte
		for header[1]&1 == 0 {
			if _, err := io.ReadFull(conn, header[:]); err != nil {
				return
			}
			part := make([]byte, binary.BigEndian.Uint16(header[2:])-8)
			if _, err := io.ReadFull(conn, part); err != nil {
				return
			}
			body = append(body, part...)
		}
		// No encryption, and sign-in by Microsoft Entra ID is offered.
		answer := []byte("\x01\x00\x0b\x00\x01\x06\x00\x0c\x00\x01\xff\x02\x01")
		if header[0] != preloginPacket {
			text := bytes.Map(func(r rune) rune {
				if r < ' ' || r > '~' {
					return -1
				}
				return r
			}, body)
			r := reply(Packet{header[0] == loginPacket, string(text)})
			if r.Silent {
				continue
			}
			if answer = s.tokens(r, header[0] == loginPacket); header[0] == transactionPacket && r.Error == 0 {
				answer = append([]byte("\xe3\x0b\x00\x08\x08\x01\x00\x00\x00\x00\x00\x00\x00\x00"), answer...) // one has begun
			}
		}
		_, _ = conn.Write(append(append(binary.BigEndian.AppendUint16([]byte{4, 1}, uint16(len(answer)+8)), 0, 0, 1, 0), answer...)) // the next read fails too
	}
}

func (s *Server) tokens(r Reply, login bool) []byte {
	switch {
	case r.Error != 0:
		failure := binary.LittleEndian.AppendUint32([]byte("\xaa\x0e\x00"), uint32(r.Error))
		return append(failure, "\x01\x10\x00\x00\x00\x00\x00\x00\x00\x00\xfd\x02"+done[2:]...)
	case login:
		s.Logins.Add(1)
		return []byte("\xad\x0a\x00\x01\x74\x00\x00\x04\x00\x10\x00\x00\x00" + done)
	case r.Value == "":
		return []byte(done)
	}
	row := binary.LittleEndian.AppendUint16([]byte("\x81\x01\x00\x00\x00\x00\x00\x00\x00\xe7\x00\x01\x09\x04\xd0\x00\x34\x00\xd1"), uint16(2*len(r.Value)))
	for _, unit := range utf16.Encode([]rune(r.Value)) {
		row = binary.LittleEndian.AppendUint16(row, unit)
	}
	return append(row, done...)
}
