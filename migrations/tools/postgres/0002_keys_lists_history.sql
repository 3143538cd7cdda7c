-- Translated from ../sqlserver/0002_keys_lists_history.sql by `make generate`. Do not edit.

ALTER TABLE "ToolDescriptors" DROP CONSTRAINT "PK_ToolDescriptors";
ALTER TABLE "ToolDescriptors" ADD CONSTRAINT "PK_ToolDescriptors" PRIMARY KEY ("TenantId", "ToolId", "Version");
CREATE INDEX "IX_ToolDescriptors_Release" ON "ToolDescriptors" ("TenantId", "ReleaseId", "ToolId", "Version");
CREATE INDEX "IX_Invocations_Newest" ON "ToolInvocations" ("TenantId", "StartedAt", "InvocationId");
CREATE INDEX "IX_Invocations_State_Newest" ON "ToolInvocations" ("TenantId", "State", "StartedAt", "InvocationId");
CREATE INDEX "IX_Invocations_Class_Newest" ON "ToolInvocations" ("TenantId", "EffectiveClass", "StartedAt", "InvocationId");
CREATE INDEX "IX_Invocations_Run_Newest" ON "ToolInvocations" ("TenantId", "RunId", "StartedAt", "InvocationId");
CREATE INDEX "IX_Invocations_Attempt_Newest" ON "ToolInvocations" ("TenantId", "AttemptId", "StartedAt", "InvocationId");
CREATE INDEX "IX_Invocations_Tool_Newest" ON "ToolInvocations" ("TenantId", "ToolId", "ToolVersion", "StartedAt", "InvocationId");
CREATE INDEX "IX_Invocations_AnyVersion_Newest" ON "ToolInvocations" ("TenantId", "ToolId", "StartedAt", "InvocationId");
CREATE INDEX "IX_Invocations_Hash_Newest" ON "ToolInvocations" ("TenantId", "RequestHash", "StartedAt", "InvocationId");
CREATE INDEX "IX_Invocations_Key_Newest" ON "ToolInvocations" ("TenantId", "IdempotencyKey", "StartedAt", "InvocationId");
CREATE INDEX "IX_Invocations_Project_Newest" ON "ToolInvocations" ("TenantId", "ProjectId", "StartedAt", "InvocationId");
CREATE INDEX "IX_Invocations_Project_State_Newest" ON "ToolInvocations" ("TenantId", "ProjectId", "State", "StartedAt", "InvocationId");
CREATE INDEX "IX_SandboxLeases_Newest" ON "SandboxLeases" ("TenantId", "LeasedAt", "LeaseId");
CREATE INDEX "IX_SandboxLeases_Pool_Newest" ON "SandboxLeases" ("TenantId", "PoolId", "LeasedAt", "LeaseId");
CREATE INDEX "IX_SandboxLeases_Open_Newest" ON "SandboxLeases" ("ReleasedAt", "TenantId", "LeasedAt", "LeaseId");
CREATE INDEX "IX_SandboxLeases_Invocation" ON "SandboxLeases" ("InvocationId", "TenantId", "LeasedAt", "LeaseId");
CREATE TABLE "ToolsHistory" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Subject" varchar(256) COLLATE "C" NOT NULL,
    "EntryId" varchar(36) COLLATE "C" NOT NULL,
    "At" timestamptz NOT NULL,
    "Actor" varchar(256) COLLATE "C" NOT NULL,
    "Action" varchar(64) COLLATE "C" NOT NULL,
    "FromState" varchar(32) COLLATE "C",
    "ToState" varchar(32) COLLATE "C",
    "Reason" varchar(1000) COLLATE "C",
    "Detail" varchar(1000) COLLATE "C",
    CONSTRAINT "PK_ToolsHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE TABLE "ToolsIdempotencyKeys" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Command" varchar(64) COLLATE "C" NOT NULL,
    "IdempotencyKey" varchar(128) COLLATE "C" NOT NULL,
    "RequestHash" varchar(64) COLLATE "C" NOT NULL,
    "Subject" varchar(256) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_ToolsIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_ToolsIdempotencyKeys_Subject" ON "ToolsIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "ToolsLocks" (
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Name" varchar(64) COLLATE "C" NOT NULL,
    CONSTRAINT "PK_ToolsLocks" PRIMARY KEY ("TenantId", "Name")
);
