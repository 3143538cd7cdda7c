-- Translated from ../sqlserver/0005_repositories_and_agents.sql by `make generate`. Do not edit.

CREATE TABLE "RepositoryNames" (
    "TenantId" text NOT NULL,
    "RepositoryKey" text NOT NULL,
    "Path" text NOT NULL,
    "NameKey" text NOT NULL,
    CONSTRAINT "PK_RepositoryNames" PRIMARY KEY ("TenantId", "RepositoryKey", "Path")
);
CREATE INDEX "IX_RepositoryNames_Name" ON "RepositoryNames" ("TenantId", "NameKey");
ALTER TABLE "ProposalFacts" ADD "PullKey" text;
ALTER TABLE "ProposalFacts" ADD "PullHead" text;
ALTER TABLE "ProposalFacts" ADD "StrayKey" text;
CREATE INDEX "IX_ProposalFacts_Pull" ON "ProposalFacts" ("TenantId", "PullKey");
CREATE INDEX "IX_ProposalFacts_Head" ON "ProposalFacts" ("TenantId", "PullHead");
CREATE INDEX "IX_ProposalFacts_Stray" ON "ProposalFacts" ("TenantId", "StrayKey");
ALTER TABLE "ProposalDetails" ADD "Author" text;
ALTER TABLE "ProposalDetails" ADD "HeadSince" text;
ALTER TABLE "ProposalDetails" ADD "HeadAt" text;
ALTER TABLE "ProposalDetails" ADD "MadeBy" text;
ALTER TABLE "PipelineRunDetails" ADD "QueuedPull" int;
CREATE INDEX "IX_PipelineRunDetails_Queued" ON "PipelineRunDetails" ("TenantId", "QueuedPull");
ALTER TABLE "WebhookEndpoints" ADD "AgentLoginsJson" text;
ALTER TABLE "WebhookEndpoints" ADD "RefusedRequests" int NOT NULL DEFAULT 0;
ALTER TABLE "WebhookEndpoints" ADD "LastRefusedAt" text;
