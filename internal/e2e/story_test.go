//go:build unix

package e2e_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/interop"
	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

// The agent speaks MCP itself, and keeps the server's input open until it has its answer.
const storyAgent = `#!/bin/sh -e
{
  echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}'
  until grep -qs '"id":1' ../answers; do sleep 0.05; done
  echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
  echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"delete_entities","arguments":{"entityNames":["old prices"]}}}'
  until grep -qs '"id":2' ../answers; do sleep 0.05; done
} | rungraph mcp proxy memory -- "$SERVER" > ../answers
git switch -q -c round-prices
git commit -q --allow-empty -m 'Round prices'
rungraph propose > ../proposal
`

const storyDeployer = `#!/bin/sh
echo "$1 $2" >> deployed
while [ -e hold ]; do sleep 0.05; done
`

// stage is two replicas behind a proxy, and a directory in which people type.
type stage struct {
	*testing.T
	rig       *rig.Rig
	replicas  []*rig.Process
	directory string
	api       rig.Client
}

// failover sends a request to a replica at random, and to the other if that one refuses the connection.
func (s *stage) failover(ctx context.Context, network, _ string) (conn net.Conn, err error) {
	for _, at := range rand.Perm(len(s.replicas)) {
		if conn, err = new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(s.replicas[at].URL, "http://")); err == nil {
			break
		}
	}
	return conn, err
}

// act kills a replica at a random moment of a step, or just after it, and then starts it again.
func (s *stage) act(step func()) {
	victim, dead := s.replicas[rand.IntN(len(s.replicas))], make(chan struct{})
	time.AfterFunc(rand.N(400*time.Millisecond), func() { victim.Kill(); close(dead) })
	step()
	<-dead
	victim.Restart()
}

// sh runs a script that must succeed.
func (s *stage) sh(script string) string {
	s.Helper()
	output, err := s.rig.Script(s.directory, script).CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

// do types a command. If its replica is lost, it looks whether the object shows the words, and if not types it again.
func (s *stage) do(command, id, words string) {
	s.Helper()
	s.sh(fmt.Sprintf("for try in 1 2 3; do %s %s && exit; rungraph show %[2]s | grep -q '%s' && exit; done; exit 1", command, id, words))
}

func (s *stage) background(script string) *exec.Cmd {
	command := s.rig.Script(s.directory, script)
	if err := command.Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = command.Wait() })
	return command
}

// until sends an operation until its answer has the words.
func (s *stage) until(words, operation string, values ...any) *gqltest.Response {
	s.Helper()
	var body []byte
	defer func() {
		if s.Failed() {
			s.Logf("the last answer: %s", body)
		}
	}()
	rig.Eventually(s, operation+" gives "+words, func() bool {
		_, body, _ = s.api.Post(fmt.Sprintf(operation, values...), nil)
		return bytes.Contains(body, []byte(words))
	})
	return gqltest.Parse(s, body)
}

