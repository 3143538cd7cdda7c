-- Translated from ../sqlserver/0003_schemas_decisions_deadlines.sql by `make generate`. Do not edit.

CREATE TABLE "ToolDefinitions" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ToolId" varchar(128) COLLATE "C" NOT NULL,
    "Version" varchar(32) COLLATE "C" NOT NULL,
    "Title" varchar(256) COLLATE "C",
    "Description" text COLLATE "C",
    "InputSchemaJson" text COLLATE "C" NOT NULL,
    "RegisteredAt" timestamptz NOT NULL,
    CONSTRAINT "PK_ToolDefinitions" PRIMARY KEY ("TenantId", "ToolId", "Version")
);
CREATE TABLE "ToolInvocationDetails" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "InvocationId" uuid NOT NULL,
    "TryNumber" integer NOT NULL,
    "RequestedBy" varchar(256) COLLATE "C",
    "Approved" boolean,
    "JudgedBy" varchar(256) COLLATE "C",
    "JudgedAt" timestamptz,
    "JudgedBecause" varchar(1000) COLLATE "C",
    "ReconciledBy" varchar(256) COLLATE "C",
    "RunningSince" timestamptz,
    "Deadline" timestamptz,
    "DueAt" timestamptz,
    CONSTRAINT "PK_ToolInvocationDetails" PRIMARY KEY ("TenantId", "InvocationId")
);
CREATE INDEX "IX_ToolInvocationDetails_Due" ON "ToolInvocationDetails" ("DueAt", "TenantId");
CREATE TABLE "ToolInvocationArguments" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "InvocationId" uuid NOT NULL,
    "ArgumentsJson" text COLLATE "C" NOT NULL,
    CONSTRAINT "PK_ToolInvocationArguments" PRIMARY KEY ("TenantId", "InvocationId")
);
CREATE TABLE "ToolPolicyDecisions" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "DecisionId" uuid NOT NULL,
    "Outcome" integer NOT NULL,
    "PolicyRule" integer NOT NULL,
    "Explanation" varchar(1000) COLLATE "C" NOT NULL,
    "RetryAt" timestamptz,
    "DecidedAt" timestamptz NOT NULL,
    CONSTRAINT "PK_ToolPolicyDecisions" PRIMARY KEY ("TenantId", "DecisionId")
);
CREATE INDEX "IX_Invocations_Run_Fence" ON "ToolInvocations" ("TenantId", "RunId", "FencingToken", "InvocationId");
CREATE INDEX "IX_Invocations_Ended" ON "ToolInvocations" ("EndedAt", "TenantId");
