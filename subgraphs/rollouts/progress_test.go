package rollouts_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/kernel/limits"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/internal/testkit/gqltest"
	"github.com/rungraph/rungraph/subgraphs/internal/subgraphtest"
	"github.com/rungraph/rungraph/subgraphs/rollouts/internal/domain"
)

// wantEvents checks that the messages are exactly the events from first to last, and that no
// rollout is older than its event.
func wantEvents(t testing.TB, messages []*gqltest.Response, first, last int) {
	t.Helper()
	if len(messages) != last-first+1 {
		t.Errorf("got %d messages, want the events %d to %d: %v", len(messages), first, last, messages)
		return
	}
	for i, message := range messages {
		var got struct {
			Event   domain.RolloutEvent
			Rollout domain.Status
		}
		if message.Decode("p", &got); got.Event.Sequence != first+i || got.Rollout.LastSequence < got.Event.Sequence || len(message.Errors) > 0 {
			t.Errorf("want event %d, got %s", first+i, message)
		}
	}
}

func take(stream *gqltest.Stream, n int) (messages []*gqltest.Response) {
	for range n {
		messages = append(messages, stream.Next())
	}
	return messages
}

func TestResuming(t *testing.T) {
	r := start(t, options{}).running(nil) // has 4 events, and will have 13
	cases := map[any]int{nil: 5, 0: 1, -7: 1, 2: 3, 4: 5, 12: 13}
	streams := map[any]*gqltest.Stream{}
	for after := range cases {
		streams[after] = r.watch(after)
		streams[after].Next().Want("p.event", "null").Want("p.rollout.lastSequence", "4")
	}
	beyond := r.watch(1000)
	beyond.Next()
	r.healthy("a", "b", "c")
	for after, first := range cases {
		wantEvents(t, streams[after].Rest(), first, 13)
	}
	beyond.Next().Want("p.event", "null").Want("p.rollout.state", `"COMPLETED"`)
	wantEvents(t, beyond.Rest(), 14, 13)

	for after, first := range map[any]int{nil: 14, 0: 1, 9: 10, 13: 14, 1<<31 - 1: 14} {
		finished := r.watch(after)
		finished.Next().Want("p.event", "null").Want("p.rollout.state", `"COMPLETED"`)
		wantEvents(t, finished.Rest(), first, 13)
	}
}

func TestAStalledOrLateSubscriberMissesNothing(t *testing.T) {
	const readings = 280 // more than a snapshot keeps, and than a page holds
	r := start(t, options{}).running(guarded(vars{"name": "g", "max": 1}))
	stalled, quick := r.watch(nil), r.watch(nil)
	stalled.Next()
	quick.Next()
	for range readings {
		r.reading("g", 0).OK()
	}
	wantEvents(t, take(quick, readings), 5, 4+readings)
	r.do("Abort")
	wantEvents(t, quick.Rest(), 5+readings, 6+readings)
	caughtUp := stalled.Rest()
	wantEvents(t, caughtUp, 5, 6+readings)
	caughtUp[10].Want("p.rollout.state", `"ABORTED"`)
	wantEvents(t, r.watch(100).Rest()[1:], 101, 6+readings)
}

func TestAnotherTenantsRolloutIsLikeAMissingOne(t *testing.T) {
	f := start(t, options{})
	r := f.running(nil)
	r.watch(0).Next()
	for _, missing := range []rollout{r.on(f.of("globex")), {f, release1}} {
		if got := fmt.Sprint(missing.watch(0).Rest()); got != `[{"data":{"p":{"event":null,"rollout":null}}}]` {
			t.Errorf("got %s", got)
		}
	}
	rollout{f, "7"}.watch(nil).Next().Failed("BAD_USER_INPUT")
}

func TestReadsDoNotGrowWithSubscribers(t *testing.T) {
	const subscribers = 300
	f := start(t, options{})
	r := f.running(guarded(vars{"name": "g", "max": 1}))
	var streams []*gqltest.Stream
	statements := f.Statements(func() {
		for range subscribers {
			streams = append(streams, f.operator.Subscribe(`subscription($id: ID!) { p: rolloutProgress(id: $id, afterSequence: 3) { rollout { state lastSequence
				waitingFor { reason } availableActions { enabled } history { nodes { action } } guards { verdict readings { value } }
				waves { state bakeEndsAt instanceCounts { healthy } instances { status } } } } }`, vars{"id": r.id}))
		}
		for _, change := range []func(){func() {}, func() { r.do("Pause", "Resume") }} {
			change()
			var reading sync.WaitGroup
			for _, stream := range streams {
				reading.Go(func() { take(stream, 2)[1].Want("p.rollout.waves.0.instances.0.status", `"PENDING"`) })
			}
			reading.Wait()
		}
	})
	reads := map[string]int{}
	for _, statement := range statements {
		_, from, _ := strings.Cut(statement, `FROM "Rollout`)
		table, _, _ := strings.Cut(from, `"`)
		reads[table]++
	}
	for table, count := range reads {
		if count > subscribers/3 {
			t.Errorf("%d statements read Rollout%s", count, table)
		}
	}
}

