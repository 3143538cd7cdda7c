package prometheus

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// Measure evaluates a guard's query on the tenant's server. now is our time as it begins. Every
// failure is a measurement with a Problem; err is then the cause, if that is only fit for the log.
func (s Servers) Measure(ctx context.Context, tenant, promQL string, now time.Time) (m domain.Measurement, err error) {
	if !s.Has(tenant) {
		return domain.Measurement{Problem: "the config file names no Prometheus for this tenant"}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout(tenant))
	defer cancel()
	m, err = s[tenant].measure(ctx, promQL, now)
	if shown, ok := errors.AsType[problem](err); ok {
		return domain.Measurement{Problem: string(shown)}, nil
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return domain.Measurement{Problem: fmt.Sprintf("Prometheus did not answer within %s", s.Timeout(tenant))}, err
	case err != nil:
		return domain.Measurement{Problem: "Prometheus cannot be reached"}, err
	}
	return m, nil
}

// measure asks for the value, and then for the times of the samples behind it: a result bears the
// time of its evaluation, even if its last sample is five minutes old. Ages are taken on the server's
// clock alone, so ours need not agree with it.
func (s Server) measure(ctx context.Context, promQL string, now time.Time) (domain.Measurement, error) {
	r, err := s.query(ctx, promQL, 0)
	if err != nil || len(r.values) == 0 {
		return domain.Measurement{}, err
	}
	m := domain.Measurement{Values: r.values}
	for _, labels := range r.labels {
		m.Series = append(m.Series, seriesName(labels))
	}
	if len(r.warnings) > 0 {
		m.Problem = "Prometheus warned: " + strings.Join(r.warnings, "; ")
	}
	present := selectors(promQL)
	if len(present) == 0 {
		m.Oldest, m.Newest = now, now
		return m, nil
	}
	if present, err = s.byMetric(ctx, present, r.evaluated); err != nil {
		return m, err
	}
	sampled, err := s.query(ctx, sampleTimes(present), r.evaluated)
	if err != nil {
		return m, err
	}
	for _, at := range sampled.values {
		age := time.Duration(math.Round(max(0, r.evaluated-at)*1000)) * time.Millisecond
		taken := now.Add(-age)
		if m.Oldest.IsZero() || taken.Before(m.Oldest) {
			m.Oldest = taken
		}
		if taken.After(m.Newest) {
			m.Newest = taken
		}
	}
	return m, nil
}

const (
	nameLabel   = "__name__"
	mostMetrics = 200
)

// byMetric splits each selector that matches several metrics. timestamp drops a metric's name, and then refuses series
// that differ in nothing else.
func (s Server) byMetric(ctx context.Context, selectors []string, at float64) (split []string, _ error) {
	for _, selector := range selectors {
		matchers, nameless := strings.CutPrefix(selector, "{")
		if !nameless {
			split = append(split, selector)
			continue
		}
		metrics, err := s.query(ctx, "count by (__name__) ("+selector+")", at)
		switch {
		case err != nil:
			return nil, err
		case len(metrics.labels) > mostMetrics:
			return nil, problem(fmt.Sprintf("a selector matches more than %d metrics", mostMetrics))
		case len(metrics.labels) < 2:
			split = append(split, selector)
			continue
		}
		for _, labels := range metrics.labels {
			split = append(split, fmt.Sprintf("{%s=%q, %s", nameLabel, labels[nameLabel], matchers))
		}
	}
	return split, nil
}

// sampleTimes returns PromQL for the times of each selector's oldest and newest latest sample. Only
// on a bare selector does timestamp give those. The labels keep "or" from dropping any.
func sampleTimes(selectors []string) string {
	var terms []string
	for _, selector := range selectors {
		for _, extreme := range []string{"min", "max"} {
			terms = append(terms, fmt.Sprintf(`label_replace(%s(timestamp(%s)), "term", "%d", "", "")`, extreme, selector, len(terms)))
		}
	}
	return strings.Join(terms, " or ")
}
