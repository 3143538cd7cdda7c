-- Keys that people choose belong to their tenant.
ALTER TABLE [dbo].[ToolDescriptors] DROP CONSTRAINT [PK_ToolDescriptors];
ALTER TABLE [dbo].[ToolDescriptors] ADD CONSTRAINT [PK_ToolDescriptors] PRIMARY KEY ([TenantId], [ToolId], [Version]);
CREATE INDEX [IX_ToolDescriptors_Release] ON [dbo].[ToolDescriptors] ([TenantId], [ReleaseId], [ToolId], [Version]);

-- One index for each newest-first list. Where the tenant comes second, the index also serves a count over all tenants.
CREATE INDEX [IX_Invocations_Newest] ON [dbo].[ToolInvocations] ([TenantId], [StartedAt], [InvocationId]);
CREATE INDEX [IX_Invocations_State_Newest] ON [dbo].[ToolInvocations] ([TenantId], [State], [StartedAt], [InvocationId]);
CREATE INDEX [IX_Invocations_Class_Newest] ON [dbo].[ToolInvocations] ([TenantId], [EffectiveClass], [StartedAt], [InvocationId]);
CREATE INDEX [IX_Invocations_Run_Newest] ON [dbo].[ToolInvocations] ([TenantId], [RunId], [StartedAt], [InvocationId]);
CREATE INDEX [IX_Invocations_Attempt_Newest] ON [dbo].[ToolInvocations] ([TenantId], [AttemptId], [StartedAt], [InvocationId]);
CREATE INDEX [IX_Invocations_Tool_Newest] ON [dbo].[ToolInvocations] ([TenantId], [ToolId], [ToolVersion], [StartedAt], [InvocationId]);
CREATE INDEX [IX_Invocations_AnyVersion_Newest] ON [dbo].[ToolInvocations] ([TenantId], [ToolId], [StartedAt], [InvocationId]);
CREATE INDEX [IX_Invocations_Hash_Newest] ON [dbo].[ToolInvocations] ([TenantId], [RequestHash], [StartedAt], [InvocationId]);
CREATE INDEX [IX_Invocations_Key_Newest] ON [dbo].[ToolInvocations] ([TenantId], [IdempotencyKey], [StartedAt], [InvocationId]);
CREATE INDEX [IX_Invocations_Project_Newest] ON [dbo].[ToolInvocations] ([TenantId], [ProjectId], [StartedAt], [InvocationId]);
CREATE INDEX [IX_Invocations_Project_State_Newest] ON [dbo].[ToolInvocations] ([TenantId], [ProjectId], [State], [StartedAt], [InvocationId]);
CREATE INDEX [IX_SandboxLeases_Newest] ON [dbo].[SandboxLeases] ([TenantId], [LeasedAt], [LeaseId]);
CREATE INDEX [IX_SandboxLeases_Pool_Newest] ON [dbo].[SandboxLeases] ([TenantId], [PoolId], [LeasedAt], [LeaseId]);
CREATE INDEX [IX_SandboxLeases_Open_Newest] ON [dbo].[SandboxLeases] ([ReleasedAt], [TenantId], [LeasedAt], [LeaseId]);
CREATE INDEX [IX_SandboxLeases_Invocation] ON [dbo].[SandboxLeases] ([InvocationId], [TenantId], [LeasedAt], [LeaseId]);

-- Who did what, when and why.
CREATE TABLE [dbo].[ToolsHistory] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Subject] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    [EntryId] nvarchar(36) COLLATE Latin1_General_BIN2 NOT NULL,
    [At] datetimeoffset NOT NULL,
    [Actor] nvarchar(256) NOT NULL,
    [Action] nvarchar(64) NOT NULL,
    [FromState] nvarchar(32) NULL,
    [ToState] nvarchar(32) NULL,
    [Reason] nvarchar(1000) NULL,
    [Detail] nvarchar(1000) NULL,
    CONSTRAINT [PK_ToolsHistory] PRIMARY KEY ([TenantId], [Subject], [EntryId])
);

-- What each idempotency key created.
CREATE TABLE [dbo].[ToolsIdempotencyKeys] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Command] nvarchar(64) NOT NULL,
    [IdempotencyKey] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [RequestHash] nvarchar(64) NOT NULL,
    [Subject] nvarchar(256) COLLATE Latin1_General_BIN2 NOT NULL,
    CONSTRAINT [PK_ToolsIdempotencyKeys] PRIMARY KEY ([TenantId], [Command], [IdempotencyKey])
);
CREATE INDEX [IX_ToolsIdempotencyKeys_Subject] ON [dbo].[ToolsIdempotencyKeys] ([TenantId], [Subject]);

-- A transaction updates one of these rows to take its turn.
CREATE TABLE [dbo].[ToolsLocks] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Name] nvarchar(64) NOT NULL,
    CONSTRAINT [PK_ToolsLocks] PRIMARY KEY ([TenantId], [Name])
);
