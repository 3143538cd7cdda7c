package interop_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"testing"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/e2e/interop"
)

func TestClientsTakeDeferredFragments(t *testing.T) {
	t.Parallel()
	released := make(chan struct{}, 1)
	subgraphs := http.NewServeMux()
	subgraphs.HandleFunc("/release", func(http.ResponseWriter, *http.Request) { released <- struct{}{} })
	subgraphs.HandleFunc("/pens", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"data":{"pens":[{"id":"1"},{"id":"2"}]}}`)
	})
	subgraphs.HandleFunc("/stock", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
		case <-t.Context().Done():
		}
		_, _ = io.WriteString(w, `{"data":{"_entities":[{"stock":3},{"stock":4}]}}`)
	})
	behind := httptest.NewServer(subgraphs)
	t.Cleanup(behind.Close)
	supergraph, err := gateway.Compose([]gateway.Subgraph{
		{Name: "pens", URL: behind.URL + "/pens", SDL: `type Query { pens: [Pen!]! } type Pen @key(fields: "id") { id: ID! }`},
		{Name: "stock", URL: behind.URL + "/stock", SDL: `type Pen @key(fields: "id") { id: ID! stock: Int }`},
	})
	if err != nil {
		t.Fatal(err)
	}
	g, err := gateway.New(supergraph, gateway.Options{})
	if err != nil {
		t.Fatal(err)
	}
	front := httptest.NewServer(g)
	t.Cleanup(front.Close)

	const query, whole = `{ pens { id ... @defer { stock } } }`, `{"pens":[{"id":"1","stock":3},{"id":"2","stock":4}]}`
	seen := interop.Ask[map[string][2]string](t, "defer.mjs", map[string]string{"URL": front.URL, "Query": query, "Release": behind.URL + "/release"})
	typename := regexp.MustCompile(`,"__typename":"Pen"|"__typename":"Pen",`)
	for client, data := range seen {
		if first, last := typename.ReplaceAllString(data[0], ""), typename.ReplaceAllString(data[1], ""); first != `{"pens":[{"id":"1"},{"id":"2"}]}` || last != whole {
			t.Errorf("%s saw %s, and then %s", client, first, last)
		}
	}
	if len(seen) != 9 {
		t.Errorf("%d clients ran", len(seen))
	}

	for _, accept := range []string{"", "*/*", "application/json, multipart/mixed;incrementalSpec=v9", "application/json, multipart/mixed;q=0"} {
		released <- struct{}{}
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, front.URL+"?query="+url.QueryEscape(query), nil)
		request.Header.Set("Accept", accept)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if _ = response.Body.Close(); string(body) != `{"data":`+whole+`}` {
			t.Errorf("with Accept %q: %s", accept, body)
		}
	}
}
