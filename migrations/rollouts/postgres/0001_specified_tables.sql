-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

CREATE TABLE "Rollouts" (
    "RolloutId" uuid NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ProductId" varchar(128) COLLATE "C" NOT NULL,
    "Kind" integer NOT NULL,
    "TargetReleaseId" uuid,
    "TargetAssetReleaseId" varchar(256) COLLATE "C",
    "SourceRunId" uuid,
    "WavesJson" text COLLATE "C" NOT NULL,
    "GuardsJson" varchar(2000) COLLATE "C" NOT NULL,
    "ApprovalId" uuid,
    "State" integer NOT NULL,
    "CurrentWave" integer NOT NULL DEFAULT 0,
    "RequestedBy" varchar(256) COLLATE "C" NOT NULL,
    "StartedAt" timestamptz,
    "CompletedAt" timestamptz,
    CONSTRAINT "PK_Rollouts" PRIMARY KEY ("RolloutId")
);
CREATE INDEX "IX_Rollouts_Product_State" ON "Rollouts" ("TenantId", "ProductId", "State");
CREATE TABLE "RolloutWaves" (
    "RolloutId" uuid NOT NULL,
    "Index" integer NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "InstanceIdsJson" text COLLATE "C" NOT NULL,
    "PromotionIdsJson" text COLLATE "C" NOT NULL,
    "BakeMinutes" integer NOT NULL,
    "State" integer NOT NULL,
    "StartedAt" timestamptz,
    "CompletedAt" timestamptz,
    CONSTRAINT "PK_RolloutWaves" PRIMARY KEY ("RolloutId", "Index")
);
ALTER TABLE "RolloutWaves" ADD CONSTRAINT "FK_RolloutWaves_Rollouts_RolloutId" FOREIGN KEY ("RolloutId") REFERENCES "Rollouts" ("RolloutId");
