package transport

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/kernel/wire"
	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

func TestRequests(t *testing.T) {
	f := serve(t, &wiretest.Engine{Check: func(request *wire.Request) error {
		switch request.Query {
		case "{broken}":
			return errors.New("dial tcp 10.0.0.7")
		case "{panic}":
			panic("secret")
		}
		return nil
	}}, func(o *Options) {
		o.Limits.BodyBytes, o.Limits.HeaderBytes = 1000, 2000
		o.CORS.Origins = []string{"https://app.example.com:443", "https://*.preview.example.com:443"}
	})
	const modern, get = "application/graphql-response+json", http.MethodGet
	cases := map[string]struct {
		method, url, body string
		headers           headers
		status            int
		want              string
		wantHeaders       headers
	}{
		"post":              {body: aQuery, status: 200, want: `{"data":{"query":"{a}","tenant":"acme"}}`, wantHeaders: headers{"Content-Type": plainJSON[0]}},
		"modern media type": {body: aQuery, headers: headers{"Accept": modern + ", application/json;q=0.9"}, status: 200, wantHeaders: headers{"Content-Type": modernJSON[0]}},
		"weights decide":    {body: aQuery, headers: headers{"Accept": modern + ";q=0.5, application/json"}, status: 200, wantHeaders: headers{"Content-Type": plainJSON[0]}},
		"unacceptable":      {body: aQuery, headers: headers{"Accept": "text/html"}, status: 406},
		"digits unchanged":  {body: `{"query":"{a}","variables":{"n":9007199254740993.10}}`, status: 200, want: `{"n":9007199254740993.10}`},
		"escapes":           {body: `{ "qu\u0065ry" : "{a(s:\"\u00e9\ud83d\ude00\")}\n" }`, status: 200, want: `{a(s:\"é😀\")}\n`},
		"byte order mark":   {body: "\ufeff" + aQuery + "\r\n", status: 200, want: `"{a}"`},
		"nulls":             {body: `{"query":"{a}","variables":null,"operationName":null,"extensions":null}`, status: 200, want: `"{a}"`},
		"empty body":        {status: 400, want: "the body is empty"},
		"cut-off JSON":      {body: `{"query":`, status: 400, want: "ends early"},
		"UTF-16":            {body: "\xff\xfe{\x00}\x00", status: 400, want: "not UTF-8"},
		"batch":             {body: "[" + aQuery + "]", status: 400, want: "batches"},
		"no query":          {body: `{}`, status: 400, want: `no \"query\"`},
		"string variables":  {body: `{"query":"{a}","variables":"{}"}`, status: 400, want: `\"variables\" must be a JSON object`},
		"syntax, plain":     {body: `{"query":"{"}`, status: 200, want: wire.CodeParseFailed},
		"syntax, modern":    {body: `{"query":"{"}`, headers: headers{"Accept": modern}, status: 400, want: wire.CodeParseFailed},
		"masked error":      {body: `{"query":"{broken}"}`, status: 500, want: `[{"message":"internal error"`},
		"masked panic":      {body: `{"query":"{panic}"}`, status: 500, want: `[{"message":"internal error"`},
		"no way to stream":  {body: aSubscription, status: 406, want: "text/event-stream"},

		"get":                {method: get, url: "?query=" + url.QueryEscape("{a}") + "&variables=" + url.QueryEscape(`{"n":1}`), status: 200, want: `{"n":1}`, wantHeaders: headers{"Cache-Control": "no-store"}},
		"get, bad variables": {method: get, url: "?query=x&variables=%7B", status: 400, want: "variables"},
		"get, two queries":   {method: get, url: "?query=x&query=y", status: 400, want: "more than once"},
		"get a mutation":     {method: get, url: "?query=" + url.QueryEscape("mutation{a}"), status: 405, wantHeaders: headers{"Allow": "POST"}},
		"put":                {method: http.MethodPut, body: aQuery, status: 405, wantHeaders: headers{"Allow": allowedMethods}},
		"options":            {method: http.MethodOptions, headers: headers{"Authorization": ""}, status: 204, wantHeaders: headers{"Allow": allowedMethods}},

		"no token":  {body: aQuery, headers: headers{"Authorization": ""}, status: 401, want: wire.CodeUnauthenticated, wantHeaders: headers{"WWW-Authenticate": "Bearer"}},
		"bad token": {body: aQuery, headers: headers{"Authorization": "x"}, status: 401, wantHeaders: headers{"WWW-Authenticate": `Bearer error="invalid_token"`}},

		"large body":    {body: aQuery + strings.Repeat(" ", 1000), status: 413, want: "limits.body_bytes"},
		"large headers": {body: aQuery, headers: headers{"X-Long": strings.Repeat("x", 2000)}, status: 431, want: "limits.header_bytes"},

		"plain text":      {body: aMutation, headers: headers{"Content-Type": "text/plain; x=application/json"}, status: 415},
		"form":            {body: aMutation, headers: headers{"Content-Type": "application/x-www-form-urlencoded"}, status: 415},
		"no content type": {body: aMutation, headers: headers{"Content-Type": ""}, status: 415},
		"other charset":   {body: aQuery, headers: headers{"Content-Type": "application/json; charset=utf-16"}, status: 415},

		"same origin":          {body: aQuery, headers: headers{"Origin": f.url}, status: 200},
		"behind a proxy":       {body: aQuery, headers: headers{"Origin": "https://public.example.com", "Sec-Fetch-Site": "same-origin"}, status: 200},
		"other origin":         {body: aMutation, headers: headers{"Origin": "https://other.example.com"}, status: 403, want: "cors.origins", wantHeaders: headers{"Access-Control-Allow-Origin": ""}},
		"opaque origin":        {body: aMutation, headers: headers{"Origin": "null"}, status: 403},
		"longer origin":        {body: aQuery, headers: headers{"Origin": "https://app.example.com.example.org"}, status: 403},
		"subdomain":            {body: aQuery, headers: headers{"Origin": "https://pr-1.preview.example.com"}, status: 200},
		"listed origin, a 401": {body: aQuery, headers: headers{"Origin": "https://app.example.com", "Authorization": ""}, status: 401, wantHeaders: headers{"Access-Control-Allow-Origin": "https://app.example.com", "Vary": "Origin"}},
		"preflight": {
			method:  http.MethodOptions,
			headers: headers{"Origin": "https://app.example.com", "Authorization": "", "Access-Control-Request-Headers": "authorization"},
			status:  204, wantHeaders: headers{"Access-Control-Allow-Headers": "authorization", "Access-Control-Allow-Credentials": ""},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			got := f.do(t, cmp.Or(c.method, http.MethodPost), c.url, strings.NewReader(c.body), c.headers)
			got.expect(t, c.status, c.want)
			for name, want := range c.wantHeaders {
				if value := got.header.Get(name); value != want {
					t.Errorf("%s: got %q, want %q", name, value, want)
				}
			}
		})
	}
	t.Run("large body of unknown length", func(t *testing.T) {
		body := io.MultiReader(strings.NewReader(aQuery), strings.NewReader(strings.Repeat(" ", 1000)))
		f.do(t, http.MethodPost, "", body, nil).expect(t, 413, "limits.body_bytes")
	})
}

