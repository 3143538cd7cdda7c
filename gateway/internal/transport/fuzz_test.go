package transport

import (
	"net/http"
	"testing"
)

func FuzzAccept(f *testing.F) {
	f.Add(`multipart/mixed;deferSpec=20220824;q=0.5, text/event-stream, application/json;q="1"`)
	f.Add(`multipart/mixed; subscriptionSpec="1.0"; incrementalSpec=v0.2, gzip;q=0`)
	f.Fuzz(func(t *testing.T, value string) {
		header := func(value string) http.Header { return http.Header{"Accept": {value}, "Accept-Encoding": {value}} }
		plain, padded := header(value+",x/y"), header("x/y , "+value+",x/y")
		if parseAccept(plain) != parseAccept(padded) || acceptsGzip(plain) != acceptsGzip(padded) {
			t.Errorf("an unknown entry changes what %q accepts", value)
		}
	})
}
