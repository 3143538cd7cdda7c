-- Translated from ../sqlserver/0004_feed_and_jobs.sql by `make generate`. Do not edit.

ALTER TABLE "RolloutsHistory" ADD "RunId" uuid;
ALTER TABLE "RolloutsHistory" ADD "ProjectId" varchar(64) COLLATE "C";
ALTER TABLE "RolloutsHistory" ADD "Position" bigint;
ALTER TABLE "RolloutsHistory" ADD "Stamp" bigint;
CREATE INDEX "IX_RolloutsHistory_Unnumbered" ON "RolloutsHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_RolloutsHistory_Feed" ON "RolloutsHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
CREATE TABLE "RolloutsFeeds" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" varchar(80) COLLATE "C",
    "ChangedAt" timestamptz,
    CONSTRAINT "PK_RolloutsFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "RolloutsCursors" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Source" varchar(64) COLLATE "C" NOT NULL,
    "Reached" varchar(200) COLLATE "C",
    "Recovering" varchar(1000) COLLATE "C",
    CONSTRAINT "PK_RolloutsCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "RolloutsJobs" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(200) COLLATE "C" NOT NULL,
    "Holder" uuid NOT NULL,
    "Until" timestamptz NOT NULL,
    CONSTRAINT "PK_RolloutsJobs" PRIMARY KEY ("TenantId", "Name")
);
INSERT INTO "RolloutsFeeds" ("TenantId", "Position", "Floor")
SELECT "TenantId", 0, '0' FROM (
    SELECT DISTINCT "TenantId" AS "TenantId" FROM "Rollouts"
) AS "Tenants";
