-- Translated from ../sqlserver/0003_runs.sql by `make generate`. Do not edit.

CREATE TABLE "Runs" (
    "TenantId" text NOT NULL,
    "RunId" text COLLATE NOCASE NOT NULL,
    "Digits" text NOT NULL,
    "LastDigits" text NOT NULL,
    "State" int NOT NULL,
    "Title" text,
    "ProjectId" text,
    "AgentReleaseId" text,
    "StartedBy" text,
    "StartedAt" text NOT NULL,
    "EndedAt" text,
    "EndReason" text,
    "BudgetUsd" text,
    "TotalsJson" text NOT NULL,
    "LostAt" text,
    "DueAt" text,
    CONSTRAINT "PK_Runs" PRIMARY KEY ("TenantId", "RunId")
);
CREATE INDEX "IX_Runs_Newest" ON "Runs" ("TenantId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RunId");
CREATE INDEX "IX_Runs_State_Newest" ON "Runs" ("TenantId", "State", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RunId");
CREATE INDEX "IX_Runs_Project_Newest" ON "Runs" ("TenantId", "ProjectId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RunId");
CREATE INDEX "IX_Runs_Project_State_Newest" ON "Runs" ("TenantId", "ProjectId", "State", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RunId");
CREATE INDEX "IX_Runs_Release_Newest" ON "Runs" ("TenantId", "AgentReleaseId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "RunId");
CREATE INDEX "IX_Runs_Digits" ON "Runs" ("TenantId", "Digits", "RunId");
CREATE INDEX "IX_Runs_LastDigits" ON "Runs" ("TenantId", "LastDigits", "RunId");
CREATE INDEX "IX_Runs_Due" ON "Runs" ((unixepoch(substr("DueAt",1,19)||ltrim(substr("DueAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DueAt",20) AS REAL)*10000000) AS INTEGER)), "TenantId");
CREATE TABLE "RunParts" (
    "TenantId" text NOT NULL,
    "PartId" text COLLATE NOCASE NOT NULL,
    "RunId" text COLLATE NOCASE NOT NULL,
    "TotalsJson" text NOT NULL,
    "HeldSince" text,
    "PricePerHourUsd" text,
    CONSTRAINT "PK_RunParts" PRIMARY KEY ("TenantId", "PartId")
);
CREATE INDEX "IX_RunParts_Run" ON "RunParts" ("TenantId", "RunId", (unixepoch(substr("HeldSince",1,19)||ltrim(substr("HeldSince",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("HeldSince",20) AS REAL)*10000000) AS INTEGER)));
CREATE TABLE "RunUsages" (
    "TenantId" text NOT NULL,
    "RunId" text COLLATE NOCASE NOT NULL,
    "IdempotencyKey" text NOT NULL,
    "Model" text NOT NULL,
    "InputTokens" int,
    "OutputTokens" int,
    "CostUsd" text NOT NULL,
    "ReportedAt" text NOT NULL,
    CONSTRAINT "PK_RunUsages" PRIMARY KEY ("TenantId", "RunId", "IdempotencyKey")
);
CREATE INDEX "IX_RunUsages_Newest" ON "RunUsages" ("TenantId", "RunId", (unixepoch(substr("ReportedAt",1,19)||ltrim(substr("ReportedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ReportedAt",20) AS REAL)*10000000) AS INTEGER)), "IdempotencyKey");
CREATE TABLE "RunDays" (
    "TenantId" text NOT NULL,
    "Day" int NOT NULL,
    "ProjectId" text NOT NULL,
    "AgentReleaseId" text NOT NULL,
    "TotalsJson" text NOT NULL,
    CONSTRAINT "PK_RunDays" PRIMARY KEY ("TenantId", "Day", "ProjectId", "AgentReleaseId")
);
CREATE TABLE "RunProjects" (
    "TenantId" text NOT NULL,
    "Folded" text NOT NULL,
    "ProjectId" text NOT NULL,
    CONSTRAINT "PK_RunProjects" PRIMARY KEY ("TenantId", "Folded", "ProjectId")
);
