-- Translated from ../sqlserver/0007_rules_and_pins.sql by `make generate`. Do not edit.

CREATE TABLE "ToolRules" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(128) COLLATE "C" NOT NULL,
    "ToolsJson" varchar(4000) COLLATE "C" NOT NULL,
    "Condition" varchar(4000) COLLATE "C" NOT NULL,
    "Effect" integer NOT NULL,
    "Message" varchar(500) COLLATE "C",
    CONSTRAINT "PK_ToolRules" PRIMARY KEY ("TenantId", "Name")
);
ALTER TABLE "ToolPolicyDecisions" ADD "RuleName" varchar(128) COLLATE "C";
ALTER TABLE "ToolPolicyDecisions" ADD "RuleCondition" varchar(4000) COLLATE "C";
ALTER TABLE "ToolInvocationDetails" ADD "LapsesAt" timestamptz;
CREATE TABLE "ToolRunApprovals" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "InvocationId" uuid NOT NULL,
    "RunId" uuid NOT NULL,
    "ToolId" varchar(128) COLLATE "C" NOT NULL,
    "Version" varchar(32) COLLATE "C" NOT NULL,
    "ApprovedBy" varchar(256) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_ToolRunApprovals" PRIMARY KEY ("TenantId", "InvocationId")
);
CREATE INDEX "IX_ToolRunApprovals_Run" ON "ToolRunApprovals" ("TenantId", "RunId", "ToolId");
CREATE TABLE "ToolRefusals" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Number" bigint NOT NULL,
    "At" timestamptz NOT NULL,
    "RequestedBy" varchar(256) COLLATE "C" NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    "RunId" uuid,
    "ToolId" varchar(128) COLLATE "C" NOT NULL,
    "Message" varchar(1000) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_ToolRefusals" PRIMARY KEY ("TenantId", "Number")
);
CREATE TABLE "McpDefinitions" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "DefinitionId" uuid NOT NULL,
    "ServerId" varchar(128) COLLATE "C" NOT NULL,
    "ToolId" varchar(128) COLLATE "C" NOT NULL,
    "Version" varchar(32) COLLATE "C" NOT NULL,
    "DefinitionJson" text COLLATE "C" NOT NULL,
    "State" integer NOT NULL,
    "SeenBy" varchar(256) COLLATE "C" NOT NULL,
    "SeenAt" timestamptz NOT NULL,
    "AcceptedAt" timestamptz,
    CONSTRAINT "PK_McpDefinitions" PRIMARY KEY ("TenantId", "DefinitionId")
);
CREATE INDEX "IX_McpDefinitions_State_Newest" ON "McpDefinitions" ("TenantId", "State", "SeenAt", "DefinitionId");
CREATE INDEX "IX_McpDefinitions_Tool" ON "McpDefinitions" ("TenantId", "ToolId", "AcceptedAt");
CREATE INDEX "IX_McpDefinitions_Server" ON "McpDefinitions" ("TenantId", "ServerId", "State");
