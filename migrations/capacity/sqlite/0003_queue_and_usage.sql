-- Translated from ../sqlserver/0003_queue_and_usage.sql by `make generate`. Do not edit.

CREATE TABLE "CapacityNodeShapes" (
    "TenantId" text NOT NULL,
    "PoolId" text NOT NULL,
    "Cpu" decimal(6,2) NOT NULL,
    "MemoryGb" decimal(6,2) NOT NULL,
    CONSTRAINT "PK_CapacityNodeShapes" PRIMARY KEY ("TenantId", "PoolId")
);
CREATE TABLE "CapacityLeaseTerms" (
    "TenantId" text NOT NULL,
    "LeaseId" text COLLATE NOCASE NOT NULL,
    "RequestedAt" text NOT NULL,
    "RequestedBy" text NOT NULL,
    "FencingToken" bigint,
    CONSTRAINT "PK_CapacityLeaseTerms" PRIMARY KEY ("TenantId", "LeaseId")
);
CREATE TABLE "CapacityCounters" (
    "TenantId" text NOT NULL,
    "LastTicket" bigint NOT NULL,
    "LastLaneId" bigint NOT NULL,
    "LastFencingToken" bigint NOT NULL,
    "ReviewAt" text,
    CONSTRAINT "PK_CapacityCounters" PRIMARY KEY ("TenantId")
);
CREATE TABLE "CapacityWaits" (
    "TenantId" text NOT NULL,
    "Ticket" bigint NOT NULL,
    "LeaseId" text COLLATE NOCASE NOT NULL,
    "LaneId" bigint NOT NULL,
    "SharesLane" boolean NOT NULL,
    "PoolId" text NOT NULL,
    "ProjectId" text NOT NULL,
    "RunId" text COLLATE NOCASE,
    "AttemptId" text COLLATE NOCASE,
    "Sandbox" boolean NOT NULL,
    "Cpu" decimal(6,2) NOT NULL,
    "MemoryGb" decimal(6,2) NOT NULL,
    "TtlSeconds" int NOT NULL,
    "Since" text NOT NULL,
    "Deadline" text NOT NULL,
    "Overtaken" int NOT NULL,
    CONSTRAINT "PK_CapacityWaits" PRIMARY KEY ("TenantId", "Ticket")
);
CREATE UNIQUE INDEX "UX_CapacityWaits_Lease" ON "CapacityWaits" ("TenantId", "LeaseId");
CREATE INDEX "IX_CapacityWaits_Lane" ON "CapacityWaits" ("TenantId", "LaneId", "Ticket", "Cpu", "MemoryGb", "TtlSeconds");
CREATE INDEX "IX_CapacityWaits_Pool" ON "CapacityWaits" ("TenantId", "PoolId", "Ticket");
CREATE INDEX "IX_CapacityWaits_Project" ON "CapacityWaits" ("TenantId", "ProjectId", "Ticket");
CREATE INDEX "IX_CapacityWaits_Run" ON "CapacityWaits" ("TenantId", "RunId", "SharesLane");
CREATE INDEX "IX_CapacityWaits_Attempt" ON "CapacityWaits" ("TenantId", "AttemptId", "SharesLane");
CREATE INDEX "IX_CapacityWaits_Deadline" ON "CapacityWaits" ("TenantId", (unixepoch(substr("Deadline",1,19)||ltrim(substr("Deadline",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("Deadline",20) AS REAL)*10000000) AS INTEGER)));
CREATE TABLE "CapacityLanes" (
    "TenantId" text NOT NULL,
    "LaneId" bigint NOT NULL,
    "PoolId" text NOT NULL,
    "ProjectId" text NOT NULL,
    "RunId" text COLLATE NOCASE,
    "AttemptId" text COLLATE NOCASE,
    "Sandbox" boolean NOT NULL,
    "Cpu" decimal(6,2) NOT NULL,
    "MemoryGb" decimal(6,2) NOT NULL,
    "TtlSeconds" int NOT NULL,
    "Length" int NOT NULL,
    CONSTRAINT "PK_CapacityLanes" PRIMARY KEY ("TenantId", "LaneId")
);
CREATE TABLE "CapacityDays" (
    "TenantId" text NOT NULL,
    "Day" int NOT NULL,
    "ProjectId" text NOT NULL,
    "Leases" int NOT NULL,
    "Millis" bigint NOT NULL,
    "CentiCpuMillis" bigint NOT NULL,
    CONSTRAINT "PK_CapacityDays" PRIMARY KEY ("TenantId", "Day", "ProjectId")
);
CREATE INDEX "IX_Leases_Holder_Newest" ON "CapacityLeases" ("TenantId", "HolderId", (unixepoch(substr("GrantedAt",1,19)||ltrim(substr("GrantedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("GrantedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_Leases_Holder_State_Newest" ON "CapacityLeases" ("TenantId", "HolderId", "State", (unixepoch(substr("GrantedAt",1,19)||ltrim(substr("GrantedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("GrantedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_Leases_Released" ON "CapacityLeases" ((unixepoch(substr("ReleasedAt",1,19)||ltrim(substr("ReleasedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ReleasedAt",20) AS REAL)*10000000) AS INTEGER)));
