package crashes_test

import (
	"fmt"
	"strings"
)

// invariant is a rule over a service's tables, with the query for the rows that break it. Each is one
// statement, so it holds at any moment. The stories all use one tenant.
type invariant struct{ rule, breaches string }

// The states, in the order of their stored codes.
const (
	leaseStates      = "PENDING GRANTED RELEASED EXPIRED DENIED REVOKED CANCELLED"
	outcomes         = "PLACED_WARM PLACED_COLD NO_CAPACITY NO_ELIGIBLE_POOL"
	invocationStates = "AWAITING_APPROVAL AUTHORIZED RUNNING SUCCEEDED FAILED DENIED CANCELLED INDETERMINATE"
	proposalStates   = "DRAFT OPEN APPROVED CHANGES_REQUESTED MERGED CLOSED"
	rolloutStates    = "AWAITING_APPROVAL APPROVED RUNNING PAUSED HALTED COMPLETED ABORTED ROLLING_BACK ROLLED_BACK REJECTED"
	runStates        = "OBSERVED ACTIVE SUCCEEDED FAILED STOPPED LOST"
)

var invariants = map[string][]invariant{
	"capacity": {
		same("a lease has its terms", `SELECT LeaseId FROM CapacityLeases`, `SELECT LeaseId FROM CapacityLeaseTerms`),
		same("a lease has a fencing token once it is granted",
			`SELECT LeaseId FROM CapacityLeases WHERE GrantedAt IS NOT NULL`, `SELECT LeaseId FROM CapacityLeaseTerms WHERE FencingToken IS NOT NULL`),
		same("a grant is in the history", `SELECT `+subject(lease, "LeaseId")+` FROM CapacityLeases WHERE GrantedAt IS NOT NULL`,
			`SELECT Subject FROM CapacityHistory WHERE ToState = 'GRANTED'`),
		same("a pending lease is in the queue", `SELECT LeaseId FROM CapacityLeases WHERE State = 1`, `SELECT LeaseId FROM CapacityWaits`),
		same("a lane counts its waits", `SELECT LaneId, Length FROM CapacityLanes`, `SELECT LaneId, count(*) FROM CapacityWaits GROUP BY LaneId`),
		same("fencing tokens are 1, 2, 3… in the order of the grants",
			`SELECT LeaseId, FencingToken FROM CapacityLeaseTerms WHERE FencingToken IS NOT NULL`,
			`SELECT LeaseId, row_number() OVER (ORDER BY GrantedAt, FencingToken) FROM CapacityLeases JOIN CapacityLeaseTerms USING (TenantId, LeaseId) WHERE GrantedAt IS NOT NULL`),
		same("the counter has the last token", `SELECT LastFencingToken FROM CapacityCounters`, `SELECT count(FencingToken) FROM CapacityLeaseTerms`),
		same("the pool's utilization is that of its leases", `SELECT CAST(Utilisation * 8 AS integer) FROM WorkerPools`, `SELECT count(*) FROM CapacityLeases WHERE State = 2`),
		{"the quota was never exceeded", fmt.Sprintf(`SELECT * FROM (SELECT moment, sum(step) OVER (ORDER BY moment) AS held FROM (
			SELECT GrantedAt AS moment, 1 AS step FROM CapacityLeases WHERE GrantedAt IS NOT NULL UNION ALL
			SELECT ReleasedAt, -1 FROM CapacityLeases WHERE GrantedAt IS NOT NULL AND ReleasedAt IS NOT NULL) steps) levels WHERE held > %d`, quota)},
		{"no lease waits while the quota has room", fmt.Sprintf(`SELECT LeaseId FROM CapacityWaits WHERE (SELECT count(*) FROM CapacityLeases WHERE State = 2) < %d`, quota)},
		keyed(lease, "CapacityLeases", "LeaseId"),
		recorded(lease, "CapacityLeases", "LeaseId", "State", leaseStates),
	},
	"compute": {
		{"the cache fits the pool", fmt.Sprintf(`SELECT PoolId FROM PoolModelCache GROUP BY PoolId HAVING sum(VramGb) > %d`, vramGb)},
		same("the cache was last used by the last placement", `SELECT max(LastUsedAt) FROM PoolModelCache`, `SELECT max(DecidedAt) FROM PlacementDecisions`),
		keyed(placement, "PlacementDecisions", "PlacementId"),
		recorded(placement, "PlacementDecisions", "PlacementId", "Outcome", outcomes),
	},
	"tools": {
		same("a call has its details", `SELECT InvocationId FROM ToolInvocations`, `SELECT InvocationId FROM ToolInvocationDetails`),
		same("a call has its arguments", `SELECT InvocationId FROM ToolInvocations`, `SELECT InvocationId FROM ToolInvocationArguments`),
		same("a call has its decision", `SELECT PolicyDecisionId FROM ToolInvocations`, `SELECT DecisionId FROM ToolPolicyDecisions`),
		same("a call that no longer waits was judged",
			`SELECT InvocationId FROM ToolInvocations WHERE State <> 1`, `SELECT InvocationId FROM ToolInvocationDetails WHERE JudgedBy IS NOT NULL`),
		same("a started call has its one sandbox",
			`SELECT InvocationId, SandboxLeaseId FROM ToolInvocations WHERE State IN (3, 4)`, `SELECT InvocationId, LeaseId FROM SandboxLeases`),
		same("a sandbox is open while its call runs",
			`SELECT InvocationId FROM ToolInvocations WHERE State = 3`, `SELECT InvocationId FROM SandboxLeases WHERE ReleasedAt IS NULL`),
		recorded(invocation, "ToolInvocations", "InvocationId", "State", invocationStates),
	},
	"pipelines": {
		same("a proposal has its details", `SELECT ProposalId FROM ChangeProposals`, `SELECT ProposalId FROM ProposalDetails`),
		same("a merged proposal has its commit, and its checks had passed", `SELECT ProposalId FROM ChangeProposals WHERE State = 5 AND MergedCommit IS NOT NULL`,
			`SELECT ProposalId FROM ProposalDetails WHERE ChecksAtMerge = Checks`),
		same("a delivery has its payload", `SELECT DeliveryId FROM WebhookDeliveries`, `SELECT DeliveryId FROM WebhookPayloads`),
		same("a delivered pull request is on its proposal",
			`SELECT ProposalId FROM WebhookDeliveries WHERE Event = 'pull_request'`, `SELECT ProposalId FROM ChangeProposals WHERE PullRequestRef IS NOT NULL`),
		same("a delivered run is stored", `SELECT PipelineRunId FROM WebhookDeliveries WHERE Event = 'workflow_run'`, `SELECT PipelineRunId FROM PipelineRuns`),
		same("a run has its details", `SELECT PipelineRunId FROM PipelineRuns`, `SELECT PipelineRunId FROM PipelineRunDetails`),
		same("a run belongs to the proposal with its commit", `SELECT ProposalId, Commit FROM PipelineRuns WHERE ProposalId IS NOT NULL`,
			`SELECT ProposalId, Commit FROM ProposalCommits WHERE Commit IN (SELECT Commit FROM PipelineRuns)`),
		keyed(proposal, "ChangeProposals", "ProposalId"),
		recorded(proposal, "ChangeProposals", "ProposalId", "State", proposalStates),
	},
	"rollouts": {
		same("a rollout has both its waves", `SELECT RolloutId, 2 FROM Rollouts`, `SELECT RolloutId, count(*) FROM RolloutWaves GROUP BY RolloutId`),
		same("a wave has its status", `SELECT RolloutId, Index FROM RolloutWaves`, `SELECT RolloutId, WaveIndex FROM RolloutWaveStatuses`),
		same("a rollout's events are numbered from 1 to its last, with no gap", `SELECT RolloutId, 1, LastSequence, LastSequence FROM RolloutStatuses`,
			`SELECT RolloutId, min(Sequence), max(Sequence), count(*) FROM RolloutEvents GROUP BY RolloutId`),
		same("a rollout is in the state of its last event", `SELECT RolloutId, State FROM Rollouts`,
			`SELECT RolloutId, State FROM RolloutEvents WHERE (RolloutId, Sequence) IN (SELECT RolloutId, LastSequence FROM RolloutStatuses)`),
		same("a wave that began has an event", `SELECT RolloutId, Index FROM RolloutWaves WHERE StartedAt IS NOT NULL`,
			`SELECT DISTINCT RolloutId, WaveIndex FROM RolloutEvents WHERE WaveIndex IS NOT NULL`),
		same("a wave counts its healthy instances", `SELECT RolloutId, WaveIndex, Healthy FROM RolloutWaveStatuses WHERE Healthy > 0`,
			`SELECT RolloutId, WaveIndex, count(*) FROM RolloutInstances WHERE Status = 2 GROUP BY RolloutId, WaveIndex`),
		keyed(rollout, "Rollouts", "RolloutId"),
		recorded(rollout, "Rollouts", "RolloutId", "State", rolloutStates),
	},
	"runs": {
		same("a started run is stored with its idempotency key", `SELECT `+subject(run, "RunId")+` FROM Runs WHERE StartedBy IS NOT NULL`, `SELECT Subject FROM RunsIdempotencyKeys`),
		same("a run that has ended refuses its token", `SELECT RunId FROM Runs WHERE State > 2`, `SELECT RunId FROM RunsEndedRuns`),
		same("a report of usage is in the history", `SELECT IdempotencyKey FROM RunUsages`, `SELECT Reason FROM RunsHistory WHERE Action = 'runUsageReport'`),
		{"a part has its run", `SELECT RunId FROM RunParts EXCEPT SELECT RunId FROM Runs`},
		recorded(run, "Runs", "RunId", "State", runStates),
	},
	"notifications": {
		same("a channel is there until its history has it deleted", `SELECT `+subject(channel, "ChannelId")+` FROM NotificationChannels`,
			`SELECT Subject FROM NotificationsHistory GROUP BY Subject HAVING count(CASE WHEN Action = 'notificationChannelDelete' THEN 1 END) = 0`),
		same("a channel is due while it has something to send",
			`SELECT ChannelId FROM NotificationChannels WHERE DueAt IS NOT NULL`, `SELECT ChannelId FROM NotificationDeliveries WHERE DueAt IS NOT NULL`),
	},
}

