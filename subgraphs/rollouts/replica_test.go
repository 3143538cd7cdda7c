package rollouts_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rungraph/rungraph/internal/service/job"
)

func TestReplicasStartOneRolloutOfAProduct(t *testing.T) {
	f := start(t, options{})
	replicas := []fleet{f, f.replica()}
	var approved []rollout
	for i := range 12 {
		approved = append(approved, f.plan(nil).do("Approve").on(replicas[i%2]))
	}
	var started atomic.Int32
	var racing sync.WaitGroup
	for _, r := range approved {
		racing.Go(func() {
			if answer := r.try("Start"); len(answer.UserErrors()) > 0 {
				answer.Refused("CONFLICT", "id")
			} else {
				started.Add(1)
			}
		})
	}
	if racing.Wait(); started.Load() != 1 {
		t.Errorf("%d rollouts started", started.Load())
	}
}

func TestEachWaveAdvancesOnceAndEveryReplicaSeesEveryEvent(t *testing.T) {
	f := start(t, options{})
	replicas := []fleet{f, f.replica()}
	lists := []string{"a b c d e f", "g h i j k l", "m n o p q r"}
	r := f.plan(vars{"waves": waves(1, lists...)})
	var watching sync.WaitGroup
	for _, replica := range replicas {
		replica.RunWork()
		stream := r.on(replica).watch(nil)
		stream.Next().Want("p.event", "null")
		watching.Go(func() { wantEvents(t, stream.Rest(), 2, 31) })
	}

	r.do("Approve", "Start")
	for i, list := range lists {
		var reporting sync.WaitGroup
		for id := range strings.FieldsSeq(list) {
			for _, replica := range replicas {
				reporting.Go(func() { r.on(replica).instance(id, true, false).Want("m.userErrors", "[]") })
			}
		}
		reporting.Wait()
		f.Clock.Advance(time.Minute)
		r.becomes([]string{
			"RUNNING SUCCEEDED DEPLOYING PENDING INSTANCES", "RUNNING SUCCEEDED SUCCEEDED DEPLOYING INSTANCES", "COMPLETED SUCCEEDED SUCCEEDED SUCCEEDED",
		}[i])
	}
	watching.Wait()
	wave := "WAVE_DEPLOYING " + strings.Repeat("INSTANCE_REPORTED ", 6) + "WAVE_BAKING WAVE_SUCCEEDED "
	wantWords(t, r.kinds(), "PLANNED APPROVED STARTED "+strings.Repeat(wave, 3)+"COMPLETED")
}

func TestTheBackgroundWritesOnlyWhatIsDue(t *testing.T) {
	f := start(t, options{})
	// A slow database would count as an outage, after which every running rollout is looked at.
	f.Jobs = slices.DeleteFunc(f.Jobs, func(j job.Job) bool { return j.Name == job.PulseName })
	var waiting []string
	for i := range 3 {
		waiting = append(waiting, f.running(vars{"productId": fmt.Sprint("p", i), "waves": waves(5, "a")}).healthy("a").id)
	}
	due := f.running(vars{"waves": waves(1, "a")}).healthy("a")
	f.RunOnce() // takes the lineage of each
	f.Clock.Advance(time.Minute)
	for _, statement := range f.Statements(func() {
		f.RunWork()
		due.becomes("COMPLETED SUCCEEDED")
	}) {
		if slices.ContainsFunc(waiting, func(id string) bool { return strings.Contains(statement, id) }) {
			t.Errorf("a rollout that is not due was touched: %s", statement)
		}
	}
}
