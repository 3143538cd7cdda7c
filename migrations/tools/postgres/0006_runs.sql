-- Translated from ../sqlserver/0006_runs.sql by `make generate`. Do not edit.

CREATE TABLE "ToolsEndedRuns" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid NOT NULL,
    "State" varchar(32) COLLATE "C" NOT NULL,
    "Reason" varchar(1000) COLLATE "C",
    "EndedAt" timestamptz NOT NULL,
    "Unsettled" boolean NOT NULL,
    CONSTRAINT "PK_ToolsEndedRuns" PRIMARY KEY ("TenantId", "RunId")
);
CREATE INDEX "IX_ToolsEndedRuns_Due" ON "ToolsEndedRuns" ("Unsettled", "EndedAt");
