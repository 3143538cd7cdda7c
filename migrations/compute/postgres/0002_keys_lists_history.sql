-- Translated from ../sqlserver/0002_keys_lists_history.sql by `make generate`. Do not edit.

ALTER TABLE "PoolModelCache" DROP CONSTRAINT "FK_PoolModelCache_ComputePools_PoolId";
ALTER TABLE "ComputePools" DROP CONSTRAINT "PK_ComputePools";
ALTER TABLE "ComputePools" ADD CONSTRAINT "PK_ComputePools" PRIMARY KEY ("TenantId", "PoolId");
ALTER TABLE "PoolModelCache" DROP CONSTRAINT "PK_PoolModelCache";
ALTER TABLE "PoolModelCache" ADD CONSTRAINT "PK_PoolModelCache" PRIMARY KEY ("TenantId", "PoolId", "Model");
ALTER TABLE "PoolModelCache" ADD CONSTRAINT "FK_PoolModelCache_ComputePools_PoolId" FOREIGN KEY ("TenantId", "PoolId") REFERENCES "ComputePools" ("TenantId", "PoolId") NOT VALID;
CREATE INDEX "IX_Placements_Newest" ON "PlacementDecisions" ("TenantId", "DecidedAt", "PlacementId");
CREATE INDEX "IX_Placements_Outcome_Newest" ON "PlacementDecisions" ("TenantId", "Outcome", "DecidedAt", "PlacementId");
CREATE INDEX "IX_Placements_Run_Newest" ON "PlacementDecisions" ("TenantId", "RunId", "DecidedAt", "PlacementId");
CREATE INDEX "IX_Placements_Pool_Newest" ON "PlacementDecisions" ("TenantId", "ChosenPoolId", "DecidedAt", "PlacementId");
CREATE INDEX "IX_Placements_Deployment_Newest" ON "PlacementDecisions" ("TenantId", "DeploymentId", "DecidedAt", "PlacementId");
CREATE TABLE "ComputeHistory" (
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
    CONSTRAINT "PK_ComputeHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE TABLE "ComputeIdempotencyKeys" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Command" varchar(64) COLLATE "C" NOT NULL,
    "IdempotencyKey" varchar(128) COLLATE "C" NOT NULL,
    "RequestHash" varchar(64) COLLATE "C" NOT NULL,
    "Subject" varchar(256) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_ComputeIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_ComputeIdempotencyKeys_Subject" ON "ComputeIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "ComputeLocks" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(64) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_ComputeLocks" PRIMARY KEY ("TenantId", "Name")
);
