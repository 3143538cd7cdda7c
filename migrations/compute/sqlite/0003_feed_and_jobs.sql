-- Translated from ../sqlserver/0003_feed_and_jobs.sql by `make generate`. Do not edit.

CREATE TABLE "ComputeFeeds" (
    "TenantId" text NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" text,
    "ChangedAt" text,
    CONSTRAINT "PK_ComputeFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "ComputeCursors" (
    "TenantId" text NOT NULL,
    "Source" text NOT NULL,
    "Reached" text,
    "Recovering" text,
    CONSTRAINT "PK_ComputeCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "ComputeJobs" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    "Holder" text COLLATE NOCASE NOT NULL,
    "Until" text NOT NULL,
    CONSTRAINT "PK_ComputeJobs" PRIMARY KEY ("TenantId", "Name")
);
ALTER TABLE "ComputeHistory" ADD "RunId" text COLLATE NOCASE;
ALTER TABLE "ComputeHistory" ADD "ProjectId" text;
ALTER TABLE "ComputeHistory" ADD "Position" bigint;
ALTER TABLE "ComputeHistory" ADD "Stamp" bigint;
CREATE INDEX "IX_ComputeHistory_Unnumbered" ON "ComputeHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_ComputeHistory_Feed" ON "ComputeHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
INSERT INTO "ComputeFeeds" ("TenantId", "Position", "Floor")
SELECT "TenantId", 0, '0' FROM (
    SELECT DISTINCT "TenantId" AS "TenantId" FROM "PlacementDecisions"
    UNION SELECT DISTINCT "TenantId" AS "TenantId" FROM "ComputePools"
) AS "Tenants";
