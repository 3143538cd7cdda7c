//go:build unix

package terminal_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/issuertest"
)

func TestEachCommandSaysWhatToDoNext(t *testing.T) {
	d := open(t)
	d.sh(`git init -q -b main; git config user.name a; git config user.email a@example.com
		git commit -q --allow-empty -m one; git switch -qc fix; git commit -q --allow-empty -m two; rungraph run --project shop true`)
	run := d.api.Do(`{ runs { nodes { id } } }`, nil).Text("runs.nodes.0.id")
	d.write("q.graphql", "{ viewer { tenant } }")
	d.write("more.yaml", "quotas: [{concurrent_runs: 1}]")
	writers := []string{"run --project shop true", "ship p --release r --wave a", "deploy p -- true", "stop " + run, "apply -f more.yaml",
		"usage --model m --cost-usd 1", "propose --repository a/b"}
	all := append([]string{"list runs", "show 1234", "watch 1234", "approve 1234", "deny 1234", "export", "query q.graphql", "evidence keys"}, writers...)
	inRun := "RUNGRAPH_RUN_ID=" + run + " "
	for _, command := range all {
		d.says(d.exits(1, inRun+"RUNGRAPH_TOKEN=wrong rungraph "+command), "rungraph login")
	}
	for _, command := range writers {
		d.says(d.exits(1, inRun+"RUNGRAPH_TOKEN="+d.rig.Token("acme", "reader", "viewer")+" rungraph "+command), "ask an admin")
	}
	d.says(d.exits(1, "rungraph propose"), "rungraph run")
	d.says(d.exits(1, "rungraph show abcdef12"), "rungraph list")
	d.says(d.exits(1, "rungraph list runs --state nice"), "active, succeeded")
	d.server.Stop()
	for _, command := range append(all[:len(all)-2], "login") { // a run's own commands wait for the server
		d.says(d.exits(1, "rungraph "+command), "rungraph serve")
	}
}

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	d := open(t)
	text := "a\u009b2J\u202eb"
	d.exits(1, `rungraph run --project shop --title '`+text+`' sh -c 'rungraph stop --reason "$(printf "x\033[2J\nrun x")" $RUNGRAPH_RUN_ID; sleep 600' 2>log`)
	id := d.lists("runs", "stopped")
	output := d.read("log") + d.sh("rungraph list runs; rungraph list runs --json; rungraph show "+id+"; rungraph show --json "+id) + d.exits(1, "rungraph watch "+id)
	if strings.ContainsAny(output, "\x1b\u009b\u202e") || strings.Contains(output, "\nrun x") {
		t.Errorf("%q", output)
	}
	d.says(output, `a\u009b2J\u202eb`, `x\u001b[2J`)
}

func TestACallIsListedApprovedAndShownInItsRun(t *testing.T) {
	d := open(t)
	d.sh("rungraph run --project shop true")
	run := d.api.Do(`{ runs { nodes { id } } }`, nil).Text("runs.nodes.0.id")
	d.api.Do(`mutation($run: ID) { toolRegister(input: {toolId: "drop", version: "1", releaseId: "t@1", kind: CLI, sideEffectClass: DESTRUCTIVE}) { userErrors { message } }
		invocationRequest(input: {idempotencyKey: "k", projectId: "shop", runId: $run, callerKind: "Agent", toolId: "drop", toolVersion: "1", declaredClass: READ, arguments: {}}) { userErrors { message } } }`,
		map[string]any{"run": run}).OK()
	call := d.lists("calls", "awaiting approval")
	d.says(d.sh("rungraph list attention"), call)
	d.says(d.sh("RUNGRAPH_TOKEN=$APPROVER rungraph approve "+call+"; rungraph show "+run), "call "+call+"  authorized  drop 1  destructive  approved by oncall-1")
}

func TestLogin(t *testing.T) {
	d := open(t)
	d.says(d.exits(1, "rungraph login"), "--with-token")
	d.says(d.sh(`echo $APPROVER | rungraph login --with-token; unset RUNGRAPH_TOKEN; echo '{ viewer { subject } }' | rungraph query`), `"oncall-1"`)

	issuer := issuertest.Start(issuertest.Claims{"sub": "person-1", "tid": "acme", "roles": []string{"viewer"}, "aud": "api"})
	defer issuer.Close()
	other := d.rig.Start("serve", "--config", d.rig.File("oidc.yaml", "auth: {issuers: [{url: '"+issuer.URL+"', audience: api, client_id: cli}]}"))
	d.rig.Env = []string{"RUNGRAPH_URL=" + other.URL}
	d.says(d.exits(1, "rungraph list pools"), "rungraph login") // the first server's token is not sent here
	login := d.background("log", "rungraph login")
	d.holds("log", "\n")
	_, address, _ := strings.Cut(strings.TrimSpace(d.read("log")), "machine: ")
	page, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	_ = page.Body.Close()
	d.ends(login, 0)
	d.says(d.read("log")+d.sh("rungraph list pools"), "Signed in to acme as person-1", "default")
}
