-- Translated from ../sqlserver/0003_feed_and_jobs.sql by `make generate`. Do not edit.

ALTER TABLE "ComputeHistory" ADD "RunId" uuid;
ALTER TABLE "ComputeHistory" ADD "ProjectId" varchar(64) COLLATE "C";
ALTER TABLE "ComputeHistory" ADD "Position" bigint;
ALTER TABLE "ComputeHistory" ADD "Stamp" bigint;
CREATE INDEX "IX_ComputeHistory_Unnumbered" ON "ComputeHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_ComputeHistory_Feed" ON "ComputeHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
CREATE TABLE "ComputeFeeds" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" varchar(80) COLLATE "C",
    "ChangedAt" timestamptz,
    CONSTRAINT "PK_ComputeFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "ComputeCursors" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Source" varchar(64) COLLATE "C" NOT NULL,
    "Reached" varchar(200) COLLATE "C",
    "Recovering" varchar(1000) COLLATE "C",
    CONSTRAINT "PK_ComputeCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "ComputeJobs" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(200) COLLATE "C" NOT NULL,
    "Holder" uuid NOT NULL,
    "Until" timestamptz NOT NULL,
    CONSTRAINT "PK_ComputeJobs" PRIMARY KEY ("TenantId", "Name")
);
INSERT INTO "ComputeFeeds" ("TenantId", "Position", "Floor")
SELECT "TenantId", 0, '0' FROM (
    SELECT DISTINCT "TenantId" AS "TenantId" FROM "PlacementDecisions"
    UNION SELECT DISTINCT "TenantId" AS "TenantId" FROM "ComputePools"
) AS "Tenants";
