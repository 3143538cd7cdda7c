-- Translated from ../sqlserver/0004_feed_and_jobs.sql by `make generate`. Do not edit.

CREATE TABLE "ToolsFeeds" (
    "TenantId" text NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" text,
    "ChangedAt" text,
    CONSTRAINT "PK_ToolsFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "ToolsCursors" (
    "TenantId" text NOT NULL,
    "Source" text NOT NULL,
    "Reached" text,
    "Recovering" text,
    CONSTRAINT "PK_ToolsCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "ToolsJobs" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    "Holder" text COLLATE NOCASE NOT NULL,
    "Until" text NOT NULL,
    CONSTRAINT "PK_ToolsJobs" PRIMARY KEY ("TenantId", "Name")
);
ALTER TABLE "ToolsHistory" ADD "RunId" text COLLATE NOCASE;
ALTER TABLE "ToolsHistory" ADD "ProjectId" text;
ALTER TABLE "ToolsHistory" ADD "Position" bigint;
ALTER TABLE "ToolsHistory" ADD "Stamp" bigint;
CREATE INDEX "IX_ToolsHistory_Unnumbered" ON "ToolsHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_ToolsHistory_Feed" ON "ToolsHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
INSERT INTO "ToolsFeeds" ("TenantId", "Position", "Floor")
SELECT "TenantId", 0, '0' FROM (
    SELECT DISTINCT "TenantId" AS "TenantId" FROM "ToolInvocations"
    UNION SELECT DISTINCT "TenantId" AS "TenantId" FROM "ToolDescriptors"
) AS "Tenants";
