package plan

import (
	"slices"

	"github.com/rungraph/rungraph/gateway/internal/operation"
)

// Stage is the fields that the same deferred fragments select. They are sent with the first of those
// to be complete, and have fetches of their own, so that they delay no others. Nil is the first part.
type Stage struct {
	Fragments []*operation.Deferred
}

// Has reports whether a fragment selects the stage's fields.
func (s *Stage) Has(fragment *operation.Deferred) bool {
	return s != nil && slices.Contains(s.Fragments, fragment)
}

func (p *planning) stageOf(group operation.Group) *Stage {
	fragments := p.collector.Within(group)
	if fragments == nil {
		return nil
	}
	p.spend(len(p.stages))
	for _, stage := range p.stages {
		if slices.Equal(stage.Fragments, fragments) {
			return stage
		}
	}
	p.stages = append(p.stages, &Stage{fragments})
	return p.stages[len(p.stages)-1]
}

// isLater reports whether a need is sent after the object that has it.
func (n need) isLater() bool {
	return n.slot != nil && !n.internal && n.slot.stage != n.slot.owner.Stage
}

// apart lets a deferred field of an entity be looked up by its key, though the subgraph could send it
// with the entity. A field that is slow then delays only its own fragment.
func (n *node) apart(options []option) []option {
	for _, hop := range n.hops {
		if hop.to == n && hop.key != nil && len(options) > 0 && options[0].hop == nil {
			options[0].hop, options[0].rank = hop, hop.round
		}
	}
	return options
}
