package store

import "time"

// watch is the last time at which the service is known to have been able to commit, and for how long that is taken to go on.
type watch struct {
	at    time.Time
	lasts time.Duration
}

// SetWatched tells Watched that a replica could commit at that time.
func (db *DB) SetWatched(at time.Time, lasts time.Duration) { db.watch.Store(&watch{at, lasts}) }

// Watched returns now, or in and just after an outage the time at which that began. Compare deadlines with it, so
// that none passes while nobody could have met it. Package job keeps it up to date.
func (s Scope) Watched(now time.Time) time.Time {
	if w := s.db.watch.Load(); w != nil && time.Since(w.at) > w.lasts && w.at.Before(now) {
		return w.at
	}
	return now
}
