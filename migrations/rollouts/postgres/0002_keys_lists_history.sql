-- Translated from ../sqlserver/0002_keys_lists_history.sql by `make generate`. Do not edit.

CREATE INDEX "IX_Rollouts_Newest" ON "Rollouts" ("TenantId", "StartedAt", "RolloutId");
CREATE INDEX "IX_Rollouts_State_Newest" ON "Rollouts" ("TenantId", "State", "StartedAt", "RolloutId");
CREATE INDEX "IX_Rollouts_Run_Newest" ON "Rollouts" ("TenantId", "SourceRunId", "StartedAt", "RolloutId");
CREATE INDEX "IX_Rollouts_Product_Newest" ON "Rollouts" ("TenantId", "ProductId", "StartedAt", "RolloutId");
CREATE INDEX "IX_Rollouts_Release_Newest" ON "Rollouts" ("TenantId", "TargetAssetReleaseId", "StartedAt", "RolloutId");
CREATE TABLE "RolloutsHistory" (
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
    CONSTRAINT "PK_RolloutsHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE TABLE "RolloutsIdempotencyKeys" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Command" varchar(64) COLLATE "C" NOT NULL,
    "IdempotencyKey" varchar(128) COLLATE "C" NOT NULL,
    "RequestHash" varchar(64) COLLATE "C" NOT NULL,
    "Subject" varchar(256) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_RolloutsIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_RolloutsIdempotencyKeys_Subject" ON "RolloutsIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "RolloutsLocks" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(64) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_RolloutsLocks" PRIMARY KEY ("TenantId", "Name")
);
