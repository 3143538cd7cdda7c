-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

CREATE TABLE "WorkerPools" (
    "PoolId" varchar(64) COLLATE "C" NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Kind" integer NOT NULL,
    "SecurityBoundary" varchar(32) COLLATE "C" NOT NULL,
    "Region" varchar(32) COLLATE "C" NOT NULL,
    "NodeProfile" varchar(64) COLLATE "C" NOT NULL,
    "MinSize" integer NOT NULL,
    "MaxSize" integer NOT NULL,
    "CurrentSize" integer NOT NULL,
    "Utilisation" decimal(5,4) NOT NULL,
    "State" integer NOT NULL,
    CONSTRAINT "PK_WorkerPools" PRIMARY KEY ("PoolId")
);
CREATE INDEX "IX_Pools_Kind_Region" ON "WorkerPools" ("Kind", "Region", "State");
CREATE TABLE "Quotas" (
    "QuotaId" uuid NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ProjectId" varchar(64) COLLATE "C",
    "ConcurrentRuns" integer NOT NULL,
    "ConcurrentSandboxes" integer NOT NULL,
    "CpuPerAttempt" decimal(6,2) NOT NULL,
    "MemoryGbPerAttempt" decimal(6,2) NOT NULL,
    "ExecutionMinutesPerDay" integer NOT NULL,
    "Source" varchar(16) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_Quotas" PRIMARY KEY ("QuotaId")
);
CREATE UNIQUE INDEX "UX_Quotas_Scope" ON "Quotas" ("TenantId", "ProjectId") NULLS NOT DISTINCT;
CREATE TABLE "CapacityLeases" (
    "LeaseId" uuid NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid,
    "AttemptId" uuid,
    "HolderKind" varchar(16) COLLATE "C" NOT NULL,
    "HolderId" varchar(128) COLLATE "C" NOT NULL,
    "PoolId" varchar(64) COLLATE "C" NOT NULL,
    "Cpu" decimal(6,2) NOT NULL,
    "MemoryGb" decimal(6,2) NOT NULL,
    "State" integer NOT NULL,
    "GrantedAt" timestamptz,
    "ExpiresAt" timestamptz,
    "ReleasedAt" timestamptz,
    CONSTRAINT "PK_CapacityLeases" PRIMARY KEY ("LeaseId")
);
ALTER TABLE "CapacityLeases" ADD CONSTRAINT "FK_CapacityLeases_WorkerPools_PoolId" FOREIGN KEY ("PoolId") REFERENCES "WorkerPools" ("PoolId");
CREATE INDEX "IX_Leases_Tenant_State" ON "CapacityLeases" ("TenantId", "State");
CREATE INDEX "IX_Leases_Pool_State" ON "CapacityLeases" ("PoolId", "State");
CREATE INDEX "IX_Leases_Expiry" ON "CapacityLeases" ("State", "ExpiresAt");
