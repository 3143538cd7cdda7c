-- Translated from ../sqlserver/0003_facts_and_webhooks.sql by `make generate`. Do not edit.

CREATE INDEX "IX_Proposals_Branch_Newest" ON "ChangeProposals" ("TenantId", "Branch", "UpdatedAt", "ProposalId");
CREATE INDEX "IX_Proposals_PullRequest" ON "ChangeProposals" ("TenantId", "PullRequestRef", "UpdatedAt", "ProposalId");
CREATE INDEX "IX_Proposals_MergedCommit" ON "ChangeProposals" ("TenantId", "MergedCommit");
CREATE INDEX "IX_ProposalCommits_Commit" ON "ProposalCommits" ("TenantId", "Commit");
CREATE INDEX "IX_PipelineRuns_Tenant_Commit" ON "PipelineRuns" ("TenantId", "Commit");
CREATE INDEX "IX_PipelineRuns_External_Newest" ON "PipelineRuns" ("TenantId", "ExternalRunRef", "StartedAt", "PipelineRunId");
CREATE INDEX "IX_PipelineRuns_Completed" ON "PipelineRuns" ("TenantId", "CompletedAt");
CREATE TABLE "ProposalDetails" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ProposalId" uuid NOT NULL,
    "BranchKey" varchar(64) COLLATE "C" NOT NULL,
    "CreatedAt" timestamptz NOT NULL,
    "Title" varchar(512) COLLATE "C",
    "Url" varchar(1000) COLLATE "C",
    "HeadCommit" varchar(64) COLLATE "C",
    "ReviewsJson" text COLLATE "C" NOT NULL,
    "Checks" integer NOT NULL,
    "MergedAt" timestamptz,
    "ChecksAtMerge" integer,
    CONSTRAINT "PK_ProposalDetails" PRIMARY KEY ("TenantId", "ProposalId")
);
CREATE INDEX "IX_ProposalDetails_Branch" ON "ProposalDetails" ("TenantId", "BranchKey", "CreatedAt", "ProposalId");
CREATE INDEX "IX_ProposalDetails_Checks" ON "ProposalDetails" ("TenantId", "Checks", "ProposalId");
CREATE INDEX "IX_ProposalDetails_ChecksAtMerge" ON "ProposalDetails" ("TenantId", "ChecksAtMerge", "ProposalId");
CREATE TABLE "ProposalFacts" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "FactId" varchar(64) COLLATE "C" NOT NULL,
    "BranchKey" varchar(64) COLLATE "C" NOT NULL,
    "ProposalId" uuid,
    "ReceivedAt" timestamptz NOT NULL,
    "FactJson" text COLLATE "C" NOT NULL,
    CONSTRAINT "PK_ProposalFacts" PRIMARY KEY ("TenantId", "FactId")
);
CREATE INDEX "IX_ProposalFacts_Proposal" ON "ProposalFacts" ("TenantId", "ProposalId", "ReceivedAt");
CREATE INDEX "IX_ProposalFacts_Branch" ON "ProposalFacts" ("TenantId", "BranchKey", "ProposalId", "ReceivedAt", "FactId");
CREATE TABLE "PipelineRunDetails" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "PipelineRunId" uuid NOT NULL,
    "FactsJson" text COLLATE "C" NOT NULL,
    CONSTRAINT "PK_PipelineRunDetails" PRIMARY KEY ("TenantId", "PipelineRunId")
);
CREATE TABLE "WebhookEndpoints" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "EndpointId" uuid NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    "System" integer NOT NULL,
    "Name" varchar(128) COLLATE "C",
    "SecretsJson" varchar(2000) COLLATE "C" NOT NULL,
    "CreatedAt" timestamptz NOT NULL,
    "DeletedAt" timestamptz,
    CONSTRAINT "PK_WebhookEndpoints" PRIMARY KEY ("TenantId", "EndpointId")
);
CREATE UNIQUE INDEX "UX_WebhookEndpoints_Id" ON "WebhookEndpoints" ("EndpointId");
CREATE INDEX "IX_WebhookEndpoints_Newest" ON "WebhookEndpoints" ("TenantId", "CreatedAt", "EndpointId");
CREATE TABLE "WebhookDeliveries" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "DeliveryId" uuid NOT NULL,
    "EndpointId" uuid NOT NULL,
    "Digest" varchar(64) COLLATE "C" NOT NULL,
    "ExternalId" varchar(128) COLLATE "C",
    "Event" varchar(128) COLLATE "C" NOT NULL,
    "Action" varchar(64) COLLATE "C",
    "Outcome" integer NOT NULL,
    "Detail" varchar(1000) COLLATE "C",
    "FactId" varchar(64) COLLATE "C",
    "ProposalId" uuid,
    "PipelineRunId" uuid,
    "TimesReceived" integer NOT NULL,
    "ReceivedAt" timestamptz NOT NULL,
    CONSTRAINT "PK_WebhookDeliveries" PRIMARY KEY ("TenantId", "DeliveryId")
);
CREATE UNIQUE INDEX "UX_WebhookDeliveries_Digest" ON "WebhookDeliveries" ("TenantId", "Digest");
CREATE INDEX "IX_WebhookDeliveries_Fact" ON "WebhookDeliveries" ("TenantId", "FactId");
CREATE INDEX "IX_WebhookDeliveries_Newest" ON "WebhookDeliveries" ("TenantId", "ReceivedAt", "DeliveryId");
CREATE INDEX "IX_WebhookDeliveries_Endpoint_Newest" ON "WebhookDeliveries" ("TenantId", "EndpointId", "ReceivedAt", "DeliveryId");
CREATE INDEX "IX_WebhookDeliveries_Outcome_Newest" ON "WebhookDeliveries" ("TenantId", "Outcome", "ReceivedAt", "DeliveryId");
CREATE INDEX "IX_WebhookDeliveries_External_Newest" ON "WebhookDeliveries" ("TenantId", "ExternalId", "ReceivedAt", "DeliveryId");
CREATE TABLE "WebhookPayloads" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "DeliveryId" uuid NOT NULL,
    "Size" integer NOT NULL,
    "Packed" text COLLATE "C" NOT NULL,
    CONSTRAINT "PK_WebhookPayloads" PRIMARY KEY ("TenantId", "DeliveryId")
);
