package domain

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

func at(text string) *time.Time {
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		panic(err)
	}
	return &t
}

func amount(cpu, memoryGb string) Resources {
	return Resources{decimal.RequireFromString(cpu), decimal.RequireFromString(memoryGb)}
}

func TestReportDays(t *testing.T) {
	for name, c := range map[string]struct {
		during *rule.TimeRange
		want   string
	}{
		"by default":          {nil, "2026-02-01 2026-03-02"},
		"up to a midnight":    {&rule.TimeRange{To: at("2026-01-31T00:00:00Z")}, "2026-01-01 2026-01-30"},
		"in another zone":     {&rule.TimeRange{From: at("2026-03-01T03:00:00+05:45"), To: at("2026-03-01T06:00:00+05:45")}, "2026-02-28 2026-03-01"},
		"before 1970":         {&rule.TimeRange{From: at("1969-12-31T12:00:00Z"), To: at("1970-01-01T12:00:00Z")}, "1969-12-31 1970-01-01"},
		"the longest":         {&rule.TimeRange{From: at("2025-03-02T00:00:00Z")}, "2025-03-02 2026-03-02"},
		"a day too long":      {&rule.TimeRange{From: at("2025-03-01T23:59:59Z")}, `argument "during" must touch at most 366 days, not 367`},
		"the wrong way round": {&rule.TimeRange{From: at("2026-03-02T00:00:00Z"), To: at("2026-03-01T00:00:00Z")}, `argument "during" ends before it begins`},
	} {
		days, err := ReportDays(c.during, *at("2026-03-02T09:00:00Z"))
		got := days.First.Start().Format(time.DateOnly) + " " + days.Last.Start().Format(time.DateOnly)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestUtilizationAndNeededSize(t *testing.T) {
	for _, c := range []struct {
		held        Resources
		nodes       int
		utilization string
		needed      int
	}{
		{amount("0", "0"), 0, "0", 1},
		{amount("8", "1"), 2, "0.5", 1},
		{amount("8.01", "1"), 2, "0.5006", 2},
		{amount("1", "96"), 4, "0.75", 3},
		{amount("1", "1"), 0, "1", 1},
		{amount("800", "1"), 2, "1", 5},
	} {
		site := Site{Pool: &WorkerPool{MinSize: 1, MaxSize: 5, CurrentSize: c.nodes}, Shape: &NodeShape{Resources: amount("8", "32")}, held: c.held}
		if utilization, needed := site.Utilization().String(), site.neededSize(); utilization != c.utilization || needed != c.needed {
			t.Errorf("%s on %d nodes: got %s and %d, want %s and %d", c.held.describe(), c.nodes, utilization, needed, c.utilization, c.needed)
		}
	}
}

func TestPolicyCheck(t *testing.T) {
	for policy, sensible := range map[Policy]bool{
		DefaultPolicy(): true, {}: true,
		{MaxWait: -1}: false, {MaxWait: 8 * 24 * time.Hour}: false, {MaxOvertakes: -1}: false, {ReserveAfter: -1}: false,
		{OutageGrace: -1}: false, {LeaseWait: -1}: false,
	} {
		if err := policy.Check(); (err == nil) != sensible {
			t.Errorf("%+v: got %v", policy, err)
		}
	}
}

func someTime(t *rapid.T, label string) time.Time {
	const threeDays = 3 * 24 * int64(time.Hour/time.Microsecond)
	return at("2026-03-01T00:00:00Z").Add(time.Duration(rapid.Int64Range(0, threeDays).Draw(t, label)) * time.Microsecond)
}

func TestDaysAddUpToTheLease(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		granted, released := someTime(t, "granted"), someTime(t, "released")
		lease := CapacityLease{Resources: amount("2.37", "1")}.Grant(granted, MaxSeconds).Ended(Released, released)
		ledger := NewLedger(Days{DayOf(granted) - 5, DayOf(granted) + 5})
		ledger.Enter(lease, released)
		if got, want := ledger.Report(nil).Total, *lease.UsedBy(released); got != want {
			t.Fatalf("the days add up to %+v, and the lease used %+v", got, want)
		}
	})
}

// Admission goes by the room that quotas leave, and callers are told the blockers: they must agree.
func TestRoomAndBlockersAgree(t *testing.T) {
	ids := rapid.SampledFrom([]*uuid.UUID{nil, {1}, {2}})
	someLease := rapid.Custom(func(t *rapid.T) CapacityLease {
		hundredths := func(label string) decimal.Decimal { return decimal.New(rapid.Int64Range(1, 400).Draw(t, label), -2) }
		return CapacityLease{
			RunID: ids.Draw(t, "run"), AttemptID: ids.Draw(t, "attempt"), Resources: Resources{hundredths("cpu"), hundredths("memory")},
			HolderKind: rapid.SampledFrom([]LeaseHolderKind{RunHolder, SandboxHolder}).Draw(t, "kind"),
		}
	})
	ttl := rapid.IntRange(1, 3*24*3600)
	rapid.Check(t, func(t *rapid.T) {
		limit := func(label string, most int) int { return rapid.IntRange(unlimited, most).Draw(t, label) }
		holdings := Holdings{Now: someTime(t, "now"), Quotas: []*Quota{{
			RunLimit: limit("runs", 5), SandboxLimit: limit("sandboxes", 5), MinuteLimit: limit("minutes", 6000),
			CPULimit: decimal.NewFromInt(int64(limit("cpu", 10))), MemoryLimit: decimal.NewFromInt(int64(limit("memory", 10))),
		}}}
		for _, lease := range rapid.SliceOfN(someLease, 0, 3).Draw(t, "held") {
			holdings.Granted = append(holdings.Granted, lease.Grant(holdings.Now, ttl.Draw(t, "held for")))
		}
		snapshot := holdings.Snapshot(DefaultPolicy())
		claim := new(someLease.Draw(t, "request")).Claim(ttl.Draw(t, "ttl"))
		room, open := snapshot.quotaRoom(claim.Party)
		for _, claim.TTLSeconds = range []int{claim.TTLSeconds, max(room.TTLSeconds, 1), min(room.TTLSeconds+1, MaxSeconds)} {
			if blockers := snapshot.tenant.blockers(claim, 0, holdings.Now); (open && claim.Within(room)) != (len(blockers) == 0) {
				t.Fatalf("the room is %+v (open: %t), and the blockers are %q", room, open, Explain(blockers))
			}
		}
	})
}
