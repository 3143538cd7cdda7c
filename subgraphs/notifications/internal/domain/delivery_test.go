package domain_test

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/subgraphs/notifications/internal/domain"
)

func TestADeliveryIsRetriedThriceInAMinuteAndThenForADay(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	d, early := domain.Event{}.For(uuid.New(), start), 0
	for d.DueAt != nil {
		// Each attempt takes as long as a receiver that hangs.
		if d.DueAt.Sub(start) < time.Minute {
			early++
		}
		d = d.Tried(domain.Outcome{}, 1, d.DueAt.Add(10*time.Second))
	}
	if took := d.LastAttemptAt.Sub(start); early != 4 || d.State != domain.Failed || took < 24*time.Hour || took > 26*time.Hour {
		t.Errorf("%d attempts in the first minute, and %s after %s", early, d.State, took)
	}
}
