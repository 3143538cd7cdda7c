-- Translated from ../sqlserver/0005_repositories_and_agents.sql by `make generate`. Do not edit.

CREATE TABLE "RepositoryNames" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RepositoryKey" varchar(64) COLLATE "C" NOT NULL,
    "Path" varchar(256) COLLATE "C" NOT NULL,
    "NameKey" varchar(64) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_RepositoryNames" PRIMARY KEY ("TenantId", "RepositoryKey", "Path")
);
CREATE INDEX "IX_RepositoryNames_Name" ON "RepositoryNames" ("TenantId", "NameKey");
ALTER TABLE "ProposalFacts" ADD "PullKey" varchar(64) COLLATE "C";
ALTER TABLE "ProposalFacts" ADD "PullHead" varchar(64) COLLATE "C";
ALTER TABLE "ProposalFacts" ADD "StrayKey" varchar(64) COLLATE "C";
CREATE INDEX "IX_ProposalFacts_Pull" ON "ProposalFacts" ("TenantId", "PullKey");
CREATE INDEX "IX_ProposalFacts_Head" ON "ProposalFacts" ("TenantId", "PullHead");
CREATE INDEX "IX_ProposalFacts_Stray" ON "ProposalFacts" ("TenantId", "StrayKey");
ALTER TABLE "ProposalDetails" ADD "Author" varchar(128) COLLATE "C";
ALTER TABLE "ProposalDetails" ADD "HeadSince" timestamptz;
ALTER TABLE "ProposalDetails" ADD "HeadAt" timestamptz;
ALTER TABLE "ProposalDetails" ADD "MadeBy" varchar(16) COLLATE "C";
ALTER TABLE "PipelineRunDetails" ADD "QueuedPull" integer;
CREATE INDEX "IX_PipelineRunDetails_Queued" ON "PipelineRunDetails" ("TenantId", "QueuedPull");
ALTER TABLE "WebhookEndpoints" ADD "AgentLoginsJson" text COLLATE "C";
ALTER TABLE "WebhookEndpoints" ADD "RefusedRequests" integer NOT NULL DEFAULT 0;
ALTER TABLE "WebhookEndpoints" ADD "LastRefusedAt" timestamptz;
