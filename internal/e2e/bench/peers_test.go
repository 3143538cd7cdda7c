package bench_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/gateway"
	"github.com/rungraph/rungraph/internal/e2e/interop"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/nettest"
)

const hiveConfig = `export const gatewayConfig = {
  logging: "warn",
  graphiql: false,
  inboundInflightRequestDeduplication: false,
  transportEntries: { "*.http": { options: { deduplicateInflightRequests: false } } },
  propagateHeaders: { fromClientToSubgraphs: ({ request }) => ({ authorization: request.headers.get("authorization") }) },
};`

// graphFiles describe one graph to any gateway.
type graphFiles struct{ supergraph, subgraphs, hiveConfig string }

func writeGraph(b *testing.B, r *rig.Rig, subgraphs []gateway.Subgraph) graphFiles {
	supergraph, err := gateway.Compose(subgraphs)
	if err != nil {
		b.Fatal(err)
	}
	list := "subgraphs:\n"
	for _, s := range subgraphs {
		list += fmt.Sprintf("  - {name: %s, routing_url: %q, schema: {file: %q}}\n", s.Name, s.URL, r.File(s.Name+".graphql", s.SDL))
	}
	return graphFiles{r.File("supergraph.graphql", supergraph), r.File("subgraphs.yaml", list), r.File("gateway.config.mjs", hiveConfig)}
}

// startPeers starts Hive Gateway, and each NAME=COMMAND of RUNGRAPH_BENCH_PEERS.
func startPeers(b *testing.B, files graphFiles) []contender {
	hive := fmt.Sprintf(`%q ../node/node_modules/@graphql-hive/gateway/dist/bin.js supergraph "$SUPERGRAPH" --config-path %q `+
		`--hive-router-runtime --fork 1 --host 127.0.0.1 --port "$PORT"`, cmp.Or(os.Getenv("RUNGRAPH_TEST_NODE22"), "node"), files.hiveConfig)
	peers := []contender{startPeer(b, "Hive Gateway", hive, files)}
	for entry := range strings.FieldsFuncSeq(os.Getenv("RUNGRAPH_BENCH_PEERS"), func(r rune) bool { return r == ';' }) {
		name, command, ok := strings.Cut(entry, "=")
		if !ok {
			b.Fatalf("RUNGRAPH_BENCH_PEERS holds %q, which is not NAME=COMMAND", entry)
		}
		peers = append(peers, startPeer(b, name, command, files))
	}
	return peers
}

// startPeer runs a command that must become the gateway, since only that process is measured.
func startPeer(b *testing.B, name, command string, files graphFiles) contender {
	address := nettest.FreeAddress(b)
	process := exec.CommandContext(b.Context(), "sh", "-c", "exec "+command)
	process.Env = append(os.Environ(), "NODE_ENV=production", "DO_NOT_TRACK=1",
		"PORT="+strconv.Itoa(address.Port), "SUPERGRAPH="+files.supergraph, "SUBGRAPHS="+files.subgraphs)
	var log strings.Builder
	process.Stdout, process.Stderr = &log, &log
	if err := process.Start(); err != nil {
		b.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = process.Wait() // it reports the kill
		close(exited)
	}()
	b.Cleanup(func() {
		if <-exited; strings.Contains(log.String(), interop.HiveFallsBack) {
			b.Errorf("%s was not measured at its fastest:\n%s", name, &log)
		}
	})

	peer := contender{name, "http://" + address.String() + "/graphql", []int{process.Process.Pid}}
	rig.Eventually(b, name+" answers", func() bool {
		select {
		case <-exited:
			b.Fatalf("%s exited:\n%s", name, &log)
		default:
		}
		answer, _ := post(peer.url, "", []byte(`{"query": "{ __typename }"}`))
		return strings.Contains(string(answer), `"Query"`)
	})
	return peer
}
