package prometheus

import (
	"strings"
	"testing"
)

func FuzzSelectors(f *testing.F) {
	f.Add(`sum by (a) (rate(errors{b="}"}[1m] offset 5m)) / on (a) {__name__="x"} # c`)
	f.Fuzz(func(t *testing.T, query string) {
		for _, selector := range selectors(query) {
			if metric, _, _ := strings.Cut(selector, "{"); selector == "" || !strings.Contains(query, metric) {
				t.Errorf("%q gave the selector %q", query, selector)
			}
		}
	})
}
