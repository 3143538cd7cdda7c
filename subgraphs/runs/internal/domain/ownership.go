package domain

import "github.com/rungraph/rungraph/graph"

// Whose the rows are that have no ProjectId of their own.

// Ownership implements the store's rule for narrow tokens.
func (RunUsage) Ownership() graph.Ownership {
	return graph.Ownership{Parent: Record{}, Column: "RunId"}
}

// Ownership implements the store's rule for narrow tokens.
func (Part) Ownership() graph.Ownership { return graph.Ownership{Parent: Record{}, Column: "RunId"} }
