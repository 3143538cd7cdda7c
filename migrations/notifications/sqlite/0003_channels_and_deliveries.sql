-- Translated from ../sqlserver/0003_channels_and_deliveries.sql by `make generate`. Do not edit.

CREATE TABLE "NotificationChannels" (
    "TenantId" text NOT NULL,
    "ChannelId" text COLLATE NOCASE NOT NULL,
    "Name" text NOT NULL,
    "Kind" int NOT NULL,
    "SelectionJson" text NOT NULL,
    "SealedTarget" text NOT NULL,
    "Paused" boolean NOT NULL,
    "CreatedAt" text NOT NULL,
    "ListensSince" text NOT NULL,
    "Failures" int NOT NULL,
    "FailingSince" text,
    "LastError" text,
    "NotBefore" text,
    "PacedUntil" text,
    "DueAt" text,
    CONSTRAINT "PK_NotificationChannels" PRIMARY KEY ("TenantId", "ChannelId")
);
CREATE UNIQUE INDEX "UX_NotificationChannels_Name" ON "NotificationChannels" ("TenantId", "Name");
CREATE INDEX "IX_NotificationChannels_Due" ON "NotificationChannels" ((unixepoch(substr("DueAt",1,19)||ltrim(substr("DueAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DueAt",20) AS REAL)*10000000) AS INTEGER)), "TenantId");
CREATE TABLE "NotificationDeliveries" (
    "TenantId" text NOT NULL,
    "DeliveryId" text COLLATE NOCASE NOT NULL,
    "ChannelId" text COLLATE NOCASE NOT NULL,
    "Topic" int,
    "SubjectId" text COLLATE NOCASE NOT NULL,
    "Resolves" boolean NOT NULL,
    "MessageJson" text NOT NULL,
    "State" int NOT NULL,
    "CreatedAt" text NOT NULL,
    "QueuedAt" text NOT NULL,
    "DueAt" text,
    "Attempts" int NOT NULL,
    "LastAttemptAt" text,
    "Answer" text,
    "DigestSize" int,
    CONSTRAINT "PK_NotificationDeliveries" PRIMARY KEY ("TenantId", "DeliveryId")
);
CREATE INDEX "IX_NotificationDeliveries_Newest" ON "NotificationDeliveries" ("TenantId", "ChannelId", (unixepoch(substr("CreatedAt",1,19)||ltrim(substr("CreatedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("CreatedAt",20) AS REAL)*10000000) AS INTEGER)), "DeliveryId");
CREATE INDEX "IX_NotificationDeliveries_Due" ON "NotificationDeliveries" ("TenantId", "ChannelId", (unixepoch(substr("DueAt",1,19)||ltrim(substr("DueAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DueAt",20) AS REAL)*10000000) AS INTEGER)), "DeliveryId");
CREATE INDEX "IX_NotificationDeliveries_Subject" ON "NotificationDeliveries" ("TenantId", "SubjectId");
CREATE TABLE "NotificationWaits" (
    "TenantId" text NOT NULL,
    "LeaseId" text COLLATE NOCASE NOT NULL,
    "DueAt" text NOT NULL,
    CONSTRAINT "PK_NotificationWaits" PRIMARY KEY ("TenantId", "LeaseId")
);
CREATE INDEX "IX_NotificationWaits_Due" ON "NotificationWaits" ((unixepoch(substr("DueAt",1,19)||ltrim(substr("DueAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DueAt",20) AS REAL)*10000000) AS INTEGER)), "TenantId");
CREATE INDEX "IX_NotificationWaits_TenantDue" ON "NotificationWaits" ("TenantId", (unixepoch(substr("DueAt",1,19)||ltrim(substr("DueAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DueAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
