package prometheus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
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
	Data     struct {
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
	var series []struct{ Value *sample }
	var err error
	switch a.Data.ResultType {
	case "vector":
		err = json.Unmarshal(a.Data.Result, &series)
	case "scalar":
		series = make([]struct{ Value *sample }, 1)
		err = json.Unmarshal(a.Data.Result, &series[0].Value)
	default:
		return nil, problem(fmt.Sprintf("the query gave a %s, and a guard needs an instant vector or a scalar", a.Data.ResultType))
	}
	r := &result{warnings: a.Warnings}
	for _, one := range series {
		if one.Value == nil { // a native histogram
			return nil, problem("the query gave a series that is not a number")
		}
		r.values, r.evaluated = append(r.values, one.Value.value), one.Value.at
	}
	if err != nil {
		return nil, problem("Prometheus gave a malformed result")
	}
	return r, nil
}
