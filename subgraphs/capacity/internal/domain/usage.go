package domain

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/entity"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Time is counted in whole milliseconds, so that sums are exact however a lease is cut into days.
const (
	millisPerSecond = 1000
	millisPerMinute = 60 * millisPerSecond
	millisPerDay    = 24 * 60 * millisPerMinute
)

// Day is a UTC day, counted from 1970-01-01.
type Day int

// DayOf returns the day that a time falls on.
func DayOf(t time.Time) Day { return Day(t.Truncate(24*time.Hour).UnixMilli() / millisPerDay) }

// Start returns the day's first moment.
func (d Day) Start() time.Time { return time.UnixMilli(int64(d) * millisPerDay).UTC() }

// Days is a stretch of days, both ends included.
type Days struct{ First, Last Day }

// Today returns the one day that a time falls on.
func Today(now time.Time) Days { return Days{DayOf(now), DayOf(now)} }

// split yields the milliseconds from start to end that fall on each of the days, oldest first.
func (d Days) split(start, end time.Time) iter.Seq2[Day, int64] {
	return func(yield func(Day, int64) bool) {
		for day := max(d.First, DayOf(start)); day <= min(d.Last, DayOf(end)); day++ {
			millis := min(end.UnixMilli(), (day+1).Start().UnixMilli()) - max(start.UnixMilli(), day.Start().UnixMilli())
			if !yield(day, max(millis, 0)) {
				return
			}
		}
	}
}

const (
	defaultReportDays = 30
	// MaxReportDays is the longest report, and so the furthest back that use is worth recording.
	MaxReportDays = 366
)

// ReportDays returns the days that a report's argument "during" touches.
func ReportDays(during *rule.TimeRange, now time.Time) (Days, error) {
	during = cmp.Or(during, &rule.TimeRange{})
	days := Days{Last: DayOf(now)}
	if during.To != nil {
		days.Last = DayOf(during.To.Add(-time.Nanosecond))
	}
	days.First = days.Last - defaultReportDays + 1
	if during.From != nil {
		days.First = DayOf(*during.From)
	}
	switch {
	case during.From != nil && during.To != nil && during.To.Before(*during.From):
		return days, graph.BadArgument("during", "ends before it begins")
	case days.Last-days.First >= MaxReportDays:
		return days, graph.BadArgument("during", "must touch at most %d days, not %d", MaxReportDays, days.Last-days.First+1)
	}
	return days, nil
}

// CapacityUsage is what leases used while they were held.
type CapacityUsage struct {
	Leases int   `bun:"Leases"`
	Millis int64 `bun:"Millis"`
	// CentiCPUMillis weighs each millisecond by the hundredths of a core that were held.
	CentiCPUMillis int64 `bun:"CentiCpuMillis"`
}

// Add adds other to the usage.
func (u *CapacityUsage) Add(other CapacityUsage) {
	u.Leases += other.Leases
	u.Millis += other.Millis
	u.CentiCPUMillis += other.CentiCPUMillis
}

// ExecutionMinutes is the time for which the leases were held.
func (u *CapacityUsage) ExecutionMinutes() decimal.Decimal {
	return minutes(decimal.NewFromInt(u.Millis))
}

// CPUMinutes is that time, weighed by cores.
func (u *CapacityUsage) CPUMinutes() decimal.Decimal {
	return minutes(decimal.New(u.CentiCPUMillis, -amountDecimals))
}

func minutes(millis decimal.Decimal) decimal.Decimal {
	return millis.DivRound(decimal.NewFromInt(millisPerMinute), amountDecimals)
}

// heldUntil returns the end of the time that a lease has used, or nil if that is not known.
func (l *CapacityLease) heldUntil(now time.Time) *time.Time {
	l = l.AsOf(now)
	end := l.ReleasedAt
	switch l.State {
	case Granted:
		end = &now
	case Expired:
		end = cmp.Or(l.ExpiresAt, end)
	}
	if l.GrantedAt == nil || (end != nil && end.Before(*l.GrantedAt)) { // replicas' clocks can differ
		return l.GrantedAt
	}
	return end
}

func (l *CapacityLease) usageOver(millis int64) CapacityUsage {
	return CapacityUsage{Millis: millis, CentiCPUMillis: millis * l.CPU.Shift(amountDecimals).IntPart()}
}

