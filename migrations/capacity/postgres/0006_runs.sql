-- Translated from ../sqlserver/0006_runs.sql by `make generate`. Do not edit.

CREATE TABLE "CapacityEndedRuns" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid NOT NULL,
    "State" varchar(32) COLLATE "C" NOT NULL,
    "Reason" varchar(1000) COLLATE "C",
    "EndedAt" timestamptz NOT NULL,
    "Unsettled" boolean NOT NULL,
    CONSTRAINT "PK_CapacityEndedRuns" PRIMARY KEY ("TenantId", "RunId")
);
CREATE INDEX "IX_CapacityEndedRuns_Due" ON "CapacityEndedRuns" ("Unsettled", "EndedAt");
ALTER TABLE "CapacityNodeShapes" ADD "PricePerHourUsd" decimal(12,6);
ALTER TABLE "CapacityLeaseTerms" ADD "PricePerHourUsd" decimal(15,9);
