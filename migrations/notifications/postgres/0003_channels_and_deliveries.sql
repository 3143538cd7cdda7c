-- Translated from ../sqlserver/0003_channels_and_deliveries.sql by `make generate`. Do not edit.

CREATE TABLE "NotificationChannels" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ChannelId" uuid NOT NULL,
    "Name" varchar(128) COLLATE "C" NOT NULL,
    "Kind" integer NOT NULL,
    "SelectionJson" text COLLATE "C" NOT NULL,
    "SealedTarget" text COLLATE "C" NOT NULL,
    "Paused" boolean NOT NULL,
    "CreatedAt" timestamptz NOT NULL,
    "ListensSince" timestamptz NOT NULL,
    "Failures" integer NOT NULL,
    "FailingSince" timestamptz,
    "LastError" varchar(1000) COLLATE "C",
    "NotBefore" timestamptz,
    "PacedUntil" timestamptz,
    "DueAt" timestamptz,
    CONSTRAINT "PK_NotificationChannels" PRIMARY KEY ("TenantId", "ChannelId")
);
CREATE UNIQUE INDEX "UX_NotificationChannels_Name" ON "NotificationChannels" ("TenantId", "Name");
CREATE INDEX "IX_NotificationChannels_Due" ON "NotificationChannels" ("DueAt", "TenantId");
CREATE TABLE "NotificationDeliveries" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "DeliveryId" uuid NOT NULL,
    "ChannelId" uuid NOT NULL,
    "Topic" integer,
    "SubjectId" uuid NOT NULL,
    "Resolves" boolean NOT NULL,
    "MessageJson" text COLLATE "C" NOT NULL,
    "State" integer NOT NULL,
    "CreatedAt" timestamptz NOT NULL,
    "QueuedAt" timestamptz NOT NULL,
    "DueAt" timestamptz,
    "Attempts" integer NOT NULL,
    "LastAttemptAt" timestamptz,
    "Answer" varchar(1000) COLLATE "C",
    "DigestSize" integer,
    CONSTRAINT "PK_NotificationDeliveries" PRIMARY KEY ("TenantId", "DeliveryId")
);
CREATE INDEX "IX_NotificationDeliveries_Newest" ON "NotificationDeliveries" ("TenantId", "ChannelId", "CreatedAt", "DeliveryId");
CREATE INDEX "IX_NotificationDeliveries_Due" ON "NotificationDeliveries" ("TenantId", "ChannelId", "DueAt", "DeliveryId");
CREATE INDEX "IX_NotificationDeliveries_Subject" ON "NotificationDeliveries" ("TenantId", "SubjectId");
CREATE TABLE "NotificationWaits" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "LeaseId" uuid NOT NULL,
    "DueAt" timestamptz NOT NULL,
    CONSTRAINT "PK_NotificationWaits" PRIMARY KEY ("TenantId", "LeaseId")
);
CREATE INDEX "IX_NotificationWaits_Due" ON "NotificationWaits" ("DueAt", "TenantId");
CREATE INDEX "IX_NotificationWaits_TenantDue" ON "NotificationWaits" ("TenantId", "DueAt", "LeaseId");
