package capacity_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/rungraph/rungraph/subgraphs/capacity/internal/domain"
	"github.com/rungraph/rungraph/subgraphs/capacity/internal/repo"
)

func TestGaugesCountEveryTenantsLeases(t *testing.T) {
	reader := metric.NewManualReader()
	otel.SetMeterProvider(metric.NewMeterProvider(metric.WithReader(reader)))
	g, acme := start(t, "")
	for _, gauge := range repo.New(g.DB, domain.DefaultPolicy()).Gauges() {
		t.Cleanup(gauge.Observe(slog.Default()))
	}
	globex := adminOf(t, g, "globex")
	globex.upsertPool(vars{"currentSize": 0}).OK()
	acme.lease("GRANTED", nil)
	acme.lease("GRANTED", vars{"ttlSeconds": 60})
	globex.lease("PENDING", nil)
	g.Clock.Advance(30 * time.Second)
	globex.lease("PENDING", nil)
	g.Clock.Advance(45 * time.Second)

	var scraped metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &scraped); err != nil {
		t.Fatal(err)
	}
	got := map[string]int64{}
	for _, m := range scraped.ScopeMetrics[0].Metrics {
		for _, point := range m.Data.(metricdata.Gauge[int64]).DataPoints {
			got[m.Name+"{"+point.Attributes.Encoded(attribute.DefaultEncoder())+"}"] = point.Value
		}
	}
	want := map[string]int64{
		"rungraph.leases.unfinished{state=pending}": 2, "rungraph.leases.unfinished{state=granted}": 1, "rungraph.leases.longest_wait{}": 75,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the gauges differ (-want +got):\n%s", diff)
	}
}
