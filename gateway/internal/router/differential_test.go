package router_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/rungraph/rungraph/gateway/internal/fedtest"
	"github.com/rungraph/rungraph/gateway/internal/router"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

var firstSeed = flag.Uint64("seed", 0, "the first seed of the differential tests")

const operationsPerSeed = 80

// trial is a random federation behind a gateway.
type trial struct {
	*fedtest.Federation
	*bench
	random *rand.Rand
	client *ast.Schema
}

func (tr trial) request() *wire.Request {
	query, variables := fedtest.RandomOperation(tr.random, tr.client)
	return &wire.Request{Query: query, Variables: variables}
}

// forSeeds runs a test on random federations, 25 times as many when RUNGRAPH_SOAK is 1.
func forSeeds(t *testing.T, seeds uint64, faults bool, test func(trial) error) {
	if os.Getenv("RUNGRAPH_SOAK") == "1" {
		seeds *= 25
	}
	for seed := *firstSeed; seed < *firstSeed+seeds; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			tr := trial{random: rand.New(rand.NewPCG(seed, 0))}
			schemas := fedtest.RandomSchemas(tr.random)
			defer func() {
				for i := 0; t.Failed() && i < len(schemas); i++ {
					t.Logf("# subgraph %s\n%s", schemas[i].Name, schemas[i].SDL)
				}
			}()
			var err error
			if tr.Federation, err = fedtest.New(schemas, seed, faults); err != nil {
				t.Fatal(err)
			}
			tr.bench = newBench(t, tr.Supergraph, tr.Connect)
			tr.client = gqlparser.MustLoadSchema(&ast.Source{Input: tr.engine.ClientSchema()})
			for range operationsPerSeed {
				if err := test(tr); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestRandomOperationsAgreeWithAnUnfederatedExecutor(t *testing.T) {
	forSeeds(t, 40, true, func(tr trial) error {
		_, err := agree(t.Context(), tr.engine, tr.Federation, tr.request())
		return err
	})
}

func TestRandomOutagesCostOnlyExplainedNulls(t *testing.T) {
	forSeeds(t, 20, false, func(tr trial) error {
		request := tr.request()
		if !strings.HasPrefix(request.Query, "query") {
			return nil
		}
		want, err := tr.Reference(request.Query, request.Variables)
		if err != nil {
			return err
		}
		down := fmt.Sprint("s", tr.random.IntN(len(tr.subgraphs)))
		tr.subgraphs[down].reply = unavailable(down)
		defer func() { tr.subgraphs[down].reply = nil }()
		got, err := answer(t.Context(), tr.engine, request)
		if err = errors.Join(err, tr.Abuses(), fedtest.CompareOutage(got, want, down)); err != nil {
			return fmt.Errorf("with %s down: %w\n%s\n%s\n got %s\nwant %s", down, err, request.Query, request.Variables, got, want)
		}
		return nil
	})
}

// agree returns the gateway's response, and how it differs from the unfederated one.
func agree(ctx context.Context, e *router.Engine, f *fedtest.Federation, request *wire.Request) ([]byte, error) {
	want, err := f.Reference(request.Query, request.Variables)
	if err != nil {
		return nil, err
	}
	got, err := answer(ctx, e, request)
	if err == nil {
		err = fedtest.Compare(got, want)
	}
	if err = errors.Join(err, f.Abuses()); err != nil {
		return got, fmt.Errorf("%w\n%s\n%s\n got %s\nwant %s", err, request.Query, request.Variables, got, want)
	}
	return got, nil
}
