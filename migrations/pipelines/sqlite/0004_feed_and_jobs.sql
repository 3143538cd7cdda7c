-- Translated from ../sqlserver/0004_feed_and_jobs.sql by `make generate`. Do not edit.

CREATE TABLE "PipelinesFeeds" (
    "TenantId" text NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" text,
    "ChangedAt" text,
    CONSTRAINT "PK_PipelinesFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "PipelinesCursors" (
    "TenantId" text NOT NULL,
    "Source" text NOT NULL,
    "Reached" text,
    "Recovering" text,
    CONSTRAINT "PK_PipelinesCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "PipelinesJobs" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    "Holder" text COLLATE NOCASE NOT NULL,
    "Until" text NOT NULL,
    CONSTRAINT "PK_PipelinesJobs" PRIMARY KEY ("TenantId", "Name")
);
ALTER TABLE "PipelinesHistory" ADD "RunId" text COLLATE NOCASE;
ALTER TABLE "PipelinesHistory" ADD "ProjectId" text;
ALTER TABLE "PipelinesHistory" ADD "Position" bigint;
ALTER TABLE "PipelinesHistory" ADD "Stamp" bigint;
CREATE INDEX "IX_PipelinesHistory_Unnumbered" ON "PipelinesHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_PipelinesHistory_Feed" ON "PipelinesHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
INSERT INTO "PipelinesFeeds" ("TenantId", "Position", "Floor")
SELECT "TenantId", 0, '0' FROM (
    SELECT DISTINCT "TenantId" AS "TenantId" FROM "ChangeProposals"
    UNION SELECT DISTINCT "TenantId" AS "TenantId" FROM "PipelineRuns"
) AS "Tenants";