// same requires two queries to give the same set of rows.
func same(rule, a, b string) invariant {
	return invariant{rule, fmt.Sprintf(`SELECT * FROM (%[1]s EXCEPT %[2]s) a UNION ALL SELECT * FROM (%[2]s EXCEPT %[1]s) b`, a, b)}
}

func subject(n noun, id string) string { return fmt.Sprintf(`'%s/' || CAST(%s AS text)`, n.kind, id) }

func keyed(n noun, table, id string) invariant {
	return same("each "+n.kind+" is stored with its idempotency key", `SELECT `+subject(n, id)+` FROM `+table,
		fmt.Sprintf(`SELECT Subject FROM %sIdempotencyKeys WHERE Subject LIKE '%s/%%'`, title(n.service), n.kind))
}

func recorded(n noun, table, id, column, states string) invariant {
	var names strings.Builder
	for i, state := range strings.Fields(states) {
		fmt.Fprintf(&names, " WHEN %d THEN '%s'", i+1, state)
	}
	return same("each "+n.kind+" is in the state that its history ends with",
		fmt.Sprintf(`SELECT %s, CASE %s%s END FROM %s`, subject(n, id), column, &names, table),
		fmt.Sprintf(`SELECT Subject, ToState FROM (SELECT Subject, ToState, row_number() OVER (PARTITION BY Subject ORDER BY EntryId DESC) AS age
			FROM %sHistory WHERE Subject LIKE '%s/%%' AND ToState IS NOT NULL) entries WHERE age = 1`, title(n.service), n.kind))
}
