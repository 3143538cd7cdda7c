package telemetry

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

var process = Process{Name: "rungraph", Version: "v1"}

type receiver struct {
	collector.UnimplementedTraceServiceServer
	exports chan *collector.ExportTraceServiceRequest
}

func (r *receiver) Export(_ context.Context, export *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	r.exports <- export
	return &collector.ExportTraceServiceResponse{}, nil
}

func (r *receiver) listen(t *testing.T, protocol string) string {
	if protocol == "grpc" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		server := grpc.NewServer()
		collector.RegisterTraceServiceServer(server, r)
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(server.Stop)
		return "http://" + listener.Addr().String()
	}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		export := &collector.ExportTraceServiceRequest{}
		body, err := io.ReadAll(request.Body)
		if err != nil || proto.Unmarshal(body, export) != nil {
			t.Errorf("the export is unreadable: %v", err)
		}
		r.exports <- export
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestSpansAreExported(t *testing.T) {
	for _, protocol := range []string{"", "grpc"} {
		t.Run("protocol="+protocol, func(t *testing.T) {
			r := &receiver{exports: make(chan *collector.ExportTraceServiceRequest, 1)}
			t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", r.listen(t, protocol))
			t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
			t.Setenv("OTEL_SERVICE_NAME", "edge")
			stop, err := StartTraces(t.Context(), process, slog.New(slog.DiscardHandler))
			if err != nil {
				t.Fatal(err)
			}
			_, span := otel.Tracer("test").Start(t.Context(), "work")
			span.End()
			if err := stop(t.Context()); err != nil || len(r.exports) == 0 {
				t.Fatalf("nothing was exported: %v", err)
			}

			spans := (<-r.exports).ResourceSpans[0]
			attributes := map[string]string{}
			for _, attribute := range spans.Resource.Attributes {
				attributes[attribute.Key] = attribute.Value.GetStringValue()
			}
			if spans.ScopeSpans[0].Spans[0].Name != "work" || attributes["service.name"] != "edge" || attributes["service.version"] != "v1" {
				t.Errorf("export = %v", spans)
			}
		})
	}
}

func TestTracingIsOffUnlessAskedFor(t *testing.T) {
	endpoint := "OTEL_EXPORTER_OTLP_ENDPOINT=" + new(receiver).listen(t, "") + " "
	for variables, wantError := range map[string]string{
		"OTEL_SERVICE_NAME=edge":                        "",
		endpoint + "OTEL_SDK_DISABLED=TRUE":             "",
		endpoint + "OTEL_TRACES_EXPORTER=none":          "",
		endpoint + "OTEL_TRACES_EXPORTER=zipkin":        `OTEL_TRACES_EXPORTER is "zipkin"; use otlp or none`,
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=thrift": `OTEL_EXPORTER_OTLP_PROTOCOL is "thrift"; use http/protobuf, http/json or grpc`,
	} {
		t.Run(strings.TrimPrefix(variables, endpoint), func(t *testing.T) {
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			exporter, err := exporterFromEnv(t.Context())
			if exporter != nil || (err == nil) != (wantError == "") || (err != nil && err.Error() != wantError) {
				t.Errorf("got %v, %v", exporter, err)
			}
		})
	}
}

func TestMetricsReachPrometheus(t *testing.T) {
	handler, err := StartMetrics(t.Context(), process)
	if err != nil {
		t.Fatal(err)
	}
	counter, err := otel.Meter("test").Int64Counter("rungraph.widgets")
	if err != nil {
		t.Fatal(err)
	}
	counter.Add(t.Context(), 3)
	scrape := httptest.NewRecorder()
	handler.ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for _, line := range []string{"\nrungraph_widgets_total 3\n", "\ngo_goroutines "} {
		if !strings.Contains(scrape.Body.String(), line) {
			t.Errorf("no %q in:\n%s", line, scrape.Body)
		}
	}
}

func TestLogsCarryTheTraceID(t *testing.T) {
	var out bytes.Buffer
	logger, err := NewLogger(&out, "JSON", "Info")
	if err != nil {
		t.Fatal(err)
	}
	ctx, span := sdktrace.NewTracerProvider().Tracer("test").Start(t.Context(), "work")
	logger.DebugContext(ctx, "hidden")
	logger.With("service", "tools").InfoContext(ctx, "shown")

	var record map[string]string
	if err := json.Unmarshal(out.Bytes(), &record); err != nil {
		t.Fatal(err)
	}
	if record["msg"] != "shown" || record["service"] != "tools" || record["trace_id"] != span.SpanContext().TraceID().String() {
		t.Errorf("record = %v", record)
	}
}
