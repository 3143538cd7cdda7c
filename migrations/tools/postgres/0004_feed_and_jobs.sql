-- Translated from ../sqlserver/0004_feed_and_jobs.sql by `make generate`. Do not edit.

ALTER TABLE "ToolsHistory" ADD "RunId" uuid;
ALTER TABLE "ToolsHistory" ADD "ProjectId" varchar(64) COLLATE "C";
ALTER TABLE "ToolsHistory" ADD "Position" bigint;
ALTER TABLE "ToolsHistory" ADD "Stamp" bigint;
CREATE INDEX "IX_ToolsHistory_Unnumbered" ON "ToolsHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_ToolsHistory_Feed" ON "ToolsHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
CREATE TABLE "ToolsFeeds" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" varchar(80) COLLATE "C",
    "ChangedAt" timestamptz,
    CONSTRAINT "PK_ToolsFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "ToolsCursors" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Source" varchar(64) COLLATE "C" NOT NULL,
    "Reached" varchar(200) COLLATE "C",
    "Recovering" varchar(1000) COLLATE "C",
    CONSTRAINT "PK_ToolsCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "ToolsJobs" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(200) COLLATE "C" NOT NULL,
    "Holder" uuid NOT NULL,
    "Until" timestamptz NOT NULL,
    CONSTRAINT "PK_ToolsJobs" PRIMARY KEY ("TenantId", "Name")
);
INSERT INTO "ToolsFeeds" ("TenantId", "Position", "Floor")
SELECT "TenantId", 0, '0' FROM (
    SELECT DISTINCT "TenantId" AS "TenantId" FROM "ToolInvocations"
    UNION SELECT DISTINCT "TenantId" AS "TenantId" FROM "ToolDescriptors"
) AS "Tenants";
