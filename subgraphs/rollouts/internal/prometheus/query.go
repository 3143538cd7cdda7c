package prometheus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

const largestAnswer = 4 << 20

// client follows no redirect, so it asks no server but the configured one.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// problem is an error that the tenant may see. Any other may hold an address, and is only logged.
type problem string

func (p problem) Error() string { return string(p) }

// result is the answer to an instant query.
type result struct {
	values []float64
	// labels are those of each value's series.
	labels []map[string]string
	// evaluated is the server's time, in seconds. It says nothing of the age of the samples.
	evaluated float64
	warnings  []string
}

// sample is the pair [time, "value"].
type sample struct{ at, value float64 }

func (s *sample) UnmarshalJSON(text []byte) (err error) {
	var value string
	if err := json.Unmarshal(text, &[]any{&s.at, &value}); err != nil {
		return err
	}
	s.value, err = strconv.ParseFloat(value, 64)
	return err
}

type answer struct {
	Status   string
	Error    string
	Warnings []string
	// IsPartial is how VictoriaMetrics says that some of its stores did not answer.
	IsPartial bool
	Data      struct {
		ResultType string
		Result     json.RawMessage
	}
}

// query evaluates PromQL at a time, or if that is 0 at the server's present.
func (s Server) query(ctx context.Context, promQL string, at float64) (*result, error) {
	form := url.Values{"query": {promQL}}
	if at != 0 {
		form.Set("time", strconv.FormatFloat(at, 'f', 3, 64))
	}
	request, err := s.request(ctx, form)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // only read
	body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	if err != nil {
		return nil, err
	}
	var a answer
	switch malformed := json.Unmarshal(body, &a); {
	case len(body) > largestAnswer:
		return nil, problem("the query gave too many series; aggregate them")
	case malformed == nil && a.Status == "error":
		return nil, problem("Prometheus refused the query: " + a.Error)
	case malformed != nil || a.Status != "success" || response.StatusCode != http.StatusOK:
		return nil, problem(fmt.Sprintf("Prometheus gave no result (HTTP status %d)", response.StatusCode))
	case a.IsPartial:
		return nil, problem("the answer is partial: some of the server's stores did not answer")
	}
	return a.result()
}

func (s Server) request(ctx context.Context, form url.Values) (*http.Request, error) {
	address, err := url.JoinPath(s.URL, "api/v1/query")
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	for name, value := range s.Headers {
		request.Header.Set(name, value)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if s.BearerTokenFile != "" {
		token, err := os.ReadFile(s.BearerTokenFile)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	}
	return request, nil
}

func (a *answer) result() (*result, error) {
	type one struct {
		Metric map[string]string
		Value  *sample
	}
	var series []one
	var err error
	switch a.Data.ResultType {
	case "vector":
		err = json.Unmarshal(a.Data.Result, &series)
	case "scalar":
		series = make([]one, 1)
		err = json.Unmarshal(a.Data.Result, &series[0].Value)
	default:
		return nil, problem(fmt.Sprintf("the query gave a %s, and a guard needs an instant vector or a scalar", a.Data.ResultType))
	}
	// Prometheus 2 puts advice on a query's style among its warnings.
	r := &result{warnings: slices.DeleteFunc(a.Warnings, func(w string) bool { return strings.HasPrefix(w, "PromQL info:") })}
	for _, one := range series {
		if one.Value == nil { // a native histogram
			return nil, problem("the query gave a series that is not a number")
		}
		r.values, r.labels, r.evaluated = append(r.values, one.Value.value), append(r.labels, one.Metric), one.Value.at
	}
	if err != nil {
		return nil, problem("Prometheus gave a malformed result")
	}
	return r, nil
}

// seriesName writes labels as PromQL does. It is empty if there are none.
func seriesName(labels map[string]string) string {
	var pairs []string
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		if label != nameLabel {
			pairs = append(pairs, fmt.Sprintf("%s=%q", label, labels[label]))
		}
	}
	if len(pairs) == 0 {
		return labels[nameLabel]
	}
	return labels[nameLabel] + "{" + strings.Join(pairs, ", ") + "}"
}
