package job

import (
	"context"
	"time"

	"github.com/rungraph/rungraph/store"
)

const (
	beatEvery = time.Second
	// Outage is the shortest time without a commit that counts as one.
	Outage = 3 * time.Second
	// PulseName is the name of a Pulse.
	PulseName = "noticing outages"
	// lastBeat is the claim whose Until is the last beat.
	lastBeat = "pulse"
)

// Pulse is the job that notices time in which no replica of the service could commit, because none ran or the
// database was away. It then calls amend, perhaps more than once, and until that has succeeded store.Scope.Watched
// stands still. It goes by the machine's clock, since a database's own clock is only ever moved by a test.
func Pulse(db *store.DB, amend func(ctx context.Context, since time.Time) error) Job {
	return Job{Name: PulseName, Every: beatEvery / 2, AtStart: true, Due: Always(func(ctx context.Context) error {
		last, err := store.Get[claim](ctx, db.Tenant(store.NoTenant), lastBeat)
		if err != nil {
			return err
		}
		if last != nil {
			db.SetWatched(last.Until, Outage)
		}
		// The time is taken before the write, so that an outage which holds that up is noticed next.
		now := time.Now()
		switch {
		case last == nil:
		case now.Sub(last.Until) < beatEvery:
			return nil
		case now.Sub(last.Until) > Outage:
			if err := amend(ctx, last.Until); err != nil {
				return err
			}
			now = time.Now()
		}
		beat := &claim{Name: lastBeat, Until: now.UTC().Truncate(time.Microsecond)}
		err = db.Write(ctx, store.NoTenant, func(tx *store.Tx) error {
			stored, err := store.LockRow[claim](ctx, tx, lastBeat)
			if err != nil || (stored != nil && stored.Until.After(now)) {
				return err
			}
			return store.Save(ctx, tx, stored, beat)
		})
		if err == nil {
			db.SetWatched(beat.Until, Outage)
		}
		return err
	})}
}
