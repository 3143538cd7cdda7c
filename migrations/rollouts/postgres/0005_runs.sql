-- Translated from ../sqlserver/0005_runs.sql by `make generate`. Do not edit.

CREATE TABLE "RolloutsEndedRuns" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid NOT NULL,
    "State" varchar(32) COLLATE "C" NOT NULL,
    "Reason" varchar(1000) COLLATE "C",
    "EndedAt" timestamptz NOT NULL,
    "Unsettled" boolean NOT NULL,
    CONSTRAINT "PK_RolloutsEndedRuns" PRIMARY KEY ("TenantId", "RunId")
);
CREATE INDEX "IX_RolloutsEndedRuns_Due" ON "RolloutsEndedRuns" ("Unsettled", "EndedAt");
