package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/wire"
)

// A real server gives these only if it fails at just the right moment.
func TestAFailedCommitClaimsOnlyWhatIsKnown(t *testing.T) {
	const lost = "the database was lost during the commit, so the outcome is unknown"
	for _, c := range []struct {
		cause error
		want  string
	}{
		{&pgconn.PgError{SeverityUnlocalized: "ERROR", Code: "53100"}, diskFull + "; nothing was stored"},
		{&pgconn.PgError{SeverityUnlocalized: "PANIC", Code: "53100"}, diskFull + "; " + lost},
		{&pgconn.PgError{SeverityUnlocalized: "FATAL", Code: "57P01"}, lost},
		{fmt.Errorf("reading: %w", pgconn.ErrConnClosed), lost},
	} {
		err := explainCommit(t.Context(), c.cause)
		if shown, ok := errors.AsType[*graph.Error](err); !ok || shown.Code != wire.CodeUnavailable || shown.Message != c.want {
			t.Errorf("%v gave %v, want %q", c.cause, err, c.want)
		}
		if strings.HasSuffix(c.want, lost) && faultOf(err) != faultOther {
			t.Errorf("after %v, the transaction might run again", c.cause)
		}
	}
}
