package crashes_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/e2e/rig"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
)

func TestMain(m *testing.M) { rig.Main(m) }

type vars = gqltest.Vars

const (
	seed       = 10
	userErrors = `userErrors { code message }`
	diskFull   = "the database's disk is full or cannot be written"
	retryPause = 20 * time.Millisecond
)

// workload keeps commands of every service going, and notes what the server acknowledges.
// Its callers send a command again until it is acknowledged, and never after.
type workload struct {
	t               *testing.T
	installation    *rig.Rig
	server          *rig.Process
	admin, approver rig.Client
	hook            hook
	receiver        *receiver

	// gate is read-locked for each request, so that a test can hold them all back.
	gate               sync.RWMutex
	callers            []*caller
	running, followers sync.WaitGroup
	ending             atomic.Bool
	// These make the errors of that trouble, and no others, a reason to try again.
	diskMayBeFull, databaseMayBeDown atomic.Bool
	// answered ticks for each acknowledgement, if anyone is listening.
	answered chan struct{}
}

// caller plays one story over and over, on a goroutine of its own.
type caller struct {
	*workload
	name   string
	random *rand.Rand
	keys   int

	acknowledged, refused atomic.Int64
	receipts              []receipt
	grants                map[string]string
	deliveries            map[string]attempts
	followed              []*follower
	runs                  ledger
}

// attempts is what it took to get one acknowledgement.
type attempts struct {
	// unknown counts those that got no answer.
	unknown  int
	lastSent time.Time
}

// receipt is an acknowledged command. Its reason is unique, so the history shows how often it happened.
type receipt struct {
	attempts
	service, subject, mutation, reason string
}

func newRig(t *testing.T) *rig.Rig {
	if dbtest.Dialect() == ddl.SQLServer {
		t.Skip("the invariants are written for SQLite and PostgreSQL")
	}
	return rig.New(t)
}

func startWorkload(t *testing.T, installation *rig.Rig) *workload {
	server := installation.Start("serve", "--config", installation.File("rungraph.yaml", "services: {notifications: {allow_networks: [127.0.0.1/32]}}"))
	w := &workload{
		t: t, installation: installation, server: server, receiver: listen(t), answered: make(chan struct{}),
		admin: server.Admin("acme"), approver: server.As("acme", "approver-1", "approver"),
	}
	w.furnish()
	t.Cleanup(w.wait)
	for i, story := range slices.Concat(stories, stories) {
		c := &caller{
			workload: w, name: fmt.Sprint(story.name, i), random: rand.New(rand.NewPCG(seed, uint64(i))),
			grants: map[string]string{}, deliveries: map[string]attempts{},
		}
		w.callers = append(w.callers, c)
		w.running.Go(func() {
			for !w.ending.Load() {
				story.play(c)
			}
		})
	}
	return w
}

func (w *workload) wait() {
	w.running.Wait()
	w.followers.Wait()
}

// awaitAnswers returns just after that many more acknowledgements.
func (w *workload) awaitAnswers(count int) {
	for range count {
		select {
		case <-w.answered:
		case <-time.After(time.Minute):
			w.t.Fatal("no command is being acknowledged")
		}
	}
	w.stopIfFailed()
}

// awaitEach waits until a counter of every caller has risen.
func (w *workload) awaitEach(what string, counter func(*caller) *atomic.Int64) {
	before := make([]int64, len(w.callers))
	for i, c := range w.callers {
		before[i] = counter(c).Load()
	}
	for i, c := range w.callers {
		rig.Eventually(w.t, c.name+" "+what, func() bool { return w.t.Failed() || counter(c).Load() > before[i] })
	}
	w.stopIfFailed()
}

func (w *workload) awaitProgress() {
	w.awaitEach("is acknowledged", func(c *caller) *atomic.Int64 { return &c.acknowledged })
}

func (w *workload) stopIfFailed() {
	if w.t.Failed() {
		w.t.FailNow()
	}
}

// paused runs f while no request is under way.
func (w *workload) paused(f func()) {
	w.gate.Lock()
	defer w.gate.Unlock()
	f()
}

// pause ends the calling goroutine if the test is over.
func pause(ctx context.Context) {
	select {
	case <-time.After(retryPause):
	case <-ctx.Done():
		runtime.Goexit()
	}
}

func (c *caller) key() string {
	c.keys++
	return fmt.Sprint(c.name, "-", c.keys)
}

