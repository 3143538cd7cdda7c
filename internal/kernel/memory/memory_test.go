package memory

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const mb = 1 << 20

func TestRequestsWaitOrAreRefusedByNameAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(10 * mb)
		open := func(bytes int) *Account {
			_, a := b.Open(t.Context())
			if problem := a.Use(t.Context(), bytes); problem != nil {
				t.Fatal(problem)
			}
			return a
		}
		later := func(ctx context.Context, a *Account, bytes int) chan bool {
			granted := make(chan bool, 1)
			go func() { granted <- a.Reserve(ctx, bytes) == nil }()
			synctest.Wait()
			return granted
		}
		if problem := open(0).Use(t.Context(), 12*mb); problem == nil || !strings.Contains(problem.Message, "GOMEMLIMIT") {
			t.Errorf("more than all of it: %v", problem)
		}
		oldest, younger := open(6*mb), open(6*mb)
		open(mb).Close()
		impatient, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		gaveUp, newcomer, growing := later(impatient, open(0), 2*mb), later(t.Context(), open(0), 7*mb), later(t.Context(), oldest, 2*mb)
		if younger.Use(t.Context(), mb) == nil || <-gaveUp || len(newcomer)+len(growing) > 0 {
			t.Fatal("the budget was passed")
		}
		younger.Close()
		if synctest.Wait(); !<-growing || len(newcomer) > 0 {
			t.Fatal("the oldest must go first")
		}
		oldest.Close()
		if !<-newcomer || b.used != 6*mb {
			t.Errorf("%d bytes are used", b.used)
		}
	})
}
