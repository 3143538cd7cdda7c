package bench_test

import (
	"os"
	"sync/atomic"
	"testing"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/e2e/interop"
	"github.com/rungraph/rungraph/internal/e2e/rig"
)

const shopQuery = `query Shop {
	products(first: 30) {
		id
		title
		... on Book { pages shipping feedback { ...Feedback } }
		... on Album { tracks shipping feedback { ...Feedback } }
	}
}
fragment Feedback on Feedback {
	... on Review { id stars about { ... on Book { title pages } ... on Album { title } } }
	... on Question { id text answered }
}`

// BenchmarkGateway measures gateways alone, over subgraphs with canned answers.
func BenchmarkGateway(b *testing.B) {
	b.Run("Board", func(b *testing.B) {
		r := seeded(b, "5000")
		raceGateways(b, r, startSubgraphs(b, r).subgraphs, rig.Question("Board"))
	})
	b.Run("Shop", func(b *testing.B) { raceGateways(b, newRig(b), interop.StartShop(b), shopQuery) })
}

func raceGateways(b *testing.B, r *rig.Rig, origins []gateway.Subgraph, query string) {
	var fetches atomic.Int64
	files := writeGraph(b, r, can(b, origins, &fetches))
	ours := r.Start("gateway", "--no-auth", "--supergraph", files.supergraph)
	contenders := append([]contender{{"rungraph gateway", ours.URL + "/graphql", []int{ours.PID()}}}, startPeers(b, files)...)
	first := bothReleases(b)[1].Start("gateway", "--no-auth", "--supergraph", files.supergraph)
	contenders = append(contenders, contender{"the first release", first.URL + "/graphql", []int{first.PID()}})
	race(b, newRequest(r.Token("acme", "reader", "viewer"), query, nil), contenders, &fetches)
}

// BenchmarkProduct measures `serve` against the same five subgraphs behind each gateway.
func BenchmarkProduct(b *testing.B) {
	r := seeded(b, "5000")
	five := startSubgraphs(b, r)
	files := writeGraph(b, r, five.subgraphs)
	serve, ours := r.Start("serve"), r.Start("gateway", "--admin-listen=", "--supergraph", files.supergraph)
	contenders := []contender{{"rungraph serve", serve.URL + "/graphql", []int{serve.PID()}}}
	for _, c := range append([]contender{{"rungraph gateway", ours.URL + "/graphql", []int{ours.PID()}}}, startPeers(b, files)...) {
		contenders = append(contenders, contender{c.name + " and the five", c.url, append(c.pids, five.pids...)})
	}
	race(b, newRequest(r.Token("acme", "reader", "viewer"), rig.Question("Board"), nil), contenders, new(atomic.Int64))
}

func newRig(b *testing.B) *rig.Rig {
	r := rig.New(b)
	if r.Program = os.Getenv("RUNGRAPH_BINARY"); r.Program == "" {
		b.Skip("needs the built program: run `make bench`")
	}
	return r
}

func seeded(b *testing.B, runs string) *rig.Rig {
	r := newRig(b)
	r.Run("seed", "--runs", runs)
	return r
}

type runningSubgraphs struct {
	subgraphs []gateway.Subgraph
	pids      []int
}

func startSubgraphs(b *testing.B, r *rig.Rig) (five runningSubgraphs) {
	for _, name := range rig.Specified {
		p := r.Start("subgraph", name)
		c := rig.Client{T: b, URL: p.URL + "/graphql"}
		five.subgraphs = append(five.subgraphs, gateway.Subgraph{Name: name, URL: c.URL, SDL: c.Do(`{ _service { sdl } }`, nil).Text("_service.sdl")})
		five.pids = append(five.pids, p.PID())
	}
	return five
}
