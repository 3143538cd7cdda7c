-- Translated from ../sqlserver/0004_feed_and_jobs.sql by `make generate`. Do not edit.

ALTER TABLE "PipelinesHistory" ADD "RunId" uuid;
ALTER TABLE "PipelinesHistory" ADD "ProjectId" varchar(64) COLLATE "C";
ALTER TABLE "PipelinesHistory" ADD "Position" bigint;
ALTER TABLE "PipelinesHistory" ADD "Stamp" bigint;
CREATE INDEX "IX_PipelinesHistory_Unnumbered" ON "PipelinesHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_PipelinesHistory_Feed" ON "PipelinesHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
CREATE TABLE "PipelinesFeeds" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" varchar(80) COLLATE "C",
    "ChangedAt" timestamptz,
    CONSTRAINT "PK_PipelinesFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "PipelinesCursors" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Source" varchar(64) COLLATE "C" NOT NULL,
    "Reached" varchar(200) COLLATE "C",
    "Recovering" varchar(1000) COLLATE "C",
    CONSTRAINT "PK_PipelinesCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "PipelinesJobs" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(200) COLLATE "C" NOT NULL,
    "Holder" uuid NOT NULL,
    "Until" timestamptz NOT NULL,
    CONSTRAINT "PK_PipelinesJobs" PRIMARY KEY ("TenantId", "Name")
);
INSERT INTO "PipelinesFeeds" ("TenantId", "Position", "Floor")
SELECT "TenantId", 0, '0' FROM (
    SELECT DISTINCT "TenantId" AS "TenantId" FROM "ChangeProposals"
    UNION SELECT DISTINCT "TenantId" AS "TenantId" FROM "PipelineRuns"
) AS "Tenants";