func TestAClientThatSendsEverythingFirstSeesItsRefusal(t *testing.T) {
	f := serve(t, &wiretest.Engine{}, func(o *Options) { o.timing.farewell = patience })
	body := strings.Repeat(" ", 3*f.options.Limits.BodyBytes)
	for framing, rest := range map[string]string{
		"length":  fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body),
		"chunked": fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(body), body),
	} {
		conn := dialAndSend(t, f, "POST / HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer acme\r\nContent-Type: application/json\r\n"+rest)
		if got, err := io.ReadAll(conn); err != nil || !strings.Contains(string(got), "limits.body_bytes") {
			t.Errorf("%s: got %s, %v", framing, got, err)
		}
		_ = conn.Close()
	}
}

func TestOriginsAreChecked(t *testing.T) {
	for _, cors := range []CORS{
		{Origins: []string{"app.example.com"}},
		{Origins: []string{"https://app.example.com/graphql"}}, {Origins: []string{"https://bücher.example"}},
		{Origins: []string{"https://*example.com"}},
		{Origins: []string{"*"}, Credentials: true},
	} {
		if cors.validate() == nil {
			t.Errorf("%+v was accepted", cors)
		}
	}
}

func TestAnonymousRequestsReachASubgraph(t *testing.T) {
	f := serve(t, &wiretest.Engine{}, func(o *Options) { o.AllowAnonymous = true })
	f.post(t, aQuery, headers{"Authorization": ""}).expect(t, 200, `{"query":"{a}"}`)
	f.post(t, aQuery, headers{"Authorization": "x"}).expect(t, 401, wire.CodeUnauthenticated)
}

func TestCompression(t *testing.T) {
	large := `{"data":{"a":"` + strings.Repeat("x", compressFrom) + `"}}`
	f := serve(t, &wiretest.Engine{Execute: func(context.Context, *wire.Request) string { return large }})
	for _, encoding := range []string{"", "br", "gzip;q=0"} {
		f.post(t, aQuery, headers{"Accept-Encoding": encoding}).expect(t, 200, large)
	}
	got := f.post(t, aQuery, headers{"Accept-Encoding": "br, GZIP"})
	reader, err := gzip.NewReader(strings.NewReader(got.body))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(reader); err != nil || string(text) != large || got.header.Get("Content-Encoding") != "gzip" {
		t.Errorf("got %.40s, %v, %v", text, err, got.header)
	}
}

func BenchmarkRequest(b *testing.B) {
	server, err := New(canned{}, testOptions())
	if err != nil {
		b.Fatal(err)
	}
	body := `{"query":"query Board` + strings.Repeat(`\n  rollouts { nodes { id state } }`, 20) + `","variables":{"first":20}}`
	reader := strings.NewReader(body)
	request := httptest.NewRequest(http.MethodPost, "/graphql", reader)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer acme")
	w := discardWriter{}
	b.ReportAllocs()
	for b.Loop() {
		reader.Reset(body)
		clear(w)
		server.ServeHTTP(w, request)
	}
}
