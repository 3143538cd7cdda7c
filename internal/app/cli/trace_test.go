//go:build unix

package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"
)

type span struct{ name, parent string }

// traces receives OTLP over HTTP.
type traces struct {
	mu       sync.Mutex
	exported []byte
	// spans holds each span by its trace id and its own id.
	spans map[string]span
}

func (r *traces) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var export collector.ExportTraceServiceRequest
	body, err := io.ReadAll(request.Body)
	if err != nil || proto.Unmarshal(body, &export) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.exported = append(r.exported, body...)
	for _, process := range export.ResourceSpans {
		var service string
		for _, attribute := range process.Resource.Attributes {
			if attribute.Key == "service.name" {
				service = attribute.Value.GetStringValue()
			}
		}
		for _, scope := range process.ScopeSpans {
			for _, s := range scope.Spans {
				r.spans[string(s.TraceId)+string(s.SpanId)] = span{name: service + ": " + s.Name, parent: string(s.TraceId) + string(s.ParentSpanId)}
			}
		}
	}
}

// ancestry returns the names from the root of a trace down to the span with the given name.
func (r *traces) ancestry(name string) (names []string) {
	for id, s := range r.spans {
		if s.name != name {
			continue
		}
		for s, ok := r.spans[id]; ok; s, ok = r.spans[s.parent] {
			names = slices.Insert(names, 0, s.name)
		}
		break
	}
	return names
}

func TestOneRequestIsOneTraceAcrossProcesses(t *testing.T) {
	received := &traces{spans: map[string]span{}}
	receiver := httptest.NewServer(received)
	defer receiver.Close()
	data := t.TempDir()
	env := []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + receiver.URL, "RUNGRAPH_DATA=" + data}
	subgraph, subgraphURL, _ := startProcess(t, env, "subgraph", "compute")
	supergraph := tempFile(t, "supergraph.graphql", succeed(t, "compose", "--url", "compute="+subgraphURL+"/graphql"))
	gateway, url, _ := startProcess(t, env, "gateway", "--supergraph", supergraph)

	const value = "a-users-value"
	bearer := strings.TrimSpace(token(t, data, "acme"))
	expectAnswer(t, url, bearer, `query Pool { computePool(id: "`+value+`") { id } }`, `{"data":{"computePool":null}}`)
	for _, process := range []*exec.Cmd{gateway, subgraph} {
		signal(t, process, syscall.SIGTERM) // a process sends its last spans as it stops
		if err := process.Wait(); err != nil {
			t.Fatal(err)
		}
	}

	received.mu.Lock()
	defer received.mu.Unlock()
	want := []string{
		"rungraph-gateway: query Pool", "rungraph-gateway: fetch compute", "rungraph-compute: query Pool",
		"rungraph-compute: resolve compute", "rungraph-compute: load ", "rungraph-compute: SELECT ComputePools",
	}
	if got := received.ancestry("rungraph-compute: SELECT ComputePools"); !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	for _, secret := range []string{value, bearer} {
		if strings.Contains(string(received.exported), secret) {
			t.Errorf("the spans hold %q", secret)
		}
	}
}
