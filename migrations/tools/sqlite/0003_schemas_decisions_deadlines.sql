-- Translated from ../sqlserver/0003_schemas_decisions_deadlines.sql by `make generate`. Do not edit.

CREATE TABLE "ToolDefinitions" (
    "TenantId" text NOT NULL,
    "ToolId" text NOT NULL,
    "Version" text NOT NULL,
    "Title" text,
    "Description" text,
    "InputSchemaJson" text NOT NULL,
    "RegisteredAt" text NOT NULL,
    CONSTRAINT "PK_ToolDefinitions" PRIMARY KEY ("TenantId", "ToolId", "Version")
);
CREATE TABLE "ToolInvocationDetails" (
    "TenantId" text NOT NULL,
    "InvocationId" text COLLATE NOCASE NOT NULL,
    "TryNumber" int NOT NULL,
    "RequestedBy" text,
    "Approved" boolean,
    "JudgedBy" text,
    "JudgedAt" text,
    "JudgedBecause" text,
    "ReconciledBy" text,
    "RunningSince" text,
    "Deadline" text,
    "DueAt" text,
    CONSTRAINT "PK_ToolInvocationDetails" PRIMARY KEY ("TenantId", "InvocationId")
);
CREATE INDEX "IX_ToolInvocationDetails_Due" ON "ToolInvocationDetails" ((unixepoch(substr("DueAt",1,19)||ltrim(substr("DueAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("DueAt",20) AS REAL)*10000000) AS INTEGER)), "TenantId");
CREATE TABLE "ToolInvocationArguments" (
    "TenantId" text NOT NULL,
    "InvocationId" text COLLATE NOCASE NOT NULL,
    "ArgumentsJson" text NOT NULL,
    CONSTRAINT "PK_ToolInvocationArguments" PRIMARY KEY ("TenantId", "InvocationId")
);
CREATE TABLE "ToolPolicyDecisions" (
    "TenantId" text NOT NULL,
    "DecisionId" text COLLATE NOCASE NOT NULL,
    "Outcome" int NOT NULL,
    "PolicyRule" int NOT NULL,
    "Explanation" text NOT NULL,
    "RetryAt" text,
    "DecidedAt" text NOT NULL,
    CONSTRAINT "PK_ToolPolicyDecisions" PRIMARY KEY ("TenantId", "DecisionId")
);
CREATE INDEX "IX_Invocations_Run_Fence" ON "ToolInvocations" ("TenantId", "RunId", "FencingToken", "InvocationId");
CREATE INDEX "IX_Invocations_Ended" ON "ToolInvocations" ((unixepoch(substr("EndedAt",1,19)||ltrim(substr("EndedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("EndedAt",20) AS REAL)*10000000) AS INTEGER)), "TenantId");
