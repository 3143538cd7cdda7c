-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

CREATE TABLE "ComputePools" (
    "PoolId" text NOT NULL,
    "TenantId" text NOT NULL,
    "Kind" int NOT NULL,
    "State" int NOT NULL,
    "Region" text NOT NULL,
    "SecurityBoundary" int NOT NULL,
    "GpuType" text NOT NULL,
    "GpuCount" int NOT NULL,
    "VramGb" int NOT NULL,
    "CpuCores" int NOT NULL,
    "RamGb" int NOT NULL,
    "PricePerHourUsd" decimal(10,4) NOT NULL,
    "Utilization" decimal(5,4) NOT NULL DEFAULT 0,
    "QueueDepth" int NOT NULL DEFAULT 0,
    "ColdStartSeconds" int NOT NULL,
    "EndpointRef" text NOT NULL,
    "UtilizationReportedAt" text,
    "Version" bigint NOT NULL DEFAULT 1,
    CONSTRAINT "PK_ComputePools" PRIMARY KEY ("PoolId")
);
CREATE INDEX "IX_Pools_Tenant_State_Region" ON "ComputePools" ("TenantId", "State", "Region");
CREATE TABLE "PoolModelCache" (
    "PoolId" text NOT NULL,
    "Model" text NOT NULL,
    "TenantId" text NOT NULL,
    "LoadedAt" text NOT NULL,
    "LastUsedAt" text NOT NULL,
    "VramGb" int NOT NULL,
    CONSTRAINT "PK_PoolModelCache" PRIMARY KEY ("PoolId", "Model"),
    CONSTRAINT "FK_PoolModelCache_ComputePools_PoolId" FOREIGN KEY ("PoolId") REFERENCES "ComputePools" ("PoolId")
);
CREATE TABLE "PlacementDecisions" (
    "PlacementId" text COLLATE NOCASE NOT NULL,
    "TenantId" text NOT NULL,
    "DeploymentId" text NOT NULL,
    "RunId" text COLLATE NOCASE,
    "RequirementsJson" text NOT NULL,
    "CandidatesJson" text NOT NULL,
    "ChosenPoolId" text,
    "Outcome" int NOT NULL,
    "DecidedAt" text NOT NULL,
    CONSTRAINT "PK_PlacementDecisions" PRIMARY KEY ("PlacementId")
);
CREATE INDEX "IX_Placements_Tenant_DecidedAt" ON "PlacementDecisions" ("TenantId", "DecidedAt");
