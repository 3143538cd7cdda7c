package domain

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"
)

var epoch = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

func TestJudging(t *testing.T) {
	guard := &RolloutGuard{Min: new(1.0), Max: new(5.0), MaxAgeSeconds: 60}
	nan, inf := math.NaN(), math.Inf(1)
	for name, c := range map[string]struct {
		values                 []float64
		oldest, newest, baking int // seconds ago
		want                   RolloutGuardVerdict
	}{
		"on the bounds":                {[]float64{1, 5}, 60, 0, 90, Passing},
		"one series below":             {[]float64{3, 0.9}, 0, 0, 90, Breached},
		"a breach beside NaN":          {[]float64{nan, 6}, 0, 0, 90, Breached},
		"a breach beside an old value": {[]float64{3, 6}, 80, 0, 90, Breached},
		"infinite":                     {[]float64{inf}, 0, 0, 90, Breached},
		"nothing":                      {nil, 0, 0, 90, NoData},
		"NaN":                          {[]float64{nan}, 0, 0, 90, NoData},
		"NaN beside a good value":      {[]float64{3, nan}, 0, 0, 90, NoData},
		"one old sample":               {[]float64{3}, 61, 0, 90, Stale},
		"an old breach":                {[]float64{6}, 61, 61, 90, Stale},
		"from before the bake":         {[]float64{3}, 11, 11, 10, Stale},
	} {
		m := Measurement{Values: c.values, Oldest: epoch.Add(-seconds(c.oldest)), Newest: epoch.Add(-seconds(c.newest))}
		if got := guard.judge(m, epoch.Add(-seconds(c.baking)), epoch).Verdict; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

var (
	rolloutMoves = map[RolloutState][]RolloutState{
		AwaitingApproval: {Approved, Rejected, Aborted},
		Approved:         {Running, Aborted},
		Running:          {Completed, Paused, Halted, RollingBack, Aborted},
		Paused:           {Running, RollingBack, Aborted},
		Halted:           {Running, RollingBack, Aborted},
		RollingBack:      {RolledBack, Aborted},
	}
	waveMoves = map[WaveState][]WaveState{
		WavePending:     {WaveDeploying},
		WaveDeploying:   {WaveBaking, WaveFailed, WaveRollingBack},
		WaveBaking:      {WaveSucceeded, WaveFailed, WaveRollingBack},
		WaveFailed:      {WaveDeploying, WaveRollingBack},
		WaveSucceeded:   {WaveRollingBack},
		WaveRollingBack: {WaveRolledBack},
	}
)

// trial is a rollout under random commands, with what its tables would hold.
type trial struct {
	*Standing
	now     time.Time
	reports map[string]*RolloutInstance
}

func (r *trial) step(t *rapid.T, apply func(*Step) error) {
	s := r.Step(Cause{Actor: "someone", Now: r.now})
	if apply(s) != nil {
		return
	}
	for _, move := range s.Transitions {
		if move.To != "" && !slices.Contains(rolloutMoves[move.From], move.To) {
			t.Fatalf("the rollout went from %s to %s", move.From, move.To)
		}
	}
	r.checkEvents(t, s)
	if r.Standing = s.Standing; s.Instance != nil {
		r.reports[s.Instance.InstanceID] = s.Instance
	}
	for _, report := range r.reports {
		if s.Retried != nil && report.WaveIndex == *s.Retried && report.Status == InstanceUnhealthy {
			report.Status = InstancePending
		}
	}
}

func (r *trial) checkEvents(t *rapid.T, s *Step) {
	var waves []WaveState
	for _, wave := range r.Waves {
		waves = append(waves, wave.State)
	}
	for i, event := range s.Events {
		if event.Sequence != r.Status.LastSequence+i+1 || r.Rollout.State.IsFinal() || (event.State.IsFinal() && i < len(s.Events)-1) {
			t.Fatalf("out of place: %+v", event)
		}
		for to, kind := range waveEvents {
			if kind != event.Kind {
				continue
			}
			if !slices.Contains(waveMoves[waves[*event.WaveIndex]], to) {
				t.Fatalf("a wave went from %s to %s", waves[*event.WaveIndex], to)
			}
			waves[*event.WaveIndex] = to
		}
	}
	if len(s.Events) == 0 && !r.HasRows(s.Rollout, s.Waves) {
		t.Fatal("the rollout changed with no event")
	}
}

func (r *trial) check(t *rapid.T) {
	if running := r.Rollout.State == Running; running != (r.Status.DueAt != nil) || r.Rollout.State.IsFinal() != (r.Wait(nil, r.now) == nil) {
		t.Fatalf("%s, due at %v, waiting for %+v", r.Rollout.State, r.Status.DueAt, r.Wait(nil, r.now))
	}
	for _, wave := range r.Waves {
		var want WaveStatus
		for _, instance := range wave.InstanceIds() {
			if report := r.reports[instance]; report != nil {
				want.count(report.Status, 1)
			}
		}
		if got := r.WaveStatuses[wave.Index]; got.Healthy != want.Healthy || got.Unhealthy != want.Unhealthy || got.Reverted != want.Reverted {
			t.Fatalf("wave %d has the counts %+v, and the reports %+v", wave.Index, got, want)
		}
	}
}

func TestAnyCommandsKeepToTheStateMachines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := &RolloutPlanInput{ProductID: "shop", Kind: KindAssetRelease, TargetAssetReleaseID: new("agent@1"),
			Waves:  []*WaveInput{{InstanceIds: []string{"a"}}, {InstanceIds: []string{"b", "c"}, BakeMinutes: 1}},
			Guards: []*GuardInput{{Name: "g", Max: new(1.0), OnBreach: new(rapid.SampledFrom([]RolloutGuardAction{BreachHalts, BreachRollsBack}).Draw(t, "breach"))}},
		}
		plan, err := in.Check(false)
		if err != nil {
			t.Fatal(err)
		}
		first, _ := plan.Begin(uuid.Nil, Cause{Actor: "planner", Now: epoch}, Surroundings{}) // the product is not retired
		r := &trial{first.Standing, epoch, map[string]*RolloutInstance{}}
		steer := func(t *rapid.T, command Command) {
			r.step(t, func(s *Step) error { return s.Steer(command, Surroundings{}, uuid.Nil) })
		}
		steer(t, Approve)
		steer(t, Start)
		usually := func(t *rapid.T) bool { return rapid.IntRange(0, 9).Draw(t, "luck") < 9 }
		report := func(t *rapid.T) {
			in := &InstanceReportInput{InstanceID: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "instance"), Healthy: usually(t)}
			in.Reverted = new((r.Rollout.State == RollingBack) == usually(t))
			r.step(t, func(s *Step) error { return s.ReportInstance(in, r.reports[in.InstanceID]) })
		}
		t.Repeat(map[string]func(*rapid.T){
			"": r.check, "report": report, "report again": report,
			"steer": func(t *rapid.T) {
				steer(t, rapid.SampledFrom([]Command{Resume, Resume, Resume, Pause, Start, Reject, RollBack, Abort}).Draw(t, "command"))
			},
			"read": func(t *rapid.T) {
				in := &GuardReportInput{Name: "g"}
				if !usually(t) {
					in.Value = 2
				}
				r.step(t, func(s *Step) error { return s.ReportGuard(in) })
			},
			"wait": func(t *rapid.T) {
				r.now = r.now.Add(seconds(rapid.IntRange(1, 2000).Draw(t, "seconds")))
				r.step(t, func(s *Step) error {
					s.Tick()
					return nil
				})
			},
		})
	})
}

func TestAMessageRoundsAReadingButNeverAcrossABound(t *testing.T) {
	guard := &RolloutGuard{Name: "errors", Max: new(0.02)}
	for value, want := range map[float64]string{
		0.023799999999999998: "errors is 0.0238, and must be at most 0.02",
		0.02000000001:        "errors is 0.02000000001, and must be at most 0.02",
		1.0 / 300:            "errors is 0.00333333, which passes",
	} {
		reading := guard.judge(Measurement{Values: []float64{value}, Oldest: epoch, Newest: epoch}, epoch, epoch)
		if got := guard.describe(reading); got != want {
			t.Errorf("%v reads %q, want %q", value, got, want)
		}
	}
}
