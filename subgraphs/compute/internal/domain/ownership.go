package domain

import "github.com/rungraph/rungraph/graph"

// Whose the rows are that have no RunId or no ProjectId of their own.

// Ownership implements the store's rule for narrow tokens.
func (ComputePool) Ownership() graph.Ownership { return graph.Ownership{Shared: true} }

// Ownership implements the store's rule for narrow tokens.
func (CachedModel) Ownership() graph.Ownership { return graph.Ownership{Shared: true} }
