-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

CREATE TABLE "ToolDescriptors" (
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
    CONSTRAINT "PK_ToolDescriptors" PRIMARY KEY ("ToolId", "Version")
);
CREATE INDEX "IX_ToolDescriptors_Tenant_Active" ON "ToolDescriptors" ("TenantId", "Active", "Kind");
CREATE TABLE "ToolInvocations" (
    "InvocationId" text COLLATE NOCASE NOT NULL,
    "TenantId" text NOT NULL,
    "ProjectId" text NOT NULL,
    "EnvironmentId" text,
    "RunId" text COLLATE NOCASE,
    "AttemptId" text COLLATE NOCASE,
    "FencingToken" bigint,
    "CallerKind" text NOT NULL,
    "ToolId" text NOT NULL,
    "ToolVersion" text NOT NULL,
    "RequestHash" text NOT NULL,
    "IdempotencyKey" text NOT NULL,
    "DeclaredClass" text NOT NULL,
    "EffectiveClass" text NOT NULL,
    "PolicyDecisionId" text COLLATE NOCASE,
    "ApprovalId" text COLLATE NOCASE,
    "State" int NOT NULL,
    "SandboxLeaseId" text COLLATE NOCASE,
    "ResultRef" text,
    "ResultHash" text,
    "ReceiptRef" text,
    "AuditRef" text,
    "FailureClass" text,
    "StartedAt" text NOT NULL,
    "EndedAt" text,
    CONSTRAINT "PK_ToolInvocations" PRIMARY KEY ("InvocationId")
);
CREATE UNIQUE INDEX "UX_Invocations_Scope_Idempotency" ON "ToolInvocations" ("TenantId", "ProjectId", "IdempotencyKey");
CREATE INDEX "IX_Invocations_Run_Attempt" ON "ToolInvocations" ("RunId", "AttemptId");
CREATE INDEX "IX_Invocations_Tenant_State" ON "ToolInvocations" ("TenantId", "State");
CREATE TABLE "SandboxLeases" (
    "LeaseId" text COLLATE NOCASE NOT NULL,
    "InvocationId" text COLLATE NOCASE NOT NULL,
    "TenantId" text NOT NULL,
    "Kind" int NOT NULL,
    "PoolId" text NOT NULL,
    "WorkspaceRef" text,
    "LimitsJson" text NOT NULL,
    "CredentialExpiry" text NOT NULL,
    "LeasedAt" text NOT NULL,
    "ReleasedAt" text,
    CONSTRAINT "PK_SandboxLeases" PRIMARY KEY ("LeaseId"),
    CONSTRAINT "FK_SandboxLeases_ToolInvocations_InvocationId" FOREIGN KEY ("InvocationId") REFERENCES "ToolInvocations" ("InvocationId")
);
CREATE INDEX "IX_SandboxLeases_Open" ON "SandboxLeases" ("TenantId", "ReleasedAt");
