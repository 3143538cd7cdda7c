-- What a tool version says of itself.
CREATE TABLE [dbo].[ToolDefinitions] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [ToolId] nvarchar(128) NOT NULL,
    [Version] nvarchar(32) NOT NULL,
    [Title] nvarchar(256) NULL,
    [Description] nvarchar(max) NULL,
    [InputSchemaJson] nvarchar(max) NOT NULL,
    [RegisteredAt] datetimeoffset NOT NULL,
    CONSTRAINT [PK_ToolDefinitions] PRIMARY KEY ([TenantId], [ToolId], [Version])
);

-- Who asked for a call, who judged it, and when it times out. DueAt is the deadline while the call runs, and otherwise null.
CREATE TABLE [dbo].[ToolInvocationDetails] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [InvocationId] uniqueidentifier NOT NULL,
    [TryNumber] int NOT NULL,
    [RequestedBy] nvarchar(256) NULL,
    [Approved] bit NULL,
    [JudgedBy] nvarchar(256) NULL,
    [JudgedAt] datetimeoffset NULL,
    [JudgedBecause] nvarchar(1000) NULL,
    [ReconciledBy] nvarchar(256) NULL,
    [RunningSince] datetimeoffset NULL,
    [Deadline] datetimeoffset NULL,
    [DueAt] datetimeoffset NULL,
    CONSTRAINT [PK_ToolInvocationDetails] PRIMARY KEY ([TenantId], [InvocationId])
);
CREATE INDEX [IX_ToolInvocationDetails_Due] ON [dbo].[ToolInvocationDetails] ([DueAt], [TenantId]);

-- Redacted arguments. They can be large, so only a query that asks for them reads them.
CREATE TABLE [dbo].[ToolInvocationArguments] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [InvocationId] uniqueidentifier NOT NULL,
    [ArgumentsJson] nvarchar(max) NOT NULL,
    CONSTRAINT [PK_ToolInvocationArguments] PRIMARY KEY ([TenantId], [InvocationId])
);

-- What ToolInvocations.PolicyDecisionId names.
CREATE TABLE [dbo].[ToolPolicyDecisions] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [DecisionId] uniqueidentifier NOT NULL,
    [Outcome] int NOT NULL,
    [PolicyRule] int NOT NULL,
    [Explanation] nvarchar(1000) NOT NULL,
    [RetryAt] datetimeoffset NULL,
    [DecidedAt] datetimeoffset NOT NULL,
    CONSTRAINT [PK_ToolPolicyDecisions] PRIMARY KEY ([TenantId], [DecisionId])
);

-- A run's highest fencing token, and the calls of all tenants that are unfinished or due for purging.
CREATE INDEX [IX_Invocations_Run_Fence] ON [dbo].[ToolInvocations] ([TenantId], [RunId], [FencingToken], [InvocationId]);
CREATE INDEX [IX_Invocations_Ended] ON [dbo].[ToolInvocations] ([EndedAt], [TenantId]);