// persist sends a request until it is answered with no error.
func (c *caller) persist(send func() (body []byte, err error)) (body []byte, tried attempts) {
	for ; ; pause(c.t.Context()) {
		c.gate.RLock()
		tried.lastSent = time.Now()
		body, err := send()
		c.gate.RUnlock()
		if err != nil {
			tried.unknown++
			continue
		}
		var answer gqltest.Response
		if err := json.Unmarshal(body, &answer); err != nil {
			c.t.Fatalf("%v in %s", err, body)
		}
		if len(answer.Errors) == 0 {
			c.acknowledged.Add(1)
			select {
			case c.answered <- struct{}{}:
			default:
			}
			return body, tried
		}
		e := answer.Errors[0]
		expected := c.databaseMayBeDown.Load() || c.diskMayBeFull.Load() && strings.HasSuffix(e.Message, diskFull+"; nothing was stored")
		if !expected || e.Extensions["code"] != "UNAVAILABLE" {
			c.t.Fatalf("%s got %s", c.name, body)
		}
		if inPayload := len(e.Path) > 1; inPayload || strings.Contains(e.Message, "the outcome is unknown") {
			tried.unknown++
		}
		c.refused.Add(1)
	}
}

// noun is a kind of object that commands make or change.
type noun struct{ service, kind, selection string }

// create runs a mutation whose input takes an idempotency key. The object is at "m.it".
func (c *caller) create(n noun, mutation, inputType string, input vars) *gqltest.Response {
	key := c.key()
	input["idempotencyKey"], input["reason"] = key, key
	r, tried := c.mutate(c.admin, fmt.Sprintf(`mutation($input: %s!) { m: %s(input: $input) { it: %s %s } }`,
		inputType, mutation, n.selection, userErrors), vars{"input": input})
	c.receipts = append(c.receipts, receipt{tried, n.service, n.kind + "/" + r.OK().Text("m.it.id"), mutation, key})
	return r
}

// change runs a mutation on an object. Its other arguments must give $key as the reason.
func (c *caller) change(as rig.Client, n noun, id, mutation, arguments string) {
	key := c.key()
	r, tried := c.mutate(as, fmt.Sprintf(`mutation($id: ID!, $key: String!) { m: %s(id: $id, %s) { %s } }`,
		mutation, arguments, userErrors), vars{"id": id, "key": key})
	// A rollout and a deleted channel refuse a repeated command, which tells the caller that the first one was applied.
	repeated := map[noun]string{rollout: "WRONG_STATE", channel: "NOT_FOUND"}[n]
	if refusals := r.UserErrors(); tried.unknown == 0 || len(refusals) != 1 || refusals[0].Code != repeated {
		r.OK()
	}
	c.receipts = append(c.receipts, receipt{tried, n.service, n.kind + "/" + id, mutation, key})
}

func (c *caller) mutate(as rig.Client, operation string, variables vars) (*gqltest.Response, attempts) {
	body, tried := c.persist(func() ([]byte, error) {
		_, body, err := as.Post(operation, variables)
		return body, err
	})
	return gqltest.Parse(c.t, body), tried
}

// follower is a subscriber to one rollout, which resumes after the last event that it saw.
type follower struct {
	rollout string
	// events has each one's sequence and message.
	events      []string
	connections int
}

func (c *caller) follow(id string) {
	f := &follower{rollout: id}
	c.followed = append(c.followed, f)
	c.followers.Go(func() {
		last := 0
		receive := func(payload []byte) error {
			var event *struct {
				Sequence int
				Message  string
			}
			r := gqltest.Parse(c.t, payload)
			if len(r.Errors) > 0 && c.databaseMayBeDown.Load() {
				return r.Errors
			}
			if r.OK().Decode("rolloutProgress.event", &event); event != nil {
				last, f.events = event.Sequence, append(f.events, fmt.Sprint(event.Sequence, " ", event.Message))
			} else {
				f.connections++
			}
			return nil
		}
		const operation = `subscription($id: ID!, $after: Int) { rolloutProgress(id: $id, afterSequence: $after) { event { sequence message } } }`
		for c.admin.Follow(c.t.Context(), operation, vars{"id": id, "after": last}, receive) != nil {
			pause(c.t.Context())
			c.gate.RLock()
			c.gate.RUnlock() //nolint:staticcheck // it only waits for the gate to open
		}
	})
}

func title(service string) string { return strings.ToUpper(service[:1]) + service[1:] }
