package domain

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/rungraph/rungraph/subgraphs/internal/entity"
)

const secondsPerDay = 24 * 60 * 60

// DayOf returns the number of a time's day in UTC, counted from 1970.
func DayOf(t time.Time) int { return int(t.Truncate(24*time.Hour).Unix() / secondsPerDay) }

// Group is what some runs have in common. An empty id stands for none.
type Group struct {
	Day            int    `bun:"Day"`
	ProjectID      string `bun:"ProjectId"`
	AgentReleaseID string `bun:"AgentReleaseId"`
}

// Day is the sums of a group's runs.
type Day struct {
	TenantID string `bun:"TenantId"`
	Group
	Totals Sums `bun:"TotalsJson"`
}

// TableName implements store.Row.
func (Day) TableName() string { return "RunDays" }

// Share returns the run's group, and what it adds to that.
func (r *Record) Share() (Group, Totals) {
	totals := r.Totals.Read()
	if totals.Runs, totals.Held = 1, 0; r.State == Succeeded {
		totals.Succeeded = 1
	}
	return Group{DayOf(r.StartedAt), *cmp.Or(r.ProjectID, new("")), *cmp.Or(r.AgentReleaseID, new(""))}, totals
}

// Scorecard is what some runs achieved and cost.
type Scorecard struct{ Totals }

// ScorecardOf adds days up.
func ScorecardOf(days []*Day) *Scorecard {
	var card Scorecard
	for _, day := range days {
		card.Totals = card.Plus(1, day.Totals.Read())
	}
	return &card
}

// CostUsd returns the whole cost.
func (s *Scorecard) CostUsd() decimal.Decimal { return s.TotalUsd() }

// CostPerMergedUsd is nil if nothing was merged.
func (s *Scorecard) CostPerMergedUsd() *decimal.Decimal {
	if s.Merged == 0 {
		return nil
	}
	return new(s.TotalUsd().DivRound(decimal.NewFromInt(int64(s.Merged)), leasePlaces))
}

// RunReport is the scorecards of some days.
type RunReport struct{ Rows []*Day }

// RunGroup is one line of a report.
type RunGroup struct {
	Date         *string
	Project      *entity.Project
	AgentRelease *entity.AssetRelease
	Scorecard    *Scorecard
}

// Total returns the scorecard of all of the runs.
func (r *RunReport) Total() *Scorecard { return ScorecardOf(r.Rows) }

// Releases groups the runs by agent release.
func (r *RunReport) Releases() []*RunGroup {
	return r.by(func(g Group) Group { return Group{AgentReleaseID: g.AgentReleaseID} })
}

// Projects groups the runs by project.
func (r *RunReport) Projects() []*RunGroup {
	return r.by(func(g Group) Group { return Group{ProjectID: g.ProjectID} })
}

// Days groups the runs by day and project.
func (r *RunReport) Days() []*RunGroup {
	return r.by(func(g Group) Group { return Group{Day: g.Day, ProjectID: g.ProjectID} })
}

func (r *RunReport) by(key func(Group) Group) []*RunGroup {
	rows := map[Group][]*Day{}
	for _, row := range r.Rows {
		rows[key(row.Group)] = append(rows[key(row.Group)], row)
	}
	lines := []*RunGroup{}
	for _, g := range slices.SortedFunc(maps.Keys(rows), func(a, b Group) int {
		return cmp.Or(a.Day-b.Day, cmp.Compare(a.ProjectID, b.ProjectID), cmp.Compare(a.AgentReleaseID, b.AgentReleaseID))
	}) {
		line := &RunGroup{Scorecard: ScorecardOf(rows[g])}
		if g.Day != 0 {
			line.Date = new(time.Unix(int64(g.Day)*secondsPerDay, 0).UTC().Format(time.DateOnly))
		}
		if g.ProjectID != "" {
			line.Project = &entity.Project{ID: g.ProjectID}
		}
		if g.AgentReleaseID != "" {
			line.AgentRelease = &entity.AssetRelease{ID: g.AgentReleaseID}
		}
		lines = append(lines, line)
	}
	return lines
}
