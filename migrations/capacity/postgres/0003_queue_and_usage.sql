-- Translated from ../sqlserver/0003_queue_and_usage.sql by `make generate`. Do not edit.

CREATE INDEX "IX_Leases_Holder_Newest" ON "CapacityLeases" ("TenantId", "HolderId", "GrantedAt", "LeaseId");
CREATE INDEX "IX_Leases_Holder_State_Newest" ON "CapacityLeases" ("TenantId", "HolderId", "State", "GrantedAt", "LeaseId");
CREATE INDEX "IX_Leases_Released" ON "CapacityLeases" ("ReleasedAt");
CREATE TABLE "CapacityNodeShapes" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "PoolId" varchar(64) COLLATE "C" NOT NULL,
    "Cpu" decimal(6,2) NOT NULL,
    "MemoryGb" decimal(6,2) NOT NULL,
    CONSTRAINT "PK_CapacityNodeShapes" PRIMARY KEY ("TenantId", "PoolId")
);
CREATE TABLE "CapacityLeaseTerms" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "LeaseId" uuid NOT NULL,
    "RequestedAt" timestamptz NOT NULL,
    "RequestedBy" varchar(256) COLLATE "C" NOT NULL,
    "FencingToken" bigint,
    CONSTRAINT "PK_CapacityLeaseTerms" PRIMARY KEY ("TenantId", "LeaseId")
);
CREATE TABLE "CapacityCounters" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "LastTicket" bigint NOT NULL,
    "LastLaneId" bigint NOT NULL,
    "LastFencingToken" bigint NOT NULL,
    "ReviewAt" timestamptz,
    CONSTRAINT "PK_CapacityCounters" PRIMARY KEY ("TenantId")
);
CREATE TABLE "CapacityWaits" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Ticket" bigint NOT NULL,
    "LeaseId" uuid NOT NULL,
    "LaneId" bigint NOT NULL,
    "SharesLane" boolean NOT NULL,
    "PoolId" varchar(64) COLLATE "C" NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid,
    "AttemptId" uuid,
    "Sandbox" boolean NOT NULL,
    "Cpu" decimal(6,2) NOT NULL,
    "MemoryGb" decimal(6,2) NOT NULL,
    "TtlSeconds" integer NOT NULL,
    "Since" timestamptz NOT NULL,
    "Deadline" timestamptz NOT NULL,
    "Overtaken" integer NOT NULL,
    CONSTRAINT "PK_CapacityWaits" PRIMARY KEY ("TenantId", "Ticket")
);
CREATE UNIQUE INDEX "UX_CapacityWaits_Lease" ON "CapacityWaits" ("TenantId", "LeaseId");
CREATE INDEX "IX_CapacityWaits_Lane" ON "CapacityWaits" ("TenantId", "LaneId", "Ticket", "Cpu", "MemoryGb", "TtlSeconds");
CREATE INDEX "IX_CapacityWaits_Pool" ON "CapacityWaits" ("TenantId", "PoolId", "Ticket");
CREATE INDEX "IX_CapacityWaits_Project" ON "CapacityWaits" ("TenantId", "ProjectId", "Ticket");
CREATE INDEX "IX_CapacityWaits_Run" ON "CapacityWaits" ("TenantId", "RunId", "SharesLane");
CREATE INDEX "IX_CapacityWaits_Attempt" ON "CapacityWaits" ("TenantId", "AttemptId", "SharesLane");
CREATE INDEX "IX_CapacityWaits_Deadline" ON "CapacityWaits" ("TenantId", "Deadline");
CREATE TABLE "CapacityLanes" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "LaneId" bigint NOT NULL,
    "PoolId" varchar(64) COLLATE "C" NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid,
    "AttemptId" uuid,
    "Sandbox" boolean NOT NULL,
    "Cpu" decimal(6,2) NOT NULL,
    "MemoryGb" decimal(6,2) NOT NULL,
    "TtlSeconds" integer NOT NULL,
    "Length" integer NOT NULL,
    CONSTRAINT "PK_CapacityLanes" PRIMARY KEY ("TenantId", "LaneId")
);
CREATE TABLE "CapacityDays" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Day" integer NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    "Leases" integer NOT NULL,
    "Millis" bigint NOT NULL,
    "CentiCpuMillis" bigint NOT NULL,
    CONSTRAINT "PK_CapacityDays" PRIMARY KEY ("TenantId", "Day", "ProjectId")
);
