-- Translated from ../sqlserver/0003_runs.sql by `make generate`. Do not edit.

CREATE TABLE "Runs" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid NOT NULL,
    "Digits" varchar(32) COLLATE "C" NOT NULL,
    "LastDigits" varchar(8) COLLATE "C" NOT NULL,
    "State" integer NOT NULL,
    "Title" varchar(256) COLLATE "C",
    "ProjectId" varchar(64) COLLATE "C",
    "AgentReleaseId" varchar(256) COLLATE "C",
    "StartedBy" varchar(256) COLLATE "C",
    "StartedAt" timestamptz NOT NULL,
    "EndedAt" timestamptz,
    "EndReason" varchar(1000) COLLATE "C",
    "BudgetUsd" varchar(40) COLLATE "C",
    "TotalsJson" varchar(1000) COLLATE "C" NOT NULL,
    "LostAt" timestamptz,
    "DueAt" timestamptz,
    CONSTRAINT "PK_Runs" PRIMARY KEY ("TenantId", "RunId")
);
CREATE INDEX "IX_Runs_Newest" ON "Runs" ("TenantId", "StartedAt", "RunId");
CREATE INDEX "IX_Runs_State_Newest" ON "Runs" ("TenantId", "State", "StartedAt", "RunId");
CREATE INDEX "IX_Runs_Project_Newest" ON "Runs" ("TenantId", "ProjectId", "StartedAt", "RunId");
CREATE INDEX "IX_Runs_Project_State_Newest" ON "Runs" ("TenantId", "ProjectId", "State", "StartedAt", "RunId");
CREATE INDEX "IX_Runs_Release_Newest" ON "Runs" ("TenantId", "AgentReleaseId", "StartedAt", "RunId");
CREATE INDEX "IX_Runs_Digits" ON "Runs" ("TenantId", "Digits", "RunId");
CREATE INDEX "IX_Runs_LastDigits" ON "Runs" ("TenantId", "LastDigits", "RunId");
CREATE INDEX "IX_Runs_Due" ON "Runs" ("DueAt", "TenantId");
CREATE TABLE "RunParts" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "PartId" uuid NOT NULL,
    "RunId" uuid NOT NULL,
    "TotalsJson" varchar(1000) COLLATE "C" NOT NULL,
    "HeldSince" timestamptz,
    "PricePerHourUsd" varchar(40) COLLATE "C",
    CONSTRAINT "PK_RunParts" PRIMARY KEY ("TenantId", "PartId")
);
CREATE INDEX "IX_RunParts_Run" ON "RunParts" ("TenantId", "RunId", "HeldSince");
CREATE TABLE "RunUsages" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid NOT NULL,
    "IdempotencyKey" varchar(128) COLLATE "C" NOT NULL,
    "Model" varchar(256) COLLATE "C" NOT NULL,
    "InputTokens" integer,
    "OutputTokens" integer,
    "CostUsd" varchar(40) COLLATE "C" NOT NULL,
    "ReportedAt" timestamptz NOT NULL,
    CONSTRAINT "PK_RunUsages" PRIMARY KEY ("TenantId", "RunId", "IdempotencyKey")
);
CREATE INDEX "IX_RunUsages_Newest" ON "RunUsages" ("TenantId", "RunId", "ReportedAt", "IdempotencyKey");
CREATE TABLE "RunDays" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Day" integer NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    "AgentReleaseId" varchar(256) COLLATE "C" NOT NULL,
    "TotalsJson" varchar(1000) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_RunDays" PRIMARY KEY ("TenantId", "Day", "ProjectId", "AgentReleaseId")
);
CREATE TABLE "RunProjects" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Folded" varchar(128) COLLATE "C" NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_RunProjects" PRIMARY KEY ("TenantId", "Folded", "ProjectId")
);
