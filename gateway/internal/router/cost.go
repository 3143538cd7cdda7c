package router

import (
	"context"
	"fmt"

	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/rungraph/rungraph/gateway/internal/cost"
	"github.com/rungraph/rungraph/gateway/internal/operation"
	"github.com/rungraph/rungraph/gateway/internal/supergraph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// CodeTooExpensive is the code of an operation whose estimated cost is over the limit.
const CodeTooExpensive = "COST_ESTIMATED_TOO_EXPENSIVE"

// Cost says what is done about the estimated cost of operations. The zero value does nothing.
type Cost struct {
	Measure, Enforce bool
	// Max is 0 for no limit.
	Max, ListSize int
}

type costs struct {
	Cost
	estimator cost.Estimator
	estimates metric.Float64Histogram
}

func newCosts(super *supergraph.Supergraph, settings Cost) (*costs, error) {
	if !settings.Measure {
		return nil, nil
	}
	estimates, err := otel.Meter("github.com/rungraph/rungraph/gateway").Float64Histogram("rungraph.gateway.cost",
		metric.WithDescription("The estimated cost of operations."), metric.WithExplicitBucketBoundaries(1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7))
	return &costs{settings, cost.Estimator{Costs: super.Costs, Schema: super.Client, ListSize: float64(settings.ListSize)}, estimates}, err
}

// judge returns the value of extensions.cost, or why the operation is refused.
func (c *costs) judge(ctx context.Context, op *operation.Operation, values operation.Values) (string, *gqlerror.Error) {
	if c == nil {
		return "", nil
	}
	estimated, unsliced := c.estimator.Estimate(op, values)
	c.estimates.Record(ctx, estimated)
	switch {
	case c.Enforce && unsliced != nil:
		unsliced.Extensions = map[string]any{"code": wire.CodeBadUserInput}
		return "", unsliced
	case c.Enforce && estimated > float64(c.Max):
		return "", &gqlerror.Error{
			Message:    fmt.Sprintf("the estimated cost of %.0f exceeds the limit of %d (setting cost.max)", estimated, c.Max),
			Extensions: map[string]any{"code": CodeTooExpensive, "setting": "cost.max", "cost": map[string]any{"estimated": estimated, "max": c.Max}},
		}
	case c.Max == 0:
		return fmt.Sprintf(`{"estimated":%.0f}`, estimated), nil
	}
	return fmt.Sprintf(`{"estimated":%.0f,"max":%d}`, estimated, c.Max), nil
}
