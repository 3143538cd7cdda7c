package tools_test

import (
	"fmt"
	"testing"

	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
)

func BenchmarkRequest(b *testing.B) {
	w := startWith(b, subgraphtest.Options{RealTime: true})
	w.admin.register(vars{"inputSchema": vars{"type": "object", "required": []string{"path"}}}).OK()
	for i := 0; b.Loop(); i++ {
		w.agent.Do(briefRequest, requestInput(fmt.Sprint(i), fenced(attempt1, 1), vars{"arguments": vars{"path": fmt.Sprint("file", i)}})).OK()
	}
}

func BenchmarkNeedsAttention(b *testing.B) {
	w := start(b)
	w.Seed(3000)
	for b.Loop() {
		w.admin.Do(`{
			invocations(filter: {states: [AWAITING_APPROVAL, INDETERMINATE]}) { nodes { state arguments policyDecision { explanation } } }
			sandboxLeases(filter: {overdue: true}) { nodes { poolId invocation { toolId } } } }`, nil).OK()
	}
}

func BenchmarkSeed300Runs(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		w := start(b)
		b.StartTimer()
		w.Seed(300)
	}
}
