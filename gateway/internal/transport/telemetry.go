package transport

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/rungraph/rungraph/internal/kernel/wire"
)

const scope = "github.com/rungraph/rungraph/gateway"

// Clients choose operation names, so only so many become labels, and the rest share one.
const (
	maxOperationNames = 200
	maxOperationName  = 100
	otherOperations   = "(other)"
)

const (
	operationTypeKey = attribute.Key("graphql.operation.type")
	operationNameKey = attribute.Key("graphql.operation.name")
)

var serverSpan = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindServer)}

type telemetry struct {
	tracer   trace.Tracer
	role     attribute.KeyValue
	duration metric.Float64Histogram

	subscriptions, sockets, queued gauge

	mu     sync.Mutex
	names  map[string]bool
	labels map[series][]metric.RecordOption
}

// series is the labels of one duration.
type series struct{ kind, name, outcome string }

type gauge struct {
	counter metric.Int64UpDownCounter
	labels  []metric.AddOption
}

func (g gauge) add(ctx context.Context, n int64) { g.counter.Add(ctx, n, g.labels...) }

func newTelemetry(role string) (*telemetry, error) {
	t := &telemetry{
		tracer: otel.Tracer(scope),
		role:   attribute.String("role", role),
		names:  map[string]bool{},
		labels: map[series][]metric.RecordOption{},
	}
	meter := otel.Meter(scope)
	var err error
	t.duration, err = meter.Float64Histogram("rungraph.request.duration", metric.WithUnit("s"),
		metric.WithDescription("Time to answer a GraphQL request, or to start a subscription."),
		metric.WithExplicitBucketBoundaries(.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60))
	newGauge := func(name, description string) gauge {
		counter, failure := meter.Int64UpDownCounter(name, metric.WithDescription(description))
		err = errors.Join(err, failure)
		g := gauge{counter: counter, labels: []metric.AddOption{metric.WithAttributes(t.role)}}
		if failure == nil {
			g.add(context.Background(), 0) // so that an idle server shows a zero
		}
		return g
	}
	t.subscriptions = newGauge("rungraph.subscriptions.open", "Subscriptions that are running.")
	t.sockets = newGauge("rungraph.sockets.open", "WebSockets that are open.")
	t.queued = newGauge("rungraph.requests.queued", "Requests that wait for their tenant's turn.")
	return t, err
}

func (t *telemetry) startSpan(ctx context.Context, header http.Header) (context.Context, trace.Span) {
	if len(header["Traceparent"]) > 0 && !trace.SpanContextFromContext(ctx).IsValid() {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(header))
	}
	return t.tracer.Start(ctx, "graphql", serverSpan...)
}

// record ends a call's span and measures it. Neither gets a message, a document or a variable,
// since those can hold users' values.
func (t *telemetry) record(c *call, response []byte, refusal *wire.Refusal) {
	defer c.span.End()
	traced, measured := c.span.IsRecording(), t.duration.Enabled(c.ctx)
	if !traced && !measured {
		return
	}
	labels := series{outcome: "ok"}
	if c.operation != nil {
		labels.kind, labels.name = string(c.operation.Kind()), c.operation.Name()
	}
	switch {
	case refusal != nil && refusal.Status >= http.StatusInternalServerError:
		labels.outcome = "failed"
	case refusal != nil:
		labels.outcome = "refused"
	case errorsOf(response) != nil:
		labels.outcome = "errors"
	}
	if measured {
		t.duration.Record(c.ctx, time.Since(c.began).Seconds(), t.optionsFor(labels)...)
	}
	if traced {
		t.describe(c.span, labels, refusal)
	}
}

func (t *telemetry) describe(span trace.Span, labels series, refusal *wire.Refusal) {
	labels.name = labels.name[:min(len(labels.name), maxOperationName)]
	if labels.kind != "" {
		span.SetName(strings.TrimSpace(labels.kind + " " + labels.name))
	}
	span.SetAttributes(t.attributes(labels)...)
	if refusal != nil {
		span.SetAttributes(attribute.String("error.type", codeOf(refusal)))
	}
	if labels.outcome == "failed" || labels.outcome == "errors" {
		span.SetStatus(codes.Error, "")
	}
}

func (t *telemetry) optionsFor(labels series) []metric.RecordOption {
	t.mu.Lock()
	defer t.mu.Unlock()
	if options, ok := t.labels[labels]; ok {
		return options
	}
	// The name is a part of the query, which must not stay in memory with it.
	labels.name = strings.Clone(labels.name)
	if len(labels.name) > maxOperationName || !t.names[labels.name] && len(t.names) >= maxOperationNames {
		labels.name = otherOperations
	} else {
		t.names[labels.name] = true
	}
	if t.labels[labels] == nil {
		t.labels[labels] = []metric.RecordOption{metric.WithAttributes(t.attributes(labels)...)}
	}
	return t.labels[labels]
}

func (t *telemetry) attributes(labels series) []attribute.KeyValue {
	return []attribute.KeyValue{
		t.role,
		operationTypeKey.String(labels.kind),
		operationNameKey.String(labels.name),
		attribute.String("outcome", labels.outcome),
	}
}
