package router_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rungraph/rungraph/gateway/internal/fedtest"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var sectionHeading = regexp.MustCompile(`(?m)^# (subgraph|case) (.*)\n`)

type namedQuery struct{ name, query string }

// readFeature reads a file of sections, each headed "# subgraph NAME" or "# case TITLE".
func readFeature(t testing.TB, path string) (schemas []fedtest.Schema, cases []namedQuery) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	bodies := sectionHeading.Split(string(text), -1)[1:]
	for i, heading := range sectionHeading.FindAllStringSubmatch(string(text), -1) {
		if heading[1] == "subgraph" {
			schemas = append(schemas, fedtest.Schema{Name: heading[2], SDL: bodies[i]})
		} else {
			cases = append(cases, namedQuery{heading[2], strings.TrimSpace(bodies[i])})
		}
	}
	return schemas, cases
}

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; -update rewrites it (-want +got):\n%s", path, diff)
	}
}

// Each case has its plan in a golden file, and is run on several data sets against the reference.
func TestPlans(t *testing.T) {
	features, err := filepath.Glob("testdata/plans/*.graphql")
	if err != nil || len(features) == 0 {
		t.Fatal("no features", err)
	}
	for _, path := range features {
		feature := strings.TrimSuffix(path, ".graphql")
		t.Run(filepath.Base(feature), func(t *testing.T) {
			schemas, cases := readFeature(t, path)
			for seed := range uint64(10) {
				checkGolden(t, feature+".plans", runCases(t, schemas, cases, seed))
			}
		})
	}
}

func runCases(t *testing.T, schemas []fedtest.Schema, cases []namedQuery, seed uint64) string {
	t.Helper()
	federation, err := fedtest.New(schemas, seed, seed > 0)
	if err != nil {
		t.Fatal(err)
	}
	e := newEngine(t, federation.Supergraph, federation.Connect)
	var plans []string
	for _, c := range cases {
		raw, err := agree(t.Context(), e, federation, &wire.Request{Query: c.query, Extensions: []byte(`{"queryPlan": true}`)})
		if err != nil {
			t.Fatalf("%s, on seed %d: %v", c.name, seed, err)
		}
		plans = append(plans, fmt.Sprintf("# %s\n%s\n\n%s", c.name, c.query, explanation(t, raw).Text))
	}
	return strings.Join(plans, "\n")
}

type explainedPlan struct {
	Text    string
	Fetches []explainedFetch
}

type explainedFetch struct {
	ID                                int
	Subgraph, Path, Document, Outcome string
	Dependencies                      []int
	Entities                          int
	StartMs, DurationMs               float64
}

func explanation(t *testing.T, response []byte) *explainedPlan {
	t.Helper()
	var body struct {
		Extensions struct{ QueryPlan *explainedPlan }
	}
	if err := json.Unmarshal(response, &body); err != nil {
		t.Fatal(err)
	}
	return body.Extensions.QueryPlan
}
