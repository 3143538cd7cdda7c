-- Translated from ../sqlserver/0007_rules_and_pins.sql by `make generate`. Do not edit.

CREATE TABLE "ToolRules" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    "ToolsJson" text NOT NULL,
    "Condition" text NOT NULL,
    "Effect" int NOT NULL,
    "Message" text,
    CONSTRAINT "PK_ToolRules" PRIMARY KEY ("TenantId", "Name")
);
CREATE TABLE "ToolRunApprovals" (
    "TenantId" text NOT NULL,
    "InvocationId" text COLLATE NOCASE NOT NULL,
    "RunId" text COLLATE NOCASE NOT NULL,
    "ToolId" text NOT NULL,
    "Version" text NOT NULL,
    "ApprovedBy" text NOT NULL,
    CONSTRAINT "PK_ToolRunApprovals" PRIMARY KEY ("TenantId", "InvocationId")
);
CREATE INDEX "IX_ToolRunApprovals_Run" ON "ToolRunApprovals" ("TenantId", "RunId", "ToolId");
CREATE TABLE "ToolRefusals" (
    "TenantId" text NOT NULL,
    "Number" bigint NOT NULL,
    "At" text NOT NULL,
    "RequestedBy" text NOT NULL,
    "ProjectId" text NOT NULL,
    "RunId" text COLLATE NOCASE,
    "ToolId" text NOT NULL,
    "Message" text NOT NULL,
    CONSTRAINT "PK_ToolRefusals" PRIMARY KEY ("TenantId", "Number")
);
CREATE TABLE "McpDefinitions" (
    "TenantId" text NOT NULL,
    "DefinitionId" text COLLATE NOCASE NOT NULL,
    "ServerId" text NOT NULL,
    "ToolId" text NOT NULL,
    "Version" text NOT NULL,
    "DefinitionJson" text NOT NULL,
    "State" int NOT NULL,
    "SeenBy" text NOT NULL,
    "SeenAt" text NOT NULL,
    "AcceptedAt" text,
    CONSTRAINT "PK_McpDefinitions" PRIMARY KEY ("TenantId", "DefinitionId")
);
CREATE INDEX "IX_McpDefinitions_State_Newest" ON "McpDefinitions" ("TenantId", "State", (unixepoch(substr("SeenAt",1,19)||ltrim(substr("SeenAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("SeenAt",20) AS REAL)*10000000) AS INTEGER)), "DefinitionId");
CREATE INDEX "IX_McpDefinitions_Tool" ON "McpDefinitions" ("TenantId", "ToolId", (unixepoch(substr("AcceptedAt",1,19)||ltrim(substr("AcceptedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("AcceptedAt",20) AS REAL)*10000000) AS INTEGER)));
CREATE INDEX "IX_McpDefinitions_Server" ON "McpDefinitions" ("TenantId", "ServerId", "State");
ALTER TABLE "ToolPolicyDecisions" ADD "RuleName" text;
ALTER TABLE "ToolPolicyDecisions" ADD "RuleCondition" text;
ALTER TABLE "ToolInvocationDetails" ADD "LapsesAt" text;
