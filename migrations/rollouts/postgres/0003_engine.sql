-- Translated from ../sqlserver/0003_engine.sql by `make generate`. Do not edit.

CREATE INDEX "IX_Rollouts_Target_Newest" ON "Rollouts" ("TenantId", "TargetReleaseId", "StartedAt", "RolloutId");
CREATE INDEX "IX_Rollouts_Approval_Newest" ON "Rollouts" ("TenantId", "ApprovalId", "StartedAt", "RolloutId");
CREATE INDEX "IX_Rollouts_Kind_Newest" ON "Rollouts" ("TenantId", "Kind", "StartedAt", "RolloutId");
CREATE INDEX "IX_Rollouts_Product_State_Newest" ON "Rollouts" ("TenantId", "ProductId", "State", "StartedAt", "RolloutId");
CREATE INDEX "IX_Rollouts_Completed" ON "Rollouts" ("TenantId", "CompletedAt");
CREATE INDEX "IX_Rollouts_State" ON "Rollouts" ("State", "TenantId");
CREATE TABLE "RolloutStatuses" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RolloutId" uuid NOT NULL,
    "Number" bigint NOT NULL,
    "LastSequence" integer NOT NULL,
    "PlannedAt" timestamptz,
    "ApprovedBy" varchar(256) COLLATE "C",
    "ApprovedAt" timestamptz,
    "PreviousReleaseId" uuid,
    "PreviousAssetReleaseId" varchar(256) COLLATE "C",
    "UndoesRolloutId" uuid,
    "ProgressDeadlineSeconds" integer NOT NULL,
    "GuardIntervalSeconds" integer NOT NULL,
    "PausedAt" timestamptz,
    "DeadlineAt" timestamptz,
    "HaltJson" text COLLATE "C",
    "BakeReadingsJson" text COLLATE "C",
    "DueAt" timestamptz,
    "ReadAt" timestamptz,
    CONSTRAINT "PK_RolloutStatuses" PRIMARY KEY ("TenantId", "RolloutId")
);
CREATE UNIQUE INDEX "UX_RolloutStatuses_Number" ON "RolloutStatuses" ("TenantId", "Number");
CREATE INDEX "IX_RolloutStatuses_Due" ON "RolloutStatuses" ("DueAt");
CREATE INDEX "IX_RolloutStatuses_Read" ON "RolloutStatuses" ("ReadAt");
CREATE TABLE "RolloutWaveStatuses" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RolloutId" uuid NOT NULL,
    "WaveIndex" integer NOT NULL,
    "ExtraBakeSeconds" integer NOT NULL,
    "BakeStartedAt" timestamptz,
    "BakeEndsAt" timestamptz,
    "Healthy" integer NOT NULL,
    "Unhealthy" integer NOT NULL,
    "Reverted" integer NOT NULL,
    CONSTRAINT "PK_RolloutWaveStatuses" PRIMARY KEY ("TenantId", "RolloutId", "WaveIndex")
);
CREATE TABLE "RolloutInstances" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RolloutId" uuid NOT NULL,
    "InstanceId" varchar(256) COLLATE "C" NOT NULL,
    "WaveIndex" integer NOT NULL,
    "Status" integer NOT NULL,
    "PromotionId" varchar(256) COLLATE "C",
    "Message" varchar(1000) COLLATE "C",
    "ReportedBy" varchar(256) COLLATE "C",
    "ReportedAt" timestamptz,
    CONSTRAINT "PK_RolloutInstances" PRIMARY KEY ("TenantId", "RolloutId", "InstanceId")
);
CREATE TABLE "RolloutEvents" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RolloutId" uuid NOT NULL,
    "Sequence" integer NOT NULL,
    "At" timestamptz NOT NULL,
    "Kind" integer NOT NULL,
    "State" integer NOT NULL,
    "WaveIndex" integer,
    "InstanceId" varchar(256) COLLATE "C",
    "GuardName" varchar(128) COLLATE "C",
    "Actor" varchar(256) COLLATE "C" NOT NULL,
    "Message" varchar(1000) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_RolloutEvents" PRIMARY KEY ("TenantId", "RolloutId", "Sequence")
);
CREATE TABLE "RolloutGuardReadings" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RolloutId" uuid NOT NULL,
    "GuardName" varchar(128) COLLATE "C" NOT NULL,
    "Sequence" integer NOT NULL,
    "WaveIndex" integer NOT NULL,
    "At" timestamptz NOT NULL,
    "ObservedAt" timestamptz,
    "Value" double precision,
    "Verdict" integer NOT NULL,
    "Detail" varchar(1000) COLLATE "C",
    CONSTRAINT "PK_RolloutGuardReadings" PRIMARY KEY ("TenantId", "RolloutId", "GuardName", "Sequence")
);
CREATE TABLE "RolloutProductRetirements" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ProductId" varchar(128) COLLATE "C" NOT NULL,
    "RetiredAt" timestamptz NOT NULL,
    "RetiredBy" varchar(256) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_RolloutProductRetirements" PRIMARY KEY ("TenantId", "ProductId")
);
