-- Translated from ../sqlserver/0002_shared_tables.sql by `make generate`. Do not edit.

CREATE TABLE "RunsHistory" (
    "TenantId" text NOT NULL,
    "Subject" text NOT NULL,
    "EntryId" text NOT NULL,
    "At" text NOT NULL,
    "Actor" text NOT NULL,
    "Action" text NOT NULL,
    "FromState" text,
    "ToState" text,
    "Reason" text,
    "Detail" text,
    "RunId" text COLLATE NOCASE,
    "ProjectId" text,
    "Position" bigint,
    "Stamp" bigint,
    CONSTRAINT "PK_RunsHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE INDEX "IX_RunsHistory_Unnumbered" ON "RunsHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_RunsHistory_Feed" ON "RunsHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
CREATE TABLE "RunsIdempotencyKeys" (
    "TenantId" text NOT NULL,
    "Command" text NOT NULL,
    "IdempotencyKey" text NOT NULL,
    "RequestHash" text NOT NULL,
    "Subject" text NOT NULL,
    CONSTRAINT "PK_RunsIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_RunsIdempotencyKeys_Subject" ON "RunsIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "RunsLocks" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    CONSTRAINT "PK_RunsLocks" PRIMARY KEY ("TenantId", "Name")
);
CREATE TABLE "RunsFeeds" (
    "TenantId" text NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" text,
    "ChangedAt" text,
    CONSTRAINT "PK_RunsFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "RunsCursors" (
    "TenantId" text NOT NULL,
    "Source" text NOT NULL,
    "Reached" text,
    "Recovering" text,
    CONSTRAINT "PK_RunsCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "RunsJobs" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    "Holder" text COLLATE NOCASE NOT NULL,
    "Until" text NOT NULL,
    CONSTRAINT "PK_RunsJobs" PRIMARY KEY ("TenantId", "Name")
);
CREATE TABLE "RunsEndedRuns" (
    "TenantId" text NOT NULL,
    "RunId" text COLLATE NOCASE NOT NULL,
    "State" text NOT NULL,
    "Reason" text,
    "EndedAt" text NOT NULL,
    "Unsettled" boolean NOT NULL,
    CONSTRAINT "PK_RunsEndedRuns" PRIMARY KEY ("TenantId", "RunId")
);
CREATE INDEX "IX_RunsEndedRuns_Due" ON "RunsEndedRuns" ("Unsettled", (unixepoch(substr("EndedAt",1,19)||ltrim(substr("EndedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("EndedAt",20) AS REAL)*10000000) AS INTEGER)));
