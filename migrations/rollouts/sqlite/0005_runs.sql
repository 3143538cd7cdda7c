-- Translated from ../sqlserver/0005_runs.sql by `make generate`. Do not edit.

CREATE TABLE "RolloutsEndedRuns" (
    "TenantId" text NOT NULL,
    "RunId" text COLLATE NOCASE NOT NULL,
    "State" text NOT NULL,
    "Reason" text,
    "EndedAt" text NOT NULL,
    "Unsettled" boolean NOT NULL,
    CONSTRAINT "PK_RolloutsEndedRuns" PRIMARY KEY ("TenantId", "RunId")
);
CREATE INDEX "IX_RolloutsEndedRuns_Due" ON "RolloutsEndedRuns" ("Unsettled", (unixepoch(substr("EndedAt",1,19)||ltrim(substr("EndedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("EndedAt",20) AS REAL)*10000000) AS INTEGER)));