func TestTheWholeStoryOutlastsTheLossOfAReplica(t *testing.T) {
	if dbtest.Dialect() == ddl.SQLite {
		t.Skip("replicas need a database server; set RUNGRAPH_TEST_POSTGRES")
	}
	s := &stage{T: t, rig: rig.New(t), directory: t.TempDir()}
	server := interop.Program(t, "mcp-server-memory")
	config := s.rig.File("rungraph.yaml", "services: {notifications: {allow_networks: [127.0.0.1/32]}}")
	s.replicas = []*rig.Process{s.rig.Start("serve", "--config", config), s.rig.Start("serve", "--config", config)}
	front := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "http", "replica", r.In.Host
		},
		Transport: &http.Transport{DialContext: s.failover, DisableKeepAlives: true}, ErrorLog: log.New(io.Discard, "", 0),
	})
	t.Cleanup(front.Close)
	var heard sync.Map
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event struct{ Type, Subject string }
		if json.NewDecoder(r.Body).Decode(&event) == nil {
			heard.Store(strings.Split(event.Type, ".")[1], event.Subject)
		}
	}))
	t.Cleanup(hook.Close)
	announced := func(topic string) (subject any) {
		rig.Eventually(t, "the webhook hears "+topic, func() (ok bool) { subject, ok = heard.Load(topic); return ok })
		return subject
	}
	s.api = rig.Client{T: t, URL: front.URL + "/graphql", Token: s.rig.Token("acme", "admin-1", "admin")}
	s.rig.Env = []string{"RUNGRAPH_URL=" + front.URL, "RUNGRAPH_TOKEN=" + s.api.Token, "COLLEAGUE=" + s.rig.Token("acme", "oncall-1", "approver"),
		"SERVER=" + server, "MEMORY_FILE_PATH=" + s.directory + "/memory", "AGENT=" + storyAgent, "DEPLOYER=" + storyDeployer}
	s.sh(`printf %s "$AGENT" > agent.sh; printf %s "$DEPLOYER" > deploy.sh; chmod +x *.sh; touch hold
		echo '{pools: [{id: default, node_cpu: 2, node_memory_gb: 8, max_size: 1}], products: [{id: shop, gates: [known_origin, merged, calls_settled, tools_active]}]}' > platform.yaml
		rungraph apply -f platform.yaml; rungraph mcp import memory -- "$SERVER"
		git init -q -b main shop; cd shop; git config user.name agent; git config user.email agent@example.com
		git remote add origin https://github.com/acme/shop.git; git commit -q --allow-empty -m Begin`)
	s.until(`"userErrors":[]`, `mutation { notificationChannelCreate(input: {name: "on-call", kind: WEBHOOK, url: %q,
		topics: [CALL_AWAITING_APPROVAL, ROLLOUT_HALTED, ROLLOUT_FINISHED]}) { userErrors { message } } }`, hook.URL)

	defer func() {
		if t.Failed() {
			t.Log(s.sh("tail log answers deployer || true"))
		}
	}()
	var agent *exec.Cmd
	var call, rollout string
	s.act(func() {
		agent = s.background("cd shop; exec rungraph run --project shop --pool default --release coder@1 -- ../agent.sh 2> ../log")
		call = fmt.Sprint(announced("call_awaiting_approval"))
	})
	s.act(func() {
		if s.do("RUNGRAPH_TOKEN=$COLLEAGUE rungraph approve", call, "oncall-1"); agent.Wait() != nil {
			t.Fatal("the agent failed")
		}
	})
	run := s.until("toolId", `{ it: invocation(id: %q) { state toolId toolVersion run { id state proposals { nodes { id } } } } }`, call)
	s.act(func() {
		s.until(`"userErrors":[]`, `mutation { proposalMerge(id: %q, mergedCommit: %q) { userErrors { message } } }`, run.Text("it.run.proposals.nodes.0.id"), s.sh("git -C shop rev-parse HEAD"))
		s.sh("cd shop; rungraph ship shop --release v2 --previous v1 --commits main..HEAD --wave eu-1 --wave us-1 --bake 0s")
		rollout = s.until("AWAITING", `{ rollouts { nodes { id state } } }`).Text("rollouts.nodes.0.id")
	})
	s.background("exec rungraph deploy shop -- ./deploy.sh 2> deployer")
	s.act(func() {
		s.do("RUNGRAPH_TOKEN=$COLLEAGUE rungraph approve", rollout, "^rollout.*approved")
		s.do("rungraph start", rollout, "^rollout.*running")
	})
	s.act(func() {
		s.until(`"userErrors":[]`, `mutation { toolDeactivate(toolId: %q, version: %q) { userErrors { message } } }`, run.Text("it.toolId"), run.Text("it.toolVersion"))
		s.sh("rm hold")
		announced("rollout_halted")
	})
	s.until("memory/delete_entities", `{ rolloutsAttention { items { detail } } }`)
	s.act(func() {
		s.do("rungraph rollback", rollout, "  roll[a-z]* back  ")
		announced("rollout_finished")
	})
	s.until("signedAt", `{ rollouts { nodes { state evidence { signedAt } } } }`).Want("rollouts.nodes.*.state", `["ROLLED_BACK"]`)
	s.sh("rungraph evidence keys > acme.pem; rungraph evidence export " + rollout + " > evidence.json; rungraph evidence verify evidence.json --key acme.pem")

	var envelope struct{ Payload []byte }
	if err := json.Unmarshal([]byte(s.sh("cat evidence.json")), &envelope); err != nil || !bytes.Contains(envelope.Payload, []byte(run.Text("it.run.id"))) {
		t.Errorf("the evidence does not name the run: %v\n%s", err, envelope.Payload)
	}
	if deployed := s.sh("uniq deployed"); deployed != "eu-1 v2\neu-1 v1" {
		t.Errorf("the deployer did:\n%s", deployed)
	}
	s.until("SUCCEEDED", `{ invocations { nodes { state } } runs { nodes { state } } leases { nodes { state } } }`).
		Want("invocations.nodes.*.state", `["SUCCEEDED"]`).Want("runs.nodes.*.state", `["SUCCEEDED"]`).Want("leases.nodes.*.state", `["RELEASED"]`)
}
