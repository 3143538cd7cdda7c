-- Translated from ../sqlserver/0004_feed_and_jobs.sql by `make generate`. Do not edit.

CREATE TABLE "CapacityFeeds" (
    "TenantId" text NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" text,
    "ChangedAt" text,
    CONSTRAINT "PK_CapacityFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "CapacityCursors" (
    "TenantId" text NOT NULL,
    "Source" text NOT NULL,
    "Reached" text,
    "Recovering" text,
    CONSTRAINT "PK_CapacityCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "CapacityJobs" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    "Holder" text COLLATE NOCASE NOT NULL,
    "Until" text NOT NULL,
    CONSTRAINT "PK_CapacityJobs" PRIMARY KEY ("TenantId", "Name")
);
ALTER TABLE "CapacityHistory" ADD "RunId" text COLLATE NOCASE;
ALTER TABLE "CapacityHistory" ADD "ProjectId" text;
ALTER TABLE "CapacityHistory" ADD "Position" bigint;
ALTER TABLE "CapacityHistory" ADD "Stamp" bigint;
CREATE INDEX "IX_CapacityHistory_Unnumbered" ON "CapacityHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_CapacityHistory_Feed" ON "CapacityHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
INSERT INTO "CapacityFeeds" ("TenantId", "Position", "Floor")
SELECT "TenantId", 0, '0' FROM (
    SELECT DISTINCT "TenantId" AS "TenantId" FROM "CapacityLeases"
    UNION SELECT DISTINCT "TenantId" AS "TenantId" FROM "WorkerPools"
) AS "Tenants";
