package execute

import (
	"context"
	"encoding/json"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// result is how a fetch ended.
type result uint8

const (
	skipped result = iota
	answered
	answeredWithErrors
	unanswered
)

var resultNames = [...]string{skipped: "skipped", answered: "ok", answeredWithErrors: "errors", unanswered: "failed"}

const scope = "github.com/rungraph/rungraph/gateway"

// telemetry reports fetches to the global OpenTelemetry providers. It records no documents,
// variables or messages, which can all hold users' values.
type telemetry struct {
	tracer   trace.Tracer
	duration metric.Float64Histogram
	// labels is indexed by subgraph and result.
	labels [][len(resultNames)][]metric.RecordOption
}

func newTelemetry(subgraphs []*supergraph.Subgraph) (*telemetry, error) {
	duration, err := otel.Meter(scope).Float64Histogram("rungraph.gateway.fetch.duration",
		metric.WithUnit("s"), metric.WithDescription("Time from sending a fetch to a subgraph until its answer is read."),
		metric.WithExplicitBucketBoundaries(.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60))
	if err != nil {
		return nil, err
	}
	t := &telemetry{tracer: otel.Tracer(scope), duration: duration, labels: make([][len(resultNames)][]metric.RecordOption, len(subgraphs))}
	for i, subgraph := range subgraphs {
		for result, name := range resultNames {
			set := attribute.NewSet(attribute.String("subgraph", subgraph.Name), attribute.String("outcome", name))
			t.labels[i][result] = []metric.RecordOption{metric.WithAttributeSet(set)}
		}
	}
	return t, nil
}

func (t *telemetry) begin(ctx context.Context, c *call) context.Context {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return ctx
	}
	entities := 0
	for _, b := range c.batches {
		entities += b.entities
	}
	ctx, c.span = t.tracer.Start(ctx, "fetch "+c.fetch.Subgraph.Name, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		attribute.String("subgraph", c.fetch.Subgraph.Name),
		attribute.String("graphql.operation.type", string(c.fetch.Kind)),
		attribute.Int("fetch.id", c.fetch.ID),
		attribute.Int("fetch.entities", entities),
	))
	return ctx
}

func (t *telemetry) end(ctx context.Context, c *call) {
	t.duration.Record(ctx, c.took.Seconds(), t.labels[c.fetch.Subgraph.Index][c.result]...)
	if c.span == nil {
		return
	}
	c.span.SetAttributes(attribute.String("outcome", resultNames[c.result]))
	if c.result == unanswered {
		c.span.SetStatus(codes.Error, "the subgraph gave no usable answer")
	}
	c.span.End(trace.WithTimestamp(c.started.Add(c.took)))
}

// explainedPlan is the value of extensions.queryPlan.
type explainedPlan struct {
	Text    string           `json:"text"`
	Fetches []explainedFetch `json:"fetches"`
}

type explainedFetch struct {
	ID           int    `json:"id"`
	Subgraph     string `json:"subgraph"`
	Dependencies []int  `json:"dependencies"`
	// Path lists the positions that the fetch adds to, separated by commas.
	Path     string `json:"path"`
	Document string `json:"document"`
	Entities int    `json:"entities"`
	Outcome  string `json:"outcome"`
	// StartMs and DurationMs are zero for a fetch that was skipped.
	StartMs    float64 `json:"startMs"`
	DurationMs float64 `json:"durationMs"`
}

func (r *run) appendPlan(dst []byte) []byte {
	explained := explainedPlan{Text: r.plan.String(), Fetches: make([]explainedFetch, len(r.calls))}
	for i := range r.calls {
		c, fetch := &r.calls[i], &explained.Fetches[i]
		*fetch = explainedFetch{ID: i, Subgraph: c.fetch.Subgraph.Name, Dependencies: []int{}, Document: c.fetch.Document, Outcome: resultNames[c.result]}
		for _, earlier := range c.fetch.After {
			fetch.Dependencies = append(fetch.Dependencies, earlier.ID)
		}
		for j, batch := range c.fetch.Batches {
			if j > 0 {
				fetch.Path += ", "
			}
			fetch.Path += batch.Position()
			fetch.Entities += c.batches[j].entities
		}
		if c.result != skipped {
			fetch.StartMs, fetch.DurationMs = milliseconds(c.started.Sub(r.started)), milliseconds(c.took)
		}
	}
	text, err := json.Marshal(explained)
	if err != nil {
		return append(dst, "null"...)
	}
	return append(dst, text...)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
