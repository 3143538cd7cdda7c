-- Translated from ../sqlserver/0002_keys_lists_history.sql by `make generate`. Do not edit.

CREATE TABLE "CapacityLeases_next" (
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
    CONSTRAINT "FK_CapacityLeases_WorkerPools_PoolId" FOREIGN KEY ("TenantId", "PoolId") REFERENCES "WorkerPools" ("TenantId", "PoolId")
);
INSERT INTO "CapacityLeases_next" ("LeaseId", "TenantId", "ProjectId", "RunId", "AttemptId", "HolderKind", "HolderId", "PoolId", "Cpu", "MemoryGb", "State", "GrantedAt", "ExpiresAt", "ReleasedAt") SELECT "LeaseId", "TenantId", "ProjectId", "RunId", "AttemptId", "HolderKind", "HolderId", "PoolId", "Cpu", "MemoryGb", "State", "GrantedAt", "ExpiresAt", "ReleasedAt" FROM "CapacityLeases";
DROP TABLE "CapacityLeases";
ALTER TABLE "CapacityLeases_next" RENAME TO "CapacityLeases";
CREATE INDEX "IX_Leases_Tenant_State" ON "CapacityLeases" ("TenantId", "State");
CREATE INDEX "IX_Leases_Pool_State" ON "CapacityLeases" ("PoolId", "State");
CREATE INDEX "IX_Leases_Expiry" ON "CapacityLeases" ("State", "ExpiresAt");
CREATE INDEX "IX_Leases_Newest" ON "CapacityLeases" ("TenantId", (unixepoch(substr("GrantedAt",1,19)||ltrim(substr("GrantedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("GrantedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_Leases_State_Newest" ON "CapacityLeases" ("TenantId", "State", (unixepoch(substr("GrantedAt",1,19)||ltrim(substr("GrantedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("GrantedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_Leases_Run_Newest" ON "CapacityLeases" ("TenantId", "RunId", (unixepoch(substr("GrantedAt",1,19)||ltrim(substr("GrantedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("GrantedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_Leases_Attempt_Newest" ON "CapacityLeases" ("TenantId", "AttemptId", (unixepoch(substr("GrantedAt",1,19)||ltrim(substr("GrantedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("GrantedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_Leases_Pool_Newest" ON "CapacityLeases" ("TenantId", "PoolId", (unixepoch(substr("GrantedAt",1,19)||ltrim(substr("GrantedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("GrantedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_Leases_Pool_State_Newest" ON "CapacityLeases" ("TenantId", "PoolId", "State", (unixepoch(substr("GrantedAt",1,19)||ltrim(substr("GrantedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("GrantedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_Leases_Project_Newest" ON "CapacityLeases" ("TenantId", "ProjectId", (unixepoch(substr("GrantedAt",1,19)||ltrim(substr("GrantedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("GrantedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_Leases_Project_State_Newest" ON "CapacityLeases" ("TenantId", "ProjectId", "State", (unixepoch(substr("GrantedAt",1,19)||ltrim(substr("GrantedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("GrantedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE TABLE "WorkerPools_next" (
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
    CONSTRAINT "PK_WorkerPools" PRIMARY KEY ("TenantId", "PoolId")
);
INSERT INTO "WorkerPools_next" ("PoolId", "TenantId", "Kind", "SecurityBoundary", "Region", "NodeProfile", "MinSize", "MaxSize", "CurrentSize", "Utilisation", "State") SELECT "PoolId", "TenantId", "Kind", "SecurityBoundary", "Region", "NodeProfile", "MinSize", "MaxSize", "CurrentSize", "Utilisation", "State" FROM "WorkerPools";
DROP TABLE "WorkerPools";
ALTER TABLE "WorkerPools_next" RENAME TO "WorkerPools";
CREATE INDEX "IX_Pools_Kind_Region" ON "WorkerPools" ("Kind", "Region", "State");
CREATE TABLE "CapacityHistory" (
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
    CONSTRAINT "PK_CapacityHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE TABLE "CapacityIdempotencyKeys" (
    "TenantId" text NOT NULL,
    "Command" text NOT NULL,
    "IdempotencyKey" text NOT NULL,
    "RequestHash" text NOT NULL,
    "Subject" text NOT NULL,
    CONSTRAINT "PK_CapacityIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_CapacityIdempotencyKeys_Subject" ON "CapacityIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "CapacityLocks" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    CONSTRAINT "PK_CapacityLocks" PRIMARY KEY ("TenantId", "Name")
);
CREATE UNIQUE INDEX "UX_Quotas_Tenant" ON "Quotas" ("TenantId") WHERE "ProjectId" IS NULL;
