package watch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rungraph/rungraph/store"
)

const interval = 200 * time.Millisecond

var errUnreadable = errors.New("unreadable")

// table is the values of acme's keys. A negative one cannot be read.
type table struct {
	*Hub[int, int]
	mu      sync.Mutex
	values  map[int]int
	batches []int
}

func newTable() *table {
	tb := &table{values: map[int]int{}}
	tb.Hub = New(interval, func(_ context.Context, tenant string, keys, _ []int) ([]int, error) {
		tb.mu.Lock()
		defer tb.mu.Unlock()
		tb.batches = append(tb.batches, len(keys))
		values := make([]int, len(keys))
		for i, key := range keys {
			if tenant == "acme" {
				values[i] = tb.values[key]
			}
			if values[i] < 0 {
				return nil, errUnreadable
			}
		}
		return values, nil
	})
	return tb
}

func (tb *table) set(key, value int) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	tb.values[key] = value
}

// polls returns the sizes of the batches since the last call.
func (tb *table) polls() (batches []int) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	batches, tb.batches = tb.batches, nil
	return batches
}

// subscriber takes a value only when the test asks. It gets -1 for an error.
type subscriber chan int

func (tb *table) subscribe(ctx context.Context, tenant string, key int) subscriber {
	s := make(subscriber)
	go func() {
		for value, err := range tb.Watch(ctx, tenant, key) {
			if err != nil {
				value = -1
			}
			select {
			case s <- value:
			case <-ctx.Done():
			}
		}
	}()
	return s
}

// want checks what the subscriber gets, with no more time passing.
func (s subscriber) want(t *testing.T, want ...int) {
	t.Helper()
	var got []int
	for more := true; more; {
		synctest.Wait()
		select {
		case value := <-s:
			got = append(got, value)
		default:
			more = false
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestChangesArriveByPollOrAtOnceWhenWoken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tb := newTable()
		tb.set(1, 10)
		s, other := tb.subscribe(t.Context(), "acme", 1), tb.subscribe(t.Context(), "globex", 1)
		s.want(t, 10)
		time.Sleep(time.Second + 2*rest)
		s.want(t)

		tb.set(1, 11)
		s.want(t)
		tb.Wake("acme", 1)
		s.want(t, 11)

		tb.set(1, 12)
		time.Sleep(interval)
		s.want(t, 12)
		other.want(t, 0)
	})
}

func TestANewSubscriberGetsNoOlderValueThanItsStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tb := newTable()
		tb.subscribe(t.Context(), "acme", 1).want(t, 0)
		tb.set(1, 5)
		late := tb.subscribe(t.Context(), "acme", 1)
		time.Sleep(rest)
		late.want(t, 5)
	})
}

func TestSubscribersShareBatchesAndPollsStopWithTheLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tb := newTable()
		ctx, leave := context.WithCancel(t.Context())
		tb.subscribe(ctx, "acme", 0).want(t, 0)
		for i := range 2000 {
			tb.subscribe(ctx, "acme", i%(store.MaxKeys+7))
		}
		time.Sleep(2 * rest)
		if got, want := tb.polls(), []int{1, store.MaxKeys, 7}; !slices.Equal(got, want) {
			t.Errorf("batches of %v, want %v", got, want)
		}
		leave()
		time.Sleep(time.Minute)
		if got := tb.polls(); len(got) > 0 {
			t.Errorf("batches of %v with no subscriber", got)
		}
	})
}

func TestASlowSubscriberSkipsAndHoldsUpNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tb := newTable()
		slow, quick := tb.subscribe(t.Context(), "acme", 1), tb.subscribe(t.Context(), "acme", 1)
		time.Sleep(2 * rest)
		quick.want(t, 0)
		for value := 1; value <= 3; value++ {
			tb.set(1, value)
			time.Sleep(interval)
			quick.want(t, value)
		}
		slow.want(t, 0, 3)
	})
}

func TestFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tb := newTable()
		s, neighbour := tb.subscribe(t.Context(), "acme", 1), tb.subscribe(t.Context(), "acme", 2)
		time.Sleep(2 * rest)
		s.want(t, 0)

		tb.set(1, -1)
		late := tb.subscribe(t.Context(), "acme", 1)
		time.Sleep(patience / 2)
		late.want(t, -1)
		tb.set(1, 4)
		time.Sleep(interval)
		s.want(t, 4)

		tb.set(1, -1)
		tb.set(2, 9)
		time.Sleep(2 * patience)
		s.want(t, -1)
		neighbour.want(t, 0, 9)
	})
}
