package router_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	tracenoop "go.opentelemetry.io/otel/trace/noop"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

func TestEachFetchIsTracedAndTimed(t *testing.T) {
	spans, reader := tracetest.NewSpanRecorder(), metric.NewManualReader()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	otel.SetMeterProvider(metric.NewMeterProvider(metric.WithReader(reader)))
	t.Cleanup(func() {
		otel.SetTracerProvider(tracenoop.NewTracerProvider())
		otel.SetMeterProvider(metricnoop.NewMeterProvider())
	})
	b := newBench(t, compose(t, shop...), nil)
	var seenBySubgraph trace.SpanID
	b.subgraphs["catalog"].reply = func(ctx context.Context, _ *execute.Call) (string, error) {
		seenBySubgraph = trace.SpanContextFromContext(ctx).SpanID()
		return twoItems, nil
	}
	b.subgraphs["stock"].reply = unavailable("stock")
	request := &wire.Request{Query: `{ items(raw: "secret") { count } }`}

	// With no parent that records, there is no span.
	b.ask(t.Context(), t, request)
	ctx, parent := otel.Tracer("test").Start(t.Context(), "request")
	b.ask(ctx, t, request)

	var got []string
	for _, span := range spans.Ended() {
		attributes := attribute.NewSet(span.Attributes()...)
		got = append(got, fmt.Sprint(span.Name(), " ", span.Status().Code, " ", attributes.Encoded(attribute.DefaultEncoder())))
		if span.Parent().SpanID() != parent.SpanContext().SpanID() {
			t.Errorf("%s is not a child of the request", span.Name())
		}
	}
	want := []string{
		"fetch catalog Unset fetch.entities=0,fetch.id=0,graphql.operation.type=query,outcome=ok,subgraph=catalog",
		"fetch stock Error fetch.entities=2,fetch.id=1,graphql.operation.type=query,outcome=failed,subgraph=stock",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("spans (-want +got):\n%s", diff)
	}
	if seenBySubgraph != spans.Ended()[0].SpanContext().SpanID() {
		t.Error("the subgraph was not called in its fetch's span")
	}

	var metrics metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &metrics); err != nil {
		t.Fatal(err)
	}
	got = nil
	for _, point := range metrics.ScopeMetrics[0].Metrics[0].Data.(metricdata.Histogram[float64]).DataPoints {
		got = append(got, fmt.Sprint(point.Attributes.Encoded(attribute.DefaultEncoder()), " ", point.Count))
	}
	slices.Sort(got)
	if diff := cmp.Diff([]string{"outcome=failed,subgraph=stock 2", "outcome=ok,subgraph=catalog 2"}, got); diff != "" {
		t.Errorf("histogram (-want +got):\n%s", diff)
	}
}
