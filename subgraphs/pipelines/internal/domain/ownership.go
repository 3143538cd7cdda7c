package domain

import "github.com/rungraph/rungraph/graph"

// Whose the rows are that have no RunId or no ProjectId of their own.

// Ownership implements the store's rule for narrow tokens.
func (ProposalDetail) Ownership() graph.Ownership {
	return graph.Ownership{Parent: ChangeProposal{}, Column: "ProposalId"}
}

// Ownership implements the store's rule for narrow tokens.
func (ProposalCommit) Ownership() graph.Ownership {
	return graph.Ownership{Parent: ChangeProposal{}, Column: "ProposalId"}
}

// Ownership implements the store's rule for narrow tokens.
func (StoredFact) Ownership() graph.Ownership {
	return graph.Ownership{Parent: ChangeProposal{}, Column: "ProposalId"}
}

// Ownership implements the store's rule for narrow tokens.
func (PipelineRun) Ownership() graph.Ownership {
	return graph.Ownership{Parent: ChangeProposal{}, Column: "ProposalId"}
}

// Ownership implements the store's rule for narrow tokens.
func (PipelineResult) Ownership() graph.Ownership {
	return graph.Ownership{Parent: PipelineRun{}, Column: "PipelineRunId"}
}

// Ownership implements the store's rule for narrow tokens.
func (RunDetail) Ownership() graph.Ownership {
	return graph.Ownership{Parent: PipelineRun{}, Column: "PipelineRunId"}
}

// Ownership implements the store's rule for narrow tokens.
func (WebhookDelivery) Ownership() graph.Ownership {
	return graph.Ownership{Parent: WebhookEndpoint{}, Column: "EndpointId"}
}

// Ownership implements the store's rule for narrow tokens.
func (WebhookPayload) Ownership() graph.Ownership {
	return graph.Ownership{Parent: WebhookDelivery{}, Column: "DeliveryId"}
}