func TestAnOutageIsNeverACompletion(t *testing.T) {
	t.Parallel()
	f := start(t, options{})
	r := f.running(nil)
	streams := []*gqltest.Stream{r.watch(nil), f.changes(nil)}
	for _, stream := range streams {
		stream.Next().OK()
	}
	dbtest.Exec(t, f.URL, `DROP TABLE "RolloutWaves"`)
	for _, stream := range append(streams, r.watch(nil)) {
		stream.Next().Failed("INTERNAL")
	}
}

func (f fleet) changes(productID any) *gqltest.Stream {
	return f.operator.Subscribe(`subscription($product: String) { p: rolloutChanged(productId: $product, includeUnfinished: true) {
		event { sequence } rollout { id state lastSequence waves { state } } } }`, vars{"product": productID})
}

func TestChangesOfATenantOrAProduct(t *testing.T) {
	f := start(t, options{})
	writer := f.replica()
	writer.plan(nil).do("Reject")
	waiting := writer.plan(nil)
	all, shop := f.changes(nil), f.changes("shop")
	for _, stream := range []*gqltest.Stream{all, shop} {
		stream.Next().Want("p.event", "null").Want("p.rollout.id", fmt.Sprintf("%q", waiting.id))
	}

	writer.of("globex").running(nil)
	writer.running(vars{"productId": "other"}).healthy("a", "b", "c")
	wantEvents(t, take(all, 13), 1, 13)
	waiting.do("Approve", "Abort")
	wantEvents(t, take(all, 2), 2, 3)
	wantEvents(t, take(shop, 2), 2, 3)

	// A replica whose clock is far behind makes and finishes one, most likely between two polls.
	behind := start(t, options{URL: f.URL})
	f.Clock.Advance(time.Hour)
	behind.plan(nil).do("Reject")
	wantEvents(t, take(shop, 2), 1, 2)
}

func TestChangesFromManyWritersHaveNoGap(t *testing.T) {
	const writers = 8
	f := start(t, options{})
	replicas := []fleet{f, f.replica()}
	f.plan(nil)
	stream := f.changes(nil)
	stream.Next()
	var writing sync.WaitGroup
	for i := range writers {
		writing.Go(func() { replicas[i%2].running(vars{"productId": fmt.Sprint("p", i)}).healthy("a", "b", "c") })
	}
	byRollout := map[string][]*gqltest.Response{}
	for _, message := range take(stream, 13*writers) {
		id := message.Text("p.rollout.id")
		byRollout[id] = append(byRollout[id], message)
	}
	writing.Wait()
	for _, messages := range byRollout {
		wantEvents(t, messages, 1, 13)
	}
}

func TestFallingBehindOnChangesIsAnError(t *testing.T) {
	bounds := limits.Default()
	bounds.QueuedEvents = 3
	f := start(t, options{Limits: &bounds})
	r := f.running(nil)
	stalled, quick := f.changes(nil), f.changes(nil)
	stalled.Next()
	quick.Next()
	for range 8 {
		r.do("Pause", "Resume")
		take(quick, 2)
	}
	messages := stalled.Rest()
	wantEvents(t, messages[:len(messages)-1], 5, 3+len(messages))
	messages[len(messages)-1].Failed("LIMIT_EXCEEDED")
}

func TestSubscribersShareNoResponseThatIsNotTheirs(t *testing.T) {
	f := start(t, options{})
	r := f.running(nil)
	const operation = `subscription($id: ID!, $actions: Boolean!, $state: Boolean!) { p: rolloutProgress(id: $id) {
		rollout { productId state @include(if: $state) availableActions @include(if: $actions) { enabled } } } }`
	subscribe := func(c subgraphtest.Client, actions, state bool) *gqltest.Stream {
		stream := c.Subscribe(operation, vars{"id": r.id, "actions": actions, "state": state})
		stream.Next()
		return stream
	}
	operator, deployer := subscribe(f.operator, true, false), subscribe(f.deployer, true, false)
	bare, full := subscribe(f.deployer, false, false), subscribe(f.deployer, false, true)
	r.do("Pause")
	operator.Next().Want("p.rollout.availableActions.4.enabled", "true")
	deployer.Next().Want("p.rollout.availableActions.4.enabled", "false")
	bare.Next().Want("p.rollout", `{"productId": "shop"}`)
	full.Next().Want("p.rollout", `{"productId": "shop", "state": "PAUSED"}`)
}
