package domain

import "github.com/rungraph/rungraph/graph"

// Whose the rows are that have no RunId or no ProjectId of their own.

// Ownership implements the store's rule for narrow tokens.
func (Rollout) Ownership() graph.Ownership { return graph.Ownership{RunColumn: "SourceRunId"} }

// Ownership implements the store's rule for narrow tokens.
func (Status) Ownership() graph.Ownership {
	return graph.Ownership{Parent: Rollout{}, Column: "RolloutId"}
}

// Ownership implements the store's rule for narrow tokens.
func (RolloutEvent) Ownership() graph.Ownership {
	return graph.Ownership{Parent: Rollout{}, Column: "RolloutId"}
}

// Ownership implements the store's rule for narrow tokens.
func (RolloutGuardReading) Ownership() graph.Ownership {
	return graph.Ownership{Parent: Rollout{}, Column: "RolloutId"}
}

// Ownership implements the store's rule for narrow tokens.
func (RolloutWave) Ownership() graph.Ownership {
	return graph.Ownership{Parent: Rollout{}, Column: "RolloutId"}
}

// Ownership implements the store's rule for narrow tokens.
func (WaveStatus) Ownership() graph.Ownership {
	return graph.Ownership{Parent: Rollout{}, Column: "RolloutId"}
}

// Ownership implements the store's rule for narrow tokens.
func (RolloutInstance) Ownership() graph.Ownership {
	return graph.Ownership{Parent: Rollout{}, Column: "RolloutId"}
}
