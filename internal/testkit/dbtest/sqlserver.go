package dbtest

import (
	"errors"
	"hash/maphash"
	"sync"
	"testing"

	"github.com/rungraph/rungraph/internal/testkit/tsql"
)

// verdicts holds, for each shape of statement, what tsql.Check said of it.
var verdicts sync.Map

// checkedAsSQLServer returns a store.Config.ObserveAsSQLServer that fails the test for a statement
// that SQL Server would refuse, and then calls next, if there is one. A benchmark is spared its cost.
func checkedAsSQLServer(t testing.TB, next func(string)) func(string) {
	if _, timed := t.(*testing.B); timed {
		return next
	}
	var seen, reported sync.Map
	seed := maphash.MakeSeed()
	return func(statement string) {
		if next != nil {
			next(statement)
		}
		if _, again := seen.LoadOrStore(maphash.String(seed, statement), true); again {
			return
		}
		shape := tsql.Shape(statement)
		verdict, known := verdicts.Load(shape)
		if !known {
			verdict = tsql.Check(shape)
			verdicts.Store(shape, verdict)
		}
		refusal, _ := verdict.(error)
		if err := errors.Join(refusal, tsql.CheckParameters(statement)); err != nil {
			if _, again := reported.LoadOrStore(shape, true); !again {
				t.Errorf("SQL Server would refuse\n%s\n%v", shape, err)
			}
		}
	}
}
