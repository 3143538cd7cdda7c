-- Translated from ../sqlserver/0002_keys_lists_history.sql by `make generate`. Do not edit.

ALTER TABLE "CapacityLeases" DROP CONSTRAINT "FK_CapacityLeases_WorkerPools_PoolId";
ALTER TABLE "WorkerPools" DROP CONSTRAINT "PK_WorkerPools";
ALTER TABLE "WorkerPools" ADD CONSTRAINT "PK_WorkerPools" PRIMARY KEY ("TenantId", "PoolId");
ALTER TABLE "CapacityLeases" ADD CONSTRAINT "FK_CapacityLeases_WorkerPools_PoolId" FOREIGN KEY ("TenantId", "PoolId") REFERENCES "WorkerPools" ("TenantId", "PoolId") NOT VALID;
CREATE INDEX "IX_Leases_Newest" ON "CapacityLeases" ("TenantId", "GrantedAt", "LeaseId");
CREATE INDEX "IX_Leases_State_Newest" ON "CapacityLeases" ("TenantId", "State", "GrantedAt", "LeaseId");
CREATE INDEX "IX_Leases_Run_Newest" ON "CapacityLeases" ("TenantId", "RunId", "GrantedAt", "LeaseId");
CREATE INDEX "IX_Leases_Attempt_Newest" ON "CapacityLeases" ("TenantId", "AttemptId", "GrantedAt", "LeaseId");
CREATE INDEX "IX_Leases_Pool_Newest" ON "CapacityLeases" ("TenantId", "PoolId", "GrantedAt", "LeaseId");
CREATE INDEX "IX_Leases_Pool_State_Newest" ON "CapacityLeases" ("TenantId", "PoolId", "State", "GrantedAt", "LeaseId");
CREATE INDEX "IX_Leases_Project_Newest" ON "CapacityLeases" ("TenantId", "ProjectId", "GrantedAt", "LeaseId");
CREATE INDEX "IX_Leases_Project_State_Newest" ON "CapacityLeases" ("TenantId", "ProjectId", "State", "GrantedAt", "LeaseId");
CREATE TABLE "CapacityHistory" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Subject" varchar(256) COLLATE "C" NOT NULL,
    "EntryId" varchar(36) COLLATE "C" NOT NULL,
    "At" timestamptz NOT NULL,
    "Actor" varchar(256) COLLATE "C" NOT NULL,
    "Action" varchar(64) COLLATE "C" NOT NULL,
    "FromState" varchar(32) COLLATE "C",
    "ToState" varchar(32) COLLATE "C",
    "Reason" varchar(1000) COLLATE "C",
    "Detail" varchar(1000) COLLATE "C",
    CONSTRAINT "PK_CapacityHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE TABLE "CapacityIdempotencyKeys" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Command" varchar(64) COLLATE "C" NOT NULL,
    "IdempotencyKey" varchar(128) COLLATE "C" NOT NULL,
    "RequestHash" varchar(64) COLLATE "C" NOT NULL,
    "Subject" varchar(256) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_CapacityIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_CapacityIdempotencyKeys_Subject" ON "CapacityIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "CapacityLocks" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(64) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_CapacityLocks" PRIMARY KEY ("TenantId", "Name")
);
