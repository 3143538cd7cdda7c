-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

CREATE TABLE "WorkerPools" (
    "PoolId" text NOT NULL,
    "TenantId" text NOT NULL,
    "Kind" int NOT NULL,
    "SecurityBoundary" text NOT NULL,
    "Region" text NOT NULL,
    "NodeProfile" text NOT NULL,
    "MinSize" int NOT NULL,
    "MaxSize" int NOT NULL,
    "CurrentSize" int NOT NULL,
    "Utilisation" decimal(5,4) NOT NULL,
    "State" int NOT NULL,
    CONSTRAINT "PK_WorkerPools" PRIMARY KEY ("PoolId")
);
CREATE INDEX "IX_Pools_Kind_Region" ON "WorkerPools" ("Kind", "Region", "State");
CREATE TABLE "Quotas" (
    "QuotaId" text COLLATE NOCASE NOT NULL,
    "TenantId" text NOT NULL,
    "ProjectId" text,
    "ConcurrentRuns" int NOT NULL,
    "ConcurrentSandboxes" int NOT NULL,
    "CpuPerAttempt" decimal(6,2) NOT NULL,
    "MemoryGbPerAttempt" decimal(6,2) NOT NULL,
    "ExecutionMinutesPerDay" int NOT NULL,
    "Source" text NOT NULL,
    CONSTRAINT "PK_Quotas" PRIMARY KEY ("QuotaId")
);
CREATE UNIQUE INDEX "UX_Quotas_Scope" ON "Quotas" ("TenantId", "ProjectId");
CREATE TABLE "CapacityLeases" (
    "LeaseId" text COLLATE NOCASE NOT NULL,
    "TenantId" text NOT NULL,
    "ProjectId" text NOT NULL,
    "RunId" text COLLATE NOCASE,
    "AttemptId" text COLLATE NOCASE,
    "HolderKind" text NOT NULL,
    "HolderId" text NOT NULL,
    "PoolId" text NOT NULL,
    "Cpu" decimal(6,2) NOT NULL,
    "MemoryGb" decimal(6,2) NOT NULL,
    "State" int NOT NULL,
    "GrantedAt" text,
    "ExpiresAt" text,
    "ReleasedAt" text,
    CONSTRAINT "PK_CapacityLeases" PRIMARY KEY ("LeaseId"),
    CONSTRAINT "FK_CapacityLeases_WorkerPools_PoolId" FOREIGN KEY ("PoolId") REFERENCES "WorkerPools" ("PoolId")
);
CREATE INDEX "IX_Leases_Tenant_State" ON "CapacityLeases" ("TenantId", "State");
CREATE INDEX "IX_Leases_Pool_State" ON "CapacityLeases" ("PoolId", "State");
CREATE INDEX "IX_Leases_Expiry" ON "CapacityLeases" ("State", "ExpiresAt");
