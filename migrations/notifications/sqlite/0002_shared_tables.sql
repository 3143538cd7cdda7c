-- Translated from ../sqlserver/0002_shared_tables.sql by `make generate`. Do not edit.

CREATE TABLE "NotificationsHistory" (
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
    CONSTRAINT "PK_NotificationsHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE INDEX "IX_NotificationsHistory_Unnumbered" ON "NotificationsHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_NotificationsHistory_Feed" ON "NotificationsHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
CREATE TABLE "NotificationsIdempotencyKeys" (
    "TenantId" text NOT NULL,
    "Command" text NOT NULL,
    "IdempotencyKey" text NOT NULL,
    "RequestHash" text NOT NULL,
    "Subject" text NOT NULL,
    CONSTRAINT "PK_NotificationsIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_NotificationsIdempotencyKeys_Subject" ON "NotificationsIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "NotificationsLocks" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    CONSTRAINT "PK_NotificationsLocks" PRIMARY KEY ("TenantId", "Name")
);
CREATE TABLE "NotificationsFeeds" (
    "TenantId" text NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" text,
    "ChangedAt" text,
    CONSTRAINT "PK_NotificationsFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "NotificationsCursors" (
    "TenantId" text NOT NULL,
    "Source" text NOT NULL,
    "Reached" text,
    "Recovering" text,
    CONSTRAINT "PK_NotificationsCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "NotificationsJobs" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    "Holder" text COLLATE NOCASE NOT NULL,
    "Until" text NOT NULL,
    CONSTRAINT "PK_NotificationsJobs" PRIMARY KEY ("TenantId", "Name")
);
CREATE TABLE "NotificationsEndedRuns" (
    "TenantId" text NOT NULL,
    "RunId" text COLLATE NOCASE NOT NULL,
    "State" text NOT NULL,
    "Reason" text,
    "EndedAt" text NOT NULL,
    "Unsettled" boolean NOT NULL,
    CONSTRAINT "PK_NotificationsEndedRuns" PRIMARY KEY ("TenantId", "RunId")
);
CREATE INDEX "IX_NotificationsEndedRuns_Due" ON "NotificationsEndedRuns" ("Unsettled", (unixepoch(substr("EndedAt",1,19)||ltrim(substr("EndedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("EndedAt",20) AS REAL)*10000000) AS INTEGER)));