// UsedBy returns what the lease has used by now, or nil if another writer left out its times.
func (l *CapacityLease) UsedBy(now time.Time) *CapacityUsage {
	end := l.heldUntil(now)
	switch {
	case end != nil:
		usage := l.usageOver(end.UnixMilli() - l.GrantedAt.UnixMilli())
		usage.Leases = 1
		return &usage
	case l.State == Pending || l.State == Denied || l.State == Cancelled:
		return &CapacityUsage{}
	}
	return nil
}

// LedgerEntry is what a project's leases used on one day. The stored ones count finished leases.
type LedgerEntry struct {
	TenantID  string `bun:"TenantId"`
	Day       Day    `bun:"Day"`
	ProjectID string `bun:"ProjectId"`
	CapacityUsage
}

// TableName implements store.Row.
func (LedgerEntry) TableName() string { return "CapacityDays" }

type ledgerKey struct {
	day     Day
	project string
}

// Ledger adds up use by day and project, over some days.
type Ledger struct {
	days    Days
	entries map[ledgerKey]*LedgerEntry
}

// NewLedger returns a ledger that begins with the entries.
func NewLedger(days Days, entries ...*LedgerEntry) *Ledger {
	ledger := &Ledger{days, map[ledgerKey]*LedgerEntry{}}
	for _, entry := range entries {
		ledger.add(entry.Day, entry.ProjectID, entry.CapacityUsage)
	}
	return ledger
}

func (l *Ledger) add(day Day, project string, usage CapacityUsage) {
	key := ledgerKey{day, project}
	if l.entries[key] == nil {
		l.entries[key] = &LedgerEntry{Day: day, ProjectID: project}
	}
	l.entries[key].Add(usage)
}

// Enter adds what a lease has used by now.
func (l *Ledger) Enter(lease *CapacityLease, now time.Time) {
	end := lease.heldUntil(now)
	if end == nil {
		return
	}
	for day, millis := range l.days.split(*lease.GrantedAt, *end) {
		usage := lease.usageOver(millis)
		if day == DayOf(*lease.GrantedAt) {
			usage.Leases = 1
		}
		if usage != (CapacityUsage{}) {
			l.add(day, lease.ProjectID, usage)
		}
	}
}

// Entries returns the sums, by project and then by day.
func (l *Ledger) Entries() []*LedgerEntry {
	return slices.SortedFunc(maps.Values(l.entries), func(a, b *LedgerEntry) int {
		return cmp.Or(cmp.Compare(a.ProjectID, b.ProjectID), cmp.Compare(a.Day, b.Day))
	})
}

// CapacityDayUsage is what was used on one day.
type CapacityDayUsage struct {
	Day   time.Time
	Usage CapacityUsage
}

// Series is use over a stretch of days, with none left out.
type Series struct {
	Total CapacityUsage
	Days  []*CapacityDayUsage
}

// CapacityProjectUsage is one project's part of a report.
type CapacityProjectUsage struct {
	Project entity.Project
	Series
}

// CapacityReport is use by day and by project.
type CapacityReport struct {
	Series
	Projects []*CapacityProjectUsage
}

// Report returns the ledger's sums for one project, or with nil for all.
func (l *Ledger) Report(project *string) *CapacityReport {
	report := &CapacityReport{Series: l.emptySeries()}
	var part *CapacityProjectUsage
	for _, entry := range l.Entries() {
		if project != nil && entry.ProjectID != *project {
			continue
		}
		if part == nil || part.Project.ID != entry.ProjectID {
			part = &CapacityProjectUsage{entity.Project{ID: entry.ProjectID}, l.emptySeries()}
			report.Projects = append(report.Projects, part)
		}
		for _, series := range []*Series{&report.Series, &part.Series} {
			series.Total.Add(entry.CapacityUsage)
			series.Days[entry.Day-l.days.First].Usage.Add(entry.CapacityUsage)
		}
	}
	return report
}

func (l *Ledger) emptySeries() (series Series) {
	for day := l.days.First; day <= l.days.Last; day++ {
		series.Days = append(series.Days, &CapacityDayUsage{Day: day.Start()})
	}
	return series
}
