-- Translated from ../sqlserver/0004_feed_and_jobs.sql by `make generate`. Do not edit.

ALTER TABLE "CapacityHistory" ADD "RunId" uuid;
ALTER TABLE "CapacityHistory" ADD "ProjectId" varchar(64) COLLATE "C";
ALTER TABLE "CapacityHistory" ADD "Position" bigint;
ALTER TABLE "CapacityHistory" ADD "Stamp" bigint;
CREATE INDEX "IX_CapacityHistory_Unnumbered" ON "CapacityHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_CapacityHistory_Feed" ON "CapacityHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
CREATE TABLE "CapacityFeeds" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" varchar(80) COLLATE "C",
    "ChangedAt" timestamptz,
    CONSTRAINT "PK_CapacityFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "CapacityCursors" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Source" varchar(64) COLLATE "C" NOT NULL,
    "Reached" varchar(200) COLLATE "C",
    "Recovering" varchar(1000) COLLATE "C",
    CONSTRAINT "PK_CapacityCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "CapacityJobs" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(200) COLLATE "C" NOT NULL,
    "Holder" uuid NOT NULL,
    "Until" timestamptz NOT NULL,
    CONSTRAINT "PK_CapacityJobs" PRIMARY KEY ("TenantId", "Name")
);
INSERT INTO "CapacityFeeds" ("TenantId", "Position", "Floor")
SELECT "TenantId", 0, '0' FROM (
    SELECT DISTINCT "TenantId" AS "TenantId" FROM "CapacityLeases"
    UNION SELECT DISTINCT "TenantId" AS "TenantId" FROM "WorkerPools"
) AS "Tenants";
