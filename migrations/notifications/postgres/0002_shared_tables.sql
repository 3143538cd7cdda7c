-- Translated from ../sqlserver/0002_shared_tables.sql by `make generate`. Do not edit.

CREATE TABLE "NotificationsHistory" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Subject" varchar(256) COLLATE "C" NOT NULL,
    "EntryId" varchar(36) COLLATE "C" NOT NULL,
    "At" timestamptz NOT NULL,
    "Actor" varchar(256) COLLATE "C" NOT NULL,
    "Action" varchar(64) COLLATE "C" NOT NULL,
    "FromState" varchar(32) COLLATE "C",
    "ToState" varchar(32) COLLATE "C",
    "Reason" varchar(1000) COLLATE "C",
    "Detail" varchar(1000) COLLATE "C",
    "RunId" uuid,
    "ProjectId" varchar(64) COLLATE "C",
    "Position" bigint,
    "Stamp" bigint,
    CONSTRAINT "PK_NotificationsHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE INDEX "IX_NotificationsHistory_Unnumbered" ON "NotificationsHistory" ("TenantId", "Position") WHERE "Position" = 0;
CREATE INDEX "IX_NotificationsHistory_Feed" ON "NotificationsHistory" ("TenantId", "Position", "Stamp", "EntryId") WHERE "Position" > 0;
CREATE TABLE "NotificationsIdempotencyKeys" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Command" varchar(64) COLLATE "C" NOT NULL,
    "IdempotencyKey" varchar(128) COLLATE "C" NOT NULL,
    "RequestHash" varchar(64) COLLATE "C" NOT NULL,
    "Subject" varchar(256) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_NotificationsIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_NotificationsIdempotencyKeys_Subject" ON "NotificationsIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "NotificationsLocks" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(64) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_NotificationsLocks" PRIMARY KEY ("TenantId", "Name")
);
CREATE TABLE "NotificationsFeeds" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Position" bigint NOT NULL,
    "Floor" varchar(80) COLLATE "C",
    "ChangedAt" timestamptz,
    CONSTRAINT "PK_NotificationsFeeds" PRIMARY KEY ("TenantId")
);
CREATE TABLE "NotificationsCursors" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Source" varchar(64) COLLATE "C" NOT NULL,
    "Reached" varchar(200) COLLATE "C",
    "Recovering" varchar(1000) COLLATE "C",
    CONSTRAINT "PK_NotificationsCursors" PRIMARY KEY ("TenantId", "Source")
);
CREATE TABLE "NotificationsJobs" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(200) COLLATE "C" NOT NULL,
    "Holder" uuid NOT NULL,
    "Until" timestamptz NOT NULL,
    CONSTRAINT "PK_NotificationsJobs" PRIMARY KEY ("TenantId", "Name")
);
CREATE TABLE "NotificationsEndedRuns" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid NOT NULL,
    "State" varchar(32) COLLATE "C" NOT NULL,
    "Reason" varchar(1000) COLLATE "C",
    "EndedAt" timestamptz NOT NULL,
    "Unsettled" boolean NOT NULL,
    CONSTRAINT "PK_NotificationsEndedRuns" PRIMARY KEY ("TenantId", "RunId")
);
CREATE INDEX "IX_NotificationsEndedRuns_Due" ON "NotificationsEndedRuns" ("Unsettled", "EndedAt");
