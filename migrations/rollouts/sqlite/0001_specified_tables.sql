-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

CREATE TABLE "Rollouts" (
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "TenantId" text NOT NULL,
    "ProductId" text NOT NULL,
    "Kind" int NOT NULL,
    "TargetReleaseId" text COLLATE NOCASE,
    "TargetAssetReleaseId" text,
    "SourceRunId" text COLLATE NOCASE,
    "WavesJson" text NOT NULL,
    "GuardsJson" text NOT NULL,
    "ApprovalId" text COLLATE NOCASE,
    "State" int NOT NULL,
    "CurrentWave" int NOT NULL DEFAULT 0,
    "RequestedBy" text NOT NULL,
    "StartedAt" text,
    "CompletedAt" text,
    CONSTRAINT "PK_Rollouts" PRIMARY KEY ("RolloutId")
);
CREATE INDEX "IX_Rollouts_Product_State" ON "Rollouts" ("TenantId", "ProductId", "State");
CREATE TABLE "RolloutWaves" (
    "RolloutId" text COLLATE NOCASE NOT NULL,
    "Index" int NOT NULL,
    "TenantId" text NOT NULL,
    "InstanceIdsJson" text NOT NULL,
    "PromotionIdsJson" text NOT NULL,
    "BakeMinutes" int NOT NULL,
    "State" int NOT NULL,
    "StartedAt" text,
    "CompletedAt" text,
    CONSTRAINT "PK_RolloutWaves" PRIMARY KEY ("RolloutId", "Index"),
    CONSTRAINT "FK_RolloutWaves_Rollouts_RolloutId" FOREIGN KEY ("RolloutId") REFERENCES "Rollouts" ("RolloutId")
);
