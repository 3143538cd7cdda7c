-- Translated from ../sqlserver/0003_facts_and_webhooks.sql by `make generate`. Do not edit.

CREATE TABLE "ProposalDetails" (
    "TenantId" text NOT NULL,
    "ProposalId" text COLLATE NOCASE NOT NULL,
    "BranchKey" text NOT NULL,
    "CreatedAt" text NOT NULL,
    "Title" text,
    "Url" text,
    "HeadCommit" text,
    "ReviewsJson" text NOT NULL,
    "Checks" int NOT NULL,
    "MergedAt" text,
    "ChecksAtMerge" int,
    CONSTRAINT "PK_ProposalDetails" PRIMARY KEY ("TenantId", "ProposalId")
);
CREATE INDEX "IX_ProposalDetails_Branch" ON "ProposalDetails" ("TenantId", "BranchKey", (unixepoch(substr("CreatedAt",1,19)||ltrim(substr("CreatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("CreatedAt",20) AS REAL)*10000000) AS INTEGER)), "ProposalId");
CREATE INDEX "IX_ProposalDetails_Checks" ON "ProposalDetails" ("TenantId", "Checks", "ProposalId");
CREATE INDEX "IX_ProposalDetails_ChecksAtMerge" ON "ProposalDetails" ("TenantId", "ChecksAtMerge", "ProposalId");
CREATE TABLE "ProposalFacts" (
    "TenantId" text NOT NULL,
    "FactId" text NOT NULL,
    "BranchKey" text NOT NULL,
    "ProposalId" text COLLATE NOCASE,
    "ReceivedAt" text NOT NULL,
    "FactJson" text NOT NULL,
    CONSTRAINT "PK_ProposalFacts" PRIMARY KEY ("TenantId", "FactId")
);
CREATE INDEX "IX_ProposalFacts_Proposal" ON "ProposalFacts" ("TenantId", "ProposalId", (unixepoch(substr("ReceivedAt",1,19)||ltrim(substr("ReceivedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ReceivedAt",20) AS REAL)*10000000) AS INTEGER)));
CREATE INDEX "IX_ProposalFacts_Branch" ON "ProposalFacts" ("TenantId", "BranchKey", "ProposalId", (unixepoch(substr("ReceivedAt",1,19)||ltrim(substr("ReceivedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ReceivedAt",20) AS REAL)*10000000) AS INTEGER)), "FactId");
CREATE TABLE "PipelineRunDetails" (
    "TenantId" text NOT NULL,
    "PipelineRunId" text COLLATE NOCASE NOT NULL,
    "FactsJson" text NOT NULL,
    CONSTRAINT "PK_PipelineRunDetails" PRIMARY KEY ("TenantId", "PipelineRunId")
);
CREATE TABLE "WebhookEndpoints" (
    "TenantId" text NOT NULL,
    "EndpointId" text COLLATE NOCASE NOT NULL,
    "ProjectId" text NOT NULL,
    "System" int NOT NULL,
    "Name" text,
    "SecretsJson" text NOT NULL,
    "CreatedAt" text NOT NULL,
    "DeletedAt" text,
    CONSTRAINT "PK_WebhookEndpoints" PRIMARY KEY ("TenantId", "EndpointId")
);
CREATE UNIQUE INDEX "UX_WebhookEndpoints_Id" ON "WebhookEndpoints" ("EndpointId");
CREATE INDEX "IX_WebhookEndpoints_Newest" ON "WebhookEndpoints" ("TenantId", (unixepoch(substr("CreatedAt",1,19)||ltrim(substr("CreatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("CreatedAt",20) AS REAL)*10000000) AS INTEGER)), "EndpointId");
CREATE TABLE "WebhookDeliveries" (
    "TenantId" text NOT NULL,
    "DeliveryId" text COLLATE NOCASE NOT NULL,
    "EndpointId" text COLLATE NOCASE NOT NULL,
    "Digest" text NOT NULL,
    "ExternalId" text,
    "Event" text NOT NULL,
    "Action" text,
    "Outcome" int NOT NULL,
    "Detail" text,
    "FactId" text,
    "ProposalId" text COLLATE NOCASE,
    "PipelineRunId" text COLLATE NOCASE,
    "TimesReceived" int NOT NULL,
    "ReceivedAt" text NOT NULL,
    CONSTRAINT "PK_WebhookDeliveries" PRIMARY KEY ("TenantId", "DeliveryId")
);
CREATE UNIQUE INDEX "UX_WebhookDeliveries_Digest" ON "WebhookDeliveries" ("TenantId", "Digest");
CREATE INDEX "IX_WebhookDeliveries_Fact" ON "WebhookDeliveries" ("TenantId", "FactId");
CREATE INDEX "IX_WebhookDeliveries_Newest" ON "WebhookDeliveries" ("TenantId", (unixepoch(substr("ReceivedAt",1,19)||ltrim(substr("ReceivedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ReceivedAt",20) AS REAL)*10000000) AS INTEGER)), "DeliveryId");
CREATE INDEX "IX_WebhookDeliveries_Endpoint_Newest" ON "WebhookDeliveries" ("TenantId", "EndpointId", (unixepoch(substr("ReceivedAt",1,19)||ltrim(substr("ReceivedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ReceivedAt",20) AS REAL)*10000000) AS INTEGER)), "DeliveryId");
CREATE INDEX "IX_WebhookDeliveries_Outcome_Newest" ON "WebhookDeliveries" ("TenantId", "Outcome", (unixepoch(substr("ReceivedAt",1,19)||ltrim(substr("ReceivedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ReceivedAt",20) AS REAL)*10000000) AS INTEGER)), "DeliveryId");
CREATE INDEX "IX_WebhookDeliveries_External_Newest" ON "WebhookDeliveries" ("TenantId", "ExternalId", (unixepoch(substr("ReceivedAt",1,19)||ltrim(substr("ReceivedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ReceivedAt",20) AS REAL)*10000000) AS INTEGER)), "DeliveryId");
CREATE TABLE "WebhookPayloads" (
    "TenantId" text NOT NULL,
    "DeliveryId" text COLLATE NOCASE NOT NULL,
    "Size" int NOT NULL,
    "Packed" text NOT NULL,
    CONSTRAINT "PK_WebhookPayloads" PRIMARY KEY ("TenantId", "DeliveryId")
);
CREATE INDEX "IX_Proposals_Branch_Newest" ON "ChangeProposals" ("TenantId", "Branch", (unixepoch(substr("UpdatedAt",1,19)||ltrim(substr("UpdatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("UpdatedAt",20) AS REAL)*10000000) AS INTEGER)), "ProposalId");
CREATE INDEX "IX_Proposals_PullRequest" ON "ChangeProposals" ("TenantId", "PullRequestRef", (unixepoch(substr("UpdatedAt",1,19)||ltrim(substr("UpdatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("UpdatedAt",20) AS REAL)*10000000) AS INTEGER)), "ProposalId");
CREATE INDEX "IX_Proposals_MergedCommit" ON "ChangeProposals" ("TenantId", "MergedCommit");
CREATE INDEX "IX_ProposalCommits_Commit" ON "ProposalCommits" ("TenantId", "Commit");
CREATE INDEX "IX_PipelineRuns_Tenant_Commit" ON "PipelineRuns" ("TenantId", "Commit");
CREATE INDEX "IX_PipelineRuns_External_Newest" ON "PipelineRuns" ("TenantId", "ExternalRunRef", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "PipelineRunId");
CREATE INDEX "IX_PipelineRuns_Completed" ON "PipelineRuns" ("TenantId", (unixepoch(substr("CompletedAt",1,19)||ltrim(substr("CompletedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("CompletedAt",20) AS REAL)*10000000) AS INTEGER)));
