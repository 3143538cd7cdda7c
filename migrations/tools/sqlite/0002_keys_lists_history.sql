-- Translated from ../sqlserver/0002_keys_lists_history.sql by `make generate`. Do not edit.

CREATE TABLE "ToolDescriptors_next" (
    "ToolId" text NOT NULL,
    "Version" text NOT NULL,
    "TenantId" text NOT NULL,
    "ReleaseId" text NOT NULL,
    "Kind" int NOT NULL,
    "SchemaRef" text NOT NULL,
    "SideEffectClass" text NOT NULL,
    "RiskClass" int NOT NULL,
    "AuthorizationJson" text NOT NULL,
    "SecretDependenciesJson" text NOT NULL,
    "TimeoutSeconds" int NOT NULL,
    "RetryPolicyJson" text NOT NULL,
    "RateLimitsJson" text NOT NULL,
    "AuditRequirementsJson" text NOT NULL,
    "SandboxKind" int NOT NULL,
    "McpServerId" text,
    "Healthy" boolean NOT NULL DEFAULT true,
    "Active" boolean NOT NULL DEFAULT true,
    CONSTRAINT "PK_ToolDescriptors" PRIMARY KEY ("TenantId", "ToolId", "Version")
);
INSERT INTO "ToolDescriptors_next" ("ToolId", "Version", "TenantId", "ReleaseId", "Kind", "SchemaRef", "SideEffectClass", "RiskClass", "AuthorizationJson", "SecretDependenciesJson", "TimeoutSeconds", "RetryPolicyJson", "RateLimitsJson", "AuditRequirementsJson", "SandboxKind", "McpServerId", "Healthy", "Active") SELECT "ToolId", "Version", "TenantId", "ReleaseId", "Kind", "SchemaRef", "SideEffectClass", "RiskClass", "AuthorizationJson", "SecretDependenciesJson", "TimeoutSeconds", "RetryPolicyJson", "RateLimitsJson", "AuditRequirementsJson", "SandboxKind", "McpServerId", "Healthy", "Active" FROM "ToolDescriptors";
DROP TABLE "ToolDescriptors";
ALTER TABLE "ToolDescriptors_next" RENAME TO "ToolDescriptors";
CREATE INDEX "IX_ToolDescriptors_Tenant_Active" ON "ToolDescriptors" ("TenantId", "Active", "Kind");
CREATE INDEX "IX_ToolDescriptors_Release" ON "ToolDescriptors" ("TenantId", "ReleaseId", "ToolId", "Version");
CREATE TABLE "ToolsHistory" (
    "TenantId" text NOT NULL,
    "Subject" text NOT NULL,
    "EntryId" text NOT NULL,
    "At" text NOT NULL,
    "Actor" text NOT NULL,
    "Action" text NOT NULL,
    "FromState" text,
    "ToState" text,
    "Reason" text,
    "Detail" text,
    CONSTRAINT "PK_ToolsHistory" PRIMARY KEY ("TenantId", "Subject", "EntryId")
);
CREATE TABLE "ToolsIdempotencyKeys" (
    "TenantId" text NOT NULL,
    "Command" text NOT NULL,
    "IdempotencyKey" text NOT NULL,
    "RequestHash" text NOT NULL,
    "Subject" text NOT NULL,
    CONSTRAINT "PK_ToolsIdempotencyKeys" PRIMARY KEY ("TenantId", "Command", "IdempotencyKey")
);
CREATE INDEX "IX_ToolsIdempotencyKeys_Subject" ON "ToolsIdempotencyKeys" ("TenantId", "Subject");
CREATE TABLE "ToolsLocks" (
    "TenantId" text NOT NULL,
    "Name" text NOT NULL,
    CONSTRAINT "PK_ToolsLocks" PRIMARY KEY ("TenantId", "Name")
);
CREATE INDEX "IX_Invocations_Newest" ON "ToolInvocations" ("TenantId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_Invocations_State_Newest" ON "ToolInvocations" ("TenantId", "State", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_Invocations_Class_Newest" ON "ToolInvocations" ("TenantId", "EffectiveClass", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_Invocations_Run_Newest" ON "ToolInvocations" ("TenantId", "RunId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_Invocations_Attempt_Newest" ON "ToolInvocations" ("TenantId", "AttemptId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_Invocations_Tool_Newest" ON "ToolInvocations" ("TenantId", "ToolId", "ToolVersion", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_Invocations_AnyVersion_Newest" ON "ToolInvocations" ("TenantId", "ToolId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_Invocations_Hash_Newest" ON "ToolInvocations" ("TenantId", "RequestHash", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_Invocations_Key_Newest" ON "ToolInvocations" ("TenantId", "IdempotencyKey", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_Invocations_Project_Newest" ON "ToolInvocations" ("TenantId", "ProjectId", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_Invocations_Project_State_Newest" ON "ToolInvocations" ("TenantId", "ProjectId", "State", (unixepoch(substr("StartedAt",1,19)||ltrim(substr("StartedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("StartedAt",20) AS REAL)*10000000) AS INTEGER)), "InvocationId");
CREATE INDEX "IX_SandboxLeases_Newest" ON "SandboxLeases" ("TenantId", (unixepoch(substr("LeasedAt",1,19)||ltrim(substr("LeasedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("LeasedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_SandboxLeases_Pool_Newest" ON "SandboxLeases" ("TenantId", "PoolId", (unixepoch(substr("LeasedAt",1,19)||ltrim(substr("LeasedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("LeasedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_SandboxLeases_Open_Newest" ON "SandboxLeases" ((unixepoch(substr("ReleasedAt",1,19)||ltrim(substr("ReleasedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("ReleasedAt",20) AS REAL)*10000000) AS INTEGER)), "TenantId", (unixepoch(substr("LeasedAt",1,19)||ltrim(substr("LeasedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("LeasedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
CREATE INDEX "IX_SandboxLeases_Invocation" ON "SandboxLeases" ("InvocationId", "TenantId", (unixepoch(substr("LeasedAt",1,19)||ltrim(substr("LeasedAt",20),'.0123456789'))*10000000+CAST(round(CAST('0'||substr("LeasedAt",20) AS REAL)*10000000) AS INTEGER)), "LeaseId");
