-- A tenant's own rules.
CREATE TABLE [dbo].[ToolRules] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Name] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [ToolsJson] nvarchar(4000) NOT NULL,
    [Condition] nvarchar(4000) NOT NULL,
    [Effect] int NOT NULL,
    [Message] nvarchar(500) NULL,
    CONSTRAINT [PK_ToolRules] PRIMARY KEY ([TenantId], [Name])
);

-- The rule that decided, as it was then.
ALTER TABLE [dbo].[ToolPolicyDecisions] ADD [RuleName] nvarchar(128) NULL;
ALTER TABLE [dbo].[ToolPolicyDecisions] ADD [RuleCondition] nvarchar(4000) NULL;

-- When a call that has not started is cancelled.
ALTER TABLE [dbo].[ToolInvocationDetails] ADD [LapsesAt] datetimeoffset NULL;

-- An approval that holds for a tool version for the rest of a run.
CREATE TABLE [dbo].[ToolRunApprovals] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [InvocationId] uniqueidentifier NOT NULL,
    [RunId] uniqueidentifier NOT NULL,
    [ToolId] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [Version] nvarchar(32) COLLATE Latin1_General_BIN2 NOT NULL,
    [ApprovedBy] nvarchar(256) NOT NULL,
    CONSTRAINT [PK_ToolRunApprovals] PRIMARY KEY ([TenantId], [InvocationId])
);
CREATE INDEX [IX_ToolRunApprovals_Run] ON [dbo].[ToolRunApprovals] ([TenantId], [RunId], [ToolId]);

-- The latest requests that were refused, and so left no call.
CREATE TABLE [dbo].[ToolRefusals] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [Number] bigint NOT NULL,
    [At] datetimeoffset NOT NULL,
    [RequestedBy] nvarchar(256) NOT NULL,
    [ProjectId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [RunId] uniqueidentifier NULL,
    [ToolId] nvarchar(128) NOT NULL,
    [Message] nvarchar(1000) NOT NULL,
    CONSTRAINT [PK_ToolRefusals] PRIMARY KEY ([TenantId], [Number])
);

-- Each definition that an MCP server has given of a tool. Version is made from it.
CREATE TABLE [dbo].[McpDefinitions] (
    [TenantId] nvarchar(64) COLLATE Latin1_General_BIN2 NOT NULL,
    [DefinitionId] uniqueidentifier NOT NULL,
    [ServerId] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [ToolId] nvarchar(128) COLLATE Latin1_General_BIN2 NOT NULL,
    [Version] nvarchar(32) COLLATE Latin1_General_BIN2 NOT NULL,
    [DefinitionJson] nvarchar(max) NOT NULL,
    [State] int NOT NULL,
    [SeenBy] nvarchar(256) NOT NULL,
    [SeenAt] datetimeoffset NOT NULL,
    [AcceptedAt] datetimeoffset NULL,
    CONSTRAINT [PK_McpDefinitions] PRIMARY KEY ([TenantId], [DefinitionId])
);
CREATE INDEX [IX_McpDefinitions_State_Newest] ON [dbo].[McpDefinitions] ([TenantId], [State], [SeenAt], [DefinitionId]);
CREATE INDEX [IX_McpDefinitions_Tool] ON [dbo].[McpDefinitions] ([TenantId], [ToolId], [AcceptedAt]);
CREATE INDEX [IX_McpDefinitions_Server] ON [dbo].[McpDefinitions] ([TenantId], [ServerId], [State]);
