-- Translated from ../sqlserver/0002_keys_lists_history.sql by `make generate`. Do not edit.

CREATE TABLE "PoolModelCache_next" (
    "PoolId" text NOT NULL,
    "Model" text NOT NULL,
    "TenantId" text NOT NULL,
    "LoadedAt" text NOT NULL,
    "LastUsedAt" text NOT NULL,
    "VramGb" int NOT NULL,
    CONSTRAINT "PK_PoolModelCache" PRIMARY KEY ("TenantId", "PoolId", "Model"),
    CONSTRAINT "FK_PoolModelCache_ComputePools_PoolId" FOREIGN KEY ("TenantId", "PoolId") REFERENCES "ComputePools" ("TenantId", "PoolId")
);
INSERT INTO "PoolModelCache_next" ("PoolId", "Model", "TenantId", "LoadedAt", "LastUsedAt", "VramGb") SELECT "PoolId", "Model", "TenantId", "LoadedAt", "LastUsedAt", "VramGb" FROM "PoolModelCache";
DROP TABLE "PoolModelCache";
ALTER TABLE "PoolModelCache_next" RENAME TO "PoolModelCache";
CREATE TABLE "ComputePools_next" (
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
    CONSTRAINT "PK_ComputePools" PRIMARY KEY ("TenantId", "PoolId")
);
INSERT INTO "ComputePools_next" ("PoolId", "TenantId", "Kind", "State", "Region", "SecurityBoundary", "GpuType", "GpuCount", "VramGb", "CpuCores", "RamGb", "PricePerHourUsd", "Utilization", "QueueDepth", "ColdStartSeconds", "EndpointRef", "UtilizationReportedAt", "Version") SELECT "PoolId", "TenantId", "Kind", "State", "Region", "SecurityBoundary", "GpuType", "GpuCount", "VramGb", "CpuCores", "RamGb", "PricePerHourUsd", "Utilization", "QueueDepth", "ColdStartSeconds", "EndpointRef", "UtilizationReportedAt", "Version" FROM "ComputePools";
DROP TABLE "ComputePools";
ALTER TABLE "ComputePools_next" RENAME TO "ComputePools";
CREATE INDEX "IX_Pools_Tenant_State_Region" ON "ComputePools" ("TenantId", "State", "Region");
CREATE TABLE "ComputeHistory" (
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
    CONSTRAINT "PK_ComputeHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE TABLE "ComputeIdempotencyKeys" (
    "TenantId" text NOT NULL,
    "Command" text NOT NULL,
    "IdempotencyKey" text NOT NULL,
    "RequestHash" text NOT NULL,
    "Subject" text NOT NULL,
    CONSTRAINT "PK_ComputeIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_ComputeIdempotencyKeys_Subject" ON "ComputeIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "ComputeLocks" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    CONSTRAINT "PK_ComputeLocks" PRIMARY KEY ("TenantId", "Name")
);
CREATE INDEX "IX_Placements_Newest" ON "PlacementDecisions" ("TenantId", (unixepoch(substr("DecidedAt",1,19)||ltrim(substr("DecidedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DecidedAt",20) AS REAL)*10000000) AS INTEGER)), "PlacementId");
CREATE INDEX "IX_Placements_Outcome_Newest" ON "PlacementDecisions" ("TenantId", "Outcome", (unixepoch(substr("DecidedAt",1,19)||ltrim(substr("DecidedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DecidedAt",20) AS REAL)*10000000) AS INTEGER)), "PlacementId");
CREATE INDEX "IX_Placements_Run_Newest" ON "PlacementDecisions" ("TenantId", "RunId", (unixepoch(substr("DecidedAt",1,19)||ltrim(substr("DecidedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DecidedAt",20) AS REAL)*10000000) AS INTEGER)), "PlacementId");
CREATE INDEX "IX_Placements_Pool_Newest" ON "PlacementDecisions" ("TenantId", "ChosenPoolId", (unixepoch(substr("DecidedAt",1,19)||ltrim(substr("DecidedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DecidedAt",20) AS REAL)*10000000) AS INTEGER)), "PlacementId");
CREATE INDEX "IX_Placements_Deployment_Newest" ON "PlacementDecisions" ("TenantId", "DeploymentId", (unixepoch(substr("DecidedAt",1,19)||ltrim(substr("DecidedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DecidedAt",20) AS REAL)*10000000) AS INTEGER)), "PlacementId");
