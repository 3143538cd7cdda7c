package prometheus

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestSelectors(t *testing.T) {
	for query, want := range map[string]string{
		`up`:                    `up`,
		`vector(1) + 1e3 - Inf`: ``,
		`sum by (job, le) (rate(a:b{x="}", y=~'a|b'}[5m])) / ignoring(z) group_left c`: `a:b{x="}", y=~'a|b'}; c`,
		`SUM(a) WITHOUT (b) > BOOL 0.5 or {__name__="d"}`:                              `a; {__name__="d"}`,
		`rate(a[5m]) / rate(b[5m] offset 1w) unless c @ 100 and a`:                     `a`,
		`max_over_time(rate(a [1m])[10m:1m]) * on() group_right(x) b`:                  `a; b`,
		"label_replace(a, \"b\", `c`, \"d\", \"e\\\"f\") # g":                          `a`,
	} {
		if got := strings.Join(selectors(query), "; "); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestOddAnswersAreProblems(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{http.StatusBadGateway, `<html>`, "HTTP status 502"},
		{http.StatusFound, ``, "HTTP status 302"},
		{http.StatusOK, `{"status": "success", "warnings": ["a store is down"], "data": {"resultType": "scalar", "result": [1, "0"]}}`, "warned: a store is down"},
		{http.StatusOK, `{"status": "success", "data": {"resultType": "vector", "result": [{"histogram": []}]}}`, "not a number"},
		{http.StatusOK, `{"status": "success", "data": {"resultType": "vector", "result": [{"value": [1, "x"]}]}}`, "malformed"},
		{http.StatusOK, `{"status": "success", "isPartial": true, "data": {"resultType": "scalar", "result": [1, "0"]}}`, "partial"},
		{http.StatusOK, `{"status": "success", "warnings": ["PromQL info: not a counter", "a store is down"], "data": {"resultType": "scalar", "result": [1, "0"]}}`, "warned: a store"},
		{http.StatusOK, `{"status": "success", "warnings": ["PromQL info: not a counter"], "data": {"resultType": "scalar", "result": [1, "0"]}}`, ""},
		{http.StatusOK, strings.Repeat(" ", largestAnswer+1), "too many series"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = fmt.Fprint(w, c.body)
		}))
		m, err := Servers{"acme": {URL: server.URL}}.Measure(t.Context(), "acme", "1", time.Now())
		if !strings.Contains(m.Problem, c.want) || (c.want == "") != (m.Problem == "") || err != nil {
			t.Errorf("got %+v and %v, want the problem %q", m, err, c.want)
		}
		server.Close()
	}
}

func TestSettingsAreChecked(t *testing.T) {
	for _, server := range []Server{{}, {URL: "prometheus:9090"}, {URL: "http://user:pa ss@[host"}, {URL: "http://host", Timeout: time.Hour}} {
		if err := (Servers{"acme": server}).Check(); err == nil || !strings.HasPrefix(err.Error(), "prometheus.acme.") {
			t.Errorf("%+v: got %v", server, err)
		}
	}
}
