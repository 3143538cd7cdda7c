package transport

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

// textFrame is a client's WebSocket frame, masked with zeros.
func textFrame(text string) string {
	return string(append(binary.BigEndian.AppendUint16([]byte{0x81, 0x80 | 126}, uint16(len(text))), 0, 0, 0, 0)) + text
}

func inUse() float64 {
	runtime.GC()
	runtime.GC() // stacks shrink by half in each
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapInuse + stats.StackInuse)
}

// BenchmarkSubscribers reports the memory and goroutines of 5,000 subscribers, of which one in
// twenty is stalled with a full outbox. The clients are bare sockets, so as to add little.
func BenchmarkSubscribers(b *testing.B) {
	const subscribers = 5000
	openings := map[string]func(tenant string) string{
		"websocket": func(tenant string) string {
			return "GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" +
				"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: " + subprotocol + "\r\n\r\n" +
				textFrame(initWith("Bearer "+tenant)) + textFrame(subscribeMessage("1", aSubscription))
		},
		"sse": func(tenant string) string {
			return fmt.Sprintf("GET /?query=subscription{tick} HTTP/1.1\r\nHost: a\r\nAccept: text/event-stream\r\nAuthorization: Bearer %s\r\n\r\n", tenant)
		},
	}
	event := []byte(`{"data":"` + strings.Repeat("x", 16<<10) + `"}`)
	for protocol, opening := range openings {
		b.Run(protocol, func(b *testing.B) {
			settled := make(chan struct{}, subscribers)
			f := serve(b, &wiretest.Engine{Subscribe: func(ctx context.Context, request *wire.Request, emit func([]byte) error) error {
				err := emit([]byte(wiretest.Tick(1)))
				for err == nil && request.Identity.Tenant == "stalled" {
					err = emit(event)
				}
				settled <- struct{}{}
				return wiretest.Idle(ctx)
			}}, func(o *Options) { o.timing.stall = time.Second })
			for b.Loop() {
				memory, goroutines := inUse(), runtime.NumGoroutine()
				conns := make([]net.Conn, subscribers)
				for i := range conns {
					tenant := "acme"
					if i%20 == 0 {
						tenant = "stalled"
					}
					conns[i] = dialAndSend(b, f, opening(tenant))
				}
				for range conns {
					receive(b, settled)
				}
				b.ReportMetric((inUse()-memory)/(1<<20), "MiB")
				b.ReportMetric(float64(runtime.NumGoroutine()-goroutines), "goroutines")
				for _, conn := range conns {
					_ = conn.Close()
				}
				f.awaitLoad(b, func(l *load) bool { return l.subscriptions == 0 })
			}
		})
	}
}
