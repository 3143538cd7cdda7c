-- Translated from ../sqlserver/0003_engine.sql by `make generate`. Do not edit.

CREATE TABLE "RolloutStatuses" (
    "TenantId" text NOT NULL,
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "Number" bigint NOT NULL,
    "LastSequence" int NOT NULL,
    "PlannedAt" text,
    "ApprovedBy" text,
    "ApprovedAt" text,
    "PreviousReleaseId" text COLLATE NOCASE,
    "PreviousAssetReleaseId" text,
    "UndoesRolloutId" text COLLATE NOCASE,
    "ProgressDeadlineSeconds" int NOT NULL,
    "GuardIntervalSeconds" int NOT NULL,
    "PausedAt" text,
    "DeadlineAt" text,
    "HaltJson" text,
    "BakeReadingsJson" text,
    "DueAt" text,
    "ReadAt" text,
    CONSTRAINT "PK_RolloutStatuses" PRIMARY KEY ("TenantId", "RolloutId")
);
CREATE UNIQUE INDEX "UX_RolloutStatuses_Number" ON "RolloutStatuses" ("TenantId", "Number");
CREATE INDEX "IX_RolloutStatuses_Due" ON "RolloutStatuses" ((unixepoch(substr("DueAt",1,19)||ltrim(substr("DueAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DueAt",20) AS REAL)*10000000) AS INTEGER)));
CREATE INDEX "IX_RolloutStatuses_Read" ON "RolloutStatuses" ((unixepoch(substr("ReadAt",1,19)||ltrim(substr("ReadAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ReadAt",20) AS REAL)*10000000) AS INTEGER)));
CREATE TABLE "RolloutWaveStatuses" (
    "TenantId" text NOT NULL,
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "WaveIndex" int NOT NULL,
    "ExtraBakeSeconds" int NOT NULL,
    "BakeStartedAt" text,
    "BakeEndsAt" text,
    "Healthy" int NOT NULL,
    "Unhealthy" int NOT NULL,
    "Reverted" int NOT NULL,
    CONSTRAINT "PK_RolloutWaveStatuses" PRIMARY KEY ("TenantId", "RolloutId", "WaveIndex")
);
CREATE TABLE "RolloutInstances" (
    "TenantId" text NOT NULL,
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "InstanceId" text NOT NULL,
    "WaveIndex" int NOT NULL,
    "Status" int NOT NULL,
    "PromotionId" text,
    "Message" text,
    "ReportedBy" text,
    "ReportedAt" text,
    CONSTRAINT "PK_RolloutInstances" PRIMARY KEY ("TenantId", "RolloutId", "InstanceId")
);
CREATE TABLE "RolloutEvents" (
    "TenantId" text NOT NULL,
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "Sequence" int NOT NULL,
    "At" text NOT NULL,
    "Kind" int NOT NULL,
    "State" int NOT NULL,
    "WaveIndex" int,
    "InstanceId" text,
    "GuardName" text,
    "Actor" text NOT NULL,
    "Message" text NOT NULL,
    CONSTRAINT "PK_RolloutEvents" PRIMARY KEY ("TenantId", "RolloutId", "Sequence")
);
CREATE TABLE "RolloutGuardReadings" (
    "TenantId" text NOT NULL,
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "GuardName" text NOT NULL,
    "Sequence" int NOT NULL,
    "WaveIndex" int NOT NULL,
    "At" text NOT NULL,
    "ObservedAt" text,
    "Value" real,
    "Verdict" int NOT NULL,
    "Detail" text,
    CONSTRAINT "PK_RolloutGuardReadings" PRIMARY KEY ("TenantId", "RolloutId", "GuardName", "Sequence")
);
CREATE TABLE "RolloutProductRetirements" (
    "TenantId" text NOT NULL,
    "ProductId" text NOT NULL,
    "RetiredAt" text NOT NULL,
    "RetiredBy" text NOT NULL,
    CONSTRAINT "PK_RolloutProductRetirements" PRIMARY KEY ("TenantId", "ProductId")
);
CREATE INDEX "IX_Rollouts_Target_Newest" ON "Rollouts" ("TenantId", "TargetReleaseId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RolloutId");
CREATE INDEX "IX_Rollouts_Approval_Newest" ON "Rollouts" ("TenantId", "ApprovalId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RolloutId");
CREATE INDEX "IX_Rollouts_Kind_Newest" ON "Rollouts" ("TenantId", "Kind", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RolloutId");
CREATE INDEX "IX_Rollouts_Product_State_Newest" ON "Rollouts" ("TenantId", "ProductId", "State", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RolloutId");
CREATE INDEX "IX_Rollouts_Completed" ON "Rollouts" ("TenantId", (unixepoch(substr("CompletedAt",1,19)||ltrim(substr("CompletedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("CompletedAt",20) AS REAL)*10000000) AS INTEGER)));
CREATE INDEX "IX_Rollouts_State" ON "Rollouts" ("State", "TenantId");
