package transport

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

func hashExtension(query string) string {
	return fmt.Sprintf(`{"persistedQuery":{"version":1,"sha256Hash":"%x"}}`, sha256.Sum256([]byte(query)))
}

func byHash(query string) string { return `{"extensions":` + hashExtension(query) + "}" }

func withHash(query string) string {
	return fmt.Sprintf(`{"query":%q,"extensions":%s}`, query, hashExtension(query))
}

func TestPersistedQueries(t *testing.T) {
	const notFound = "PersistedQueryNotFound"
	f := serve(t, &wiretest.Engine{}, func(o *Options) { o.Documents.PersistedBytes = 2*entryOverhead + 10 })
	f.post(t, byHash("{a}"), nil).expect(t, 200, notFound)
	f.post(t, withHash("{a}"), nil).expect(t, 200, `"query":"{a}"`)
	f.post(t, byHash("{a}"), nil).expect(t, 200, `"query":"{a}"`)
	f.do(t, http.MethodGet, "?extensions="+url.QueryEscape(hashExtension("{a}")), nil, nil).expect(t, 200, `"query":"{a}"`)
	f.post(t, byHash("{a}"), headers{"Authorization": "Bearer globex"}).expect(t, 200, notFound)

	f.post(t, `{"query":"{b}","extensions":`+hashExtension("{a}")+"}", nil).expect(t, 400, "not the SHA-256")
	f.post(t, `{"extensions":{"persistedQuery":{"version":2,"sha256Hash":"x"}}}`, nil).expect(t, 400, "version")
	f.post(t, withHash("{"), nil).expect(t, 200, "does not parse")
	f.post(t, byHash("{"), nil).expect(t, 200, notFound)

	// There is room for two.
	f.post(t, withHash("{b}"), nil)
	f.post(t, withHash("{c}"), nil)
	f.post(t, byHash("{a}"), nil).expect(t, 200, notFound)
	f.post(t, byHash("{b}"), nil).expect(t, 200, `"query":"{b}"`)
}

func TestPersistedQueriesOff(t *testing.T) {
	f := serve(t, &wiretest.Engine{}, func(o *Options) { o.Documents.PersistedBytes = 0 })
	f.post(t, withHash("{a}"), nil).expect(t, 200, `"query":"{a}"`)
	f.post(t, byHash("{a}"), nil).expect(t, 200, "PersistedQueryNotSupported")
}

func TestTrustedDocuments(t *testing.T) {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte("{a}")))
	f := serve(t, &wiretest.Engine{}, func(o *Options) {
		o.Documents.Trusted, o.Documents.OnlyTrusted = map[string]string{hash: "{a}", "board": "{a}"}, true
	})
	for _, body := range []string{aQuery, byHash("{a}"), `{"doc_id":"board"}`, `{"documentId":"sha256:` + hash + `"}`} {
		f.post(t, body, nil).expect(t, 200, `"query":"{a}"`)
	}
	for _, body := range []string{`{"query":"{b}"}`, withHash("{b}"), byHash("{b}"), `{"documentId":"board","query":"{b}"}`} {
		f.post(t, body, nil).expect(t, 403, "trusted_documents.required")
	}
	f.post(t, `{"documentId":"other"}`, nil).expect(t, 200, "PERSISTED_DOCUMENT_NOT_FOUND")

	socket := f.connect(t)
	socket.subscribe("1", `{"query":"{b}"}`)
	socket.expect("trusted_documents.required")
}
