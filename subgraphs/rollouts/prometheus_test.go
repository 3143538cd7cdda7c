package rollouts_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/testkit/nettest"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/prometheus"
)

// The sample of "frozen" bears a time two minutes ago, as after a remote writer has stopped.
const exposition = `errors{pod="a"} 0.01
errors{pod="b"} 0.3
broken{pod="a"} 0.01
broken{pod="b"} NaN
bottomless -Inf
faults_read{pod="a"} 0.01
faults_write{pod="a"} 0.02
frozen 0 %d
`

// startPrometheus returns the address of a real Prometheus that has scraped the exposition.
func startPrometheus(t *testing.T) (url string, stop func()) {
	program, err := exec.LookPath("prometheus")
	if err != nil {
		t.Skip("needs the prometheus program on PATH")
	}
	frozenAt := time.Now().Add(-2 * time.Minute).UnixMilli()
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		_, _ = fmt.Fprintf(w, exposition, frozenAt)
	}))
	t.Cleanup(target.Close)
	dir := t.TempDir()
	config := fmt.Sprintf("scrape_configs: [{job_name: app, scrape_interval: 200ms, static_configs: [{targets: [%q]}]}]", target.Listener.Addr())
	if err := os.WriteFile(filepath.Join(dir, "config.yml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	address := nettest.FreeAddress(t).String()
	server := exec.Command(program, "--config.file="+filepath.Join(dir, "config.yml"), "--storage.tsdb.path="+dir,
		"--web.listen-address="+address, "--log.level=error")
	server.Stderr = t.Output()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = server.Process.Kill() // it may have been stopped already
		_ = server.Wait()
	}
	t.Cleanup(stop)

	url = "http://" + address
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		m, _ := prometheus.Servers{"acme": {URL: url}}.Measure(t.Context(), "acme", "rate(errors[1m])", time.Now())
		if len(m.Values) > 0 {
			return url, stop
		}
		if time.Now().After(deadline) {
			t.Fatalf("Prometheus has no samples: %s", m.Problem)
		}
	}
}

// queried returns a rollout whose one wave has begun a bake of no length, with one guard on the query.
func (f fleet) queried(query string) rollout {
	return f.running(vars{"productId": query, "waves": waves(0, "a"), "guardIntervalSeconds": 1,
		"guards": []vars{{"name": "g", "max": 0.1, "query": query}}}).healthy("a")
}

// reads waits until the guard has a reading whose verdict and detail hold the words.
func (r rollout) reads(words string) rollout {
	r.t.Helper()
	stream := r.watch(nil)
	defer stream.Close()
	for tries := 0; ; tries++ {
		stream.Next()
		got := r.read(`productId guards { latestReading { verdict value detail } }`)
		if reading := got.Get("r.guards.0.latestReading"); reading != nil && strings.Contains(fmt.Sprint(reading), words) {
			return r
		}
		if tries == 20 {
			r.t.Fatalf("want a reading with %q, got %s", words, got)
		}
	}
}

func TestGuardsOnARealPrometheus(t *testing.T) {
	t.Parallel()
	url, stop := startPrometheus(t)
	f := start(t, options{RealTime: true, Settings: fmt.Sprintf("prometheus: {acme: {url: %q}}", url)})
	f.RunWork()
	const passes, halts, waits = "COMPLETED SUCCEEDED", "HALTED FAILED DECISION", "RUNNING BAKING GUARDS"
	cases := []struct{ query, reading, standing string }{
		{`errors{pod="a"}`, "value:0.01 verdict:PASSING", passes},
		{`sum by (pod) (rate(errors[1m])) / on (pod) errors`, "value:0 verdict:PASSING", passes},
		{`scalar(min(errors))`, "value:0.01 verdict:PASSING", passes},
		{`errors`, "value:0.3 verdict:BREACHED", halts},
		{`errors + 0`, `in {instance=`, halts},
		{`sum by (pod) (errors) * 100`, `in {pod="b"} and 1 more series`, halts},
		{`{__name__=~"faults_.*"}`, "value:0.02 verdict:PASSING", passes},
		{`sum({__name__=~"faults_.*|frozen",})`, "verdict:STALE", waits},
		{`errors / 0`, "value:<nil> verdict:BREACHED", halts},
		{`missing`, "no series", waits},
		{`broken`, "NaN or infinite", waits},
		{`(errors - errors) / 0`, "the value is NaN", waits},
		{`bottomless`, "NaN or infinite", waits},
		{`frozen`, "verdict:STALE", waits},
		{`sum(frozen) + sum(errors{pod="a"})`, "verdict:STALE", waits},
		{`sum(missing) or vector(0)`, "verdict:STALE", waits},
		{`errors[1m]`, "gave a matrix", waits},
		{`sum(`, "parse error", waits},
	}
	started := make([]rollout, len(cases))
	for i, c := range cases {
		started[i] = f.queried(c.query)
	}
	for i, c := range cases {
		started[i].reads(c.reading).is(c.standing)
	}
	started[len(cases)-1].reading("g", 0).Refused("NOT_ALLOWED", "input.name")
	f.of("globex").tryPlan(guarded(vars{"name": "g", "max": 1, "query": "up"})).Refused("INVALID", "input.guards.0.query")

	stop()
	down := f.queried(`min(errors)`).reads("cannot be reached").is(waits)
	if shown := down.read(everything).String(); strings.Contains(shown, "127.0.0.1") {
		t.Errorf("the answer shows the address: %s", shown)
	}
}

func TestASlowPrometheusHoldsUpNothingElse(t *testing.T) {
	asked := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("query") == "slow" {
			asked <- r.Header.Get("Authorization") + " " + r.Header.Get("X-Scope-OrgID") + " " + r.URL.Path
			<-r.Context().Done()
		}
		_, _ = fmt.Fprint(w, `{"status": "success", "data": {"resultType": "scalar", "result": [1000, "0"]}}`)
	}))
	t.Cleanup(server.Close)
	token := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(token, []byte("secret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	f := start(t, options{Settings: fmt.Sprintf(
		"prometheus: {acme: {url: %q, timeout: 2m, bearer_token_file: %q, headers: {X-Scope-OrgID: shop}}}", server.URL+"/prom", token)})
	f.RunWork()
	slow := f.queried("slow")
	if got := <-asked; got != "Bearer secret shop /prom/api/v1/query" {
		t.Errorf("the request had %q", got)
	}
	f.queried("vector(0)").becomes("COMPLETED SUCCEEDED")

	// A passing reading from the middle of the bake is not enough.
	baking := f.running(vars{"waves": waves(1, "a"), "guards": []vars{{"name": "g", "max": 1, "query": "vector(0)"}}}).healthy("a").reads("PASSING")
	f.Clock.Advance(time.Minute)
	baking.becomes("COMPLETED SUCCEEDED").read(`guards { readings { at } }`).Want("r.guards.0.readings.*.at", "["+f.after(-time.Minute)+","+f.after(0)+"]")
	slow.do("Abort")
}
