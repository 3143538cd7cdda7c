package transport

import (
	"fmt"
	"strings"
	"testing"

	"go.opentelemetry.io/otel"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	metricnoop "go.opentelemetry.io/otel/metric/noop"
	tracenoop "go.opentelemetry.io/otel/trace/noop"

	"github.com/rungraph/rungraph/internal/testkit/wiretest"
)

func TestASpanJoinsTheCallersTraceAndHoldsNoValues(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	defer otel.SetTracerProvider(tracenoop.NewTracerProvider())

	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	serve(t, &wiretest.Engine{}).post(t, `{"query":"query Board{a(s:\"secret\")}","variables":{"v":"secret"}}`,
		headers{"Authorization": "Bearer secret", "Traceparent": "00-" + traceID + "-00f067aa0ba902b7-01"})

	ended := spans.Ended()
	if len(ended) != 1 {
		t.Fatalf("got %d spans", len(ended))
	}
	span := ended[0]
	if span.Name() != "query Board" || span.SpanKind() != trace.SpanKindServer || span.Parent().TraceID().String() != traceID {
		t.Errorf("got %q, %v, in trace %v", span.Name(), span.SpanKind(), span.Parent().TraceID())
	}
	if text := fmt.Sprint(span.Attributes(), span.Events(), span.Status()); strings.Contains(text, "secret") {
		t.Errorf("the span holds a user's value: %s", text)
	}
}

func TestMetricsHaveBoundedLabels(t *testing.T) {
	reader := sdkmetric.NewManualReader()
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))
	defer otel.SetMeterProvider(metricnoop.NewMeterProvider())

	f := serve(t, &wiretest.Engine{Subscribe: wiretest.Count(1, wiretest.Idle)})
	protocols["websocket"](t, f, acme).expect(t, "next", "")
	f.post(t, `{"query":"{"}`, nil)
	for n := range maxOperationNames + 20 {
		f.post(t, fmt.Sprintf(`{"query":"query Q%d{a}"}`, n), nil)
	}

	var collected metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &collected); err != nil {
		t.Fatal(err)
	}
	got := map[string]int{}
	for _, metric := range collected.ScopeMetrics[0].Metrics {
		switch data := metric.Data.(type) {
		case metricdata.Sum[int64]:
			got[metric.Name] = int(data.DataPoints[0].Value)
		case metricdata.Histogram[float64]:
			for _, point := range data.DataPoints {
				name, _ := point.Attributes.Value(operationNameKey)
				outcome, _ := point.Attributes.Value("outcome")
				got[name.AsString()+" "+outcome.AsString()] += int(point.Count)
			}
		}
	}
	// The empty name is one of those allowed.
	for key, want := range map[string]int{
		"rungraph.sockets.open": 1, "rungraph.subscriptions.open": 1, " refused": 1, "Q0 ok": 1, otherOperations + " ok": 21,
	} {
		if got[key] != want {
			t.Errorf("%q: got %d, want %d", key, got[key], want)
		}
	}
}
