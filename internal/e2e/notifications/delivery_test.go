package notifications_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
)

func hang(_ int, _ http.ResponseWriter, r *http.Request) bool {
	<-r.Context().Done()
	return false
}

func TestNoEventIsLostOrGetsTwoIds(t *testing.T) {
	t.Parallel()
	s := open(t)
	replicas := []*rig.Process{s.server, serve(s.rig)}
	healthy := s.channel("WEBHOOK", "", nil)
	shaky := s.channel("WEBHOOK", "", func(n int, w http.ResponseWriter, r *http.Request) bool {
		switch {
		case n == 2:
			return hang(n, w, r)
		case n == 5:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case n%4 == 0 && n < 24:
			w.WriteHeader(http.StatusInternalServerError)
		default:
			return true
		}
		return false
	})
	var calls []string
	for round := range rig.Soak(4, 40) {
		for range 10 {
			calls = append(calls, s.call("shop"))
		}
		time.Sleep(time.Duration(round%4) * 100 * time.Millisecond)
		replicas[round%2].Kill()
		replicas[round%2].Restart()
	}
	for _, r := range []*receiver{healthy, shaky} {
		ids := map[string]string{}
		for _, call := range calls {
			ids[call] = r.hears(call).header.Get("webhook-id")
		}
		for _, m := range r.messages() {
			if id := ids[m.json(t).Text("subject")]; id != m.header.Get("webhook-id") {
				t.Errorf("%s also came as %s", m.body, id)
			}
		}
	}
}

func TestRetryAfterIsHeededAndAResolveNeverPassesItsTrigger(t *testing.T) {
	t.Parallel()
	s := open(t)
	pager := s.channel("PAGERDUTY", "", func(n int, w http.ResponseWriter, _ *http.Request) bool {
		if n == 0 {
			w.Header().Set("Retry-After", "3")
		}
		if n < 2 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return n >= 2
	})
	s.send(`notificationChannelTest(id: %q)`, "", pager.id).OK()
	pager.hears(`"resolve"`)
	if got := pager.messages(); len(got) != 4 || !strings.Contains(got[2].body, `"trigger"`) || got[1].at.Sub(got[0].at) < 3*time.Second {
		t.Errorf("%v", got)
	}
}

func TestAFailingChannelSaysWhyAndCanBeSentAgain(t *testing.T) {
	t.Parallel()
	s := open(t)
	elsewhere := s.channel("WEBHOOK", "", nil)
	s.send(`notificationChannelPause(id: %q)`, "", elsewhere.id).OK()
	hook := s.channel("WEBHOOK", "", func(n int, w http.ResponseWriter, r *http.Request) bool {
		if n < 3 {
			w.Header().Set("Location", elsewhere.url)
			http.Error(w, "Cannot POST "+r.URL.Path, http.StatusTemporaryRedirect)
		}
		return n >= 3
	})
	call := s.call("shop")
	shown := hook.shows("failing lastError deliveries { nodes { id } }", `"failing":true`).Want("it.lastError", `"307 Temporary Redirect: Cannot POST …"`)
	s.send(`notificationDeliveryResend(id: %q)`, "", shown.Text("it.deliveries.nodes.0.id")).OK()
	hook.hears(call, shown.Text("it.deliveries.nodes.0.id"))
	hook.shows("failing", "false")
	if got := elsewhere.messages(); len(got) > 0 {
		t.Errorf("a redirect was followed, or a paused channel spoke: %v", got)
	}
}

func TestLoopbackIsRefusedUnlessAnOperatorAllowsIt(t *testing.T) {
	r := rig.New(t)
	s := site{Client: r.Start("serve").Admin("acme"), rig: r}
	hook := s.channel("WEBHOOK", "", nil)
	s.send(`notificationChannelTest(id: %q)`, "", hook.id).OK()
	if hook.shows("lastError", "allow_networks"); len(hook.messages()) > 0 {
		t.Error("it was reached")
	}
}

func TestChannelsAreBoundedAndNamedApart(t *testing.T) {
	s := open(t)
	const create = `notificationChannelCreate(input: {name: "%d", kind: WEBHOOK, url: %q, topics: [RUN_STOPPED]})`
	url := s.channel("WEBHOOK", "", nil).url
	for n := range 99 {
		s.send(create, "", n, url).OK()
	}
	s.send(create, "", 0, url).Refused("CONFLICT", "input.name")
	s.send(create, "", 99, url).Refused("NOT_ALLOWED", "")
}

func TestApplySettlesChannelsAndExportsNoSecret(t *testing.T) {
	s := open(t)
	first, second := s.channel("WEBHOOK", "", nil), s.channel("WEBHOOK", "", nil)
	s.rig.Env = []string{"RUNGRAPH_URL=" + s.server.URL, "RUNGRAPH_TOKEN=" + s.Token}
	file := s.rig.File("p.yaml", "channels:\n  - {name: chat, kind: slack, url_env: CHAT, topics: [run_stopped, rollout-halted]}\n")
	apply := func(url string) string {
		return fmt.Sprintf("CHAT=%s rungraph apply --prune -f %s 2>&1 || true; ", url, file)
	}
	output := s.rig.Shell(apply("") + apply(first.url) + apply(first.url) + apply(second.url) + "rungraph export >e.yaml; rungraph apply -f e.yaml; cat e.yaml")
	for words, times := range map[string]int{"p.yaml:2": 1, "CHAT is not set": 1, "+ channel chat": 1, "- channel ": 2, "~ channel chat": 1, "Nothing to change": 2, "/hooks/": 0} {
		if strings.Count(output, words) != times {
			t.Errorf("%q is not %d times in\n%s", words, times, output)
		}
	}
	s.stopRun("Loop")
	second.hears("Run stopped")
}

// BenchmarkBesideADeadReceiver times an event from the sending of its command to its arrival.
func BenchmarkBesideADeadReceiver(b *testing.B) {
	s := open(b)
	s.channel("WEBHOOK", "", hang)
	healthy, sent := s.channel("WEBHOOK", "", nil), map[string]time.Time{}
	for b.Loop() {
		start := time.Now()
		sent[s.call("shop")] = start
		time.Sleep(37 * time.Millisecond)
	}
	var times []float64
	for call, start := range sent {
		times = append(times, healthy.hears(call).at.Sub(start).Seconds()*1000)
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)*99/100], "p99-ms")
}
