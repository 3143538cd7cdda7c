package router_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/gateway/internal/execute"
	"github.com/rungraph/rungraph/gateway/internal/router"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// canned is a subgraph that costs a copy.
type canned struct {
	execute.Subgraph
	body string
}

func (c canned) Fetch(_ context.Context, _ *execute.Call, dst []byte) ([]byte, error) {
	return append(dst, c.body...), nil
}

// board returns an engine over full pages of a dashboard's query, and that query.
func board(b *testing.B) (*router.Engine, string) {
	const id = `"id":"6f1c2a9e-5b7d-4e33-9a41-0c8d7e2f5b16"`
	connection := func(name, node string, n int) string { return `"` + name + `":{"nodes":[` + repeated(node, n) + `]}` }
	runs := func(members string) string { return `{"data":{"_entities":[` + repeated("{"+members+"}", 20) + `]}}` }
	var rollouts []string
	for i := range 20 {
		rollouts = append(rollouts, fmt.Sprintf(`{%s,"productId":"checkout","state":"RUNNING","currentWave":1,"waves":[%s],"sourceRun":{"id":"run-%032d"}}`,
			id, repeated(`{"index":1,"state":"COMPLETED","bakeMinutes":30}`, 4), i))
	}
	bodies := map[string]string{
		"rollouts": `{"data":{"rollouts":{"nodes":[` + strings.Join(rollouts, ",") + `]}}}`,
		"capacity": runs(connection("leases", `{`+id+`,"state":"RUNNING","cpu":2.5,"pool":{"id":"pool-west-1","region":"westus2","utilization":0.625}}`, 5)),
		"compute":  runs(connection("placements", `{"outcome":"PLACED","chosenPool":{"id":"gpu-east-2","gpuType":"H100"}}`, 2)),
		"tools":    runs(connection("invocations", `{`+id+`,"state":"COMPLETED","toolId":"create_pull_request","startedAt":"2026-03-04T05:06:07.123Z"}`, 10)),
		"pipelines": runs(connection("proposals",
			`{`+id+`,"repository":"platform/checkout","state":"RUNNING",`+connection("pipelineRuns", `{"state":"COMPLETED"}`, 2)+`}`, 2)),
	}
	schemas, cases := readFeature(b, "testdata/board.graphql")
	return newEngine(b, compose(b, schemas...), func(name, _ string) (execute.Subgraph, error) { return canned{body: bodies[name]}, nil }), cases[0].query
}

// BenchmarkPlanBoard parses, validates and plans a query that no cache has seen.
func BenchmarkPlanBoard(b *testing.B) {
	e, query := board(b)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, err := e.Prepare(b.Context(), &wire.Request{Query: fmt.Sprint(query, " # ", i)}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkExecuteBoard(b *testing.B) {
	e, query := board(b)
	request := &wire.Request{Query: query}
	var response []byte
	b.ReportAllocs()
	for b.Loop() {
		operation, err := e.Prepare(b.Context(), request)
		if err != nil {
			b.Fatal(err)
		}
		response = operation.Execute(b.Context(), response[:0])
	}
	if b.SetBytes(int64(len(response))); bytes.Contains(response, []byte("null")) {
		b.Fatalf("the answer is not whole: %s", response)
	}
}
