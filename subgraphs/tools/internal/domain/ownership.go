package domain

import "github.com/rungraph/rungraph/graph"

// Whose the rows are that have no RunId or no ProjectId of their own. A decision is found only by the id that its call holds.

// Ownership implements the store's rule for narrow tokens.
func (Tool) Ownership() graph.Ownership { return graph.Ownership{Shared: true} }

// Ownership implements the store's rule for narrow tokens.
func (Definition) Ownership() graph.Ownership { return graph.Ownership{Shared: true} }

// Ownership implements the store's rule for narrow tokens.
func (ToolPolicyDecision) Ownership() graph.Ownership { return graph.Ownership{Shared: true} }

// Ownership implements the store's rule for narrow tokens.
func (Details) Ownership() graph.Ownership {
	return graph.Ownership{Parent: ToolInvocation{}, Column: "InvocationId"}
}

// Ownership implements the store's rule for narrow tokens.
func (StoredArguments) Ownership() graph.Ownership {
	return graph.Ownership{Parent: ToolInvocation{}, Column: "InvocationId"}
}

// Ownership implements the store's rule for narrow tokens.
func (SandboxLease) Ownership() graph.Ownership {
	return graph.Ownership{Parent: ToolInvocation{}, Column: "InvocationId"}
}
