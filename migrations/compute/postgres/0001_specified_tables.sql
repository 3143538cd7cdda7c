-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

CREATE TABLE "ComputePools" (
    "PoolId" varchar(64) COLLATE "C" NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Kind" integer NOT NULL,
    "State" integer NOT NULL,
    "Region" varchar(32) COLLATE "C" NOT NULL,
    "SecurityBoundary" integer NOT NULL,
    "GpuType" varchar(64) COLLATE "C" NOT NULL,
    "GpuCount" integer NOT NULL,
    "VramGb" integer NOT NULL,
    "CpuCores" integer NOT NULL,
    "RamGb" integer NOT NULL,
    "PricePerHourUsd" decimal(10,4) NOT NULL,
    "Utilization" decimal(5,4) NOT NULL DEFAULT 0,
    "QueueDepth" integer NOT NULL DEFAULT 0,
    "ColdStartSeconds" integer NOT NULL,
    "EndpointRef" varchar(512) COLLATE "C" NOT NULL,
    "UtilizationReportedAt" timestamptz,
    "Version" bigint NOT NULL DEFAULT 1,
    CONSTRAINT "PK_ComputePools" PRIMARY KEY ("PoolId")
);
CREATE INDEX "IX_Pools_Tenant_State_Region" ON "ComputePools" ("TenantId", "State", "Region");
CREATE TABLE "PoolModelCache" (
    "PoolId" varchar(64) COLLATE "C" NOT NULL,
    "Model" varchar(128) COLLATE "C" NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "LoadedAt" timestamptz NOT NULL,
    "LastUsedAt" timestamptz NOT NULL,
    "VramGb" integer NOT NULL,
    CONSTRAINT "PK_PoolModelCache" PRIMARY KEY ("PoolId", "Model")
);
ALTER TABLE "PoolModelCache" ADD CONSTRAINT "FK_PoolModelCache_ComputePools_PoolId" FOREIGN KEY ("PoolId") REFERENCES "ComputePools" ("PoolId");
CREATE TABLE "PlacementDecisions" (
    "PlacementId" uuid NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "DeploymentId" varchar(128) COLLATE "C" NOT NULL,
    "RunId" uuid,
    "RequirementsJson" varchar(2000) COLLATE "C" NOT NULL,
    "CandidatesJson" text COLLATE "C" NOT NULL,
    "ChosenPoolId" varchar(64) COLLATE "C",
    "Outcome" integer NOT NULL,
    "DecidedAt" timestamptz NOT NULL,
    CONSTRAINT "PK_PlacementDecisions" PRIMARY KEY ("PlacementId")
);
CREATE INDEX "IX_Placements_Tenant_DecidedAt" ON "PlacementDecisions" ("TenantId", "DecidedAt");
