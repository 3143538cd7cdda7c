-- Translated from ../sqlserver/0004_feed_and_jobs.sql by `make generate`. Do not edit.

CREATE TABLE "RolloutsFeeds" (
    "TenantId" text NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" text,
    "ChangedAt" text,
    CONSTRAINT "PK_RolloutsFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "RolloutsCursors" (
    "TenantId" text NOT NULL,
    "Source" text NOT NULL,
    "Reached" text,
    "Recovering" text,
    CONSTRAINT "PK_RolloutsCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "RolloutsJobs" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    "Holder" text COLLATE NOCASE NOT NULL,
    "Until" text NOT NULL,
    CONSTRAINT "PK_RolloutsJobs" PRIMARY KEY ("TenantId", "Name")
);
ALTER TABLE "RolloutsHistory" ADD "RunId" text COLLATE NOCASE;
ALTER TABLE "RolloutsHistory" ADD "ProjectId" text;
ALTER TABLE "RolloutsHistory" ADD "Position" bigint;
ALTER TABLE "RolloutsHistory" ADD "Stamp" bigint;
CREATE INDEX "IX_RolloutsHistory_Unnumbered" ON "RolloutsHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_RolloutsHistory_Feed" ON "RolloutsHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
INSERT INTO "RolloutsFeeds" ("TenantId", "Position", "Floor")
SELECT "TenantId", 0, '0' FROM (
    SELECT DISTINCT "TenantId" AS "TenantId" FROM "Rollouts"
) AS "Tenants";
