-- Translated from ../sqlserver/0002_keys_lists_history.sql by `make generate`. Do not edit.

CREATE TABLE "RolloutsHistory" (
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
    CONSTRAINT "PK_RolloutsHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE TABLE "RolloutsIdempotencyKeys" (
    "TenantId" text NOT NULL,
    "Command" text NOT NULL,
    "IdempotencyKey" text NOT NULL,
    "RequestHash" text NOT NULL,
    "Subject" text NOT NULL,
    CONSTRAINT "PK_RolloutsIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_RolloutsIdempotencyKeys_Subject" ON "RolloutsIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "RolloutsLocks" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    CONSTRAINT "PK_RolloutsLocks" PRIMARY KEY ("TenantId", "Name")
);
CREATE INDEX "IX_Rollouts_Newest" ON "Rollouts" ("TenantId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RolloutId");
CREATE INDEX "IX_Rollouts_State_Newest" ON "Rollouts" ("TenantId", "State", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RolloutId");
CREATE INDEX "IX_Rollouts_Run_Newest" ON "Rollouts" ("TenantId", "SourceRunId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RolloutId");
CREATE INDEX "IX_Rollouts_Product_Newest" ON "Rollouts" ("TenantId", "ProductId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RolloutId");
CREATE INDEX "IX_Rollouts_Release_Newest" ON "Rollouts" ("TenantId", "TargetAssetReleaseId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RolloutId");
