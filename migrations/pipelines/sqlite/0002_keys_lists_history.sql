-- Translated from ../sqlserver/0002_keys_lists_history.sql by `make generate`. Do not edit.

CREATE TABLE "PipelinesHistory" (
    "TenantId" text NOT NULL,
    "Subject" text NOT NULL,
    "EntryId" text NOT NULL,
    "At" text NOT NULL,
    "Actor" text NOT NULL,
    "Action" text NOT NULL,
    "FromState" text,
    "ToState" text,
    "Reason" text,
    "Detail" text,
    CONSTRAINT "PK_PipelinesHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE TABLE "PipelinesIdempotencyKeys" (
    "TenantId" text NOT NULL,
    "Command" text NOT NULL,
    "IdempotencyKey" text NOT NULL,
    "RequestHash" text NOT NULL,
    "Subject" text NOT NULL,
    CONSTRAINT "PK_PipelinesIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_PipelinesIdempotencyKeys_Subject" ON "PipelinesIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "PipelinesLocks" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    CONSTRAINT "PK_PipelinesLocks" PRIMARY KEY ("TenantId", "Name")
);
CREATE INDEX "IX_Proposals_Newest" ON "ChangeProposals" ("TenantId", (unixepoch(substr("UpdatedAt",1,19)||ltrim(substr("UpdatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("UpdatedAt",20) AS REAL)*10000000) AS INTEGER)), "ProposalId");
CREATE INDEX "IX_Proposals_State_Newest" ON "ChangeProposals" ("TenantId", "State", (unixepoch(substr("UpdatedAt",1,19)||ltrim(substr("UpdatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("UpdatedAt",20) AS REAL)*10000000) AS INTEGER)), "ProposalId");
CREATE INDEX "IX_Proposals_Run_Newest" ON "ChangeProposals" ("TenantId", "RunId", (unixepoch(substr("UpdatedAt",1,19)||ltrim(substr("UpdatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("UpdatedAt",20) AS REAL)*10000000) AS INTEGER)), "ProposalId");
CREATE INDEX "IX_Proposals_Attempt_Newest" ON "ChangeProposals" ("TenantId", "AttemptId", (unixepoch(substr("UpdatedAt",1,19)||ltrim(substr("UpdatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("UpdatedAt",20) AS REAL)*10000000) AS INTEGER)), "ProposalId");
CREATE INDEX "IX_Proposals_Project_Newest" ON "ChangeProposals" ("TenantId", "ProjectId", (unixepoch(substr("UpdatedAt",1,19)||ltrim(substr("UpdatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("UpdatedAt",20) AS REAL)*10000000) AS INTEGER)), "ProposalId");
CREATE INDEX "IX_Proposals_Release_Newest" ON "ChangeProposals" ("TenantId", "AgentReleaseId", (unixepoch(substr("UpdatedAt",1,19)||ltrim(substr("UpdatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("UpdatedAt",20) AS REAL)*10000000) AS INTEGER)), "ProposalId");
CREATE INDEX "IX_Proposals_Repository_Newest" ON "ChangeProposals" ("TenantId", "Repository", (unixepoch(substr("UpdatedAt",1,19)||ltrim(substr("UpdatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("UpdatedAt",20) AS REAL)*10000000) AS INTEGER)), "ProposalId");
CREATE INDEX "IX_ProposalCommits_Proposal_Newest" ON "ProposalCommits" ("TenantId", "ProposalId", (unixepoch(substr("AuthoredAt",1,19)||ltrim(substr("AuthoredAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("AuthoredAt",20) AS REAL)*10000000) AS INTEGER)), "Commit");
CREATE INDEX "IX_PipelineRuns_Newest" ON "PipelineRuns" ("TenantId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "PipelineRunId");
CREATE INDEX "IX_PipelineRuns_State_Newest" ON "PipelineRuns" ("TenantId", "State", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "PipelineRunId");
CREATE INDEX "IX_PipelineRuns_Project_Newest" ON "PipelineRuns" ("TenantId", "ProjectId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "PipelineRunId");
CREATE INDEX "IX_PipelineRuns_Proposal_Newest" ON "PipelineRuns" ("ProposalId", "TenantId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "PipelineRunId");
