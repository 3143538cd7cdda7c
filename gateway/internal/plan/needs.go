package plan

import (
	"slices"

	"github.com/rungraph/rungraph/gateway/internal/supergraph"
)

// need is a slot to fill for the objects of one type. With no slot, it is the need for the
// objects themselves.
type need struct {
	typ  *supergraph.Type
	slot *Slot
	// below is nil for a leaf.
	below *needs
	// doubtful needs are met if the chosen subgraph can, and are worth no further fetch.
	doubtful bool
	// internal marks a need of a key or a requirement.
	internal bool
	// revealed asks for the implementation of an interface object.
	revealed bool
	// picked means that the field has a route, and only what is below still lacks one.
	picked bool
}

// needs is what one position still lacks, with the needs of a type next to each other. It is
// immutable, so its address can key a memo. Nil lacks nothing.
type needs struct {
	list []need
	// leaves is a float because shared needs count once for each type above them.
	leaves   float64
	required bool
}

func newNeeds(list []need) *needs {
	n := &needs{list: list}
	for _, need := range list {
		n.leaves += need.leaves()
		n.required = n.required || need.isRequired()
	}
	return n
}

func (n need) isRequired() bool { return !n.doubtful && (!n.picked || n.below.required) }

func (n need) leaves() float64 { return max(1, n.below.size()) }

func (n *needs) size() float64 {
	if n == nil {
		return 0
	}
	return n.leaves
}

func (n *needs) isRequired() bool { return n != nil && n.required }

// firstRequired returns a need that must be met and has no route at all.
func (n *needs) firstRequired() need {
	first := n.list[slices.IndexFunc(n.list, need.isRequired)]
	if first.picked {
		return first.below.firstRequired()
	}
	return first
}

// remainder returns what is left of wanted: nil for nothing, and wanted itself for everything.
func remainder(wanted *needs, left []need) *needs {
	if len(left) == 0 {
		return nil
	}
	if slices.Equal(left, wanted.list) {
		return wanted
	}
	return newNeeds(left)
}
