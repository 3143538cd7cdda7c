package domain

import (
	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/subgraphs/internal/rule"
)

// Layout is which instances are in which of a rollout's waves. A plan never changes, so it can be kept between commands.
type Layout struct {
	wavesJSON graph.JSON
	waves     []waveLayout
	waveOf    map[string]int
	// sound is set if the waves are lists of distinct ids.
	sound bool
}

type waveLayout struct {
	text graph.JSON
	ids  []string
}

func (s *Standing) layout() *Layout {
	if s.planned != nil {
		return s.planned
	}
	l := &Layout{wavesJSON: s.Rollout.WavesJSON, waveOf: map[string]int{}}
	var check rule.Check
	seen := instanceSet{}
	for i, wave := range s.Waves {
		ids := idList(wave.InstanceIdsJSON)
		l.waves = append(l.waves, waveLayout{wave.InstanceIdsJSON, ids})
		seen.add(&check, "", i, ids)
		for _, id := range ids {
			l.waveOf[id] = i
		}
	}
	l.sound = check.Err() == nil
	return l
}

// ours reports whether rungraph planned the rollout.
func (s *Standing) ours() bool { return s.Status != nil && s.Status.PlannedAt != nil }

// KeepLayout returns the standing's layout, with about its size in memory. It is nil if another application may change it.
func (s *Standing) KeepLayout() (layout *Layout, bytes int) {
	if s.planned = s.layout(); !s.ours() {
		return nil, 0
	}
	return s.planned, 3*len(s.Rollout.WavesJSON) + 100*len(s.planned.waveOf) + 1000
}

// UseLayout completes a standing that was read without the columns WavesJson and InstanceIdsJson. It reports whether it fits.
func (s *Standing) UseLayout(l *Layout) bool {
	if len(s.Waves) != len(l.waves) {
		return false
	}
	s.planned, s.Rollout.WavesJSON = l, l.wavesJSON
	for i, wave := range s.Waves {
		wave.InstanceIdsJSON = l.waves[i].text
	}
	return true
}

// InstanceIds returns the instances' ids, which must not be changed, or nil if they are stored in another shape.
func (w *RolloutWave) InstanceIds() []string {
	if s := w.Standing; s != nil && s.planned != nil && w.Index >= 0 && w.Index < len(s.planned.waves) && s.planned.waves[w.Index].text == w.InstanceIdsJSON {
		return s.planned.waves[w.Index].ids
	}
	return idList(w.InstanceIdsJSON)
}
