-- Translated from ../sqlserver/0001_specified_tables.sql by `make generate`. Do not edit.

CREATE TABLE "ToolDescriptors" (
    "ToolId" varchar(128) COLLATE "C" NOT NULL,
    "Version" varchar(32) COLLATE "C" NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ReleaseId" varchar(256) COLLATE "C" NOT NULL,
    "Kind" integer NOT NULL,
    "SchemaRef" varchar(512) COLLATE "C" NOT NULL,
    "SideEffectClass" varchar(16) COLLATE "C" NOT NULL,
    "RiskClass" integer NOT NULL,
    "AuthorizationJson" varchar(2000) COLLATE "C" NOT NULL,
    "SecretDependenciesJson" varchar(2000) COLLATE "C" NOT NULL,
    "TimeoutSeconds" integer NOT NULL,
    "RetryPolicyJson" varchar(512) COLLATE "C" NOT NULL,
    "RateLimitsJson" varchar(512) COLLATE "C" NOT NULL,
    "AuditRequirementsJson" varchar(1024) COLLATE "C" NOT NULL,
    "SandboxKind" integer NOT NULL,
    "McpServerId" varchar(128) COLLATE "C",
    "Healthy" boolean NOT NULL DEFAULT true,
    "Active" boolean NOT NULL DEFAULT true,
    CONSTRAINT "PK_ToolDescriptors" PRIMARY KEY ("ToolId", "Version")
);
CREATE INDEX "IX_ToolDescriptors_Tenant_Active" ON "ToolDescriptors" ("TenantId", "Active", "Kind");
CREATE TABLE "ToolInvocations" (
    "InvocationId" uuid NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "ProjectId" varchar(64) COLLATE "C" NOT NULL,
    "EnvironmentId" varchar(64) COLLATE "C",
    "RunId" uuid,
    "AttemptId" uuid,
    "FencingToken" bigint,
    "CallerKind" varchar(16) COLLATE "C" NOT NULL,
    "ToolId" varchar(128) COLLATE "C" NOT NULL,
    "ToolVersion" varchar(32) COLLATE "C" NOT NULL,
    "RequestHash" varchar(128) COLLATE "C" NOT NULL,
    "IdempotencyKey" varchar(128) COLLATE "C" NOT NULL,
    "DeclaredClass" varchar(16) COLLATE "C" NOT NULL,
    "EffectiveClass" varchar(16) COLLATE "C" NOT NULL,
    "PolicyDecisionId" uuid,
    "ApprovalId" uuid,
    "State" integer NOT NULL,
    "SandboxLeaseId" uuid,
    "ResultRef" varchar(512) COLLATE "C",
    "ResultHash" varchar(128) COLLATE "C",
    "ReceiptRef" varchar(512) COLLATE "C",
    "AuditRef" varchar(512) COLLATE "C",
    "FailureClass" varchar(16) COLLATE "C",
    "StartedAt" timestamptz NOT NULL,
    "EndedAt" timestamptz,
    CONSTRAINT "PK_ToolInvocations" PRIMARY KEY ("InvocationId")
);
CREATE UNIQUE INDEX "UX_Invocations_Scope_Idempotency" ON "ToolInvocations" ("TenantId", "ProjectId", "IdempotencyKey");
CREATE INDEX "IX_Invocations_Run_Attempt" ON "ToolInvocations" ("RunId", "AttemptId");
CREATE INDEX "IX_Invocations_Tenant_State" ON "ToolInvocations" ("TenantId", "State");
CREATE TABLE "SandboxLeases" (
    "LeaseId" uuid NOT NULL,
    "InvocationId" uuid NOT NULL,
    "TenantId" varchar(64) COLLATE "C" NOT NULL,
    "Kind" integer NOT NULL,
    "PoolId" varchar(64) COLLATE "C" NOT NULL,
    "WorkspaceRef" varchar(512) COLLATE "C",
    "LimitsJson" varchar(2000) COLLATE "C" NOT NULL,
    "CredentialExpiry" timestamptz NOT NULL,
    "LeasedAt" timestamptz NOT NULL,
    "ReleasedAt" timestamptz,
    CONSTRAINT "PK_SandboxLeases" PRIMARY KEY ("LeaseId")
);
ALTER TABLE "SandboxLeases" ADD CONSTRAINT "FK_SandboxLeases_ToolInvocations_InvocationId" FOREIGN KEY ("InvocationId") REFERENCES "ToolInvocations" ("InvocationId");
CREATE INDEX "IX_SandboxLeases_Open" ON "SandboxLeases" ("TenantId", "ReleasedAt");
