package notifications_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func TestMain(m *testing.M) { rig.Main(m) }

type vars = gqltest.Vars

const allTopics = `[CALL_AWAITING_APPROVAL CALL_INDETERMINATE TOOL_CHANGED ROLLOUT_AWAITING_APPROVAL ROLLOUT_HALTED ROLLOUT_FINISHED LEASE_WAITING MERGE_FLAGGED RUN_STOPPED]`

// site is a server that may send to loopback, and has a tool that waits for a person.
type site struct {
	rig.Client
	rig    *rig.Rig
	server *rig.Process
}

func serve(r *rig.Rig) *rig.Process {
	return r.Start("serve", "--config", r.File("rungraph.yaml", "public_url: https://rungraph.example.com/\nservices: {notifications: {allow_networks: [127.0.0.1/32]}, capacity: {lease_wait: 1s}}"))
}

func open(t testing.TB) site {
	r := rig.New(t)
	server := serve(r)
	s := site{server.Admin("acme"), r, server}
	s.send(`toolRegister(input: {toolId: "drop", version: "1", releaseId: "t@1", kind: CLI, sideEffectClass: DESTRUCTIVE})`, "").OK()
	return s
}

func (s site) send(call, selection string, values ...any) *gqltest.Response {
	s.T.Helper()
	return s.Do("mutation { it: "+fmt.Sprintf(call, values...)+" { "+selection+" userErrors { code field message } } }", nil)
}

func (s site) approver() site {
	s.Token = s.rig.Token("acme", "approver-1", "approver")
	return s
}

const requestCall = `invocationRequest(input: {idempotencyKey: %q, projectId: %q, callerKind: "Agent", toolId: "drop", toolVersion: "1", declaredClass: READ, arguments: {}})`

func (s site) call(project string) string {
	return s.send(requestCall, "invocation { id }", uuid.NewString(), project).OK().Text("it.invocation.id")
}

func (s site) stopRun(title string) {
	s.send(`runStop(id: %q, reason: %q)`, "", s.send(`runStart(input: {projectId: "shop", title: %q})`, "run { id }", title).OK().Text("it.run.id"), title).OK()
}

type message struct {
	header http.Header
	body   string
	at     time.Time
	taken  bool
}

// receiver is a channel's other end.
type receiver struct {
	site
	id, url, secret string
	mu              sync.Mutex
	got             []message
}

const routingKey = "R0UT1NGKEY0123456789abcdefghijkl"

// channel adds one, whose receiver takes every message unless answer, which is told how many came before, writes something else.
func (s site) channel(kind, more string, answer func(n int, w http.ResponseWriter, r *http.Request) bool) *receiver {
	to := &receiver{site: s}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		to.mu.Lock()
		n := len(to.got)
		to.got = append(to.got, message{header: r.Header, body: string(body), at: time.Now()})
		to.mu.Unlock()
		taken := answer == nil || answer(n, w, r)
		to.mu.Lock()
		to.got[n].taken = taken
		to.mu.Unlock()
	}))
	s.T.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	if kind == "PAGERDUTY" {
		more += fmt.Sprintf(" routingKey: %q", routingKey)
	}
	to.url = server.URL + "/hooks/" + uuid.NewString()
	created := s.send(`notificationChannelCreate(input: {name: %q, kind: %s, url: %q, topics: %s %s})`, "channel { id } secret", uuid.NewString(), kind, to.url+"\n", allTopics, more).OK()
	to.id = created.Text("it.channel.id")
	to.secret, _ = created.Get("it.secret").(string)
	return to
}

func (r *receiver) messages() []message {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.got)
}

// hears waits for a message that was taken and has all the words.
func (r *receiver) hears(words ...string) (found message) {
	r.T.Helper()
	rig.Eventually(r.T, fmt.Sprintf("the receiver hears %q", words), func() bool {
		return slices.ContainsFunc(r.messages(), func(m message) bool {
			found = m
			return m.taken && !slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(m.body, w) })
		})
	})
	return found
}

func (r *receiver) shows(selection, words string) (shown *gqltest.Response) {
	r.T.Helper()
	rig.Eventually(r.T, "the channel shows "+words, func() bool {
		shown = r.Do(fmt.Sprintf("{ it: notificationChannel(id: %q) { %s } }", r.id, selection), nil)
		return strings.Contains(shown.String(), words)
	})
	return shown
}

func (m message) json(t testing.TB) *gqltest.Response {
	return gqltest.Parse(t, []byte(`{"data": `+m.body+`}`))
}
