-- Translated from ../sqlserver/0002_keys_lists_history.sql by `make generate`. Do not edit.

CREATE INDEX "IX_Proposals_Newest" ON "ChangeProposals" ("TenantId", "UpdatedAt", "ProposalId");
CREATE INDEX "IX_Proposals_State_Newest" ON "ChangeProposals" ("TenantId", "State", "UpdatedAt", "ProposalId");
CREATE INDEX "IX_Proposals_Run_Newest" ON "ChangeProposals" ("TenantId", "RunId", "UpdatedAt", "ProposalId");
CREATE INDEX "IX_Proposals_Attempt_Newest" ON "ChangeProposals" ("TenantId", "AttemptId", "UpdatedAt", "ProposalId");
CREATE INDEX "IX_Proposals_Project_Newest" ON "ChangeProposals" ("TenantId", "ProjectId", "UpdatedAt", "ProposalId");
CREATE INDEX "IX_Proposals_Release_Newest" ON "ChangeProposals" ("TenantId", "AgentReleaseId", "UpdatedAt", "ProposalId");
CREATE INDEX "IX_Proposals_Repository_Newest" ON "ChangeProposals" ("TenantId", "Repository", "UpdatedAt", "ProposalId");
CREATE INDEX "IX_ProposalCommits_Proposal_Newest" ON "ProposalCommits" ("TenantId", "ProposalId", "AuthoredAt", "Commit");
CREATE INDEX "IX_PipelineRuns_Newest" ON "PipelineRuns" ("TenantId", "StartedAt", "PipelineRunId");
CREATE INDEX "IX_PipelineRuns_State_Newest" ON "PipelineRuns" ("TenantId", "State", "StartedAt", "PipelineRunId");
CREATE INDEX "IX_PipelineRuns_Project_Newest" ON "PipelineRuns" ("TenantId", "ProjectId", "StartedAt", "PipelineRunId");
CREATE INDEX "IX_PipelineRuns_Proposal_Newest" ON "PipelineRuns" ("ProposalId", "TenantId", "StartedAt", "PipelineRunId");
CREATE TABLE "PipelinesHistory" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Subject" varchar(256) COLLATE "C" NOT NULL,
    "EntryId" varchar(36) COLLATE "C" NOT NULL,
    "At" timestamptz NOT NULL,
    "Actor" varchar(256) COLLATE "C" NOT NULL,
    "Action" varchar(64) COLLATE "C" NOT NULL,
    "FromState" varchar(32) COLLATE "C",
    "ToState" varchar(32) COLLATE "C",
    "Reason" varchar(1000) COLLATE "C",
    "Detail" varchar(1000) COLLATE "C",
    CONSTRAINT "PK_PipelinesHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE TABLE "PipelinesIdempotencyKeys" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Command" varchar(64) COLLATE "C" NOT NULL,
    "IdempotencyKey" varchar(128) COLLATE "C" NOT NULL,
    "RequestHash" varchar(64) COLLATE "C" NOT NULL,
    "Subject" varchar(256) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_PipelinesIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_PipelinesIdempotencyKeys_Subject" ON "PipelinesIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "PipelinesLocks" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(64) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_PipelinesLocks" PRIMARY KEY ("TenantId", "Name")
);
