package upstream

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
)

// FuzzReadResponse checks that a response which both readers accept means the same to both.
func FuzzReadResponse(f *testing.F) {
	f.Add("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}")
	f.Add("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\nA: b\r\n\r\n")
	f.Add("HTTP/1.0 502 Bad Gateway\nConnection: close\n\n<html>")
	f.Add("HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		head, body, err := readResponse(bufio.NewReaderSize(strings.NewReader(text), 16), nil, 1000)
		if err != nil {
			return
		}
		response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(text)), nil)
		if err != nil {
			return
		}
		defer func() { _ = response.Body.Close() }()
		want, err := io.ReadAll(response.Body)
		if err == nil && response.StatusCode >= http.StatusOK && (head.status != response.StatusCode || !bytes.Equal(body, want)) {
			t.Errorf("got %d %q, net/http got %d %q", head.status, body, response.StatusCode, want)
		}
	})
}

// BenchmarkFetch includes the cost of the server, which is the same for both.
func BenchmarkFetch(b *testing.B) {
	for _, name := range []string{"direct", "standard"} {
		b.Run(name, func(b *testing.B) {
			remote := remoteOf(b, reply(200, `{"data":"`+strings.Repeat("x", 1500)+`"}`))
			if name == "standard" {
				remote.direct = nil
			}
			call := callBy("acme", ast.Query)
			call.QueryJSON = []byte(`"{a}"`)
			var response []byte
			b.ReportAllocs()
			for b.Loop() {
				var err error
				if response, err = remote.Fetch(b.Context(), call, response[:0]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
