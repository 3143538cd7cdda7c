package databases_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/nettest"
)

// startReplicas runs the deployment of deploy/nginx.conf, and returns its processes and its URL.
func startReplicas(t *testing.T, r *rig.Rig) (processes []*rig.Process, front string) {
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		t.Skip("nginx is not installed")
	}
	outer, inner := nettest.Listen(t, nettest.AnyPort), nettest.Listen(t, nettest.AnyPort) // hold the ports until nginx starts
	addresses := []string{"listen 8080", "listen " + outer.Addr().String(), "127.0.0.1:8081", inner.Addr().String()}
	compose := []string{"compose"}
	for _, name := range rig.Services {
		compose = append(compose, "--url", fmt.Sprintf("%s=http://%s/%[1]s/graphql", name, inner.Addr()))
	}
	commands := [][]string{{"gateway", "--supergraph", r.File("supergraph.graphql", r.Run(compose...))}}
	for _, name := range rig.Services {
		commands = append(commands, []string{"subgraph", name})
	}
	settings := []string{"--config", r.File("rungraph.yaml", "pool: {max_connections: 4}")}
	for port, command := range commands {
		for host := range 2 {
			p := r.Start(slices.Concat(command, settings)...)
			processes = append(processes, p)
			addresses = append(addresses, fmt.Sprintf("10.0.0.%d:%d", host+1, 4000+port), strings.TrimPrefix(p.URL, "http://"))
		}
	}
	site := strings.NewReplacer(addresses...).Replace(readFile(t, "../../../deploy/nginx.conf"))
	if strings.Contains(site, "10.0.0.") || strings.Count(site, "listen 127.0.0.1:") != strings.Count(site, "listen ") {
		t.Fatalf("an address is not on loopback:\n%s", site)
	}
	config := r.File("nginx.conf", `daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}
		http { access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
		`+site+"}")
	_, _ = outer.Close(), inner.Close()
	command := exec.CommandContext(t.Context(), nginx, "-p", r.Data, "-c", config, "-e", "stderr")
	command.Stderr = t.Output()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // the end of the test has killed it
	front = "http://" + outer.Addr().String()
	rig.Eventually(t, "nginx answers", func() bool { return status(front+"/readyz") == http.StatusOK })
	return processes, front
}

func status(url string) int {
	response, err := http.Get(url)
	if err != nil {
		return 0
	}
	_ = response.Body.Close()
	return response.StatusCode
}

// board asks the question that needs all five services, and says what was wrong with the answer.
func board(c rig.Client) (problem string) {
	code, body, err := c.Post(rig.Question("Board"), nil)
	if err != nil || code != http.StatusOK || bytes.Contains(body, []byte(`"errors"`)) {
		return fmt.Sprintf("status %d, error %v: %.300s", code, err, body[max(0, bytes.Index(body, []byte(`"errors"`))):])
	}
	return ""
}

func TestReplicasBehindNginx(t *testing.T) {
	dbtest.Need(t, ddl.Postgres)
	database := rig.StartPostgres(t, rig.OpenDirectory(t), rig.OpenDirectory(t))
	r := rig.New(t)
	r.DB = database.URL
	r.Run("seed", "--runs", "150")
	processes, front := startReplicas(t, r)
	c := rig.Client{T: t, URL: front + "/graphql", Token: r.Token("acme", "admin-1", "admin")}

	t.Run("a rolling restart fails no query", func(t *testing.T) {
		var answered atomic.Int64
		for range 3 {
			defer background(func(ctx context.Context) {
				for ctx.Err() == nil {
					if problem := board(c); problem != "" {
						t.Error(problem)
					}
					answered.Add(1)
				}
			})()
		}
		underLoad := func() {
			wanted := answered.Load() + 4
			rig.Eventually(t, "queries are answered", func() bool { return answered.Load() >= wanted })
		}
		for _, p := range slices.Repeat(processes, rig.Soak(1, 20)) {
			underLoad()
			p.Stop()
			underLoad()
			p.Restart()
		}
	})

	t.Run("a restart of the database is survived", func(t *testing.T) {
		variables := c.QuestionVariables()
		watching := c.Subscribe(rig.Question("Watch"), variables)
		watching.Next().OK().Want("rolloutProgress.rollout.state", `"HALTED"`)
		subgraph := processes[len(processes)-1]

		for _, mode := range []string{"fast", "immediate"} {
			database.Stop(mode)
			c.Do(rig.Question("Board"), nil).Failed("UNAVAILABLE")
			if code := status(subgraph.URL + "/readyz"); code != http.StatusServiceUnavailable {
				t.Errorf("with no database, /readyz answers %d", code)
			}
			database.Start()

			for range 4 { // enough to meet every replica
				if problem := board(c); problem != "" {
					t.Errorf("after a stop in the mode %s: %s", mode, problem)
				}
			}
		}
		c.Do(`mutation($rollout: ID!) { rolloutAbort(id: $rollout, reason: "drill") { userErrors { message } } }`, variables).OK()
		event := watching.Next()
		if len(event.Errors) > 0 { // an outage of some seconds ends a subscription, and its client subscribes again
			event.Failed("UNAVAILABLE")
			event = c.Subscribe(rig.Question("Watch"), variables).Next()
		}
		event.OK().Want("rolloutProgress.rollout.state", `"ABORTED"`)
	})
}
